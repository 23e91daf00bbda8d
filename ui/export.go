package ui

import (
	"cmp"
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"flamebook/model/export"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

func (w *window) exportItems() []*fyne.MenuItem {
	var shown, archives, folders []*fyne.MenuItem
	for _, format := range export.Formats {
		shown = append(shown, w.item(format.Title+"…", func() { w.exportShown(format, false) }))
		archives = append(archives, w.item(format.Title+"…", func() { w.exportArchive(format) }))
		folders = append(folders, w.item(format.Title+"…", func() {
			w.pick(w.pickers.Folder, func(path string) { w.export(path, export.Options{Format: format, Each: true}) })
		}))
		if format.Separable {
			shown = append(shown, w.item(format.Title+", entries as processes…", func() { w.exportShown(format, true) }))
		}
	}
	return append(shown, fyne.NewMenuItemSeparator(), submenu("Each Row into an Archive", archives), submenu("Each Row into a Folder", folders))
}

// exportShown writes what the flamegraph is of. Without a format, the file's extension picks one.
func (w *window) exportShown(format *export.Format, separate bool) {
	label := query.Name(w.collection) + "-merged"
	if w.state.Stepping() && w.screen.Current >= 0 {
		label = w.screen.Grid.Rows[w.screen.Current].Label
	}
	usual := cmp.Or(format, export.Formats[0])
	extension := func(path string) string {
		if named := export.ForPath(path); named != nil && (format == nil || format == named) {
			return ""
		}
		return usual.Extensions[0]
	}
	w.pickOutput(export.FileName(label, usual), extension, func(path string) {
		w.export(path, export.Options{Format: cmp.Or(format, export.ForPath(path)), Separate: separate})
	})
}

func (w *window) exportArchive(format *export.Format) {
	extension := func(path string) string {
		if export.IsArchive(path) {
			return ""
		}
		return ".zip"
	}
	w.pickOutput(format.Name+".zip", extension, func(path string) { w.export(path, export.Options{Format: format, Each: true}) })
}

func (w *window) export(path string, options export.Options) {
	c, state := w.screen.Collection, w.screen.State
	options.Width, options.Dark = int(w.flame.graph.Viewport().Width), widgets.Palette() == paint.Dark
	w.start("Exporting", func(ctx context.Context) func() {
		notes, err := export.Save(ctx, path, c, state, options)
		return func() {
			switch {
			case errors.Is(err, context.Canceled):
				w.status.say("The export was cancelled; no file was left half written.", query.More)
			case err != nil:
				w.tell("The export failed", err.Error())
			default:
				message := "Exported " + path
				for _, note := range notes {
					message += "  ·  " + note
				}
				w.status.say(message, query.Plain)
			}
		}
	}).writes = true
}
