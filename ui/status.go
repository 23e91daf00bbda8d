package ui

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/ui/internal/document"
	"flamebook/ui/internal/widgets"
)

// statusBar has the selected frame or a message, then notices, progress and problems. Its
// size never depends on what it says, so that nothing said here resizes the flamegraph.
type statusBar struct {
	content, row    *fyne.Container
	text, progress  *widgets.Label
	cancel, skipped *widgets.Button
	unnamed         *widgets.Button
}

func newStatusBar(l link) *statusBar {
	s := &statusBar{text: widgets.NewLabel(100), progress: widgets.NewLabel(360)}
	s.cancel = l.button("Cancel", theme.CancelIcon(), func(ws *workspace) { ws.doc.Cancel() })
	s.skipped = l.button("", theme.NewWarningThemedResource(theme.WarningIcon()), func(ws *workspace) {
		ws.dialogs.showProblems("Not everything could be read", ws.doc.Collection())
	})
	s.unnamed = l.button("", theme.SearchIcon(), showUnnamed)
	s.row = container.NewBorder(nil, nil, nil, container.NewHBox(s.progress, s.cancel, s.unnamed, s.skipped), s.text)
	s.content = container.NewBorder(widget.NewSeparator(), nil, nil, nil, withMinSizeOf(s.text, s.row))
	return s
}

var (
	loneHint = thisPlatform.controlName + "+K finds any action or function. Press ? for all keys."
	hint     = "Arrow keys step through the entries. " + loneHint
)

// render takes a nil screen while there is none.
func (s *statusBar) render(status document.Status, screen *query.Screen, c *model.Collection) {
	text, notices, problems, unnamed := status.Message, "", "", ""
	if screen != nil {
		notices, problems = strings.Join(screen.Notices, "  ·  "), summaryOfProblems(c)
		notices, unnamed = cmp.Or(screen.Pending, notices), summaryOfUnnamed(screen.Unnamed)
		switch {
		case text.Text != "":
		case screen.Status != "":
			text = query.Cell{Text: screen.Status}
		case isLoneProfile(screen):
			text = query.Cell{Text: screen.Terms.Reword(loneHint), Tone: query.Faint}
		default:
			text = query.Cell{Text: screen.Terms.Reword(hint), Tone: query.Faint}
		}
	}
	s.text.Set(text.Text, text.Tone)
	s.text.SetAside(notices)
	s.progress.Set(status.Progress, query.Plain)
	s.skipped.Set(problems, false)
	s.unnamed.Set(unnamed, false)
	working := status.Progress != ""
	showIf(s.row, map[fyne.CanvasObject]bool{s.progress: working, s.cancel: working, s.skipped: problems != "", s.unnamed: unnamed != "" && !working})
}
