package live

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// program is net/http/pprof as a program serves it.
func program(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/debug/pprof/profile" {
		pprof.Profile(w, r)
	} else {
		pprof.Index(w, r)
	}
}

func hanging(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func serve(t *testing.T, handler http.HandlerFunc) (host string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func planFor(targets ...string) Plan {
	plan := DefaultPlan()
	plan.Targets, plan.Seconds = targets, 1
	return plan
}

// run returns what a window would show, and the errors.
func run(t *testing.T, plan Plan) (shown *model.Collection, faults []string) {
	recording, err := Prepare(plan)
	kit.Must(t, err)
	loader := importers.NewLoader(importers.DefaultOptions())
	kit.Must(t, recording.Run(t.Context(), func(result Result) {
		if result.Err != nil {
			faults = append(faults, result.Err.Error())
		} else {
			loader.OpenReport(t.Context(), cmp.Or(result.Stores...), result.Report)
		}
	}))
	return loader.Open(t.Context()), faults
}

func dump(t *testing.T, c *model.Collection) string {
	sorted := *c
	sorted.Entries = slices.SortedFunc(slices.Values(c.Entries), func(a, b *model.Entry) int { return strings.Compare(a.Key, b.Key) })
	return kit.Dump(t, &sorted)
}

func TestRecordAndReopen(t *testing.T) {
	good := serve(t, func(w http.ResponseWriter, r *http.Request) {
		snapshot := strings.HasSuffix(r.URL.Path, "/heap") || strings.HasSuffix(r.URL.Path, "/goroutine")
		if want := map[bool]string{false: "seconds=1"}[snapshot]; r.URL.RawQuery != want {
			t.Errorf("asked for %s", r.URL)
		}
		program(w, r)
	})
	failing := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "out of order", http.StatusServiceUnavailable)
	})
	plan := planFor("hung="+serve(t, hanging), "broken="+failing, "Web="+good, "http://"+good+"/debug/pprof/")
	plan.Profiles, plan.Count, plan.Timeout, plan.Stores = Profiles(), 2, 4*time.Second, []string{t.TempDir(), t.TempDir()}
	shown, faults := run(t, plan)

	kit.Equal(t, "faults", len(faults), 2*2*6)
	for _, fault := range faults {
		if !strings.HasPrefix(fault, "hung ") && !strings.HasSuffix(fault, "503 Service Unavailable: out of order") {
			t.Error(fault)
		}
	}
	reopened := load.Paths(t, plan.Stores[0])
	kit.Equal(t, "entries", len(reopened.Entries), 2*6)
	kit.Equal(t, "the store against what was shown", dump(t, reopened), dump(t, shown))
	kit.Equal(t, "entries of both stores", len(load.Paths(t, plan.Stores...).Entries), 2*6)
	for _, e := range reopened.Entries {
		kit.Equal(t, "names", e.Value("target").String()+" "+e.Value("machine").String(), "Web web")
		run, endpoint := reopened.RunOf(e), strings.NewReplacer("pprof-cpu", "profile", "pprof-", "").Replace(e.Value("type").String())
		kit.Equal(t, "the run's target", run.Target, "Web/debug/pprof/"+endpoint)
		kit.Equal(t, endpoint+" has an asked duration", run.AskedDuration, endpoint != "heap" && endpoint != "goroutine")
		kit.Equal(t, "file", e.Value("file").String(), e.Value("type").String()+".pb.gz")
		p, err := profile.ParseData(kit.ReadFile(t, filepath.Join(plan.Stores[1], e.Value("path").String())))
		kit.Must(t, err)
		for i, measure := range p.SampleType {
			var want int64
			for _, sample := range p.Sample {
				want += sample.Value[i]
			}
			kit.Equal(t, e.Key+" "+measure.Type, kit.Total(kit.Lens(t, reopened, measure.Type), e), float64(want))
		}
	}
}

func TestCPUProfileInUse(t *testing.T) {
	shown, faults := run(t, planFor(serve(t, program), serve(t, program))) // both are this process
	if len(shown.Entries) != 1 || len(faults) != 1 || !strings.Contains(faults[0], "one CPU profile at a time") {
		t.Errorf("%d entries and %q", len(shown.Entries), faults)
	}
}

func TestShortWriteTimeout(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(program))
	server.Config.WriteTimeout = 900 * time.Millisecond // net/http/pprof extends it
	server.Start()
	defer server.Close()
	_, faults := run(t, planFor(server.URL+"/debug/pprof/block"))
	kit.Equal(t, "faults", faults, nil)
}

func TestBadReplies(t *testing.T) {
	var bomb bytes.Buffer
	packer := gzip.NewWriter(&bomb)
	_, err := packer.Write(make([]byte, 2<<20))
	kit.Must(t, cmp.Or(err, packer.Close()))
	endless := func(piece string, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for sleep(r.Context(), pause) {
				fmt.Fprint(w, piece)
				w.(http.Flusher).Flush()
			}
		}
	}
	for _, c := range []struct {
		reason  string
		timeout time.Duration
		handler http.HandlerFunc
	}{
		{"not a pprof profile", 0, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Log in</html>") }},
		{"not a pprof profile", 0, func(http.ResponseWriter, *http.Request) {}},
		{"serve net/http/pprof", 0, http.NotFound},
		{"larger than", 0, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bomb.Bytes()) }},
		{"larger than", 0, endless(strings.Repeat("x", 1<<16), 0)},
		{"cut short", 0, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bomb.Bytes()[:100]) }},
		{"closed before", 0, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }},
		{"too many times", 0, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/again", http.StatusFound) }},
		{"fewer seconds", 0, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "profile duration exceeds server's WriteTimeout", http.StatusBadRequest) // before Go 1.23
		}},
		{"no answer", 50 * time.Millisecond, hanging},
		{"", 50 * time.Millisecond, endless("x", time.Millisecond)},
	} {
		plan := planFor(serve(t, c.handler) + "/debug/pprof/heap")
		plan.MaxReply, plan.Timeout = 1<<20, cmp.Or(c.timeout, plan.Timeout)
		if _, faults := run(t, plan); len(faults) != 1 || !strings.Contains(faults[0], c.reason) {
			t.Errorf("wanted %q, got %q", c.reason, faults)
		}
	}
}

