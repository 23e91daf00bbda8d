package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/pprof/profile"

	"flamebook/testdata/kit"
)

type changeJSON struct {
	Name, Verdict string
	Base, New     float64
}

type diffJSON struct {
	Measure, Per string
	PairedBy     []string `json:"paired_by"`
	Total        changeJSON
	Functions    []changeJSON
}

func decode[T any](t *testing.T, line string) (result T, stderr string) {
	t.Helper()
	got := flamebook(t, line+" --format json", "")
	if got.status != exitDone {
		t.Fatalf("%s: ended with %d: %s", line, got.status, got.stderr)
	}
	kit.Must(t, json.Unmarshal([]byte(got.stdout), &result))
	return result, got.stderr
}

func (d diffJSON) function(name string) changeJSON {
	for _, f := range d.Functions {
		if f.Name == name {
			return f
		}
	}
	return changeJSON{}
}

func mustSay(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}

// writePprof writes a Go profile with one stack of one frame for each function.
func writePprof(t *testing.T, path string, p *profile.Profile, values map[string][]int64) {
	for name, value := range values {
		function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name}
		location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, location)
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{location}, Value: value})
	}
	kit.WriteFile(t, ".", path, kit.Encode(t, p))
}

const tick = int64(10 * time.Millisecond)

func writeCPU(t *testing.T, path string, duration time.Duration, work, idle int64) {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	writePprof(t, path, &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: tick, DurationNanos: duration.Nanoseconds(),
	}, map[string][]int64{"work": {work, work * tick}, "idle": {idle, idle * tick}})
}

const heapSample = 512 << 10

// writeHeap counts in samples. Minute 0 is a time in March 2026.
func writeHeap(t *testing.T, path string, minute int, allocated, inUse int64) {
	writePprof(t, path, &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "alloc_space", Unit: "bytes"}, {Type: "inuse_space", Unit: "bytes"}},
		PeriodType: &profile.ValueType{Type: "space", Unit: "bytes"}, Period: heapSample,
		TimeNanos: time.Date(2026, 3, 2, 9, minute, 0, 0, time.UTC).UnixNano(),
	}, map[string][]int64{"fill": {allocated * heapSample, inUse * heapSample}})
}

// writePerf writes perf script's text for some threads, each with samples of a million cycles, 10 ms apart.
func writePerf(t *testing.T, path string, began float64, threads, inParse, inDraw int) {
	var text strings.Builder
	for i := range inParse + inDraw {
		function := map[bool]string{true: "parse", false: "draw"}[i < inParse]
		for thread := range threads {
			fmt.Fprintf(&text, "worker 100/%d %.6f: 1000000 cycles:\n\t1000 %s (/bin/shop)\n\t2000 main (/bin/shop)\n\n", 101+thread, began+float64(i)/100, function)
		}
	}
	kit.WriteFile(t, ".", path, []byte(text.String()))
}

func TestMemoryReportsAreComparedWhole(t *testing.T) {
	// Firefox's own figures are beside each report.
	explicit := func(name string) (sum, processes float64) {
		var expected struct {
			Processes []struct {
				Explicit float64
				// Firefox's page loses a report that is also the parent of another.
				WithDropped float64 `json:"explicit_with_dropped"`
			}
		}
		kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "aboutmemory/"+name+".expected.json")), &expected))
		for _, process := range expected.Processes {
			sum += max(process.Explicit, process.WithDropped)
		}
		return sum, float64(len(expected.Processes))
	}
	closed, closedProcesses := explicit("tabs-closed")
	open, openProcesses := explicit("tabs-open")
	line := "diff " + kit.Sample(t, "aboutmemory/tabs-closed.json.gz") + " " + kit.Sample(t, "aboutmemory/tabs-open.json.gz")
	whole, _ := decode[diffJSON](t, line)
	kit.Equal(t, "by run", whole.Total, changeJSON{Verdict: "untested", Base: closed, New: open})
	byRow, _ := decode[diffJSON](t, line+" --per row")
	kit.Equal(t, "by row", byRow.Total, changeJSON{Verdict: "noise", Base: closed / closedProcesses, New: open / openProcesses}, cmpopts.EquateApprox(1e-12, 0))
}

