package ui

import (
	"slices"

	"fyne.io/fyne/v2"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
)

type menu struct {
	title   string
	actions []action
}

// mainMenus is the table of all actions. The menu bar, the keys and the list of keys are made from it.
func mainMenus(on platform) []menu {
	return []menu{
		{"File", fileActions(on)}, {"Edit", editActions()}, {"View", viewActions()}, {"Go", goActions(on)},
		{"Panel", slices.Concat(panelActions(), []action{separator}, panelKeyActions())}, {"Time", timeActions()}, {"Help", helpActions(on)},
	}
}

const quitTitle = "Quit"

func fileActions(on platform) []action {
	actions := []action{
		{title: "Open File…", do: pickFile, shortcut: control(fyne.KeyO), always: true},
		{title: "Open Folder…", do: pickFolder, always: true},
		{title: "Open from Pyroscope…", do: promptQuery, always: true},
		{title: "Open Recent", submenu: recentActions, always: true},
		{title: "Open the Demo", do: openDemo, always: true},
		separator,
		{title: "Record…", do: promptRecord, shortcut: control(fyne.KeyR), always: true},
		{title: "Watch", do: toggleWatch, ticked: func(ws *workspace) bool { return ws.doc.Watching() }, always: true},
		{title: "Save to Store…", do: saveToStore},
		separator,
		{title: "Save View…", do: saveView, shortcut: control(fyne.KeyS)},
		{title: "Save View with Its Data…", do: saveBundle},
		{title: "Export…", do: exportShown(nil, false), shortcut: control(fyne.KeyE)},
		{title: "Export As", submenu: exportActions},
		separator,
		{title: "Symbols", submenu: symbolActions},
		{title: "Source", submenu: fixedList(sourceActions()), always: true},
		{title: "Open the Line in the Editor", do: openInEditor, letters: "e"},
		separator,
		{title: "Close", do: closeDocument, shortcut: control(fyne.KeyW), always: true},
	}
	if on.nativeMenus {
		return actions
	}
	return append(actions, action{title: quitTitle, do: quit, shortcut: control(fyne.KeyQ), always: true})
}

func editActions() []action {
	tickAll := func(screen *query.Screen, s view.State) view.State { return grid.Tick(s, screen.Grid.Rows...) }
	return []action{
		{title: "Filter the Grid", do: func(ws *workspace) { ws.frontend.focusFilter() }, shortcut: control(fyne.KeyL)},
		{title: "Tick the Current Entry", do: applyOnScreen((*query.Screen).TickCurrent), letters: " "},
		{title: "Tick All", do: applyOnScreen(tickAll)},
		separator,
		{title: "Copy as Markdown", submenu: fixedList(markdownActions())},
		separator,
		{title: "Group By", submenu: groupActions},
		{title: "Split by Label", submenu: splitActions},
		{title: "Label as Last Frame", submenu: lastFrameActions},
		{title: "Columns from Paths…", do: promptExtract},
		{title: "Pin Frames as a Column…", do: promptPin},
		separator,
		{title: "Find a Frame", do: func(ws *workspace) { ws.frontend.focusFind() }, letters: "/", shortcut: control(fyne.KeyF)},
		{title: "Next Match", do: seek(query.NextMatch), letters: "n"},
		{title: "Previous Match", do: seek(query.PreviousMatch), letters: "N"},
		separator,
		{title: "Selected Frame", submenu: frameActions},
		{title: "Add Frame Filters…", do: promptFrameFilter, letters: "f"},
		{title: "Remove", submenu: removeActions},
		{title: "Reset the View", do: resetView},
	}
}

func viewActions() []action {
	actions := []action{
		{title: "Kind", submenu: kindActions},
		{title: "Merge or Step", do: apply(view.State.ToggleMerge), letters: "mM"},
		{title: "Compare", do: toggleCompare, letters: "cC", ticked: when(func(s view.State) bool { return s.Mode == view.Compare })},
		{title: "Baseline", submenu: baselineActions},
		{title: "Find the Unusual", do: toggleUnusual, letters: "uU", ticked: when(func(s view.State) bool { return s.Unusual })},
		{title: "Heap", submenu: heapActions},
		toggle("Cluster Column", "", func(s *view.State) *bool { return &s.Cluster }),
		separator,
	}
	actions = append(actions, shapeActions()...)
	actions = append(actions, rateActions()...)
	return append(actions,
		separator,
		action{title: "Sort By", submenu: sortActions},
		action{title: "Rename a Column", submenu: renameActions},
		action{title: "Columns", submenu: columnActions},
		action{title: "Theme", submenu: themeActions, always: true})
}

