package ui

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
	"flamebook/ui/internal/document"
)

// saveToStore stores the working set, whatever the mode.
func saveToStore(ws *workspace) {
	ws.dialogs.pickFolder(unlessClosed(ws, func(folder string) {
		screen := ws.screen()
		ws.doc.Start(&document.Task{Title: "Saving to the store", Writes: true, Run: func(ctx context.Context) func() {
			saved, refused, err := export.Store(ctx, folder, screen.Collection, screen.State)
			return func() { reportStored(ws, folder, saved, refused, err) }
		}})
	}))
}

func reportStored(ws *workspace, folder string, saved int, refused []model.Problem, err error) {
	var faults []string
	message := fmt.Sprintf("Saved %s to %s", query.Counted(saved, "entry", "entries"), folder)
	if errors.Is(err, context.Canceled) {
		message += " before it was cancelled"
	} else if err != nil {
		faults = append(faults, err.Error())
	}
	for _, problem := range refused {
		faults = append(faults, problem.Path+": "+problem.Reason)
	}
	ws.doc.Say(message, query.Plain)
	if saved > 0 {
		noteRecentOnce(ws, folder)
	}
	ws.dialogs.tellFaults("Not everything was saved", faults)
}

// noteRecentOnce spares a recording from writing the settings for every profile.
func noteRecentOnce(ws *workspace, folder string) {
	if !slices.Contains(ws.settings.Recent, folder) {
		ws.noteRecent(folder)
	}
}

// toggleWatch follows the folders that are open. If there is none, it asks for one.
func toggleWatch(ws *workspace) {
	if ws.doc.Watching() {
		ws.doc.StopWatching()
	} else if folders := ws.doc.Folders(); len(folders) > 0 {
		watch(ws, folders...)
	} else {
		ws.dialogs.pickFolder(unlessClosed(ws, func(folder string) {
			noteRecentOnce(ws, folder)
			watch(ws, folder)
		}))
	}
}

func watch(ws *workspace, folders ...string) {
	title := "Watching " + clipped(filepath.Base(folders[0]), 20)
	if len(folders) > 1 {
		title = fmt.Sprintf("Watching %d folders", len(folders))
	}
	ws.doc.Watch(title, folders)
}
