package ui

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// gridPane is the upper part of the window: the grid and its toolbar.
type gridPane struct {
	link
	content, toolbar *fyne.Container

	kinds          *kindSwitch
	filter         *filterField
	group, unusual *widgets.Button
	count          *widgets.Label
	table          *widgets.Table
	shown          *query.Grid
}

func newGridPane(l link) *gridPane {
	p := &gridPane{
		link:    l,
		kinds:   newKindSwitch(l),
		filter:  newFilterField(l),
		group:   l.dropdown("Group by", groupActions),
		unusual: l.button("Unusual", theme.SearchIcon(), toggleUnusual).Explain(l.tip, "Score the rows, and show the oddest (u)"),
		count:   widgets.NewLabel(70),
		table:   widgets.NewGrid(l.tip),
	}
	p.count.Centred, p.table.Time = true, timeEvents(l)
	p.table.OnTap, p.table.OnTick, p.table.OnMenu, p.table.OnResize = p.tapped, p.ticked, p.showMenu, p.columnResized
	before := container.NewHBox(l.button("Open", theme.FolderOpenIcon(), pickFile), l.dropdown("Export", exportActions), p.kinds.content)
	after := container.NewHBox(p.group, p.unusual, p.count)
	p.toolbar = container.NewPadded(container.NewBorder(nil, nil, before, after, p.filter.Field))
	p.content = stack([]fyne.CanvasObject{p.toolbar}, p.table)
	return p
}

// heightFor returns the room that the pane needs to show so many rows.
func (p *gridPane) heightFor(rows int) float32 {
	return roundUp(p.toolbar.MinSize().Height) + widgets.GridHeight(rows)
}

func (p *gridPane) tapped(row, column int) {
	if row == widgets.HeadingRow {
		p.run(apply(func(s view.State) view.State { return p.shown.SortedBy(s, column) }))
		return
	}
	key := p.shown.Rows[row].Key
	position, _ := p.shown.Position(key)
	p.run(apply(func(s view.State) view.State { return s.Show(key, position) }))
}

func (p *gridPane) ticked(row int) {
	rows := p.shown.Rows
	if row != widgets.HeadingRow {
		rows = rows[row : row+1]
	}
	p.run(apply(func(s view.State) view.State { return grid.Tick(s, rows...) }))
}

func (p *gridPane) showMenu(row, column int, at fyne.Position) {
	if row == widgets.HeadingRow {
		p.popUp(at, headingActions(p.shown.Visible[column]))
	} else {
		p.popUp(at, cellActions(p.shown.Rows[row], p.shown.Visible[column]))
	}
}

func (p *gridPane) columnResized(column int, width float64) {
	p.run(editWithoutHistory(func(s *view.State) {
		resized := s.Column(p.shown.Visible[column].Name)
		resized.Width = width
		*s = s.SetColumn(resized)
	}))
}

// render shows a screen. The filter is the document's, which may be ahead of the screen's.
func (p *gridPane) render(screen *query.Screen, where string, loading bool) {
	g, state := screen.Grid, screen.State
	p.filter.render(screen, where)
	p.group.Set(groupTitle(g, state.GroupBy), false)
	p.unusual.Set("Unusual", state.Unusual)
	grown, switched := p.count.Set(screen.Count, query.Faint), p.kinds.render(screen.Kinds, state.Kind)
	if grown || switched {
		p.toolbar.Refresh()
	}
	reordered := p.shown != nil && p.shown.Table != g.Table && len(p.shown.Working) == len(g.Working)
	if reordered && !state.Stepping() && !loading {
		p.table.ScrollToTop()
	}
	p.shown = g
	p.table.Set(gridContent(screen))
}

func groupTitle(g *query.Grid, columns []string) string {
	var titles []string
	for _, name := range columns {
		titles = append(titles, g.Column(name).Title())
	}
	if len(titles) == 0 {
		return "Group by"
	}
	return "By " + clipped(strings.Join(titles, ", "), 28)
}

// hasTracksInGrid is false for a single entry, whose track lies along its flamegraph.
func hasTracksInGrid(screen *query.Screen) bool { return screen.Tracks != nil && screen.Grid.All > 1 }

func gridContent(screen *query.Screen) widgets.Content {
	g, state := screen.Grid, screen.State
	content := widgets.Content{
		Headings: g.Headings, Rows: len(g.Rows), Cell: g.Cell, Total: g.Total, Current: screen.Current, Active: state.Stepping(),
		Width: func(column int) float64 { return state.Column(g.Visible[column].Name).Width },
		Ticked: func(row int) bool {
			if row == widgets.HeadingRow {
				return len(g.Working) == len(g.Rows)
			}
			return !g.TickedOff(g.Rows[row])
		},
	}
	if hasTracksInGrid(screen) {
		content.Tracks = screen.Tracks
	}
	if state.Stepping() {
		content.Follow = fmt.Sprint(screen.Current, state.Current)
	} else if state.Current == "" {
		content.Current = -1
	}
	return content
}

// clear lets go of the last screen, and so of its collection.
func (p *gridPane) clear() {
	p.shown = nil
	p.filter.clear()
	p.table.Set(widgets.Content{})
}
