// Package sampled is what the importers of event-sampling profilers share: measures named
// after events, one row for each thread, and stacks whose frames are named last.
package sampled

import (
	"cmp"
	"math"
	"slices"

	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// Unknown stands for a pid, tid or time that the recording does not give.
const Unknown = math.MinInt64

// LostColumn counts the samples that a profiler had to drop from the whole recording.
const LostColumn = "lost_samples"

// Recording gathers samples by thread. It makes the entries last, because the name of a
// measure depends on which other events occur.
type Recording struct {
	// Facts hold for every thread.
	Facts []model.Cell
	// Process names the processes whose main thread has no name.
	Process string

	events  []*Event
	eventOf map[eventKey]*Event
	threads []*Thread
	byKey   map[ThreadKey]*Thread
	samples int

	recordsSwitches, hasWaits bool
	resumed                   map[int64][]int64 // by the kernel's id: when the tracepoint saw a switch to a thread
}

// ThreadKey identifies a thread. Name is set only where there is no id.
type ThreadKey struct {
	PID, TID int64
	Name     string
}

// Thread is the samples of one thread.
type Thread struct {
	// Name is the last that the thread had.
	Name string

	key    ThreadKey
	series []series
	switches
	waits []wait
}

// series is one thread's samples of one event.
type series struct {
	event   *Event
	stacks  []model.StackID
	times   []int64 // nil if untimed
	weights []int64
}

// NewRecording returns a recording without samples.
func NewRecording() *Recording {
	return &Recording{eventOf: map[eventKey]*Event{}, byKey: map[ThreadKey]*Thread{}}
}

// Thread returns the thread with a key. One that gets no samples and no waits gets no row.
func (r *Recording) Thread(key ThreadKey) *Thread {
	t := r.byKey[key]
	if t == nil {
		t = &Thread{Name: key.Name, key: key}
		r.byKey[key], r.threads = t, append(r.threads, t)
	}
	return t
}

// Add records a sample. One whose time is Unknown counts in every time window.
func (r *Recording) Add(t *Thread, event *Event, time int64, stack model.StackID, weight int64) {
	s := t.seriesOf(event, time != Unknown)
	s.stacks, s.weights = append(s.stacks, stack), append(s.weights, weight)
	if time != Unknown {
		s.times = append(s.times, time)
	}
	event.occurs = true
	r.samples++
}

func (t *Thread) seriesOf(event *Event, timed bool) *series {
	for i := range t.series {
		if t.series[i].event == event && (t.series[i].times != nil) == timed {
			return &t.series[i]
		}
	}
	t.series = append(t.series, series{event: event})
	return &t.series[len(t.series)-1]
}

// Samples counts the samples so far.
func (r *Recording) Samples() int { return r.samples }

// Fact adds a text that holds for every thread.
func (r *Recording) Fact(column, text string) {
	r.Facts = append(r.Facts, model.Cell{Column: column, Value: model.TextValue(text)})
}

// Lost reports samples that the profiler itself had to drop.
func (r *Recording) Lost(b *model.Builder, count uint64) {
	if count > 0 {
		lost := model.NumberValue(model.Whole(int64(min(count, math.MaxInt64))), model.Count)
		r.Facts = append(r.Facts, model.Cell{Column: LostColumn, Value: lost})
		b.Warnf("the profiler lost %s samples while recording; record at a lower frequency or with a larger buffer", lost.Human())
	}
}

// Finish makes an entry of each thread that has samples or waits.
func (r *Recording) Finish(b *model.Builder) {
	r.nameMeasures()
	r.findWaits(b)
	for _, t := range r.threads {
		if len(t.series)+len(t.waits) == 0 {
			continue
		}
		id := thread.ID{Thread: t.Name, PID: IDText(t.key.PID), TID: IDText(t.key.TID), Process: r.Process}
		if main := r.byKey[ThreadKey{PID: t.key.PID, TID: t.key.PID}]; main != nil && t.key.PID != Unknown {
			id.Process = cmp.Or(main.Name, id.Process)
		}
		entry := thread.Entry(b, id)
		for _, fact := range r.Facts {
			entry.Set(fact.Column, fact.Value)
		}
		waits := t.waitRecorder()
		r.recordSamples(t, entry)
		if r.hasWaits { // one that never waited waited for 0 s
			waits.record(b, entry)
		}
	}
}

// IDText writes a pid or tid, which may be Unknown.
func IDText(id int64) string {
	if id == Unknown {
		return ""
	}
	return thread.Number(id)
}

func (r *Recording) recordSamples(t *Thread, entry *model.Draft) {
	if len(t.series) == 0 {
		// A thread that only waited must open on the same measure as those that ran.
		first := slices.IndexFunc(r.events, func(e *Event) bool { return e.occurs })
		if first < 0 {
			return
		}
		t.seriesOf(r.events[first], true)
	}
	slices.SortStableFunc(t.series, func(a, b series) int { return cmp.Compare(a.event.rank, b.event.rank) })
	entry.Default = t.series[0].event.total.Name
	for _, s := range t.series {
		measures := s.event.measures()
		for _, weight := range measures[1:] {
			entry.Describe(weight.Name, s.event.traits())
		}
		track := entry.Track(measures...)
		track.Reserve(len(s.stacks))
		for i, stack := range s.stacks {
			values := [...]int64{1, s.weights[i], s.weights[i]}
			if s.times != nil {
				track.AddAt(s.times[i], stack, values[:len(measures)]...)
			} else {
				track.Add(stack, values[:len(measures)]...)
			}
		}
	}
	t.series = nil
}
