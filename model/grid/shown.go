package grid

import (
	"iter"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/view"
)

// mostTotals is how many measures get a column unasked. A memory report has dozens.
const mostTotals = 6

// mostFigures is the same for the sizes and counts among an entry's facts.
const mostFigures = 5

// Shown returns the columns to put before people: those they chose, and by default those
// that tell rows apart and do not repeat the label. Figures go last, so that they do not
// push the measures out of sight.
func (t *Table) Shown(state view.State) []*Column {
	sorted := t.SortColumn(state.Sort)
	var shown, last []*Column
	totals, figures := 0, 0
	for _, column := range t.Columns {
		show := column == sorted || column.asked || t.tellsApart(column)
		if column.isFigure() && column != sorted {
			figures++
			show = show && figures <= mostFigures
		}
		if column.Role == Total {
			filled := t.anyIn(column)
			if filled {
				totals++
			}
			show = column == sorted || column.Measure == state.Measure || filled && totals <= mostTotals
		}
		choice := state.Column(column.Name)
		show = column.Name == model.EntryColumn || choice.Shown || show && !choice.Hidden
		switch {
		case show && column.isFigure():
			last = append(last, column)
		case show && column.guessed:
			afterNames := slices.IndexFunc(append(shown, column), func(c *Column) bool { return c == column || c.Kind != model.Text })
			shown = slices.Insert(shown, afterNames, column)
		case show:
			shown = append(shown, column)
		}
	}
	return append(shown, last...)
}

// isFigure is true of the sizes and counts that a format adds to an entry's facts.
func (c *Column) isFigure() bool {
	return c.Role == Fact && c.unit != "" && model.StandardRank(c.Name) < 0 && !c.asked
}

// WithColumn returns the state in which a column is shown or hidden. Hiding takes away one
// that the user added, and any order by it.
func WithColumn(state view.State, column *Column, visible bool) view.State {
	if sorted, _ := view.SortColumn(state.Sort); (sorted == column.Name || sorted == column.Title()) && !visible {
		state.Sort = ""
	}
	switch {
	case column.Role == Pinned && !visible:
		return state.TogglePin(column.pin)
	case column.Role == Score:
		state.Unusual = visible
		return state
	}
	choice := state.Column(column.Name)
	choice.Shown, choice.Hidden = visible, !visible
	return state.SetColumn(choice)
}

func (t *Table) tellsApart(column *Column) bool {
	switch {
	case column.Role == Tally:
		return true
	case column.isUniform(t.kind), column.Role == Identity, slices.Contains(t.groupBy, find(t.sheet.columns, column.Name)), t.isBookkeeping(column):
		return false
	case column.Role == Fact && t.isSameInEveryRow(column):
		return false
	case column.guessed:
		return t.anyIn(column) && !t.repeatsAnother(column)
	case column.Name == model.PathColumn, column.Name == model.FileColumn, column.Name == model.SourceColumn:
		return t.anyIn(column) && !t.inLabels(column)
	}
	return t.anyIn(column) && !t.isNamedFolder(column) && !t.isSparse(column)
}

// isSameInEveryRow is true of a column that the filter has left with one value in several rows.
func (t *Table) isSameInEveryRow(column *Column) bool {
	return len(t.Rows) > 1 && !slices.ContainsFunc(t.Rows, func(r *Row) bool { return column.value(r) != column.value(t.Rows[0]) })
}

// repeatsAnother is true of a column with the same cells as a fact of the entries' own.
func (t *Table) repeatsAnother(column *Column) bool {
	return slices.ContainsFunc(t.Columns, func(other *Column) bool {
		return other.Role == Fact && !other.guessed && t.allSampled(func(r *Row) bool { return other.value(r) == column.value(r) })
	})
}

// isSparse is true of a label that happens to be constant in a few rows.
func (t *Table) isSparse(column *Column) bool {
	looked, filled := 0, 0
	for r := range sampleOf(t.Rows) {
		looked++
		if column.value(r).Kind() != model.Empty {
			filled++
		}
	}
	return model.StandardRank(column.Name) < 0 && 3*filled < looked
}

// isBookkeeping asks the entries whether a column only records how they are kept. A folder
// or file name still shows if it says something about any other row.
func (t *Table) isBookkeeping(column *Column) bool {
	if column.Role != Fact {
		return false
	}
	saysSo := func(r *Row) bool { return len(r.Entries) > 0 && r.Entries[0].IsBookkeeping(column.Name) }
	if !anySampled(t.Rows, saysSo) && !anySampled(t.sheet.rows, saysSo) {
		return false
	}
	isStandard := model.StandardRank(column.Name) >= 0
	return !isStandard || t.allSampled(func(r *Row) bool { return column.value(r).Kind() == model.Empty || saysSo(r) })
}

// sampleOf yields up to 50 evenly spaced rows, which is enough to choose columns by.
func sampleOf(rows []*Row) iter.Seq[*Row] {
	const size = 50
	return func(yield func(*Row) bool) {
		for i := 0; i < len(rows); i += len(rows)/size + 1 {
			if !yield(rows[i]) {
				return
			}
		}
	}
}

func anySampled(rows []*Row, holds func(*Row) bool) bool {
	for row := range sampleOf(rows) {
		if holds(row) {
			return true
		}
	}
	return false
}

func (t *Table) allSampled(holds func(*Row) bool) bool {
	return !anySampled(t.Rows, func(r *Row) bool { return !holds(r) })
}

// inLabels reports whether the label or the file column says all that this one does.
func (t *Table) inLabels(column *Column) bool {
	if column.Name == model.PathColumn {
		return true
	}
	file := t.Column(model.FileColumn)
	return t.allSampled(func(r *Row) bool {
		text := column.value(r).String()
		return strings.Contains(r.Label, text) || column != file && text == file.value(r).String()
	})
}

// isNamedFolder is true of a level such as host=web-1, which has a column under its own name.
func (t *Table) isNamedFolder(column *Column) bool {
	return strings.HasPrefix(column.Name, model.DirColumnPrefix) && model.StandardRank(column.Name) >= 0 &&
		t.allSampled(func(r *Row) bool { return strings.Index(column.value(r).String(), "=") > 0 })
}

func (t *Table) anyIn(column *Column) bool {
	return len(t.Rows) == 0 || slices.ContainsFunc(t.Rows, func(r *Row) bool { return column.value(r).Kind() != model.Empty })
}
