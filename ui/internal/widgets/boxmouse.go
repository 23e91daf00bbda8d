package widgets

import (
	"image/color"
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// hoveredBox outlines and describes the box under the pointer, without a new painting.
type hoveredBox struct {
	outline *canvas.Rectangle
	tip     *Tip
}

func newHoveredBox(tip *Tip) hoveredBox {
	outline := canvas.NewRectangle(color.Transparent)
	outline.StrokeWidth, outline.Hidden = 1, true
	return hoveredBox{outline, tip}
}

func (h hoveredBox) hide() {
	if h.outline.Visible() {
		h.outline.Hide()
		h.tip.Hide()
	}
}

func (h hoveredBox) show(area paint.Rect, d paint.Description, pointer fyne.Position) {
	h.outline.StrokeColor = Palette().Text
	h.outline.Move(fyne.NewPos(float32(math.Round(area.X)), float32(area.Y)))
	h.outline.Resize(fyne.NewSize(float32(math.Round(area.Width)), float32(area.Height)))
	h.outline.Show()
	lines := []query.Cell{{Text: d.Name, Tone: query.Strong}, {Text: d.Place, Tone: query.Faint}}
	for _, figure := range d.Figures {
		lines = append(lines, query.Cell{Text: figure})
	}
	h.tip.Say(pointer, append(lines, query.Cell{Text: d.Note, Tone: query.Faint})...)
}

// clicks detects double clicks. With Fyne's own detection, every single click is late.
type clicks struct {
	last   time.Time
	lastAt fyne.Position
}

// isDouble notes a click, and reports whether it is the second of two.
func (c *clicks) isDouble(at fyne.Position) bool {
	const doubleClick, wobble = 400 * time.Millisecond, 5
	double := time.Since(c.last) < doubleClick && math.Hypot(point(at.Subtract(c.lastAt))) < wobble
	c.last, c.lastAt = time.Now(), at
	if double {
		c.last = time.Time{}
	}
	return double
}
