package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// detailsPanel describes the selected function or heap object.
type detailsPanel struct {
	table   *widgets.Table
	details []query.Detail
	subject string
}

func newDetailsPanel(l link) panel {
	p := &detailsPanel{table: widgets.NewPanel(l.tip)}
	p.table.OnTap = func(row, _ int) {
		if transition := p.details[row].Go; transition != nil {
			l.run(apply(transition))
		}
	}
	return p
}

func (p *detailsPanel) object() fyne.CanvasObject { return p.table }

func (p *detailsPanel) render(screen *query.Screen) {
	subject := selectedName(screen.State) + screen.State.Object
	if subject != p.subject {
		p.subject = subject
		p.table.Set(widgets.Content{}) // so that it begins at the top, with new widths
	}
	details := screen.Details
	p.details = details
	p.table.Set(widgets.Content{
		Headings: []query.Heading{{Name: "figure", Numeric: true}, {}}, Rows: len(details), Current: -1,
		Cell: func(row, column int) query.Cell {
			if column == 0 {
				return details[row].Figure
			}
			return details[row].Text
		},
		Style: func(row int) widgets.RowStyle {
			d := details[row]
			return widgets.RowStyle{Spans: d.Heading, Prose: d.Code, Link: d.Go != nil}
		},
	})
}
