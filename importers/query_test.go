package importers_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/standin"
)

type stacks = map[string]int64

var nine = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// timeless has no lookback, so that profiles can have fixed times.
func timeless(t *testing.T) *standin.Server {
	server := standin.Start(t)
	server.Lookback = 0
	return server
}

func between(from, until time.Time) string {
	return "service=shop&from=" + from.Format(time.RFC3339Nano) + "&until=" + until.Format(time.RFC3339Nano)
}

func send(server *standin.Server, measure string, at time.Time, values stacks, labels ...string) {
	all := standin.Labels{"service_name": "shop"}
	for pair := range slices.Chunk(labels, 2) {
		all[pair[0]] = pair[1]
	}
	name := map[bool]string{true: "memory", false: "process_cpu"}[strings.HasSuffix(measure, "bytes")]
	server.Add(name, all, standin.Profile(measure, at, values))
}

// totalsByLabel returns each row's total.
func totalsByLabel(t kit.Failer, c *model.Collection, measure string) map[string]float64 {
	totals := map[string]float64{}
	for _, e := range c.Entries {
		totals[e.Label] += kit.Total(kit.Lens(t, c, measure), e)
	}
	return totals
}

func reasons(problems []model.Problem) string { return fmt.Sprint(problems) }

// Each profile has a stack of its own, and many lie on an edge or within a millisecond of one.
func TestEveryProfileOfARangeIsInOneRow(t *testing.T) {
	kit.Check(t, func(r *rapid.T) {
		server := timeless(t)
		server.LongestRange = rapid.SampledFrom([]time.Duration{24 * time.Hour, 7 * time.Hour}).Draw(r, "limit")
		hours, step := rapid.IntRange(1, 60).Draw(r, "hours"), rapid.SampledFrom([]int{1, 5, 12, 30, 100}).Draw(r, "step")
		until := nine.Add(time.Duration(hours) * time.Hour)
		want, offsets := map[string]map[string]float64{}, []time.Duration{0, -time.Millisecond, 400 * time.Microsecond, 7 * time.Minute}
		for i := range 6 {
			at := nine.Add(time.Duration(rapid.IntRange(0, hours).Draw(r, "hour"))*time.Hour + rapid.SampledFrom(offsets).Draw(r, "offset"))
			if i == 0 {
				at = until
			}
			pod, stack := rapid.SampledFrom([]string{"", `a"\ b`, "c"}).Draw(r, "pod"), fmt.Sprint("f", i)
			send(server, "cpu:nanoseconds", at, stacks{stack: 1 << i}, "k8s.pod.name", pod)
			at = at.Truncate(time.Millisecond)
			if at.After(nine) && !at.After(until) {
				row := fmt.Sprint(pod, " ", int(at.Sub(nine)-1)/int(time.Hour)/step*step)
				want[row] = maps.Collect(maps.All(want[row]))
				want[row][stack] = float64(int(1) << i)
			}
		}
		send(server, "wall:nanoseconds", until, stacks{"other": 1}, "k8s.pod.name", "c")
		c := load.Paths(r, server.Path(between(nine, until)+fmt.Sprintf("&by=k8s.pod.name&step=%dh", step)))
		got := map[string]map[string]float64{}
		for _, e := range c.Entries {
			lens, from := kit.Lens(r, c, "cpu"), int(e.Value(model.TimeColumn).Time().Sub(nine).Hours())
			got[fmt.Sprint(e.Value("k8s.pod.name"), " ", from)] = kit.Stacks(r, lens, e)
			kit.Equal(r, "duration", time.Duration(lens.Duration(e)), time.Duration(min(step, hours-from))*time.Hour)
		}
		kit.Equal(r, "rows", got, want)
		kit.Equal(r, "partial", slices.ContainsFunc(c.Entries, func(e *model.Entry) bool { return e.Partial }), false)
	})
}

