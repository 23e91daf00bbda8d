package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/model/view"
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
	return screen.Grid.All > 1 && screen.History == nil
}

// historyBand stands in for the strip where the rows are moments of series.
type historyBand struct{ *widgets.History }

func newHistoryBand(l link) historyBand {
	history := widgets.NewHistory(l.tip)
	history.OnStep = func(key string) {
		l.run(func(ws *workspace) {
			state := ws.state()
			if ws.screen().Grid.Index(key) < 0 {
				state.Stretch = view.Stretch{}
			}
			commitStep(ws, state.Show(key, 0))
		})
	}
	history.OnStretch = func(stretch view.Stretch) {
		l.run(edit(func(s *view.State) {
			s.Stretch, s.Baseline.OneByOne = stretch, false
			if s.Mode == view.Step {
				s.Mode = view.Merge
			}
		}))
	}
	history.OnBaseline = func(stretch view.Stretch) {
		l.run(apply(func(s view.State) view.State { return query.CompareWithStretch(s, stretch) }))
	}
	return historyBand{history}
}

func (b historyBand) object() fyne.CanvasObject { return b.History }

func (b historyBand) clear() { b.Set(nil, query.HistorySpans{}, nil) }

func (b historyBand) render(screen *query.Screen) (visible bool) {
	b.Set(screen.History, screen.HistorySpans, screen.CurrentPoint())
	return screen.History != nil
}

// timelineBand is the time axis where the grid has none, and the overview of a flame chart.
type timelineBand struct {
	*widgets.Timeline
	// onResized lays the pane out again.
	onResized func()
}

func newTimelineBand(l link, onResized func()) timelineBand {
	timeline := widgets.NewTimeline(l.tip)
	timeline.Time = timeEvents(l)
	return timelineBand{timeline, onResized}
}

func (b timelineBand) object() fyne.CanvasObject { return b.Timeline }

func (b timelineBand) clear() { b.Set(nil, false) }

func (b timelineBand) render(screen *query.Screen) (visible bool) {
	if screen.Tracks == nil || screen.Chart == nil && hasTracksInGrid(screen) {
		b.clear()
		return false
	}
	resized := b.Set(screen.Tracks, screen.Chart != nil)
	if resized {
		b.onResized()
	}
	return true
}
