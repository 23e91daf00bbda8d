package export

import (
	"encoding/json"
	"io"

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
func List(w io.Writer, a *query.Answer, style Style) error {
	switch style {
	case JSON:
		return writeJSON(w, newListReport(a))
	case CSV:
		return allColumns(a.Table).write(w, style)
	}
	return shownColumns(a.Grid()).write(w, style)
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
