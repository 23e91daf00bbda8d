// Package widgets draws parts of a screen, and reports what the user does with them.
// Whatever changes with each step is painted into a raster: a Fyne text costs a texture
// for every new string.
package widgets

import (
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/paint"
)

// picture is the base of every painted widget. It paints only after redraw or a change of
// size or theme, though Fyne asks on every refresh of a parent.
type picture struct {
	widget.BaseWidget
	paint.Painter
	// palette is that of the last painting.
	palette *paint.Palette
	// scale is its pixels per unit.
	scale float64

	raster   *canvas.Raster
	above    []fyne.CanvasObject
	minSize  fyne.Size
	draw     func(all paint.Rect)
	upToDate bool
}

func (p *picture) init(self fyne.Widget, minSize fyne.Size, draw func(all paint.Rect)) {
	p.minSize, p.draw, p.raster = minSize, draw, canvas.NewRaster(p.generate)
	p.raster.ScaleMode = canvas.ImageScalePixels
	p.ExtendBaseWidget(self)
}

func (p *picture) generate(width, height int) image.Image {
	scale := 1.0
	if c := fyne.CurrentApp().Driver().CanvasForObject(p.raster); c != nil {
		pixels, _ := c.PixelCoordinateForPosition(fyne.NewPos(1000, 0))
		scale = float64(pixels) / 1000
	}
	if _, onDesktop := fyne.CurrentApp().Driver().(desktop.Driver); onDesktop && scale != math.Floor(scale) {
		at, size := fyne.CurrentApp().Driver().AbsolutePositionForObject(p.raster), p.raster.Size()
		width, height = pixelsCovered(at.X, size.Width, scale), pixelsCovered(at.Y, size.Height, scale)
	}
	width, height = max(width, 1), max(height, 1)
	if p.upToDate && p.palette == Palette() && p.Image.Rect.Max == image.Pt(width, height) {
		return p.Image
	}
	p.Reset(width, height, scale)
	p.palette, p.scale, p.upToDate = Palette(), scale, true
	p.draw(paint.Rect{Width: float64(width) / scale, Height: float64(height) / scale})
	return p.Image
}

// pixelsCovered rounds both edges, as Fyne does to draw a raster. It asks for an image of the
// rounded length, which at a scale of 1.5 can be a pixel off, and would then be stretched.
func pixelsCovered(start, length float32, scale float64) int {
	edge := func(at float32) int { return int(math.Round(float64(at * float32(scale)))) }
	return edge(start+length) - edge(start)
}

func (p *picture) redraw() {
	p.upToDate = false
	p.raster.Refresh()
}

// forget lets go of the pixels, and of the collection whose labels were last drawn.
func (p *picture) forget() { p.Painter, p.upToDate = paint.Painter{}, false }

func (p *picture) width() float64  { return float64(p.Size().Width) }
func (p *picture) height() float64 { return float64(p.Size().Height) }

// CreateRenderer implements fyne.Widget.
func (p *picture) CreateRenderer() fyne.WidgetRenderer { return pictureRenderer{p} }

type pictureRenderer struct{ *picture }

func (r pictureRenderer) Layout(size fyne.Size) { r.raster.Resize(size) }
func (r pictureRenderer) MinSize() fyne.Size    { return r.minSize }
func (r pictureRenderer) Destroy()              {}

func (r pictureRenderer) Refresh() {
	if r.palette != Palette() {
		r.raster.Refresh()
	}
}

func (r pictureRenderer) Objects() []fyne.CanvasObject {
	return append([]fyne.CanvasObject{r.raster}, r.above...)
}

func point(at fyne.Position) (x, y float64) { return float64(at.X), float64(at.Y) }

// sayInstead says in the middle of an area why there is nothing to draw.
func (p *picture) sayInstead(area paint.Rect, why string) {
	if why != "" {
		text := p.Fit(Sentence(why), area.Width-2*margin, false)
		area.X = (area.Width - p.Width(text, false)) / 2
		p.Text(area, text, paint.Ink{Color: p.palette.Faint})
	}
}
