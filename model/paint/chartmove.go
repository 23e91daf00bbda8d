package paint

import (
	"fmt"
	"math"

	"flamebook/model"
	"flamebook/model/view"
)

// Select returns the state in which a box is selected, and its row in view. Of a sketch it selects one call.
func (c *Chart) Select(state view.State, box *CallBox) view.State {
	lane, row := c.Lanes[box.lane], int(box.row)
	state.Scroll = c.scrollFor(max(min(c.top, row-1), row+1-c.rows()))
	return state.SelectCall(c.path(box), view.Call{Entry: lane.Entry, Lane: lane.Lane, At: lane.Sequence.Middle(box.Call)})
}

// ZoomTo returns the state in which a box fills the width, but for a margin.
func (c *Chart) ZoomTo(state view.State, box *CallBox) view.State {
	margin := (box.Until - box.From) / 20
	return state.ShowRange(view.Range{From: box.From - margin, Until: box.Until + margin}, c.Axis.Length)
}

// Reveal is Select that also zooms and pans, if the call would be out of view or too short to notice.
func (c *Chart) Reveal(state view.State, box *CallBox) view.State {
	const comfortable = 60
	shown, length := c.Axis.Range, float64(max(1, box.Until-box.From))
	switch width := shown.Length(); {
	case length*c.Width < shortestCall*float64(width):
		width = int64(length * c.Width / comfortable)
		fallthrough
	case box.From < shown.From || box.From >= shown.Until:
		state = state.ShowRange(view.Range{From: box.From - width/3, Until: box.From - width/3 + width}, c.Axis.Length)
	}
	return c.Select(state, box)
}

// NextMatch returns the next call of a matching function in time, in any lane, or with a direction of
// -1 the one before. It starts from the selected call or the edge of the view, and wraps at the ends.
// Holding has the stacks with such a function. It returns nil if there is no such call.
func (c *Chart) NextMatch(direction int, holding model.StackSet, matches []bool) *CallBox {
	from, wrapped := CallBox{lane: -1}, CallBox{lane: -1}
	from.From = c.Axis.Range.From
	if direction < 0 {
		from.From, wrapped.From = c.Axis.Range.Until, math.MaxInt64
	}
	if c.Selected != nil {
		from = *c.Selected
	}
	if box := c.seekFrom(from, direction, holding, matches); box != nil {
		return box
	}
	return c.seekFrom(wrapped, direction, holding, matches)
}

// seekFrom orders calls that begin together by their lanes.
func (c *Chart) seekFrom(from CallBox, direction int, holding model.StackSet, matches []bool) (nearest *CallBox) {
	for i, lane := range c.Lanes {
		time := from.From
		if (i-int(from.lane))*direction > 0 {
			time -= int64(direction)
		}
		call, found := lane.Sequence.Nearest(time, direction, holding, matches)
		if found && (nearest == nil || (call.From < nearest.From) == (direction > 0)) {
			box := c.box(i, call)
			nearest = &box
		}
	}
	return nearest
}

// Neighbour is Scene.Neighbour for a chart. Without a selection it returns the widest box.
func (c *Chart) Neighbour(across, down int) (found *CallBox) {
	from, highest := c.Selected, 0.0
	if from != nil && down != 0 {
		return c.callAboveOrBelow(down)
	}
	for i := range c.Boxes {
		box := &c.Boxes[i]
		score := float64(box.Until - box.From)
		if from != nil {
			// A sketch may hold the selected call, and is then on neither side of it.
			distance := float64(max(box.From-from.Until, from.From-box.Until))
			if box.row != from.row || distance < 0 || (box.From-from.From)*int64(across) <= 0 {
				continue
			}
			score = 1 / (distance + 1)
		}
		if score > highest {
			found, highest = box, score
		}
	}
	return found
}

// callAboveOrBelow returns the caller or the longest callee, whose row may be out of view.
func (c *Chart) callAboveOrBelow(down int) (found *CallBox) {
	const parts = 200
	from, depth := c.Selected, c.Selected.Depth+down
	if c.State.Flame {
		depth = from.Depth - down
	}
	for part := range parts {
		time := from.From + (from.Until-from.From)/parts*int64(part)
		call, running := c.Lanes[from.lane].Sequence.At(time, depth)
		if running && (found == nil || call.Until-call.From > found.Until-found.From) {
			box := c.box(int(from.lane), call)
			found = &box
		}
	}
	return found
}

// Describe says what a box is, when it ran and what it cost.
func (c *Chart) Describe(box *CallBox) Description {
	d := describeFunction(c.Collection.Function(box.Function))
	if box.Sketch {
		lane := c.Lanes[box.lane]
		call, running := lane.Sequence.At(lane.Sequence.Middle(box.Call), box.Depth)
		if !running || call.Function != box.Function || call.From != box.From || call.Until != box.Until {
			d.Figures = []string{"among calls too short to draw; zoom in to see them"}
			return d
		}
		box = &CallBox{Call: call, lane: box.lane} // it is just one short call
	}
	sequence := c.Lanes[box.lane].Sequence
	whole, inWindow := sequence.Value(box.Call, model.Window{}), sequence.Value(box.Call, c.Window)
	value := c.State.Measure + " " + whole.Human(c.Unit)
	if inWindow != whole {
		value += ", " + inWindow.Human(c.Unit) + " of it in the window"
	}
	length := model.HumanFloat(float64(box.Until-box.From), model.Nanoseconds)
	if !sequence.Timed() {
		length = "about " + length
	}
	d.Figures = []string{value, fmt.Sprintf("from %s for %s", c.Axis.Format(box.From), length)}
	return d
}
