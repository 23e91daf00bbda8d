//go:build cgo && !nogui

package ui

import (
	"errors"
	"runtime"
	"sync"

	"github.com/sqweek/dialog"
)

// nativePickers runs every dialog on one thread, as GTK demands, and off the UI goroutine,
// which would freeze.
type nativePickers struct{}

var dialogThread = sync.OnceValue(func() chan func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		prepareDialogThread()
		for call := range calls {
			call()
		}
	}()
	return calls
})

func onDialogThread(show func() (string, error)) (path string, err error) {
	done := make(chan struct{})
	dialogThread() <- func() {
		defer close(done)
		path, err = show()
	}
	<-done
	if errors.Is(err, dialog.ErrCancelled) {
		return "", nil
	}
	return path, err
}

func (nativePickers) File(folder string) (string, error) {
	return onDialogThread(dialog.File().Title("Open File").SetStartDir(folder).Load)
}

func (nativePickers) Folder() (string, error) {
	return onDialogThread(dialog.Directory().Title("Open Folder").Browse)
}

func (nativePickers) Output(folder, name string) (string, error) {
	return onDialogThread(dialog.File().Title("Save File").SetStartDir(folder).SetStartFile(name).Save)
}
