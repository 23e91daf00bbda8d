package paint

import (
	"image/color"
	"math"

	"flamebook/model"
)

// A Track is one row's work over time.
type Track struct {
	Axis Axis
	// The bars are Pitch nanoseconds wide, and the first begins at Start.
	Start, Pitch int64
	// Bars are heights from 0 to 1. Lit is the part of each in the selected or found frames, or nil.
	Bars, Lit []float64
	// Marks are those in view.
	Marks []model.Mark
	// Extended is the dump up to which the window counts in this row, or 0.
	Extended int64
}

// Draw draws the track over a background of the given colour.
func (t Track) Draw(pen Pen, area Rect, back color.RGBA, palette *Palette) {
	if t.Axis.Windowed {
		if t.Extended > t.Axis.Window.Until {
			t.drawExtension(pen, area, Mix(back, palette.Accent, 0.3))
		}
		pen.Fill(t.Axis.across(t.Axis.Window.From, t.Axis.Window.Until, area), Mix(back, palette.Accent, 0.13))
	}
	room, strength := Rect{area.X, area.Y + 3, area.Width, area.Height - 4}, 0.62
	if t.Lit != nil {
		strength = 0.3
	}
	t.drawBars(pen, t.Bars, room, Mix(back, palette.Faint, strength))
	t.drawBars(pen, t.Lit, room, palette.Accent)
	t.Axis.drawMarks(pen, t.Marks, area, palette)
	t.Axis.drawWindowEdges(pen, area, palette.Accent)
}

// drawExtension hatches the stretch that counts although it is not selected.
func (t Track) drawExtension(pen Pen, area Rect, c color.RGBA) {
	extension := t.Axis.across(t.Axis.Window.Until, t.Extended, area)
	for x := 0.0; x < extension.Width; x += 4 {
		pen.Fill(Rect{math.Floor(extension.X + x), area.Y, 1, area.Height}, c)
	}
}

// drawBars draws neighbours of the same height as one. A bar that is not empty shows.
func (t Track) drawBars(pen Pen, bars []float64, room Rect, c color.RGBA) {
	height := func(bar int) float64 {
		if bars[bar] == 0 {
			return 0
		}
		return max(1, math.Round(bars[bar]*room.Height))
	}
	for first, end := 0, 0; first < len(bars); first = end {
		tall := height(first)
		for end < len(bars) && height(end) == tall {
			end++
		}
		area := Rect{room.X, room.Y + room.Height - tall, room.Width, tall}
		pen.Fill(t.Axis.across(t.Start+int64(first)*t.Pitch, t.Start+int64(end)*t.Pitch, area), c)
	}
}

// drawMarks draws a pause as a dash along the top, as long as it lasted, and a dump as a pin.
func (a Axis) drawMarks(pen Pen, marks []model.Mark, area Rect, palette *Palette) {
	for _, mark := range marks {
		at := a.across(mark.From, mark.Until, area)
		if at.Width == 0 {
			continue
		}
		if mark.From == mark.Until {
			pen.Fill(at, palette.mark)
			at.X, at.Width = min(max(area.X, at.X-2), area.X+area.Width-5), 5
		}
		pen.Fill(Rect{at.X, area.Y + 1, max(2, at.Width), 3}, palette.mark)
	}
}

// DrawOverview draws a track of the whole axis, and frames the part of it that is in view elsewhere.
func (t Track) DrawOverview(pen Pen, inView Axis, area Rect, palette *Palette) {
	t.Draw(pen, area, palette.Background, palette)
	if inView.Range.Length() < inView.Length {
		frame := t.Axis.across(inView.Range.From, inView.Range.Until, area)
		frame.Width = max(frame.Width, 3)
		Outline(pen, frame, 1.5, palette.Text)
	}
}
