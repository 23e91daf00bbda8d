package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// action is one thing that the user can do. The menus, the keys and the list of keys all
// come from this table. One without a title is a separator.
type action struct {
	title string
	do    func()
	// items makes it a submenu.
	items func() []*fyne.MenuItem
	// on says whether it is ticked.
	on func() bool
	// always lets it work with nothing open.
	always bool

	keys     []fyne.KeyName
	letters  string
	shortcut *desktop.CustomShortcut
}

type menu struct {
	title   string
	actions []action
}

func control(key fyne.KeyName) *desktop.CustomShortcut {
	return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
}

func alt(key fyne.KeyName) *desktop.CustomShortcut {
	return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierAlt}
}

func keys(names ...fyne.KeyName) []fyne.KeyName { return names }

// apply returns the action of a transition.
func (w *window) apply(transition func(view.State) view.State) func() {
	return func() { w.act(transition(w.state)) }
}

// edit returns the action of a change to some fields.
func (w *window) edit(change func(*view.State)) func() {
	return w.apply(func(s view.State) view.State { change(&s); return s })
}

// toggle returns the action that flips one field.
func (w *window) toggle(title, letters string, field func(*view.State) *bool) action {
	return action{
		title: title, letters: letters, do: w.edit(func(s *view.State) { *field(s) = !*field(s) }),
		on: func() bool { return *field(&w.state) },
	}
}

func (w *window) menus() []menu {
	return []menu{{"File", w.fileActions()}, {"Edit", w.editActions()}, {"View", w.viewActions()}, {"Go", w.goActions()}, {"Help", []action{
		{title: "Keys", do: w.showKeys, letters: "?", always: true},
		{title: "Filters", do: w.showFilterHelp, always: true},
		{title: "About Flamebook", do: w.showAbout, always: true},
	}}}
}

func (w *window) fileActions() []action {
	return []action{
		{title: "Open File…", do: w.pickFile, shortcut: control(fyne.KeyO), always: true},
		{title: "Open Folder…", do: w.pickFolder, always: true},
		{title: "Open Recent", items: w.recentItems, always: true},
		{title: "Open the Demo", do: w.openDemo, always: true},
		{},
		{title: "Record…", do: w.promptRecord, shortcut: control(fyne.KeyR), always: true},
		{title: "Watch", do: w.toggleWatch, on: func() bool { return w.watching != nil }, always: true},
		{title: "Save to Store…", do: w.saveToStore},
		{},
		{title: "Save View…", do: w.saveView, shortcut: control(fyne.KeyS)},
		{title: "Export…", do: func() { w.exportShown(nil, false) }, shortcut: control(fyne.KeyE)},
		{title: "Export As", items: w.exportItems},
		{},
		{title: "Source Paths…", do: w.promptSourcePaths, always: true},
		{},
		{title: "Close", do: w.unlessWriting(w.closeDocument), shortcut: control(fyne.KeyW), always: true},
		{title: quitTitle, do: w.unlessWriting(w.quit), shortcut: control(fyne.KeyQ), always: true},
	}
}

func (w *window) editActions() []action {
	return []action{
		{title: "Filter the Grid", do: func() { w.focus(w.grid.filter) }, shortcut: control(fyne.KeyL)},
		{title: "Tick the Current Entry", do: func() { w.act(w.screen.TickCurrent(w.state)) }, letters: " "},
		{title: "Tick All", do: func() { w.act(grid.Tick(w.state, w.screen.Grid.Rows...)) }},
		{},
		{title: "Group By", items: w.groupItems},
		{title: "Split by Label", items: w.splitItems},
		{title: "Columns from Paths…", do: w.promptExtract},
		{title: "Pin Frames as a Column…", do: w.promptPin},
		{title: "Time Window…", do: w.promptTimeWindow},
		{},
		{title: "Find a Frame", do: func() { w.focus(w.flame.find) }, letters: "/", shortcut: control(fyne.KeyF)},
		{title: "Next Match", do: func() { w.seek(query.NextMatch) }, letters: "n"},
		{title: "Previous Match", do: func() { w.seek(query.PreviousMatch) }, letters: "N"},
		{},
		{title: "Selected Frame", items: w.frameItems},
		{title: "Add Frame Filters…", do: w.promptFrameFilter, letters: "f"},
		{title: "Reset the View", do: func() { w.act(view.State{}) }},
	}
}

func (w *window) viewActions() []action {
	panel := func(title string, panel view.Panel) action {
		return action{title: title, do: w.edit(func(s *view.State) { s.Panel = panel }), on: func() bool { return w.state.Panel == panel }}
	}
	actions := []action{
		{title: "Merge or Step", do: w.apply(view.State.ToggleMerge), letters: "mM"},
		{title: "Compare", do: w.toggleCompare, letters: "cC", on: func() bool { return w.state.Mode == view.Compare }},
		{title: "Baseline", items: w.baselineItems},
		{title: "Find the Unusual", do: w.toggleUnusual, letters: "uU", on: func() bool { return w.state.Unusual }},
		{},
	}
	return append(append(actions, w.shapeActions()...),
		action{},
		panel("Functions Panel", view.FunctionsPanel), panel("Details Panel", view.DetailsPanel), panel("No Panel", view.NoPanel),
		action{},
		action{title: "Columns", items: w.columnItems},
		action{title: "Theme", items: w.themeItems, always: true})
}

