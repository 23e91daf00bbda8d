package ui

import (
	"strings"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
)

// The menus here are about the flamegraph, and are made from what is on the screen.

func measureActions(ws *workspace) (actions []action) {
	screen := ws.screen()
	for _, name := range screen.Measures {
		actions = append(actions, choice(clipped(name, longestItem), name == screen.State.Measure, setMeasure(name)))
	}
	return append(append(actions, separator), rateActions()...)
}

func setMeasure(name string) command {
	return applyOnScreen(func(screen *query.Screen, s view.State) view.State { return screen.SetMeasure(s, name) })
}

// frameActions work on whichever frame is selected when they are chosen, since the menu bar
// is not rebuilt for each selection.
func frameActions(ws *workspace) []action {
	if _, selected := ws.state().Selected.Last(); !selected {
		return nil
	}
	return []action{
		{title: "Zoom In", do: zoomIn},
		{title: "Sandwich", do: applyOnScreen((*query.Screen).Sandwich)},
		{title: "Show from This Frame", do: filterBySelected(view.ShowFrom)},
		separator,
		{title: "Show Its Stacks", do: filterBySelected(view.ShowStack)},
		{title: "Hide Its Stacks", do: filterBySelected(view.HideStack)},
		{title: "Hide This Frame", do: filterBySelected(view.HideFrame)},
		separator,
		{title: "Pin as Column", do: pinSelected(false)},
		{title: "Pin Its Share as Column", do: pinSelected(true)},
		{title: "Keep the Entries That Have It", do: func(ws *workspace) { narrow(grid.HasFunctionTerm(selectedFunction(ws.state())))(ws) }},
		separator,
		{title: "Copy Name", do: func(ws *workspace) { ws.copy(selectedName(ws.state())) }},
		{title: "Copy Stack", do: copyStack},
	}
}

func selectedFunction(s view.State) view.Function {
	function, _ := s.Selected.Last()
	return function
}

func selectedName(s view.State) string { return selectedFunction(s).Name }

func filterBySelected(kind view.FilterKind) command {
	return apply(func(s view.State) view.State {
		s = s.AddFilter(view.Filter{Kind: kind, Pattern: selectedFunction(s).Pattern()})
		if kind == view.HideFrame || kind == view.HideStack {
			s = s.Select(view.Path{})
		}
		return s
	})
}

func pinSelected(share bool) command {
	return apply(func(s view.State) view.State {
		return s.TogglePin(view.Pin{Pattern: selectedFunction(s).Pattern(), Share: share})
	})
}

func copyStack(ws *workspace) {
	var names []string
	for _, function := range ws.state().Selected.Functions {
		names = append(names, function.Name)
	}
	ws.copy(strings.Join(names, "\n"))
}

func lastFrameActions(ws *workspace) (actions []action) {
	for _, label := range ws.screen().Labels {
		chosen, next := label == ws.state().LastFrame, label
		if chosen {
			next = ""
		}
		actions = append(actions, choice(clipped(label, longestItem), chosen, apply(func(s view.State) view.State { return s.SetLastFrame(next) })))
	}
	return actions
}
