package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// The commands here move along the time axis, and among the calls of the flame chart.

func timeActions() []action {
	return []action{
		{title: "Time Window…", do: promptTimeWindow},
		{title: "Clear the Time Window", do: edit(func(s *view.State) { s.From, s.Until = "", "" }), letters: "x"},
		separator,
		{title: "Zoom In on Time", do: zoomTime(2, 0.5), letters: "+="},
		{title: "Zoom Out of Time", do: zoomTime(0.5, 0.5), letters: "-"},
		{title: "Earlier", do: panTime(-0.25), letters: "a"},
		{title: "Later", do: panTime(0.25), letters: "d"},
		{title: "Zoom to the Time Window", do: alongTime("", (*query.Tracks).ZoomToWindow), letters: "z"},
		{title: "All of the Time", do: edit(func(s *view.State) { s.Range = view.Range{} }), letters: "0"},
	}
}

// alongTime returns the command that commits a transition if there is a time axis.
func alongTime(gesture string, transition func(*query.Tracks, view.State) view.State) command {
	return func(ws *workspace) {
		if screen := ws.screen(); screen != nil && screen.Tracks != nil {
			ws.canvas.Unfocus()
			ws.doc.Commit(transition(screen.Tracks, ws.state()), gesture)
		}
	}
}

func zoomTime(factor, place float64) command {
	return alongTime("range", func(t *query.Tracks, s view.State) view.State { return s.ZoomTime(factor, place, t.Axis.Length) })
}

func panTime(part float64) command {
	return alongTime("range", func(t *query.Tracks, s view.State) view.State { return s.PanTime(part, t.Axis.Length) })
}

func timeEvents(l link) widgets.TimeEvents {
	return widgets.TimeEvents{
		OnWindow: func(window view.Range) {
			l.run(alongTime("time", func(t *query.Tracks, s view.State) view.State { return t.Select(s, window) }))
		},
		OnRange: func(shown view.Range) {
			l.run(alongTime("range", func(t *query.Tracks, s view.State) view.State { return s.ShowRange(shown, t.Axis.Length) }))
		},
		OnZoom: func(factor, place float64) { l.run(zoomTime(factor, place)) },
		OnPan:  func(part float64) { l.run(panTime(part)) },
	}
}

func newChart(l link) *widgets.Chart {
	widget := widgets.NewChart(l.tip)
	widget.Time = timeEvents(l)
	widget.OnSelect = func(chart *paint.Chart, box *paint.CallBox) { l.run(selectCall(chart, box)) }
	widget.OnZoom = func(chart *paint.Chart, box *paint.CallBox) { l.run(zoomToCall(chart, box)) }
	widget.OnMenu = func(at fyne.Position) { l.popUp(at, frameActions) }
	widget.OnScroll = func(scroll int) { l.run(editWithoutHistory(func(s *view.State) { s.Scroll = scroll })) }
	return widget
}

// selectCall takes nil for none.
func selectCall(chart *paint.Chart, box *paint.CallBox) command {
	if box == nil {
		return selectFrame(view.Path{})
	}
	return func(ws *workspace) {
		ws.canvas.Unfocus()
		ws.doc.Commit(chart.Select(ws.state(), box), "select")
	}
}

// zoomToCall takes nil for all of the axis.
func zoomToCall(chart *paint.Chart, box *paint.CallBox) command {
	if box == nil {
		return edit(func(s *view.State) { s.Range = view.Range{} })
	}
	return apply(func(s view.State) view.State { return chart.ZoomTo(s, box) })
}
