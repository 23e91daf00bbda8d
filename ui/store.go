package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"flamebook/importers"
	"flamebook/importers/live"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
	"flamebook/model/view"
)

// saveToStore stores the working set, whatever the mode.
func (w *window) saveToStore() {
	w.pick(w.pickers.Folder, func(folder string) {
		c, state := w.screen.Collection, w.screen.State
		w.start("Saving to the store", func(ctx context.Context) func() {
			saved, refused, err := export.Store(ctx, folder, c, state)
			return func() {
				var faults []string
				if err != nil && !errors.Is(err, context.Canceled) {
					faults = append(faults, err.Error())
				}
				for _, problem := range refused {
					faults = append(faults, problem.Path+": "+problem.Reason)
				}
				message := fmt.Sprintf("Saved %s to %s", query.Counted(saved, "entry", "entries"), folder)
				if errors.Is(err, context.Canceled) {
					message += " before it was cancelled"
				}
				if w.status.say(message, query.Plain); saved > 0 {
					w.noteRecent(folder)
				}
				w.tellFaults("Not everything was saved", faults)
			}
		}).writes = true
	})
}

func (w *window) noteRecent(folder string) {
	if !slices.Contains(w.settings.Recent, folder) {
		w.changeSettings(func(s *view.Settings) { *s = s.Opened([]string{folder}) })
	}
}

// toggleWatch follows the folders that are open. If there is none, it asks for one.
func (w *window) toggleWatch() {
	if w.watching != nil {
		w.watching.cancel()
	} else if folders := w.openFolders(); len(folders) > 0 {
		w.watch(folders)
	} else {
		w.pick(w.pickers.Folder, func(folder string) {
			w.noteRecent(folder)
			w.watch([]string{folder})
		})
	}
}

func (w *window) openFolders() (folders []string) {
	if w.collection == nil {
		return nil
	}
	for _, source := range w.saved().Sources {
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			folders = append(folders, source)
		}
	}
	return folders
}

func (w *window) watch(folders []string) {
	d, title := w.document, "Watching "+clipped(filepath.Base(folders[0]), 20)
	if len(folders) > 1 {
		title = fmt.Sprintf("Watching %d folders", len(folders))
	}
	w.watching = w.start(title, func(ctx context.Context) func() {
		for _, folder := range folders {
			go live.Watch(ctx, d.loader, folder, func(files []importers.Version) {
				w.later(d, func() {
					if len(w.loads) <= len(folders) { // otherwise they are offered again
						w.enqueue(func(ctx context.Context, l *importers.Loader) *model.Collection { return l.Update(ctx, folder, files) })
					}
				})
			})
		}
		<-ctx.Done()
		return func() {
			w.watching = nil
			w.renewMenus()
		}
	})
	// The status bar shows the last task, and this one never ends by itself.
	w.tasks = slices.Insert(w.tasks[:len(w.tasks)-1], 0, w.watching)
	w.renewMenus()
}

func (w *window) renewMenus() {
	w.menuFacts = menuFacts{}
	w.refreshMenus()
	w.status.render()
}
