package ui

import (
	"flamebook/model/query"
	"flamebook/model/view"
)

// The commands here move between rows, frames, measures and modes.

// commitStep commits a move to another row. Back undoes a series of them at once.
func commitStep(ws *workspace, state view.State) {
	ws.canvas.Unfocus()
	ws.doc.Commit(state, "step")
}

func stepBy(rows int) command {
	return func(ws *workspace) { commitStep(ws, ws.screen().Step(ws.state(), rows)) }
}

func stepByPages(pages int) command {
	return func(ws *workspace) { commitStep(ws, ws.screen().Leap(ws.state(), pages*ws.frontend.gridPageRows())) }
}

func stepTo(position int) command {
	return func(ws *workspace) { commitStep(ws, ws.screen().JumpTo(ws.state(), position)) }
}

func stepToLast(ws *workspace) { stepTo(len(ws.screen().Grid.Working))(ws) }

func stepMeasure(by int) command {
	return applyOnScreen(func(screen *query.Screen, s view.State) view.State { return screen.StepMeasure(s, by) })
}

func selectFrame(path view.Path) command {
	return func(ws *workspace) {
		ws.canvas.Unfocus()
		ws.doc.Commit(ws.state().Select(path), "select")
	}
}

func moveSelection(across, down int) command {
	return func(ws *workspace) {
		if chart := ws.screen().Chart; chart != nil {
			if box := chart.Neighbour(across, down); box != nil {
				selectCall(chart, box)(ws)
			}
			return
		}
		scene := ws.screen().Scene
		if scene == nil {
			return
		}
		if box := scene.Neighbour(across, down); box != nil {
			state := ws.state().Select(scene.Path(box))
			state.Scroll = scene.Revealing(state.Selected)
			ws.doc.Commit(state, "select")
		}
	}
}

func zoomTo(path view.Path) command {
	return apply(func(s view.State) view.State { return s.ZoomTo(path) })
}

func zoomIn(ws *workspace) {
	switch chart, selected := ws.screen().Chart, ws.state().Selected; {
	case chart != nil && chart.Selected != nil:
		zoomToCall(chart, chart.Selected)(ws)
	case chart == nil && !selected.Anywhere:
		zoomTo(selected)(ws)
	}
}

func zoomOut(ws *workspace) {
	if chart := ws.screen().Chart; chart != nil && ws.state().Range != (view.Range{}) {
		zoomToCall(chart, nil)(ws)
	} else {
		ws.commitAndUnfocus(ws.state().ZoomOut())
	}
}

func setView(v view.View) command {
	return apply(func(s view.State) view.State { return s.SetView(v) })
}

func setMode(mode view.Mode) command { return edit(func(s *view.State) { s.Mode = mode }) }

func toggleCompare(ws *workspace) {
	if ws.state().Mode == view.Compare {
		setMode(view.Merge)(ws)
	} else {
		ws.commitAndUnfocus(ws.screen().Compare(ws.state()))
	}
}

func toggleUnusual(ws *workspace) {
	if ws.state().Unusual {
		ws.commitAndUnfocus(query.WithoutUnusual(ws.state()))
		return
	}
	ws.canvas.Unfocus()
	ws.doc.Seek(query.MostUnusual)
}

func resetView(ws *workspace) {
	ws.canvas.Unfocus()
	ws.doc.ResetView()
}

func latestField(s *view.State) *bool    { return &s.Latest }
func meanField(s *view.State) *bool      { return &s.Mean }
func sameScaleField(s *view.State) *bool { return &s.SameScale }
func sharesField(s *view.State) *bool    { return &s.Shares }
