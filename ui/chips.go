package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// chips show the choices that would otherwise be out of sight. A click removes one. They lie in
// the toolbar's spare room, so that the flamegraph stays where it is.
type chips struct {
	link
	content, row *fyne.Container
	kept         *widgets.Label
	titles       []string
}

func newChips(l link) *chips {
	c := &chips{link: l, row: container.NewHBox(), kept: widgets.NewLabel(80)}
	c.content = container.NewBorder(nil, nil, nil, c.kept, container.NewHScroll(c.row))
	return c
}

func (c *chips) render(screen *query.Screen) {
	c.kept.Set(screen.Kept, query.Faint)
	showIf(c.content, map[fyne.CanvasObject]bool{c.kept: screen.Kept != ""})
	c.set(screen.Chips())
}

func removeActions(ws *workspace) (actions []action) {
	for _, chip := range ws.screen().Chips() {
		actions = append(actions, action{title: clipped(chip.Title, longestItem), do: apply(chip.Remove)})
	}
	return actions
}

func (c *chips) set(chips []query.Chip) {
	if slices.EqualFunc(chips, c.titles, func(chip query.Chip, title string) bool { return chip.Title == title }) {
		return
	}
	c.row.Objects, c.titles = nil, nil
	for _, chip := range chips {
		remove := func(ws *workspace) {
			c.tip.Hide()
			apply(chip.Remove)(ws)
		}
		button := c.button(clipped(chip.Title, max(18, 54/len(chips))), theme.CancelIcon(), remove).Explain(c.tip, "Remove: "+chip.Title)
		button.Importance, button.IconPlacement = widget.MediumImportance, widget.ButtonIconTrailingText
		c.row.Objects = append(c.row.Objects, button)
		c.titles = append(c.titles, chip.Title)
	}
	c.content.Refresh()
}
