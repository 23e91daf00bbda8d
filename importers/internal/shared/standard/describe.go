package standard

import (
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/heap"
)

// The traits that most importers need.
var (
	Exact      = model.Traits{Sampling: model.Exact}
	EachRecord = model.Traits{Sampling: model.EachRecord}
	ExactLevel = model.Traits{Nature: model.Level, Sampling: model.Exact}
)

// usualHeapPeriod is the bytes for each sample in Go, gperftools and Node, unless a program changes it.
const usualHeapPeriod = 512 << 10

// Describe gives a member's entries the kinds and traits that follow from their measures'
// names, wherever the importer has not said better.
func Describe(drafts []*model.Draft) {
	setKinds(drafts)
	for _, d := range drafts {
		measures := d.Measures()
		for _, measure := range measures {
			d.Describe(measure.Name, traitsOf(d, measure, measures))
		}
	}
}

// IsLevel reports whether a measure's name is that of what there was at one moment. Such profiles must not be added up over time.
func IsLevel(name string) bool {
	return strings.HasPrefix(name, "inuse_") || name == "space" || name == "objects" ||
		slices.Contains(goroutineCounts, name) || slices.Contains(threadCounts, name)
}

func traitsOf(d *model.Draft, measure model.Measure, all []model.Measure) model.Traits {
	isObjectGraph := slices.ContainsFunc(all, named(heap.SizeMeasure)) && slices.ContainsFunc(all, named(heap.ObjectsMeasure))
	if d.Kind == MemoryKind || isObjectGraph {
		return ExactLevel
	}
	// A profile with a duration is the difference of two snapshots, or covers only that time.
	level, runningTotal := model.Level, model.RunningTotal
	if d.Value(model.DurationColumn) != (model.Value{}) {
		level, runningTotal = model.Flow, model.Flow
	}
	switch name := measure.Name; {
	case name == Span.Name, name == "gc_time", name == "collections", name == "freed_space":
		return Exact
	case name == "instance_space", name == "instances", name == "code_space":
		return ExactLevel
	case slices.Contains(goroutineCounts, name), slices.Contains(threadCounts, name):
		return model.Traits{Nature: level, Sampling: model.Exact}
	case name == "contentions":
		return model.Traits{Nature: runningTotal, Sampling: model.Periodic, Period: contentionPeriod(d)}
	case name == "delay":
		return model.Traits{Nature: runningTotal, Sampling: model.Counted, Period: contentionPeriod(d), Events: "contentions"}
	case name == AllocSpace.Name && d.Kind == heapKind, name == AllocObjects.Name && d.Kind == heapKind:
		return sampledHeap(d, measure, runningTotal)
	case name == InUseSpace.Name, name == InUseObjects.Name:
		return sampledHeap(d, measure, level)
	case name == "space", name == "objects":
		return sampledHeap(d, measure, model.Level)
	case strings.HasPrefix(withoutHeapName(name), "unreleased_"):
		return model.Traits{Nature: model.Level}
	}
	return model.Traits{}
}

func contentionPeriod(d *model.Draft) float64 {
	if d.Origin.PeriodType.Name != "contentions" {
		return 1
	}
	return float64(max(1, d.Origin.Period))
}

// sampledHeap describes the bytes or the objects of a profile that samples by bytes allocated.
func sampledHeap(d *model.Draft, measure model.Measure, nature model.Nature) model.Traits {
	traits := model.Traits{Nature: nature, Sampling: model.Periodic, Period: usualHeapPeriod}
	if d.Origin.PeriodType.Unit == model.Bytes && d.Origin.Period > 0 {
		traits.Period = float64(d.Origin.Period)
	}
	prefix, countsObjects := strings.CutSuffix(measure.Name, "objects")
	switch {
	case traits.Period == 1:
		return model.Traits{Nature: nature, Sampling: model.Exact}
	case countsObjects:
		traits.Sampling, traits.Bytes = model.ObjectsByBytes, prefix+"space"
	}
	return traits
}
