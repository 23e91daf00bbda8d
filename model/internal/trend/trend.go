package trend

import (
	"cmp"
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/stats"
)

// A Trend is one cause, in all the series that have it.
type Trend struct {
	cause.Cause
	Shape Shape
	// Members has first the one that gives the trend its time.
	Members []Member
	// Staggered is set if the members stepped at different times. The first did so first.
	Staggered bool
}

// A Member is a series with its own line.
type Member struct {
	*Series
	Fit
}

// Found is the trends of some series.
type Found struct {
	Trends []Trend
	// Smallest is the part of itself by which a function of middle size would have to step, in one
	// series. SmallestInAll is the same for a step in all at once, or 0 if they did not run together.
	Smallest, SmallestInAll float64
}

// Find looks at each series alone, and then at the sum of those that ran at the same time, in
// which a change shows that is too faint in any one. Each has FewestMoments or more.
func (f Finder) Find(ctx context.Context, all []*Series) (Found, error) {
	var detections []detection
	var smallest []float64
	for _, s := range all {
		if err := f.prepare(ctx, s); err != nil {
			return Found{}, err
		}
		own, least, err := f.detect(ctx, s, f.Rate/2/float64(len(all)))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Found{}, err
		}
		detections, smallest = append(detections, own...), append(smallest, least)
	}
	found := Found{Smallest: stats.Median(smallest)}
	for _, alike := range f.byCause(detections) {
		found.Trends = append(found.Trends, f.gather(alike, all))
	}
	together := alongside(longest(all), all)
	if len(together) < 2 {
		return found, nil
	}
	sum := sumOf(together)
	if err := f.prepare(ctx, sum); err != nil {
		return Found{}, err
	}
	faint, least, err := f.detect(ctx, sum, f.Rate/2)
	found.SmallestInAll = least
	for _, d := range faint {
		isKnown := func(known detection) bool {
			return slices.Contains(known.Chain, d.Function) || slices.Contains(d.Chain, known.Function) && known.Tested == d.Tested
		}
		if members := f.notAgainst(d, together); len(members) > 0 && !slices.ContainsFunc(detections, isKnown) {
			found.Trends = append(found.Trends, Trend{Cause: d.Cause, Shape: f.shapeOf(d), Members: members})
		}
	}
	return found, err
}

// shapeOf takes a level that steps up at the very start for something that filled.
func (f Finder) shapeOf(d detection) Shape {
	if f.Level && d.fit.Shape == Step && d.Rose() && d.fit.To <= len(d.series.Rows)/5 {
		return Levelled
	}
	return d.fit.Shape
}

// byCause keeps a level that filled and stopped apart from one that goes on.
func (f Finder) byCause(detections []detection) [][]detection {
	type key struct {
		function     model.FunctionID
		rose, filled bool
	}
	return lists.GroupBy(detections, func(d detection) key {
		return key{d.Function, d.Rose(), f.Level && f.shapeOf(d) == Levelled}
	})
}

// gather makes one trend of a cause's detections. It takes its time from their sum, and adds the
// series that move so at that time, too faintly to have been found by themselves.
func (f Finder) gather(detections []detection, all []*Series) Trend {
	const moments = 3 // by which steps may differ and be at one time
	slices.SortStableFunc(detections, func(a, b detection) int {
		return cmp.Compare(a.series.Times[a.fit.Since()], b.series.Times[b.fit.Since()])
	})
	first, last := detections[0], detections[len(detections)-1]
	t := Trend{Cause: first.Cause, Shape: f.shapeOf(first)}
	var detected []*Series
	var usual float64
	steps := 0
	for _, d := range detections {
		t.Members, detected = append(t.Members, Member{d.series, d.fit}), append(detected, d.series)
		usual += d.fit.Difference() / d.series.total / float64(len(detections))
		if f.shapeOf(d) == Step {
			steps++
		}
	}
	t.Staggered = steps == len(detections) && first.series.nearest(last.series.Times[last.fit.Since()]) > first.fit.Since()+moments
	if together := alongside(first.series, detected); len(together) > 1 && !t.Staggered {
		sum := make([]float64, len(first.series.Rows))
		for _, s := range together {
			_, even := s.values(t.Tested)
			for moment, time := range first.series.Times {
				sum[moment] += even[s.nearest(time)] / s.total
			}
		}
		first.fit = Best(sum)
		for i, member := range t.Members {
			if own := f.testLike(first, member.Series); own != nil && slices.Contains(together, member.Series) {
				t.Members[i].Fit = own.Fit
			}
		}
		if !f.Level || t.Shape != Levelled {
			t.Shape = f.shapeOf(first)
		}
	}
	for _, s := range all {
		if slices.Contains(detected, s) {
			continue
		}
		const sure = 2.5 // standard errors
		own := f.testLike(first, s)
		if own != nil && own.sound && own.Difference()/s.total/usual > 0.5 && math.Abs(own.Difference()) > sure*own.standardError() {
			t.Members = append(t.Members, Member{s, own.Fit})
		}
	}
	return t
}

// testLike fits a detection's line, at its times, to another series. It returns nil if that did not run then.
func (f Finder) testLike(d detection, s *Series) *test {
	from, to := s.nearest(d.series.Times[d.fit.From]), s.nearest(d.series.Times[d.fit.To])
	if from >= to {
		return nil
	}
	raw, even := s.values(d.Tested)
	return f.test(s, sumsOf(even).fit(d.fit.Shape, from, to), raw, even, 1)
}

// notAgainst returns the parts of a sum, but for those that clearly lack its trend.
func (f Finder) notAgainst(d detection, parts []*Series) (members []Member) {
	const sure = 2.5 // standard errors
	for _, s := range parts {
		own, expected := f.testLike(d, s), d.fit.Difference()/d.series.total*s.total
		if own != nil && (own.Difference()/expected > 0.5 || math.Abs(own.Difference()-expected) < sure*own.standardError()) {
			members = append(members, Member{s, own.Fit})
		}
	}
	return members
}

func longest(all []*Series) *Series {
	return slices.MaxFunc(all, func(a, b *Series) int { return len(a.Rows) - len(b.Rows) })
}

// alongside returns the series that ran for about as long and as often as one of them, which comes first.
func alongside(one *Series, all []*Series) []*Series {
	last := len(one.Times) - 1
	slack := (one.Times[last] - one.Times[0]) * max(0.1, 1/float64(last))
	together := []*Series{one}
	for _, s := range all {
		if s != one && 5*len(s.Rows) >= 4*len(one.Rows) && s.Times[0] <= one.Times[0]+slack && s.Times[len(s.Times)-1] >= one.Times[last]-slack {
			together = append(together, s)
		}
	}
	return together
}

// sumOf adds up series at the times of the first.
func sumOf(together []*Series) *Series {
	sum := &Series{Times: together[0].Times}
	for _, time := range sum.Times {
		rows := make([]*observe.Row, len(together))
		for i, s := range together {
			rows[i] = s.Rows[s.nearest(time)]
		}
		sum.Rows = append(sum.Rows, observe.Sum(rows))
	}
	return sum
}
