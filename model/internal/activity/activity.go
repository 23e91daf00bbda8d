// Package activity says how the values of some lanes spread over time, at any zoom, at a cost
// that does not grow with the number of samples.
//
// Bins are a power of two nanoseconds wide and begin at multiples of their width, so they stay the
// same while the view pans. An Index has running sums over cells of a few samples. A wider bin is
// the difference of two sums. Narrower bins come from the samples, of which few are then in view.
package activity

import (
	"math"
	"math/bits"

	"flamebook/model"
)

const samplesInCell = 4

// Index is the samples of some lanes that have one of some stacks. It never changes.
type Index struct {
	lanes  []model.Lane
	stacks model.StackSet // nil for all
	cells  Bins
	before []float64 // the sum before each cell, and after the last
}

// Bins is a row of equal stretches.
type Bins struct {
	first int64 // counted in widths
	count int
	shift int
}

// Cover returns at most so many bins, give or take the one at each end, that cover a stretch.
func Cover(from, until int64, most int) Bins {
	shift := bits.Len64(uint64(max(0, until-from-1) / int64(max(1, most))))
	first := from >> shift
	return Bins{first, int(max(from, until-1)>>shift-first) + 1, shift}
}

// From returns where the first bin begins.
func (b Bins) From() int64 { return b.first << b.shift }

// Width returns the nanoseconds of one bin.
func (b Bins) Width() int64 { return 1 << b.shift }

// New indexes lanes whose spans end by the given length. Nil stacks stand for all.
func New(lanes []model.Lane, stacks model.StackSet, length int64) *Index {
	samples := 0
	for _, lane := range lanes {
		samples += lane.Len()
	}
	x := &Index{lanes: lanes, stacks: stacks, cells: Cover(0, length+1, 2*samples/samplesInCell)}
	x.before = make([]float64, x.cells.count+1)
	for i, value := range x.spread(x.cells) {
		x.before[i+1] = x.before[i] + value
	}
	return x
}

// Rates returns for each bin the size of its total, divided by its nanoseconds.
func (x *Index) Rates(bins Bins) []float64 {
	var rates []float64
	if bins.shift < x.cells.shift {
		rates = x.spread(bins)
	} else {
		before := func(bin int) float64 {
			return x.before[min((bins.first+int64(bin))<<(bins.shift-x.cells.shift), int64(x.cells.count))]
		}
		rates = make([]float64, bins.count)
		for bin := range rates {
			rates[bin] = before(bin+1) - before(bin)
		}
	}
	for bin, total := range rates {
		rates[bin] = math.Abs(total) / float64(bins.Width())
	}
	return rates
}

// spread shares each sample's value among the bins that its span touches.
func (x *Index) spread(bins Bins) []float64 {
	s := spreader{Bins: bins, totals: make([]float64, bins.count)}
	start, stop := bins.From(), bins.From()+int64(bins.count)<<bins.shift
	for _, lane := range x.lanes {
		unit := 1 / float64(lane.Per())
		first, end := lane.Between(start, stop)
		for i := first; i < end; i++ {
			stack, value := lane.Sample(i)
			if value == 0 || x.stacks != nil && !x.stacks[stack] {
				continue
			}
			from, until := lane.Span(i)
			until = max(until, from+1)
			if until > start {
				s.add(max(from, start)-start, min(until, stop)-start, float64(value)*unit/float64(until-from))
			}
		}
	}
	return s.finish()
}

type spreader struct {
	Bins
	totals []float64
	// steps are where spans begin and cease to fill whole bins, so that a long one costs no more than a short one.
	steps []step
}

type step struct {
	value float64
	spans int
}

// add takes a stretch that is counted from the first bin, with its value for each nanosecond.
func (s *spreader) add(from, until int64, rate float64) {
	first, last := from>>s.shift, (until-1)>>s.shift
	if first == last {
		s.totals[first] += rate * float64(until-from)
		return
	}
	s.totals[first] += rate * float64((first+1)<<s.shift-from)
	s.totals[last] += rate * float64(until-last<<s.shift)
	whole := rate * float64(s.Width())
	const few = 16
	if last-first <= few {
		for bin := first + 1; bin < last; bin++ {
			s.totals[bin] += whole
		}
		return
	}
	if s.steps == nil {
		s.steps = make([]step, s.count)
	}
	s.steps[first+1] = step{s.steps[first+1].value + whole, s.steps[first+1].spans + 1}
	s.steps[last] = step{s.steps[last].value - whole, s.steps[last].spans - 1}
}

func (s *spreader) finish() []float64 {
	var open step
	for bin, change := range s.steps {
		open = step{open.value + change.value, open.spans + change.spans}
		if open.spans == 0 {
			open.value = 0 // rounding must not leave work where there was none
		}
		s.totals[bin] += open.value
	}
	return s.totals
}
