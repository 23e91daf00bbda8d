package paint

import "sort"

// laneRows says where a lane lies among the rows that scroll.
//
// One rare deep stack must not push the other threads out of sight. So where lanes are stacked, each
// has only the rows whose calls together could hold a name at this zoom. The state's Scroll counts all
// rows, so that the same lane stays at the top while rows come and go.
type laneRows struct {
	// start is the row of the heading, if there is one, and first that of the first boxes.
	start, first, depth int
	// scroll is the Scroll that has start at the top.
	scroll int
}

func (c *Chart) stacked() bool { return len(c.Lanes) > 1 }

func (c *Chart) placeLanes() {
	least, scroll := int64(minLabelWidth*float64(c.Axis.Range.Length())/c.Width), 0
	c.placed = make([]laneRows, len(c.Lanes))
	for i, lane := range c.Lanes {
		rows := laneRows{start: c.allRows, first: c.allRows, depth: lane.Sequence.Depth(), scroll: scroll}
		if c.stacked() {
			rows.first++
		}
		switch {
		case !c.folds: // a picture cannot pan
			rows.depth = lane.Sequence.DepthBetween(c.Axis.Range.From, c.Axis.Range.Until)
		case c.stacked():
			rows.depth = max(1, lane.Sequence.DepthLasting(least))
		}
		if c.isSelectedIn(lane) {
			rows.depth = max(rows.depth, min(lane.Sequence.Depth(), len(c.State.Selected.Functions)))
		}
		c.placed[i], c.allRows = rows, rows.first+rows.depth
		scroll += rows.first - rows.start + lane.Sequence.Depth()
	}
}

func (c *Chart) isSelectedIn(lane ChartLane) bool {
	return lane.Entry == c.State.Call.Entry && lane.Lane == c.State.Call.Lane && !c.State.Selected.Anywhere
}

// rows returns how many whole rows fit under the axis.
func (c *Chart) rows() int { return max(1, int(c.Height/RowHeight)-fixedRows) }

func (c *Chart) clampTop(top int) int { return max(0, min(top, c.allRows-c.rows())) }

// topFor returns the row that a Scroll has at the top.
func (c *Chart) topFor(scroll int) int {
	at := sort.Search(len(c.placed), func(i int) bool { return c.placed[i].scroll > scroll }) - 1
	if at < 0 {
		return 0
	}
	lane := c.placed[at]
	return c.clampTop(lane.start + min(scroll-lane.scroll, lane.first-lane.start+lane.depth-1))
}

// scrollFor is the inverse of topFor.
func (c *Chart) scrollFor(top int) int {
	top = c.clampTop(top)
	at := sort.Search(len(c.placed), func(i int) bool { return c.placed[i].start > top }) - 1
	if at < 0 {
		return 0
	}
	return c.placed[at].scroll + top - c.placed[at].start
}

func (c *Chart) rowInView(row int) bool {
	underHeading := row == c.top && c.stacked()
	return row >= c.top && !underHeading && float64(row-c.top+fixedRows)*RowHeight < c.Height
}

// Scrolled returns the state's Scroll once the picture has moved up by some rows.
func (c *Chart) Scrolled(rows int) int { return c.scrollFor(c.top + rows) }

// Extent returns which part of all rows is in view, as fractions from the top, and how many rows there are.
func (c *Chart) Extent() (from, to float64, rows int) {
	rows = max(c.allRows, c.rows())
	return float64(c.top) / float64(rows), float64(c.top+c.rows()) / float64(rows), rows
}
