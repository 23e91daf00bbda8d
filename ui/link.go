package ui

import (
	"time"

	"fyne.io/fyne/v2"

	"flamebook/ui/internal/widgets"
)

// A link is all that a pane has of the rest of the window.
type link struct {
	tip *widgets.Tip
	// keys takes those that the pane's buttons do not want.
	keys widgets.Keys
	// run runs a command.
	run func(command)
	// menuItems makes the items of a menu as they are now.
	menuItems func(actionList) []*fyne.MenuItem
}

func newLink(ws *workspace, menus *menuBar, tip *widgets.Tip) link {
	return link{
		tip: tip, keys: menus,
		run:       func(do command) { do(ws) },
		menuItems: func(list actionList) []*fyne.MenuItem { return menus.popUpItems(list(ws)) },
	}
}

// button returns a flat button. The icon may be nil.
func (l link) button(text string, icon fyne.Resource, do command) *widgets.Button {
	return widgets.NewButton(l.keys, text, icon, func() { l.run(do) })
}

// iconButton returns a button whose tooltip stands in for its text.
func (l link) iconButton(hint string, icon fyne.Resource, do command) *widgets.Button {
	return l.button("", icon, do).Explain(l.tip, hint)
}

func (l link) dropdown(text string, list actionList) *widgets.Button {
	return widgets.NewDropdown(l.keys, text, func() []*fyne.MenuItem { return l.menuItems(list) })
}

// popUp opens a menu at a point of the window.
func (l link) popUp(at fyne.Position, list actionList) {
	l.run(func(ws *workspace) { widgets.PopUp(ws.canvas, at, l.menuItems(list)) })
}

func (l link) unfocus() { l.run(func(ws *workspace) { ws.canvas.Unfocus() }) }

// after calls a function on the UI goroutine after a pause, unless the document is closed by then.
func (l link) after(pause time.Duration, call func()) {
	l.run(func(ws *workspace) {
		post := ws.doc.Poster()
		time.AfterFunc(pause, func() { post(call) })
	})
}
