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
	if style == JSON {
		return writeJSON(w, newListReport(a))
	}
	columns, text := a.Table.Columns, model.Value.String
	if style == Table {
		columns, text = a.Table.Shown(a.State), model.Value.Human
	}
	t := newTable()
	for _, column := range columns {
		t.addColumn(column.Name, column.Kind == model.Number)
	}
	for _, row := range a.Table.Working {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = text(column.Value(row))
		}
		if row.Partial && style == Table {
			cells[0] += " (partial)"
		}
		t.add(cells...)
	}
	if style == Table && len(a.Table.Working) > 1 {
		totals := []string{"Total"}
		for _, column := range columns[1:] {
			summary := a.Table.Summarize(column)
			if totals = append(totals, summary.Total.Human()); summary.Overflow {
				totals[len(totals)-1] = "overflow"
			}
		}
		t.add(totals...)
	}
	return t.write(w, style)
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
				entry.Columns[column.Name] = jsonCell{value}
			}
		}
		report.Entries = append(report.Entries, entry)
	}
	return report
}

func writeGridCSV(w io.Writer, j *job) error { return List(w, j.Answer, CSV) }
