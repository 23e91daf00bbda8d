package query

import (
	"errors"
	"fmt"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// side is some rows that have the measure, and their sum once it was asked for.
type side struct {
	rows []*grid.Row
	// These count entries: those that the rows hold with the measure, those without it, and of
	// the former, those that were read in part and those that a time window passes over.
	entries, lacking, partial, untimed int
	sum                                *model.Sum
}

func (a *Answer) side(rows []*grid.Row) *side {
	s := &side{rows: a.Having(rows)}
	for _, e := range grid.Entries(rows) {
		if !e.Has(a.Lens.Measure) {
			s.lacking++
			continue
		}
		if s.entries++; e.Partial {
			s.partial++
		}
		if a.Lens.Window != (model.Window{}) && !e.Timed() {
			s.untimed++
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
	current  *grid.Row // while stepping
}

func (a *Answer) chooseSides() error {
	e, key := a.engine, sidesKey{rowsKey: a.rows, baseline: a.State.Baseline}
	if a.State.Stepping() {
		key.current = a.Current
	}
	switch a.shown = a.working; {
	case a.State.Mode == view.Compare:
		sides, err := e.sides.try(key, func() ([2]*side, error) { return a.divide(key.current) })
		if err != nil {
			return &UsageError{fmt.Errorf("baseline: %w", err), func(s *view.State) { s.Mode, s.Baseline = view.Merge, view.Baseline{} }}
		}
		a.base, a.shown = sides[0], sides[1]
	case key.current != nil:
		a.shown = e.current.get(rowKey{a.Current, a.Lens}, func() *side { return a.side(a.Subject()) })
	}
	return nil
}

// divide returns the baseline and what is compared with it. The sides are counted in groups
// if each has several, and else in whole entries: the parts of one are not independent.
func (a *Answer) divide(current *grid.Row) (sides [2]*side, err error) {
	table := a.rows.selected
	base, rest := table.Working, table.Working
	switch baseline := a.State.Baseline; {
	case baseline.Where != "":
		base, rest, err = table.Divide(baseline.Where)
	case baseline.Row != "":
		base, err = a.pinned(baseline.Row)
		rest = table.Without(rest, base)
	}
	if current != nil {
		rest = []*grid.Row{current}
		if others := table.Without(base, rest); len(others) > 0 || a.State.Baseline.IsRest() {
			base = others
		}
	}
	if !table.Grouped || len(base) == 1 || len(rest) == 1 {
		base, rest = grid.Wholes(base), grid.Wholes(rest)
	}
	return [2]*side{a.side(base), a.side(rest)}, err
}

// pinned finds a row even if the filter has moved on.
func (a *Answer) pinned(key string) ([]*grid.Row, error) {
	if index := a.Table.Index(key); index >= 0 {
		return a.Table.Rows[index : index+1], nil
	}
	found, err := a.engine.sheet.value.Select(view.Rows{Entries: []string{key}, GroupBy: a.State.GroupBy})
	if err != nil {
		return nil, err
	}
	return found.Rows, nil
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
