package ui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/query"
	"flamebook/model/view"
)

// menuBar offers the table of actions, as the window's menus and by their keys.
type menuBar struct {
	window fyne.Window
	ws     *workspace
	menus  []menu
	// built is what the present menus were made from.
	built menuInputs
	// popUp has the items of the last menu that was opened elsewhere.
	popUp []*fyne.MenuItem
}

// menuInputs is what the menus depend on. Building them takes longer than a step, so it is
// done only when this changes.
type menuInputs struct {
	grid     *query.Grid
	choices  string
	watching bool
}

func (m *menuBar) inputs() menuInputs {
	state := m.ws.state()
	_, hasSelection := state.Selected.Last()
	// No menu shows these, and they change often.
	state.Current, state.Position, state.Scroll, state.Find, state.Where = "", 0, 0, "", ""
	state.From, state.Until, state.TickedOff, state.Selected, state.Zoom = "", "", nil, view.Path{}, view.Path{}
	state.Range, state.Call, state.Unfolded, state.Magnified = view.Range{}, view.Call{}, nil, view.Part{}
	state.Object, state.Retainers, state.MoreObjects = "", nil, 0
	inputs := menuInputs{choices: fmt.Sprint(state, hasSelection, m.ws.settings, m.ws.doc.Options()), watching: m.ws.doc.Watching()}
	if screen := m.ws.screen(); screen != nil {
		inputs.grid = screen.Grid
		inputs.choices += fmt.Sprint(len(screen.Collection.Columns), len(screen.Collection.Measures))
	}
	return inputs
}

// refresh brings the menus up to date. That closes one that is open, so it is put off while
// rows arrive from a load, a recording or a watch.
func (m *menuBar) refresh() {
	inputs, doc := m.inputs(), m.ws.doc
	onlyNewRows := doc.Busy() && inputs.choices == m.built.choices
	stillLoading := doc.Loading() && m.built.grid != nil
	if inputs != m.built && !onlyNewRows && !stillLoading {
		m.build(inputs)
	}
}

// refreshWatch keeps the tick of File > Watch true, since a watch starts and ends with no new screen.
func (m *menuBar) refreshWatch() {
	if m.ws.doc.Watching() != m.built.watching {
		m.build(m.inputs())
	}
}

func (m *menuBar) build(inputs menuInputs) {
	var menus []*fyne.Menu
	for _, menu := range m.menus {
		menus = append(menus, fyne.NewMenu(menu.title, menuItems(m.ws, menu.actions)...))
	}
	old := m.window.MainMenu()
	m.built = inputs
	m.window.SetMainMenu(fyne.NewMainMenu(menus...))
	if old != nil {
		for _, menu := range old.Items {
			retire(menu.Items)
		}
	}
}

// popUpItems returns the items of a menu that takes the place of the last one.
func (m *menuBar) popUpItems(actions []action) []*fyne.MenuItem {
	retire(m.popUp)
	m.popUp = menuItems(m.ws, actions)
	return m.popUp
}

// retire lets go of the columns and rows that items act on. Fyne keeps a menu for a minute
// after its last use, or for good if the window is idle.
func retire(items []*fyne.MenuItem) {
	for _, item := range items {
		item.Action = nil
		if item.ChildMenu != nil {
			retire(item.ChildMenu.Items)
		}
	}
}

// TypedKey takes a key from the canvas, or from a widget that has the focus.
func (m *menuBar) TypedKey(e *fyne.KeyEvent) {
	if m.ws.dialogs.anyOpen() {
		m.ws.dialogs.TypedKey(e)
		return
	}
	m.performIf(func(a action) bool { return slices.Contains(a.keys, e.Name) })
}

// TypedRune is TypedKey for a key that types something.
func (m *menuBar) TypedRune(r rune) {
	m.performIf(func(a action) bool { return strings.ContainsRune(a.letters, r) })
}

func (m *menuBar) performIf(hasKey func(action) bool) {
	if m.window.Canvas().Overlays().Top() != nil {
		return // a menu is open
	}
	for _, menu := range m.menus {
		if at := slices.IndexFunc(menu.actions, hasKey); at >= 0 {
			menu.actions[at].perform(m.ws)
			return
		}
	}
}

func menuItems(ws *workspace, actions []action) (items []*fyne.MenuItem) {
	for _, a := range actions {
		items = append(items, menuItem(ws, a))
	}
	return items
}

func menuItem(ws *workspace, a action) *fyne.MenuItem {
	if a.do == nil && a.submenu == nil {
		return fyne.NewMenuItemSeparator()
	}
	item := &fyne.MenuItem{Label: a.label(ws), Disabled: !a.enabled(ws), IsQuit: a.title == quitTitle}
	if a.submenu != nil {
		var children []action
		if !item.Disabled {
			children = a.submenu(ws)
		}
		if len(children) == 0 {
			item.Disabled = true
		} else {
			item.ChildMenu = fyne.NewMenu("", menuItems(ws, children)...)
		}
		return item
	}
	item.Action = func() { a.perform(ws) }
	item.Checked = !item.Disabled && a.ticked != nil && a.ticked(ws)
	// Fyne only shows a shortcut that has no modifier, but macOS would take the key from text fields.
	if names := a.plainKeys(); a.shortcut != nil {
		item.Shortcut = a.shortcut
	} else if len(names) > 0 && !thisPlatform.nativeMenus {
		item.Shortcut = &desktop.CustomShortcut{KeyName: fyne.KeyName(names[0])}
	}
	return item
}
