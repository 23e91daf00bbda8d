package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"time"

	"flamebook/assets"
	"flamebook/importers/live"
	"flamebook/model/query"
	"flamebook/model/view"
)

// The commands here open and close, and save the view.

func openDemo(ws *workspace) { ws.doc.OpenBytes(assets.DemoName, assets.Demo) }

func pickFile(ws *workspace) {
	ws.dialogs.pickFile(lastFolder(ws.settings), unlessClosed(ws, func(path string) { ws.open(path) }))
}

func pickFolder(ws *workspace) {
	ws.dialogs.pickFolder(unlessClosed(ws, func(path string) { ws.open(path) }))
}

func lastFolder(settings view.Settings) string {
	for _, path := range settings.Recent {
		if !view.IsQuery(path) {
			return filepath.Dir(path)
		}
	}
	return ""
}

// unlessClosed wraps the use of a dialog's answer, which is void if the document was closed meanwhile.
func unlessClosed(ws *workspace, use func(path string)) func(path string) {
	lifetime := ws.doc.Context()
	return func(path string) {
		if lifetime.Err() == nil {
			use(path)
		}
	}
}

func saveView(ws *workspace) {
	saved := ws.doc.Saved()
	if len(saved.Sources) == 0 {
		ws.dialogs.tell("The view cannot be saved", "A saved view refers to files on disk, and what is open has none.")
		return
	}
	name, extension := filepath.Base(saved.Sources[0])+view.Extension, func(string) string { return view.Extension }
	if q, err := live.ParseQuery(saved.Sources[0]); err == nil {
		name = filepath.Base(cmp.Or(q.Service, "pyroscope")) + view.Extension
	}
	ws.dialogs.pickOutput(lastFolder(ws.settings), name, extension, unlessClosed(ws, func(path string) {
		if err := saved.Save(path); err != nil {
			ws.dialogs.tell("The view was not saved", err.Error())
		} else if left := len(ws.doc.Collection().Sources) - len(saved.Sources); left > 0 {
			ws.dialogs.tell("The view was saved", fmt.Sprintf("It leaves out %s on disk.", query.Counted(left, "source that is not", "sources that are not")))
		} else {
			ws.doc.Say("Saved "+path, query.Plain)
		}
	}))
}

func closeDocument(ws *workspace) {
	confirmIfWriting(ws, func() {
		ws.earlierQueries = nil
		ws.doc.Close()
		// An idle program does not collect for minutes. Work that was cancelled may hold on for a moment.
		for _, wait := range []time.Duration{time.Second / 2, 2 * time.Second, 10 * time.Second} {
			time.AfterFunc(wait, debug.FreeOSMemory)
		}
	})
}

// quit closes the window. Run then remembers the view, as it does however the window ends.
func quit(ws *workspace) { confirmIfWriting(ws, ws.frontend.Close) }

// confirmIfWriting calls stop, but asks first if a task is writing files.
func confirmIfWriting(ws *workspace, stop func()) {
	writer := ws.doc.Writer()
	if writer == nil {
		stop()
		return
	}
	ws.dialogs.confirm("Stop what is running?", "Stop", "This has not finished: "+writer.Title, stop)
}
