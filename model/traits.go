package model

import (
	"math"
	"strings"
)

// Nature says how a measure's values relate to time.
type Nature uint8

// The natures.
const (
	// Flow is what happened during a run, such as CPU time.
	Flow Nature = iota
	// Level is what there was at one moment, such as memory in use.
	Level
	// RunningTotal is all that has happened since the program began.
	RunningTotal
)

// Sampling says how a measure's values were taken, and so how uncertain they are.
type Sampling uint8

// The ways to sample.
const (
	// Unstated lets the entry speak for itself: its measure "samples" or its Origin gives the
	// number of samples. Without either, a count is one of samples, and all else is exact.
	Unstated Sampling = iota
	// Exact values were counted or timed in full.
	Exact
	// Periodic values have one sample for each Period.
	Periodic
	// EachRecord values were recorded one sample at a time, each with its own weight.
	EachRecord
	// ObjectsByBytes values count objects, of which one was sampled for each Period bytes. A
	// sample of small objects therefore stands for more than one of large objects.
	ObjectsByBytes
	// Counted values are sums over events, which another measure counts. One event in each
	// Period was sampled, so a sample of long events stands for more than one of short events.
	Counted
)

// Traits are what an entry's measure is, beyond its name and unit. The zero value suits a CPU profile.
type Traits struct {
	Nature   Nature
	Sampling Sampling
	// Period is in the measure's base unit, but in bytes for ObjectsByBytes and in events for Counted.
	Period float64
	// Bytes names, for ObjectsByBytes, the measure in the same track that has the objects' size.
	Bytes string
	// Events names, for Counted, the measure in the same track that counts the events.
	Events string
}

// Nature returns that of the lens's measure in an entry.
func (l Lens) Nature(e *Entry) Nature {
	for _, s := range e.seriesOf(l.Measure) {
		return s.traits.Nature
	}
	return Flow
}

// SamplePeriod returns how much of the measure one sample stands for in an entry, or 0 where
// values are exact. The sampling variance of a value is about that value times the period.
func (l Lens) SamplePeriod(e *Entry) (period float64) {
	for _, s := range e.seriesOf(l.Measure) {
		period = max(period, s.period)
	}
	return period
}

// SamplingVariance returns the variance of each stack's value in some entries, in multiples of
// scale. It returns nil where SamplePeriod holds for all of an entry's stacks alike.
func (l Lens) SamplingVariance(entries []*Entry) (variances *Sum, scale float64) {
	byStack, uneven := map[StackID]float64{}, false
	for _, e := range entries {
		for _, s := range e.seriesOf(l.Measure) {
			uneven = uneven || s.periods != nil
		}
	}
	if !uneven {
		return nil, 0
	}
	variances = &Sum{Per: 1}
	var total float64
	for _, e := range entries {
		for t, s := range e.seriesOf(l.Measure) {
			first, end := t.within(l.span(e))
			for i := first; i < end; i++ {
				if _, known := byStack[t.stacks[i]]; !known {
					variances.Stacks = append(variances.Stacks, t.stacks[i])
				}
				variance := math.Abs(float64(s.at(i))) / float64(s.per) * s.periodAt(i)
				byStack[t.stacks[i]] += variance
				total += variance
			}
		}
	}
	scale = max(total, 1) / (1 << 60) // the finest in which the total fits
	for _, stack := range variances.Stacks {
		variances.Values = append(variances.Values, int64(byStack[stack]/scale))
	}
	return variances, scale
}

func (s *series) periodAt(i int) float64 {
	if s.periods == nil {
		return s.period
	}
	return float64(s.periods[i])
}

func (s *series) size() float64 { return float64(s.magnitude) / float64(s.per) }

// setPeriods works out what a sample weighs in each of the entry's series.
func (d *Draft) setPeriods() {
	sizes := map[string]float64{}
	for _, t := range d.tracks {
		for _, s := range t.series {
			sizes[s.named.Name] += s.size()
		}
	}
	for i := range d.tracks {
		t := &d.tracks[i]
		for j := range t.series {
			s := &t.series[j]
			s.traits = d.traits[s.named.Name]
			switch s.traits.Sampling {
			case Unstated:
				s.period = d.impliedPeriod(s, sizes)
			case Periodic:
				s.period = s.traits.Period
			case EachRecord:
				s.period = s.meanRecord(len(t.stacks))
			case ObjectsByBytes:
				t.setPeriodsByBytes(s)
			case Counted:
				t.setPeriodsByEvents(s)
			}
		}
	}
}

func (d *Draft) impliedPeriod(s *series, sizes map[string]float64) float64 {
	const samples = "samples"
	measure := s.named
	switch {
	case measure.Name != samples && measure.Unit != Bytes && !strings.HasSuffix(measure.Name, samples) && sizes[samples] > 0:
		return sizes[measure.Name] / sizes[samples]
	case measure.Unit == Count, measure.Unit == samples:
		return 1 / float64(s.per) // fractional counts are as fine as their last digit
	}
	if unit := baseUnit(d.Origin.PeriodType.Unit); unit.base == measure.Unit {
		return max(0, float64(d.Origin.Period)*float64(unit.factor))
	}
	return 0
}

// meanPeriod weighs each sample's period by its value, which gives the right variance for their sum.
func (s *series) meanPeriod(samples int, periodAt func(int) float64) float64 {
	if s.magnitude == 0 {
		return 0
	}
	var variance float64
	for i := range samples {
		variance += math.Abs(float64(s.at(i))) * periodAt(i)
	}
	return variance / float64(s.magnitude)
}

// meanRecord is meanPeriod where each sample's value is its own period.
func (s *series) meanRecord(samples int) float64 {
	if s.squares > 0 {
		return s.squares / float64(s.per) / float64(s.magnitude)
	}
	return s.meanPeriod(samples, func(i int) float64 { return math.Abs(float64(s.at(i))) / float64(s.per) })
}

func (t *track) setPeriodsByBytes(objects *series) {
	objects.periods = make([]float32, len(t.stacks))
	for j := range t.series {
		bytes := &t.series[j]
		if bytes.named.Name != objects.traits.Bytes {
			continue
		}
		for i := range objects.periods {
			size := math.Abs(float64(bytes.at(i)) / float64(objects.at(i)))
			objects.periods[i] = 1
			if size > 0 && size < objects.traits.Period {
				objects.periods[i] = float32(objects.traits.Period / size)
			}
		}
	}
	objects.period = max(1, objects.meanPeriod(len(t.stacks), objects.periodAt))
}

func (t *track) setPeriodsByEvents(sums *series) {
	sums.periods = make([]float32, len(t.stacks))
	for j := range t.series {
		events := &t.series[j]
		if events.named.Name != sums.traits.Events {
			continue
		}
		for i := range sums.periods {
			samples := max(1, math.Abs(float64(events.at(i)))/sums.traits.Period)
			sums.periods[i] = float32(math.Abs(float64(sums.at(i))) / samples)
		}
	}
	sums.period = sums.meanPeriod(len(t.stacks), sums.periodAt)
}
