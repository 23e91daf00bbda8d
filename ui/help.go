package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"flamebook/assets"
)

// glossary lays out terms and their meanings, closer than a form does.
func glossary(rows [][2]string) fyne.CanvasObject {
	terms, meanings := container.New(layout.NewCustomPaddedVBoxLayout(-5)), container.New(layout.NewCustomPaddedVBoxLayout(-5))
	for _, row := range rows {
		terms.Add(&widget.Label{Text: row[0], TextStyle: fyne.TextStyle{Bold: true}, Alignment: fyne.TextAlignTrailing})
		meanings.Add(widget.NewLabel(row[1]))
	}
	return container.NewHBox(terms, meanings)
}

func showKeys(ws *workspace) {
	modifiers := map[fyne.KeyModifier]string{fyne.KeyModifierShortcutDefault: thisPlatform.controlName + "+", fyne.KeyModifierAlt: "Alt+"}
	var rows [][2]string
	for _, menu := range mainMenus(thisPlatform) {
		for _, a := range menu.actions {
			names := a.plainKeys()
			if a.shortcut != nil {
				names = append(names, modifiers[a.shortcut.Modifier]+string(a.shortcut.KeyName))
			}
			if len(names) > 0 {
				rows = append(rows, [2]string{strings.Join(names, ", "), strings.TrimSuffix(a.title, "…")})
			}
		}
	}
	const perColumn = 20 // what a window of 720 units has room for
	columns := container.NewHBox()
	for column := range slices.Chunk(rows, perColumn) {
		columns.Add(glossary(column))
	}
	ws.dialogs.inform("Keys", columns, wideDialogWidth)
}

func showFilterHelp(ws *workspace) {
	ws.dialogs.inform("Filtering the grid", glossary([][2]string{
		{"host-3", "any text column has this, in any case"},
		{"dir1=v2 cpu>1.5s", "terms side by side must all hold"},
		{"a or not (b c)", "or, not and parentheses combine them"},
		{"file=cpu*", "= takes globs"},
		{"dir2=host-1,host-2", "and lists; != is the opposite"},
		{"inuse_space>=20MiB", "<, <=, > and >= take units and dates"},
		{"thread~^work", "a regular expression; !~ is the opposite"},
		{`cpu=""`, "an empty cell"},
		{"`my column`=x", "backticks quote a column's name"},
		{"has(gcDrain)", "entries with a frame that matches"},
	}), dialogWidth)
}

func showAbout(ws *workspace) {
	ws.dialogs.tell(programName+" "+assets.Version, "A viewer for collections of profiles, under the MIT licence")
}
