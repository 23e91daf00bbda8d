package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// A band lies across the top of the flamegraph, when it has something to show.
type band interface {
	object() fyne.CanvasObject
	// render says whether the band is visible. That must not depend on the flamegraph's
	// size, which it changes.
	render(*query.Screen) (visible bool)
	// clear lets go of the last screen.
	clear()
}

// stripBand has a bar for each row of the working set.
type stripBand struct{ *widgets.Strip }

func newStripBand(l link) stripBand {
	strip := widgets.NewStrip(l.tip)
	strip.OnStep = func(position int) { l.run(stepTo(position)) }
	return stripBand{strip}
}

func (b stripBand) object() fyne.CanvasObject { return b.Strip }

func (b stripBand) clear() { b.Set(nil, -1) }

func (b stripBand) render(screen *query.Screen) (visible bool) {
	position, working := screen.Grid.Position(screen.State.Current)
	if !working || !screen.State.Stepping() {
		position = -1
	}
	b.Set(screen.Strip, position)
	return screen.Grid.All > 1
}

// timelineBand shows activity over time, and selects the time window.
type timelineBand struct{ *widgets.Timeline }

func newTimelineBand(l link) timelineBand {
	timeline := widgets.NewTimeline(l.tip)
	timeline.OnSelect = func(from, until float64) {
		l.run(func(ws *workspace) { ws.doc.Commit(ws.screen().Timeline.Select(ws.state(), from, until), "time") })
	}
	return timelineBand{timeline}
}

func (b timelineBand) object() fyne.CanvasObject { return b.Timeline }

func (b timelineBand) clear() { b.Set(nil) }

func (b timelineBand) render(screen *query.Screen) (visible bool) {
	b.Set(screen.Timeline)
	return screen.Timeline != nil
}
