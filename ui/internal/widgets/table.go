package widgets

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Content is what a table shows. Only the rows in view are ever asked for.
type Content struct {
	Headings []query.Heading
	Rows     int
	Cell     func(row, column int) query.Cell
	// Current is the highlighted row, or -1. It is dimmed unless Active.
	Current int
	Active  bool
	// Follow brings the current row into view whenever it differs from the last content's.
	Follow string

	// The rest are optional. Total adds a totals row, and Ticked a column of tick boxes,
	// in which HeadingRow stands for all rows.
	Total  func(column int) query.Cell
	Ticked func(row int) bool
	// Width gives a column's width as the user set it, or 0.
	Width func(column int) float64
	// Style says how a row of a list without headings is drawn.
	Style func(row int) RowStyle
	// Branch makes the last column a tree, in the rows whose depth is not below 0.
	Branch func(row int) query.TreeRow
	// Code sets the last column as source text.
	Code bool
	// Tracks take the width that the columns leave.
	Tracks *query.Tracks
}

// RowStyle is how one row of a list is drawn.
type RowStyle struct {
	// Spans lets the last cell take the whole width.
	Spans bool
	// Prose is shortened at its end, and not as a function's name.
	Prose bool
	Link  bool
}

// HeadingRow is the row of the headings, in a table's callbacks.
const HeadingRow = -1

const (
	tableRow  = 21
	tickWidth = 26
	narrowest = 36
)

// Table is the grid, or a panel: dense rows under sortable headings.
type Table struct {
	picture
	// All of these may be nil.
	OnTap    func(row, column int)
	OnTick   func(row int)
	OnMenu   func(row, column int, at fyne.Position)
	OnResize func(column int, width float64)
	// OnFold gets a click on the arrow of a tree's row, or a double click on any row under headings.
	OnFold func(row int)
	// Time must be set if the content has tracks.
	Time TimeEvents

	// isPanel gives the last column all the room that is left, for the names of functions.
	isPanel bool
	content Content
	tip     *Tip
	// fitted holds by heading the most that a column has needed, so that it does not
	// jump about as rows come and go.
	fitted map[string]float64
	top    int
	left   float64
	mouse  tableMouse
	// code draws on the same image, in a font of fixed width.
	code paint.Surface
}

// NewGrid returns a table whose first column holds labels.
func NewGrid(tip *Tip) *Table {
	t := &Table{tip: tip, fitted: map[string]float64{}, mouse: tableMouse{row: noRow, cursor: desktop.DefaultCursor}}
	t.init(t, fyne.NewSize(220, 3*tableRow), t.paint)
	return t
}

// NewPanel returns a table whose last column holds the names of functions.
func NewPanel(tip *Tip) *Table {
	t := NewGrid(tip)
	t.isPanel = true
	return t
}

// Set shows new content.
func (t *Table) Set(content Content) {
	if len(content.Headings) == 0 {
		clear(t.fitted)
	}
	if len(content.Headings) != len(t.content.Headings) {
		t.mouse.drag = nil // it may be of a column that is gone
	}
	if content.Tracks == nil {
		t.mouse.stretch = nil
	}
	if content.Code {
		t.code.Font = codeFont()
	}
	follow := content.Follow != t.content.Follow
	t.content = content
	if follow && content.Current >= 0 {
		t.top = max(min(t.top, content.Current), content.Current+1-t.Page())
	}
	t.fit()
	t.redraw()
}

// ScrollToTop shows the first rows.
func (t *Table) ScrollToTop() { t.top = 0 }

// CentreOn brings a row to the middle of the view.
func (t *Table) CentreOn(row int) { t.scrollTo(row-t.Page()/2, t.left) }

// Reveal scrolls as little as brings a row into view.
func (t *Table) Reveal(row int) { t.scrollTo(max(min(t.top, row), row+1-t.Page()), t.left) }

// fit widens the columns for the rows in view and for the totals.
func (t *Table) fit() {
	c := t.content
	t.top = max(0, min(t.top, c.Rows-t.Page()))
	for column, heading := range c.Headings {
		if t.isPanel && column == len(c.Headings)-1 {
			break
		}
		need := t.Width(heading.Name, true) + sortMark
		for row := t.top; row < min(c.Rows, t.top+max(t.Page()+1, 8)); row++ {
			if !t.style(row).Spans {
				need = max(need, t.Width(c.Cell(row, column).Text, false))
			}
		}
		if c.Total != nil {
			need = max(need, t.Width(c.Total(column).Text, true))
		}
		t.fitted[heading.Name] = max(t.fitted[heading.Name], math.Ceil(need)+2*margin)
	}
}

func (t *Table) style(row int) RowStyle {
	if t.content.Style == nil {
		return RowStyle{}
	}
	return t.content.Style(row)
}

// edges returns where each column begins, and where the last one ends, before any scrolling.
func (t *Table) edges() []float64 {
	c, edges := t.content, []float64{0}
	if c.Ticked != nil {
		edges[0] = tickWidth
	}
	for column, heading := range c.Headings {
		width := t.fitted[heading.Name]
		switch {
		case c.Width != nil && c.Width(column) > 0:
			width = max(narrowest, c.Width(column))
		case t.isPanel && column == len(c.Headings)-1:
			width = max(narrowest, t.width()-scrollbarWidth-edges[column])
		case t.isPanel:
		case column == 0:
			width = min(width, max(200, math.Floor(t.width()*0.36))) + margin
		case heading.Numeric:
			width = max(width, 72) + margin
		default:
			width = min(width, 260) + margin
		}
		edges = append(edges, edges[column]+width)
	}
	return edges
}

// body returns the area of the rows.
func (t *Table) body() paint.Rect {
	body := paint.Rect{Width: t.width(), Height: t.height()}
	if t.content.Style == nil {
		body.Y, body.Height = tableRow, body.Height-tableRow
	}
	if t.content.Total != nil {
		body.Height -= tableRow
	}
	return body
}

// Page returns how many whole rows are in view.
func (t *Table) Page() int { return max(1, int(t.body().Height/tableRow)) }

// GridHeight returns the room that so many rows of a grid take.
func GridHeight(rows int) float32 { return float32(rows+2) * tableRow }

func (t *Table) rowsInView() (from, to float64) {
	rows := float64(max(1, t.content.Rows))
	return float64(t.top) / rows, float64(t.top+t.Page()) / rows
}

func (t *Table) fullWidth() float64 {
	if t.content.Tracks != nil {
		return slices.Max(t.edges())
	}
	return slices.Max(t.edges()) + scrollbarWidth
}

func (t *Table) columnsInView() (from, to float64) {
	return t.left / t.fullWidth(), (t.left + t.columnsWidth() + 0.5) / t.fullWidth()
}

func (t *Table) scrollTo(top int, left float64) {
	t.top, t.left = top, math.Round(max(0, min(left, t.fullWidth()-t.columnsWidth())))
	t.fit()
	t.redraw()
}

// Resize implements fyne.CanvasObject.
func (t *Table) Resize(size fyne.Size) {
	if size != t.Size() {
		t.picture.Resize(size)
		t.scrollTo(t.top, t.left)
	}
}
