package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/view"
)

// An action is a command with a name, as menus, keys and the list of keys offer it.
type action struct {
	title string
	do    command
	// submenu, in place of do, lists more actions.
	submenu actionList
	// ticked, if set, says whether it has a tick.
	ticked func(*workspace) bool
	// ofFrames is set if "Functions" in the title stands for whatever the frames are.
	ofFrames bool
	// always lets it work with nothing open. Any other action can count on a screen.
	always bool

	keys []fyne.KeyName
	// letters are the characters that run it, of which the first is shown.
	letters  string
	shortcut *desktop.CustomShortcut
}

func (a action) label(ws *workspace) string {
	if !a.ofFrames || ws.screen() == nil {
		return a.title
	}
	return ws.screen().Terms.Reword(a.title)
}

// An actionList makes a menu's actions from what is open.
type actionList func(*workspace) []action

// separator is the line between groups of actions.
var separator = action{}

// choice returns an action of a menu that is made anew each time, so its tick is known.
func choice(title string, chosen bool, do command) action {
	return action{title: title, do: do, ticked: func(*workspace) bool { return chosen }}
}

// toggle returns the action that flips a switch of the view state.
func toggle(title, letters string, field boolField) action {
	return action{title: title, letters: letters, do: flip(field), ticked: when(func(s view.State) bool { return *field(&s) })}
}

// when turns a test of the view state into an action's tick.
func when(holds func(view.State) bool) func(*workspace) bool {
	return func(ws *workspace) bool { return holds(ws.state()) }
}

func fixedList(actions []action) actionList {
	return func(*workspace) []action { return actions }
}

func (a action) enabled(ws *workspace) bool { return a.always || ws.screen() != nil }

// perform runs the action if it may run now. Fyne sends keys and shortcuts even while a dialog is open.
func (a action) perform(ws *workspace) {
	if a.enabled(ws) && !ws.dialogs.anyOpen() {
		a.do(ws)
	}
}

func keys(names ...fyne.KeyName) []fyne.KeyName { return names }

func control(key fyne.KeyName) *desktop.CustomShortcut {
	return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
}

func alt(key fyne.KeyName) *desktop.CustomShortcut {
	return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierAlt}
}

// keyCaps has the keys that Fyne names otherwise than keyboards do.
var keyCaps = map[fyne.KeyName]string{fyne.KeyPageUp: "Page Up", fyne.KeyPageDown: "Page Down", fyne.KeyReturn: "Enter", fyne.KeyEscape: "Esc"}

// plainKeys names the action's keys that need no modifier.
func (a action) plainKeys() (names []string) {
	for _, key := range a.keys {
		if name, renamed := keyCaps[key]; renamed {
			names = append(names, name)
		} else if key != fyne.KeyEnter { // the keypad's, which goes without saying
			names = append(names, string(key))
		}
	}
	if a.letters != "" {
		names = append(names, strings.Replace(a.letters[:1], " ", "Space", 1))
	}
	return names
}
