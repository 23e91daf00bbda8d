package export

import (
	"encoding/json"
	"io"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/query"
)

type listReport struct {
	Measures []model.Measure `json:"measures"`
	Entries  []listedEntry   `json:"entries"`
	Skipped  []model.Problem `json:"skipped"`
	Warnings []model.Problem `json:"warnings"`
}

type listedEntry struct {
	Key     string                  `json:"key"`
	Label   string                  `json:"label"`
	Columns map[string]jsonCell     `json:"columns"`
	Totals  map[string]model.Amount `json:"totals"`
	Partial bool                    `json:"partial"`
}

// jsonCell is a number, or else a string.
type jsonCell struct{ model.Value }

func (c jsonCell) MarshalJSON() ([]byte, error) {
	if c.Kind() == model.Number {
		return c.Amount().MarshalJSON()
	}
	return json.Marshal(c.String())
}

// List writes the working set. A table has the columns that the window shows; CSV and JSON have all.
func List(w io.Writer, a *query.Answer, style Style) error { return ListFirst(w, a, style, 0) }

// ListFirst is List for so many rows, or with 0, all. A table's totals are still those of all.
func ListFirst(w io.Writer, a *query.Answer, style Style, most int) error {
	all := len(a.Table.Working)
	written := first(all, most)
	switch style {
	case JSON:
		report := newListReport(a)
		report.Entries = report.Entries[:written]
		return writeJSON(w, report)
	case CSV:
		t := allColumns(a.Table)
		t.rows = t.rows[:1+written]
		return t.write(w, style)
	}
	t := shownColumns(a.Grid())
	t.rows = slices.Delete(t.rows, 1+written, 1+all)
	if style != Markdown {
		return t.write(w, style)
	}
	var m markdown
	m.table(t)
	m.leftOut(written, all, "row", "rows")
	return m.end(w, newRowsCaption(a, measureInWords(a)))
}

func allColumns(rows *grid.Table) *table {
	t := newTable()
	for _, column := range rows.Columns {
		t.addColumn(column.Name, column.Kind == model.Number)
	}
	for _, row := range rows.Working {
		t.addEach(func(column int) string { return rows.Columns[column].Value(row).String() })
	}
	return t
}

func shownColumns(g *query.Grid) *table {
	t := newTable()
	for _, heading := range g.Headings {
		t.addColumn(heading.Name, heading.Numeric)
	}
	for _, row := range g.Working {
		t.addEach(func(column int) string { return g.Cell(g.Index(row.Key), column).Text })
	}
	if len(g.Working) > 1 {
		t.addEach(func(column int) string { return g.Total(column).Text })
	}
	return t
}

func newListReport(a *query.Answer) listReport {
	c := a.Lens.Collection
	report := listReport{
		Measures: append([]model.Measure{}, c.Measures...), Entries: []listedEntry{},
		Skipped: append([]model.Problem{}, c.Skipped...), Warnings: append([]model.Problem{}, c.Warnings...),
	}
	for _, row := range a.Table.Working {
		entry := listedEntry{row.Key, row.Label, map[string]jsonCell{}, map[string]model.Amount{}, row.Partial}
		for _, column := range a.Table.Columns {
			switch value := column.Value(row); {
			case value.Kind() == model.Empty, column.Role == grid.Identity:
			case column.Role == grid.Total:
				entry.Totals[column.Measure] = value.Amount()
			default:
				entry.Columns[column.Name], entry.Columns[column.Title()] = jsonCell{value}, jsonCell{value}
			}
		}
		report.Entries = append(report.Entries, entry)
	}
	return report
}

func writeGridCSV(w io.Writer, j *job) error { return List(w, j.Answer, CSV) }
