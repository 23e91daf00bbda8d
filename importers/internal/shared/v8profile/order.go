package v8profile

import (
	"iter"
	"math"
	"runtime/debug"
	"sort"
)

// timing is what one pass over the times of a profile's samples tells.
type timing struct {
	first, last int64
	// lateness is the most that a time lies before one that is listed earlier.
	lateness uint64
	// next is the first time that has no sample, if there is one.
	next int64
}

// survey looks at the times of the first count samples.
func (p *CPU) survey(count int) timing {
	t, clock := timing{first: math.MaxInt64, last: math.MinInt64}, p.clock()
	for times := range p.times.all() {
		clock.convert(times)
		for _, time := range times[:min(count, len(times))] {
			t.first, t.last = min(t.first, time), max(t.last, time)
			t.lateness = max(t.lateness, uint64(t.last-time))
		}
		if count < len(times) {
			t.next = times[count]
			break
		}
		count -= len(times)
	}
	return t
}

// samplesBetweenCollections is how often the lists' used parts are freed. The samples take their
// place, so the heap does not grow enough for the collector to come in time by itself.
const samplesBetweenCollections = 1 << 20

// inOrder yields the samples that have a time, in stretches that follow each other in time. It
// holds back only those that a later one could still overtake, and uses up the profile's lists.
func (p *CPU) inOrder(count int, lateness uint64) iter.Seq[byTime] {
	return func(yield func(byTime) bool) {
		var ids, times []int64
		clock, held, uncollected := p.clock(), 0, 0
		for count > 0 {
			// Doubling keeps a profile without any order from being sorted again for each batch.
			wanted, converted := min(count, 2*held+1), len(times)
			for len(ids) < wanted {
				ids = p.samples.take(ids)
			}
			for len(times) < wanted {
				times = p.times.take(times)
			}
			clock.convert(times[converted:])
			whole := min(count, len(ids), len(times))
			byTime{ids[:whole], times[:whole]}.sort()
			ready := whole
			for whole < count && ready > 0 && uint64(times[whole-1]-times[ready-1]) < lateness {
				ready--
			}
			if !yield(byTime{ids[:ready], times[:ready]}) {
				return
			}
			ids, times = append(ids[:0], ids[ready:]...), append(times[:0], times[ready:]...)
			count, held, uncollected = count-ready, whole-ready, uncollected+ready
			if uncollected >= samplesBetweenCollections {
				debug.FreeOSMemory()
				uncollected = 0
			}
		}
	}
}

type byTime struct{ ids, times []int64 }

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
	s.ids[i], s.ids[j] = s.ids[j], s.ids[i]
	s.times[i], s.times[j] = s.times[j], s.times[i]
}