func TestARecordingsThreadsAreOneObservation(t *testing.T) {
	t.Chdir(t.TempDir())
	writePerf(t, "first.txt", 5, 4, 10, 30)
	writePerf(t, "slower.txt", 50, 4, 20, 30)
	writePerf(t, "wider.txt", 90, 8, 10, 30)
	for _, other := range []string{"slower.txt", "wider.txt"} {
		d, _ := decode[diffJSON](t, "diff first.txt "+other)
		kit.Equal(t, other, d.function("parse"), changeJSON{"parse", "untested", 4 * 10e6, 8 * 10e6})
		kit.Equal(t, "per", d.Per, "run")
	}
	within, _ := decode[diffJSON](t, "diff wider.txt --base tid<105")
	kit.Equal(t, "within one run", fmt.Sprint(within.Per, within.function("parse")), fmt.Sprint("row", changeJSON{"parse", "noise", 10e6, 10e6}))
}

func TestATimeCountsFromEachRunsOwnStart(t *testing.T) {
	t.Chdir(t.TempDir())
	writePerf(t, "both/early.txt", 5, 1, 20, 30)
	writePerf(t, "both/late.txt", 500, 1, 20, 30)
	for _, paths := range []string{"both", "both/early.txt both/late.txt"} {
		top, _ := decode[struct{ Total int64 }](t, "top --until 0.195s --measure samples "+paths)
		kit.Equal(t, paths, top.Total, 2*20)
	}
}

func TestTheGate(t *testing.T) {
	t.Chdir(t.TempDir())
	for host := range int64(4) {
		for side, work := range map[string]int64{"v1": 100, "v2": 150} {
			writeCPU(t, fmt.Sprintf("%s/host-%d/cpu.pb.gz", side, host), 10*time.Second, work+host, 900)
			for minute := range 2 { // so that most entries are heaps
				writeHeap(t, fmt.Sprintf("%s/host-%d/heap-%d.pb.gz", side, host, minute), minute, 900, 100+host)
			}
		}
	}
	one := "diff v1/host-0/cpu.pb.gz v2/host-0/cpu.pb.gz --fail-above 10"
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"diff v1 v2 --fail-above 10", exitRegression, "in cpu, first work (+49.3 %)"}, // 50 more than 101.5
		{"diff v2 v1 --fail-above 10", exitDone, ""},
		{"diff v1 v2 --fail-above 10 --measure inuse_space", exitDone, ""},
		{"diff v1 v2 --fail-above 10 --kind heap", exitDone, ""},
		{"diff v1 v2 --fail-above 10 --fail-min 4.9", exitRegression, "work"}, // 50 of 1,001.5
		{"diff v1 v2 --fail-above 10 --fail-min 5", exitDone, ""},
		{one, exitDone, "the gate could not have failed on cpu: a test takes 3 observations on each side"},
		{one + " --assume-exact", exitRegression, "first work (+50.0 %)"},
		{"diff v1 v2 --fail-min 5", exitUsage, "--fail-min goes with --fail-above"},
		{"diff v1 v2 --pair-by hots", exitUsage, `did you mean "host"`},
		{"diff v1 v2 --kind heep", exitUsage, `did you mean "heap"`},
		{"diff v1 v2 v1/host-0", exitUsage, "give two paths"},
	} {
		got := flamebook(t, c.line, "")
		kit.Equal(t, c.line, got.status, c.status)
		mustSay(t, got.stderr, c.says)
	}
	d, _ := decode[diffJSON](t, "diff v1 v2")
	kit.Equal(t, "the measure that is picked unasked, and the pairing", fmt.Sprint(d.Measure, d.PairedBy), "inuse_space[host]")
}

func TestTheGateTestsTheTotal(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 3 {
		kit.WriteFile(t, "a", fmt.Sprint(i, ".folded"), []byte("kept 100000\n"))
		var spread strings.Builder
		for function := range 2000 { // each too small to be tested, and in one run only
			fmt.Fprintf(&spread, "f%d_%d 10\n", i, function)
		}
		kit.WriteFile(t, "b", fmt.Sprint(i, ".folded"), []byte("kept 100000\n"+spread.String()))
	}
	got := flamebook(t, "diff a b --fail-above 10", "")
	kit.Equal(t, "status", got.status, exitRegression)
	mustSay(t, got.stderr, "the total is up by more than 10% in samples (+20.0 %)")
}

