package ui

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// stack puts bands above a body that gets the rest, with no gaps and on whole units.
func stack(bands []fyne.CanvasObject, body fyne.CanvasObject) *fyne.Container {
	return container.New(stackLayout{}, append(bands, body)...)
}

type stackLayout struct{}

func whole(length float32) float32 { return float32(math.Ceil(float64(length))) }

func (stackLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var y float32
	for i, object := range objects {
		height := whole(object.MinSize().Height)
		if i == len(objects)-1 {
			height = whole(size.Height) - y
		}
		if object.Visible() {
			object.Move(fyne.NewPos(0, y))
			object.Resize(fyne.NewSize(whole(size.Width), height))
			y += height
		}
	}
}

func (stackLayout) MinSize(objects []fyne.CanvasObject) (least fyne.Size) {
	for _, object := range objects {
		if size := object.MinSize(); object.Visible() {
			least = fyne.NewSize(max(least.Width, size.Width), least.Height+whole(size.Height))
		}
	}
	return least
}

// wide gives an object a least width.
func wide(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.NewGridWrap(fyne.NewSize(width, object.MinSize().Height), object)
}
