package widgets

import (
	"image/color"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// leastTrackShare is the part of a grid's width that the columns must leave to the tracks.
const leastTrackShare = 0.36

// columnsWidth returns the room for the columns.
func (t *Table) columnsWidth() float64 {
	switch {
	case t.content.Tracks == nil:
		return t.width()
	case t.mouse.stretch != nil: // totals change with the window, and must not move the axis under the pointer
		return t.mouse.stretch.area.X - margin
	}
	return min(slices.Max(t.edges()), math.Floor((1-leastTrackShare)*t.width()))
}

// heldColumn returns the chosen measure's column if the tracks would cover it, and else -1. It then
// stays beside them, over the columns that scroll.
func (t *Table) heldColumn(edges []float64) int {
	column := slices.IndexFunc(t.content.Headings, func(h query.Heading) bool { return h.Strong })
	if t.content.Tracks == nil || column < 0 || edges[column+1]-t.left <= t.columnsWidth() {
		return -1
	}
	return column
}

// paintHeld draws a band's part of the held columns: the labels while the others are scrolled, and the chosen measure.
func (t *Table) paintHeld(band paint.Rect, edges []float64, back color.RGBA, draw func(area paint.Rect, column int)) {
	if t.left > 0 && !t.isPanel {
		t.Fill(paint.Rect{Y: band.Y, Width: edges[1], Height: band.Height}, back)
		draw(paint.Rect{X: edges[0], Y: band.Y, Width: edges[1] - edges[0], Height: band.Height}, 0)
		t.Fill(paint.Rect{X: edges[1] - 1, Y: band.Y, Width: 1, Height: band.Height}, t.palette.Line)
	}
	if column := t.heldColumn(edges); column >= 0 {
		area := t.cellArea(band, edges, column)
		area.X = t.columnsWidth() - area.Width
		t.Fill(area, back)
		draw(area, column)
		t.Fill(paint.Rect{X: area.X, Y: area.Y, Width: 1, Height: area.Height}, t.palette.Line)
	}
}

// trackArea returns the part of a band that its track takes.
func (t *Table) trackArea(band paint.Rect) paint.Rect {
	band.X = t.columnsWidth() + margin
	band.Width = max(1, t.width()-scrollbarWidth-band.X)
	return band
}

// TrackArea returns where the track of a row in view lies.
func (t *Table) TrackArea(row int) paint.Rect {
	return t.trackArea(paint.Rect{Y: t.body().Y + float64(row-t.top)*tableRow, Height: tableRow})
}

func (t *Table) overTracks(at fyne.Position) bool {
	x, _ := point(at)
	return t.content.Tracks != nil && x > t.columnsWidth() && x < t.width()-scrollbarWidth && t.edgeAt(at) < 0
}

// clearTrack covers the cells that run on under a track, and returns its area.
func (t *Table) clearTrack(band paint.Rect, back color.RGBA) paint.Rect {
	area := t.trackArea(band)
	t.Fill(paint.Rect{X: area.X - margin, Y: band.Y, Width: band.Width, Height: band.Height}, back)
	t.Fill(paint.Rect{X: area.X - margin - 1, Y: band.Y, Width: 1, Height: band.Height}, t.palette.Line)
	return area
}

func (t *Table) paintTrack(row int, band paint.Rect, back color.RGBA) {
	if t.content.Tracks == nil {
		return
	}
	area := t.clearTrack(band, back)
	track, timed := t.content.Tracks.Row(row, area.Width)
	if !timed {
		return
	}
	palette := t.palette
	if row != query.TotalRow && !t.content.Ticked(row) {
		faded := *palette
		faded.Faint, faded.Accent = paint.Mix(back, palette.Faint, 0.35), paint.Mix(back, palette.Accent, 0.35)
		palette = &faded
	}
	track.Draw(&t.Surface, area, back, palette)
}

func (t *Table) paintAxis(band paint.Rect) {
	if t.content.Tracks != nil {
		band.Height--
		t.DrawAxis(&t.Surface, t.content.Tracks.Axis, t.clearTrack(band, t.palette.Panel), t.palette)
	}
}

func (t *Table) dragWindow(at fyne.Position) *stretchDrag {
	return t.Time.dragWindow(t.content.Tracks.Axis, t.trackArea(paint.Rect{}), float64(at.X))
}

// MouseUp takes a press on a track that did not become a drag for a click.
func (t *Table) MouseUp(e *desktop.MouseEvent) {
	stretch := t.mouse.stretch
	t.mouse.stretch = nil
	switch row, _ := t.cellAt(e.Position); {
	case stretch == nil || stretch.moved:
	case row == HeadingRow:
		t.clickAxis(t.Time, stretch.axis, t.trackArea(paint.Rect{Height: tableRow}), e.Position)
	case row >= 0:
		t.OnTap(row, 0)
	}
}

func (t *Table) describeTrack(e *desktop.MouseEvent, row int) {
	tracks, area, body := t.content.Tracks, t.trackArea(paint.Rect{}), t.body()
	time := tracks.Axis.Time(float64(e.Position.X), area)
	t.mouse.cursor = t.dragWindow(e.Position).cursor()
	switch {
	case row >= 0:
		t.tip.Say(e.AbsolutePosition, tracks.Describe(row, time, area.Width)...)
	case float64(e.Position.Y) >= body.Y+body.Height:
		t.tip.Say(e.AbsolutePosition, tracks.Describe(query.TotalRow, time, area.Width)...)
	default:
		t.tip.Say(e.AbsolutePosition, query.Cell{Text: tracks.Axis.Format(time), Tone: query.Strong}, axisHint)
	}
}

var axisHint = query.Cell{Text: "Drag to select a time window; the wheel zooms, and with Shift pans", Tone: query.Faint}
