package compare

import (
	"cmp"
	"context"
	"math"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/stats"
)

// The two sides, as indexes.
const (
	baseSide = iota
	newSide
)

// An estimate is one function's difference between the sides, and how uncertain that is.
type estimate struct {
	difference, mean float64
	// Variance is that of the difference, from the spread of the observations.
	stats.Variance
	// sampling is what the variance would be if sampling were the only noise, and step is by how
	// much one sample moves the difference.
	sampling, step float64
}

// p is the larger of two: that of the t-test, and that of sampling alone. With few samples the
// second, with its correction for whole numbers, is what keeps a lucky agreement from counting.
func (e estimate) p() float64 {
	p := stats.TwoSided(e.difference/math.Sqrt(e.Value), e.Freedom)
	if e.sampling == 0 {
		return p
	}
	beyondOneStep := max(0, math.Abs(e.difference)-e.step)
	return max(p, stats.TwoSided(beyondOneStep/math.Sqrt(e.sampling), math.Inf(1)))
}

// stratumSums add up one function's observations within a stratum, by side.
type stratumSums struct {
	values, squares, sizes [2]float64
	// variances are those of sampling, and repeated is the same times how often each sample may recur.
	variances, repeated [2]float64
	seen                bool
}

// sums add up one function's strata, each on its own scale.
type sums struct {
	means, withinSquares [2]float64
	differenceSquares    float64
	size                 float64 // the only one that is not scaled
	// These are two estimates of the sampling variance: from each side's own samples, and as if
	// the sides did not differ. Each is too low where the other is right.
	ownSampling, pooledSampling float64
	step                        float64
}

// A place is where an observation stands in the design.
type place struct {
	side int
	// repeats is in how many observations of its side one of its samples may be.
	repeats float64
	// closes is the stratum of which it is the last observation, or nil.
	closes *Stratum
}

type estimator struct {
	design  Design
	slots   []int32 // by function: its index, plus one
	sums    []sums
	stratum []stratumSums
	touched []int32
	repeats [2]float64 // the sum of the stratum's
}

// estimate returns one estimate for each change. The first is the total.
func (s Setting) estimate(ctx context.Context, design Design, changes []*Change) ([]estimate, error) {
	e := estimator{
		design: design, slots: make([]int32, s.Lens.Collection.Sizes().Functions),
		sums: make([]sums, len(changes)), stratum: make([]stratumSums, len(changes)),
	}
	for i, change := range changes {
		e.slots[change.ID] = int32(i + 1)
	}
	sets, places := placeObservations(design)
	err := s.observer().Each(ctx, sets, func(i int, p *observe.Profile) { e.add(places[i], p) })
	if err != nil {
		return nil, err
	}
	return e.estimates(), nil
}

func placeObservations(design Design) (sets [][]*model.Entry, places []place) {
	type seriesOnSide struct{ series, side int }
	var series []seriesOnSide
	lengths := map[seriesOnSide]float64{}
	for i := range design.Strata {
		stratum := &design.Strata[i]
		for side, observations := range [][]Observation{baseSide: stratum.Base, newSide: stratum.New} {
			for _, o := range observations {
				sets, places = append(sets, o.Entries), append(places, place{side: side, repeats: 1})
				series = append(series, seriesOnSide{o.Series, side})
				lengths[seriesOnSide{o.Series, side}]++
			}
		}
		places[len(places)-1].closes = stratum
	}
	for i, in := range series {
		if in.series != 0 {
			places[i].repeats = lengths[in]
		}
	}
	return sets, places
}

func (e *estimator) add(at place, p *observe.Profile) {
	scale := 1.0
	if e.design.Shares {
		scale = flame.Share(100, p.Tree.Whole)
	}
	if at.side == newSide {
		scale *= cmp.Or(e.design.Scale, 1)
	}
	addFunction := func(f flame.Function) {
		index := e.slots[f.ID] - 1
		if index < 0 {
			return
		}
		s := &e.stratum[index]
		if !s.seen {
			s.seen, e.touched = true, append(e.touched, index)
		}
		value, variance := p.Value(f.Figures)*scale, p.Variance(f)*scale*scale
		s.values[at.side] += value
		s.squares[at.side] += value * value
		s.sizes[at.side] += f.Weight * scale
		s.variances[at.side] += variance
		s.repeated[at.side] += variance * at.repeats
	}
	addFunction(flame.Function{Figures: p.Tree.Root()})
	for _, f := range p.Functions {
		addFunction(f)
	}
	e.repeats[at.side] += at.repeats
	if at.closes != nil {
		e.closeStratum([2]float64{float64(len(at.closes.Base)), float64(len(at.closes.New))})
	}
}

