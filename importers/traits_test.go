package importers

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/pprof/profile"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// traits is a measure's nature and what one sample weighs, in the first entry where it is not 0.
type traits struct {
	Nature model.Nature
	Period float64
}

func flow(period float64) traits    { return traits{model.Flow, period} }
func level(period float64) traits   { return traits{model.Level, period} }
func running(period float64) traits { return traits{model.RunningTotal, period} }

type byMeasure = map[string]traits

func checkTraits(t *testing.T, c *model.Collection, want byMeasure) {
	t.Helper()
	got := byMeasure{}
	for _, e := range slices.Backward(c.Entries) {
		for _, id := range e.Measures() {
			if lens := (model.Lens{Collection: c, Measure: id}); kit.Total(lens, e) != 0 {
				got[c.Measures[id].Name] = traits{lens.Nature(e), lens.SamplePeriod(e)}
			}
		}
	}
	kit.Equal(t, "traits", got, want, cmpopts.EquateApprox(1e-6, 0))
}

// weighted is the period of samples with these weights: their variance over their sum.
func weighted(weights ...float64) float64 {
	var sum, squares float64
	for _, weight := range weights {
		sum, squares = sum+weight, squares+weight*weight
	}
	return squares / sum
}

func kinds(c *model.Collection) string {
	var all []string
	for _, e := range c.Entries {
		all = append(all, e.Kind())
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestKindsRunsAndTraitsOfTheFixtures(t *testing.T) {
	exact := level(0)
	for name, want := range map[string]struct {
		kinds  string
		runs   int
		traits byMeasure
	}{
		"aboutmemory/browser.json":         {"memory", 1, byMeasure{"explicit": exact, "js-main-runtime": exact, "event-counts": exact}},
		"awsy/0123456789ab.json":           {"memory", 3, byMeasure{"explicit": exact, "storage": exact, "storage:count": exact}},
		"folded/mixed.folded":              {"cpu", 1, byMeasure{"samples": flow(0.01)}},
		"gt/andreas.txt":                   {"cpu", 1, byMeasure{"wall": flow(2e9 / 12345)}},
		"gt/tally.txt":                     {"cpu", 1, byMeasure{"wall": flow(1e6)}},
		"gt/collections.json":              {"gc", 1, byMeasure{"collections": flow(0), "gc_time": flow(0), "freed_space": flow(0)}},
		"gt/processes.json":                {"threads", 1, byMeasure{"processes": exact}},
		"gt/space-tally.ston":              {"heap", 1, byMeasure{"instance_space": exact, "instances": exact, "code_space": exact}},
		"jerryscript/stopwatch.bin":        {"heap", 1, byMeasure{"size": exact, "objects": exact}},
		"perf/bakery.perf.data":            {"cpu", 1, byMeasure{"samples": flow(1), "cpu-clock": flow(500e3)}},
		"pprof/bakery.pb.gz":               {"cpu", 1, byMeasure{"samples": flow(1), "cpu": flow(10e6)}},
		"pprof/contention.txt":             {"contention", 1, byMeasure{"contentions": running(1), "delay": running(weighted(1500, 1500, 500))}},
		"v8/bakery.cpuprofile":             {"cpu", 1, byMeasure{"samples": flow(1), "wall": flow(8e6 / 8)}},
		"v8/old.cpuprofile":                {"cpu", 1, byMeasure{"samples": flow(1), "wall": flow(3.5e6 / 3)}},
		"v8/bakery.heapprofile":            {"heap", 1, byMeasure{"inuse_space": level(64)}},
		"v8/bakery.trace.json":             {"cpu", 1, byMeasure{"samples": flow(1), "wall": flow(200e3), "span": flow(0)}},
		"heapsnapshot/bakery.heapsnapshot": {"heap", 1, byMeasure{"size": exact, "objects": exact, "inuse_space": exact}},
		"instruments/bakery.deep-copy.txt": {"cpu", 1, byMeasure{"cpu": flow(1e6)}},
		"instruments/bakery.xml": {"cpu", 2, byMeasure{
			"samples": flow(1), "cpu": flow(1e6), "wall": flow(weighted(1e6, 5e6)), "cycles": flow(335273),
		}},
		"gecko/raw.json": {"cpu", 1, byMeasure{
			"samples": flow(1), "wall": flow(2e6), "cpu": flow(weighted(700, 50)), "alloc_space": flow(weighted(64, 32)), "inuse_space": level(32),
		}},
		"perf/mixed.perf.txt": {"cpu", 1, byMeasure{
			"samples": flow(1), "cycles": flow(weighted(3000, 2000)), "page-faults:samples": flow(1), "page-faults": flow(16),
		}},
		"perfetto/bakery.pftrace": {"cpu heap", 2, byMeasure{
			"samples": flow(1), "cpu-clock": flow(weighted(100, 30)), "instructions": flow(weighted(1000, 7)), "page-faults": flow(16),
			"total_size": flow(4096), "total_count": flow(1), "unreleased_size": level(4096), "unreleased_count": level(1),
			"com.android.art:total_size": flow(4096), "com.android.art:total_count": flow(1), "size": exact, "objects": exact,
		}},
		"simpleperf/bakery.trace": {"cpu", 1, byMeasure{
			"samples": flow(1), "cpu-clock": flow(250), "sched:sched_switch:samples": flow(1), "sched:sched_switch": flow(1),
			"off-cpu:samples": flow(1), "off-cpu": flow(0),
		}},
		"speedscope/bakery.speedscope.json": {"cpu heap cpu", 1, byMeasure{"wall": flow(0.25e9), "bytes": flow(2), "samples": flow(0.001)}},
	} {
		t.Run(name, func(t *testing.T) {
			c := openPaths(t, kit.Fixture(name))
			kit.Equal(t, "kinds", kinds(c), want.kinds)
			kit.Equal(t, "runs", len(c.Runs()), want.runs)
			checkTraits(t, c, want.traits)
		})
	}
}

func TestAllThreadsOfAFlightRecordingAreOfOneKind(t *testing.T) {
	c := openPaths(t, kit.Fixture("jfr/bakery.jfr.gz"))
	kit.Equal(t, "kinds", kinds(c), "cpu")
	allocated, waited := kit.Lens(t, c, "alloc_space"), kit.Lens(t, c, "park_wait")
	for _, e := range c.Entries {
		var weights []float64
		allocated.Each(e, 1, func(_ model.StackID, _ model.LabelsID, value int64) { weights = append(weights, float64(value)) })
		if len(weights) > 0 {
			kit.Equal(t, e.Key, traits{allocated.Nature(e), allocated.SamplePeriod(e)}, flow(weighted(weights...)), cmpopts.EquateApprox(1e-9, 0))
		}
		kit.Equal(t, "waits are timed in full", waited.SamplePeriod(e), 0)
	}
}

// goProfile has one sample with a value for each NAME/UNIT.
func goProfile(t *testing.T, types string, period, duration int64, values ...int64) []byte {
	p := &profile.Profile{Period: period, DurationNanos: duration, Sample: []*profile.Sample{{Value: values}}}
	for pair := range strings.FieldsSeq(types) {
		name, unit, _ := strings.Cut(pair, "/")
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: name, Unit: unit})
	}
	p.PeriodType = p.SampleType[0]
	if types == heapTypes {
		p.PeriodType = &profile.ValueType{Type: "space", Unit: "bytes"}
	}
	return kit.Encode(t, p)
}

