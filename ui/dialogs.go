package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/export"
	"flamebook/ui/internal/widgets"
)

const (
	dialogWidth      = 600
	queryDialogWidth = 720
	wideDialogWidth  = 840
)

// dialogs shows a window's messages, forms and file dialogs.
type dialogs struct {
	parent    fyne.Window
	tip       *widgets.Tip
	clipboard fyne.Clipboard
	pickers   pickers
	post      func(func())

	// shown has Fyne's open dialogs, the top one last.
	shown []dialog.Dialog
	// closesOnDrop is an open dialog that asks for a drop, or nil.
	closesOnDrop dialog.Dialog
	// picking is set while a native dialog is open.
	picking bool
}

func (d *dialogs) anyOpen() bool { return d.picking || len(d.shown) > 0 }

// TypedKey implements widgets.Keys: Esc closes the top dialog.
func (d *dialogs) TypedKey(e *fyne.KeyEvent) {
	if e.Name == fyne.KeyEscape && len(d.shown) > 0 {
		d.shown[len(d.shown)-1].Hide()
	}
}

// TypedRune implements widgets.Keys.
func (d *dialogs) TypedRune(rune) {}

func prose(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

func (d *dialogs) show(box dialog.Dialog, width float32) {
	d.tip.Hide()
	d.parent.Canvas().Unfocus()
	below := len(d.shown)
	d.shown = append(d.shown, box)
	box.SetOnClosed(func() { d.shown, d.closesOnDrop = d.shown[:min(below, len(d.shown))], nil })
	box.Resize(fyne.NewSize(width, 0))
	box.Show()
	box.Resize(fyne.NewSize(width, box.MinSize().Height)) // wrapped text knows its height only now
}

// inform shows something that needs no answer.
func (d *dialogs) inform(title string, content fyne.CanvasObject, width float32) {
	d.show(dialog.NewCustom(title, "Close", content, d.parent), width)
}

// tell shows messages, each as a sentence.
func (d *dialogs) tell(title string, messages ...string) {
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = widgets.Sentence(export.OneLine(message))
	}
	d.inform(title, prose(strings.Join(lines, "\n")), dialogWidth)
}

// confirm calls proceed if the user agrees.
func (d *dialogs) confirm(title, verb, question string, proceed func()) {
	d.newForm(title, verb).show(prose(question), nil, func() error {
		proceed()
		return nil
	})
}

// prompt asks for one line of text, until accept takes it.
func (d *dialogs) prompt(title, help, text, example string, accept func(string) error) {
	f := d.newForm(title, "Apply")
	field := f.newField(text, example)
	f.show(container.NewVBox(prose(help), field), field, func() error { return accept(strings.TrimSpace(field.Text)) })
}

// A form is a dialog that takes input. Make its fields, and then show it.
type form struct {
	dialogs     *dialogs
	title, verb string
	submit      func()
}

// newForm returns a form whose button has the given verb.
func (d *dialogs) newForm(title, verb string) *form {
	return &form{dialogs: d, title: title, verb: verb}
}

// newField returns a text field in which Enter submits the form and Esc closes it.
func (f *form) newField(text, example string) *widgets.Field {
	field := widgets.NewField(example)
	field.SetSilently(text)
	field.OnKey = func(key fyne.KeyName) {
		if key == fyne.KeyReturn {
			f.submit()
		} else {
			f.dialogs.TypedKey(&fyne.KeyEvent{Name: key})
		}
	}
	return field
}

// show opens the form, with the focus on first if that is not nil. It stays open, with the
// error, for as long as accept fails.
func (f *form) show(content fyne.CanvasObject, first fyne.Focusable, accept func() error) {
	fault := prose("")
	fault.Importance = widget.WarningImportance
	box := dialog.NewCustomWithoutButtons(f.title, container.NewVBox(content, fault), f.dialogs.parent)
	open := func() {
		f.dialogs.show(box, dialogWidth)
		if first != nil {
			f.dialogs.parent.Canvas().Focus(first)
		}
	}
	f.submit = func() {
		box.Hide()
		if err := accept(); err != nil {
			fault.SetText(widgets.Sentence(err.Error()))
			open()
		}
	}
	box.SetButtons([]fyne.CanvasObject{
		widget.NewButton("Cancel", box.Hide), &widget.Button{Text: f.verb, OnTapped: f.submit, Importance: widget.HighImportance},
	})
	open()
}
