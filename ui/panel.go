package ui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// panel is the functions or the details, beside the flamegraph.
type panel struct {
	w       *window
	content *fyne.Container

	functionsTab, detailsTab *widgets.Button
	functions, details       *widgets.Table
	// Each table begins at its top again once what it is about has changed.
	listing, about string
}

func newPanel(w *window) *panel {
	p := &panel{w: w, functions: widgets.NewPanel(w.tip), details: widgets.NewPanel(w.tip)}
	open := func(panel view.Panel) func() { return w.edit(func(s *view.State) { s.Panel = panel }) }
	p.functionsTab = widgets.NewButton(w, "Functions", nil, open(view.FunctionsPanel))
	p.detailsTab = widgets.NewButton(w, "Details", nil, open(view.DetailsPanel))
	p.functions.OnTap = func(row, column int) {
		if list := w.screen.Functions; row == widgets.HeadingRow {
			p.functions.ScrollToTop()
			w.act(list.SortedBy(w.state, column))
		} else {
			w.act(query.Choose(w.state, list.Function(row)))
		}
	}
	p.functions.OnMenu = func(row, column int, at fyne.Position) {
		if row != widgets.HeadingRow {
			p.functions.OnTap(row, column)
			widgets.PopUp(w.Canvas(), at, w.frameItems())
		}
	}
	p.details.OnTap = func(row, _ int) {
		if transition := w.screen.Details[row].Go; transition != nil {
			w.act(transition(w.state))
		}
	}
	tabs := container.NewHBox(p.functionsTab, p.detailsTab, layout.NewSpacer(), widgets.NewButton(w, "", theme.CancelIcon(), open(view.NoPanel)))
	p.content = stack([]fyne.CanvasObject{container.NewPadded(tabs)}, container.NewStack(p.functions, p.details))
	return p
}

func (p *panel) render(screen *query.Screen) {
	state := screen.State
	p.functionsTab.SetOpen(state.Panel == view.FunctionsPanel)
	p.detailsTab.SetOpen(state.Panel == view.DetailsPanel)
	showIf(p.content, map[fyne.CanvasObject]bool{p.functions: state.Panel != view.DetailsPanel, p.details: state.Panel == view.DetailsPanel})

	selected, _ := state.Selected.Last()
	functions := widgets.Content{Current: -1, Follow: selected.Name + selected.Qualifier, Active: true}
	if list := screen.Functions; list != nil {
		functions.Headings, functions.Rows, functions.Cell, functions.Current = list.Headings, list.Len(), list.Cell, list.Index(screen.Scene.Chosen)
	}
	if listing := fmt.Sprint(state.Mode == view.Compare, state.Measure, state.Find); listing != p.listing {
		p.listing = listing
		p.functions.ScrollToTop()
	}
	p.functions.Set(functions)

	if about := selected.Name + state.Object; about != p.about {
		p.about = about
		p.details.Set(widgets.Content{}) // which begins at the top, with new widths
	}
	p.details.Set(detailsContent(screen.Details))
}

func detailsContent(details []query.Detail) widgets.Content {
	return widgets.Content{
		Headings: []query.Heading{{Name: "figure", Numeric: true}, {}}, Rows: len(details), Current: -1,
		Cell: func(row, column int) query.Cell {
			return [...]query.Cell{details[row].Figure, details[row].Text}[column]
		},
		Style: func(row int) widgets.RowStyle {
			d := details[row]
			return widgets.RowStyle{Spans: d.Heading, Prose: d.Code, Link: d.Go != nil}
		},
	}
}