func TestSnapshotsAreNeverSummedOverTime(t *testing.T) {
	server, ten := timeless(t), nine.Add(time.Hour)
	// A pod's heap is its size, and one byte more with each snapshot. It returns the last before ten.
	pod := func(version, name string, size int64, first, every time.Duration, last time.Time) (level float64) {
		for at := nine.Add(first); !at.After(last); at, size = at.Add(every), size+1 {
			send(server, "inuse_space:bytes", at, stacks{"main;" + name: size}, "version", version, "pod", name)
			if !at.Truncate(time.Millisecond).After(ten) {
				level = float64(size)
			}
		}
		return level
	}
	later, want := ten.Add(time.Minute), map[string]map[string]float64{}
	want["alone"] = map[string]float64{"main;a": pod("alone", "a", 1000, 15*time.Second, 15*time.Second, later)}
	want["staggered"] = map[string]float64{}
	for i := range 30 {
		name := fmt.Sprint("s", i)
		want["staggered"]["main;"+name] = pod("staggered", name, 1000, time.Duration(i)*500*time.Millisecond+300*time.Microsecond, 15*time.Second, later)
	}
	pod("replaced", "old", 5000, time.Second, 15*time.Second, nine.Add(59*time.Minute))
	want["replaced"] = map[string]float64{"main;new": pod("replaced", "new", 1000, 59*time.Minute, 15*time.Second, later)}
	want["ended"] = map[string]float64{"main;e": pod("ended", "e", 1000, time.Second, 15*time.Second, nine.Add(10*time.Minute))}
	want["uneven"] = map[string]float64{
		"main;quick": pod("uneven", "quick", 1000, time.Second, 10*time.Second, later), "main;slow": pod("uneven", "slow", 7000, time.Second, 10*time.Minute, later),
	}
	crowd := pod("crowd", "slow", 1e6, time.Second, 10*time.Minute, later)
	for i := range 10 {
		crowd += pod("crowd", fmt.Sprint("q", i), 1e6, time.Second, time.Minute, later)
	}

	c := load.Paths(t, server.Path(between(nine, ten)+"&type=inuse_space&by=version"))
	lens, got := kit.Lens(t, c, "inuse_space"), map[string]map[string]float64{}
	for _, e := range c.Entries {
		kit.Equal(t, "nature", lens.Nature(e), model.Level)
		if version := e.Value("version").String(); version != "crowd" {
			got[version] = kit.Stacks(t, lens, e)
		} else if total := kit.Total(lens, e); total < crowd-6 || total > crowd+6 || !strings.HasSuffix(e.Label, "estimated") {
			t.Errorf("%s has %v, and its pods %v", e.Label, total, crowd)
		}
	}
	kit.Equal(t, "rows", got, want)
	kit.Equal(t, "rows and warnings", []int{len(c.Entries), len(c.Warnings)}, []int{6, 1})
}

func TestASampleLabelThatIsGoneIsNotInTheLatestSnapshot(t *testing.T) {
	server := timeless(t)
	for round := range 4 {
		p := standin.Profile("goroutine:count", nine.Add(time.Duration(1+round)*15*time.Second), stacks{"serve": 5, "backup": 2})
		for _, sample := range p.Sample {
			if sample.Value[0] == 2 {
				sample.Label = map[string][]string{"job": {fmt.Sprint("backup-", min(round, 2), round/3)}}
			}
		}
		server.Add("goroutines", standin.Labels{"service_name": "shop", "pod": "a"}, p)
	}
	c := load.Paths(t, server.Path(between(nine, nine.Add(time.Hour))+"&type=goroutine"))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "goroutine"), c.Entries...), map[string]float64{"serve": 5, "backup": 2})
}

func TestAllocationsAreSummedUnlessTheyCountFromTheStart(t *testing.T) {
	differences, totals := timeless(t), timeless(t)
	var total int64
	for i := range int64(20) {
		at, allocated := nine.Add(time.Duration(1+i)*time.Minute), 100+i*i%7
		total += allocated
		send(differences, "alloc_space:bytes", at, stacks{"f": allocated})
		send(totals, "alloc_space:bytes", at, stacks{"f": total})
	}
	query := between(nine, nine.Add(time.Hour)) + "&type=alloc_space"
	for server, nature := range map[*standin.Server]model.Nature{differences: model.Flow, totals: model.RunningTotal} {
		c := load.Paths(t, server.Path(query))
		kit.Equal(t, "total", totalsByLabel(t, c, "alloc_space"), map[string]float64{"shop · alloc_space": float64(total)})
		kit.Equal(t, "nature", kit.Lens(t, c, "alloc_space").Nature(c.Entries[0]), nature)
		kit.Equal(t, "it is said", strings.Contains(reasons(c.Warnings), "cumulative=false"), server == totals)
	}
	c := load.Paths(t, differences.Path(query+"&cumulative=true"))
	kit.Equal(t, "as told", totalsByLabel(t, c, "alloc_space")["shop · alloc_space"], 100.0+19*19%7)
}

