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
