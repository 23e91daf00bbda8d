package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
)

// TypedKey takes a key from the canvas, or from a widget that has the focus.
func (w *window) TypedKey(e *fyne.KeyEvent) {
	if open := len(w.dismiss); open > 0 && e.Name == fyne.KeyEscape {
		w.dismiss[open-1]()
		return
	}
	w.press(func(a action) bool { return slices.Contains(a.keys, e.Name) })
}

// TypedRune is TypedKey for a key that types something.
func (w *window) TypedRune(r rune) {
	w.press(func(a action) bool { return strings.ContainsRune(a.letters, r) })
}

func (w *window) press(matches func(action) bool) {
	if w.Canvas().Overlays().Top() != nil {
		return
	}
	for _, menu := range w.actions {
		if at := slices.IndexFunc(menu.actions, matches); at >= 0 {
			w.perform(menu.actions[at])
		}
	}
}

// perform guards every action, since Fyne sends keys and shortcuts even while a dialog is open.
func (w *window) perform(a action) {
	if !w.picking && len(w.dismiss) == 0 && (a.always || w.screen != nil) {
		a.do()
	}
}
