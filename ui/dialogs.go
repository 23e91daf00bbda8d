package ui

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/ui/internal/widgets"
)

// pickers are the desktop's own file dialogs. Each blocks, and returns "" if it was cancelled.
type pickers interface {
	File(folder string) (string, error)
	Folder() (string, error)
	Output(folder, name string) (string, error)
}

// pick runs one native dialog at a time, since a second one crashes GTK.
func (w *window) pick(show func() (string, error), use func(path string)) {
	if w.picking {
		return
	}
	w.picking = true
	d := w.document
	go func() {
		path, err := show()
		w.do(func() {
			if w.picking = false; err != nil {
				w.tell("The file dialog failed", err.Error())
			} else if path != "" && d == w.document {
				use(path)
			}
		})
	}()
}

func (w *window) lastFolder() string {
	if len(w.settings.Recent) == 0 {
		return ""
	}
	return filepath.Dir(w.settings.Recent[0])
}

func (w *window) pickFile() {
	folder := w.lastFolder()
	w.pick(func() (string, error) { return w.pickers.File(folder) }, func(path string) { w.open(path) })
}

func (w *window) pickFolder() { w.pick(w.pickers.Folder, func(path string) { w.open(path) }) }

// pickOutput asks where to write, and adds the extension that the name should have. The
// dialog has then asked about another file, so it asks again before replacing one.
func (w *window) pickOutput(name string, extension func(path string) string, use func(path string)) {
	folder := w.lastFolder()
	w.pick(func() (string, error) { return w.pickers.Output(folder, name) }, func(path string) {
		if strings.HasSuffix(path, extension(path)) {
			use(path)
			return
		}
		path += extension(path)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			use(path)
			return
		}
		w.confirm("Replace the file?", "Replace", prose(path+" exists already."), nil, func() error { use(path); return nil })
	})
}

const dialogWidth = 600

func prose(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

// present shows a dialog that Esc closes.
func (w *window) present(d dialog.Dialog, width float32) {
	w.tip.Hide()
	w.Canvas().Unfocus()
	w.dismiss = append(w.dismiss, d.Hide)
	depth := len(w.dismiss)
	d.SetOnClosed(func() { w.dismiss = w.dismiss[:min(depth-1, len(w.dismiss))] })
	d.Resize(fyne.NewSize(width, 0))
	d.Show()
	d.Resize(fyne.NewSize(width, d.MinSize().Height)) // wrapped text knows its height only now
}

// tell shows messages in a dialog.
func (w *window) tell(title string, messages ...string) {
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = widgets.Sentence(export.OneLine(message))
	}
	w.present(dialog.NewCustom(title, "Close", prose(strings.Join(lines, "\n")), w), dialogWidth)
}

// confirm shows a form, with the focus on first if that is not nil. It stays open, with the
// error, for as long as accept fails. The result submits it.
func (w *window) confirm(title, verb string, form fyne.CanvasObject, first fyne.Focusable, accept func() error) (submit func()) {
	fault := prose("")
	fault.Importance = widget.WarningImportance
	d := dialog.NewCustomWithoutButtons(title, container.NewVBox(form, fault), w)
	show := func() {
		if w.present(d, dialogWidth); first != nil {
			w.Canvas().Focus(first)
		}
	}
	submit = func() {
		d.Hide()
		if err := accept(); err != nil {
			fault.SetText(widgets.Sentence(err.Error()))
			show()
		}
	}
	d.SetButtons([]fyne.CanvasObject{
		widget.NewButton("Cancel", d.Hide), &widget.Button{Text: verb, OnTapped: submit, Importance: widget.HighImportance},
	})
	show()
	return submit
}

// field returns a text field for a dialog, in which Enter submits and Esc closes.
func (w *window) field(text, example string, submit *func()) *widgets.Field {
	field := widgets.NewField(example)
	field.Reflect(text)
	field.OnKey = func(key fyne.KeyName) {
		if key == fyne.KeyReturn {
			(*submit)()
		} else {
			w.TypedKey(&fyne.KeyEvent{Name: key})
		}
	}
	return field
}

// prompt asks for one line of text.
func (w *window) prompt(title, help, text, example string, accept func(string) error) {
	var submit func()
	field := w.field(text, example, &submit)
	submit = w.confirm(title, "Apply", container.NewVBox(prose(help), field), field, func() error { return accept(strings.TrimSpace(field.Text)) })
}

func problemsOf(c *model.Collection) (lines []string) {
	if c.Cancelled {
		lines = append(lines, "Opening was cancelled. Open the same files again to read the rest.")
	}
	for i, problem := range slices.Concat(c.Skipped, c.Warnings) {
		line := export.OneLine(problem.Path + ": " + problem.Reason)
		if i < len(c.Skipped) {
			line = "Skipped " + line
		}
		lines = append(lines, line)
	}
	return lines
}

func (w *window) showProblems(title string, c *model.Collection) {
	const mostShown, fewLines = 200, 6
	lines := problemsOf(c)
	if len(lines) == 0 {
		lines = []string{"There are no files in it."}
	}
	text := strings.Join(lines[:min(len(lines), mostShown)], "\n")
	if len(lines) > mostShown {
		text += "\nCopy gives the whole list."
	}
	var content fyne.CanvasObject = prose(text)
	if len(lines) > fewLines {
		scroll := container.NewVScroll(content)
		scroll.SetMinSize(fyne.NewSize(0, 300))
		content = scroll
	}
	d := dialog.NewCustomWithoutButtons(title, content, w)
	d.SetButtons([]fyne.CanvasObject{widget.NewButton("Copy", func() { w.copy(strings.Join(lines, "\n")) }), widget.NewButton("Close", d.Hide)})
	w.present(d, 1.4*dialogWidth)
}

func (w *window) copy(text string) { w.app.Clipboard().SetContent(text) }
