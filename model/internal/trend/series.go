package trend

import (
	"cmp"
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/stats"
)

const (
	// A trend moves a function by smallestChange of its size, and by smallestPart of the total.
	smallestChange = 0.25
	smallestPart   = 0.01
	// A level must move by this many times its sampling error. Its samples stay from one
	// moment to the next, so that error does not average out.
	beyondSampling = 4
	mostSplits     = 6
	mostCauses     = 8
)

// A Series is one target's rows, in order of time.
type Series struct {
	Rows []*observe.Row
	// Times rise. They are seconds, or only count the rows if the times are unknown.
	Times []float64
	// MovedTogether is set by Find if all of a level rose or fell alike, which it takes for load.
	MovedTogether bool

	// loads has the load of each moment against that of the whole series. For levels it is 1.
	loads []float64
	// total is the mean of a moment, and period what a sample weighs.
	total, period float64
}

// A Finder looks for trends in one measure.
type Finder struct {
	observe.Observer
	// Level is set if the measure is one, and not a flow.
	Level bool
	// Rate is the chance of any false trend.
	Rate float64
}

// prepare works out the load of each moment.
func (f Finder) prepare(ctx context.Context, s *Series) error {
	for _, row := range s.Rows {
		s.total, s.period = s.total+row.Total/float64(len(s.Rows)), s.period+row.Period/float64(len(s.Rows))
	}
	s.loads = slices.Repeat([]float64{1}, len(s.Rows))
	if f.Level {
		return nil
	}
	const sampled = 60
	some := lists.Spread(s.Rows, sampled)
	mean, err := f.Mean(ctx, some)
	if err != nil {
		return err
	}
	tree, err := f.Filter.TreeContext(ctx, flame.Input{Shown: mean})
	if err != nil {
		return err
	}
	votes := cause.Votes(tree, s.period)
	for i := range votes {
		votes[i].Before = 0
		for _, row := range some {
			votes[i].Before += valueOf(row, votes[i].Function) / float64(len(some))
		}
	}
	for moment, row := range s.Rows {
		for i := range votes {
			votes[i].After = valueOf(row, votes[i].Function)
		}
		s.loads[moment] = cause.Load(votes, 1)
	}
	return nil
}

// valueOf takes function 0 for the whole row.
func valueOf(row *observe.Row, function model.FunctionID) float64 {
	if function == 0 {
		return row.Total
	}
	return row.Share(function) * row.Total
}

// values returns a function's values as they were recorded, and as they would be at an even load.
func (s *Series) values(function model.FunctionID) (raw, even []float64) {
	for moment, row := range s.Rows {
		raw = append(raw, valueOf(row, function))
		even = append(even, raw[moment]/s.loads[moment])
	}
	return raw, even
}

// nearest returns the moment that is nearest to a time.
func (s *Series) nearest(time float64) int {
	at, _ := slices.BinarySearch(s.Times, time)
	if at == len(s.Times) || at > 0 && time-s.Times[at-1] < s.Times[at]-time {
		return at - 1
	}
	return at
}

// A test is one function's line in one series, and how uncertain that is.
type test struct {
	function model.FunctionID
	Fit
	stats.Variance
	// sound is set if the change is large enough, and the recorded values show it too.
	sound bool
}

func (t *test) standardError() float64 { return math.Sqrt(t.Value / t.leverage) }

func isEnough(before, after, total float64) bool {
	return math.Abs(after-before) >= max(smallestChange*min(before, after), smallestPart*total)
}

func (f Finder) test(s *Series, fit Fit, raw, even []float64, coarseness float64) *test {
	// A short series says little of its noise, and so leans on this much, with these degrees of freedom.
	const usualNoise, usualFreedom = 0.06, 4
	size, period := (math.Abs(fit.Before)+math.Abs(fit.After))/2, s.period*coarseness
	sampling := size * period
	t := &test{Fit: fit, sound: isEnough(fit.Before, fit.After, s.total)}
	if f.Level {
		t.sound = t.sound && math.Abs(fit.Difference()) >= beyondSampling*math.Sqrt(2*sampling)
		sampling = period * period / 12 // that of rounding to whole samples
	} else {
		// Work that stays the same while the load moves has only changed beside the rest.
		recorded := sumsOf(raw).fit(fit.Shape, fit.From, fit.To)
		t.sound = t.sound && recorded.Difference()*fit.Difference() > 0 && isEnough(recorded.Before/2, recorded.Before/2+recorded.Difference(), s.total/2)
	}
	observed, freedom := max(fit.variance(even), sampling), float64(len(even)-fitted)/fit.inflation(even)
	usual := sampling + usualNoise*usualNoise*size*size
	// It raises a variance that is low by luck, and adds little to one that is clearly higher.
	gained := usualFreedom * min(1, flame.Share(2*usual, observed))
	if observed == 0 {
		gained = usualFreedom
	}
	t.Variance = stats.Variance{
		Value: max(observed, (gained*usual+freedom*observed)/(gained+freedom)), Freedom: max(1, freedom+gained), Expected: usual, Size: size,
	}
	return t
}

