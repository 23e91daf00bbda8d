package model

import (
	"math"
	"sort"

	"flamebook/model/internal/packed"
)

// track is a list of samples as columns. Timed ones are in order of time.
type track struct {
	timing timing
	stacks []StackID
	times  *packed.List // nil if untimed
	labels []LabelsID   // nil if no sample has any
	series []series
}

// timing is how a track's samples meet a time window.
type timing uint8

const (
	instants timing = iota
	lasting
	dumps
)

const noBalance = -1

// series is one measure's values in a track, in the smallest of three forms if it is untimed.
type series struct {
	named   Measure // as the importer gave it
	measure MeasureID
	per     int64
	balance int // the position of the series whose sum must be above 0 for a stack to count in this one

	traits  Traits
	period  float64   // what one sample weighs, in the base unit; 0 if values are exact
	periods []float32 // by sample, where they differ
	squares float64   // the sum of the squared values before equal samples were added up; 0 if none were
	elapsed int64     // of an increase: the nanoseconds since the run before, if known

	constant int64
	narrow   []int32
	wide     []int64
	packed   *packed.List // of a timed track, which may have millions

	total     int64
	magnitude int64   // the sum of absolute values, which bounds every sum of them
	before    []int64 // the sum before each block, so that a window's total needs no scan
}

const blockSize = 256

// pack stores values, or keeps the constant if they are nil. It reports false on overflow.
func (s *series) pack(values []int64, count int, timed bool) bool {
	if values == nil {
		var ok bool
		s.total, ok = multiply(s.constant, int64(count))
		s.magnitude = int64(magnitude(s.total))
		return ok
	}
	if timed {
		return s.packTimed(packed.Of(values))
	}
	var sum, largest uint64
	s.total, s.before, s.packed = 0, nil, nil
	for _, value := range values {
		s.total += value
		largest = max(largest, magnitude(value))
		sum += magnitude(value)
		if sum > math.MaxInt64 {
			return false
		}
	}
	s.magnitude = int64(sum)
	if largest > math.MaxInt32 {
		s.narrow, s.wide = nil, trimmed(values)
		return true
	}
	s.narrow, s.wide = make([]int32, len(values)), nil
	for i, value := range values {
		s.narrow[i] = int32(value)
	}
	return true
}

// packTimed is pack for the values of a timed track.
func (s *series) packTimed(values *packed.List) bool {
	var sum uint64
	s.packed, s.total, s.before = values, 0, make([]int64, 0, values.Len()/blockSize+1)
	for i := range values.Len() {
		if i%blockSize == 0 {
			s.before = append(s.before, s.total)
		}
		value := values.At(i)
		s.total += value
		sum += magnitude(value)
		if sum > math.MaxInt64 {
			return false
		}
	}
	s.magnitude = int64(sum)
	return true
}

func (s *series) at(i int) int64 {
	switch {
	case s.narrow != nil:
		return int64(s.narrow[i])
	case s.packed != nil:
		return s.packed.At(i)
	case s.wide != nil:
		return s.wide[i]
	}
	return s.constant
}

func (s *series) isConstant() bool { return s.narrow == nil && s.wide == nil && s.packed == nil }

// sumBefore adds the first n values of a timed series.
func (s *series) sumBefore(n int) int64 {
	if len(s.before) == 0 {
		return s.constant * int64(n)
	}
	block := min(n/blockSize, len(s.before)-1)
	sum := s.before[block]
	for i := block * blockSize; i < n; i++ {
		sum += s.at(i)
	}
	return sum
}

// span is a stretch of a run's own clock. It includes both ends.
type span struct{ from, until int64 }

var allTime = span{math.MinInt64, math.MaxInt64}

// within returns the half-open range of samples that a span selects.
func (t *track) within(in span) (first, end int) {
	if t.times == nil || in == allTime {
		return 0, len(t.stacks)
	}
	atOrAfter := func(time int64) int {
		return sort.Search(t.times.Len(), func(i int) bool { return t.times.At(i) >= time })
	}
	first = atOrAfter(in.from)
	if t.timing == lasting {
		first = max(0, first-1)
	}
	if next := atOrAfter(in.until); t.timing == dumps && next < t.times.Len() {
		in.until = t.times.At(next)
	}
	end = sort.Search(t.times.Len(), func(i int) bool { return t.times.At(i) > in.until })
	return first, max(first, end)
}

