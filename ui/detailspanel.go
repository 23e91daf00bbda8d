package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// detailsPanel describes the selected function or heap object.
type detailsPanel struct {
	link
	table   *widgets.Table
	details []query.Detail
	subject string
	// current is the row that the keys have reached, or -1.
	current int
}

func newDetailsPanel(l link) panel {
	p := &detailsPanel{link: l, table: widgets.NewPanel(l.tip), current: -1}
	p.table.OnTap = func(row, _ int) { p.follow(row) }
	p.table.OnFold = p.fold
	return p
}

func (p *detailsPanel) fold(row int) {
	if toggle := p.details[row].Fold; toggle != nil {
		p.run(editWithoutHistory(func(s *view.State) { *s = toggle(*s) }))
	}
}

func (p *detailsPanel) follow(row int) {
	if row >= 0 && row < len(p.details) && p.details[row].Go != nil {
		p.run(apply(p.details[row].Go))
	}
}

// branch gives a line that is in no tree a depth below 0.
func (p *detailsPanel) branch(row int) query.TreeRow {
	if row < 0 || row >= len(p.details) || p.details[row].Branch == nil {
		return query.TreeRow{Depth: -1}
	}
	return *p.details[row].Branch
}

// enter unfolds a folded row, and follows any other.
func (p *detailsPanel) enter() {
	if branch := p.branch(p.current); branch.HasChildren && !branch.Unfolded {
		p.fold(p.current)
	} else {
		p.follow(p.current)
	}
}

// leave folds the current row, or else its parent.
func (p *detailsPanel) leave() {
	row, own := p.current, p.branch(p.current)
	for !own.Unfolded && own.Depth > 0 && p.branch(row).Depth >= own.Depth {
		row--
	}
	if p.branch(row).Unfolded {
		p.current = row
		p.fold(row)
	}
}

func (p *detailsPanel) move(rows int) {
	p.current = max(0, min(p.current+rows, len(p.details)-1))
	p.fill()
	p.table.Reveal(p.current)
}

func (p *detailsPanel) object() fyne.CanvasObject { return p.table }

func (p *detailsPanel) render(screen *query.Screen) {
	subject := selectedName(screen.State) + screen.State.Object
	if subject != p.subject {
		p.subject, p.current = subject, -1
		p.table.Set(widgets.Content{}) // so that it begins at the top, with new widths
	}
	p.details = screen.Details
	p.fill()
}

func (p *detailsPanel) fill() {
	details := p.details
	p.table.Set(widgets.Content{
		Headings: []query.Heading{{Name: "figure", Numeric: true}, {}}, Rows: len(details), Current: p.current, Active: true, Branch: p.branch,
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
