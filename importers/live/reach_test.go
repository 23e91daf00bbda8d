package live

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"flamebook/importers"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// requestLog notes what a server was asked.
type requestLog struct {
	mutex sync.Mutex
	lines []string
}

func (l *requestLog) add(line string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lines = append(l.lines, line)
}

func (l *requestLog) take() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	lines := slices.Sorted(slices.Values(l.lines))
	l.lines = nil
	return lines
}

// atOnce answers every request with this program's heap, and notes what was asked.
func (l *requestLog) atOnce(w http.ResponseWriter, r *http.Request) {
	l.add(strings.TrimPrefix(r.URL.String(), "/debug/pprof/"))
	r.URL.Path, r.URL.RawQuery = "/debug/pprof/heap", ""
	program(w, r)
}

func TestAURLsOwnSecondsStand(t *testing.T) {
	var asked requestLog
	host := serve(t, asked.atOnce)
	for _, c := range []struct{ rest, profiles, want string }{
		{"/debug/pprof/profile?seconds=2", "", "profile?seconds=2"},
		{"/debug/pprof/heap?seconds=2", "", "heap?seconds=2"},
		{"/debug/pprof/heap?seconds=2", "cpu heap goroutine", "goroutine heap?seconds=2 profile?seconds=2"},
		{"?seconds=3", "heap mutex", "heap mutex?seconds=3"},
		{"/debug/pprof/heap?gc=1&debug=1", "", "heap?gc=1"},
		{"", "cpu", "profile?seconds=30"},
	} {
		plan := DefaultPlan()
		plan.Targets, plan.Profiles = []string{host + c.rest}, strings.Fields(c.profiles)
		_, faults := run(t, plan)
		kit.Equal(t, "faults", faults, nil)
		kit.Equal(t, c.rest, asked.take(), strings.Fields(c.want))
	}
}

func TestAnAddressWithoutASchemeIsAPath(t *testing.T) {
	var asked requestLog
	host := serve(t, asked.atOnce)
	port := host[strings.Index(host, ":"):]
	for path, want := range map[string]string{
		host + "/debug/pprof/heap": "heap", port + "/debug/pprof/allocs?seconds=1": "allocs?seconds=1", port: "profile",
		"localhost" + port + "?seconds=2": "profile?seconds=2", "me:word@" + host + "/debug/pprof/heap": "heap",
	} {
		c := load.Paths(t, path)
		kit.Equal(t, path, asked.take(), []string{want})
		kit.Equal(t, path+" opens on alloc_space", c.Measures[c.Entries[0].Default].Name == "alloc_space", strings.HasPrefix(want, "allocs"))
	}
	for _, path := range []string{"notes.txt:12", "runs/web:6060/debug/pprof/heap", "C:/debug/pprof/heap", "12:30/cpu.prof"} {
		kit.Equal(t, path+" is local", importers.IsLocal(path), true)
	}
	t.Chdir(t.TempDir())
	kit.WriteFile(t, ".", host+"/debug/pprof/heap", []byte("main;saved 1\n")) // as wget -x saves it
	c := load.Paths(t, host+"/debug/pprof/heap")
	kit.Equal(t, "the file of that name", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), map[string]float64{"main;saved": 1})
}

func TestContentEncoding(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		plain := httptest.NewRecorder()
		program(plain, r)
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Type", plain.Header().Get("Content-Type"))
		w.WriteHeader(plain.Code)
		if r.URL.Path == "/debug/pprof/goroutine" { // only the header is added
			_, _ = plain.Body.WriteTo(w)
			return
		}
		packer := gzip.NewWriter(w)
		_, _ = plain.Body.WriteTo(packer)
		_ = packer.Close()
	})
	plan := planFor(host, host+"/gone/pprof")
	plan.Profiles = []string{"heap", "goroutine"}
	shown, faults := run(t, plan)
	kit.Equal(t, "recorded", len(shown.Entries), 2)
	kit.Equal(t, "faults", len(faults), 2)
	kit.Equal(t, "opened", len(load.Paths(t, host+"/debug/pprof/heap", host+"/debug/pprof/goroutine").Entries), 2)
}

func trust(t *testing.T, server *httptest.Server) {
	t.Setenv("SSL_CERT_FILE", kit.WriteFile(t, t.TempDir(), "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
}

func expectFault(t *testing.T, target, reason string) {
	t.Helper()
	_, faults := run(t, planFor(target+"/debug/pprof/heap"))
	if said := strings.Join(faults, "\n"); !strings.Contains(said, reason) || reason == "" && said != "" || strings.Contains(said, "SECRET") {
		t.Errorf("wanted %q, got %q", reason, faults)
	}
}

func TestAPrivateAuthority(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(program))
	defer server.Close()
	t.Setenv("SSL_CERT_FILE", "")
	expectFault(t, server.URL, "set SSL_CERT_FILE")
	t.Setenv("SSL_CERT_FILE", kit.WriteFile(t, t.TempDir(), "ca.der", server.Certificate().Raw))
	expectFault(t, server.URL, "no certificate in PEM form")
	trust(t, server)
	expectFault(t, server.URL, "")
}

// tunnel is a proxy's answer to CONNECT.
func tunnel(w http.ResponseWriter, to string) error {
	server, err := net.DialTimeout("tcp", to, time.Minute)
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server) // it ends when either side hangs up
	return nil
}

func TestThroughAProxy(t *testing.T) {
	// No proxy is used for "localhost", but this is the same machine under another spelling.
	const name = "LocalHost"
	_, plainPort, _ := net.SplitHostPort(serve(t, program))
	secure := httptest.NewUnstartedServer(http.HandlerFunc(program))
	secure.TLS = kit.Certificate(t, "localhost")
	secure.StartTLS()
	defer secure.Close()
	trust(t, secure)
	_, securePort, _ := net.SplitHostPort(secure.Listener.Addr().String())

	var seen requestLog
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{}}
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen.add(r.Method + r.Header.Get("Authorization"))
		if r.Method != http.MethodConnect {
			forward.ServeHTTP(w, r)
		} else if err := tunnel(w, secure.Listener.Addr().String()); err != nil {
			t.Error(err)
		}
	})
	for variable, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(variable, value)
	}
	for target, want := range map[string][]string{
		"http://" + name + ":" + plainPort:             {"GET"},
		"http://me:SECRET@" + name + ":" + plainPort:   nil,
		"https://me:SECRET@" + name + ":" + securePort: {"CONNECT"},
	} {
		expectFault(t, target, "")
		kit.Equal(t, "the proxy saw", seen.take(), want)
	}
}

func TestTargetsFromAFile(t *testing.T) {
	text := "# the shop\r\nweb=10.0.0.5:6060  # the busy one\r\n\r\n  :6060\thttp://db/admin#part\r\n"
	wide := []byte{0xff, 0xfe}
	for _, b := range []byte(text) {
		wide = append(wide, b, 0)
	}
	for _, saved := range []string{text, "\ufeff" + text, string(wide), strings.ReplaceAll(text, "\n", "")} {
		targets, err := ReadTargets(strings.NewReader(saved))
		kit.Must(t, err)
		kit.Equal(t, "targets", targets, []string{"web=10.0.0.5:6060", ":6060", "http://db/admin#part"})
	}
	for _, other := range []string{"", "# nothing\n", "\x1f\x8b\x08\x00\x00\x00\x01\x02\x03"} {
		if targets, err := ReadTargets(strings.NewReader(other)); err == nil {
			t.Errorf("%q gave %q", other, targets)
		}
	}
}