// countsAsStored reports whether each selected sample counts as it is stored.
func (t *track) countsAsStored(s *series, in span) bool {
	return s.balance == noBalance && (t.timing != lasting || t.times == nil || in == allTime)
}

// each visits what a series holds in a span.
func (t *track) each(s *series, in span, visit func(stack StackID, labels LabelsID, value int64)) {
	first, end := t.within(in)
	if s.balance != noBalance {
		t.eachUnreleased(s, first, end, visit)
		return
	}
	asStored := t.countsAsStored(s, in)
	for i := first; i < end; i++ {
		value := s.at(i)
		if !asStored {
			value = t.cut(s, i, in)
		}
		visit(t.stacks[i], t.labelsAt(i), value)
	}
}

// cut returns the part of a lasting sample that lies in a span.
func (t *track) cut(s *series, i int, in span) int64 {
	start, value := t.times.At(i), s.at(i)
	end, ok := add(start, (value+s.per-1)/s.per)
	if !ok || start >= in.from && end <= in.until {
		return value
	}
	return min(value, max(0, min(end, in.until)-max(start, in.from))*s.per)
}

func (t *track) labelsAt(i int) LabelsID {
	if t.labels == nil {
		return 0
	}
	return t.labels[i]
}

func (t *track) eachUnreleased(s *series, first, end int, visit func(StackID, LabelsID, int64)) {
	type account struct {
		sample         int
		value, balance int64
	}
	var accounts []account
	positions := map[StackID]int{}
	for i := first; i < end; i++ {
		at, known := positions[t.stacks[i]]
		if !known {
			at, positions[t.stacks[i]] = len(accounts), len(accounts)
			accounts = append(accounts, account{sample: i})
		}
		accounts[at].value += s.at(i)
		accounts[at].balance += t.series[s.balance].at(i)
	}
	for _, a := range accounts {
		if a.balance > 0 && a.value > 0 {
			visit(t.stacks[a.sample], t.labelsAt(a.sample), a.value)
		}
	}
}

func (t *track) total(s *series, in span) int64 {
	first, end := t.within(in)
	var total int64
	switch {
	case s.balance != noBalance:
		t.eachUnreleased(s, first, end, func(_ StackID, _ LabelsID, value int64) { total += value })
		return total
	case first == end:
		return 0
	case end-first == len(t.stacks):
		total = s.total
	default:
		total = s.sumBefore(end) - s.sumBefore(first)
	}
	if !t.countsAsStored(s, in) {
		// Samples do not overlap, so only the outer two can cross an edge.
		total += t.cut(s, first, in) - s.at(first)
		if last := end - 1; last > first {
			total += t.cut(s, last, in) - s.at(last)
		}
	}
	return total
}

// extent returns the times that a timed track covers.
func (t *track) extent() span {
	last := t.times.Len() - 1
	covered := span{t.times.At(0), t.times.At(last)}
	if t.timing == lasting && len(t.series) > 0 {
		if end, ok := add(covered.until, t.series[0].at(last)/t.series[0].per); ok {
			covered.until = max(covered.until, end)
		}
	}
	return covered
}

// subset returns a track of the samples at the given rising positions.
func (t *track) subset(positions []uint32) track {
	part := track{timing: t.timing, stacks: pick(t.stacks, positions), times: pickPacked(t.times, positions), labels: pick(t.labels, positions)}
	for _, s := range t.series {
		var values []int64
		if !s.isConstant() {
			values = make([]int64, len(positions))
			for i, position := range positions {
				values[i] = s.at(int(position))
			}
		}
		s.periods = pick(s.periods, positions)
		s.pack(values, len(positions), t.times != nil) // a part of what fitted also fits
		part.series = append(part.series, s)
	}
	return part
}
