package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// sourcePanel shows the selected function's text, with the cost of each line.
type sourcePanel struct {
	content      *fyne.Container
	title, note  *widgets.Label
	folder, edit *widgets.Button
	table        *widgets.Table

	source *query.Source
	// subject is what the lines are of. The panel opens on the hottest when that changes, and not with each step.
	subject sourceSubject
	current int
}

type sourceSubject struct {
	function  view.Function
	measure   string
	comparing bool
	lines     int
}

func newSourcePanel(l link) panel {
	p := &sourcePanel{
		title: widgets.NewLabel(100), note: widgets.NewLabel(100), table: widgets.NewPanel(l.tip), source: &query.Source{},
		folder: l.button("Source folder…", nil, pickSourceFolder), edit: l.button("Open in editor", nil, openInEditor),
	}
	p.table.OnTap = func(row, _ int) {
		if row != widgets.HeadingRow {
			p.move(row - p.current)
		}
	}
	p.table.OnFold = func(int) { l.run(openInEditor) }
	head := container.NewBorder(nil, nil, nil, container.NewHBox(p.folder, p.edit), p.title)
	p.content = stack([]fyne.CanvasObject{head, p.note}, p.table)
	return p
}

func (p *sourcePanel) object() fyne.CanvasObject { return p.content }

func (p *sourcePanel) render(screen *query.Screen) {
	wasEmpty := len(p.source.Lines) == 0
	p.source = screen.Source
	if p.source == nil {
		p.source, p.subject = &query.Source{}, sourceSubject{}
	}
	p.title.Set(p.source.Title, query.Plain)
	p.note.Set(p.source.Note, query.Faint)
	function, _ := screen.State.Selected.Last()
	subject := sourceSubject{function, screen.State.Measure, screen.State.Mode == view.Compare, len(p.source.Lines)}
	isNew := subject != p.subject && subject.lines > 0
	if isNew {
		p.subject, p.current = subject, p.source.Hottest
	}
	showIf(p.content, map[fyne.CanvasObject]bool{p.note: p.source.Note != ""})
	p.fill()
	if isNew || wasEmpty {
		p.table.CentreOn(p.current)
	}
}

func (p *sourcePanel) fill() {
	lines := p.source.Lines
	p.table.Set(widgets.Content{
		Headings: p.source.Headings, Rows: len(lines), Current: p.current, Active: true, Code: true,
		Cell: func(row, column int) query.Cell { return lines[row].Cells[column] },
	})
}

// line returns the marked line, which is empty if there is none.
func (p *sourcePanel) line() query.SourceLine {
	if p.current >= len(p.source.Lines) {
		return query.SourceLine{}
	}
	return p.source.Lines[p.current]
}

func (p *sourcePanel) move(rows int) {
	p.current = max(0, min(p.current+rows, len(p.source.Lines)-1))
	p.fill()
	p.table.Reveal(p.current)
}
