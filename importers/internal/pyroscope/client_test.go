package pyroscope

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/importers/internal/shared/limit"
	"flamebook/testdata/kit"
	"flamebook/testdata/standin"
)

// fleet has pods with one profile each, from a minute ago.
func fleet(t *testing.T, pods int) *standin.Server {
	server, p := standin.Start(t), standin.Profile("cpu:nanoseconds", time.Now().Add(-time.Minute), map[string]int64{"main;work": 1e7})
	for pod := range pods {
		server.Add("process_cpu", standin.Labels{"service_name": "shop", "pod": fmt.Sprintf("pod-%02d", pod)}, p)
	}
	return server
}

func hurried() Options {
	options := DefaultOptions(time.Now(), limit.Default())
	options.Pause = time.Millisecond
	return options
}

func survey(t *testing.T, path string, options Options) *Plan {
	t.Helper()
	q, err := Parse(path)
	kit.Must(t, err)
	plan, err := Survey(t.Context(), q, options)
	kit.Must(t, err)
	return plan
}

// outcomes has "" for each row that came, and else its error, by the row's path.
func outcomes(ctx context.Context, plan *Plan) (all map[string]string, givenUp int) {
	all = map[string]string{}
	givenUp, _ = plan.Fetch(ctx, func(results []Result) {
		for _, result := range results {
			all[result.Row.Path()] = strings.TrimPrefix(fmt.Sprint(result.Err), "<nil>")
		}
	})
	return all, givenUp
}

func isMergeOf(call standin.Call, pod string) bool {
	return call.Method == "SelectMergeProfile" && strings.Contains(call.LabelSelector, pod)
}

func TestARowThatFailsCostsNoOther(t *testing.T) {
	server := fleet(t, 9)
	var busy, dropped atomic.Int32
	server.Intercept = func(w http.ResponseWriter, r *http.Request, call standin.Call) bool {
		switch {
		case isMergeOf(call, "pod-00"):
			<-r.Context().Done()
		case isMergeOf(call, "pod-01"), isMergeOf(call, "pod-02") && busy.Add(1) <= 3:
			standin.Refuse(w, http.StatusTooManyRequests, "too many outstanding requests")
		case isMergeOf(call, "pod-03"): // no bytes
		case isMergeOf(call, "pod-04"):
			standin.Refuse(w, http.StatusInternalServerError, "a block is damaged")
		case isMergeOf(call, "pod-05"):
			fmt.Fprint(w, "<html>Log in</html>")
		case isMergeOf(call, "pod-06") && dropped.Add(1) == 1:
			w.Header().Set("Content-Length", "9")
		default:
			return false
		}
		return true
	}
	plan := survey(t, server.Path("by=pod"), hurried())
	plan.client.Timeout = 2 * time.Second
	got, _ := outcomes(t.Context(), plan)
	kit.Equal(t, "outcomes", got, map[string]string{
		"cpu/pod-00": "timed out: no answer within 2s",
		"cpu/pod-01": "the server answered 429 Too Many Requests: too many outstanding requests (asked 5 times)",
		"cpu/pod-02": "", "cpu/pod-03": errEmpty.Error(),
		"cpu/pod-04": "the server answered 500 Internal Server Error: a block is damaged",
		"cpu/pod-05": "the reply is not a pprof profile", "cpu/pod-06": "", "cpu/pod-07": "", "cpu/pod-08": "",
	})
	calls, _ := server.Calls()
	for pod, want := range map[string]int{"pod-00": 1, "pod-01": 5, "pod-02": 4, "pod-04": 1, "pod-06": 2, "pod-07": 1} {
		asked := 0
		for _, call := range calls {
			if isMergeOf(call, pod) {
				asked++
			}
		}
		kit.Equal(t, "requests for "+pod, asked, want)
	}
}

func TestAnOlderServersLimitOnARangeIsHeeded(t *testing.T) {
	server := fleet(t, 1)
	server.Intercept = func(w http.ResponseWriter, _ *http.Request, call standin.Call) bool {
		tooLong := call.End-call.Start > hour
		if tooLong {
			standin.Refuse(w, http.StatusBadRequest, "the query time range exceeds the limit (query length: 6h0m0s, limit: 1h)")
		}
		return tooLong
	}
	got, _ := outcomes(t.Context(), survey(t, server.Path("by=pod&from=now-6h"), hurried()))
	kit.Equal(t, "outcomes", got, map[string]string{"cpu/pod-00": ""})
}

func TestAnEmptyReplyIsExplained(t *testing.T) {
	for reply, want := range map[string]string{"{}": "the server has no profile in that range", "": "the reply is not Pyroscope's"} {
		server := fleet(t, 1)
		server.Intercept = func(w http.ResponseWriter, _ *http.Request, _ standin.Call) bool {
			fmt.Fprint(w, reply)
			return true
		}
		if _, err := Survey(t.Context(), Query{Server: server.URL}, hurried()); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v", reply, err)
		}
	}
}

