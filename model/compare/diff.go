package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/stats"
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
	// FewestRows is how many observations each side needs for a test.
	FewestRows = 3
	// A function is tested if it has alwaysTested of either side. A smaller one needs fewestSamples
	// on both sides together, and smallestTested of a side, which bounds the work for exact values.
	alwaysTested   = 0.005
	fewestSamples  = 20
	smallestTested = 0.0001
)

// Change is one function on both sides.
type Change struct {
	flame.Function
	// Base and New are its mean total for one observation, or its percentage of each side.
	Base, New float64
	// P is NaN when no test was made.
	P       float64
	Verdict Verdict
	// Error is the standard error of a tested change, as a part of the function's size.
	Error float64
}

// Diff is the comparison of two sets of rows.
type Diff struct {
	// Changes has the real ones first, and the larger before the smaller.
	Changes []Change
	// Total is the change of all that passes the frame filters.
	Total Change
	// Tested is false if a side has too few observations.
	Tested bool

	verdicts map[model.FunctionID]Verdict
}

// Verdict returns that of one function.
func (d *Diff) Verdict(function model.FunctionID) Verdict {
	return cmp.Or(d.verdicts[function], Untested)
}

// Regressed reports whether it is really up by more than a fraction of its base.
func (c Change) Regressed(fraction float64) bool {
	return c.Verdict == Up && c.New-c.Base > fraction*math.Abs(c.Base)
}

// Regressions returns the functions that are really up by more than a fraction of their base.
func (d *Diff) Regressions(fraction float64) []Change {
	return slices.DeleteFunc(slices.Clone(d.Changes), func(c Change) bool { return !c.Regressed(fraction) })
}

// Diff is Compare for rows that are independent of each other.
func (s Setting) Diff(ctx context.Context, tree *flame.Tree, base, shown []*grid.Row, shares bool) (*Diff, error) {
	independent := func(rows []*grid.Row) []Observation {
		observations := make([]Observation, len(rows))
		for i, row := range rows {
			observations[i].Entries = row.Entries
		}
		return observations
	}
	return s.Compare(ctx, tree, Design{Strata: []Stratum{{independent(base), independent(shown)}}, Shares: shares})
}

// Compare tests the total, and each function that has enough samples, by a moderated t-test with
// the Benjamini-Hochberg correction. The tree holds the means of the same two sides.
func (s Setting) Compare(ctx context.Context, tree *flame.Tree, design Design) (*Diff, error) {
	untested := func(function flame.Function) Change {
		base, shown := tree.Sides(function.Figures, design.Shares)
		return Change{Function: function, Base: base, New: shown * cmp.Or(design.Scale, 1), P: math.NaN(), Verdict: Untested}
	}
	functions := tree.Functions()
	d := &Diff{Changes: make([]Change, len(functions)), Total: untested(flame.Function{Figures: tree.Root()}), verdicts: map[model.FunctionID]Verdict{}}
	for i, function := range functions {
		d.Changes[i] = untested(function)
	}
	switch {
	case design.AssumeExact:
		d.takeAtFaceValue()
	case design.Testable():
		if err := s.test(ctx, d, tree, design); err != nil {
			return nil, err
		}
	}
	for _, change := range d.Changes {
		if change.Verdict != Untested {
			d.verdicts[change.ID] = change.Verdict
		}
	}
	slices.SortFunc(d.Changes, s.realAndLargeFirst)
	return d, nil
}

func (s Setting) realAndLargeFirst(a, b Change) int {
	switch {
	case a.Verdict.Real() && !b.Verdict.Real():
		return -1
	case b.Verdict.Real() && !a.Verdict.Real():
		return 1
	}
	if order := cmp.Or(cmp.Compare(math.Abs(b.New-b.Base), math.Abs(a.New-a.Base)), cmp.Compare(a.Depth, b.Depth)); order != 0 {
		return order
	}
	return s.Lens.Collection.CompareFunctions(a.ID, b.ID)
}

// direction is Noise where the two sides differ by no more than floats round.
func (c Change) direction() Verdict {
	switch {
	case math.Abs(c.New-c.Base) <= 1e-12*math.Abs(c.Base):
		return Noise
	case c.New > c.Base:
		return Up
	}
	return Down
}

func (d *Diff) takeAtFaceValue() {
	d.Tested, d.Total.Verdict = true, d.Total.direction()
	for i := range d.Changes {
		d.Changes[i].Verdict = d.Changes[i].direction()
	}
}

func (s Setting) test(ctx context.Context, d *Diff, tree *flame.Tree, design Design) error {
	d.Tested = true
	tested := s.testable(d, tree, design)
	estimates, err := s.estimate(ctx, design, tested)
	if err != nil {
		return err
	}
	ps := make([]float64, len(tested))
	for i, change := range tested {
		ps[i] = estimates[i].p()
		// The test must point the same way as the figures that are shown.
		if estimates[i].difference*(change.New-change.Base) <= 0 || change.direction() == Noise {
			ps[i] = 1
		}
	}
	cutoff := stats.Cutoff(ps, stats.FalseDiscoveries)
	for i, change := range tested {
		change.P, change.Verdict, change.Error = ps[i], Noise, flame.Share(math.Sqrt(estimates[i].Value), estimates[i].mean)
		if change.P <= cutoff {
			change.Verdict = change.direction()
		}
	}
	return nil
}

// testable returns the total, and then the functions that have enough samples.
func (s Setting) testable(d *Diff, tree *flame.Tree, design Design) []*Change {
	base, shown := design.entries()
	baseCount, shownCount := design.Counts()
	period := s.observer().Period(slices.Concat(base, shown))
	tested := []*Change{&d.Total}
	for i := range d.Changes {
		x, y := tree.Sides(d.Changes[i].Figures, false)
		x, y = math.Abs(x), math.Abs(y)
		share := max(flame.Share(x, tree.BaseKept), flame.Share(y, tree.Kept))
		enoughSamples := x*float64(baseCount)+y*float64(shownCount) >= fewestSamples*period
		if share > alwaysTested || share > smallestTested && enoughSamples {
			tested = append(tested, &d.Changes[i])
		}
	}
	return tested
}
