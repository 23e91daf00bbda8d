package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// Answer is a view state worked out for a collection. Its costly parts are methods, which
// compute each once. It stays valid when the engine goes on to other questions.
type Answer struct {
	// State has the measure and the current row filled in.
	State view.State
	compare.Setting
	Table *grid.Table
	// Current is the row that stepping is at, or nil if there is none. It may be ticked off.
	Current *grid.Row

	ctx      context.Context
	redrawn  *redrawn
	selected *grid.Table // Table before scores and sort
	// unstretched is selected with the rows outside the stretch of time.
	unstretched *grid.Table
	working     *rowSet
	moments     *moments
	rate        view.Rate // never AutoRate
	sides
	// results are under the answer's filter, and plain are under that without its pivot.
	results, plain treeResults
	outliers       *lazy[[]compare.Oddity]
	scoresPending  bool
	strayTicks     int
	time           *timeStages
}

// Shown returns the rows behind the flamegraph that have the measure.
func (a *Answer) Shown() []*grid.Row { return a.shown.rows }

// Subject returns the rows that are merged or stepped to, whatever their measures. In a
// comparison that is not stepping, it is the working set.
func (a *Answer) Subject() []*grid.Row {
	switch {
	case a.State.Stepping() && a.Current != nil:
		return []*grid.Row{a.Current}
	case a.showsLatest():
		return a.shown.all
	}
	return a.Table.Working
}

func (a *Answer) showsLatest() bool {
	return a.State.Latest && a.State.Mode == view.Merge && (a.moments.mostSummed > 0 || a.State.Objects != view.AllObjects)
}

// PerSecond reports whether the figures are divided by the durations of their runs.
func (a *Answer) PerSecond() bool {
	return a.rate == view.PerSecond && len(a.working.rows) > 0 && a.Lens.Nature(a.working.firstHaving(a.working.rows[0])) == model.Flow
}

// Observed says what one observation of a comparison is, and by which columns they are paired.
func (a *Answer) Observed() (per view.Per, pairedBy []string) {
	switch {
	case a.plan == nil:
		return view.AutoPer, nil
	case a.plan.perRun:
		return view.PerRun, a.plan.by
	}
	return view.PerRow, a.plan.by
}

// Base returns the rows of the baseline that have the measure, or nil outside compare mode.
func (a *Answer) Base() []*grid.Row {
	if a.base == nil {
		return nil
	}
	return a.base.rows
}

// Comparing reports whether there are two sides.
func (a *Answer) Comparing() bool { return a.base != nil }

// Vacancy returns why there is nothing to make a flamegraph of, or nil.
func (a *Answer) Vacancy() error {
	switch measure := a.State.Measure; {
	case len(a.Table.Rows) == 0:
		return errors.New("no entry matches the filter")
	case len(a.Table.Working) == 0 && (!a.State.Stepping() || a.Current == nil):
		return errors.New("every entry is ticked off")
	case a.whyNoObjects() != nil:
		return a.whyNoObjects()
	case a.Lens.Measure == model.NoMeasure:
		return errors.New("no entry has any measure")
	case a.base != nil && a.plan.narrowed == toOneSide && len(a.base.rows)+len(a.shown.rows) > 0:
		return nil
	case len(a.shown.rows) == 0 && a.State.Stepping():
		return fmt.Errorf("%s has no %s", a.Current.Label, measure)
	case len(a.working.rows) == 0 && a.rate == view.PerSecond && a.recordedSomewhere():
		return fmt.Errorf("no entry with %s says how long it ran, so there is no figure per second", measure)
	case len(a.working.rows) == 0 && a.State.Delta && a.recordedSomewhere():
		return fmt.Errorf("no entry with %s has an earlier one in its series, so there is no increase to show", measure)
	case len(a.working.rows) == 0:
		return fmt.Errorf("no entry of the working set has %s", measure)
	case a.base != nil && len(a.base.rows) == 0 && a.plan.narrowed == toNamesakes:
		return nil // all of it is new
	case a.base != nil && len(a.base.rows) == 0 && a.State.Baseline.Moment != "":
		return fmt.Errorf("no two entries with %s are moments of one series", measure)
	case a.base != nil && len(a.base.rows) == 0:
		return fmt.Errorf("the baseline holds no entry with %s", measure)
	case len(a.shown.rows) == 0:
		return fmt.Errorf("every entry with %s is in the baseline, so there is nothing to compare it with", measure)
	}
	return nil
}

// recordedSomewhere reports whether the working set had the measure before a delta or rate was taken.
func (a *Answer) recordedSomewhere() bool {
	had := func(e *model.Entry) bool { return e.Has(a.Lens.Measure) }
	return slices.ContainsFunc(grid.Entries(a.Table.Working), func(e *model.Entry) bool {
		return slices.ContainsFunc(a.Lens.Collection.RunOf(e).Entries, had)
	})
}

// Unpivoted returns the same answer as it is outside the sandwich view.
func (a *Answer) Unpivoted() *Answer {
	plain := *a
	plain.State.View, plain.State.Pivot = view.TopDown, ""
	plain.Filter, plain.results = a.plain.filter, a.plain
	return &plain
}

func (a *Answer) stacks() stacksInput {
	if a.Comparing() {
		return stacksInput{sides: a.sides, mean: true, shares: a.State.Shares}
	}
	return stacksInput{sides: a.sides, mean: a.State.Mean}
}

// Input returns the summed stacks behind the flamegraph, before frame filters.
func (a *Answer) Input() (flame.Input, error) {
	if err := a.Vacancy(); err != nil {
		return flame.Input{}, err
	}
	return a.stacks().compute(a.ctx)
}

// Tree returns the call tree that is shown. In a sandwich that is the lower half.
func (a *Answer) Tree() (*flame.Tree, error) {
	if err := a.Vacancy(); err != nil {
		return nil, err
	}
	return a.results.below.tree.get(a.ctx)
}

// Top returns every function of the shown tree, the largest self value first.
func (a *Answer) Top() ([]flame.Function, *flame.Tree, error) {
	tree, err := a.Tree()
	if err != nil {
		return nil, nil, err
	}
	return bySelf(a.Lens.Collection, tree.Functions()), tree, nil
}

// Diff compares the two sides of compare mode.
func (a *Answer) Diff() (*compare.Diff, error) {
	if err := a.Vacancy(); err != nil {
		return nil, err
	}
	if !a.Comparing() {
		return nil, errors.New("there is no baseline to compare with")
	}
	return a.results.diff.get(a.ctx)
}

// Outliers ranks the rows of the working set, the most unusual first. A pivot is a way to
// look at stacks and no filter, so it has no say in the scores.
func (a *Answer) Outliers() ([]compare.Oddity, error) { return a.outliers.get(a.ctx) }

// ChangeUnit is that of the figures of a comparison: the measure's, or percent where shares are compared.
func (a *Answer) ChangeUnit() string {
	if a.Comparing() && a.State.Shares {
		return model.Percent
	}
	return a.Lens.Unit()
}