func TestFourRequestsAreInFlight(t *testing.T) {
	server := fleet(t, 40)
	var waiting atomic.Int32
	full := make(chan struct{})
	server.Intercept = func(_ http.ResponseWriter, _ *http.Request, call standin.Call) bool {
		if isMergeOf(call, "pod") {
			if waiting.Add(1) == 4 {
				time.AfterFunc(50*time.Millisecond, func() { close(full) }) // a fifth would have come by then
			}
			<-full
		}
		return false
	}
	var order, want []string
	_, err := survey(t, server.Path("by=pod"), hurried()).Fetch(t.Context(), func(results []Result) {
		for _, result := range results {
			order, want = append(order, result.Row.Path()), append(want, fmt.Sprintf("cpu/pod-%02d", len(want)))
		}
	})
	kit.Must(t, err)
	calls, atOnce := server.Calls()
	kit.Equal(t, "requests, and at once", []int{len(calls), atOnce}, []int{3 + 40, 4})
	kit.Equal(t, "order", order, want)
}

func TestASlowRowHoldsUpNoOtherAndCancelEndsIt(t *testing.T) {
	server := fleet(t, 6)
	server.Intercept = func(_ http.ResponseWriter, r *http.Request, call standin.Call) bool {
		if isMergeOf(call, "pod-00") {
			<-r.Context().Done()
		}
		return isMergeOf(call, "pod-00")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	_, err := survey(t, server.Path("by=pod"), hurried()).Fetch(ctx, func(results []Result) {
		for _, result := range results {
			errs = append(errs, result.Err)
		}
		if len(errs) == 5 {
			cancel()
		}
	})
	kit.Must(t, err)
	kit.Equal(t, "errors", fmt.Sprint(errs), "[<nil> <nil> <nil> <nil> <nil> context canceled]")
}

func TestAServerThatIsDownIsGivenUp(t *testing.T) {
	server := fleet(t, 90)
	server.Intercept = func(w http.ResponseWriter, _ *http.Request, call standin.Call) bool {
		if isMergeOf(call, "pod") {
			standin.Refuse(w, http.StatusServiceUnavailable, "no querier")
		}
		return isMergeOf(call, "pod")
	}
	got, givenUp := outcomes(t.Context(), survey(t, server.Path("by=pod"), hurried()))
	if len(got) >= mostOutages+inFlight || len(got)+givenUp != 90 {
		t.Errorf("%d rows were asked for, and %d given up", len(got), givenUp)
	}
}

func TestRetryAfterIsHeededAndCancelEndsTheWait(t *testing.T) {
	server := fleet(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var once sync.Once
	server.Intercept = func(w http.ResponseWriter, _ *http.Request, _ standin.Call) bool {
		once.Do(func() { time.AfterFunc(300*time.Millisecond, cancel) })
		w.Header().Set("Retry-After", "15")
		standin.Refuse(w, http.StatusTooManyRequests, "slow down")
		return true
	}
	_, err := Services(ctx, Query{Server: server.URL}, hurried())
	calls, _ := server.Calls()
	kit.Equal(t, "calls and error", fmt.Sprint(len(calls), " ", err), "1 context canceled")
}

func TestCredentialsGoOnlyToTheirServer(t *testing.T) {
	t.Setenv("PROFILECLI_URL", "https://Grafana.test:443/api/uid/a/")
	t.Setenv("PROFILECLI_TOKEN", "token\n")
	for server, sent := range map[string]bool{
		"https://grafana.test/api/uid/a": true, "http://grafana.test/api/uid/a": false, "https://grafana.test:444/api/uid/a": false,
		"https://grafana.test/api/uid/b": false, "https://grafana.test/api/uid/a/../b": false, "https://grafana.test.test/api/uid/a": false,
	} {
		kit.Equal(t, server, loginFor(server).Token == "token", sent)
	}
	t.Setenv("PROFILECLI_URL", "")
	kit.Equal(t, "with no server named", loginFor(DefaultServer()), fetch.Login{})

	server := fleet(t, 1)
	server.Authorization = "Bearer token"
	_, err := Services(t.Context(), Query{Server: server.URL}, hurried())
	if calls, _ := server.Calls(); len(calls) != 1 || !strings.Contains(fmt.Sprint(err), "401 Unauthorized") || !strings.Contains(fmt.Sprint(err), "no credentials were sent") {
		t.Errorf("after %d calls: %v", len(calls), err)
	}
	t.Setenv("PROFILECLI_URL", server.URL)
	services, err := Services(t.Context(), Query{Server: server.URL}, hurried())
	kit.Must(t, err)
	kit.Equal(t, "services", services, []Service{{"shop", []string{"cpu"}}})
}
