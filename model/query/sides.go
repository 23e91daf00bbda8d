package query

import (
	"errors"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// side is some rows that have the measure, and their sum once it was asked for.
type side struct {
	rows []*grid.Row
	// lacking counts the rows that were left out for want of the measure.
	lacking int
	partial int
	sum     *model.Sum
}

func (a *Answer) side(rows []*grid.Row) *side {
	s := &side{rows: a.Having(rows)}
	s.lacking = len(rows) - len(s.rows)
	for _, row := range s.rows {
		if row.Partial {
			s.partial++
		}
	}
	return s
}

func (s *side) input(lens model.Lens, mean bool) (side flame.Side, err error) {
	if s.sum == nil {
		if s.sum, err = lens.Sum(grid.Entries(s.rows)); err != nil {
			return side, err
		}
	}
	if side = (flame.Side{Sum: s.sum, Rows: 1}); mean {
		side.Rows = len(s.rows)
	}
	return side, nil
}

type rowKey struct {
	row  *grid.Row
	lens model.Lens
}

type sidesKey struct {
	rowsKey
	baseline view.Baseline
	without  *grid.Row
}

func (a *Answer) chooseSides() error {
	e, baseline := a.engine, a.State.Baseline
	if a.shown = a.working; a.State.Mode == view.Compare {
		key := sidesKey{rowsKey: a.rows, baseline: baseline}
		if baseline.IsRest() {
			key.without = a.Current
		}
		sides, err := e.sides.try(key, a.divide)
		if err != nil {
			return &UsageError{fmt.Errorf("baseline: %w", err), func(s *view.State) { s.Mode, s.Baseline = view.Merge, view.Baseline{} }}
		}
		a.base, a.shown = sides[0], sides[1]
	}
	if a.State.Stepping() && a.Current != nil {
		if a.base != nil {
			a.shown = a.side(a.Current.Members())
		} else {
			a.shown = e.current.get(rowKey{a.Current, a.Lens}, func() *side { return a.side([]*grid.Row{a.Current}) })
		}
	}
	return nil
}

// divide returns the baseline and the other rows. Where one group stands alone on a side,
// both sides are counted in entries, so that there is something to test across.
func (a *Answer) divide() (sides [2]*side, err error) {
	var base, rest []*grid.Row
	others := func(key string) []*grid.Row {
		return slices.DeleteFunc(slices.Clone(a.rows.selected.Working), func(r *grid.Row) bool { return r.Key == key })
	}
	switch baseline := a.State.Baseline; {
	case baseline.Where != "":
		base, rest, err = a.rows.selected.Divide(baseline.Where)
	case baseline.Row != "":
		// A pinned row stays the baseline when the filter moves on.
		var pinned *grid.Table
		if pinned, err = a.engine.sheet.value.Select(view.Rows{Entries: []string{baseline.Row}, GroupBy: a.State.GroupBy}); err == nil {
			base, rest = pinned.Rows, others(baseline.Row)
		}
		if index := a.Table.Index(baseline.Row); index >= 0 {
			base = a.Table.Rows[index : index+1]
		}
	case a.Current != nil:
		base = others(a.Current.Key)
	}
	if len(base) == 1 || len(rest) == 1 || a.State.Stepping() {
		base, rest = members(base), members(rest)
	}
	return [2]*side{a.side(base), a.side(rest)}, err
}

func members(rows []*grid.Row) (all []*grid.Row) {
	for _, row := range rows {
		all = append(all, row.Members()...)
	}
	return all
}

// Shown returns the rows behind the flamegraph that have the measure.
func (a *Answer) Shown() []*grid.Row { return a.shown.rows }

// Subject returns the current row while stepping, and else the working set, whatever their measures.
func (a *Answer) Subject() []*grid.Row {
	if a.State.Stepping() && a.Current != nil {
		return []*grid.Row{a.Current}
	}
	return a.Table.Working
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
	case a.Lens.Measure == model.NoMeasure:
		return errors.New("no entry has any measure")
	case len(a.shown.rows) == 0 && a.State.Stepping():
		return fmt.Errorf("%s has no %s", a.Current.Label, measure)
	case len(a.working.rows) == 0:
		return fmt.Errorf("no entry of the working set has %s", measure)
	case a.base != nil && len(a.base.rows) == 0:
		return fmt.Errorf("the baseline holds no entry with %s", measure)
	case len(a.shown.rows) == 0:
		return fmt.Errorf("every entry with %s is in the baseline, so there is nothing to compare it with", measure)
	}
	return nil
}
