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

// chipsBand shows the choices that would otherwise be out of sight. A click removes one.
type chipsBand struct {
	link
	content, row *fyne.Container
	kept         *widgets.Label
	titles       []string
}

func newChipsBand(l link) *chipsBand {
	c := &chipsBand{link: l, row: container.NewHBox(), kept: widgets.NewLabel(90)}
	c.content = container.NewPadded(container.NewBorder(nil, nil, nil, c.kept, container.NewHScroll(c.row)))
	return c
}

func (c *chipsBand) object() fyne.CanvasObject { return c.content }

func (c *chipsBand) clear() { c.set(nil) }

func (c *chipsBand) render(screen *query.Screen) (visible bool) {
	c.kept.Set(screen.Kept, query.Faint)
	c.set(screen.Chips())
	return len(c.titles) > 0
}

func (c *chipsBand) set(chips []query.Chip) {
	if slices.EqualFunc(chips, c.titles, func(chip query.Chip, title string) bool { return chip.Title == title }) {
		return
	}
	c.row.Objects, c.titles = nil, nil
	for _, chip := range chips {
		button := c.button(clipped(chip.Title, 48), theme.CancelIcon(), apply(chip.Remove))
		button.Importance, button.IconPlacement = widget.MediumImportance, widget.ButtonIconTrailingText
		c.row.Objects = append(c.row.Objects, button)
		c.titles = append(c.titles, chip.Title)
	}
	c.content.Refresh()
}
