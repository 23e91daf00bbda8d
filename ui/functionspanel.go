package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// functionsPanel lists every function with its figures.
type functionsPanel struct {
	link
	table   *widgets.Table
	list    *query.Functions
	subject functionsSubject
}

// functionsSubject is what the list is of. It begins at its top again when that changes.
type functionsSubject struct {
	comparing     bool
	measure, find string
}

func newFunctionsPanel(l link) panel {
	p := &functionsPanel{link: l, table: widgets.NewPanel(l.tip)}
	p.table.OnTap = p.tapped
	p.table.OnMenu = func(row, column int, at fyne.Position) {
		if row != widgets.HeadingRow {
			p.tapped(row, column)
			p.popUp(at, frameActions)
		}
	}
	return p
}

func (p *functionsPanel) object() fyne.CanvasObject { return p.table }

func (p *functionsPanel) tapped(row, column int) {
	if row == widgets.HeadingRow {
		p.table.ScrollToTop()
		p.run(apply(func(s view.State) view.State { return p.list.SortedBy(s, column) }))
	} else {
		p.run(apply(func(s view.State) view.State { return query.Choose(s, p.list.Function(row)) }))
	}
}

func (p *functionsPanel) render(screen *query.Screen) {
	state := screen.State
	selected, _ := state.Selected.Last()
	content := widgets.Content{Current: -1, Follow: selected.Name + selected.Qualifier, Active: true}
	p.list = screen.Functions
	if p.list != nil {
		content.Headings, content.Rows, content.Cell = p.list.Headings, p.list.Len(), p.list.Cell
		content.Current = p.list.Index(screen.Scene.Chosen)
	}
	subject := functionsSubject{state.Mode == view.Compare, state.Measure, state.Find}
	if subject != p.subject {
		p.subject = subject
		p.table.ScrollToTop()
	}
	p.table.Set(content)
}