// shapeActions are also the flamegraph's own menu.
func (w *window) shapeActions() []action {
	is := func(wanted view.View) func() bool { return func() bool { return w.state.View == wanted } }
	return []action{
		{title: viewTitles[view.TopDown], do: func() { w.act(w.state.SetView(view.TopDown)) }, letters: "1", on: is(view.TopDown)},
		{title: viewTitles[view.BottomUp], do: func() { w.act(w.state.SetView(view.BottomUp)) }, letters: "2", on: is(view.BottomUp)},
		{title: viewTitles[view.Sandwich], do: func() { w.act(w.screen.Sandwich(w.state)) }, letters: "3", on: is(view.Sandwich)},
		{},
		{title: "Collapse Recursion", do: w.apply(view.State.ToggleCollapse), on: func() bool { return w.state.Collapse }},
		w.toggle("Root at the Bottom", "", func(s *view.State) *bool { return &s.Flame }),
		w.toggle("Mean of the Entries", "", func(s *view.State) *bool { return &s.Mean }),
		w.toggle("Same Scale", "s", func(s *view.State) *bool { return &s.SameScale }),
		w.toggle("Shares, Not Values", "", func(s *view.State) *bool { return &s.Shares }),
	}
}

var viewTitles = map[view.View]string{view.TopDown: "Top Down", view.BottomUp: "Bottom Up", view.Sandwich: "Sandwich"}

func (w *window) goActions() []action {
	leap := func(pages int) func() { return func() { w.step(w.screen.Leap(w.state, pages*w.grid.table.Page())) } }
	move := func(across, down int) func() { return func() { w.moveSelection(across, down) } }
	return []action{
		{title: "Back", do: func() { w.adjust(w.history.Back(w.state)) }, shortcut: alt(fyne.KeyLeft)},
		{title: "Forward", do: func() { w.adjust(w.history.Forward(w.state)) }, shortcut: alt(fyne.KeyRight)},
		{},
		{title: "Next Entry", do: func() { w.stepBy(1) }, keys: keys(fyne.KeyRight, fyne.KeyDown)},
		{title: "Previous Entry", do: func() { w.stepBy(-1) }, keys: keys(fyne.KeyLeft, fyne.KeyUp)},
		{title: "First Entry", do: func() { w.step(w.screen.JumpTo(w.state, 0)) }, keys: keys(fyne.KeyHome)},
		{title: "Last Entry", do: func() { w.step(w.screen.JumpTo(w.state, len(w.screen.Grid.Working))) }, keys: keys(fyne.KeyEnd)},
		{title: "A Page On", do: leap(1), keys: keys(fyne.KeyPageDown)},
		{title: "A Page Back", do: leap(-1), keys: keys(fyne.KeyPageUp)},
		{},
		{title: "Next Measure", do: func() { w.act(w.screen.StepMeasure(w.state, 1)) }, letters: "]"},
		{title: "Previous Measure", do: func() { w.act(w.screen.StepMeasure(w.state, -1)) }, letters: "["},
		{},
		{title: "Frame to the Left", do: move(-1, 0), letters: "h"},
		{title: "Frame Below", do: move(0, 1), letters: "j"},
		{title: "Frame Above", do: move(0, -1), letters: "k"},
		{title: "Frame to the Right", do: move(1, 0), letters: "l"},
		{title: "Zoom In", do: w.zoomIn, keys: keys(fyne.KeyReturn, fyne.KeyEnter)},
		{title: "Zoom Out", do: w.apply(view.State.ZoomOut), keys: keys(fyne.KeyEscape)},
	}
}

func (w *window) step(state view.State) {
	w.Canvas().Unfocus()
	w.change(state, "step")
}

func (w *window) stepBy(rows int) { w.step(w.screen.Step(w.state, rows)) }

func (w *window) zoomIn() {
	if !w.state.Selected.Anywhere {
		w.act(w.state.ZoomTo(w.state.Selected))
	}
}

func (w *window) moveSelection(across, down int) {
	if scene := w.screen.Scene; scene != nil {
		if box := scene.Neighbour(across, down); box != nil {
			state := w.state.Select(scene.Path(box))
			state.Scroll = scene.Revealing(state.Selected)
			w.change(state, "select")
		}
	}
}

func (w *window) toggleCompare() {
	if w.state.Mode == view.Compare {
		w.edit(func(s *view.State) { s.Mode = view.Merge })()
	} else {
		w.act(w.screen.Compare(w.state))
	}
}

func (w *window) toggleUnusual() {
	if w.Canvas().Unfocus(); w.state.Unusual {
		w.act(query.WithoutUnusual(w.state))
	} else {
		w.seek(query.MostUnusual)
	}
}

func (w *window) focus(field *widgets.Field) {
	w.Canvas().Focus(field)
	field.TypedShortcut(&fyne.ShortcutSelectAll{})
}
