// Package paint lays a call tree out as a flamegraph, and draws it without any window.
//
// To start, get a [Scene]: from the Scene method of a query.Answer, or from [Lay] for a
// flame.Graph of your own. [Painter.Draw] then draws it with a [Pen], which for pixels is the
// painter's own [Surface]. [Scene.At] finds the box under a pointer, and [Scene.Describe]
// gives its tooltip.
package paint

import (
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/view"
)

// RowHeight is the height of a box. Lengths are in units, which are pixels at scale 1.
const RowHeight = 19

// Viewport is the room for a flamegraph. Without a height it is as tall as its boxes need.
type Viewport struct{ Width, Height float64 }

// A Caption is what a scene shows beside its boxes' sizes: the title, the unit and what is highlighted.
type Caption struct {
	// Title is written on the root bar.
	Title string
	Unit  string
	// Found says, by function id, whether it matches the search. It is nil without a search.
	Found []bool
	// Diff is nil outside a comparison.
	Diff *compare.Diff
	// Chosen is the selected function, whose boxes are all marked.
	Chosen model.FunctionID
}

// Box is one rectangle of the flamegraph.
type Box struct {
	flame.Figures
	X, Width float64
	// Function is 0 for the root bar, and for siblings that are fused because each is too narrow.
	Function model.FunctionID

	fused    int32 // how many narrow siblings it stands for
	level    int32 // 0 for the root bar, and below 0 for the callers in a sandwich
	parent   int32
	ancestor bool // it only leads to the zoomed box
}

// Scene is a laid-out flamegraph. It never changes.
type Scene struct {
	Caption
	Viewport
	// Boxes has the root bar first.
	Boxes []Box
	// Selected is nil if the selected frame has no box.
	Selected *Box
	// ZoomAbsent is set if the zoomed frame is not in the tree.
	ZoomAbsent bool
	// Cut is set if the stacks go deeper than was laid out.
	Cut bool
	// Noun is what a frame stands for, if that is no function.
	Noun string
	// Note, unless nil, says what the source has to say about a frame.
	Note func(view.Path) string

	collection *model.Collection
	scale      flame.Scale
	state      view.State
	// highest and deepest are the outermost levels that have a box.
	highest, deepest int
	// top is the level in the first row, and unscrolledTop is that level before any scrolling.
	top, unscrolledTop int
}

// rows returns how many whole rows fit in the viewport.
func (s *Scene) rows() int { return max(2, int(s.Height/RowHeight)) }

// y returns the upper edge of a box, and whether it is in view. Outside a sandwich the
// root bar never scrolls away, so that there is always a way out of a zoom.
func (s *Scene) y(box *Box) (y float64, visible bool) {
	row := int(box.level) - s.top
	if s.state.View != view.Sandwich && row <= 0 {
		row = 0
		if box.level != 0 {
			return 0, false
		}
	}
	y = float64(row) * RowHeight
	if s.state.Flame {
		y = s.Height - y - RowHeight
	}
	return y, row >= 0 && row <= s.rows() && y < s.Height && y > -RowHeight
}

// At returns the box at a point, or nil.
func (s *Scene) At(x, y float64) *Box {
	for i := range s.Boxes {
		box := &s.Boxes[i]
		if top, visible := s.y(box); visible && y >= top && y < top+RowHeight && (i == 0 || x >= box.X && x < box.X+box.Width) {
			return box
		}
	}
	return nil
}

// Path returns the functions that lead to a box. Fused siblings stand for their parent.
func (s *Scene) Path(box *Box) view.Path {
	var path view.Path
	for ; box.level != 0; box = &s.Boxes[box.parent] {
		if box.Function != 0 {
			path.Functions = append(path.Functions, view.FunctionOf(s.collection, box.Function))
			path.Callers = box.level < 0
		}
	}
	slices.Reverse(path.Functions)
	return path
}

func (s *Scene) clampTop(top int) int {
	return max(min(s.highest, s.unscrolledTop), min(top, max(s.unscrolledTop, s.deepest+1-s.rows())))
}

// Scrolled returns the state's Scroll once the picture has moved up by some rows.
func (s *Scene) Scrolled(rows int) int {
	if s.state.Flame {
		rows = -rows
	}
	return s.clampTop(s.top+rows) - s.unscrolledTop
}

// Extent returns which part of all rows is in view, as fractions from the top, and how many rows there are.
func (s *Scene) Extent() (from, to float64, rows int) {
	first := min(s.highest, s.top)
	all := math.Max(float64(s.deepest+1-first), float64(s.top+s.rows()-first))
	from, to = float64(s.top-first)/all, float64(s.top+s.rows()-first)/all
	if s.state.Flame {
		from, to = 1-to, 1-from
	}
	return from, to, int(all)
}

// Revealing returns the least change of Scroll that brings the end of a path into view.
func (s *Scene) Revealing(path view.Path) int {
	level := len(path.Functions)
	if path.Callers {
		level = -level
	}
	return max(min(s.top, level-1), level+2-s.rows(), min(s.highest, s.unscrolledTop)) - s.unscrolledTop
}
