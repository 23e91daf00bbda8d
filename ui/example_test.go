//go:build cgo && !nogui

package ui_test

import (
	"context"
	"log"

	"flamebook/importers"
	"flamebook/model/view"
	"flamebook/ui"
)

// This opens the demo bottom up, and returns once the window is closed.
func ExampleRun() {
	err := ui.Run(context.Background(), ui.Launch{
		Demo:    true,
		Options: importers.DefaultOptions(),
		Adjust:  func(state view.State) view.State { return state.SetView(view.BottomUp) },
	})
	if err != nil {
		log.Fatal(err)
	}
}
