// Package query is the one function from a collection and a view state to what is shown.
// The command line and the exports read an Answer; the window draws a Screen.
package query

import (
	"context"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// Engine answers questions, and keeps the parts of its last answer for the next. The zero
// value is ready. One goroutine at a time may use it and its answers.
type Engine struct {
	sheet    memo[sheetKey, *grid.Sheet]
	selected memo[madeFrom[*grid.Sheet], *grid.Table]
	strays   memo[*grid.Table, int]
	having   memo[rowsKey, *side]
	oddities memo[filteredRowsKey, []compare.Oddity]
	scored   memo[filteredRowsKey, *grid.Table]
	sorted   memo[madeFrom[*grid.Table], *grid.Table]
	current  memo[rowKey, *side]
	sides    memo[sidesKey, [2]*side]
	// A sandwich needs trees with its pivot for the flamegraph, and without for the panels.
	plain, pivoted trees

	screen screenParts
}

type sheetKey struct {
	lens    model.Lens
	choices string
}

// rowsKey stands for a working set, in whatever order.
type rowsKey struct {
	selected *grid.Table
	lens     model.Lens
}

type filteredRowsKey struct {
	rowsKey
	filter *flame.Filter
}

// Answer is a view state worked out for a collection. Its costly parts are methods.
type Answer struct {
	// State has the measure and the current row filled in.
	State view.State
	compare.Setting
	Table *grid.Table
	// Current is the row that stepping is at, or nil if there is none. It may be ticked off.
	Current *grid.Row

	engine  *Engine
	ctx     context.Context
	rows    rowsKey
	trees   *trees
	working *side
	shown   *side
	base    *side // nil outside compare mode
}

// Ask works out the working set and what of it is shown. A choice that does not fit the
// collection gives a *UsageError.
func (e *Engine) Ask(ctx context.Context, c *model.Collection, state view.State) (*Answer, error) {
	a := &Answer{State: state, engine: e, ctx: ctx}
	for _, step := range []func() error{
		func() error { return a.focus(c) }, a.selectRows, a.compileFilter, a.order, a.chooseSides,
	} {
		if err := step(); err != nil {
			return nil, asUsage(err)
		}
	}
	return a, nil
}

// focus sets the lens.
func (a *Answer) focus(c *model.Collection) error {
	window, err := model.ParseWindow(a.State.From, a.State.Until)
	if err != nil {
		return &UsageError{err, func(s *view.State) { s.From, s.Until = "", "" }}
	}
	a.Lens = model.Lens{Collection: c, Measure: c.MeasureNamed(a.State.Measure), Window: window}
	if a.State.Measure != "" {
		return a.checkMeasure()
	}
	a.Lens.Measure = commonDefault(c, c.Entries, model.NoMeasure)
	if err := a.selectRows(); err != nil {
		return err
	}
	if a.Lens.Measure = commonDefault(c, grid.Entries(a.Table.Working), a.Lens.Measure); a.Lens.Measure != model.NoMeasure {
		a.State.Measure = c.Measures[a.Lens.Measure].Name
	}
	return nil
}

func (a *Answer) checkMeasure() error {
	if a.Lens.Measure != model.NoMeasure {
		return nil
	}
	var names []string
	for _, measure := range a.Lens.Collection.Measures {
		names = append(names, measure.Name)
	}
	err := fmt.Errorf("unknown measure %q%s", a.State.Measure, grid.Suggestion(a.State.Measure, names))
	return &UsageError{err, func(s *view.State) { s.Measure = "" }}
}

// commonDefault returns the default of most entries. Of several, it takes the first in the collection.
func commonDefault(c *model.Collection, entries []*model.Entry, fallback model.MeasureID) model.MeasureID {
	votes := make([]int, len(c.Measures)+1)
	for _, e := range entries {
		if e.Default != model.NoMeasure {
			votes[e.Default]++
		}
	}
	if most := slices.Max(votes); most > 0 {
		return model.MeasureID(slices.Index(votes, most))
	}
	return fallback
}

func (a *Answer) selectRows() error {
	e, choices, lens := a.engine, a.State.Rows, a.Lens
	if len(choices.Pins) == 0 {
		lens.Measure = model.NoMeasure
	}
	sheet, err := e.sheet.try(sheetKey{lens, fmt.Sprintf("%q%q%v", choices.Extract, choices.Split, choices.Pins)},
		func() (*grid.Sheet, error) { return grid.NewSheet(lens, choices) })
	if err != nil {
		return err
	}
	a.Table, err = e.selected.try(
		madeFrom[*grid.Sheet]{sheet, fmt.Sprintf("%q%q%q%q", choices.Where, choices.Entries, choices.TickedOff, choices.GroupBy)},
		func() (*grid.Table, error) { return sheet.Select(choices) })
	if err != nil {
		return err
	}
	a.rows = rowsKey{a.Table, a.Lens}
	a.working = e.having.get(a.rows, func() *side { return a.side(a.Table.Working) })
	return nil
}

func (a *Answer) compileFilter() (err error) {
	if a.trees = &a.engine.plain; a.State.View == view.Sandwich {
		a.trees = &a.engine.pivoted
	} else {
		a.engine.pivoted = trees{}
	}
	a.Filter, err = a.trees.compile(a.Lens.Collection, a.State.Frames)
	return err
}

// Unpivoted returns the same answer as it is outside the sandwich view.
func (a *Answer) Unpivoted() *Answer {
	plain := *a
	plain.State.View, plain.State.Pivot, plain.trees = view.TopDown, "", &a.engine.plain
	plain.Filter, _ = plain.trees.compile(a.Lens.Collection, plain.State.Frames) // it compiled with the pivot
	return &plain
}

// Outliers ranks the rows of the working set, the most unusual first.
func (a *Answer) Outliers() ([]compare.Oddity, error) {
	return a.engine.oddities.try(filteredRowsKey{a.rows, a.Filter}, func() ([]compare.Oddity, error) {
		return a.Setting.Outliers(a.ctx, a.working.rows)
	})
}

// order scores and sorts the rows, and finds the current one.
func (a *Answer) order() (err error) {
	if column, _ := view.SortColumn(a.State.Sort); a.State.Unusual || column == grid.UnusualColumn && a.Table.Column(column) == nil {
		a.State.Unusual = true
		if a.Table, err = a.Unpivoted().scoredTable(); err != nil {
			return err
		}
	}
	unsorted := a.Table
	a.Table, err = a.engine.sorted.try(madeFrom[*grid.Table]{unsorted, a.State.Sort},
		func() (*grid.Table, error) { return unsorted.Sorted(a.State.Sort) })
	if err != nil {
		return err
	}
	if index := a.Table.Index(a.State.Current); index >= 0 {
		a.Current = a.Table.Rows[index]
	} else if working := a.Table.Working; len(working) > 0 {
		a.Current = working[max(0, min(a.State.Position, len(working)-1))]
	}
	// Until the first step there is no current row to keep through a sort.
	if a.Current != nil && (a.State.Current != "" || a.State.Stepping()) {
		a.State.Current = a.Current.Key
		a.State.Position, _ = a.Table.Position(a.Current.Key)
	}
	return nil
}

func (a *Answer) scoredTable() (*grid.Table, error) {
	return a.engine.scored.try(filteredRowsKey{a.rows, a.Filter}, func() (*grid.Table, error) {
		oddities, err := a.Outliers()
		scores := make(map[string]float64, len(oddities))
		for _, oddity := range oddities {
			scores[oddity.Row.Key] = oddity.Score
		}
		return a.Table.WithScores(scores), err
	})
}
