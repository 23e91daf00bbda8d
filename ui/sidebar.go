package ui

import (
	"cmp"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// A panel is one tab beside the flamegraph. It can be any Fyne object.
type panel interface {
	object() fyne.CanvasObject
	// render gets every screen, whichever tab is open, and an empty one after Close.
	render(*query.Screen)
	// move goes so many rows down its list.
	move(rows int)
}

// A countingPanel says in its tab how much it has.
type countingPanel interface{ count(*query.Screen) int }

// An enterable panel has rows that lead somewhere.
type enterable interface{ enter() }

// A foldable panel has rows that unfold.
type foldable interface{ leave() }

type panelSpec struct {
	id    view.Panel
	title string
	make  func(link) panel
}

// panelSpecs is the table of panels. The tabs and their items in the Panel menu are made from it.
func panelSpecs() []panelSpec {
	return []panelSpec{
		{view.FindingsPanel, "Findings", newFindingsPanel},
		{view.FunctionsPanel, "Functions", newFunctionsPanel},
		{view.TreePanel, "Tree", newTreePanel},
		{view.DetailsPanel, "Details", newDetailsPanel},
		{view.SourcePanel, "Source", newSourcePanel},
	}
}

func openPanel(id view.Panel) command { return edit(func(s *view.State) { s.Panel = id }) }

func panelActions() (actions []action) {
	offer := func(title string, id view.Panel) {
		actions = append(actions, action{title: title, ofFrames: true, do: openPanel(id), ticked: when(func(s view.State) bool { return s.Panel == id })})
	}
	for _, spec := range panelSpecs() {
		offer(spec.title+" Panel", spec.id)
	}
	offer("No Panel", view.NoPanel)
	return actions
}

// panelKeyActions work the open panel without taking the focus, so that the arrow keys go on stepping.
func panelKeyActions() []action {
	return []action{
		{title: "Next Panel", do: stepPanel(1), letters: "p"},
		{title: "Previous Panel", do: stepPanel(-1), letters: "P"},
		{title: "Next Row of the Panel", do: inPanel(func(p panel) { p.move(1) }), letters: "J"},
		{title: "Previous Row of the Panel", do: inPanel(func(p panel) { p.move(-1) }), letters: "K"},
		{title: "Unfold or Follow the Row", do: inPanel(enterable.enter), letters: "L"},
		{title: "Fold the Row", do: inPanel(foldable.leave), letters: "H"},
		{title: "Sort Functions By", ofFrames: true, submenu: functionSortActions},
	}
}

// inPanel returns the command that does something to the open panel, if that is of a type that can.
func inPanel[T any](do func(T)) command {
	return func(ws *workspace) {
		if shown, can := ws.frontend.shownPanel().(T); can {
			do(shown)
		}
	}
}

func stepPanel(by int) command {
	return edit(func(s *view.State) {
		specs := panelSpecs()
		at := slices.IndexFunc(specs, func(spec panelSpec) bool { return spec.id == s.Panel })
		s.Panel = specs[(max(at+by, -1)+len(specs))%len(specs)].id
	})
}

// sidebar holds the panels, and shows one at a time.
type sidebar struct {
	content *fyne.Container
	tabs    []tab
	// shown is nil while the sidebar is closed.
	shown panel
}

type tab struct {
	id     view.Panel
	title  string
	button *widgets.Button
	panel  panel
}

func newSidebar(l link) *sidebar {
	s := &sidebar{}
	buttons, bodies := container.NewHBox(), container.NewStack()
	for _, spec := range panelSpecs() {
		t := tab{spec.id, spec.title, l.button(spec.title, nil, openPanel(spec.id)), spec.make(l)}
		s.tabs = append(s.tabs, t)
		buttons.Add(t.button)
		bodies.Add(t.panel.object())
	}
	buttons.Add(layout.NewSpacer())
	buttons.Add(l.iconButton("Close the panel", theme.CancelIcon(), openPanel(view.NoPanel)))
	s.content = stack([]fyne.CanvasObject{container.NewPadded(buttons)}, bodies)
	return s
}

func (s *sidebar) render(screen *query.Screen) {
	open := slices.IndexFunc(s.tabs, func(t tab) bool { return t.id == screen.State.Panel })
	visible := map[fyne.CanvasObject]bool{}
	s.shown = nil
	for i, t := range s.tabs {
		if i == open {
			s.shown = t.panel
		}
		t.button.SetOpen(i == open)
		t.retitle(screen)
		visible[t.panel.object()] = i == max(open, 0) // one stays, so that the sidebar keeps its size
	}
	showIf(s.content, visible)
	for _, t := range s.tabs {
		t.panel.render(screen)
	}
}

func (t tab) retitle(screen *query.Screen) {
	title := t.title
	if t.id == view.FunctionsPanel {
		title = cmp.Or(screen.Terms.Many, title)
	}
	if counting, counts := t.panel.(countingPanel); counts && counting.count(screen) > 0 {
		title += " " + strconv.Itoa(counting.count(screen))
	}
	if title != t.button.Text {
		t.button.SetText(title)
	}
}