func TestARangePastTheLookbackGetsAWarning(t *testing.T) {
	server, now := standin.Start(t), time.Now()
	for hours := range 24 * 10 {
		send(server, "cpu:nanoseconds", now.Add(-time.Duration(hours)*time.Hour-30*time.Minute), stacks{"f": 1})
	}
	for _, c := range []struct {
		lookback        time.Duration
		query           string
		total           float64
		warned, partial bool
	}{
		{7 * 24 * time.Hour, "from=now-6d", 6 * 24, false, false}, {7 * 24 * time.Hour, "from=now-9d", 7 * 24, true, true},
		{7 * 24 * time.Hour, "from=now-200h&step=1d", 7 * 24, true, true}, {30 * 24 * time.Hour, "from=now-9d&step=1d", 9 * 24, false, false},
		{3 * time.Hour, "from=now-5h", 3, true, true}, {3*time.Hour + 10*time.Minute, "from=now-5h&step=1h", 3, true, false},
	} {
		server.Lookback = c.lookback
		got := load.Paths(t, server.Path(c.query))
		kit.Equal(t, c.query, kit.Total(kit.Lens(t, got, "cpu"), got.Entries...), c.total)
		kit.Equal(t, c.query+" is warned of", strings.Contains(reasons(got.Warnings), "lookback"), c.warned)
		kit.Equal(t, c.query+" has a partial row", got.Entries[0].Partial, c.partial)
	}
}

func TestWhatTheServerLeftOutIsSaid(t *testing.T) {
	server := timeless(t)
	server.MostNodes = 2
	send(server, "cpu:nanoseconds", nine.Add(time.Minute), stacks{"a": 3e7, "b": 2e7, "c": 1e7}, "pod", "wide")
	send(server, "cpu:nanoseconds", nine.Add(time.Minute), stacks{"a": 6e7, "b": 4e7}, "pod", "loud", standin.AnnotationLabel, "pyroscope.ingest.throttled")
	c := load.Paths(t, server.Path(between(nine, nine.Add(time.Hour))+"&by=pod"))
	if said := reasons(c.Warnings); !strings.Contains(said, "throttled the profiles of 1 of the rows") || !strings.Contains(said, "shop/cpu/wide the server folded") {
		t.Error(said)
	}
	kit.Equal(t, "partial", []bool{c.Entries[0].Partial, c.Entries[1].Partial}, []bool{true, false})
}

func TestAProfileWithoutItsStacksIsNoSnapshot(t *testing.T) {
	server := timeless(t)
	stripped := []string{standin.StrippedLabel, "true", standin.AnnotationLabel, "pyroscope.ingest.sampled.stripped"}
	for round := range int64(12) {
		at, held := nine.Add(time.Duration(1+round)*15*time.Second), stacks{"f": 1000 + round}
		send(server, "inuse_space:bytes", at, held, append(stripped, "pod", "never")...)
		if round < 6 {
			send(server, "inuse_space:bytes", at, held, "pod", "at first")
		} else {
			send(server, "inuse_space:bytes", at, held, append(stripped, "pod", "at first")...)
		}
	}
	c := load.Leniently(server.Path(between(nine, nine.Add(time.Hour)) + "&type=inuse_space&by=pod"))
	kit.Equal(t, "the last with stacks", totalsByLabel(t, c, "inuse_space"), map[string]float64{"at first · inuse_space": 1005})
	kit.Equal(t, "skipped", reasons(c.Skipped), "[{shop/inuse_space/never the server sampled its profiles, and kept no stack of this row}]")
	kit.Equal(t, "it is said", strings.Contains(reasons(c.Warnings), "sampled or throttled the profiles of 2"), true)
}

