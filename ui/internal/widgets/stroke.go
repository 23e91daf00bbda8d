package widgets

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/vector"

	"flamebook/model/paint"
)

// A spot is a point in units.
type spot struct{ x, y float64 }

// stroke draws smooth lines through some spots, and clips them to an area.
func (p *picture) stroke(area paint.Rect, thickness float64, c color.RGBA, lines ...[]spot) {
	pixel := func(at float64) int { return int(math.Round(at * p.scale)) }
	clip := image.Rect(pixel(area.X-thickness), pixel(area.Y-thickness), pixel(area.X+area.Width+thickness), pixel(area.Y+area.Height+thickness)).Intersect(p.Image.Rect)
	if clip.Empty() {
		return
	}
	shape := vector.NewRasterizer(clip.Dx(), clip.Dy())
	place := func(x, y float64) (float32, float32) {
		return float32(x*p.scale - float64(clip.Min.X)), float32(y*p.scale - float64(clip.Min.Y))
	}
	for _, line := range lines {
		for i := 1; i < len(line); i++ {
			a, b := line[i-1], line[i]
			length := math.Hypot(b.x-a.x, b.y-a.y)
			if length == 0 {
				continue
			}
			dx, dy := (a.y-b.y)/length*thickness/2, (b.x-a.x)/length*thickness/2
			shape.MoveTo(place(a.x+dx, a.y+dy))
			shape.LineTo(place(b.x+dx, b.y+dy))
			shape.LineTo(place(b.x-dx, b.y-dy))
			shape.LineTo(place(a.x-dx, a.y-dy))
			shape.ClosePath()
		}
	}
	shape.Draw(p.Image, clip, image.NewUniform(c), image.Point{})
}

// textLine is the height of one line of a chart's labels or a finding's sentence.
const textLine = 16

// valueAxis is the room for the labels of a chart's values.
const valueAxis = 62

// paintValueAxis labels the top and the bottom of a plot, to its left.
func (p *picture) paintValueAxis(plot paint.Rect, top, bottom string) {
	ink := paint.Ink{Color: p.palette.Faint, Right: true}
	p.Fill(paint.Rect{X: plot.X - 3, Y: plot.Y, Width: plot.Width + 3, Height: 1}, paint.Mix(p.palette.Line, p.palette.Background, 0.4))
	p.Fill(paint.Rect{X: plot.X - 3, Y: plot.Y + plot.Height, Width: plot.Width + 3, Height: 1}, p.palette.Line)
	p.Text(paint.Rect{Y: plot.Y - 4, Width: plot.X - margin, Height: textLine}, top, ink)
	p.Text(paint.Rect{Y: plot.Y + plot.Height - textLine + 5, Width: plot.X - margin, Height: textLine}, bottom, ink)
}
