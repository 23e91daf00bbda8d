package model

import (
	"context"

	"flamebook/model/internal/intern"
)

// A Lens selects samples: those of one measure, within one time window.
type Lens struct {
	Collection *Collection
	Measure    MeasureID
	Window     Window
}

// With returns the same lens under another measure.
func (l Lens) With(measure MeasureID) Lens {
	l.Measure = measure
	return l
}

// Unit returns the base unit of the lens's measure.
func (l Lens) Unit() string {
	if l.Measure == NoMeasure {
		return Count
	}
	return l.Collection.Measures[l.Measure].Unit
}

func (l Lens) span(e *Entry) span {
	if l.Window == (Window{}) {
		return allTime
	}
	return l.Window.on(l.Collection.RunOf(e).extent.from)
}

// Total returns an entry's total, and whether it has the measure at all. Only without it
// is the total the zero Amount.
func (l Lens) Total(e *Entry) (total Amount, has bool) {
	for t, s := range e.seriesOf(l.Measure) {
		total, _ = total.Plus(Amount{t.total(s, l.span(e)), s.per}) // checked when the entry was built
		has = true
	}
	return total, has
}

// Per returns the divisor under which the entries' values are all whole. It fails if
// some sum of them could overflow, so callers may add without checking.
func (l Lens) Per(entries []*Entry) (int64, error) {
	bound := Whole(0)
	for _, e := range entries {
		for _, s := range e.seriesOf(l.Measure) {
			var err error
			bound, err = bound.Plus(Amount{s.magnitude, s.per})
			if err != nil {
				return 0, err
			}
		}
	}
	return bound.Per, nil
}

// Each visits an entry's samples with values in units of 1/per, where per comes from Per.
func (l Lens) Each(e *Entry, per int64, visit func(stack StackID, labels LabelsID, value int64)) {
	for t, s := range e.seriesOf(l.Measure) {
		if factor := per / s.per; factor != 1 {
			t.each(s, l.span(e), func(stack StackID, labels LabelsID, value int64) { visit(stack, labels, value*factor) })
		} else {
			t.each(s, l.span(e), visit)
		}
	}
}

// Sum is the values of some entries by distinct stack, in units of 1/Per.
type Sum struct {
	Stacks []StackID
	Values []int64
	Per    int64
	// Subtracted is the size of the base in those entries that are differences; see Origin.BaseLabel.
	Subtracted int64
	// Windowed is set if the samples are those of a time window, so that like sums may follow as it moves.
	Windowed bool
}

// Sum merges entries. Its cost follows their samples, not the size of the collection.
func (l Lens) Sum(entries []*Entry) (*Sum, error) { return l.SumContext(context.Background(), entries) }

// SumContext is Sum that can be cancelled.
func (l Lens) SumContext(ctx context.Context, entries []*Entry) (*Sum, error) {
	per, err := l.Per(entries)
	if err != nil {
		return nil, err
	}
	samples := 0
	for _, e := range entries {
		for t := range e.seriesOf(l.Measure) {
			first, end := t.within(l.span(e))
			samples += end - first
		}
	}
	// With few samples, a table of all the collection's stacks costs more to clear than to fill.
	const sparse = 8
	if samples*sparse < len(l.Collection.stacks) {
		return l.sumFew(entries, per, samples), nil
	}
	return l.sumMany(ctx, entries, per)
}

func (l Lens) subtracted(entries []*Entry, per int64) (size int64) {
	for _, e := range entries {
		if e.Origin.BaseLabel == "" {
			continue
		}
		byLabels := map[LabelsID]int64{}
		l.Each(e, per, func(_ StackID, labels LabelsID, value int64) { byLabels[labels] += int64(magnitude(value)) })
		for labels, part := range byLabels {
			if labelValue(l.Collection.Labels(labels), e.Origin.BaseLabel).kind != Empty {
				size += part
			}
		}
	}
	return size
}

