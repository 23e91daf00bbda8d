package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/assets"
	"flamebook/ui/internal/widgets"
)

var icon = fyne.NewStaticResource("icon.png", assets.Icon)

// welcomePane is the drop target that stands in for an empty collection.
type welcomePane struct {
	link
	content *fyne.Container
}

func newWelcomePane(l link) *welcomePane {
	return &welcomePane{link: l, content: container.NewCenter()}
}

func (p *welcomePane) render(recent []action) {
	const mostRecent = 5
	logo := canvas.NewImageFromResource(icon)
	logo.FillMode = canvas.ImageFillContain
	logo.SetMinSize(fyne.NewSquareSize(112))
	centred := func(text string, importance widget.Importance) *widget.Label {
		return &widget.Label{Text: text, Alignment: fyne.TextAlignCenter, Importance: importance}
	}
	title := centred("Drop profiles, folders or archives here", widget.MediumImportance)
	title.SizeName = theme.SizeNameHeadingText
	button := func(text string, icon fyne.Resource, importance widget.Importance, do command) *widgets.Button {
		b := p.button(text, icon, do)
		b.Importance = importance
		return b
	}
	column := container.NewVBox(
		logo, title,
		centred("pprof, perf, Chrome, Node, Firefox, Java, Android, Instruments, Perfetto and memory reports", widget.MediumImportance),
		container.NewCenter(container.NewPadded(container.NewHBox(
			button("Open File…", theme.FileIcon(), widget.HighImportance, pickFile),
			button("Open Folder…", theme.FolderOpenIcon(), widget.MediumImportance, pickFolder),
			button("Record…", theme.MediaRecordIcon(), widget.MediumImportance, promptRecord),
			button("Try the Demo", theme.MediaPlayIcon(), widget.MediumImportance, openDemo)))))
	if len(recent) > 0 {
		list := container.NewVBox(centred("", widget.LowImportance), centred("Recent", widget.LowImportance))
		for _, item := range recent[:min(mostRecent, len(recent))] {
			list.Add(p.button(item.title, nil, item.do))
		}
		column.Add(container.NewCenter(list))
	}
	p.content.Objects = []fyne.CanvasObject{column}
	p.content.Refresh()
}
