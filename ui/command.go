package ui

import (
	"flamebook/model/query"
	"flamebook/model/view"
)

// A command is something that the user asked for, by key, menu or click.
type command func(*workspace)

// apply returns the command that commits a transition of the view state.
func apply(transition func(view.State) view.State) command {
	return func(ws *workspace) { ws.commitAndUnfocus(transition(ws.state())) }
}

// applyOnScreen is apply for a transition that depends on what is shown.
func applyOnScreen(transition func(*query.Screen, view.State) view.State) command {
	return func(ws *workspace) { ws.commitAndUnfocus(transition(ws.screen(), ws.state())) }
}

// edit is apply for a change to some fields.
func edit(change func(*view.State)) command {
	return apply(func(s view.State) view.State {
		change(&s)
		return s
	})
}

// editInGesture is edit for one of many changes that Back undoes together, such as the
// letters of a filter. It leaves the focus where it is.
func editInGesture(gesture string, change func(*view.State)) command {
	return func(ws *workspace) {
		state := ws.state()
		change(&state)
		ws.doc.Commit(state, gesture)
	}
}

// editWithoutHistory is edit for what is not worth going back to, such as a scroll.
func editWithoutHistory(change func(*view.State)) command {
	return func(ws *workspace) {
		state := ws.state()
		change(&state)
		ws.doc.SetWithoutHistory(state)
	}
}

// A boolField picks one of the view state's switches.
type boolField func(*view.State) *bool

func flip(field boolField) command {
	return edit(func(s *view.State) { *field(s) = !*field(s) })
}

func seek(to query.Seek) command {
	return func(ws *workspace) { ws.doc.Seek(to) }
}
