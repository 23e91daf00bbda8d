package widgets

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

const (
	noRow      = -2
	noColumn   = -2
	tickColumn = -1
)

type tableMouse struct {
	row    int // under the pointer
	cursor desktop.Cursor
	wheel  float64
	clicks clicks
	// drag is what the pressed button moves, or nil.
	drag func(x, y float64)
	// stretch is set while the button is down on the tracks.
	stretch *stretchDrag
}

func (t *Table) cellAt(at fyne.Position) (row, column int) {
	if len(t.content.Headings) == 0 {
		return noRow, noColumn
	}
	x, y := point(at)
	body := t.body()
	row = t.top + int((y-body.Y)/tableRow)
	switch {
	case y < body.Y:
		row = HeadingRow
	case y >= body.Y+body.Height || row >= t.content.Rows:
		row = noRow
	}
	if x > t.columnsWidth() {
		return row, noColumn
	}
	edges := t.edges()
	if held := t.heldColumn(edges); held >= 0 && x >= t.columnsWidth()-(edges[held+1]-edges[held]) {
		return row, held
	}
	if t.isPanel || x >= edges[1] {
		x += t.left
	}
	return row, slices.IndexFunc(edges, func(edge float64) bool { return edge > x }) - 1
}

// edgeAt returns the column whose right edge in the headings can be dragged from a point, or -1.
func (t *Table) edgeAt(at fyne.Position) int {
	if x, y := point(at); y < t.body().Y && x <= t.columnsWidth()+grip && t.OnResize != nil {
		return slices.IndexFunc(t.edges()[1:], func(edge float64) bool { return math.Abs(edge-t.left-x) <= grip })
	}
	return -1
}

// dragAt returns what a drag from a point moves, or nil.
func (t *Table) dragAt(at fyne.Position) func(x, y float64) {
	x, y := point(at)
	body := t.body()
	above, below := t.rowsInView()
	before, after := t.columnsInView()
	switch column := t.edgeAt(at); {
	case column >= 0:
		start := t.edges()[column] - t.left
		return func(x, _ float64) { t.OnResize(column, math.Round(max(narrowest, x-start))) }
	case y >= t.height()-scrollbarWidth && after-before < 1 && x < t.columnsWidth():
		return func(x, _ float64) {
			t.scrollTo(t.top, thumbPlace(x, before, after, t.columnsWidth())*(t.fullWidth()-t.columnsWidth()))
		}
	case y < body.Y || y >= body.Y+body.Height:
	case x >= body.Width-scrollbarWidth && below-above < 1:
		return func(_, y float64) {
			t.scrollTo(int(math.Round(thumbPlace(y-body.Y, above, below, body.Height)*float64(t.content.Rows-t.Page()))), t.left)
		}
	}
	return nil
}

// MouseDown implements desktop.Mouseable.
func (t *Table) MouseDown(e *desktop.MouseEvent) {
	if e.Button != desktop.MouseButtonPrimary {
		return
	}
	t.tip.Hide()
	t.mouse.drag, t.mouse.stretch = t.dragAt(e.Position), nil
	if t.overTracks(e.Position) {
		t.mouse.stretch = t.dragWindow(e.Position)
		return
	}
	if t.mouse.drag != nil {
		if t.edgeAt(e.Position) < 0 {
			t.mouse.drag(point(e.Position)) // a scrollbar's thumb jumps to the pointer
		}
		return
	}
	double := t.mouse.clicks.isDouble(e.Position)
	switch row, column := t.cellAt(e.Position); {
	case row == noRow:
	case row >= 0 && t.OnFold != nil && (double && t.content.Style == nil || t.onArrow(row, e.Position)):
		t.OnFold(row)
	case column == tickColumn && t.OnTick != nil:
		t.OnTick(row)
	case t.OnTap != nil && (row != HeadingRow || column >= 0):
		t.OnTap(row, max(column, 0))
	}
}

// Dragged implements fyne.Draggable.
func (t *Table) Dragged(e *fyne.DragEvent) {
	if t.mouse.stretch != nil {
		t.mouse.stretch.to(float64(e.Position.X))
	} else if t.mouse.drag != nil {
		t.mouse.drag(point(e.Position))
	}
}

// DragEnd implements fyne.Draggable.
func (t *Table) DragEnd() {
	t.mouse.drag = nil
	if t.mouse.stretch != nil && t.mouse.stretch.moved {
		t.mouse.stretch = nil
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (t *Table) TappedSecondary(e *fyne.PointEvent) {
	if row, column := t.cellAt(e.Position); row != noRow && t.OnMenu != nil {
		t.tip.Hide()
		t.OnMenu(row, max(column, 0), e.AbsolutePosition)
	}
}

// Scrolled implements fyne.Scrollable.
func (t *Table) Scrolled(e *fyne.ScrollEvent) {
	t.tip.Hide()
	if t.overTracks(e.Position) {
		area := t.trackArea(paint.Rect{})
		t.Time.wheel(e.Scrolled, (float64(e.Position.X)-area.X)/area.Width)
		return
	}
	t.scrollTo(t.top+wheelRows(&t.mouse.wheel, e.Scrolled.DY), t.left-2*float64(e.Scrolled.DX))
	t.hover(e.Position)
}

func (t *Table) hover(at fyne.Position) (row, column int) {
	row, column = t.cellAt(at)
	if row != t.mouse.row {
		t.mouse.row = row
		t.redraw()
	}
	return row, column
}

// MouseIn implements desktop.Hoverable.
func (t *Table) MouseIn(e *desktop.MouseEvent) { t.MouseMoved(e) }

// MouseMoved shows the whole of a text that was shortened.
func (t *Table) MouseMoved(e *desktop.MouseEvent) {
	row, column := t.hover(e.Position)
	t.mouse.cursor = desktop.DefaultCursor
	switch {
	case t.mouse.stretch != nil:
		return
	case t.edgeAt(e.Position) >= 0:
		t.mouse.cursor = desktop.HResizeCursor
	case t.overTracks(e.Position):
		t.describeTrack(e, row)
		return
	}
	if row < 0 || column < 0 {
		t.tip.Hide()
		return
	}
	edges := t.edges()
	room := edges[column+1] - edges[column]
	if t.style(row).Spans {
		column, room = len(edges)-2, t.width()-scrollbarWidth
	}
	cell, pen := t.content.Cell(row, column), &t.Surface
	if last := column == len(edges)-2; last && t.content.Code {
		pen = &t.code
	} else if last && t.content.Branch != nil {
		room -= t.indent(row) + arrowWidth
	}
	if cell.Place != "" && pen.Width(cell.Text+cell.Place, false) > room-4*margin || pen.Width(cell.Text, cell.Tone == query.Strong) > room-2*margin {
		t.tip.Say(e.AbsolutePosition, query.Cell{Text: cell.Text}, query.Cell{Text: cell.Place, Tone: query.Faint})
	} else {
		t.tip.Hide()
	}
}

// MouseOut implements desktop.Hoverable.
func (t *Table) MouseOut() {
	t.tip.Hide()
	t.mouse.row = noRow
	t.redraw()
}

// Cursor implements desktop.Cursorable.
func (t *Table) Cursor() desktop.Cursor { return t.mouse.cursor }