const (
	heapTypes       = "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes"
	contentionTypes = "contentions/count delay/nanoseconds"
)

func TestGoSnapshotsAndDeltas(t *testing.T) {
	const usual = 512 << 10
	heap := []int64{100, 100 * 64, 2, 2 << 20} // small objects were allocated, and large ones are left
	for name, test := range map[string]struct {
		data []byte
		kind string
		want byMeasure
	}{
		"heap": {goProfile(t, heapTypes, 4096, 0, heap...), "heap", byMeasure{
			"alloc_objects": running(4096 / 64), "alloc_space": running(4096), "inuse_objects": level(1), "inuse_space": level(4096),
		}},
		"heap without a period": {goProfile(t, heapTypes, 0, 0, heap...), "heap", byMeasure{
			"alloc_objects": running(usual / 64), "alloc_space": running(usual), "inuse_objects": level(1), "inuse_space": level(usual),
		}},
		"every allocation, for a second": {goProfile(t, heapTypes, 1, 1e9, heap...), "heap", byMeasure{
			"alloc_objects": flow(0), "alloc_space": flow(0), "inuse_objects": flow(0), "inuse_space": flow(0),
		}},
		"mutex":              {goProfile(t, contentionTypes, 5, 0, 20, 8000), "contention", byMeasure{"contentions": running(5), "delay": running(2000)}},
		"mutex for a second": {goProfile(t, contentionTypes, 1, 1e9, 20, 8000), "contention", byMeasure{"contentions": flow(1), "delay": flow(400)}},
		"goroutines":         {goProfile(t, "goroutine/count", 1, 0, 7), "goroutine", byMeasure{"goroutine": level(0)}},
		"threads":            {goProfile(t, "threadcreate/count", 1, 0, 7), "threads", byMeasure{"threadcreate": level(0)}},
		"a program's own":    {goProfile(t, "example.com~files/count", 1, 0, 7), "other", byMeasure{"example.com~files": flow(1)}},
	} {
		t.Run(name, func(t *testing.T) {
			c := openBytes(t, test.data)
			kit.Equal(t, "kind", kinds(c), test.kind)
			checkTraits(t, c, test.want)
		})
	}
}

