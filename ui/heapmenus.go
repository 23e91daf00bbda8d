package ui

import (
	"slices"

	"flamebook/model/query"
	"flamebook/model/view"
)

var (
	objectChoices = []view.Objects{view.AllObjects, view.NewObjects, view.GoneObjects, view.Survivors}
	objectTitles  = []string{"All Objects", "New Since the Snapshot Before", "Gone Since the Snapshot Before", "Survivors"}
)

// heapActions are about the objects of heap snapshots.
func heapActions(ws *workspace) (actions []action) {
	if !ws.screen().HasSnapshots() {
		return nil
	}
	for i, objects := range objectChoices {
		actions = append(actions, choice(objectTitles[i], ws.state().Objects == objects, showObjects(objects)))
	}
	return append(actions,
		separator,
		choice("Properties in Frames", ws.state().Properties, apply(view.State.ToggleProperties)),
		action{title: "Repeated Strings", do: showList(view.RepeatedStrings)},
		action{title: "Detached DOM Nodes", do: showList(view.DetachedNodes)})
}

func showObjects(objects view.Objects) command {
	return applyOnScreen(func(screen *query.Screen, s view.State) view.State { return screen.SetObjects(s, objects) })
}

func stepObjects(ws *workspace) {
	showObjects(objectChoices[(slices.Index(objectChoices, ws.state().Objects)+1)%len(objectChoices)])(ws)
}

func showList(list string) command {
	return edit(func(s *view.State) {
		*s = s.ShowObject(list)
		s.Panel = view.DetailsPanel
	})
}
