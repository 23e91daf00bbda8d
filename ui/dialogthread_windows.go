//go:build cgo && !nogui

package ui

import "golang.org/x/sys/windows"

// prepareDialogThread initialises COM, without which the folder dialog and the shell's extensions fail.
func prepareDialogThread() {
	_ = windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED|windows.COINIT_DISABLE_OLE1DDE) // fails only if it is so already, or without memory
}
