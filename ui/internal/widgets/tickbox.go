package widgets

import "fyne.io/fyne/v2"

// TickBox is a form's tick box. A click, Enter or Space ticks it, and it passes other keys on.
type TickBox struct {
	Button *Button
	Ticked bool
	keys   Keys
}

// NewTickBox returns a tick box.
func NewTickBox(keys Keys, text string, ticked bool) *TickBox {
	box := &TickBox{Ticked: ticked, keys: keys}
	box.Button = NewButton(box, text, nil, func() {
		box.Ticked = !box.Ticked
		box.Button.SetTicked(text, box.Ticked)
	})
	box.Button.SetTicked(text, ticked)
	return box
}

// TypedKey implements Keys.
func (b *TickBox) TypedKey(e *fyne.KeyEvent) { b.keys.TypedKey(e) }

// TypedRune implements Keys.
func (b *TickBox) TypedRune(r rune) {
	if r == ' ' {
		b.Button.OnTapped()
	}
}
