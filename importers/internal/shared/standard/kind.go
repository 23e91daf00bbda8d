package standard

import (
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/model/memreport"
)

// The kinds that other code needs by name.
const (
	// MemoryKind is that of a process in a memory report.
	MemoryKind = "memory"
	cpuKind    = "cpu"
	heapKind   = "heap"
)

// A kindRule gives a kind to the entries that have a measure of some sort.
type kindRule struct {
	kind    string
	matches func(model.Measure) bool
}

// kindRules are tried in order. A count of samples says least, since it accompanies weights
// of any sort, but it outranks the allocations and waits that a CPU profiler records on the side.
var kindRules = []kindRule{
	{MemoryKind, named(memreport.Explicit)},
	{cpuKind, named(CPU.Name, Wall.Name, Cycles.Name, "cpu-clock", "task-clock", "cpu-time", "wall-time")},
	{heapKind, named(Bytes.Name)},
	{cpuKind, func(m model.Measure) bool {
		return strings.HasSuffix(m.Name, Samples.Name) && !isAllocation(m) || m.Name == "sample"
	}},
	{"gc", named("gc_time")},
	{heapKind, isAllocation},
	{"contention", named("contentions", "delay", "lock_wait", "monitor_wait", "park_wait", "sleep_wait", "io_wait")},
	{"goroutine", named(goroutineCounts...)},
	{"threads", named(threadCounts...)},
	{"trace", named(Span.Name)},
}

var (
	goroutineCounts = []string{"goroutine", "goroutines", "goroutineleak"}
	threadCounts    = []string{"threadcreate", "thread", "threads", "processes"}
)

func named(names ...string) func(model.Measure) bool {
	return func(m model.Measure) bool { return slices.Contains(names, m.Name) }
}

func isAllocation(m model.Measure) bool {
	name := withoutHeapName(m.Name)
	return strings.HasPrefix(name, "alloc") || strings.HasPrefix(name, "inuse_") || strings.HasSuffix(name, "space") ||
		slices.Contains([]string{heap.SizeMeasure, heap.ObjectsMeasure, "total_size", "unreleased_size"}, name)
}

// withoutHeapName makes "total_size" of heapprofd's "com.android.art:total_size".
func withoutHeapName(measure string) string { return measure[strings.LastIndexByte(measure, ':')+1:] }

// kindOf returns "" for measures that tell no kind.
func kindOf(measures []model.Measure) string {
	for _, rule := range kindRules {
		if slices.ContainsFunc(measures, rule.matches) {
			return rule.kind
		}
	}
	return ""
}

// setKinds goes by the measures of all threads of a run together, so that a thread that only
// allocated stays with those that ran.
func setKinds(drafts []*model.Draft) {
	isThread := func(d *model.Draft) bool { return d.Value(model.TIDColumn) != model.Value{} }
	ofThreads := map[string][]model.Measure{}
	for _, d := range drafts {
		for _, measure := range d.Measures() {
			if isThread(d) && !slices.Contains(ofThreads[d.Run], measure) {
				ofThreads[d.Run] = append(ofThreads[d.Run], measure)
			}
		}
	}
	for _, d := range drafts {
		switch {
		case d.Kind != "":
		case isThread(d):
			d.Kind = kindOf(ofThreads[d.Run])
		default:
			d.Kind = kindOf(d.Measures())
		}
	}
}