func TestAnExportKeepsItsKind(t *testing.T) {
	for _, name := range []string{
		"aboutmemory/browser.json", "gecko/raw.json", "gt/collections.json", "gt/processes.json", "gt/space-tally.ston",
		"heapsnapshot/bakery.heapsnapshot", "jfr/bakery.jfr.gz", "perf/mixed.perf.txt", "pprof/contention.txt", "v8/bakery.heapprofile",
	} {
		c := openPaths(t, kit.Fixture(name))
		var out bytes.Buffer
		_, err := export.Write(t.Context(), &out, c, view.State{}, export.Options{Format: export.Named("pprof")})
		kit.Must(t, err)
		kit.Equal(t, name, kinds(openBytes(t, out.Bytes())), kinds(c))
	}
}

// runs has a line for each run: its target, its place in the order of its sequence, and how many parts it has.
func runs(c *model.Collection) (lines []string) {
	for _, run := range c.Runs() {
		place := 1
		for _, other := range c.Runs() {
			if other.Target == run.Target && other.Sequence < run.Sequence {
				place++
			}
		}
		lines = append(lines, fmt.Sprintf("%q #%d of %d", run.Target, place, len(run.Entries)))
	}
	return lines
}

func TestRunsOfSeveralFiles(t *testing.T) {
	report, cpu := fixture(t, "aboutmemory/browser.json"), fixture(t, "v8/bakery.cpuprofile")
	snapshot := func(name string, ids ...int) kit.File {
		return file(name, fmt.Sprintf(`{"snapshot": {"meta": {"node_fields": ["type", "name", "id", "self_size", "edge_count"],
			"node_types": [["object"]], "edge_fields": ["type", "name_or_index", "to_node"], "edge_types": [["property"]]}},
			"nodes": [0,0,1,0,2, 0,0,%d,8,0, 0,0,%d,8,0], "edges": [0,0,5, 0,0,10], "strings": ["a"]}`, ids[0], ids[1]))
	}
	for name, test := range map[string]struct {
		files []kit.File
		want  []string
	}{
		"checkpoints": {[]kit.File{
			{Name: "a/memory-report-Start-1.json", Data: report}, {Name: "a/memory-report-TabsClosed-0.json", Data: report},
			{Name: "a/memory-report-TabsOpen-0.json", Data: report}, {Name: "b/memory-report-Start-0.json", Data: report},
		}, []string{`"awsy/a" #3 of 3`, `"awsy/a" #2 of 3`, `"awsy/a" #1 of 3`, `"awsy/b" #1 of 3`}},
		"workers": {[]kit.File{
			{Name: "CPU.20240102.030405.70.0.001.cpuprofile", Data: cpu}, {Name: "CPU.20240102.030405.70.1.002.cpuprofile", Data: cpu},
			{Name: "CPU.20240102.030405.80.0.001.cpuprofile", Data: cpu},
		}, []string{`"" #1 of 2`, `"" #1 of 1`}},
		"snapshots named at will, one with an embedder's id": {
			[]kit.File{snapshot("after", 901, 2), snapshot("before", 11, 4000000), snapshot("during", 501, 2)},
			[]string{`"" #3 of 1`, `"" #1 of 1`, `"" #2 of 1`},
		},
		"snapshots named by Node": {
			[]kit.File{snapshot("Heap.20240102.030405.70.0.001.heapsnapshot", 11, 2), snapshot("Heap.20240102.030405.80.0.001.heapsnapshot", 21, 2)},
			[]string{`"70/0" #1 of 1`, `"80/0" #1 of 1`},
		},
		"a folded pair": {[]kit.File{file("pair", "main;a 1 2\n")}, []string{`"" #1 of 1`, `"" #1 of 1`}},
		"two tallies in a transcript": {
			[]kit.File{{Name: "log", Data: bytes.Repeat(fixture(t, "gt/tally.txt"), 2)}}, []string{`"" #1 of 3`, `"" #1 of 3`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			kit.Equal(t, "runs", runs(openPaths(t, folderOf(t, "in", test.files...))), test.want)
		})
	}
}

func TestAURLIsItsRunsTarget(t *testing.T) {
	data := fixture(t, "pprof/bakery.pb.gz")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }))
	defer server.Close()
	host := server.Listener.Addr().String()
	for rest, asked := range map[string]bool{"/debug/pprof/profile": true, "/debug/pprof/mutex?seconds=1&token=x": true, "/saved/cpu.pb.gz": false} {
		run := openPaths(t, "http://ann:secret@"+host+rest).Runs()[0]
		path, _, _ := strings.Cut(rest, "?")
		kit.Equal(t, "target", run.Target, host+path)
		kit.Equal(t, rest+" asks for its duration", run.AskedDuration, asked)
	}
}
