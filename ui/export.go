package ui

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"flamebook/model/export"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/ui/internal/document"
	"flamebook/ui/internal/widgets"
)

func exportActions(*workspace) []action {
	var shown, archives, folders []action
	for _, format := range export.Formats {
		title := format.Title + "…"
		shown = append(shown, action{title: title, do: exportShown(format, false)})
		if format.Separable {
			shown = append(shown, action{title: format.Title + ", entries as processes…", do: exportShown(format, true)})
		}
		archives = append(archives, action{title: title, do: exportToArchive(format)})
		folders = append(folders, action{title: title, do: exportToFolder(format)})
	}
	return append(shown,
		separator,
		action{title: "Each Row into an Archive", submenu: fixedList(archives)},
		action{title: "Each Row into a Folder", submenu: fixedList(folders)})
}

// exportShown writes what the flamegraph is of. Without a format, the file's extension picks one.
func exportShown(format *export.Format, separate bool) command {
	fallback := cmp.Or(format, export.Formats[0])
	extension := func(path string) string {
		if named := export.ForPath(path); named != nil && (format == nil || format == named) {
			return ""
		}
		return fallback.Extensions[0]
	}
	return func(ws *workspace) {
		label := query.Name(ws.doc.Collection()) + "-merged"
		if screen := ws.screen(); ws.state().Stepping() && screen.Current >= 0 {
			label = screen.Grid.Rows[screen.Current].Label
		}
		ws.dialogs.pickOutput(lastFolder(ws.settings), export.FileName(label, fallback), extension, unlessClosed(ws, func(path string) {
			startExport(ws, path, export.Options{Format: cmp.Or(format, export.ForPath(path)), Separate: separate})
		}))
	}
}

func exportToArchive(format *export.Format) command {
	extension := func(path string) string {
		if export.IsArchive(path) {
			return ""
		}
		return ".zip"
	}
	return func(ws *workspace) {
		ws.dialogs.pickOutput(lastFolder(ws.settings), format.Name+".zip", extension, unlessClosed(ws, func(path string) {
			startExport(ws, path, export.Options{Format: format, Each: true})
		}))
	}
}

func exportToFolder(format *export.Format) command {
	return func(ws *workspace) {
		ws.dialogs.pickFolder(unlessClosed(ws, func(path string) {
			startExport(ws, path, export.Options{Format: format, Each: true})
		}))
	}
}

func startExport(ws *workspace, path string, options export.Options) {
	screen := ws.screen()
	options.Width, options.Dark = int(ws.doc.Viewport().Width), widgets.Palette() == paint.Dark
	ws.doc.Start(&document.Task{Title: "Exporting", Writes: true, Run: func(ctx context.Context) func() {
		notes, err := export.Save(ctx, path, screen.Collection, screen.State, options)
		return func() {
			switch {
			case errors.Is(err, context.Canceled):
				ws.doc.Say("The export was cancelled; no file was left half written.", query.More)
			case err != nil:
				ws.dialogs.tell("The export failed", err.Error())
			default:
				ws.doc.Say(strings.Join(append([]string{"Exported " + path}, notes...), "  ·  "), query.Plain)
			}
		}
	}})
}