func TestCredentialsStaySecret(t *testing.T) {
	var reached atomic.Bool
	other := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	guarded := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "SECRETuser" || password != "SECRET/word" || r.FormValue("token") != "SECRETtoken" {
			t.Errorf("the credentials did not reach %s", r.URL.Path)
		}
		switch place, _, _ := strings.Cut(r.URL.Path[1:], "/"); place {
		case "away":
			http.Redirect(w, r, "http://"+other+"/?"+r.URL.RawQuery, http.StatusFound)
		case "moved":
			http.Redirect(w, r, "/debug/pprof/heap?"+r.URL.RawQuery, http.StatusFound)
		case "echo":
			http.Error(w, fmt.Sprint(r.URL, r.Header.Get("Authorization"), "SECRET/word"), http.StatusForbidden)
		default:
			program(w, r)
		}
	})
	var urls []string
	for _, place := range []string{"", "/moved", "/away", "/echo"} {
		urls = append(urls, "HTTP://SECRETuser:SECRET%2Fword@"+guarded+place+"/debug/pprof/heap?token=SECRETtoken")
	}
	plan := planFor(urls...)
	plan.Stores = []string{t.TempDir()}
	shown, faults := run(t, plan)
	malformed := []string{"http://SECRET:SECRET/x@" + guarded, "http://" + other + "/SECRET@" + guarded, "http://SECRET:%zzSECRET@" + guarded}
	opened := importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), append(urls, malformed...)...)
	kit.Equal(t, "counts", []int{len(shown.Entries), len(faults), len(opened.Entries), len(opened.Skipped)}, []int{2, 2, 2, 5})
	kit.Equal(t, "another server was asked", reached.Load(), false)

	seen := fmt.Sprint(faults, shown.Sources, opened.Sources, opened.Skipped) + dump(t, shown) + dump(t, opened)
	for _, text := range append(malformed, "ftp://SECRET@"+guarded) {
		_, err := Prepare(planFor(text))
		seen += err.Error()
	}
	kit.Must(t, filepath.WalkDir(plan.Stores[0], func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		seen += path + string(content)
		return err
	}))
	for _, secret := range []string{"SECRET", "U0VDUkVU"} { // plain, and in base 64
		if at := strings.Index(seen, secret); at >= 0 {
			t.Errorf("a secret shows in %q", seen[max(0, at-80):at+len(secret)])
		}
	}
}

func TestCancelKeepsWhatWasRecorded(t *testing.T) {
	plan := planFor(serve(t, program)+"/debug/pprof/goroutine", serve(t, hanging)+"/debug/pprof/goroutine")
	plan.Every, plan.Stores = 10*time.Millisecond, []string{t.TempDir()}
	recording, err := Prepare(plan)
	kit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := 0
	kit.Must(t, recording.Run(ctx, func(result Result) {
		ended++
		if ended == 3 || result.Err != nil {
			cancel()
		}
	}))
	kit.Equal(t, "results and entries", []int{ended, len(load.Paths(t, plan.Stores[0]).Entries)}, []int{3, 3})
}

func TestTargets(t *testing.T) {
	for text, want := range map[string]string{
		"box:6060":                         "box:6060 cpu box:6060/debug/pprof/profile",
		":6060":                            "localhost:6060 cpu localhost:6060/debug/pprof/profile",
		"me=:6060/debug/pprof/heap":        "me heap localhost:6060/debug/pprof/heap",
		"web-1=https://box/admin/":         "web-1 cpu box/admin/debug/pprof/profile",
		"http://box/x/pprof":               "box/x/pprof cpu box/x/pprof/profile",
		"http://box/debug/pprof/heap?gc=1": "box heap box/debug/pprof/heap",
		"user=x:word@box":                  "box cpu box/debug/pprof/profile",
	} {
		all, err := parseTarget(text, planFor())
		kit.Must(t, err)
		kit.Equal(t, text, fmt.Sprint(all[0].target, " ", all[0].kind.name, " ", all[0].address), want)
	}
	for reason, change := range map[string]func(*Plan){
		"give the URL": func(p *Plan) { p.Targets = nil },
		"no profile":   func(p *Plan) { p.Profiles = []string{"gpu"} },
		"names none":   func(p *Plan) { p.Targets = []string{"box/debug/pprof/trace"} },
		"seconds":      func(p *Plan) { p.Seconds = 0 },
		"its seconds":  func(p *Plan) { p.Targets = []string{"box?seconds=soon"} },
		"of 1m0s":      func(p *Plan) { p.Targets, p.Every = []string{"box?seconds=60"}, 30*time.Second },
		"overlap":      func(p *Plan) { p.Seconds, p.Every = 30, time.Second },
	} {
		plan := planFor("box")
		change(&plan)
		if _, err := Prepare(plan); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("wanted %q, got %v", reason, err)
		}
	}
}
