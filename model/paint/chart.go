package paint

import (
	"fmt"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/view"
)

// A ChartLane is one thread's calls.
type ChartLane struct {
	Sequence *flame.Sequence
	Heading  string
	// Entry is its entry's key, and Lane its place among that entry's lanes.
	Entry string
	Lane  int
	// Window is where the time window lies in its run.
	Window view.Range
}

// ChartSubject is what a flame chart is laid out from. Each of its lanes has samples.
type ChartSubject struct {
	Caption
	Collection *model.Collection
	Axis       Axis
	Lanes      []ChartLane
	Marks      []model.Mark
	Window     model.Window
	State      view.State
}

// Chart is a laid-out flame chart: a title, an axis, and under them the rows that scroll. It never changes.
type Chart struct {
	ChartSubject
	Viewport
	// Boxes are those in view.
	Boxes []CallBox
	// Selected is nil if no call is. It need not be in view.
	Selected *CallBox
	// Cut is set if a picture has more rows than were laid out.
	Cut bool

	unitsPerNano float64
	folds        bool // see laneRows
	headings     []chartHeading
	placed       []laneRows // by lane
	top, allRows int
}

// CallBox is one rectangle of the flame chart.
type CallBox struct {
	flame.Call
	// Sketch marks a box that stands for calls too short to draw. It has the function of some of them.
	Sketch bool

	lane, row int32
}

type chartHeading struct {
	row        int
	text, note string
}

const (
	// fixedRows are the title and the axis.
	fixedRows = 2
	// shortestCall is in units. Shorter ones are sketched.
	shortestCall = 6
)

// LayChart places the calls that are in view and wide enough to see.
func LayChart(subject ChartSubject, port Viewport) *Chart {
	c := &Chart{ChartSubject: subject, Viewport: port, folds: port.Height > 0}
	c.unitsPerNano = c.Width / float64(c.Axis.Range.Length())
	c.placeLanes()
	if port.Height == 0 {
		c.Height, c.Cut = float64(fixedRows+min(c.allRows, maxPictureRows))*RowHeight, c.allRows > maxPictureRows
	} else {
		c.top = c.topFor(c.State.Scroll)
	}
	const roomAtFirst = 16_384
	c.Boxes = make([]CallBox, 0, int(min(roomAtFirst, float64(min(c.allRows, c.rows()+1))*c.Width/shortestCall)))
	for i, rows := range c.placed {
		if rows.start > c.top+c.rows() || rows.first+rows.depth <= c.top {
			continue
		}
		if c.stacked() {
			c.headings = append(c.headings, c.heading(i))
		}
		c.layLane(i)
	}
	c.Selected = c.selectedCall()
	return c
}

func (c *Chart) rowOf(lane, depth int) int {
	rows := &c.placed[lane]
	if c.State.Flame {
		return rows.first + rows.depth - depth
	}
	return rows.first + depth - 1
}

func (c *Chart) box(lane int, call flame.Call) CallBox {
	return CallBox{Call: call, lane: int32(lane), row: int32(c.rowOf(lane, call.Depth))}
}

func (c *Chart) heading(lane int) chartHeading {
	l, rows := c.Lanes[lane], c.placed[lane]
	note := l.Sequence.Total(c.Window).Human(c.Unit)
	if rows.depth < l.Sequence.Depth() && c.folds {
		note += fmt.Sprintf("  ·  %d of %d rows", rows.depth, l.Sequence.Depth())
	}
	return chartHeading{max(rows.start, c.top), l.Heading, note} // it stays at the top while its lane scrolls under it
}

// depthsInView returns a lane's first and last, or an empty range.
func (c *Chart) depthsInView(lane int) (shallowest, deepest int) {
	shallowest, deepest = 1, c.placed[lane].depth
	for shallowest <= deepest && !c.rowInView(c.rowOf(lane, shallowest)) {
		shallowest++
	}
	for shallowest <= deepest && !c.rowInView(c.rowOf(lane, deepest)) {
		deepest--
	}
	return shallowest, deepest
}

