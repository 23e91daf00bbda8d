package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Field is a one-line text field that can be left by keyboard.
type Field struct {
	widget.Entry
	// OnKey takes Enter, Esc, Up and Down.
	OnKey func(fyne.KeyName)
	// OnTab, if set, is what Tab does in place of moving the focus.
	OnTab func()
	// OnFocusLost is called when the field loses the focus.
	OnFocusLost func()
}

// NewField returns an empty field.
func NewField(placeholder string) *Field {
	f := &Field{}
	f.PlaceHolder, f.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	f.ExtendBaseWidget(f)
	return f
}

// TypedKey implements fyne.Focusable.
func (f *Field) TypedKey(e *fyne.KeyEvent) {
	switch e.Name {
	case fyne.KeyTab:
		if f.OnTab != nil {
			f.OnTab()
		}
	case fyne.KeyEnter:
		f.OnKey(fyne.KeyReturn)
	case fyne.KeyReturn, fyne.KeyEscape, fyne.KeyUp, fyne.KeyDown:
		f.OnKey(e.Name)
	default:
		f.Entry.TypedKey(e)
	}
}

// AcceptsTab implements fyne.Tabbable.
func (f *Field) AcceptsTab() bool { return f.OnTab != nil }

// FocusLost implements fyne.Focusable.
func (f *Field) FocusLost() {
	f.Entry.FocusLost()
	if f.OnFocusLost != nil {
		f.OnFocusLost()
	}
}

// SetSilently shows a text that was changed elsewhere, without reporting it as typed.
func (f *Field) SetSilently(text string) {
	if f.Text == text {
		return
	}
	onChanged := f.OnChanged
	f.OnChanged = nil
	f.SetText(text)
	f.OnChanged, f.CursorColumn = onChanged, len([]rune(text))
	f.Refresh()
}

// FocusAndSelect gives the field the focus, ready to be typed over.
func (f *Field) FocusAndSelect(c fyne.Canvas) {
	c.Focus(f)
	f.TypedShortcut(&fyne.ShortcutSelectAll{})
}
