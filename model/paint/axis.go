package paint

import (
	"image/color"
	"math"
	"strconv"

	"flamebook/model"
	"flamebook/model/view"
)

// Axis is the time since each run began, as tracks and the flame chart show it.
type Axis struct {
	// Length is that of the longest run, and Range the part in view.
	Length int64
	Range  view.Range
	// Window is the time window, if Windowed.
	Window   view.Range
	Windowed bool
	// Clearable is false in a picture, where a click does nothing.
	Clearable bool
}

// Whole returns the axis with all of its length in view.
func (a Axis) Whole() Axis {
	a.Range = view.Range{Until: a.Length}
	return a
}

// X returns where a time lies across an area. That may be outside it.
func (a Axis) X(time int64, area Rect) float64 {
	return area.X + float64(time-a.Range.From)/float64(a.Range.Length())*area.Width
}

// Time is the inverse of X, within the range.
func (a Axis) Time(x float64, area Rect) int64 {
	place := min(1, max(0, (x-area.X)/area.Width))
	return a.Range.From + int64(math.Round(place*float64(a.Range.Length())))
}

// across returns the part of an area that a stretch takes, which is at least a unit wide if it is in view.
func (a Axis) across(from, until int64, area Rect) Rect {
	if until < a.Range.From || from > a.Range.Until {
		return Rect{}
	}
	right := area.X + area.Width
	left := min(max(area.X, a.X(from, area)), right-1)
	return Rect{left, area.Y, max(1, min(right, a.X(until, area))-left), area.Height}
}

// Format writes a time with as many digits as can be told apart in the range.
func (a Axis) Format(time int64) string { return a.format(time, a.Range.Length()/200) }

func (a Axis) format(time, precision int64) string {
	digits, unit := 0, "ns"
	for _, larger := range []string{"µs", "ms", "s"} {
		if float64(a.Range.Until) >= math.Pow10(digits+3) {
			digits, unit = digits+3, larger
		}
	}
	decimals := max(0, digits-(len(strconv.FormatInt(max(1, precision), 10))-1))
	if time == 0 {
		decimals = 0
	}
	return strconv.FormatFloat(float64(time)/math.Pow10(digits), 'f', decimals, 64) + " " + unit
}

// tickStep returns a round time that is at least so many units of a width.
func (a Axis) tickStep(width, least float64) int64 {
	wanted := float64(a.Range.Length()) * least / max(least, width)
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if float64(step) >= wanted {
				return step
			}
		}
	}
}

func (a Axis) windowLabel() string {
	return model.HumanFloat(float64(a.Window.Length()), model.Nanoseconds)
}

// crossWidth is the room for the cross that offers to clear the window.
const crossWidth = 13

// WindowLabel returns where an axis gives its window's length. That is at the nearer end if the
// window is out of view, and empty without one.
func (p *Painter) WindowLabel(a Axis, area Rect) Rect {
	if !a.Windowed {
		return Rect{}
	}
	width := p.Width(a.windowLabel(), true) + 2*padding
	if a.Clearable {
		width += crossWidth
	}
	middle := (max(area.X, a.X(a.Window.From, area)) + min(area.X+area.Width, a.X(a.Window.Until, area))) / 2
	return Rect{max(area.X, min(middle-width/2, area.X+area.Width-width)), area.Y + 2, width, area.Height - 4}
}

// DrawAxis labels the times in view, gives the window's length, and shows by a line along its top
// which part of the whole is in view. It leaves the background as it is.
func (p *Painter) DrawAxis(pen Pen, a Axis, area Rect, palette *Palette) {
	p.labelAxis(pen, a, area, palette)
	if a.Range.Length() < a.Length {
		pen.Fill(a.Whole().across(a.Range.From, a.Range.Until, Rect{area.X, area.Y, area.Width, 2}), palette.Faint)
	}
}

func (p *Painter) labelAxis(pen Pen, a Axis, area Rect, palette *Palette) {
	caption := p.WindowLabel(a, area)
	if a.Windowed {
		pen.Fill(a.across(a.Window.From, a.Window.Until, area), Mix(palette.Panel, palette.Accent, 0.18))
		pen.Fill(caption, palette.Accent)
		pen.Text(Rect{caption.X + padding, area.Y, caption.Width, area.Height}, a.windowLabel(), Ink{Color: palette.Background, Bold: true})
	}
	if a.Windowed && a.Clearable {
		pen.Text(Rect{caption.X + caption.Width - crossWidth, area.Y, crossWidth, area.Height}, "×", Ink{Color: palette.Background, Bold: true})
	}
	step := a.tickStep(area.Width, p.Width(a.Format(a.Range.Until), false)+36)
	for time := (a.Range.From + step - 1) / step * step; time < a.Range.Until; time += step {
		x, label := math.Floor(a.X(time, area)), a.format(time, step)
		end := x + padding + p.Width(label, false)
		if end <= area.X+area.Width && (caption.Width == 0 || end+padding < caption.X || x > caption.X+caption.Width) {
			pen.Fill(Rect{x, area.Y + 4, 1, area.Height - 4}, Mix(palette.Line, palette.Faint, 0.4))
			pen.Text(Rect{x + padding, area.Y, end - x, area.Height}, label, Ink{Color: palette.Faint})
		}
	}
}

// drawWindowEdges draws those that are in view.
func (a Axis) drawWindowEdges(pen Pen, area Rect, c color.RGBA) {
	if a.Windowed {
		pen.Fill(a.across(a.Window.From, a.Window.From, area), c)
		pen.Fill(a.across(a.Window.Until, a.Window.Until, area), c)
	}
}