// testAll fits every function that reaches a notable share.
func (f Finder) testAll(s *Series) []*test {
	var tests []*test
	var variances []*stats.Variance
	raw, even := make([]float64, len(s.Rows)), make([]float64, len(s.Rows))
	for _, column := range observe.Columns(s.Rows, smallestPart) {
		for moment, share := range column.Dense(raw) {
			raw[moment] = share * s.Rows[moment].Total
			even[moment] = raw[moment] / s.loads[moment]
		}
		fit := sumsOf(even).simplest()
		if isEnough(fit.Before, fit.After, s.total) && 4*fit.variance(even) < fit.leverage*fit.Difference()*fit.Difference() {
			fit = Best(even) // the longer search, only where there may be something
		}
		t := f.test(s, fit, raw, even, column.Coarseness)
		t.function = column.Function
		tests, variances = append(tests, t), append(variances, &t.Variance)
	}
	stats.Moderate(variances)
	return tests
}

// A detection is a cause in one series.
type detection struct {
	cause.Cause
	series *Series
	fit    Fit
}

// detect returns the causes of a series' trends. The chance of a false one is at most rate.
// It also returns the part of itself by which a function of middle size would have to step.
func (f Finder) detect(ctx context.Context, s *Series, rate float64) (detections []detection, smallest float64, err error) {
	tests := f.testAll(s)
	// Neighbouring times give nearly the same test, so they count by their logarithm.
	cutoff := rate / float64(len(tests)) / (2 * math.Log2(float64(len(s.Rows))))
	smallest = smallestStep(s, tests, cutoff)
	tests = slices.DeleteFunc(tests, func(t *test) bool {
		return !t.sound || stats.TwoSided(t.Difference()/t.standardError(), t.Freedom) > cutoff
	})
	significant := map[model.FunctionID]*test{}
	for _, t := range tests {
		significant[t.function] = t
	}
	gain := func(t *test) float64 { return t.Difference() * t.Difference() / t.Size }
	slices.SortStableFunc(tests, func(a, b *test) int { return cmp.Compare(gain(b), gain(a)) })
	for splits := 0; splits < mostSplits && len(tests) > 0; splits++ {
		fit := tests[0].Fit
		causes, err := f.causesAt(ctx, s, fit, significant)
		if err != nil {
			return nil, 0, err
		}
		for _, c := range causes {
			if !slices.ContainsFunc(detections, func(known detection) bool { return known.Function == c.Function }) {
				detections = append(detections, detection{c, s, significant[c.Tested].Fit})
			}
		}
		near := max(1, len(s.Rows)/10)
		tests = slices.DeleteFunc(tests, func(t *test) bool {
			return max(t.From-fit.From, fit.From-t.From, t.To-fit.To, fit.To-t.To) <= near
		})
	}
	return detections, smallest, nil
}

func smallestStep(s *Series, tests []*test, cutoff float64) float64 {
	const middle = 0.03
	var steps []float64
	for _, t := range tests {
		if t.Size >= middle*s.total {
			steps = append(steps, stats.Critical(cutoff, t.Freedom)*math.Sqrt(4*t.Value/float64(len(s.Rows)))/t.Size)
		}
	}
	if len(steps) == 0 {
		return math.Inf(1)
	}
	return max(smallestChange, stats.Median(steps))
}

// causesAt compares the moments before a line's move with those after it.
func (f Finder) causesAt(ctx context.Context, s *Series, fit Fit, significant map[model.FunctionID]*test) ([]cause.Cause, error) {
	const sampled = 30
	quarter := (fit.To - fit.From) / 4
	moments := make([]int, len(s.Rows))
	for i := range moments {
		moments[i] = i
	}
	var sides [2][]*observe.Row
	var loads [2]float64
	for side, all := range [][]int{moments[:fit.From+quarter+1], moments[fit.To-quarter:]} {
		some := lists.Spread(all, sampled)
		for _, moment := range some {
			sides[side], loads[side] = append(sides[side], s.Rows[moment]), loads[side]+s.loads[moment]/float64(len(some))
		}
	}
	tree, err := f.Compared(ctx, sides[0], sides[1])
	if err != nil {
		return nil, err
	}
	load := loads[1] / loads[0]
	if f.Level {
		load = cause.LevelLoad(f.Lens.Collection, tree, s.period)
		s.MovedTogether = s.MovedTogether || load != 1
	}
	return cause.Search{
		Collection: f.Lens.Collection, Load: load, Most: mostCauses, OwnFirst: true,
		Suspect: func(function model.FunctionID, rose bool) bool {
			t := significant[function]
			return t != nil && t.Difference() > 0 == rose
		},
		Noise: func(function model.FunctionID, _ float64) float64 {
			return significant[function].standardError() * loads[1]
		},
		Enough: func(before, after float64) bool {
			const ends = 0.7 // of a ramp, whose two ends lie nearer to each other than its levels do
			// Under a load every function has a trend, and only sampling says whether one has more than its share.
			isChance := f.Level && load != 1 && math.Abs(after-before) < beyondSampling*math.Sqrt(s.period*(load*before+after))
			return !isChance && isEnough(before, before+(after-before)/ends, s.total*loads[1])
		},
	}.In(ctx, tree)
}
