//go:build cgo && !nogui

package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"github.com/sqweek/dialog"

	"flamebook/assets"
	"flamebook/model/view"
	"flamebook/ui/internal/quiet"
)

const appID = "app.flamebook.Flamebook"

// Run shows the window until it is closed or ctx is done. It must be called on the main goroutine.
func Run(ctx context.Context, launch Launch) error {
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display to open a window on, since DISPLAY is not set; commands such as list and top need none")
	}
	quiet.End()
	// A plain go build does not embed FyneApp.toml. Tests ask Fyne to report calls from the wrong goroutine.
	app.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: programName, Version: assets.Version, Icon: icon,
		Migrations: map[string]bool{"fyneDo": os.Getenv("FLAMEBOOK_CHECK_THREADS") == ""},
	})
	w, err := openWindow(launch)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { fyne.Do(w.quit) })()
	w.app.Run()
	w.remember() // Fyne ends the loop by itself on some signals
	return nil
}

func openWindow(launch Launch) (w *window, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("cannot open a window on the display %q: %v", os.Getenv("DISPLAY"), fault)
		}
	}()
	w = newWindow(host{app: app.NewWithID(appID), pickers: nativePickers{}, shelf: view.UserShelf(), do: fyne.Do}, launch)
	w.SetMaster()
	w.Show()
	return w, nil
}

// nativePickers runs every dialog on one thread, as GTK demands, and off the UI goroutine,
// which would freeze.
type nativePickers struct{}

var dialogThread = sync.OnceValue(func() chan func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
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
	if <-done; errors.Is(err, dialog.ErrCancelled) {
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