var viewTitles = map[view.View]string{view.TopDown: "Top Down", view.BottomUp: "Bottom Up", view.Sandwich: "Sandwich", view.TimeOrder: "Time Order"}

// shapeActions are also in the flamegraph's toolbar.
func shapeActions() []action {
	is := func(v view.View) func(*workspace) bool { return when(func(s view.State) bool { return s.View == v }) }
	return []action{
		{title: viewTitles[view.TopDown], do: setView(view.TopDown), letters: "1", ticked: is(view.TopDown)},
		{title: viewTitles[view.BottomUp], do: setView(view.BottomUp), letters: "2", ticked: is(view.BottomUp)},
		{title: viewTitles[view.Sandwich], do: applyOnScreen((*query.Screen).Sandwich), letters: "3", ticked: is(view.Sandwich)},
		{title: viewTitles[view.TimeOrder], do: setView(view.TimeOrder), letters: "4", ticked: is(view.TimeOrder)},
		separator,
		toggle("Hide Idle", "i", func(s *view.State) *bool { return &s.HideIdle }),
		{title: "Collapse Recursion", do: apply(view.State.ToggleCollapse), ticked: when(func(s view.State) bool { return s.Collapse })},
		toggle("Root at the Bottom", "", func(s *view.State) *bool { return &s.Flame }),
		separator,
		toggle("Mean of the Entries", "", meanField),
		toggle("Latest Moment Only", "", latestField),
		toggle("Same Scale", "s", sameScaleField),
		toggle("Shares, Not Values", "", sharesField),
	}
}

// rateActions are also under the measures, in the flamegraph's toolbar.
func rateActions() []action {
	isPerSecond := func(ws *workspace) bool { return ws.screen() != nil && ws.screen().PerSecond }
	return []action{
		{title: "Per Second", do: applyOnScreen((*query.Screen).TogglePerSecond), ticked: isPerSecond},
		toggle("Increase Since the Run Before", "", func(s *view.State) *bool { return &s.Delta }),
	}
}

func goActions(on platform) []action {
	return []action{
		{title: "To Anything…", do: promptAnything, shortcut: control(fyne.KeyK), always: true},
		separator,
		{title: "Back", do: func(ws *workspace) { ws.doc.Back() }, shortcut: on.back},
		{title: "Forward", do: func(ws *workspace) { ws.doc.Forward() }, shortcut: on.forward},
		separator,
		{title: "Next Finding", do: stepFinding(1), letters: "."},
		{title: "Previous Finding", do: stepFinding(-1), letters: ","},
		separator,
		{title: "Next Entry", do: stepBy(1), keys: keys(fyne.KeyRight, fyne.KeyDown)},
		{title: "Previous Entry", do: stepBy(-1), keys: keys(fyne.KeyLeft, fyne.KeyUp)},
		{title: "First Entry", do: stepTo(0), keys: keys(fyne.KeyHome)},
		{title: "Last Entry", do: stepToLast, keys: keys(fyne.KeyEnd)},
		{title: "A Page On", do: stepByPages(1), keys: keys(fyne.KeyPageDown)},
		{title: "A Page Back", do: stepByPages(-1), keys: keys(fyne.KeyPageUp)},
		{title: "Pyroscope Rows", submenu: finerRowActions, always: true},
		separator,
		{title: "Next Measure", do: stepMeasure(1), letters: "]"},
		{title: "Previous Measure", do: stepMeasure(-1), letters: "["},
		{title: "Next Kind", do: stepKind(1), letters: "}"},
		{title: "Previous Kind", do: stepKind(-1), letters: "{"},
		{title: "All, New, Gone or Surviving Objects", do: stepObjects, letters: "o"},
		separator,
		{title: "Frame to the Left", do: moveSelection(-1, 0), letters: "h"},
		{title: "Frame Below", do: moveSelection(0, 1), letters: "j"},
		{title: "Frame Above", do: moveSelection(0, -1), letters: "k"},
		{title: "Frame to the Right", do: moveSelection(1, 0), letters: "l"},
		{title: "Zoom In", do: zoomIn, keys: keys(fyne.KeyReturn, fyne.KeyEnter)},
		{title: "Zoom Out", do: zoomOut, keys: keys(fyne.KeyEscape)},
	}
}

func helpActions(on platform) []action {
	return []action{
		{title: "Keys", do: showKeys, letters: "?", always: true},
		{title: "Filters", do: showFilterHelp, always: true},
		{title: on.aboutTitle, do: showAbout, always: true},
	}
}
