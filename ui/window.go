// Package ui is the window. It turns input into transitions of the view state, and shows
// the screen that the query engine makes of it.
package ui

import (
	"io"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"flamebook/importers"
	"flamebook/model/query"
	"flamebook/model/view"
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
	// Adjust, if set, changes the first view, and stands in for the remembered one.
	Adjust func(view.State) view.State
}

// host is what the window needs from the desktop. Tests have their own.
type host struct {
	app     fyne.App
	pickers pickers
	shelf   view.Shelf
	// do runs a function on the UI goroutine, the only one that touches a window's fields.
	do func(func())
}

type window struct {
	host
	fyne.Window
	launch   Launch
	settings view.Settings
	// lastRecord fills the Record form again. It is never written to disk.
	lastRecord recordChoices

	*document
	tasks []*task
	// picking is set while a native dialog is open, and dismiss closes the top one of Fyne's.
	picking bool
	dismiss []func()

	actions   []menu
	menuFacts menuFacts
	tip       *widgets.Tip
	welcome   *fyne.Container
	split     *container.Split
	fitted    gridFit
	grid      *gridPane
	flame     *flamePane
	status    *statusBar
}

func newWindow(h host, launch Launch) *window {
	w := &window{host: h, Window: h.app.NewWindow(programName), launch: launch, tip: widgets.NewTip()}
	settings, settingsErr := w.shelf.Settings()
	w.settings = settings
	w.app.Settings().SetTheme(widgets.Theme(settings.Theme))
	w.document = w.newDocument()
	w.actions = w.menus()

	w.grid, w.flame, w.status, w.welcome = newGridPane(w), newFlamePane(w), newStatusBar(w), container.NewCenter()
	w.split = container.NewVSplit(w.grid.content, w.flame.content)
	w.SetPadded(false)
	w.SetContent(container.NewStack(
		container.NewBorder(nil, w.status.content, nil, nil, container.NewStack(w.welcome, w.split)),
		w.grid.fault.Layer, w.tip.Layer))
	w.Canvas().SetOnTypedKey(w.TypedKey)
	w.Canvas().SetOnTypedRune(w.TypedRune)
	w.SetOnDropped(func(_ fyne.Position, items []fyne.URI) { w.drop(items) })
	w.SetCloseIntercept(w.unlessWriting(w.quit))
	w.Resize(fyne.NewSize(1280, 720))
	w.showWelcome()
	w.refreshMenus()

	if settingsErr != nil {
		w.tell("Settings", settingsErr.Error())
	}
	if launch.Demo {
		w.openDemo()
	}
	w.open(launch.Paths...)
	if launch.Adjust != nil {
		w.state, w.launch.Adjust = launch.Adjust(w.state), nil
	}
	return w
}

// render shows the present screen.
func (w *window) render() {
	w.SetTitle(w.screen.Title + " · " + programName)
	if !w.split.Visible() {
		w.welcome.Hide()
		w.split.Show()
	}
	// A collection that grows gets more room, unless the user has moved the divider.
	if entries := len(w.screen.Collection.Entries); !w.settled || entries > w.fitted.entries && w.split.Offset == w.fitted.offset {
		w.fitGrid()
		w.fitted = gridFit{entries, w.split.Offset}
	}
	w.grid.render(w.screen)
	w.flame.render(w.screen)
	w.status.render()
	w.refreshMenus()
}

// gridFit is the divider's place as fitGrid chose it for so many entries.
type gridFit struct {
	entries int
	offset  float64
}

// fitGrid gives the grid room for whole rows, and the flamegraph most of the window.
func (w *window) fitGrid() {
	const most = 0.31
	room := w.split.Size().Height - 2*theme.Padding() // the divider takes the rest
	need := func(rows int) float32 {
		return whole(w.grid.content.Objects[0].MinSize().Height) + widgets.Height(rows)
	}
	rows := 1
	for rows < len(w.screen.Grid.Rows) && need(rows+1) <= most*room {
		rows++
	}
	if offset := float64((need(rows) - 0.01) / max(1, room)); offset != w.split.Offset {
		w.split.SetOffset(offset)
	}
}

func (w *window) quit() {
	w.closeDocument()
	w.Close()
}

func (w *window) changeSettings(change func(*view.Settings)) {
	change(&w.settings)
	if err := w.shelf.SaveSettings(w.settings); err != nil {
		w.status.say("The settings were not saved: "+err.Error(), query.More)
	}
}
