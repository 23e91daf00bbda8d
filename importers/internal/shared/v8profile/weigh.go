package v8profile

import (
	"math/bits"
	"runtime/debug"
	"slices"

	"flamebook/importers/internal/shared/linked"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// Record adds the profile to an entry, and returns the stretch of time that its samples
// cover. It uses up the profile.
func (p *CPU) Record(entry *model.Draft, labels model.LabelsID) (from, until int64) {
	w := weigher{p, p.link(), entry, labels}
	isLong := p.samples.count >= samplesBetweenCollections
	if isLong {
		p.nodes, p.calls = slices.Clone(p.nodes), nil // without the room to grow
		defer debug.FreeOSMemory()                    // the collection's tables can take the tree's place
	}
	if p.samples.count == 0 {
		w.recordHits()
		return p.start, p.end
	}
	if p.times.count == 0 && p.lasted() {
		p.spreadEvenly()
	}
	from, until = w.recordSamples()
	*p = CPU{start: p.start, end: p.end}
	return from, until
}

// spreadEvenly gives each sample the same part of the duration.
func (p *CPU) spreadEvenly() {
	var times [batchSize]int64
	for done, count := 0, p.samples.count; done <= count; done += len(times) {
		batch := times[:min(len(times), count+1-done)]
		for i := range batch {
			batch[i] = p.start + p.share(int64(done+i), int64(count))
		}
		p.times.add(batch)
	}
}

// lasted reports whether the profile's duration can be shared among what was read of it.
func (p *CPU) lasted() bool { return p.end > p.start && p.end-p.start > 0 && !p.cutShort }

// share returns the part of the duration that the first n of all samples took.
func (p *CPU) share(n, all int64) int64 {
	high, low := bits.Mul64(uint64(p.end-p.start), uint64(n))
	part, _ := bits.Div64(high, low, uint64(all))
	return int64(part)
}

// weigher gives samples the time that Chrome DevTools gives them.
type weigher struct {
	*CPU
	stacks *linked.Stacks
	entry  *model.Draft
	labels model.LabelsID
}

func (w weigher) track(measures ...model.Measure) *model.Recorder {
	track := w.entry.Track(measures...)
	track.Label(w.labels)
	return track
}

// recordHits serves a profile that has counts in place of samples.
func (w weigher) recordHits() {
	var all, before int64
	counts := w.track(standard.Samples)
	for at, n := range w.nodes {
		if n.self > 0 {
			counts.Add(w.stacks.At(at), n.self)
			all += n.self
			if all < 0 {
				return // the builder refuses the overflow
			}
		}
	}
	if !w.lasted() {
		return
	}
	wall := w.track(standard.Wall)
	for at, n := range w.nodes {
		if n.self > 0 {
			wall.Add(w.stacks.At(at), w.share(before+n.self, all)-w.share(before, all))
			before += n.self
		}
	}
}

func (w weigher) recordSamples() (from, until int64) {
	count := min(w.samples.count, w.times.count)
	if count < w.samples.count {
		w.recordUntimed(count)
	}
	if count == 0 {
		return 0, 0
	}
	if w.times.count > count+1 {
		w.frames.builder.Partialf("%d times have no sample", w.times.count-count)
	}
	t := w.survey(count)
	w.checkDuration(t.first, t.last, count)
	switch {
	case w.times.count > count:
		until = max(t.last, t.next)
	case count > 1:
		gaps := int64(count - 1)
		until = t.last + (t.last-t.first+gaps/2)/gaps
	default:
		until = max(t.last, w.end)
	}
	w.recordTimed(count, t.lateness, until)
	return t.first, until
}

// recordUntimed records the samples after those that have a time.
func (w weigher) recordUntimed(timed int) {
	if b := w.frames.builder; timed > 0 {
		b.Partialf("%d samples have no time: they count as samples in every time window, and not as wall time", w.samples.count-timed)
	} else {
		b.Warnf("the samples have no times, so there is no wall time")
	}
	track := w.track(standard.Samples)
	for ids := range w.samples.all() {
		for _, id := range ids[min(timed, len(ids)):] {
			track.Add(w.stacks.At(w.find(nodeID(id))), 1)
		}
		timed = max(0, timed-len(ids))
	}
}

// recordTimed lets each sample last until the next, and the last one until the end.
func (w weigher) recordTimed(count int, lateness uint64, end int64) {
	track := w.track(standard.Samples, standard.Wall)
	track.Reserve(count)
	if w.frames.builder.Err() != nil {
		return
	}
	var moved *model.Recorder
	program := slices.IndexFunc(w.nodes, func(n node) bool { return n.name == programName })
	outermost := make([]int32, len(w.nodes))
	type sample struct {
		time  int64
		at    int // a position in the tree
		stack model.StackID
	}
	// Each sample is recorded between its neighbours, so the last two wait for the next stretch.
	samples := []sample{{at: missing}}
	for stretch := range w.inOrder(count, lateness) {
		// Looking up many at once lets the waits for memory overlap.
		waiting := len(samples)
		for i, id := range stretch.ids {
			samples = append(samples, sample{time: stretch.times[i], at: w.find(nodeID(id))})
		}
		for i := waiting; i < len(samples); i++ {
			samples[i].stack = w.stacks.At(samples[i].at)
		}
		for i := 1; i+1 < len(samples); i++ {
			before, s, after := &samples[i-1], &samples[i], &samples[i+1]
			wall := after.time - s.time
			if s.at == program && program >= 0 && w.inOneCall(before.at, after.at, outermost) {
				// V8 failed to walk the stack here, so the time belongs to the sample before.
				if moved == nil {
					moved = w.track(standard.Wall)
				}
				moved.AddAt(s.time, before.stack, wall)
				wall = 0
			}
			track.AddAt(s.time, s.stack, 1, wall)
		}
		samples = append(samples[:0], samples[max(0, len(samples)-2):]...)
	}
	last := samples[len(samples)-1]
	track.AddAt(last.time, last.stack, 1, end-last.time)
}

// inOneCall reports whether two nodes are JavaScript under the same outermost function.
func (t *Tree) inOneCall(before, after int, outermost []int32) bool {
	isScript := func(at int) bool { return at >= 0 && (t.nodes[at].name == 0 || t.nodes[at].name > collectorName) }
	return isScript(before) && isScript(after) && t.outermost(before, outermost) == t.outermost(after, outermost)
}