func (l Lens) sumFew(entries []*Entry, per int64, samples int) *Sum {
	sum := &Sum{make([]StackID, 0, samples), make([]int64, 0, samples), per, l.subtracted(entries, per), l.Window != Window{}}
	slots := intern.TakeSlots(len(l.Collection.stacks)) // by stack: its position in the sum, plus one
	for _, e := range entries {
		l.Each(e, per, func(stack StackID, _ LabelsID, value int64) {
			if slots[stack] == 0 {
				sum.Stacks, sum.Values = append(sum.Stacks, stack), append(sum.Values, 0)
				slots[stack] = uint32(len(sum.Stacks))
			}
			sum.Values[slots[stack]-1] += value
		})
	}
	for _, stack := range sum.Stacks {
		slots[stack] = 0
	}
	intern.ReturnSlots(slots)
	return sum
}

// sumMany leaves the stacks in the order of the collection's tables, which makes a tree of
// them several times as quick to gather.
func (l Lens) sumMany(ctx context.Context, entries []*Entry, per int64) (*Sum, error) {
	totals := make([]int64, len(l.Collection.stacks))
	for _, e := range entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for t, s := range e.seriesOf(l.Measure) {
			t.addTo(totals, s, l.span(e), per/s.per)
		}
	}
	distinct := 0
	for _, total := range totals {
		if total != 0 {
			distinct++
		}
	}
	// Every total is written, and the next overwrites an empty one: which are empty cannot be predicted.
	stacks, values, next := make([]StackID, distinct+1), make([]int64, distinct+1), 0
	for stack, total := range totals {
		stacks[next], values[next] = StackID(stack), total
		if total != 0 {
			next++
		}
	}
	return &Sum{stacks[:distinct], values[:distinct], per, l.subtracted(entries, per), l.Window != Window{}}, nil
}

func (t *track) addTo(totals []int64, s *series, in span, factor int64) {
	if !t.countsAsStored(s, in) {
		t.each(s, in, func(stack StackID, _ LabelsID, value int64) { totals[stack] += value * factor })
		return
	}
	first, end := t.within(in)
	if s.narrow != nil { // the usual form, for which a call would double the time
		for i, value := range s.narrow[first:end] {
			totals[t.stacks[first+i]] += int64(value) * factor
		}
		return
	}
	for i, stack := range t.stacks[first:end] {
		totals[stack] += s.at(first+i) * factor
	}
}

// Part is the total of some of an entry's samples.
type Part struct {
	Amount Amount
	// Weight is the sum of their absolute values, from which shares are taken.
	Weight float64
}

// Part totals the entry's samples whose stack is in the set. A nil set holds every stack.
func (l Lens) Part(e *Entry, set StackSet) Part {
	var part Part
	for t, s := range e.seriesOf(l.Measure) {
		sum, weight := t.part(s, l.span(e), set)
		part.Amount, _ = part.Amount.Plus(Amount{sum, s.per}) // checked when the entry was built
		part.Weight += float64(weight) / float64(s.per)
	}
	return part
}

func (t *track) part(s *series, in span, set StackSet) (sum int64, weight uint64) {
	switch {
	case set == nil && s.total == s.magnitude:
		sum = t.total(s, in)
		return sum, magnitude(sum)
	case set != nil && t.countsAsStored(s, in):
		first, end := t.within(in)
		for i, stack := range t.stacks[first:end] {
			if set[stack] {
				sum += s.at(first + i)
				weight += magnitude(s.at(first + i))
			}
		}
		return sum, weight
	}
	t.each(s, in, func(stack StackID, _ LabelsID, value int64) {
		if set == nil || set[stack] {
			sum += value
			weight += magnitude(value)
		}
	})
	return sum, weight
}

// Touches reports whether the entry has, under any measure, a sample whose stack is in the set.
func (l Lens) Touches(e *Entry, set StackSet) bool {
	for i := range e.tracks {
		t := &e.tracks[i]
		first, end := t.within(l.span(e))
		for j, stack := range t.stacks[first:end] {
			if set[stack] && (t.timing != lasting || t.cut(&t.series[0], first+j, l.span(e)) != 0) {
				return true
			}
		}
	}
	return false
}
