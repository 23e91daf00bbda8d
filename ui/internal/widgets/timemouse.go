package widgets

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/view"
)

// TimeEvents are what the user does along a time axis.
type TimeEvents struct {
	// OnWindow gets a new time window, and OnRange a new stretch to have in view.
	OnWindow, OnRange func(view.Range)
	// OnZoom magnifies by a factor about a place from 0 to 1, and OnPan moves on by a part of what is in view.
	OnZoom func(factor, place float64)
	OnPan  func(part float64)
}

// wheel zooms about a place from 0 to 1, and pans if it is turned sideways or with Shift.
func (t TimeEvents) wheel(travel fyne.Delta, place float64) {
	const notch = 25
	across, along := float64(travel.DX)/notch, float64(travel.DY)/notch
	if math.Abs(across) > math.Abs(along) {
		t.OnPan(-across / 10)
	} else if along != 0 {
		t.OnZoom(math.Pow(1.3, along), min(1, max(0, place)))
	}
}

// holdsControl reports whether Ctrl, or on macOS Cmd, is down.
func holdsControl() bool {
	driver, onDesktop := fyne.CurrentApp().Driver().(desktop.Driver)
	return onDesktop && driver.CurrentKeyModifiers()&(fyne.KeyModifierControl|fyne.KeyModifierShortcutDefault) != 0
}

// A stretchDrag selects a stretch of an axis, or moves the one that is there or one of its edges.
type stretchDrag struct {
	axis paint.Axis
	area paint.Rect
	// before is empty if there was no stretch.
	before view.Range
	startX float64
	report func(view.Range)
	// moved tells a drag from a click.
	moved bool
}

// dragWindow begins a drag of the time window.
func (t TimeEvents) dragWindow(axis paint.Axis, area paint.Rect, x float64) *stretchDrag {
	drag := &stretchDrag{axis: axis, area: area, startX: x, report: t.OnWindow}
	if axis.Windowed {
		drag.before = axis.Window
	}
	return drag
}

const grip = 4

func (d *stretchDrag) startsNear(edge int64) bool {
	return d.before.Length() > 0 && math.Abs(d.axis.X(edge, d.area)-d.startX) <= grip
}

// cursor says what a drag from its start would do.
func (d *stretchDrag) cursor() desktop.Cursor {
	if d.startsNear(d.before.From) || d.startsNear(d.before.Until) {
		return desktop.HResizeCursor
	}
	return desktop.CrosshairCursor
}

func (d *stretchDrag) to(x float64) {
	d.moved = d.moved || math.Abs(x-d.startX) >= grip
	if !d.moved {
		return
	}
	anchor, now := d.axis.Time(d.startX, d.area), d.axis.Time(x, d.area)
	before := d.before
	onFrom, onUntil := d.startsNear(before.From), d.startsNear(before.Until)
	switch {
	case onFrom && !onUntil:
		anchor = before.Until
	case onUntil && !onFrom:
		anchor = before.From
	case onFrom, before.From < anchor && anchor < before.Until: // a narrow stretch is all edge
		shift := min(d.axis.Length-before.Until, max(-before.From, now-anchor))
		anchor, now = before.From+shift, before.Until+shift
	}
	d.report(view.Range{From: min(anchor, now), Until: max(anchor, now)})
}

// clickAxis clears the time window if a click was on its label, and reports whether it was.
func (p *picture) clickAxis(events TimeEvents, axis paint.Axis, area paint.Rect, at fyne.Position) bool {
	label := p.WindowLabel(axis, area)
	x, y := point(at)
	hit := x >= label.X && x < label.X+label.Width && y >= area.Y && y < area.Y+area.Height
	if hit {
		events.OnWindow(view.Range{Until: axis.Length})
	}
	return hit
}
