//go:build cgo && !nogui

package ui

import (
	"runtime"

	"fyne.io/fyne/v2"
)

// stopAnimations keeps the cursor of a text field from blinking. Fyne draws the whole window for
// each shade of it, which takes a fifth of a core where there is no graphics card.
func stopAnimations(a fyne.App) {
	if runtime.GOOS != "darwin" { // there Fyne needs its own type of settings
		fyne.SetCurrentApp(stillApp{a})
	}
}

type stillApp struct{ fyne.App }

func (a stillApp) Settings() fyne.Settings { return stillSettings{a.App.Settings()} }

type stillSettings struct{ fyne.Settings }

func (stillSettings) ShowAnimations() bool { return false }
