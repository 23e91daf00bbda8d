package ui

import (
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/assets"
	"flamebook/ui/internal/widgets"
)

var icon = fyne.NewStaticResource("icon.png", assets.Icon)

// showWelcome shows the drop target that stands in for an empty collection.
func (w *window) showWelcome() {
	logo := canvas.NewImageFromResource(icon)
	logo.FillMode = canvas.ImageFillContain
	logo.SetMinSize(fyne.NewSquareSize(112))
	centred := func(text string, importance widget.Importance) *widget.Label {
		return &widget.Label{Text: text, Alignment: fyne.TextAlignCenter, Importance: importance}
	}
	title := centred("Drop profiles, folders or archives here", widget.MediumImportance)
	title.SizeName = theme.SizeNameHeadingText
	button := func(text string, icon fyne.Resource, importance widget.Importance, tapped func()) *widgets.Button {
		b := widgets.NewButton(w, text, icon, tapped)
		b.Importance = importance
		return b
	}
	column := container.NewVBox(
		logo, title,
		centred("pprof, perf, Chrome, Node, Firefox, Java, Android, Instruments, Perfetto and memory reports", widget.MediumImportance),
		container.NewCenter(container.NewPadded(container.NewHBox(
			button("Open File…", theme.FileIcon(), widget.HighImportance, w.pickFile),
			button("Open Folder…", theme.FolderOpenIcon(), widget.MediumImportance, w.pickFolder),
			button("Try the Demo", theme.MediaPlayIcon(), widget.MediumImportance, w.openDemo)))))
	if len(w.settings.Recent) > 0 {
		recent := container.NewVBox(centred("", widget.LowImportance), centred("Recent", widget.LowImportance))
		for _, path := range w.settings.Recent[:min(5, len(w.settings.Recent))] {
			recent.Add(button(shortPath(path), nil, widget.LowImportance, func() { w.open(path) }))
		}
		column.Add(container.NewCenter(recent))
	}
	w.welcome.Objects = []fyne.CanvasObject{column}
	w.split.Hide()
	w.welcome.Show()
	w.welcome.Refresh()
	w.status.render()
	w.SetTitle(programName)
}

func shortPath(path string) string {
	return clipped(filepath.Base(path), 50) + "   in " + clipped(filepath.Base(filepath.Dir(path)), 30)
}

// clipped keeps a name from making a menu or a button wider than the window.
func clipped(text string, letters int) string {
	if runes := []rune(text); len(runes) > letters {
		return string(runes[:letters/3]) + "…" + string(runes[len(runes)-letters*2/3:])
	}
	return text
}
