package ui

import (
	"io"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/document"
	"flamebook/ui/internal/widgets"
)

const programName = "Flamebook"

// Launch is what the command line asks of the window.
type Launch struct {
	Paths   []string
	Demo    bool
	Options importers.Options
	Stdin   io.Reader
	// Strict lists skipped members at once.
	Strict bool
	// Connect lets a saved view among the paths query its server without asking.
	Connect bool
	// Adjust, if set, changes the first view, and stands in for the remembered one.
	Adjust func(view.State) view.State
}

// host is what the window needs from the desktop. Tests have their own.
type host struct {
	app     fyne.App
	pickers pickers
	shelf   view.Shelf
	// recordings is the store for those that are given none.
	recordings string
	// post queues a function for the UI goroutine.
	post func(func())
}

// window lays out the panes, and connects them to a workspace.
type window struct {
	fyne.Window
	ws *workspace

	menuBar *menuBar
	welcome *welcomePane
	grid    *gridPane
	flame   *flamePane
	status  *statusBar

	body   *fyne.Container
	split  *container.Split
	fitted gridFit
}

func newWindow(h host, launch Launch) *window {
	w := &window{Window: h.app.NewWindow(programName)}
	settings, settingsErr := h.shelf.Settings()
	h.app.Settings().SetTheme(widgets.Theme(settings.Theme))

	tip := widgets.NewTip()
	dialogs := &dialogs{parent: w.Window, tip: tip, clipboard: h.app.Clipboard(), pickers: h.pickers, post: h.post}
	doc := document.New(document.Config{
		Options: launch.Options, Stdin: launch.Stdin, Strict: launch.Strict, Shelf: h.shelf, Post: h.post,
		Events: document.Events{OnScreen: w.render, OnStatus: w.renderStatus, OnNotice: dialogs.tell, OnProblems: dialogs.showProblems},
	})
	doc.SetSourcePaths(settings.SourcePaths, settings.SourceFolders...)
	w.ws = &workspace{doc: doc, dialogs: dialogs, app: h.app, canvas: w.Canvas(), frontend: w, shelf: h.shelf, settings: settings, recordings: h.recordings}
	w.layOut(tip)
	w.render()

	if settingsErr != nil {
		dialogs.tell("Settings", settingsErr.Error())
	}
	if launch.Demo {
		openDemo(w.ws)
	}
	w.ws.noteRecent(launch.Paths...)
	open := func() { doc.Open(launch.Paths...) }
	if launch.Adjust != nil {
		open = func() { doc.OpenAdjusted(launch.Adjust, launch.Paths...) }
	}
	if launch.Connect {
		open()
	} else {
		confirmServers(w.ws, launch.Paths, open)
	}
	return w
}

func (w *window) layOut(tip *widgets.Tip) {
	w.menuBar = &menuBar{window: w.Window, ws: w.ws, menus: mainMenus(thisPlatform)}
	link := newLink(w.ws, w.menuBar, tip)
	w.welcome, w.grid, w.flame, w.status = newWelcomePane(link), newGridPane(link), newFlamePane(link), newStatusBar(link)
	w.split = container.NewVSplit(w.grid.content, w.flame.content)
	w.body = container.NewStack(w.welcome.content, w.split)
	w.SetPadded(false)
	w.SetContent(container.NewStack(
		container.NewBorder(nil, w.status.content, nil, nil, w.body),
		w.grid.filter.fault.Layer, w.grid.filter.offers.Layer, tip.Layer))
	w.Resize(fyne.NewSize(1280, 720))
	w.ws.doc.SetViewport(w.flame.graph.Viewport())

	w.Canvas().SetOnTypedKey(w.menuBar.TypedKey)
	w.Canvas().SetOnTypedRune(w.menuBar.TypedRune)
	w.SetCloseIntercept(func() { quit(w.ws) })
	w.SetOnDropped(func(_ fyne.Position, items []fyne.URI) {
		paths := make([]string, len(items))
		for i, item := range items {
			paths[i] = item.Path()
		}
		if box := w.ws.dialogs.closesOnDrop; box != nil {
			box.Hide()
		}
		w.ws.open(paths...)
	})
}

// render shows the document's screen, or the welcome if it has none.
func (w *window) render() {
	doc := w.ws.doc
	if screen := doc.Screen(); screen == nil {
		w.SetTitle(programName)
		w.grid.clear()
		w.flame.clear()
		retire(w.menuBar.popUp)
		w.welcome.render(recentActions(w.ws))
		w.split.Hide()
		w.welcome.content.Show()
	} else {
		w.SetTitle(screen.Title + " · " + programName)
		if !w.split.Visible() {
			w.welcome.content.Hide()
			w.split.Show()
		}
		showIf(w.body, map[fyne.CanvasObject]bool{w.grid.content: !isLoneProfile(screen) || w.Canvas().Focused() == w.grid.filter.Field})
		w.fitGrid(screen.Collection, len(screen.Grid.Rows))
		w.grid.render(screen, doc.State().Where, doc.Loading())
		w.flame.render(screen, doc.State().Find)
	}
	w.renderStatus()
	w.menuBar.refresh()
}

func (w *window) renderStatus() {
	doc := w.ws.doc
	w.status.render(doc.Status(), doc.Screen(), doc.Collection())
	w.menuBar.refreshWatch()
}

// isLoneProfile is true where the grid and the modes have nothing to say, and hold no choice to undo.
func isLoneProfile(screen *query.Screen) bool {
	state := screen.State
	return screen.Grid.All == 1 && len(screen.Grid.Working) == 1 && state.Where == "" && len(state.Pins) == 0 && state.Mode != view.Compare
}

// gridFit is the divider's place as fitGrid chose it for so many entries.
type gridFit struct {
	entries int
	offset  float64
}

// fitGrid gives the grid room for whole rows, and the flamegraph most of the window. After
// the first load it does so only if the collection grows and the user has not moved the divider.
func (w *window) fitGrid(c *model.Collection, gridRows int) {
	const largestShare = 0.31
	grown, moved := len(c.Entries) > w.fitted.entries, w.split.Offset != w.fitted.offset
	if w.ws.doc.Settled() && (!grown || moved) {
		return
	}
	room := w.split.Size().Height - 2*theme.Padding() // the divider takes the rest
	rows := 1
	for rows < gridRows && w.grid.heightFor(rows+1) <= largestShare*room {
		rows++
	}
	offset := float64((w.grid.heightFor(rows) - 0.01) / max(1, room))
	if offset != w.split.Offset {
		w.split.SetOffset(offset)
	}
	w.fitted = gridFit{len(c.Entries), offset}
}

// The rest implements frontend.

func (w *window) focusFilter() {
	showIf(w.body, map[fyne.CanvasObject]bool{w.grid.content: true})
	w.grid.filter.FocusAndSelect(w.Canvas())
}

func (w *window) focusFind()        { w.flame.toolbar.find.FocusAndSelect(w.Canvas()) }
func (w *window) gridPageRows() int { return w.grid.table.Page() }
func (w *window) shownPanel() panel { return w.flame.sidebar.shown }
func (w *window) refreshMenus()     { w.menuBar.refresh() }
