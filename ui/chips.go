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

// chips shows the choices that would otherwise be out of sight. A click removes one.
type chips struct {
	w       *window
	content *fyne.Container

	row    *fyne.Container
	kept   *widgets.Label
	titles []string
}

func newChips(w *window) *chips {
	c := &chips{w: w, row: container.NewHBox(), kept: widgets.NewLabel(90)}
	c.content = container.NewPadded(container.NewBorder(nil, nil, nil, c.kept, container.NewHScroll(c.row)))
	return c
}

// render reports whether there is anything to show.
func (c *chips) render(screen *query.Screen) bool {
	c.kept.Set(screen.Kept, query.Faint)
	chips := screen.Chips()
	if slices.EqualFunc(chips, c.titles, func(chip query.Chip, title string) bool { return chip.Title == title }) {
		return len(chips) > 0
	}
	c.row.Objects, c.titles = nil, nil
	for _, chip := range chips {
		button := widgets.NewButton(c.w, clipped(chip.Title, 48), theme.CancelIcon(), c.w.apply(chip.Remove))
		button.Importance, button.IconPlacement = widget.MediumImportance, widget.ButtonIconTrailingText
		c.row.Objects, c.titles = append(c.row.Objects, button), append(c.titles, chip.Title)
	}
	c.content.Refresh()
	return len(chips) > 0
}
