// Package outlier scores how far each row's shape lies from the others', and says why.
package outlier

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/observe"
)

const (
	// Threshold is the score from which a row is an outlier.
	Threshold = 6.0
	// FewestRows is how many it takes to say what is usual.
	FewestRows = 3
	// lesserThreshold is the score that makes a function a further cause of a known outlier.
	lesserThreshold = 4.0
	mostCauses      = 5
	// typicalRows is how many of the least unusual rows an outlier's stacks are held against.
	typicalRows = 16
)

// A Score is that of a row's most unusual function.
type Score struct {
	Row      *observe.Row
	Value    float64
	Function model.FunctionID

	index int
}

// A Ranking is the scores of some rows.
type Ranking struct {
	// Scores has the most unusual first. Rows without samples are left out.
	Scores []Score

	observer observe.Observer
	norms    map[model.FunctionID]*norm
	floor    spreadFloor
	typical  flame.Side
}

// Rank scores rows. With fewer than FewestRows, all scores are 0.
func Rank(o observe.Observer, rows []*observe.Row) *Ranking {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *observe.Row) bool { return r.Total == 0 })
	r := &Ranking{Scores: make([]Score, len(rows)), observer: o, norms: map[model.FunctionID]*norm{}}
	for i, row := range rows {
		r.Scores[i] = Score{Row: row, index: i}
	}
	if len(rows) < FewestRows {
		return r
	}
	norms, buffer := normsOf(rows), make([]float64, len(rows))
	r.floor = floorOf(norms, len(rows))
	for i := range norms {
		n := &norms[i]
		r.floor.raise(n)
		if n.median == 0 {
			for j, row := range n.Rows {
				r.Scores[row].raise(n, float64(n.Shares[j]))
			}
		} else {
			for row, share := range n.Dense(buffer) {
				r.Scores[row].raise(n, share)
			}
		}
		r.norms[n.Function] = n
	}
	slices.SortStableFunc(r.Scores, func(a, b Score) int { return cmp.Compare(b.Value, a.Value) })
	return r
}

func (s *Score) raise(n *norm, share float64) {
	if math.Abs(share-n.median) <= s.Value*n.spread {
		return
	}
	if score := n.score(share, s.Row.Samples()); score > s.Value {
		s.Value, s.Function = score, n.Function
	}
}

// Outliers returns the scores that reach the Threshold.
func (r *Ranking) Outliers() []Score {
	count := sort.Search(len(r.Scores), func(i int) bool { return r.Scores[i].Value < Threshold })
	return r.Scores[:count]
}

// Typical returns a function's usual share.
func (r *Ranking) Typical(function model.FunctionID) float64 {
	if n := r.norms[function]; n != nil {
		return n.median
	}
	return 0
}

// Smallest returns the share, in whole percent, from which a function would make a usual row an outlier,
// if it has another share in all other rows. It is above 1 if none would.
func (r *Ranking) Smallest(typical float64) float64 {
	samples, n := r.Scores[len(r.Scores)/2].Row.Samples(), norm{Column: observe.Column{Coarseness: 1}, median: typical}
	r.floor.raise(&n)
	return float64(sort.Search(101, func(percent int) bool {
		share := float64(percent) / 100
		n.pooled = typical + (share-typical)/float64(len(r.Scores))
		return share > typical && n.score(share, samples) >= Threshold
	})) / 100
}

// Shows reports whether a row has a cause that was found in another.
func (r *Ranking) Shows(s Score, c cause.Cause) bool {
	n := r.norms[c.Tested]
	share := n.shareIn(s.index)
	return share > n.median == c.Rose() && n.score(share, s.Row.Samples()) >= lesserThreshold
}

// Against returns the tree of a row, with the mean of the most typical ones as its baseline.
func (r *Ranking) Against(ctx context.Context, row *observe.Row) (*flame.Tree, error) {
	if r.typical.Sum == nil {
		var rows []*observe.Row
		for _, score := range r.Scores[max(len(r.Scores)-typicalRows, min(len(r.Outliers()), len(r.Scores)/2)):] {
			rows = append(rows, score.Row)
		}
		typical, err := r.observer.Mean(ctx, rows)
		if err != nil {
			return nil, err
		}
		r.typical = typical
	}
	own, err := r.observer.Mean(ctx, []*observe.Row{row})
	if err != nil {
		return nil, err
	}
	return r.observer.Filter.TreeContext(ctx, flame.Input{Base: r.typical, Shown: own})
}

// Causes says where an outlier's differences begin. What they only crowded out is no cause.
// It returns none if the differences are spread too thin to name one.
func (r *Ranking) Causes(ctx context.Context, s Score) ([]cause.Cause, error) {
	tree, err := r.Against(ctx, s.Row)
	if err != nil || tree.BaseKept == 0 {
		return nil, err
	}
	load := cause.Load(cause.Votes(tree, s.Row.Period), 1)
	usualTotal := load * tree.BaseKept // what the row would hold without its causes
	suspect := func(function model.FunctionID, rose bool) bool {
		n := r.norms[function]
		if n == nil {
			return false
		}
		share := n.shareIn(s.index) * tree.Kept / usualTotal
		beyondSampling := n.score(n.shareIn(s.index), s.Row.Samples()) >= lesserThreshold
		return share > n.median == rose && beyondSampling && math.Abs(share-n.median) >= lesserThreshold*n.spread
	}
	enough := func(before, after float64) bool {
		const smallestChange = 0.25
		return math.Abs(after-before) >= max(smallestChange*max(before, after), lesserThreshold*smallestSpread*usualTotal)
	}
	causes, err := cause.Search{
		Collection: r.observer.Lens.Collection, Load: load, Suspect: suspect, Enough: enough, OwnFirst: true, Most: mostCauses,
		Noise: func(function model.FunctionID, _ float64) float64 { return r.norms[function].spread * usualTotal },
	}.In(ctx, tree)
	oddness := func(function model.FunctionID) float64 { return math.Abs(s.Row.Share(function) - r.Typical(function)) }
	for i, c := range causes {
		// A function that is as large as anywhere, and only reached another way, would explain nothing.
		if oddness(c.Function) < oddness(c.Tested)/4 {
			causes[i].Function = c.Tested
		}
	}
	// Where little of the row is usual, its load is unknown, and only shares can be trusted.
	takesOver := slices.ContainsFunc(causes, func(c cause.Cause) bool { return c.After-c.Before > tree.Kept/2 })
	return slices.DeleteFunc(causes, func(c cause.Cause) bool {
		return takesOver && !c.Rose() || c.Rose() && c.After < notableShare*tree.Kept
	}), err
}