func (c *Chart) layLane(lane int) {
	shallowest, deepest := c.depthsInView(lane)
	if shallowest > deepest {
		return
	}
	resolution := int64(math.Ceil(shortestCall * float64(c.Axis.Range.Length()) / c.Width))
	sketches := sketcher{Chart: c, lane: lane, shallowest: shallowest, deepest: deepest, resolution: resolution, open: make([]int, deepest+1)}
	for call := range c.Lanes[lane].Sequence.Calls(c.Axis.Range.From, c.Axis.Range.Until, resolution, deepest) {
		if call.Function == 0 {
			sketches.add(call)
		} else if call.Depth >= shallowest {
			c.Boxes = append(c.Boxes, c.box(lane, call))
		}
	}
}

// A sketcher draws fused calls as the stack of one of their samples. Neighbours with the same
// stack join, so that a stretch with many small pauses still gets its names.
type sketcher struct {
	*Chart
	lane, shallowest, deepest int
	resolution                int64

	previous           flame.Call
	functions, earlier []model.FunctionID
	open               []int // by depth: the position in Boxes of the previous call's box
}

func (s *sketcher) add(call flame.Call) {
	s.functions, s.earlier = s.Lanes[s.lane].Sequence.Functions(call, s.earlier), s.functions
	shared := 0
	if call.From-s.previous.Until < s.resolution {
		for shared < min(len(s.functions), len(s.earlier)) && s.functions[shared] == s.earlier[shared] {
			shared++
		}
	}
	box := CallBox{Call: call, Sketch: true, lane: int32(s.lane)}
	for depth := max(call.Depth, s.shallowest); depth <= min(len(s.functions), s.deepest); depth++ {
		if depth <= shared && depth >= s.previous.Depth {
			s.Boxes[s.open[depth]].Until = call.Until
			continue
		}
		box.Depth, box.Function, box.row = depth, s.functions[depth-1], int32(s.rowOf(s.lane, depth))
		s.open[depth], s.Boxes = len(s.Boxes), append(s.Boxes, box)
	}
	s.previous = call
}

func (c *Chart) selectedCall() *CallBox {
	path, call := c.State.Selected, c.State.Call
	lane := slices.IndexFunc(c.Lanes, c.isSelectedIn)
	if lane < 0 {
		return nil
	}
	found, running := c.Lanes[lane].Sequence.At(call.At, len(path.Functions))
	if !running || found.Function != c.Chosen {
		return nil
	}
	box := c.box(lane, found)
	return &box
}

// Across returns the area that the axis spans.
func (c *Chart) Across() Rect { return Rect{0, 0, c.Width, c.Height} }

// AxisArea returns the row of the axis.
func (c *Chart) AxisArea() Rect { return Rect{0, RowHeight, c.Width, RowHeight} }

func (c *Chart) rowArea(row int) Rect {
	return Rect{0, float64(row-c.top+fixedRows) * RowHeight, c.Width, RowHeight - 1}
}

// Area returns what is coloured of a box, and whether it is in view.
func (c *Chart) Area(box *CallBox) (Rect, bool) {
	area := c.rowArea(int(box.row))
	area.X, area.Width = c.span(box)
	return area, box.Until >= c.Axis.Range.From && box.From <= c.Axis.Range.Until && c.rowInView(int(box.row))
}

// span returns where a box that is in view lies across the chart.
func (c *Chart) span(box *CallBox) (x, width float64) {
	shown := c.Axis.Range
	from, until := max(box.From, shown.From), min(box.Until, shown.Until)
	x, width = float64(from-shown.From)*c.unitsPerNano, float64(until-from)*c.unitsPerNano
	switch {
	case width < 1:
		width = 1
	case width >= 2 && !box.Sketch:
		width--
	}
	return x, width
}

// At returns the box at a point, or nil.
func (c *Chart) At(x, y float64) *CallBox {
	row := int32(c.top - fixedRows + int(math.Floor(y/RowHeight)))
	for i := range c.Boxes {
		if box := &c.Boxes[i]; box.row == row {
			if area, _ := c.Area(box); x >= area.X && x < area.X+area.Width+1 {
				return box
			}
		}
	}
	return nil
}

// path returns the functions that lead to a box.
func (c *Chart) path(box *CallBox) (path view.Path) {
	for _, function := range c.Lanes[box.lane].Sequence.Functions(box.Call, nil) {
		path.Functions = append(path.Functions, view.FunctionOf(c.Collection, function))
	}
	return path
}
