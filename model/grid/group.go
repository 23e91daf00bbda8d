package grid

import (
	"cmp"
	"slices"
	"strings"

	"flamebook/model"
)

const entriesColumn = "entries"

// groupKey is like "dir1=v2,dir2=host-03". Values are quoted where they could be confused.
func (t *Table) groupKey(row *Row) string {
	terms := make([]string, len(t.groupBy))
	for i, column := range t.groupBy {
		terms[i] = column.Name + "=" + quoteValue(column.value(row).String())
	}
	return strings.Join(terms, ",")
}

// gather puts rows of the sheet into groups, in the order of the cells that they share.
func (t *Table) gather(rows []*Row) []*Row {
	var groups []*Row
	byKey := map[string]*Row{}
	for _, row := range rows {
		key := t.groupKey(row)
		group := byKey[key]
		if group == nil {
			group = &Row{Key: key, Label: t.groupLabel(row)}
			byKey[key], groups = group, append(groups, group)
		}
		group.members, group.Entries = append(group.members, row), append(group.Entries, row.Entries...)
		group.Partial = group.Partial || row.Partial
	}
	slices.SortFunc(groups, func(a, b *Row) (order int) {
		for _, column := range t.groupBy {
			order = cmp.Or(order, column.value(a.members[0]).Compare(column.value(b.members[0])))
		}
		return order
	})
	return groups
}

func (t *Table) groupLabel(row *Row) string {
	words := make([]string, len(t.groupBy))
	for i, column := range t.groupBy {
		value := column.value(row)
		switch value.Kind() {
		case model.Empty:
			words[i] = "(no " + column.Title() + ")"
		case model.Number:
			words[i] = column.Name + " " + value.Human()
		default:
			words[i] = value.Human()
		}
	}
	return strings.Join(words, " · ")
}

// group replaces the table's rows and columns by those of its groups.
func (t *Table) group() error {
	t.Rows = t.gather(t.Rows)
	for i, group := range t.Rows {
		group.index = i
	}
	t.Columns, t.indexes = nil, indexesOf(t.Rows)
	for i, column := range t.sheet.columns {
		if i >= t.sheet.listed && !slices.Contains(t.groupBy, column) {
			continue
		}
		if column.Role != Fact && column.Role != Identity && find(t.Columns, entriesColumn) == nil {
			t.Columns = append(t.Columns, &Column{
				Name: entriesColumn, Role: Tally, Kind: model.Number, unit: model.Count,
				value: func(r *Row) model.Value { return model.NumberValue(model.Whole(int64(len(r.Entries))), model.Count) },
			})
		}
		grouped, err := t.groupColumn(column)
		if err != nil {
			return err
		}
		t.Columns = append(t.Columns, grouped)
	}
	return nil
}

func (t *Table) groupColumn(column *Column) (*Column, error) {
	if column.Role == Identity {
		return column, nil
	}
	values := make([]model.Value, len(t.Rows))
	for i, group := range t.Rows {
		value, err := column.combine(group.members)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	grouped := *column
	grouped.value, grouped.uniformIn = stored(values), nil
	grouped.inferKind(t.Rows)
	return &grouped, nil
}

// Terms returns the filter terms that a cell suggests, equality first. Filters test entries,
// so a group's sums suggest none.
func (t *Table) Terms(row *Row, column *Column) (terms []string) {
	value, operators := column.value(row), []string{"=", "!="}
	switch {
	case column.Role == Score, t.Grouped && (column.Role != Fact || value.Kind() == model.Empty):
		return nil
	case value.Kind() == model.Time, value.Unit() != "":
		operators = append(operators, ">=", "<=")
	}
	for _, operator := range operators {
		terms = append(terms, Term(column.Name, operator, value))
	}
	return terms
}

// Facts returns the columns worth grouping or dividing by: those in which entries differ, but for figures.
func (t *Table) Facts() []*Column {
	return slices.DeleteFunc(slices.Clone(t.sheet.columns), func(c *Column) bool { return c.Role != Fact || c.isUniform(t.kind) || c.isFigure() })
}

// Values returns the distinct cells of one of the Facts, in order, among the entries of
// the working set that have a measure. It gives up and returns nil beyond the given number.
func (t *Table) Values(fact *Column, measure model.MeasureID, most int) []model.Value {
	var values []model.Value
	for _, row := range t.Working {
		for _, member := range row.memberRows() {
			if value := fact.value(member); member.Entries[0].Has(measure) && !slices.Contains(values, value) {
				values = append(values, value)
				if len(values) > most {
					return nil
				}
			}
		}
	}
	slices.SortFunc(values, model.Value.Compare)
	return values
}
