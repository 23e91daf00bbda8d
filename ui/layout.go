package ui

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
)

// stack puts bands above a body that gets the rest, with no gaps and on whole units.
func stack(bands []fyne.CanvasObject, body fyne.CanvasObject) *fyne.Container {
	return container.New(stackLayout{}, append(bands, body)...)
}

type stackLayout struct{}

func roundUp(length float32) float32 { return float32(math.Ceil(float64(length))) }

func (stackLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var y float32
	for i, object := range objects {
		height := roundUp(object.MinSize().Height)
		if i == len(objects)-1 {
			height = roundUp(size.Height) - y
		}
		if object.Visible() {
			object.Move(fyne.NewPos(0, y))
			object.Resize(fyne.NewSize(roundUp(size.Width), height))
			y += height
		}
	}
}

func (stackLayout) MinSize(objects []fyne.CanvasObject) (least fyne.Size) {
	for _, object := range objects {
		if size := object.MinSize(); object.Visible() {
			least = fyne.NewSize(max(least.Width, size.Width), least.Height+roundUp(size.Height))
		}
	}
	return least
}

// withWidth gives an object a fixed width.
func withWidth(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.NewGridWrap(fyne.NewSize(width, object.MinSize().Height), object)
}

// withMinSizeOf returns a container that its content fills, and that asks for only as much
// room as another object does.
func withMinSizeOf(gauge, content fyne.CanvasObject) *fyne.Container {
	return container.New(gaugedLayout{layout.NewStackLayout(), gauge}, content)
}

type gaugedLayout struct {
	fill  fyne.Layout
	gauge fyne.CanvasObject
}

func (l gaugedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	l.fill.Layout(objects, size)
}

func (l gaugedLayout) MinSize([]fyne.CanvasObject) fyne.Size { return l.gauge.MinSize() }

// showIf shows and hides objects, and lays their container out again only if that changed anything.
func showIf(parent *fyne.Container, wanted map[fyne.CanvasObject]bool) {
	changed := false
	for object, visible := range wanted {
		if object.Visible() == visible {
			continue
		}
		changed = true
		if visible {
			object.Show()
		} else {
			object.Hide()
		}
	}
	if changed {
		parent.Refresh()
	}
}
