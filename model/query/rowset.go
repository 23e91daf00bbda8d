package query

import (
	"context"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
)

// A rowSet is those of some rows that have a measure.
type rowSet struct {
	lens    model.Lens
	rows    []*grid.Row
	all     []*grid.Row // with those that lack the measure
	entries []*model.Entry
	sum     *lazy[*model.Sum]
	// These count entries: those with the measure, those without it, and of the former, those
	// that were read in part and those that a time window passes over.
	having, lacking, partial, untimed int
}

func newRowSet(lens model.Lens, rows []*grid.Row) *rowSet {
	s := &rowSet{lens: lens, all: rows, rows: compare.Setting{Lens: lens}.Having(rows)}
	s.entries = grid.Entries(s.rows)
	s.sum = newLazy(sumInput{lens, s.entries})
	for _, row := range rows {
		if !row.IsGroup() { // the row knows, and is nearer in memory
			s.count(row.Entries[0], row.Has(lens.Measure), row.Partial)
			continue
		}
		for _, e := range row.Entries {
			s.count(e, e.Has(lens.Measure), e.Partial)
		}
	}
	return s
}

func (s *rowSet) count(e *model.Entry, has, partial bool) {
	if !has {
		s.lacking++
		return
	}
	s.having++
	if partial {
		s.partial++
	}
	if s.lens.Window != (model.Window{}) && !e.Timed() {
		s.untimed++
	}
}

// firstHaving returns a row's first entry that has the measure. There must be one.
func (s *rowSet) firstHaving(row *grid.Row) *model.Entry {
	return row.Entries[slices.IndexFunc(row.Entries, func(e *model.Entry) bool { return e.Has(s.lens.Measure) })]
}

// side returns the rows' stacks, as their sum or their mean.
func (s *rowSet) side(ctx context.Context, mean bool) (flame.Side, error) {
	sum, err := s.sum.get(ctx)
	if mean {
		return flame.Side{Sum: sum, Rows: max(1, len(s.rows))}, err
	}
	return flame.Side{Sum: sum, Rows: 1}, err
}

type sumInput struct {
	lens    model.Lens
	entries []*model.Entry
}

func (in sumInput) compute(ctx context.Context) (*model.Sum, error) {
	return in.lens.SumContext(ctx, in.entries)
}

type workingSetInput struct {
	table *grid.Table
	lens  model.Lens
}

func (in workingSetInput) compute() *rowSet { return newRowSet(in.lens, in.table.Working) }

type currentRowInput struct {
	row  *grid.Row
	lens model.Lens
}

func (in currentRowInput) compute() *rowSet { return newRowSet(in.lens, []*grid.Row{in.row}) }

// valueIn returns a row's value and weight in some stacks.
func valueIn(lens model.Lens, row *grid.Row, stacks model.StackSet) (value, weight float64) {
	for _, e := range row.Entries {
		part := lens.Part(e, stacks)
		value += part.Amount.Float()
		weight += part.Weight
	}
	return value, weight
}
