package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Timeline shows activity over time. Dragging selects a time window, and dragging one moves it.
type Timeline struct {
	picture
	// OnSelect gets the window's edges, from 0 to 1.
	OnSelect func(from, until float64)

	timeline *query.Timeline
	tip      *Tip
	// dragStart is where the drag began, and windowAtStart has the edges as they were then.
	dragStart     float64
	windowAtStart [2]float64
}

// NewTimeline returns a timeline, which is hidden until it has something to show.
func NewTimeline(tip *Tip) *Timeline {
	t := &Timeline{tip: tip}
	t.init(t, fyne.NewSize(2*captionWidth, 32), t.paint)
	t.Hide()
	return t
}

// Set shows a timeline, which may be nil.
func (t *Timeline) Set(timeline *query.Timeline) {
	t.timeline = timeline
	if timeline != nil {
		t.redraw()
	}
}

func (t *Timeline) room() float64 { return max(1, t.width()-captionWidth) }

func (t *Timeline) paint(all paint.Rect) {
	const top, bottom = 4, 2
	p, line, room := t.palette, t.timeline, t.room()
	t.Fill(all, p.Background)
	if line == nil {
		return
	}
	t.Fill(paint.Rect{Width: all.Width, Height: 1}, p.Line)
	caption := t.timeline.Describe(0, 1)
	if line.Window != "" {
		caption = line.Window
		t.Fill(paint.Rect{X: line.From * room, Width: (line.Until - line.From) * room, Height: all.Height}, paint.Mix(p.Background, p.Accent, 0.14))
	}
	tall, pitch := (all.Height-top-bottom)/max(slices.Max(line.Bins), slices.Max(line.Shown), 1e-9), room/float64(len(line.Bins))
	for i := range line.Bins {
		fill := paint.Mix(p.More, p.Background, 0.15)
		if place := (float64(i) + 0.5) / float64(len(line.Bins)); place < line.From || place > line.Until {
			fill = paint.Mix(p.Faint, p.Background, 0.4)
		}
		bar := func(value float64) paint.Rect {
			return paint.Rect{X: float64(i) * pitch, Y: all.Height - bottom - value*tall, Width: pitch, Height: value * tall}
		}
		t.Fill(bar(line.Bins[i]), p.Line)
		t.Fill(bar(line.Shown[i]), fill)
	}
	t.Fill(paint.Rect{Y: all.Height - bottom, Width: room, Height: 1}, p.Line)
	for _, dump := range line.Dumps {
		t.Fill(paint.Rect{X: float64(dump) / float64(line.Length) * (room - 5), Width: 5, Height: 5}, p.Text)
	}
	if line.Window != "" {
		t.Fill(paint.Rect{X: line.From * room, Width: 1, Height: all.Height}, p.Accent)
		t.Fill(paint.Rect{X: line.Until*room - 1, Width: 1, Height: all.Height}, p.Accent)
	}
	t.Text(paint.Rect{X: room + margin, Width: captionWidth - margin, Height: all.Height}, caption, paint.Ink{Color: p.Faint})
}

func (t *Timeline) place(at fyne.Position) float64 { return min(1, max(0, float64(at.X)/t.room())) }

// MouseIn implements desktop.Hoverable.
func (t *Timeline) MouseIn(e *desktop.MouseEvent) { t.MouseMoved(e) }

// MouseOut implements desktop.Hoverable.
func (t *Timeline) MouseOut() { t.tip.Hide() }

// MouseMoved implements desktop.Hoverable.
func (t *Timeline) MouseMoved(e *desktop.MouseEvent) {
	if t.timeline != nil {
		t.tip.Say(e.AbsolutePosition, query.Cell{Text: t.timeline.At(t.place(e.Position))}, query.Cell{Text: "Drag to select a time window", Tone: query.Faint})
	}
}

// MouseDown implements desktop.Mouseable.
func (t *Timeline) MouseDown(e *desktop.MouseEvent) {
	t.dragStart, t.windowAtStart = t.place(e.Position), [2]float64{}
	if t.timeline != nil && t.timeline.Window != "" {
		t.windowAtStart = [2]float64{t.timeline.From, t.timeline.Until}
	}
}

// MouseUp implements desktop.Mouseable.
func (t *Timeline) MouseUp(*desktop.MouseEvent) {}

// Dragged implements fyne.Draggable.
func (t *Timeline) Dragged(e *fyne.DragEvent) {
	const grip = 5
	t.tip.Hide()
	if t.timeline == nil {
		return
	}
	now, from, until, anchor := t.place(e.Position), t.windowAtStart[0], t.windowAtStart[1], t.dragStart
	near := func(edge float64) bool {
		return from < until && max(t.dragStart-edge, edge-t.dragStart)*t.room() < grip
	}
	switch {
	case near(from):
		anchor = until
	case near(until):
		anchor = from
	case from < t.dragStart && t.dragStart < until:
		shift := min(1-until, max(-from, now-t.dragStart))
		anchor, now = from+shift, until+shift
	}
	t.OnSelect(min(anchor, now), max(anchor, now))
}

// DragEnd implements fyne.Draggable.
func (t *Timeline) DragEnd() {}

// Cursor implements desktop.Cursorable.
func (t *Timeline) Cursor() desktop.Cursor { return desktop.CrosshairCursor }
