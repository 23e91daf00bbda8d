package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// gridPane is the upper part of the window: the grid and its toolbar.
type gridPane struct {
	w                *window
	content, toolbar *fyne.Container

	filter *widgets.Field
	// where is the state's filter when the field last agreed with it.
	where          string
	fault          *widgets.Tip
	group, unusual *widgets.Button
	count          *widgets.Label
	table          *widgets.Table
	shown          *query.Grid
}

func newGridPane(w *window) *gridPane {
	p := &gridPane{w: w, fault: widgets.NewTip(), count: widgets.NewLabel(70), table: widgets.NewGrid(w.tip)}
	p.filter = widgets.NewField("Filter entries, such as  dir1=v2 cpu>2s  or  has(gcDrain)")
	p.filter.OnChanged = func(string) { p.typed() }
	p.filter.OnKey = func(key fyne.KeyName) {
		if p.applyTyped(); key != fyne.KeyReturn || !p.fault.Visible() {
			w.Canvas().Unfocus()
		}
	}
	// What is in force must be what the field says, once the user has left it.
	p.filter.OnLeft = func() {
		p.applyTyped()
		p.reflect(w.state.Where)
	}
	p.count.Centred = true
	p.group = widgets.NewDropdown(w, "Group by", w.groupItems)
	p.unusual = widgets.NewButton(w, "Unusual", theme.SearchIcon(), w.toggleUnusual)
	p.toolbar = container.NewBorder(nil, nil,
		container.NewHBox(widgets.NewButton(w, "Open", theme.FolderOpenIcon(), w.pickFile), widgets.NewDropdown(w, "Export", w.exportItems)),
		container.NewHBox(p.group, p.unusual, p.count), p.filter)
	p.table.OnTap, p.table.OnTick, p.table.OnMenu, p.table.OnResize = p.tapped, p.ticked, p.showMenu, p.resized
	p.content = stack([]fyne.CanvasObject{container.NewPadded(p.toolbar)}, p.table)
	return p
}

func (p *gridPane) reflect(where string) {
	p.where = where
	p.filter.Reflect(where)
	p.fault.Hide()
}

// typed waits for a pause, since half a column's name is a valid filter that empties the grid.
func (p *gridPane) typed() {
	const pause = 250 * time.Millisecond
	d, text := p.w.document, p.filter.Text
	time.AfterFunc(pause, func() {
		p.w.later(d, func() {
			if p.filter.Text == text {
				p.applyTyped()
			}
		})
	})
}

// applyTyped keeps the last valid filter in force.
func (p *gridPane) applyTyped() {
	text := p.filter.Text
	if p.shown == nil || text == p.where {
		p.fault.Hide()
		return
	}
	if err := p.shown.Check(text); err != nil {
		below := fyne.CurrentApp().Driver().AbsolutePositionForObject(p.filter).AddXY(-12, p.filter.Size().Height-16)
		p.fault.Say(below, query.Cell{Text: widgets.Sentence(strings.TrimPrefix(err.Error(), "filter, ")), Tone: query.More})
		return
	}
	p.fault.Hide()
	state := p.w.state
	state.Where, p.where = text, text
	p.w.change(state, "filter")
}

func (p *gridPane) tapped(row, column int) {
	if heading := p.shown.Headings[column]; row == widgets.HeadingRow {
		p.w.act(p.w.state.SortBy(heading.Name, heading.Numeric))
		return
	}
	key := p.shown.Rows[row].Key
	position, _ := p.shown.Position(key)
	p.w.act(p.w.state.Show(key, position))
}

func (p *gridPane) ticked(row int) {
	if row == widgets.HeadingRow {
		p.w.act(grid.Tick(p.w.state, p.shown.Rows...))
	} else {
		p.w.act(grid.Tick(p.w.state, p.shown.Rows[row]))
	}
}

func (p *gridPane) showMenu(row, column int, at fyne.Position) {
	if row == widgets.HeadingRow {
		widgets.PopUp(p.w.Canvas(), at, p.w.headingItems(p.shown.Visible[column]))
	} else {
		widgets.PopUp(p.w.Canvas(), at, p.w.cellItems(p.shown.Rows[row], p.shown.Visible[column]))
	}
}

func (p *gridPane) resized(column int, width float64) {
	choice := p.w.state.Column(p.shown.Headings[column].Name)
	choice.Width = width
	p.w.adjust(p.w.state.SetColumn(choice))
}

func (p *gridPane) render(screen *query.Screen) {
	g, state := screen.Grid, screen.State
	if p.w.state.Where != p.where {
		p.reflect(p.w.state.Where)
	}
	p.group.Set(cmp.Or(prefixed("By ", clipped(strings.Join(state.GroupBy, ", "), 28)), "Group by"), false)
	p.unusual.Set("Unusual", state.Unusual)
	if p.count.Set(screen.Count, query.Faint) {
		p.toolbar.Refresh()
	}
	content := widgets.Content{
		Headings: g.Headings, Rows: len(g.Rows), Cell: g.Cell, Total: g.Total, Current: screen.Current, Active: state.Stepping(),
		Width: func(column int) float64 { return state.Column(g.Headings[column].Name).Width },
		Ticked: func(row int) bool {
			if row == widgets.HeadingRow {
				return len(g.Working) == len(g.Rows)
			}
			return !g.TickedOff(g.Rows[row])
		},
	}
	if state.Stepping() {
		content.Follow = fmt.Sprint(screen.Current, state.Current)
	} else if state.Current == "" {
		content.Current = -1
	}
	if p.shown != nil && p.shown.Table != g.Table && !state.Stepping() && len(p.w.loads) == 0 && len(p.shown.Working) == len(g.Working) {
		p.table.ScrollToTop() // the same rows in another order
	}
	p.shown = g
	p.table.Set(content)
}

func (p *gridPane) clear() {
	p.shown = nil
	p.reflect("")
	p.table.Set(widgets.Content{})
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
