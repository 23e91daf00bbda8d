package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Timeline is the track of what is shown, under its own axis. Dragging selects a time window. As the
// overview of a flame chart it spans all of the axis, and dragging chooses what the chart shows.
type Timeline struct {
	picture
	Time TimeEvents

	tracks   *query.Tracks
	overview bool
	tip      *Tip
	drag     *stretchDrag
	cursor   desktop.Cursor
}

const (
	timelineAxis  = 18
	timelineTrack = 24
)

// NewTimeline returns a timeline, which is hidden until it has something to show.
func NewTimeline(tip *Tip) *Timeline {
	t := &Timeline{tip: tip, cursor: desktop.CrosshairCursor}
	t.init(t, fyne.NewSize(240, timelineAxis+timelineTrack), t.paint)
	t.Hide()
	return t
}

// Set shows tracks, which may be nil. It reports whether the height changed: an overview has no axis.
func (t *Timeline) Set(tracks *query.Tracks, overview bool) (resized bool) {
	resized = overview != t.overview
	t.tracks, t.overview = tracks, overview
	if tracks == nil {
		t.drag = nil
	}
	t.minSize.Height = float32(t.trackArea().Y + timelineTrack)
	if tracks != nil {
		t.redraw()
	}
	return resized
}

// trackArea is as wide as the flamegraph.
func (t *Timeline) trackArea() paint.Rect {
	area := paint.Rect{Y: timelineAxis, Width: max(1, t.width()-scrollbarWidth), Height: timelineTrack - 1}
	if t.overview {
		area.Y = 0
	}
	return area
}

func (t *Timeline) paint(all paint.Rect) {
	t.Fill(all, t.palette.Background)
	if t.tracks == nil {
		return
	}
	area := t.trackArea()
	track := t.tracks.Shown(area.Width, t.overview)
	if t.overview {
		track.DrawOverview(&t.Surface, t.tracks.Axis, area, t.palette)
		return
	}
	t.Fill(paint.Rect{Width: all.Width, Height: timelineAxis}, t.palette.Panel)
	t.DrawAxis(&t.Surface, t.tracks.Axis, paint.Rect{Width: area.Width, Height: timelineAxis}, t.palette)
	track.Draw(&t.Surface, area, t.palette.Background, t.palette)
}

func (t *Timeline) dragFrom(at fyne.Position) *stretchDrag {
	axis := t.tracks.Axis
	if !t.overview {
		return t.Time.dragWindow(axis, t.trackArea(), float64(at.X))
	}
	drag := &stretchDrag{axis: axis.Whole(), area: t.trackArea(), startX: float64(at.X), report: t.Time.OnRange}
	if axis.Range.Length() < axis.Length {
		drag.before = axis.Range
	}
	return drag
}

// MouseIn implements desktop.Hoverable.
func (t *Timeline) MouseIn(e *desktop.MouseEvent) { t.MouseMoved(e) }

// MouseOut implements desktop.Hoverable.
func (t *Timeline) MouseOut() { t.tip.Hide() }

// MouseMoved implements desktop.Hoverable.
func (t *Timeline) MouseMoved(e *desktop.MouseEvent) {
	if t.tracks == nil || t.drag != nil {
		return
	}
	drag, hint := t.dragFrom(e.Position), axisHint
	if t.overview {
		hint.Text = "Drag to choose what the chart shows"
	}
	t.cursor = drag.cursor()
	lines := t.tracks.DescribeShown(drag.axis.Time(drag.startX, drag.area), drag.area.Width, t.overview)
	t.tip.Say(e.AbsolutePosition, append(lines, hint)...)
}

// MouseDown implements desktop.Mouseable.
func (t *Timeline) MouseDown(e *desktop.MouseEvent) {
	if t.tracks != nil && e.Button == desktop.MouseButtonPrimary {
		t.tip.Hide()
		t.drag = t.dragFrom(e.Position)
	}
}

// MouseUp lets a click on an overview bring that time to the middle of the chart.
func (t *Timeline) MouseUp(e *desktop.MouseEvent) {
	drag := t.drag
	t.drag = nil
	if drag == nil || drag.moved {
		return
	}
	if !t.overview {
		t.clickAxis(t.Time, drag.axis, paint.Rect{Width: drag.area.Width, Height: timelineAxis}, e.Position)
		return
	}
	shown := t.tracks.Axis.Range
	shift := drag.axis.Time(drag.startX, drag.area) - shown.From - shown.Length()/2
	shown.From, shown.Until = shown.From+shift, shown.Until+shift
	t.Time.OnRange(shown)
}

// Dragged implements fyne.Draggable.
func (t *Timeline) Dragged(e *fyne.DragEvent) {
	if t.drag != nil && t.tracks != nil {
		t.drag.to(float64(e.Position.X))
	}
}

// DragEnd implements fyne.Draggable.
func (t *Timeline) DragEnd() {
	if t.drag != nil && t.drag.moved {
		t.drag = nil
	}
}

// Scrolled implements fyne.Scrollable.
func (t *Timeline) Scrolled(e *fyne.ScrollEvent) {
	if t.tracks == nil {
		return
	}
	t.tip.Hide()
	place := float64(e.Position.X) / t.trackArea().Width
	if t.overview {
		shown := t.tracks.Axis.Range
		place = (place*float64(t.tracks.Axis.Length) - float64(shown.From)) / float64(shown.Length())
	}
	t.Time.wheel(e.Scrolled, place)
}

// Cursor implements desktop.Cursorable.
func (t *Timeline) Cursor() desktop.Cursor { return t.cursor }
