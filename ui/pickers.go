package ui

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"fyne.io/fyne/v2/widget"
)

// pickers are the desktop's own file dialogs. Each blocks, and returns "" if it was cancelled.
type pickers interface {
	File(folder string) (string, error)
	Folder() (string, error)
	Output(folder, name string) (string, error)
}

// pick runs one native dialog at a time, since a second one crashes GTK.
func (d *dialogs) pick(show func() (string, error), use func(path string)) {
	if d.picking {
		return
	}
	d.picking = true
	// The desktop's dialog has no parent, and can fall behind a window that then takes no keys.
	notice := widget.NewModalPopUp(widget.NewLabel("A file dialog is open. It may be behind this window."), d.parent.Canvas())
	notice.Show()
	go func() {
		path, err := show()
		d.post(func() {
			d.picking = false
			notice.Hide()
			if err != nil {
				d.tell("The file dialog failed", err.Error())
			} else if path != "" {
				use(path)
			}
		})
	}()
}

func (d *dialogs) pickFile(folder string, use func(path string)) {
	d.pick(func() (string, error) { return d.pickers.File(folder) }, use)
}

func (d *dialogs) pickFolder(use func(path string)) { d.pick(d.pickers.Folder, use) }

// pickOutput asks where to write, and adds the extension that the name should have. The
// dialog has then asked about another file, so it asks again before replacing one.
func (d *dialogs) pickOutput(folder, name string, extension func(path string) string, use func(path string)) {
	d.pick(func() (string, error) { return d.pickers.Output(folder, name) }, func(path string) {
		if strings.HasSuffix(path, extension(path)) {
			use(path)
			return
		}
		path += extension(path)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			use(path)
			return
		}
		d.confirm("Replace the file?", "Replace", path+" exists already.", func() { use(path) })
	})
}
