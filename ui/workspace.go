package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/importers"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/document"
)

// A workspace is all that a command can work on.
type workspace struct {
	doc      *document.Document
	dialogs  *dialogs
	app      fyne.App
	canvas   fyne.Canvas
	frontend frontend

	shelf    view.Shelf
	settings view.Settings
	// lastRecord fills the Record form again. It is never written to disk.
	lastRecord recordChoices
	// recordings is the store for those that are given none.
	recordings string
	// earlierQueries is what was open before each query that took another's place, the latest last.
	earlierQueries []view.Saved
}

// frontend is the little that commands need of the window itself.
type frontend interface {
	focusFilter()
	focusFind()
	gridPageRows() int
	// shownPanel is nil while the sidebar is closed.
	shownPanel() panel
	refreshMenus()
	Close()
}

func (ws *workspace) state() view.State     { return ws.doc.State() }
func (ws *workspace) screen() *query.Screen { return ws.doc.Screen() }

// commitAndUnfocus makes a state the present one, as a step of its own in the history. It
// takes the keys back from a text field, as any click should.
func (ws *workspace) commitAndUnfocus(state view.State) {
	ws.canvas.Unfocus()
	ws.doc.Commit(state, "")
}

func (ws *workspace) changeSettings(change func(*view.Settings)) {
	change(&ws.settings)
	if err := ws.shelf.SaveSettings(ws.settings); err != nil {
		ws.doc.Say("The settings were not saved: "+err.Error(), query.More)
	}
}

// noteRecent puts paths at the head of File > Open Recent.
func (ws *workspace) noteRecent(paths ...string) {
	if len(paths) > 0 {
		recent := document.OnDisk(paths)
		for _, q := range queriesAmong(paths) {
			recent = append(recent, q.String())
		}
		ws.changeSettings(func(s *view.Settings) { *s = s.Opened(recent) })
	}
}

func (ws *workspace) open(paths ...string) {
	if len(paths) != 1 || !importers.IsSymbolFile(paths[0]) {
		ws.noteRecent(paths...)
	}
	confirmServers(ws, paths, func() { ws.doc.Open(paths...) })
}

func (ws *workspace) copy(text string) { ws.app.Clipboard().SetContent(text) }
