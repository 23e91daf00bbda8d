package v8profile

import (
	"math/bits"
	"slices"
	"sort"

	"flamebook/importers/internal/shared/linked"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// Record adds the profile to an entry, and returns the stretch of time that its samples
// cover. It uses up the profile's lists.
func (p *CPU) Record(entry *model.Draft, labels model.LabelsID) (from, until int64) {
	w := weigher{p, p.link(), entry, labels}
	for i, id := range p.samples {
		p.samples[i] = nodeID(p.find(id))
	}
	if len(p.deltas) > 0 {
		p.sumDeltas()
	}
	if len(p.samples) == 0 {
		w.recordHits()
		return p.start, p.end
	}
	if count := int64(len(p.samples)); len(p.times) == 0 && p.lasted() {
		for i := range count + 1 {
			p.times = append(p.times, p.start+p.share(i, count))
		}
	}
	return w.recordSamples()
}

// lasted reports whether the profile's duration can be shared among what was read of it.
func (p *CPU) lasted() bool { return p.end > p.start && p.end-p.start > 0 && !p.cutShort }

// share returns the part of the duration that the first n of all samples took.
func (p *CPU) share(n, all int64) int64 {
	high, low := bits.Mul64(uint64(p.end-p.start), uint64(n))
	part, _ := bits.Div64(high, low, uint64(all))
	return int64(part)
}

// weigher gives samples the time that Chrome DevTools gives them. Its samples are
// positions in the tree.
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
	b, count := w.frames.builder, min(len(w.samples), len(w.times))
	if untimed := w.samples[count:]; len(untimed) > 0 {
		if count > 0 {
			b.Partialf("%d samples have no time: they count as samples in every time window, and not as wall time", len(untimed))
		} else {
			b.Warnf("the samples have no times, so there is no wall time")
		}
		track := w.track(standard.Samples)
		for _, at := range untimed {
			track.Add(w.stacks.At(int(at)), 1)
		}
	}
	if count == 0 {
		return 0, 0
	}
	if len(w.times) > count+1 {
		b.Partialf("%d times have no sample", len(w.times)-count)
	}
	samples, times := w.samples[:count], w.times[:count]
	byTime{samples, times}.sort()
	last := times[count-1]
	w.checkDuration(times[0], last, count)
	switch {
	case len(w.times) > count:
		until = max(last, w.times[count])
	case count > 1:
		gaps := int64(count - 1)
		until = last + (last-times[0]+gaps/2)/gaps
	default:
		until = max(last, w.end)
	}
	w.recordTimed(samples, times, until)
	return times[0], until
}

func (w weigher) recordTimed(samples []nodeID, times []int64, end int64) {
	track := w.track(standard.Samples, standard.Wall)
	track.Reserve(len(samples))
	var moved *model.Recorder
	program := nodeID(slices.IndexFunc(w.nodes, func(n node) bool { return n.name == programName }))
	outermost := make([]int32, len(w.nodes))
	for i, at := range samples {
		if i == len(samples)-1 {
			track.AddAt(times[i], w.stacks.At(int(at)), 1, end-times[i])
			return
		}
		wall := times[i+1] - times[i]
		if at == program && at >= 0 && i > 0 && w.inOneCall(int(samples[i-1]), int(samples[i+1]), outermost) {
			// V8 failed to walk the stack here, so the time belongs to the sample before.
			if moved == nil {
				moved = w.track(standard.Wall)
			}
			moved.AddAt(times[i], w.stacks.At(int(samples[i-1])), wall)
			wall = 0
		}
		track.AddAt(times[i], w.stacks.At(int(at)), 1, wall)
	}
}

// inOneCall reports whether two nodes are JavaScript under the same outermost function.
func (t *Tree) inOneCall(before, after int, outermost []int32) bool {
	isScript := func(at int) bool { return at >= 0 && (t.nodes[at].name == 0 || t.nodes[at].name > collectorName) }
	return isScript(before) && isScript(after) && t.outermost(before, outermost) == t.outermost(after, outermost)
}

type byTime struct {
	samples []nodeID
	times   []int64
}

// sort is stable. V8 puts few samples out of place, and those not far, so it first tries
// moving each one back.
func (s byTime) sort() {
	moves := 0
	for i := 1; i < len(s.times); i++ {
		for j := i; j > 0 && s.Less(j, j-1); j-- {
			moves++
			if moves > len(s.times) {
				sort.Stable(s)
				return
			}
			s.Swap(j, j-1)
		}
	}
}

func (s byTime) Len() int           { return len(s.times) }
func (s byTime) Less(i, j int) bool { return s.times[i] < s.times[j] }
func (s byTime) Swap(i, j int) {
	s.samples[i], s.samples[j] = s.samples[j], s.samples[i]
	s.times[i], s.times[j] = s.times[j], s.times[i]
}
