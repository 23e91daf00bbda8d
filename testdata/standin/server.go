// Package standin is a stand-in for a Grafana Pyroscope server, on loopback. It keeps to the real
// one's documented rules, limits and errors, as its second storage engine has them. It shares no code with the client.
package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/encoding/protowire"
)

// Prefix is the path that the server is behind.
const Prefix = "/profiles"

// Server is a running stand-in. Set its fields before it is asked.
type Server struct {
	// URL includes the Prefix.
	URL string
	// Lookback, unless 0, and LongestRange are its limits. They start as the real defaults.
	Lookback, LongestRange time.Duration
	// Authorization and Tenant, if set, are the headers that it wants.
	Authorization, Tenant string
	// MostNodes, unless 0, makes a merge fold all but so many samples into one frame.
	MostNodes int
	// Intercept may answer a call in the server's place.
	Intercept func(w http.ResponseWriter, r *http.Request, call Call) (answered bool)

	mutex            sync.Mutex
	profiles         []stored
	calls            []Call
	running, busiest int
}

// A Call is a request, decoded.
type Call struct {
	Method               string
	Header               http.Header
	ProfileTypeID        string
	LabelSelector        string
	Matchers, LabelNames []string
	GroupBy              []string
	Start, End           int64 `json:",string"`
	Step                 float64
	Limit                int
	Series               []pushed
}

// Start starts a server that has no profiles, and stops it when the test ends.
func Start(t testing.TB) *Server {
	s := &Server{Lookback: 7 * 24 * time.Hour, LongestRange: 24 * time.Hour}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL + Prefix
	return s
}

// Path returns a PATH that queries the server.
func (s *Server) Path(parameters string) string { return "pyroscope+" + s.URL + "?" + parameters }

// Calls returns the requests since it was last called, and the most that were under way at once.
func (s *Server) Calls() (calls []Call, atOnce int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	calls, atOnce, s.calls, s.busiest = s.calls, s.busiest, nil, 0
	return calls, atOnce
}

func (s *Server) enter(call Call) (leave func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.calls, s.running, s.busiest = append(s.calls, call), s.running+1, max(s.busiest, s.running+1)
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.running--
	}
}

// Refuse answers with one of Connect's errors.
func Refuse(w http.ResponseWriter, status int, message string) {
	code := map[int]string{400: "invalid_argument", 401: "unauthenticated", 403: "permission_denied", 429: "resource_exhausted", 503: "unavailable"}[status]
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"code": cmp.Or(code, "internal"), "message": message}) // the client may be gone
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if service := path.Dir(r.URL.Path); r.Method != http.MethodPost || service != Prefix+"/querier.v1.QuerierService" && service != Prefix+"/push.v1.PusherService" {
		http.NotFound(w, r)
		return
	}
	call, err := decode(r)
	leave := sync.OnceFunc(s.enter(call))
	defer leave()
	switch {
	case err != nil:
		Refuse(w, http.StatusBadRequest, err.Error())
	case s.Authorization != "" && r.Header.Get("Authorization") != s.Authorization:
		// Proxies have been known to repeat what they were sent.
		Refuse(w, http.StatusUnauthorized, "invalid credentials "+r.Header.Get("Authorization"))
	case s.Tenant != "" && r.Header.Get("X-Scope-OrgID") != s.Tenant:
		Refuse(w, http.StatusUnauthorized, "no org id")
	case s.Intercept != nil && s.Intercept(w, r, call):
	default:
		reply, err := s.answer(call)
		leave()
		if err != nil {
			Refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		write(w, r, reply)
	}
}

func write(w http.ResponseWriter, r *http.Request, reply []byte) {
	w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
	if !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		_, _ = w.Write(reply) // the client may be gone
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	packer, _ := gzip.NewWriterLevel(w, gzip.StatelessCompression) // the level is valid
	_, _ = packer.Write(reply)
	_ = packer.Close()
}

func decode(r *http.Request) (call Call, err error) {
	body, err := io.ReadAll(r.Body)
	switch contentType := r.Header.Get("Content-Type"); {
	case err != nil:
	case contentType == "application/json" && path.Base(r.URL.Path) != "SelectMergeProfile":
		err = json.Unmarshal(body, &call)
	case contentType == "application/proto" && path.Base(r.URL.Path) == "SelectMergeProfile":
		err = call.decodeMerge(body)
	default:
		err = fmt.Errorf("the stand-in does not take %s there", contentType)
	}
	call.Method, call.Header = path.Base(r.URL.Path), r.Header
	return call, err
}

func (c *Call) decodeMerge(body []byte) error {
	texts, times := map[protowire.Number]*string{1: &c.ProfileTypeID, 2: &c.LabelSelector}, map[protowire.Number]*int64{3: &c.Start, 4: &c.End}
	for len(body) > 0 {
		number, wireType, size := protowire.ConsumeField(body)
		if size < 0 {
			return protowire.ParseError(size)
		}
		switch value := body[protowire.SizeTag(number):size]; {
		case wireType == protowire.BytesType && texts[number] != nil:
			*texts[number], _ = protowire.ConsumeString(value)
		case wireType == protowire.VarintType && times[number] != nil:
			at, _ := protowire.ConsumeVarint(value)
			*times[number] = int64(at)
		default:
			return fmt.Errorf("the stand-in does not take field %d", number)
		}
		body = body[size:]
	}
	return nil
}
