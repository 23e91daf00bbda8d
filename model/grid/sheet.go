// Package grid turns a collection into a working set: its columns, filter language,
// groups and order.
//
// Start with NewSheet, which has a row for every entry. Its Select filters and groups them
// into a Table, whose Working rows are what gets merged or stepped through.
package grid

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"flamebook/model"
	"flamebook/model/internal/factor"
	"flamebook/model/view"
)

// Row is an entry, or a group of them.
type Row struct {
	Key, Label string
	Entries    []*model.Entry
	Partial    bool

	index   int           // in its sheet, or among its groups
	members []*Row        // of a group
	moment  factor.Moment // of a row of the sheet
	// These repeat what the entry of a sheet's row says, so that a new filter need not visit it.
	kind       string
	has, lacks uint32 // a bit for each of the first 32 measures
}

// Has reports whether any of the row's entries has a measure.
func (r *Row) Has(measure model.MeasureID) bool {
	if bit := uint32(1) << uint(measure); (r.has|r.lacks)&bit != 0 {
		return r.has&bit != 0
	}
	return slices.ContainsFunc(r.Entries, func(e *model.Entry) bool { return e.Has(measure) })
}

// IsGroup reports whether the row was made by grouping.
func (r *Row) IsGroup() bool { return r.members != nil }

// Moment returns the place in its series of one of the entries of a table's row. It is for the
// other packages of the model, and quicker than asking the layout.
func (r *Row) Moment(entry int) factor.Moment {
	if r.IsGroup() {
		return r.members[entry].moment
	}
	return r.moment
}

// memberRows returns a group's rows, or the row itself.
func (r *Row) memberRows() []*Row {
	if r.members == nil {
		return []*Row{r}
	}
	return r.members
}

// Entries returns all the entries of some rows.
func Entries(rows []*Row) []*model.Entry {
	entries := make([]*model.Entry, 0, len(rows))
	for _, row := range rows {
		entries = append(entries, row.Entries...)
	}
	return entries
}

// Sheet is every row of a collection in natural order, before any filter. It never changes.
type Sheet struct {
	lens    model.Lens
	rows    []*Row
	columns []*Column
	indexes map[string]int // by key
	layout  *factor.Layout
	kinds   []string
	// version and host are the columns with those roles, or nil.
	version, host *Column
	clusterName   string
	// listed counts the columns before the periods.
	listed int
}

func indexesOf(rows []*Row) map[string]int {
	indexes := make(map[string]int, len(rows))
	for _, row := range rows {
		indexes[row.Key] = row.index
	}
	return indexes
}

// NewSheet applies the choices that make rows and columns: delta, rate, split, extract, pins,
// cluster and renames. The lens's measure matters only to the pins.
func NewSheet(lens model.Lens, choices view.Rows) (*Sheet, error) {
	return NewSheetContext(context.Background(), lens, choices)
}

// NewSheetContext is NewSheet that can be cancelled.
func NewSheetContext(ctx context.Context, lens model.Lens, choices view.Rows) (*Sheet, error) {
	c := lens.Collection
	extracted, err := extractedFacts(choices.Extract)
	if err != nil {
		return nil, &ChoiceError{ExtractChoice, "", err}
	}
	s := &Sheet{lens: lens, layout: factor.Guess(c, extracted)}
	entries, facts := s.derivedEntries(ctx, choices), slices.Clone(c.Columns)
	if choices.Split != "" {
		if keys := c.LabelKeys(); !slices.Contains(keys, choices.Split) {
			return nil, &ChoiceError{SplitChoice, "", fmt.Errorf("no sample has the label %q%s", choices.Split, Suggestion(choices.Split, keys))}
		}
		entries, facts = split(ctx, c, entries, choices.Split)
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b *model.Entry) int { return model.CompareNatural(a.Key, b.Key) })
	rows := make([]Row, len(entries))
	for i, e := range entries {
		rows[i] = Row{Key: e.Key, Label: e.Label, Entries: entries[i : i+1 : i+1], Partial: e.Partial, index: i, moment: s.layout.MomentOf(e), kind: e.Kind()}
		s.rows = append(s.rows, &rows[i])
	}
	s.indexes = indexesOf(s.rows)
	s.addFacts(facts)
	s.addExtracted(extracted)
	s.addTotals(ctx)
	if err := s.addPins(ctx, choices.Pins); err != nil {
		return nil, &ChoiceError{PinsChoice, "", err}
	}
	if err := ctx.Err(); err != nil {
		return nil, err // the steps above have stopped short
	}
	s.addGuessed()
	if err := s.addCluster(ctx, choices.Cluster); err != nil {
		return nil, err
	}
	s.addPeriods()
	s.rename(choices.Renames)
	for _, column := range s.columns {
		column.inferKind(s.rows)
	}
	s.findKinds()
	return s, nil
}

