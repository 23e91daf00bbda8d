package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/query"
)

// Keys takes the keys that no text field wants. Fyne has no bubbling, so every widget
// that can have the focus must pass them on.
type Keys interface {
	TypedKey(*fyne.KeyEvent)
	TypedRune(rune)
}

// Button is a button that keeps only Enter for itself.
type Button struct {
	widget.Button
	keys Keys
	// tip, unless nil, says the hint under the pointer.
	tip  *Tip
	hint string
}

// NewButton returns a flat button. The icon may be nil.
func NewButton(keys Keys, text string, icon fyne.Resource, tapped func()) *Button {
	b := &Button{Button: widget.Button{Text: text, Icon: icon, OnTapped: tapped, Importance: widget.LowImportance}, keys: keys}
	b.ExtendBaseWidget(b)
	return b
}

// NewDropdown returns a button that opens a menu, which is made anew each time.
func NewDropdown(keys Keys, text string, items func() []*fyne.MenuItem) *Button {
	b := NewButton(keys, text, theme.MenuDropDownIcon(), nil)
	b.IconPlacement = widget.ButtonIconTrailingText
	b.OnTapped = func() {
		driver := fyne.CurrentApp().Driver()
		PopUp(driver.CanvasForObject(b), driver.AbsolutePositionForObject(b).AddXY(0, b.Size().Height), items())
	}
	return b
}

// PopUp opens a menu at a point of the window.
func PopUp(c fyne.Canvas, at fyne.Position, items []*fyne.MenuItem) {
	if c != nil && len(items) > 0 {
		widget.ShowPopUpMenuAtPosition(fyne.NewMenu("", items...), c, at)
	}
}

// Explain gives the button a tooltip, and returns the button.
func (b *Button) Explain(tip *Tip, hint string) *Button {
	b.tip, b.hint = tip, hint
	return b
}

// MouseIn implements desktop.Hoverable.
func (b *Button) MouseIn(e *desktop.MouseEvent) {
	b.Button.MouseIn(e)
	if b.tip != nil {
		b.tip.Say(e.AbsolutePosition, query.Cell{Text: b.hint})
	}
}

// MouseOut implements desktop.Hoverable.
func (b *Button) MouseOut() {
	b.Button.MouseOut()
	if b.tip != nil {
		b.tip.Hide()
	}
}

// Set changes the text, and whether the button is drawn as switched on.
func (b *Button) Set(text string, on bool) {
	importance := widget.LowImportance
	if on {
		importance = widget.HighImportance
	}
	if b.Text != text || b.Importance != importance {
		b.Text, b.Importance = text, importance
		b.Refresh()
	}
}

// SetTicked makes the button a tick box.
func (b *Button) SetTicked(text string, ticked bool) {
	icon := theme.CheckButtonIcon()
	if ticked {
		icon = theme.NewPrimaryThemedResource(theme.CheckButtonCheckedIcon())
	}
	if b.Text != text || b.Icon == nil || b.Icon.Name() != icon.Name() {
		b.Text, b.Icon = text, icon
		b.Refresh()
	}
}

// SetOpen makes the button a tab.
func (b *Button) SetOpen(open bool) {
	importance := widget.LowImportance
	if open {
		importance = widget.MediumImportance
	}
	if b.Importance != importance {
		b.Importance = importance
		b.Refresh()
	}
}

// TypedKey implements fyne.Focusable.
func (b *Button) TypedKey(e *fyne.KeyEvent) {
	if e.Name == fyne.KeyReturn || e.Name == fyne.KeyEnter {
		b.Tapped(nil)
		return
	}
	b.keys.TypedKey(e)
}

// TypedRune implements fyne.Focusable.
func (b *Button) TypedRune(r rune) { b.keys.TypedRune(r) }
