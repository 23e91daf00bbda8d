package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
)

// Verdict is what a test made of a difference.
type Verdict string

// The verdicts.
const (
	Up       Verdict = "up"
	Down     Verdict = "down"
	Noise    Verdict = "noise"
	Untested Verdict = "untested"
)

// Real reports whether the difference is more than noise.
func (v Verdict) Real() bool { return v == Up || v == Down }

const (
	// FewestRows is how many rows each side needs for a test.
	FewestRows = 3
	// smallestShare is how large a function must be, on either side, to be tested.
	smallestShare = 0.005
	// falseDiscoveries is the expected share of false verdicts among the ups and downs.
	falseDiscoveries = 0.05
)

// Change is one function on both sides.
type Change struct {
	flame.Function
	// Base and New are its mean total for one row, or its percentage of each side.
	Base, New float64
	// P is NaN when untested.
	P       float64
	Verdict Verdict
}

// Diff is the comparison of two sets of rows.
type Diff struct {
	// Changes has the real ones first, and the larger before the smaller.
	Changes []Change
	// Tested is false if a side has too few rows.
	Tested bool

	verdicts map[model.FunctionID]Verdict
}

// Verdict returns that of one function.
func (d *Diff) Verdict(function model.FunctionID) Verdict {
	return cmp.Or(d.verdicts[function], Untested)
}

// Regressions returns the functions that are really up by more than a fraction of their base.
func (d *Diff) Regressions(fraction float64) []Change {
	return slices.DeleteFunc(slices.Clone(d.Changes), func(c Change) bool {
		return c.Verdict != Up || c.New-c.Base <= fraction*math.Abs(c.Base)
	})
}

// Diff tests each sizeable function across rows, by Welch's t-test with the
// Benjamini-Hochberg correction. The tree holds the means of the same two sides.
func (s Setting) Diff(ctx context.Context, tree *flame.Tree, base, shown []*grid.Row, shares bool) (*Diff, error) {
	d := &Diff{Tested: min(len(base), len(shown)) >= FewestRows, verdicts: map[model.FunctionID]Verdict{}}
	functions := tree.Functions()
	d.Changes = make([]Change, len(functions))
	var tested []*Change
	for i, function := range functions {
		change := &d.Changes[i]
		*change = Change{Function: function, P: math.NaN(), Verdict: Untested}
		change.Base, change.New = tree.Sides(function.Figures, shares)
		x, y := tree.Sides(function.Figures, false)
		if d.Tested && (math.Abs(x) > smallestShare*tree.BaseKept || math.Abs(y) > smallestShare*tree.Kept) {
			tested = append(tested, change)
		}
	}
	if len(tested) > 0 {
		if err := s.test(ctx, tested, base, shown, shares); err != nil {
			return nil, err
		}
	}
	for _, change := range tested {
		d.verdicts[change.ID] = change.Verdict
	}
	slices.SortFunc(d.Changes, func(a, b Change) int {
		if a.Verdict.Real() != b.Verdict.Real() {
			return cmp.Compare(rank(b.Verdict), rank(a.Verdict))
		}
		if order := cmp.Compare(math.Abs(b.New-b.Base), math.Abs(a.New-a.Base)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Depth, b.Depth), s.Lens.Collection.CompareFunctions(a.ID, b.ID))
	})
	return d, nil
}

func rank(v Verdict) int {
	if v.Real() {
		return 1
	}
	return 0
}

func (s Setting) test(ctx context.Context, changes []*Change, baseRows, shownRows []*grid.Row, shares bool) error {
	base, err := s.observe(ctx, changes, baseRows, shares)
	if err != nil {
		return err
	}
	shown, err := s.observe(ctx, changes, shownRows, shares)
	if err != nil {
		return err
	}
	for i, change := range changes {
		change.P, change.Verdict = welch(base[i], shown[i]), Noise
		// The test must point the same way as the figures that are shown.
		if (shown[i].mean-base[i].mean)*(change.New-change.Base) <= 0 {
			change.P = 1
		}
	}
	for _, change := range discoveries(changes) {
		change.Verdict = Down
		if change.New > change.Base {
			change.Verdict = Up
		}
	}
	return nil
}

// spread is one function's totals over the rows of one side.
type spread struct{ mean, variance, rows float64 }

func (s Setting) observe(ctx context.Context, changes []*Change, rows []*grid.Row, shares bool) ([]spread, error) {
	slots := make([]int32, s.Lens.Collection.Sizes().Functions) // by function: its change, plus one
	totals := make([][]float64, len(changes))
	for i, change := range changes {
		slots[change.ID], totals[i] = int32(i+1), make([]float64, len(rows))
	}
	periods := make([]float64, len(rows))
	err := s.eachTree(ctx, rows, func(row int, tree *flame.Tree) {
		scale := 1.0
		if shares {
			scale = flame.Share(1, tree.Whole)
		}
		periods[row] = s.samplePeriod(rows[row]) * scale
		for _, function := range tree.Functions() {
			if slot := slots[function.ID]; slot != 0 {
				totals[slot-1][row] = tree.Amount(function.Total).Float() * scale
			}
		}
	})
	// Counting in whole samples has an error of its own, even where all rows happen to agree.
	rounding := math.Pow(stat.Mean(periods, nil), 2) / 12
	spreads := make([]spread, len(changes))
	for i := range spreads {
		mean, variance := stat.MeanVariance(totals[i], nil)
		spreads[i] = spread{mean, max(variance, rounding), float64(len(rows))}
	}
	return spreads, err
}

// welch returns the two-sided p of equal means.
func welch(a, b spread) float64 {
	x, y := a.variance/a.rows, b.variance/b.rows
	if math.Abs(a.mean-b.mean) <= 1e-12*math.Abs(a.mean) {
		return 1
	}
	if x+y == 0 {
		return 0
	}
	freedom := func(x, y float64) float64 { return (x + y) * (x + y) / (x*x/(a.rows-1) + y*y/(b.rows-1)) }
	// A small side whose variance is low by luck must not borrow the large side's freedom.
	nu := min(freedom(x, y), freedom(1/a.rows, 1/b.rows))
	return 2 * distuv.StudentsT{Sigma: 1, Nu: nu}.Survival(math.Abs(a.mean-b.mean)/math.Sqrt(x+y))
}

// discoveries is the Benjamini-Hochberg procedure.
func discoveries(changes []*Change) []*Change {
	sorted := slices.SortedFunc(slices.Values(changes), func(a, b *Change) int { return cmp.Compare(a.P, b.P) })
	for n := len(sorted); n > 0; n-- {
		if sorted[n-1].P <= falseDiscoveries*float64(n)/float64(len(sorted)) {
			return sorted[:n]
		}
	}
	return nil
}