// stratumScale turns a function's values in one stratum into parts of its size there, since a
// host that spends twice as much in it has twice the change and twice the noise. Where it is small,
// the yardstick is the stratum's total or a number of samples, so that chance gets no great weight.
func stratumScale(size, total, period float64) float64 {
	const samples, partOfTotal = 25, 0.02
	return flame.Share(1, size+samples*period+partOfTotal*total)
}

func (e *estimator) closeStratum(counts [2]float64) {
	// One observation's sampling variance times this is that of the difference of the means.
	toDifference := e.repeats[baseSide]/(counts[baseSide]*counts[baseSide]) + e.repeats[newSide]/(counts[newSide]*counts[newSide])
	observations := counts[baseSide] + counts[newSide]
	whole := (e.stratum[0].sizes[baseSide] + e.stratum[0].sizes[newSide]) / observations
	for _, index := range e.touched {
		s, total := e.stratum[index], &e.sums[index]
		size, variance := (s.sizes[baseSide]+s.sizes[newSide])/observations, (s.variances[baseSide]+s.variances[newSide])/observations
		period := flame.Share(variance, size)
		scale := stratumScale(size, whole, period)
		var means [2]float64
		for side, count := range counts {
			means[side] = s.values[side] / count * scale
			total.means[side] += means[side]
			total.withinSquares[side] += max(0, s.squares[side]*scale*scale-count*means[side]*means[side])
			total.ownSampling += s.repeated[side] / (count * count) * scale * scale
		}
		difference := means[newSide] - means[baseSide]
		total.size += size
		total.differenceSquares += difference * difference
		total.pooledSampling += variance * toDifference * scale * scale
		total.step = max(total.step, period*toDifference/2*scale)
		e.stratum[index] = stratumSums{}
	}
	e.touched, e.repeats = e.touched[:0], [2]float64{}
}

// usualNoise is a first guess at a function's relative variance from run to run, which moderation corrects.
const usualNoise = 0.1 * 0.1

func (e *estimator) estimates() []estimate {
	strata := float64(len(e.design.Strata))
	// An observation's variance times toMean is that of its side's mean of strata.
	var toMean, freedom [2]float64
	for _, stratum := range e.design.Strata {
		for side, count := range []int{baseSide: len(stratum.Base), newSide: len(stratum.New)} {
			toMean[side] += 1 / (float64(count) * strata * strata)
			freedom[side] += float64(count - 1)
		}
	}
	estimates, variances := make([]estimate, len(e.sums)), make([]*stats.Variance, len(e.sums))
	for i, s := range e.sums {
		base, shown := s.means[baseSide]/strata, s.means[newSide]/strata
		found := &estimates[i]
		*found = estimate{difference: shown - base, mean: math.Abs(shown+base) / 2, sampling: max(s.ownSampling, s.pooledSampling) / (strata * strata), step: s.step / strata}
		if min(freedom[baseSide], freedom[newSide]) > 0 {
			found.Value, found.Freedom = welch(s.withinSquares, toMean, freedom)
		}
		// Strata must agree with each other, too. Their spread holds that within them, unless it is low by luck.
		if strata >= FewestRows {
			between := max(0, s.differenceSquares-strata*found.difference*found.difference) / (strata - 1) / strata
			if between >= found.Value {
				found.Value, found.Freedom = between, strata-1
			}
		}
		found.Value = max(found.Value, found.sampling)
		found.Expected = found.sampling + usualNoise*(base*base*toMean[baseSide]+shown*shown*toMean[newSide])
		found.Size = s.size
		variances[i] = &found.Variance
	}
	stats.Moderate(variances)
	return estimates
}

// welch returns the variance of a difference of means, and its degrees of freedom.
func welch(squares, toMean, freedom [2]float64) (variance, degrees float64) {
	satterthwaite := func(x, y float64) float64 {
		return (x + y) * (x + y) / (x*x/freedom[baseSide] + y*y/freedom[newSide])
	}
	x, y := squares[baseSide]/freedom[baseSide]*toMean[baseSide], squares[newSide]/freedom[newSide]*toMean[newSide]
	// A small side whose variance is low by luck must not borrow the large side's freedom.
	degrees = satterthwaite(toMean[baseSide], toMean[newSide])
	if x+y > 0 {
		degrees = min(degrees, satterthwaite(x, y))
	}
	return x + y, degrees
}
