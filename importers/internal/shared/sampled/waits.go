package sampled

import (
	"cmp"
	"slices"
	"sort"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// SwitchEvent is the tracepoint that is sampled each time a thread stops running.
const SwitchEvent = "sched:sched_switch"

// afterSample ends the stack of a wait whose own stack was not recorded.
const afterSample = "[off CPU after this sample]"

// reasonLabel says whether a thread blocked or was preempted.
const reasonLabel = "reason"

// A Switch is a thread's leaving a processor, or its return to one.
type Switch struct {
	Time           int64
	Out, Preempted bool
}

// A TracedSwitch is what a sample of SwitchEvent says. Its ids are the kernel's, which in a
// container are not those of the samples.
type TracedSwitch struct {
	Time           int64
	Previous, Next int64
	Preempted      bool
}

// switches are a thread's, from either source.
type switches struct {
	recorded []Switch
	traced   []TracedSwitch
}

type wait struct {
	// running is when the thread had last come to run, or Unknown.
	running, from, until int64
	preempted            bool
}

// AddSwitch notes a switch that the profiler recorded as such.
func (r *Recording) AddSwitch(t *Thread, s Switch) {
	if t.key.TID > 0 && s.Time != Unknown { // the idle task does not wait
		t.recorded, r.recordsSwitches = append(t.recorded, s), true
	}
}

// AddTracedSwitch notes what a sample of SwitchEvent says, which the caller also adds as a sample.
func (r *Recording) AddTracedSwitch(t *Thread, s TracedSwitch) {
	if s.Time == Unknown {
		return
	}
	if r.resumed == nil {
		r.resumed = map[int64][]int64{}
	}
	r.resumed[s.Next] = append(r.resumed[s.Next], s.Time)
	if s.Previous > 0 && t.key.TID > 0 {
		t.traced = append(t.traced, s)
	}
}

// recordedWaits pairs each switch out with the switch in that follows it. Unended counts those without one, but for the last.
func (s switches) recordedWaits() (waits []wait, unended int) {
	slices.SortStableFunc(s.recorded, func(a, b Switch) int { return cmp.Compare(a.Time, b.Time) })
	running := int64(Unknown)
	for i, out := range s.recorded[:max(0, len(s.recorded)-1)] {
		switch next := s.recorded[i+1]; {
		case !out.Out:
			running = out.Time
		case next.Out:
			running, unended = out.Time, unended+1
		default:
			waits = append(waits, wait{running, out.Time, next.Time, out.Preempted})
		}
	}
	return waits, unended
}

// tracedWaits ends each wait at the switch to its thread, which was recorded only if the thread before it was.
func (s switches) tracedWaits(resumed map[int64][]int64) (waits []wait, unended int) {
	slices.SortStableFunc(s.traced, func(a, b TracedSwitch) int { return cmp.Compare(a.Time, b.Time) })
	for i, out := range s.traced {
		times, isLast := resumed[out.Previous], i == len(s.traced)-1
		next, _ := slices.BinarySearch(times, out.Time+1)
		switch {
		case next < len(times) && (isLast || times[next] <= s.traced[i+1].Time):
			waits = append(waits, wait{out.Time, out.Time, times[next], out.Preempted})
		case !isLast:
			unended++
		}
	}
	return waits, unended
}

// findWaits prefers switch records to the tracepoint, since they miss no return to a processor.
func (r *Recording) findWaits(b *model.Builder) {
	if !r.recordsSwitches && r.resumed != nil && r.skipsSwitches() {
		b.Warnf("only some of the events %s were sampled, so there is no time off the CPU; record them with -c 1", SwitchEvent)
		return
	}
	for _, times := range r.resumed {
		slices.Sort(times)
	}
	found, unended := 0, 0
	for _, t := range r.threads {
		var missing int
		if r.recordsSwitches {
			t.waits, missing = t.recordedWaits()
		} else {
			t.waits, missing = t.tracedWaits(r.resumed)
		}
		t.switches, found, unended = switches{}, found+len(t.waits), unended+missing
	}
	r.hasWaits = found > 0
	switch {
	case unended > 0 && r.recordsSwitches:
		b.Warnf("%s lacks %d of %d waits, whose ends were lost; record with a larger buffer", OffCPU, unended, found+unended)
	case unended > 0:
		b.Warnf("%s lacks %d of %d waits, whose ends were not recorded; record with --switch-events, or with -a", OffCPU, unended, found+unended)
	}
}

func (r *Recording) skipsSwitches() bool {
	return slices.ContainsFunc(r.threads, func(t *Thread) bool {
		return slices.ContainsFunc(t.series, func(s series) bool {
			return Counter(s.event.spelling).Name == SwitchEvent && slices.Max(s.weights) > 1
		})
	})
}

// atSwitch reports whether the event's samples have the stack with which a thread stops running.
func (e *Event) atSwitch() bool {
	return slices.Contains([]string{SwitchEvent, "context-switches", "cs"}, Counter(e.spelling).Name)
}

type timedStack struct {
	time  int64
	stack model.StackID
}

// timedStacks returns in order of time the thread's samples that were taken at a switch, or the others.
func (t *Thread) timedStacks(atSwitch bool) (stacks []timedStack) {
	for _, s := range t.series {
		if s.event.atSwitch() != atSwitch {
			continue
		}
		for i, time := range s.times {
			stacks = append(stacks, timedStack{time, s.stacks[i]})
		}
	}
	slices.SortStableFunc(stacks, func(a, b timedStack) int { return cmp.Compare(a.time, b.time) })
	return stacks
}

func latestBy(time int64, stacks []timedStack) (latest timedStack, found bool) {
	after := sort.Search(len(stacks), func(i int) bool { return stacks[i].time > time })
	if after == 0 {
		return timedStack{}, false
	}
	return stacks[after-1], true
}

// waitRecorder files a thread's waits. It is made while the thread still has its samples.
type waitRecorder struct {
	waits             []wait
	atSwitch, running []timedStack
}

func (t *Thread) waitRecorder() waitRecorder {
	if len(t.waits) == 0 {
		return waitRecorder{}
	}
	return waitRecorder{t.waits, t.timedStacks(true), t.timedStacks(false)}
}

func (r waitRecorder) record(b *model.Builder, entry *model.Draft) {
	entry.Describe(OffCPU, standard.Exact)
	track := entry.Track(Counter(OffCPU))
	track.Lasting()
	reasons := map[bool]model.LabelsID{
		false: b.Labels(model.Label{Key: reasonLabel, Text: "blocked"}),
		true:  b.Labels(model.Label{Key: reasonLabel, Text: "preempted"}),
	}
	for _, w := range r.waits {
		if length := w.until - w.from; length > 0 {
			track.Label(reasons[w.preempted])
			track.AddAt(w.from, r.stackOf(b, w), length)
		}
	}
}

func (r waitRecorder) stackOf(b *model.Builder, w wait) model.StackID {
	if own, found := latestBy(w.from, r.atSwitch); found && own.time >= w.running {
		return own.stack
	}
	if before, found := latestBy(w.from, r.running); found && before.stack != 0 {
		return b.Push(before.stack, b.Named(b.Text(afterSample)))
	}
	return 0
}
