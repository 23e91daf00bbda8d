// Package grid turns a collection into a working set: its columns, filter language,
// groups and order.
//
// Start with NewSheet, which has a row for every entry. Its Select filters and groups them
// into a Table, whose Working rows are what gets merged or stepped through.
package grid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"flamebook/model"
	"flamebook/model/view"
)

// Row is an entry, or a group of them.
type Row struct {
	Key, Label string
	Entries    []*model.Entry
	Partial    bool

	index   int    // in its sheet, or among its groups
	members []*Row // of a group
}

// IsGroup reports whether the row was made by grouping.
func (r *Row) IsGroup() bool { return r.members != nil }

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
}

func indexesOf(rows []*Row) map[string]int {
	indexes := make(map[string]int, len(rows))
	for _, row := range rows {
		indexes[row.Key] = row.index
	}
	return indexes
}

// NewSheet applies the extract, split and pins of the choices. The lens's measure matters
// only to the pins.
func NewSheet(lens model.Lens, choices view.Rows) (*Sheet, error) {
	return NewSheetContext(context.Background(), lens, choices)
}

// NewSheetContext is NewSheet that can be cancelled.
func NewSheetContext(ctx context.Context, lens model.Lens, choices view.Rows) (*Sheet, error) {
	s, c := &Sheet{lens: lens}, lens.Collection
	entries, facts := c.Entries, slices.Clone(c.Columns)
	if choices.Split != "" {
		if keys := c.LabelKeys(); !slices.Contains(keys, choices.Split) {
			return nil, &ChoiceError{SplitChoice, "", fmt.Errorf("no sample has the label %q%s", choices.Split, Suggestion(choices.Split, keys))}
		}
		entries, facts = split(ctx, c, choices.Split)
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b *model.Entry) int { return model.CompareNatural(a.Key, b.Key) })
	rows := make([]Row, len(entries))
	for i, e := range entries {
		rows[i] = Row{Key: e.Key, Label: e.Label, Entries: entries[i : i+1 : i+1], Partial: e.Partial, index: i}
		s.rows = append(s.rows, &rows[i])
	}
	s.indexes = indexesOf(s.rows)
	s.addFacts(facts)
	if err := s.addExtracted(choices.Extract); err != nil {
		return nil, &ChoiceError{ExtractChoice, "", err}
	}
	s.addTotals(ctx)
	if err := s.addPins(ctx, choices.Pins); err != nil {
		return nil, &ChoiceError{PinsChoice, "", err}
	}
	if err := ctx.Err(); err != nil {
		return nil, err // the steps above have stopped short
	}
	for _, column := range s.columns {
		column.inferKind(s.rows)
	}
	return s, nil
}

func split(ctx context.Context, c *model.Collection, label string) (entries []*model.Entry, facts []string) {
	facts = slices.Clone(c.Columns)
	for _, e := range c.Entries {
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
		if model.StandardRank(name) < 0 && s.lens.Collection.MeasureNamed(name) != model.NoMeasure {
			column.Name = model.LabelColumnPrefix + name
		}
		s.add(column)
	}
}

// CheckExtract reports what is wrong with an expression for making columns from paths.
func CheckExtract(expression string) error {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return fmt.Errorf("extract: %w", err)
	}
	if cmp.Or(pattern.SubexpNames()...) == "" {
		return errors.New(`extract: the expression needs a named group, such as (?P<host>host\d+)`)
	}
	return nil
}

func (s *Sheet) addExtracted(expression string) error {
	if expression == "" {
		return nil
	}
	if err := CheckExtract(expression); err != nil {
		return err
	}
	pattern := regexp.MustCompile(expression)
	matches := make([][]string, len(s.rows))
	for i, row := range s.rows {
		matches[i] = pattern.FindStringSubmatch(row.Entries[0].Value(model.PathColumn).String())
	}
	for group, name := range pattern.SubexpNames() {
		if name == "" {
			continue
		}
		for s.taken(name) || s.lens.Collection.MeasureNamed(name) != model.NoMeasure {
			name = "path." + name
		}
		s.add(&Column{Name: name, asked: true, value: func(r *Row) model.Value {
			if matches[r.index] == nil {
				return model.Value{}
			}
			return model.TextValue(matches[r.index][group])
		}})
	}
	return nil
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
			totals[i], _ = lens.Total(row.Entries[0])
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
