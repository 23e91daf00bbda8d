//go:build cgo && !nogui

package ui

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"github.com/go-gl/glfw/v3.3/glfw"

	"flamebook/ui/internal/widgets"
)

// followPointer tells a tooltip when the pointer leaves the window, which Fyne 2.7 does not
// report. Its GLFW window can be had only while it draws, so an empty raster fetches it.
func followPointer(tip *widgets.Tip) {
	hook := canvas.NewRaster(func(int, int) image.Image {
		if window := glfw.GetCurrentContext(); window != nil {
			window.SetCursorEnterCallback(func(_ *glfw.Window, inside bool) { tip.SetPointerInside(inside) })
		}
		return image.NewRGBA(image.Rect(0, 0, 1, 1))
	})
	hook.Resize(fyne.NewSquareSize(1))
	tip.Layer.Add(hook)
}