func TestTheWeightOfASampleComesFromTheValues(t *testing.T) {
	for _, c := range []struct {
		measure string
		values  stacks
		weight  float64
	}{
		{"cpu:nanoseconds", stacks{"a": 3 * 52631578, "b": 7 * 52631578}, 52631578}, {"cpu:nanoseconds", stacks{"a": 4e9, "b": 2e9}, 1e7},
		{"inuse_space:bytes", stacks{"a": 4100, "b": 1 << 30}, 4100}, {"inuse_space:bytes", stacks{"a": 1 << 30}, 512 << 10},
	} {
		server := timeless(t)
		send(server, c.measure, nine.Add(time.Minute), c.values)
		name, _, _ := strings.Cut(c.measure, ":")
		got := load.Paths(t, server.Path(between(nine, nine.Add(time.Hour))+"&type="+name))
		kit.Equal(t, fmt.Sprint(c.values), kit.Lens(t, got, name).SamplePeriod(got.Entries[0]), c.weight)
	}
}

func TestAHundredThousandPodsAreExploredFromTheTop(t *testing.T) {
	if testing.Short() {
		t.Skip("the stand-in takes a while over so many")
	}
	server, usual := timeless(t), standin.Profile("cpu:nanoseconds", nine.Add(time.Minute), stacks{"serve": 1})
	for pod := range 100_000 {
		server.Add("process_cpu", standin.Labels{"service_name": "shop", "region": fmt.Sprint("r", pod/10_000), "cell": fmt.Sprint("c", pod/100), "pod": fmt.Sprint("p", pod)}, usual)
	}
	send(server, "cpu:nanoseconds", nine.Add(25*time.Minute), stacks{"spin": 500}, "region", "r7", "cell", "c712", "pod", "p71234")
	top := server.Path(between(nine, nine.Add(time.Hour)))

	query := top
	for _, finer := range []string{"&by=region", "&by=cell", "&by=pod", "&step=10m"} {
		c := load.Paths(t, query+finer)
		lens := kit.Lens(t, c, "cpu")
		largest := slices.MaxFunc(c.Entries, func(a, b *model.Entry) int { return int(kit.Total(lens, a) - kit.Total(lens, b)) })
		query = largest.Value("query").String()
		calls, _ := server.Calls()
		kit.Equal(t, finer+": requests", len(calls), 3+len(c.Entries))
	}
	kit.Equal(t, "the row alone", totalsByLabel(t, load.Paths(t, query), "cpu"), map[string]float64{"r7 · c712 · p71234 · cpu": 500})

	server.Calls()
	refused := load.Leniently(top + "&by=pod")
	if calls, _ := server.Calls(); len(calls) != 3 || !strings.Contains(reasons(refused.Skipped), "100,000 rows") {
		t.Errorf("after %d requests: %v", len(calls), refused.Skipped)
	}
	largest := load.Paths(t, top+"&by=pod&limit=2")
	kit.Equal(t, "the largest", totalsByLabel(t, largest, "cpu"), map[string]float64{"p71234 · cpu": 501, "p0 · cpu": 1})
	kit.Equal(t, "it is said", reasons(largest.Warnings), "[{shop only the largest 2 of 100,000 values of pod are fetched}]")
}

