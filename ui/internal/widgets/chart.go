package widgets

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Chart shows a flame chart. A click selects a call, and dragging selects a time window.
type Chart struct {
	picture
	Time TimeEvents
	// OnSelect gets nil for a click beside all calls.
	OnSelect, OnZoom func(*paint.Chart, *paint.CallBox)
	// OnMenu follows an OnSelect of the call that the menu is for.
	OnMenu func(at fyne.Position)
	// OnScroll gets the state's new Scroll.
	OnScroll func(scroll int)

	chart   *paint.Chart
	instead string
	hovered hoveredBox
	pointer *desktop.MouseEvent // nil while it is elsewhere
	clicks  clicks
	drag    *stretchDrag

	onThumb  bool
	wheel    float64
	scrolled int // rows that were asked for since this chart
}

// NewChart returns a chart, which is hidden until it has something to show.
func NewChart(tip *Tip) *Chart {
	c := &Chart{hovered: newHoveredBox(tip)}
	c.above = []fyne.CanvasObject{c.hovered.outline}
	c.init(c, fyne.NewSize(240, 4*paint.RowHeight), c.paint)
	c.Hide()
	return c
}

// Set shows a screen's chart, if it has one.
func (c *Chart) Set(screen *query.Screen) {
	c.chart, c.instead, c.scrolled = screen.Chart, screen.Instead, 0
	if screen.Collection == nil {
		c.forget()
	}
	if c.chart == nil {
		c.pointer, c.drag = nil, nil
	} else {
		c.redraw()
	}
	c.hover()
}

func (c *Chart) paint(all paint.Rect) {
	if c.chart == nil {
		c.Fill(all, c.palette.Background)
		return
	}
	// The chart is one size behind while the window is being resized.
	c.Fill(paint.Rect{X: c.chart.Width, Width: all.Width - c.chart.Width, Height: all.Height}, c.palette.Background)
	c.Fill(paint.Rect{Y: c.chart.Height, Width: all.Width, Height: all.Height - c.chart.Height}, c.palette.Background)
	c.DrawChart(&c.Surface, c.chart, c.palette)
	c.sayInstead(all, c.instead)
	from, to, _ := c.chart.Extent()
	c.drawThumb(paint.Rect{X: all.Width - scrollbarWidth, Width: scrollbarWidth, Height: all.Height}, from, to)
}

func (c *Chart) boxAt(at fyne.Position) *paint.CallBox {
	if c.chart == nil {
		return nil
	}
	return c.chart.At(point(at))
}

func (c *Chart) overAxis(at fyne.Position) bool {
	axis := c.chart.AxisArea()
	return float64(at.Y) < axis.Y+axis.Height
}

func (c *Chart) hover() {
	var box *paint.CallBox
	if c.pointer != nil && (c.drag == nil || !c.drag.moved) {
		box = c.boxAt(c.pointer.Position)
	}
	if box == nil {
		c.hovered.hide()
		return
	}
	area, _ := c.chart.Area(box)
	c.hovered.show(area, c.chart.Describe(box), c.pointer.AbsolutePosition)
}

// MouseIn implements desktop.Hoverable.
func (c *Chart) MouseIn(e *desktop.MouseEvent) { c.MouseMoved(e) }

// MouseOut implements desktop.Hoverable.
func (c *Chart) MouseOut() { c.MouseMoved(nil) }

// MouseMoved implements desktop.Hoverable.
func (c *Chart) MouseMoved(e *desktop.MouseEvent) {
	c.pointer = e
	c.hover()
}

// Cursor implements desktop.Cursorable.
func (c *Chart) Cursor() desktop.Cursor {
	if c.chart != nil && c.pointer != nil {
		if cursor := c.dragFrom(c.pointer.Position).cursor(); cursor != desktop.CrosshairCursor || c.overAxis(c.pointer.Position) {
			return cursor
		}
	}
	return desktop.DefaultCursor
}

func (c *Chart) dragFrom(at fyne.Position) *stretchDrag {
	return c.Time.dragWindow(c.chart.Axis, c.chart.Across(), float64(at.X))
}

// MouseDown implements desktop.Mouseable.
func (c *Chart) MouseDown(e *desktop.MouseEvent) {
	if e.Button != desktop.MouseButtonPrimary || c.chart == nil {
		return
	}
	c.onThumb, c.drag = float64(e.Position.X) >= c.chart.Width, nil
	if c.onThumb {
		c.dragThumb(e.Position)
	} else {
		c.drag = c.dragFrom(e.Position)
	}
}

// MouseUp takes a press that did not become a drag for a click.
func (c *Chart) MouseUp(e *desktop.MouseEvent) {
	drag := c.drag
	c.drag = nil
	if drag == nil || drag.moved {
		return
	}
	cleared := c.clickAxis(c.Time, drag.axis, c.chart.AxisArea(), e.Position)
	switch box, double := c.boxAt(e.Position), c.clicks.isDouble(e.Position); {
	case cleared:
	case !double:
		c.OnSelect(c.chart, box)
	case box != nil && box.Sketch:
		c.Time.OnZoom(8, float64(e.Position.X)/c.chart.Width)
	case box != nil || c.overAxis(e.Position):
		c.OnZoom(c.chart, box)
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (c *Chart) TappedSecondary(e *fyne.PointEvent) {
	if box := c.boxAt(e.Position); box != nil {
		c.MouseOut()
		c.OnSelect(c.chart, box)
		c.OnMenu(e.AbsolutePosition)
	}
}

// Scrolled scrolls the rows. It zooms with Ctrl, over the axis, and where all rows fit.
func (c *Chart) Scrolled(e *fyne.ScrollEvent) {
	if c.chart == nil {
		return
	}
	from, to, _ := c.chart.Extent()
	sideways := math.Abs(float64(e.Scrolled.DX)) > math.Abs(float64(e.Scrolled.DY))
	if sideways || to-from >= 1 || holdsControl() || c.overAxis(e.Position) {
		c.Time.wheel(e.Scrolled, float64(e.Position.X)/c.chart.Width)
		return
	}
	rows := wheelRows(&c.wheel, e.Scrolled.DY)
	if c.chart.Scrolled(c.scrolled+rows) != c.chart.Scrolled(c.scrolled) {
		c.scrolled += rows
		c.OnScroll(c.chart.Scrolled(c.scrolled))
	}
}

// Dragged implements fyne.Draggable.
func (c *Chart) Dragged(e *fyne.DragEvent) {
	switch {
	case c.chart == nil:
	case c.onThumb:
		c.dragThumb(e.Position)
	case c.drag != nil:
		c.drag.to(float64(e.Position.X))
		c.hover()
	}
}

// DragEnd implements fyne.Draggable.
func (c *Chart) DragEnd() {
	c.onThumb = false
	if c.drag != nil && c.drag.moved {
		c.drag = nil
	}
}

func (c *Chart) dragThumb(at fyne.Position) {
	from, to, rows := c.chart.Extent()
	wanted := thumbPlace(float64(at.Y), from, to, c.height()) * (1 - (to - from))
	c.OnScroll(c.chart.Scrolled(int(math.Round((wanted - from) * float64(rows)))))
}
