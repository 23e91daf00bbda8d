package ui

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/paint"
	"flamebook/ui/internal/widgets"
)

// The commands here change where names come from, and so read all that is open again.

func symbolActions(ws *workspace) []action {
	options := ws.doc.Options()
	inline := func(title string, inlining importers.Inlining) action {
		return choice(title, options.Inline == inlining, reloadWith(func(o *importers.Options) { o.Inline = inlining }))
	}
	return append([]action{
		{title: "Modules Without Names…", do: showUnnamed},
		{title: "Add a Folder of Binaries…", do: pickSymbolFolder},
		{title: "Add a Binary or Source Map…", do: pickSymbolFile},
		choice("Ask debuginfod", options.Debuginfod, toggleDebuginfod),
		separator,
		inline("Inlined Functions as the Format Has Them", importers.InlineByFormat),
		inline("Inlined Functions as Frames", importers.InlineAlways),
		inline("Inlined Functions in Their Callers", importers.InlineNever),
	}, fitbitActions(ws)...)
}

func reloadWith(change func(*importers.Options)) command {
	return func(ws *workspace) {
		options := ws.doc.Options()
		change(&options)
		ws.doc.Reload(options)
	}
}

func addSymbols(ws *workspace) func(path string) {
	return unlessClosed(ws, func(path string) { ws.doc.Reload(ws.doc.Options().WithSymbols(path)) })
}

func pickSymbolFolder(ws *workspace) { ws.dialogs.pickFolder(addSymbols(ws)) }
func pickSymbolFile(ws *workspace)   { ws.dialogs.pickFile(lastFolder(ws.settings), addSymbols(ws)) }

func hasDebuginfodServers() bool { return strings.TrimSpace(os.Getenv("DEBUGINFOD_URLS")) != "" }

func toggleDebuginfod(ws *workspace) {
	if !ws.doc.Options().Debuginfod && !hasDebuginfodServers() {
		ws.dialogs.tell("There is no server to ask", "Name one in the environment variable DEBUGINFOD_URLS, and start again")
		return
	}
	reloadWith(func(o *importers.Options) { o.Debuginfod = !o.Debuginfod })(ws)
}

// summaryOfUnnamed is empty unless a module that matters lacks names.
func summaryOfUnnamed(modules []model.UnnamedModule) string {
	const leastShare = 0.01
	if len(modules) == 0 || modules[0].Share < leastShare {
		return ""
	}
	text := "No names for " + clipped(export.OneLine(model.BaseName(modules[0].File)), 24)
	if len(modules) > 1 {
		text += fmt.Sprintf(" and %d more", len(modules)-1)
	}
	return text
}

func showUnnamed(ws *workspace) {
	const title, mostWithoutScrolling = "Modules without names", 10
	var rows [][2]string
	for _, module := range ws.screen().Unnamed {
		build := clipped(cmp.Or(module.BuildID, "no build id"), 40)
		rows = append(rows, [2]string{paint.Percent(module.Share, 1), clipped(export.OneLine(module.File), longestItem) + "    " + build})
	}
	if len(rows) == 0 {
		ws.dialogs.tell(title, "No module of the working set lacks names")
		return
	}
	list := glossary(rows)
	if len(rows) > mostWithoutScrolling {
		scroll := container.NewVScroll(list)
		scroll.SetMinSize(fyne.NewSize(0, 240))
		list = scroll
	}
	help := prose("Each has unnamed frames in this share of the samples. Drop a binary or its debug file on the window, or choose where they are.")
	box := dialog.NewCustomWithoutButtons(title, container.NewVBox(help, list), ws.dialogs.parent)
	var buttons []fyne.CanvasObject
	offer := func(text string, do command) {
		buttons = append(buttons, widgets.NewButton(ws.dialogs, text, nil, func() {
			box.Hide()
			do(ws)
		}))
	}
	offer("Choose a Folder…", pickSymbolFolder)
	offer("Choose a File…", pickSymbolFile)
	if hasDebuginfodServers() && !ws.doc.Options().Debuginfod {
		offer("Ask debuginfod", toggleDebuginfod)
	}
	offer("Close", func(*workspace) {})
	box.SetButtons(buttons)
	ws.dialogs.show(box, wideDialogWidth)
	ws.dialogs.closesOnDrop = box
}
