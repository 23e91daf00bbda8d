package ui

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/document"
	"flamebook/ui/internal/widgets"
)

func exportActions(ws *workspace) []action {
	var shown, archives, folders []action
	for _, format := range export.Formats {
		if format.NeedsGraph && !ws.screen().HasGraphs() {
			continue
		}
		title := ws.screen().Terms.Reword(format.Title) + "…"
		if !format.NeedsGraph || !stepsOnNoGraph(ws) {
			shown = append(shown, action{title: title, do: exportShown(format, false)})
		}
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

func stepsOnNoGraph(ws *workspace) bool {
	screen := ws.screen()
	hasGraph := func(e *model.Entry) bool { return e.Heap != nil }
	return ws.state().Stepping() && screen.Current >= 0 && !slices.ContainsFunc(screen.Grid.Rows[screen.Current].Entries, hasGraph)
}

// hasExtension is false of a name such as v1.2.
var hasExtension = regexp.MustCompile(`\.[A-Za-z]\w*$`)

// exportShown writes what the flamegraph is of. Without a format, the file's extension picks one.
func exportShown(format *export.Format, separate bool) command {
	fallback := cmp.Or(format, export.Formats[0])
	extension := func(path string) string {
		named, isNamed := export.ForPath(path), format == nil && hasExtension.MatchString(path)
		if isNamed || named != nil && (format == nil || format == named) {
			return ""
		}
		return fallback.Extensions[0]
	}
	return func(ws *workspace) {
		label := query.Name(ws.doc.Collection()) + "-merged"
		if screen := ws.screen(); ws.state().Stepping() && screen.Current >= 0 {
			label = screen.Grid.Rows[screen.Current].Label
		} else if ws.state().Mode == view.Compare {
			label = query.Name(ws.doc.Collection()) + "-compared"
		}
		ws.dialogs.pickOutput(lastFolder(ws.settings), export.FileName(label, fallback), extension, unlessClosed(ws, func(path string) {
			chosen, err := export.ForOutput(path)
			if format == nil && err != nil {
				ws.dialogs.tell("Nothing was exported", err.Error())
				return
			}
			startExport(ws, path, export.Options{Format: cmp.Or(format, chosen), Separate: separate})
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

func saveBundle(ws *workspace) {
	name, extension := export.FileName(query.Name(ws.doc.Collection()), export.Bundle), func(string) string { return view.Extension }
	ws.dialogs.pickOutput(lastFolder(ws.settings), name, extension, unlessClosed(ws, func(path string) {
		startExport(ws, path, export.Options{Format: export.Bundle})
	}))
}

func markdownActions() []action {
	return []action{
		{title: "Functions", ofFrames: true, do: copyMarkdown(export.FunctionsAsMarkdown)},
		{title: "Grid", do: copyMarkdown(export.GridAsMarkdown)},
		{title: "Finding", do: copyFinding},
	}
}

func copyMarkdown(write func(context.Context, *model.Collection, view.State) (string, error)) command {
	return func(ws *workspace) {
		screen := ws.screen()
		ws.doc.Start(&document.Task{Title: "Copying", Run: func(ctx context.Context) func() {
			text, err := write(ctx, screen.Collection, screen.State)
			return func() {
				if err == nil {
					ws.copy(text)
					ws.doc.Say("Copied as Markdown", query.Plain)
				} else if !errors.Is(err, context.Canceled) {
					ws.dialogs.tell("Nothing was copied", err.Error())
				}
			}
		}})
	}
}

// copyFinding copies the one that was shown last.
func copyFinding(ws *workspace) {
	report, index := ws.screen().Findings, ws.state().Finding-1
	if report == nil || index < 0 || index >= len(report.Findings) {
		ws.doc.Say("Click a finding first.", query.More)
		return
	}
	copyMarkdown(func(ctx context.Context, c *model.Collection, _ view.State) (string, error) {
		return export.FindingAsMarkdown(ctx, c, report.Findings[index])
	})(ws)
}
