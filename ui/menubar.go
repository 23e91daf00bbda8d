package ui

import (
	"fmt"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

const quitTitle = "Quit"

// item returns a menu item for something that needs a screen.
func (w *window) item(title string, do func()) *fyne.MenuItem {
	return w.menuItem(action{title: title, do: do})
}

func (w *window) tickedItem(title string, on bool, do func()) *fyne.MenuItem {
	item := w.item(title, do)
	item.Checked = on
	return item
}

func submenu(title string, items []*fyne.MenuItem) *fyne.MenuItem {
	if len(items) == 0 {
		return &fyne.MenuItem{Label: title, Disabled: true}
	}
	return &fyne.MenuItem{Label: title, ChildMenu: fyne.NewMenu("", items...)}
}

func (w *window) menuItem(a action) *fyne.MenuItem {
	usable := a.always || w.screen != nil
	switch {
	case a.title == "":
		return fyne.NewMenuItemSeparator()
	case a.items != nil && usable:
		return submenu(a.title, a.items())
	}
	item := &fyne.MenuItem{Label: a.title, Action: func() { w.perform(a) }, Disabled: !usable, IsQuit: a.title == quitTitle}
	item.Checked = usable && a.on != nil && a.on()
	// Fyne only shows a shortcut that has no modifier, but macOS would take the key from text fields.
	if names := a.plainKeys(); a.shortcut != nil {
		item.Shortcut = a.shortcut
	} else if len(names) > 0 && runtime.GOOS != "darwin" {
		item.Shortcut = &desktop.CustomShortcut{KeyName: fyne.KeyName(names[0])}
	}
	return item
}

// plainKeys names the action's keys that need no modifier.
func (a action) plainKeys() (names []string) {
	spoken := map[fyne.KeyName]string{fyne.KeyPageUp: "Page Up", fyne.KeyPageDown: "Page Down", fyne.KeyReturn: "Enter", fyne.KeyEscape: "Esc"}
	for _, key := range a.keys {
		if name, renamed := spoken[key]; renamed {
			names = append(names, name)
		} else if key != fyne.KeyEnter {
			names = append(names, string(key))
		}
	}
	if a.letters != "" {
		names = append(names, strings.Replace(a.letters[:1], " ", "Space", 1))
	}
	return names
}

func (w *window) menuItems(actions []action) (items []*fyne.MenuItem) {
	for _, a := range actions {
		items = append(items, w.menuItem(a))
	}
	return items
}

// menuFacts is what the menus depend on. Building them takes longer than a step.
type menuFacts struct {
	grid    *query.Grid
	choices string
}

func (w *window) refreshMenus() {
	state := w.state
	_, selected := state.Selected.Last()
	state.Current, state.Position, state.Scroll, state.Find, state.Where = "", 0, 0, "", ""
	state.From, state.Until, state.TickedOff, state.Selected, state.Zoom = "", "", nil, view.Path{}, view.Path{}
	facts := menuFacts{choices: fmt.Sprint(state, selected, w.settings)}
	if w.screen != nil {
		facts.grid = w.screen.Grid
		facts.choices += fmt.Sprint(len(w.screen.Collection.Columns), len(w.screen.Collection.Measures))
	}
	if len(w.tasks) > 0 && facts.choices == w.menuFacts.choices { // rows arrive from a recording or a watch
		return
	}
	// Replacing the menus would close the one that is open.
	if facts == w.menuFacts || w.MainMenu() != nil && len(w.loads) > 0 && w.menuFacts.grid != nil {
		return
	}
	var menus []*fyne.Menu
	for _, menu := range w.actions {
		menus = append(menus, fyne.NewMenu(menu.title, w.menuItems(menu.actions)...))
	}
	w.menuFacts = facts
	w.SetMainMenu(fyne.NewMainMenu(menus...))
}

func (w *window) recentItems() (items []*fyne.MenuItem) {
	for _, path := range w.settings.Recent {
		items = append(items, w.menuItem(action{title: shortPath(path), do: func() { w.open(path) }, always: true}))
	}
	return items
}

func (w *window) themeItems() (items []*fyne.MenuItem) {
	for _, choice := range [][2]string{{"As the Desktop", ""}, {"Light", "light"}, {"Dark", "dark"}} {
		item := w.menuItem(action{title: choice[0], always: true, on: func() bool { return w.settings.Theme == choice[1] }, do: func() {
			w.changeSettings(func(s *view.Settings) { s.Theme = choice[1] })
			w.app.Settings().SetTheme(widgets.Theme(choice[1]))
			w.refreshMenus()
		}})
		items = append(items, item)
	}
	return items
}
