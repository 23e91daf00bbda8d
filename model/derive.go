package model

import (
	"cmp"
	"math"
	"slices"
)

// sampleKey tells apart the samples of an entry that cannot be added up.
type sampleKey struct {
	stack  StackID
	labels LabelsID
}

// tally is one measure's values by stack, while a derived entry is made.
type tally struct {
	like      series // for all but the values
	keys      []sampleKey
	positions map[sampleKey]int
	values    []int64
	periods   []float32 // nil if the series has one period for all samples
}

func (l Lens) tally(e *Entry, per int64) *tally {
	y := &tally{positions: map[sampleKey]int{}}
	for t, s := range e.seriesOf(l.Measure) {
		y.like = series{named: s.named, measure: s.measure, per: per, balance: noBalance, traits: s.traits, period: l.SamplePeriod(e), elapsed: s.elapsed}
		for i, period := range s.periods {
			at := y.position(sampleKey{t.stacks[i], t.labelsAt(i)})
			y.periods = append(y.periods, make([]float32, len(y.keys)-len(y.periods))...)
			y.periods[at] = max(y.periods[at], period)
		}
	}
	l.Each(e, per, func(stack StackID, labels LabelsID, value int64) {
		at := y.position(sampleKey{stack, labels})
		y.values[at] += value
	})
	return y
}

func (y *tally) position(key sampleKey) int {
	at, known := y.positions[key]
	if !known {
		at = len(y.keys)
		y.positions[key] = at
		y.keys, y.values = append(y.keys, key), append(y.values, 0)
	}
	return at
}

// track reports false if the values overflow.
func (y *tally) track() (t track, ok bool) {
	s := y.like
	var values []int64
	labelled := slices.ContainsFunc(y.keys, func(key sampleKey) bool { return key.labels != 0 })
	for i, key := range y.keys {
		if y.values[i] == 0 {
			continue
		}
		t.stacks, values = append(t.stacks, key.stack), append(values, y.values[i])
		if labelled {
			t.labels = append(t.labels, key.labels)
		}
		if i < len(y.periods) {
			s.periods = append(s.periods, y.periods[i])
		} else if y.periods != nil {
			s.periods = append(s.periods, float32(s.period))
		}
	}
	ok = s.pack(values, len(values), false)
	t.series = []series{s}
	return t, ok
}

// without returns a copy of an entry that lacks the measures of one nature, and which those are.
func (e *Entry) without(nature Nature) (*Entry, []MeasureID) {
	var measures []MeasureID
	derived := *e
	derived.recorded, derived.tracks = cmp.Or(e.recorded, e), nil
	for _, t := range e.tracks {
		t.series = slices.Clone(t.series)
		left := 0
		for i := range t.series {
			// A series stays in its place, since another may name it as its balance.
			switch s := &t.series[i]; {
			case s.measure == removedMeasure:
			case s.traits.Nature != nature:
				left++
			default:
				measures = append(measures, s.measure)
				s.measure = removedMeasure
			}
		}
		if left > 0 {
			derived.tracks = append(derived.tracks, t)
		}
	}
	slices.Sort(measures)
	return &derived, slices.Compact(measures)
}

// Delta returns an entry whose running totals are their increase since the same part of the
// run before. Without one, it lacks those measures. After a restart it keeps its own values.
func (c *Collection) Delta(e, previous *Entry) *Entry {
	derived, measures := e.without(RunningTotal)
	if len(measures) == 0 {
		return e
	}
	if previous == nil {
		return derived
	}
	var elapsed int64
	if now, before := c.RunOf(e).Time, c.RunOf(previous).Time; !now.IsZero() && !before.IsZero() {
		elapsed = now.Sub(before).Nanoseconds()
	}
	restarted := c.Restarted(e, previous)
	for _, measure := range measures {
		lens := Lens{Collection: c, Measure: measure}
		per, err := lens.Per([]*Entry{e, previous})
		if err != nil || !previous.Has(measure) {
			continue
		}
		y := lens.tally(e, per)
		y.like.traits.Nature, y.like.elapsed = Flow, elapsed
		if !restarted {
			lens.Each(previous, per, func(stack StackID, labels LabelsID, value int64) {
				at := y.position(sampleKey{stack, labels})
				y.values[at] -= value
			})
		}
		t, _ := y.track() // Per has checked that they fit
		derived.tracks = append(derived.tracks, t)
	}
	return derived
}

// Restarted reports whether a running total has fallen between two entries, so that they cannot
// be from one process. The new process may already have passed the old one's total, so a fall
// in more than a twentieth of the stacks' values counts too.
func (c *Collection) Restarted(e, previous *Entry) bool {
	for _, measure := range e.Measures() {
		lens := Lens{Collection: c, Measure: measure}
		per, err := lens.Per([]*Entry{e, previous})
		if err != nil || lens.Nature(e) != RunningTotal {
			continue
		}
		changes := map[PathID]int64{}
		var before, change, fallen int64
		lens.Each(e, per, func(stack StackID, _ LabelsID, value int64) { changes[c.pathOf[stack]] += value })
		lens.Each(previous, per, func(stack StackID, _ LabelsID, value int64) {
			changes[c.pathOf[stack]] -= value
			before += value
		})
		for _, value := range changes {
			change += value
			fallen -= min(0, value)
		}
		if change < 0 || fallen > before/20 {
			return true
		}
	}
	return false
}

// PerSecond returns an entry whose flows within the lens's window are divided by the duration
// of its run. Where that is unknown, it lacks those measures.
func (l Lens) PerSecond(e *Entry) *Entry {
	derived, measures := e.without(Flow)
	if len(measures) == 0 {
		return e
	}
	for _, measure := range measures {
		lens := l.With(measure)
		per, _ := lens.Per([]*Entry{e}) // checked when the entry was built
		y := lens.tally(e, per)
		nanos := cmp.Or(y.like.elapsed, l.Duration(e))
		if nanos <= 0 || !y.divide(float64(nanos)/1e9) {
			continue
		}
		if t, ok := y.track(); ok {
			derived.tracks = append(derived.tracks, t)
		}
	}
	return derived
}

// divide gives counts three decimals. It carries each rounding error on to the next stack, so
// that the total is off by half a unit at most. It reports false on overflow.
func (y *tally) divide(seconds float64) bool {
	factor := 1 / seconds
	if unit := y.like.named.Unit; unit != Nanoseconds && unit != Bytes && y.like.per < 1000 {
		factor *= float64(1000 / y.like.per)
		y.like.per = 1000
	}
	var carry float64
	for i, value := range y.values {
		if value == 0 {
			continue
		}
		exact := float64(value)*factor + carry
		if math.Abs(exact) >= math.MaxInt64 {
			return false
		}
		y.values[i] = int64(math.Round(exact))
		carry = exact - math.Round(exact)
	}
	y.like.period /= seconds
	for i := range y.periods {
		y.periods[i] /= float32(seconds)
	}
	return true
}
