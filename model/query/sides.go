package query

import (
	"context"
	"fmt"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// sides are the rows behind the flamegraph.
type sides struct {
	shown *rowSet
	base  *rowSet // nil outside compare mode
}

func (r *rowStages) chooseSides(ctx context.Context, sheet *grid.Sheet, a *Answer) (sides, error) {
	var current *grid.Row
	if a.State.Stepping() {
		current = a.Current
	}
	switch {
	case a.State.Mode == view.Compare:
		return r.compared.get(ctx, comparedInput{sheet, a.selected, a.Lens, a.State.GroupBy, a.State.Baseline, current})
	case current != nil:
		return sides{shown: r.current.get(currentRowInput{current, a.Lens})}, nil
	}
	return sides{shown: a.working}, nil
}

type comparedInput struct {
	sheet    *grid.Sheet
	table    *grid.Table
	lens     model.Lens
	groupBy  []string
	baseline view.Baseline
	current  *grid.Row // nil unless stepping
}

// compute counts the sides in groups if each has several, and else in whole entries: the
// parts of one are not independent.
func (in comparedInput) compute(context.Context) (sides, error) {
	base, rest, err := in.divide()
	if err != nil {
		return sides{}, &UsageError{fmt.Errorf("baseline: %w", err), func(s *view.State) { s.Mode, s.Baseline = view.Merge, view.Baseline{} }}
	}
	if in.current != nil {
		rest = []*grid.Row{in.current}
		if others := in.table.Without(base, rest); len(others) > 0 || in.baseline.IsRest() {
			base = others
		}
	}
	if !in.table.Grouped || len(base) == 1 || len(rest) == 1 {
		base, rest = grid.Wholes(base), grid.Wholes(rest)
	}
	return sides{shown: newRowSet(in.lens, rest), base: newRowSet(in.lens, base)}, nil
}

// divide returns the baseline, and the rest of the working set.
func (in comparedInput) divide() (base, rest []*grid.Row, err error) {
	switch {
	case in.baseline.Where != "":
		return in.table.Divide(in.baseline.Where)
	case in.baseline.Row != "":
		base, err = in.pinnedRow()
		return base, in.table.Without(in.table.Working, base), err
	}
	return in.table.Working, in.table.Working, nil
}

// pinnedRow finds the baseline's row even if the filter has moved on.
func (in comparedInput) pinnedRow() ([]*grid.Row, error) {
	if index := in.table.Index(in.baseline.Row); index >= 0 {
		return in.table.Rows[index : index+1], nil
	}
	found, err := in.sheet.Select(view.Rows{Entries: []string{in.baseline.Row}, GroupBy: in.groupBy})
	if err != nil {
		return nil, err
	}
	return found.Rows, nil
}
