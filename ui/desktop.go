//go:build cgo && !nogui

package ui

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"flamebook/assets"
	"flamebook/model/view"
	"flamebook/ui/internal/quiet"
)

// Run shows the window until it is closed, ctx is done, or the process gets SIGINT or SIGTERM.
// It then remembers the view, and waits for exports and recordings to stop writing. Should
// that hang, Run ends the process with status 1: after ten seconds, or one second after a
// second signal.
//
// It must be called on the main goroutine, and only once.
func Run(ctx context.Context, launch Launch) error {
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display to open a window on, since DISPLAY is not set; commands such as list and top need none")
	}
	quiet.End()
	// A plain go build does not embed FyneApp.toml. Tests ask Fyne to report calls from the wrong goroutine.
	app.SetMetadata(fyne.AppMetadata{
		Name: programName, Version: assets.Version, Icon: icon,
		Migrations: map[string]bool{"fyneDo": os.Getenv("FLAMEBOOK_CHECK_THREADS") == ""},
	})
	ctx, beginQuit := context.WithCancel(ctx)
	defer beginQuit()
	stopGuard := guardExit(ctx, beginQuit)
	defer stopGuard()

	w, err := openWindow(launch, postUntil(ctx))
	if err != nil {
		return err
	}
	fyneApp := w.ws.app
	skipSavingPreferences(fyneApp)
	stopWaiting := context.AfterFunc(ctx, func() { fyne.Do(fyneApp.Driver().Quit) })
	w.SetOnClosed(func() {
		stopWaiting() // Fyne now quits by itself
		beginQuit()
	})
	fyneApp.Run()

	if err := w.ws.doc.Shutdown(); err != nil {
		log.Println("the view was not remembered:", err)
	}
	return nil
}

func openWindow(launch Launch, post func(func())) (w *window, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("cannot open a window on the display %q: %v", os.Getenv("DISPLAY"), fault)
		}
	}()
	// Given an ID, Fyne would watch a file of preferences, and complain whenever it finds that half written.
	a := app.NewWithID("")
	stopAnimations(a)
	w = newWindow(host{app: a, pickers: nativePickers{}, shelf: view.UserShelf(), recordings: userRecordings(), post: post}, launch)
	followPointer(w.ws.dialogs.tip)
	w.SetMaster()
	w.Show()
	return w, nil
}

// postUntil returns fyne.Do for as long as ctx lasts. Once Fyne's loop has ended, fyne.Do
// would run the function on the caller's goroutine, against a window that is gone.
func postUntil(ctx context.Context) func(func()) {
	return func(run func()) {
		if ctx.Err() != nil {
			return
		}
		fyne.Do(func() {
			if ctx.Err() == nil {
				run()
			}
		})
	}
}

// skipSavingPreferences avoids a deadlock in Fyne 2.7. As its loop ends, it has another
// goroutine queue the saving of preferences for that loop, and then waits for it. If that
// arrives just after the queue was emptied, it waits for ever. We keep no preferences there.
func skipSavingPreferences(a fyne.App) {
	if lifecycle, ok := a.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
}