func TestLongerRecordingsAreNoRegressionPerSecond(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range int64(4) {
		writeCPU(t, fmt.Sprint("short/", i), 2*time.Second, 100+i, 50)
		writeCPU(t, fmt.Sprint("long/", i), 4*time.Second, 2*(100+i), 100)
	}
	_, warning := decode[diffJSON](t, "diff short long")
	mustSay(t, warning, "differ in duration, 4.00 s against 2.00 s")
	mustSay(t, warning, "--per-second")
	d, warning := decode[diffJSON](t, "diff short long --per-second --fail-above 0")
	const perSecond = 101.5 * float64(tick) / 2
	kit.Equal(t, "per second", d.function("work"), changeJSON{"work", "noise", perSecond, perSecond})
	kit.Equal(t, "warnings", warning, "")
}

func TestRunningTotalsAreNamedAndTakenApart(t *testing.T) {
	t.Chdir(t.TempDir())
	for minute := range 8 {
		writeHeap(t, fmt.Sprintf("heaps/heap-%d.pb.gz", minute), minute, int64(1000+200*minute), 10)
	}
	const line = "diff heaps --measure alloc_space --base time<2026-03-02T09:04:00Z"
	_, warning := decode[diffJSON](t, line)
	mustSay(t, warning, "alloc_space counts from the program's start")
	mustSay(t, warning, "--delta")
	d, _ := decode[diffJSON](t, line+" --delta")
	kit.Equal(t, "each minute's", d.function("fill"), changeJSON{"fill", "noise", 200 * heapSample, 200 * heapSample})

	// A ninth profile is of a new process.
	writeHeap(t, "heaps/heap-8.pb.gz", 8, 70, 10)
	list, _ := decode[struct {
		Entries []struct{ Totals map[string]int64 }
	}](t, "list heaps --delta")
	_, firstHasIt := list.Entries[0].Totals["alloc_space"]
	kit.Equal(t, "the first, the second and the restart", fmt.Sprint(firstHasIt, list.Entries[1].Totals["alloc_space"], list.Entries[8].Totals["alloc_space"]),
		fmt.Sprint(false, 200*heapSample, 70*heapSample))
}

func TestASumOfMomentsSaysSo(t *testing.T) {
	t.Chdir(t.TempDir())
	for minute, samples := range []int64{20, 40, 120} {
		writeHeap(t, fmt.Sprintf("heaps/heap-%d.pb.gz", minute), minute, 1000, samples)
	}
	mustSay(t, flamebook(t, "top heaps", "").stdout, "inuse_space 90.0 MiB  ·  sum of 3 entries, added up over 3 moments; mean 30.0 MiB at a time")
	mustSay(t, flamebook(t, "top heaps --latest", "").stdout, "inuse_space 60.0 MiB  ·  heap-2.pb.gz, the latest of 3 moments")
	for against, base := range map[string]float64{"first": 20, "previous": 40} {
		d, _ := decode[diffJSON](t, "diff heaps --against "+against)
		kit.Equal(t, against, d.Total, changeJSON{Verdict: "untested", Base: base * heapSample, New: 120 * heapSample})
	}
}

func TestAPivotHasNoSayInOutlierScores(t *testing.T) {
	type ranking struct {
		Entries []struct {
			Key   string
			Score float64
		}
	}
	pivoted, _ := decode[ranking](t, "outliers --demo --pivot render")
	list, _ := decode[struct {
		Entries []struct {
			Key     string
			Columns struct{ Unusual float64 }
		}
	}](t, "list --demo --unusual --pivot render")
	inGrid := map[string]float64{}
	for _, e := range list.Entries {
		inGrid[e.Key] = e.Columns.Unusual
	}
	for _, e := range pivoted.Entries {
		kit.Equal(t, e.Key, e.Score, inGrid[e.Key], cmpopts.EquateApprox(0, 0.051)) // the grid has one decimal
	}
	plain, _ := decode[ranking](t, "outliers --demo")
	kit.Equal(t, "without the pivot", pivoted, plain)
}