func (s *Sheet) derivedEntries(ctx context.Context, choices view.Rows) []*model.Entry {
	c := s.lens.Collection
	entries := slices.Clone(c.Entries)
	for i := 0; i < len(entries) && ctx.Err() == nil; i++ {
		if choices.Delta {
			entries[i] = c.Delta(entries[i], s.layout.Previous(entries[i]))
		}
		if choices.Rate == view.PerSecond {
			entries[i] = s.lens.PerSecond(entries[i])
		}
	}
	return entries
}

func split(ctx context.Context, c *model.Collection, wholes []*model.Entry, label string) (entries []*model.Entry, facts []string) {
	facts = slices.Clone(c.Columns)
	for _, e := range wholes {
		if ctx.Err() != nil {
			break
		}
		entries = append(entries, c.Split(e, label)...)
	}
	for _, name := range []string{label, model.LabelColumnPrefix + label} {
		has := func(e *model.Entry) bool { return e.Value(name).Kind() != model.Empty }
		if !slices.Contains(facts, name) && slices.ContainsFunc(entries, has) {
			facts = append(facts, name)
		}
	}
	return entries, facts
}

func (s *Sheet) add(column *Column) { s.columns = append(s.columns, column) }

func (s *Sheet) taken(name string) bool { return find(s.columns, name) != nil }

// addFacts puts the standard columns first. Any other gives way to a measure of its name.
func (s *Sheet) addFacts(names []string) {
	s.add(&Column{Name: model.EntryColumn, Role: Identity, value: func(r *Row) model.Value { return model.TextValue(r.Label) }})
	s.add(&Column{Name: model.KeyColumn, Role: Identity, value: func(r *Row) model.Value { return model.TextValue(r.Key) }})
	rank := func(name string) uint { return uint(model.StandardRank(name)) } // -1 comes last
	slices.SortStableFunc(names, func(a, b string) int {
		if rank(a) == rank(b) && model.StandardRank(a) >= 0 {
			return model.CompareNatural(a, b)
		}
		return cmp.Compare(rank(a), rank(b))
	})
	for _, name := range names {
		column := &Column{Name: name, value: func(r *Row) model.Value { return r.Entries[0].Value(name) }}
		column.coded = sync.OnceValue(func() *codedCells { return codeCells(s.rows, column.value) })
		if model.StandardRank(name) < 0 && s.lens.Collection.MeasureNamed(name) != model.NoMeasure {
			column.Name = model.LabelColumnPrefix + name
		}
		s.add(column)
	}
}

const dumpsColumn = "dumps"

func (s *Sheet) addTotals(ctx context.Context) {
	dumps := func(r *Row) model.Value {
		count, has := s.lens.Dumps(r.Entries[0])
		return numberIf(has, model.Whole(int64(count)), model.Count)
	}
	if !s.taken(dumpsColumn) && slices.ContainsFunc(s.rows, func(r *Row) bool { return dumps(r).Kind() != model.Empty }) {
		s.add(&Column{Name: dumpsColumn, Role: Tally, value: dumps})
	}
	for id, measure := range s.lens.Collection.Measures {
		if ctx.Err() != nil {
			return
		}
		// Filters and sorts read totals from one slice, and not by way of each entry.
		lens, totals := s.lens.With(model.MeasureID(id)), make([]model.Amount, len(s.rows))
		for i, row := range s.rows {
			total, has := lens.Total(row.Entries[0])
			totals[i] = total
			if has {
				row.has |= 1 << id
			} else {
				row.lacks |= 1 << id
			}
		}
		column := &Column{Name: measure.Name, Role: Total, Measure: measure.Name, value: func(r *Row) model.Value {
			return numberIf(totals[r.index] != model.Amount{}, totals[r.index], measure.Unit)
		}}
		for s.taken(column.Name) {
			column.Name = "total." + column.Name
		}
		s.add(column)
	}
}

func numberIf(has bool, amount model.Amount, unit string) model.Value {
	if !has {
		return model.Value{}
	}
	return model.NumberValue(amount, unit)
}
