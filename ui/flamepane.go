package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// flamePane is the lower part of the window: the flamegraph and all around it.
type flamePane struct {
	content, left, pictures *fyne.Container

	toolbar *flameToolbar
	bands   []band
	graph   *widgets.Flamegraph
	chart   *widgets.Chart
	sidebar *sidebar

	split *container.Split
	// Source needs more room than the other panels, so the divider has a place for each. This is the one not in use.
	otherOffset float64
	showsSource bool
}

func newFlamePane(l link) *flamePane {
	p := &flamePane{
		toolbar: newFlameToolbar(l),
		graph:   newGraph(l),
		chart:   newChart(l),
		sidebar: newSidebar(l),
	}
	p.bands = []band{newStripBand(l), newHistoryBand(l), newTimelineBand(l, func() { p.left.Refresh() })}
	p.pictures = container.NewStack(p.graph, p.chart)
	var above []fyne.CanvasObject
	for _, b := range p.bands {
		above = append(above, b.object())
	}
	p.left = stack(above, p.pictures)
	p.split = container.NewHSplit(p.left, p.sidebar.content)
	p.split.Offset, p.otherOffset = 0.68, 0.42
	p.content = stack([]fyne.CanvasObject{container.NewPadded(p.toolbar.content), widget.NewSeparator()}, p.split)
	return p
}

func newGraph(l link) *widgets.Flamegraph {
	graph := widgets.NewFlamegraph(l.tip)
	graph.OnSelect = func(path view.Path) { l.run(selectFrame(path)) }
	graph.OnZoom = func(path view.Path) { l.run(zoomTo(path)) }
	graph.OnMenu = func(at fyne.Position) { l.popUp(at, frameActions) }
	graph.OnScroll = func(scroll int) { l.run(editWithoutHistory(func(s *view.State) { s.Scroll = scroll })) }
	graph.OnMagnify = func(factor, place float64) {
		l.run(editInGesture("magnify", func(s *view.State) { s.Magnified = s.Magnified.Magnify(factor, place) }))
	}
	graph.OnPan = func(share float64) {
		l.run(editInGesture("magnify", func(s *view.State) { s.Magnified = s.Magnified.Pan(share) }))
	}
	graph.OnResized = func() { l.run(func(ws *workspace) { ws.doc.SetViewport(graph.Viewport()) }) }
	return graph
}

// render shows a screen. The search text is the document's, which may be ahead of the screen's.
func (p *flamePane) render(screen *query.Screen, find string) {
	p.toolbar.render(screen, find)
	visible := map[fyne.CanvasObject]bool{}
	for _, b := range p.bands {
		visible[b.object()] = b.render(screen)
	}
	p.graph.Set(screen)
	p.chart.Set(screen)
	showIf(p.pictures, map[fyne.CanvasObject]bool{p.graph: screen.Chart == nil, p.chart: screen.Chart != nil})
	if showsSource := screen.State.Panel == view.SourcePanel; showsSource != p.showsSource {
		offset := p.otherOffset
		p.showsSource, p.otherOffset = showsSource, p.split.Offset
		p.split.SetOffset(offset)
	}
	p.sidebar.render(screen)
	showIf(p.left, visible)
	showIf(p.content, map[fyne.CanvasObject]bool{p.sidebar.content: screen.State.Panel != view.NoPanel})
}

// clear lets go of the last screen, and so of its collection.
func (p *flamePane) clear() {
	for _, b := range p.bands {
		b.clear()
	}
	p.toolbar.chips.set(nil)
	p.graph.Set(&query.Screen{})
	p.chart.Set(&query.Screen{})
	p.sidebar.render(&query.Screen{})
}
