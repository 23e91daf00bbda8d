package ui

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// A platform is how menus and keys differ between operating systems.
type platform struct {
	// nativeMenus is true where the system draws the menus. It then adds the application's own, which has Quit.
	nativeMenus   bool
	aboutTitle    string
	controlName   string
	back, forward *desktop.CustomShortcut
}

var thisPlatform = platformOf(runtime.GOOS)

func platformOf(goos string) platform {
	if goos != "darwin" {
		return platform{aboutTitle: "About " + programName, controlName: "Ctrl", back: alt(fyne.KeyLeft), forward: alt(fyne.KeyRight)}
	}
	return platform{
		nativeMenus: true,
		aboutTitle:  "About", // Fyne moves only an item of this very title to the application's menu
		controlName: "Cmd",
		// Option with an arrow moves by words in a text field, and a menu's shortcut would come first.
		back: control(fyne.KeyLeftBracket), forward: control(fyne.KeyRightBracket),
	}
}
