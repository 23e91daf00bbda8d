package grid

import "flamebook/model"

// Divide parts the working set into the rows that match an expression and the rest.
// The expression is tested on entries, so a group can end up with a part on each side.
func (t *Table) Divide(expression string) (matching, rest []*Row, err error) {
	passes, err := t.sheet.compile(expression)
	if err != nil {
		return nil, nil, err
	}
	return t.keep(t.Working, passes), t.keep(t.Working, not(passes)), nil
}

// Keep returns what is left of some rows when only the entries that pass are kept.
func (t *Table) Keep(rows []*Row, passes func(*model.Entry) bool) []*Row {
	return t.keep(rows, func(r *Row) bool { return passes(r.Entries[0]) })
}

// Fact returns a column as it is before grouping.
func (t *Table) Fact(name string) (*Column, error) { return lookUp(t.sheet.columns, name) }

// CellOf returns an entry's cell in a column that Fact or Facts gave.
func (t *Table) CellOf(fact *Column, e *model.Entry) model.Value {
	return fact.value(t.sheet.rows[t.sheet.indexes[e.Key]])
}

// Without returns what is left of some rows when the entries of others are taken away.
func (t *Table) Without(rows, others []*Row) []*Row {
	taken := map[*model.Entry]bool{}
	for _, e := range Entries(others) {
		taken[e] = true
	}
	return t.keep(rows, func(r *Row) bool { return !taken[r.Entries[0]] })
}

func (t *Table) keep(rows []*Row, passes test) (kept []*Row) {
	for _, row := range rows {
		for _, member := range row.memberRows() {
			if passes(member) {
				kept = append(kept, member)
			}
		}
	}
	if t.Grouped {
		return t.gather(kept)
	}
	return kept
}

// Wholes returns one row for each entry in some rows, with the parts of a split entry together again.
func Wholes(rows []*Row) (wholes []*Row) {
	known := map[*model.Entry]*Row{}
	for _, e := range Entries(rows) {
		if row := known[e.Whole()]; row != nil {
			row.Key, row.Label, row.Entries = e.Whole().Key, e.Whole().Label, append(row.Entries, e)
			continue
		}
		known[e.Whole()] = &Row{Key: e.Key, Label: e.Label, Entries: []*model.Entry{e}, Partial: e.Partial}
		wholes = append(wholes, known[e.Whole()])
	}
	return wholes
}

// Runs returns one row for each run in some rows, with those of its entries that are among them.
func Runs(c *model.Collection, rows []*Row) (runs []*Row) {
	known := map[*model.Run]*Row{}
	for _, whole := range Wholes(rows) {
		run := c.RunOf(whole.Entries[0])
		if row := known[run]; row != nil {
			row.Key, row.Label = run.Key, run.Label
			row.Entries, row.Partial = append(row.Entries, whole.Entries...), row.Partial || whole.Partial
			continue
		}
		known[run], runs = whole, append(runs, whole)
	}
	return runs
}