func TestCancelKeepsTheRowsThatCameAndOpeningAgainFetchesTheRest(t *testing.T) {
	server := standin.Start(t)
	for _, pod := range []string{"a", "b", "failing", "slow"} {
		send(server, "cpu:nanoseconds", time.Now().Add(-time.Minute), stacks{"f": 1}, "pod", pod)
	}
	var mended atomic.Bool
	server.Intercept = func(w http.ResponseWriter, r *http.Request, call standin.Call) bool {
		switch {
		case mended.Load():
			return false
		case strings.Contains(call.LabelSelector, "slow"):
			<-r.Context().Done()
		case strings.Contains(call.LabelSelector, "failing"):
			standin.Refuse(w, http.StatusInternalServerError, "broken")
		default:
			return false
		}
		return true
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	loader := importers.NewLoader(importers.DefaultOptions())
	loader.OnProgress = func(p importers.Progress) {
		if p.Fraction == 0.75 && len(p.Collection.Entries) == 2 {
			cancel()
		}
	}
	c := loader.Open(ctx, server.Path("by=pod"))
	kit.Equal(t, "cancelled", fmt.Sprint(c.Cancelled, len(c.Entries), len(c.Skipped)), "true 2 1")
	mended.Store(true)
	server.Calls()
	time.Sleep(time.Second) // so that now is another
	c = loader.Open(t.Context(), server.Path("by=pod"))
	calls, _ := server.Calls()
	kit.Equal(t, "again", fmt.Sprint(c.Cancelled, len(c.Entries), len(c.Skipped), len(calls)), "false 4 0 5")
}

// FLAMEBOOK_PYROSCOPE_URL names a server that may be written to. It gets six small profiles under a new service.
func TestAgainstARealPyroscope(t *testing.T) {
	server := os.Getenv("FLAMEBOOK_PYROSCOPE_URL")
	if server == "" {
		kit.Unavailable(t, "FLAMEBOOK_PYROSCOPE_URL names no server")
	}
	pushAndQuery(t, strings.TrimRight(server, "/"))
}

func TestTheTestForARealPyroscopeHoldsOnTheStandIn(t *testing.T) {
	pushAndQuery(t, standin.Start(t).URL)
}

func pushAndQuery(t *testing.T, server string) {
	start := time.Now().Truncate(time.Minute).Add(-10 * time.Minute).UTC()
	service := fmt.Sprint("flamebook-test-", time.Now().UnixNano())
	// The second of each kind is on the edge of two stretches, and the third just after the end.
	for i, after := range []time.Duration{30 * time.Second, time.Minute, 2*time.Minute + 400*time.Microsecond} {
		push(t, server, service, "process_cpu", "cpu:nanoseconds", start.Add(after), 1e7<<i)
		push(t, server, service, "memory", "inuse_space:bytes", start.Add(after), 1000<<i)
	}
	query := fmt.Sprintf("pyroscope+%s?service=%s&type=cpu,inuse_space&by=pod&step=1m&from=%s&until=%s",
		server, service, start.Format(time.RFC3339), start.Add(2*time.Minute).Format(time.RFC3339))
	want := []string{"cpu 0s map[main;work:3e+07]", "cpu 1m0s map[main;work:4e+07]", "inuse_space 1m0s map[main;work:2000]", "inuse_space 2m0s map[main;work:4000]"}
	var got []string
	var c *model.Collection
	for deadline := time.Now().Add(time.Minute); !slices.Equal(got, want) && time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) { // a server takes a while to show what it got
		c, got = load.Leniently(query), nil
		for _, e := range c.Entries {
			measure := c.Measures[e.Default].Name
			got = append(got, fmt.Sprint(measure, " ", e.Value(model.TimeColumn).Time().Sub(start), " ", kit.Stacks(t, kit.Lens(t, c, measure), e)))
		}
		slices.Sort(got)
	}
	kit.Equal(t, "problems", slices.Concat(c.Skipped, c.Warnings), nil)
	kit.Equal(t, "rows", got, want)
}

func push(t *testing.T, server, service, name, measure string, at time.Time, value int64) {
	profile, err := json.Marshal(kit.Encode(t, standin.Profile(measure, at, stacks{"main;work": value})))
	kit.Must(t, err)
	body := fmt.Appendf(nil, `{"series": [{"labels": [{"name": "__name__", "value": %q}, {"name": "pod", "value": "a"}, {"name": "service_name", "value": %q}],
		"samples": [{"rawProfile": %s}]}]}`, name, service, profile)
	address, err := url.JoinPath(server, "push.v1.PusherService/Push")
	kit.Must(t, err)
	response, err := http.Post(address, "application/json", bytes.NewReader(body))
	kit.Must(t, err)
	kit.Must(t, response.Body.Close())
	kit.Equal(t, "the status of a push", response.StatusCode, http.StatusOK)
}
