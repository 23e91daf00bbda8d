package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// functionsPanel lists every function with its figures.
type functionsPanel struct {
	link
	content         *fyne.Container
	onlyRegressions *widgets.Button
	table           *widgets.Table
	list            *query.Functions
	// columns are those of the list that there is room for.
	columns []int
	subject functionsSubject
	// current is the selected function's row, or -1.
	current int
}

// functionsSubject is what the list is of. It begins at its top again when that changes.
type functionsSubject struct {
	comparing, onlyRegressions bool
	measure, find, order       string
}

func newFunctionsPanel(l link) panel {
	p := &functionsPanel{link: l, table: widgets.NewPanel(l.tip)}
	p.onlyRegressions = l.button(onlyRegressionsTitle, nil, flip(onlyRegressionsField))
	p.onlyRegressions.Alignment = widget.ButtonAlignLeading
	p.content = container.NewBorder(nil, p.onlyRegressions, nil, nil, p.table)
	p.table.OnTap = p.tapped
	p.table.OnMenu = func(row, column int, at fyne.Position) {
		if row != widgets.HeadingRow {
			p.tapped(row, column)
			p.popUp(at, frameActions)
		}
	}
	return p
}

func (p *functionsPanel) object() fyne.CanvasObject { return p.content }

func (p *functionsPanel) tapped(row, column int) {
	if row == widgets.HeadingRow {
		p.run(apply(func(s view.State) view.State { return p.list.SortedBy(s, p.columns[column]) }))
	} else {
		p.run(apply(func(s view.State) view.State { return query.Choose(s, p.list.Function(row)) }))
	}
}

func (p *functionsPanel) render(screen *query.Screen) {
	state := screen.State
	content := widgets.Content{Current: -1, Active: true}
	p.list = screen.Functions
	if p.list != nil {
		content.Headings, content.Cell = p.fitColumns()
		content.Headings = screen.Terms.Retitle(content.Headings)
		content.Rows = p.list.Len()
		content.Current = p.list.Index(screen.Scene.Chosen)
	}
	p.onlyRegressions.SetTicked(onlyRegressionsTitle, state.OnlyRegressions)
	showIf(p.content, map[fyne.CanvasObject]bool{p.onlyRegressions: state.Mode == view.Compare})
	subject := functionsSubject{state.Mode == view.Compare, state.OnlyRegressions, state.Measure, state.Find, state.FunctionSort}
	if subject != p.subject {
		p.subject = subject
		p.table.ScrollToTop()
	}
	p.current = content.Current
	p.table.Set(content)
}

// move goes from the selected function. Only this scrolls the list: a selection elsewhere leaves it as it is.
func (p *functionsPanel) move(rows int) {
	if p.list != nil && p.list.Len() > 0 {
		p.current = max(0, min(p.current+rows, p.list.Len()-1))
		p.table.Reveal(p.current)
		p.tapped(p.current, 0)
	}
}

// fitColumns leaves out the minor ones, where the names need their room.
func (p *functionsPanel) fitColumns() (headings []query.Heading, cell func(row, column int) query.Cell) {
	const wide = 600
	list, columns := p.list, []int{}
	for column, heading := range list.Headings {
		if p.content.Size().Width >= wide || !list.IsMinor(column) {
			headings, columns = append(headings, heading), append(columns, column)
		}
	}
	p.columns = columns
	return headings, func(row, column int) query.Cell { return list.Cell(row, columns[column]) }
}

func functionSortActions(ws *workspace) (actions []action) {
	list := ws.screen().Functions
	if list == nil {
		return nil
	}
	for column, heading := range ws.screen().Terms.Retitle(list.Headings) {
		actions = append(actions, choice(heading.Name, heading.Order != 0, apply(func(s view.State) view.State { return list.SortedBy(s, column) })))
	}
	return actions
}
