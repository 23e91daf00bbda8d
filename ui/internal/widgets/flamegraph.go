package widgets

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// Flamegraph shows a scene.
type Flamegraph struct {
	picture
	OnSelect, OnZoom func(view.Path)
	// OnMenu follows an OnSelect of the frame that the menu is for.
	OnMenu func(at fyne.Position)
	// OnScroll gets the state's new Scroll.
	OnScroll  func(scroll int)
	OnResized func()
	// OnMagnify gets a factor and a place from 0 to 1, and OnPan a share of the width.
	OnMagnify func(factor, place float64)
	OnPan     func(share float64)

	scene   *paint.Scene
	words   query.Words
	hovered hoveredBox
	pointer *desktop.MouseEvent // nil while it is elsewhere
	clicks  clicks

	onThumb  bool
	wheel    float64
	dragged  float64 // less than a row, up or down
	scrolled int     // rows that were asked for since this scene
}

// NewFlamegraph returns an empty flamegraph.
func NewFlamegraph(tip *Tip) *Flamegraph {
	f := &Flamegraph{hovered: newHoveredBox(tip)}
	f.above = []fyne.CanvasObject{f.hovered.outline}
	f.init(f, fyne.NewSize(240, 4*paint.RowHeight), f.paint)
	return f
}

// Viewport returns the room for a scene.
func (f *Flamegraph) Viewport() paint.Viewport {
	return paint.Viewport{Width: max(100, f.width()-scrollbarWidth), Height: max(2*paint.RowHeight, f.height())}
}

// Set shows a screen's flamegraph, or what stands in its place.
func (f *Flamegraph) Set(screen *query.Screen) {
	f.scene, f.words, f.scrolled = screen.Scene, screen.Words, 0
	if screen.Chart != nil {
		f.scene, f.pointer = nil, nil
	}
	if screen.Collection == nil {
		f.forget()
	}
	f.redraw()
	f.hover()
}

// Resize implements fyne.CanvasObject.
func (f *Flamegraph) Resize(size fyne.Size) {
	if size != f.Size() {
		f.picture.Resize(size)
		f.OnResized()
	}
}

func (f *Flamegraph) paint(all paint.Rect) {
	if f.scene == nil || f.words.Instead != "" {
		f.Fill(all, f.palette.Background)
		f.sayInstead(all, f.words.Instead)
		return
	}
	// The scene is one size behind while the window is being resized.
	f.Fill(paint.Rect{X: f.scene.Width, Width: all.Width - f.scene.Width, Height: all.Height}, f.palette.Background)
	f.Fill(paint.Rect{Y: f.scene.Height, Width: all.Width, Height: all.Height - f.scene.Height}, f.palette.Background)
	f.Draw(&f.Surface, f.scene, f.palette)
	from, to, _ := f.scene.Extent()
	f.drawThumb(paint.Rect{X: all.Width - scrollbarWidth, Width: scrollbarWidth, Height: all.Height}, from, to)
}

func (f *Flamegraph) boxAt(at fyne.Position) *paint.Box {
	if f.scene == nil || f.words.Instead != "" || float64(at.X) >= f.scene.Width {
		return nil
	}
	return f.scene.At(point(at))
}

func (f *Flamegraph) hover() {
	var box *paint.Box
	if f.pointer != nil {
		box = f.boxAt(f.pointer.Position)
	}
	if box == nil {
		f.hovered.hide()
		return
	}
	area, _ := f.scene.Area(box)
	f.hovered.show(area, f.scene.Describe(box), f.pointer.AbsolutePosition)
}

// MouseIn implements desktop.Hoverable.
func (f *Flamegraph) MouseIn(e *desktop.MouseEvent) { f.MouseMoved(e) }

// MouseOut implements desktop.Hoverable.
func (f *Flamegraph) MouseOut() { f.MouseMoved(nil) }

// MouseMoved implements desktop.Hoverable.
func (f *Flamegraph) MouseMoved(e *desktop.MouseEvent) {
	f.pointer = e
	f.hover()
}

// MouseDown implements desktop.Mouseable.
func (f *Flamegraph) MouseDown(e *desktop.MouseEvent) {
	if e.Button != desktop.MouseButtonPrimary || f.scene == nil {
		return
	}
	f.onThumb = float64(e.Position.X) >= f.scene.Width
	if f.onThumb {
		f.dragThumb(e.Position)
		return
	}
	if zoom, onCrumb := f.CrumbAt(point(e.Position)); onCrumb {
		f.OnZoom(zoom)
		return
	}
	double := f.clicks.isDouble(e.Position)
	switch box := f.boxAt(e.Position); {
	case box == nil:
		f.OnSelect(view.Path{})
	case double:
		f.OnZoom(f.scene.Path(box))
	default:
		f.OnSelect(f.scene.Path(box))
	}
}

// MouseUp implements desktop.Mouseable.
func (f *Flamegraph) MouseUp(*desktop.MouseEvent) {}

// TappedSecondary implements fyne.SecondaryTappable.
func (f *Flamegraph) TappedSecondary(e *fyne.PointEvent) {
	if box := f.boxAt(e.Position); box != nil && box.Function != 0 {
		f.MouseOut()
		f.OnSelect(f.scene.Path(box))
		f.OnMenu(e.AbsolutePosition)
	}
}

// Scrolled implements fyne.Scrollable.
func (f *Flamegraph) Scrolled(e *fyne.ScrollEvent) {
	if sideways := math.Abs(float64(e.Scrolled.DX)) > math.Abs(float64(e.Scrolled.DY)); sideways || holdsControl() {
		TimeEvents{OnZoom: f.OnMagnify, OnPan: f.OnPan}.wheel(e.Scrolled, float64(e.Position.X)/f.Viewport().Width)
	} else {
		f.scroll(wheelRows(&f.wheel, e.Scrolled.DY))
	}
}

func (f *Flamegraph) scroll(rows int) {
	if rows != 0 && f.scene != nil && f.scene.Scrolled(f.scrolled+rows) != f.scene.Scrolled(f.scrolled) {
		f.scrolled += rows
		f.OnScroll(f.scene.Scrolled(f.scrolled))
	}
}

// Dragged implements fyne.Draggable.
func (f *Flamegraph) Dragged(e *fyne.DragEvent) {
	switch {
	case f.scene == nil:
	case f.onThumb:
		f.dragThumb(e.Position)
	default:
		f.MouseOut()
		f.OnPan(-float64(e.Dragged.DX) / f.scene.Width)
		rows, rest := math.Modf(f.dragged - float64(e.Dragged.DY)/paint.RowHeight)
		f.dragged = rest
		f.scroll(int(rows))
	}
}

// DragEnd implements fyne.Draggable.
func (f *Flamegraph) DragEnd() { f.onThumb = false }

func (f *Flamegraph) dragThumb(at fyne.Position) {
	from, to, rows := f.scene.Extent()
	wanted := thumbPlace(float64(at.Y), from, to, f.height()) * (1 - (to - from))
	f.OnScroll(f.scene.Scrolled(int(math.Round((wanted - from) * float64(rows)))))
}
