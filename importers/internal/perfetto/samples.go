package perfetto

import (
	"cmp"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// runLabel tells apart the profilers of a trace that has several.
const runLabel = "run"

// run is one profiler at work.
type run struct {
	source string
	used   bool
}

// samples is the stack samples of all profilers.
type samples struct {
	runs     []*run
	bySource map[string]*run
	series   []*series
	byTask   map[task][]*series

	// The counters of the sample being read, and its weight in each.
	counters []model.Measure
	weights  []int64
}

// series is one task's samples from one run, on one clock and with the same counters.
type series struct {
	task     task
	run      *run
	clock    clock
	counters []model.Measure

	times   []int64
	stacks  []sampled.Stack
	weights []int64 // one for each counter of each sample
}

func newSamples() samples { return samples{bySource: map[string]*run{}, byTask: map[task][]*series{}} }

func (s *samples) newRun(source string) *run {
	s.runs = append(s.runs, &run{source: source})
	return s.runs[len(s.runs)-1]
}

// runOf returns the one run of a source that writes several sequences.
func (s *samples) runOf(source string) *run {
	if s.bySource[source] == nil {
		s.bySource[source] = s.newRun(source)
	}
	return s.bySource[source]
}

func (s *samples) begin() { s.counters, s.weights = s.counters[:0], s.weights[:0] }

func (s *samples) weigh(counter model.Measure, weight int64) {
	s.counters, s.weights = append(s.counters, counter), append(s.weights, weight)
}

// addSample records the sample that was weighed since begin.
func (t *trace) addSample(whose task, by *run, at moment, stack sampled.Stack) {
	s := &t.samples
	if stack == 0 {
		t.stats[stackless]++
		return
	}
	own := s.byTask[whose]
	i := slices.IndexFunc(own, func(x *series) bool {
		return x.run == by && x.clock == at.clock && slices.Equal(x.counters, s.counters)
	})
	if i < 0 {
		i, own = len(own), append(own, &series{task: whose, run: by, clock: at.clock, counters: slices.Clone(s.counters)})
		s.byTask[whose], s.series, by.used = own, append(s.series, own[i]), true
	}
	to := own[i]
	to.times, to.stacks, to.weights = append(to.times, at.time), append(to.stacks, stack), append(to.weights, s.weights...)
}

// runLabels is empty for a trace with one run. Runs of one source are numbered.
func (s *samples) runLabels(b *model.Builder) map[*run]model.LabelsID {
	runs := slices.DeleteFunc(slices.Clone(s.runs), func(r *run) bool { return !r.used })
	labels, total, seen := map[*run]model.LabelsID{}, map[string]int{}, map[string]int{}
	if len(runs) < 2 {
		return labels
	}
	for _, r := range runs {
		total[r.source]++
	}
	for _, r := range runs {
		name := r.source
		seen[r.source]++
		if total[r.source] > 1 {
			name += "-" + strconv.Itoa(seen[r.source])
		}
		labels[r] = b.Labels(model.Label{Key: runLabel, Text: name})
	}
	return labels
}

func (t *trace) recordSamples(b *model.Builder) {
	labels, entries := t.samples.runLabels(b), map[task]*model.Draft{}
	for _, s := range t.samples.series {
		entry := entries[s.task]
		if entry == nil {
			entry = b.Entry(t.names.part(s.task, ""))
			entries[s.task] = entry
			t.names.describe(entry, s.task, "")
		}
		if len(s.counters) > 0 {
			entry.Default = cmp.Or(entry.Default, s.counters[0].Name)
		}
		for _, counter := range s.counters {
			entry.Describe(counter.Name, standard.EachRecord)
		}
		track := entry.Track(append([]model.Measure{standard.Samples}, s.counters...)...)
		track.Label(labels[s.run])
		track.Reserve(len(s.stacks))
		values := []int64{1}
		for i, stack := range s.stacks {
			values = append(values[:1], s.weights[i*len(s.counters):][:len(s.counters)]...)
			track.AddAt(t.clocks.traceTime(s.clock, s.times[i]), t.stacks.Resolved(stack), values...)
		}
	}
}
