package paint

import (
	"cmp"
	"slices"

	"flamebook/model/flame"
	"flamebook/model/view"
)

// A Half is the graph on one side of the root bar: the callees, or in a sandwich the callers.
type Half struct {
	Graph *flame.Graph
	// Order, if set, is another graph whose order of siblings this one follows.
	Order *flame.Graph
	// Span is the weight that fills the width. With 0, the zoomed box does.
	Span float64
}

// Subject is what a scene is laid out from. Above has a graph only in a sandwich.
type Subject struct {
	Caption
	Below, Above Half
	State        view.State
}

const (
	minBoxWidth = 1.5
	// spareBoxes is how many boxes out of view are laid out to find how far one can scroll.
	spareBoxes = 25_000
	// maxPictureRows bounds, in rows, a picture that has no height of its own.
	maxPictureRows = 500
)

// Lay places the boxes that are wide enough to see.
func Lay(subject Subject, port Viewport) *Scene {
	g, state := subject.Below.Graph, subject.State
	s := &Scene{Caption: subject.Caption, Viewport: port, collection: g.Collection(), scale: g.Scale, state: state}
	s.Boxes = append(make([]Box, 0, 1024), Box{Figures: g.Root(), Width: port.Width})
	if span := subject.Below.Span; span > 0 && len(state.Zoom.Functions) == 0 {
		s.Boxes[0].Width *= min(1, g.Root().Weight/span)
	}
	l := layout{Scene: s, selectedBox: -1, rowsNeeded: s.rows() + max(state.Scroll, -state.Scroll), maxRows: 1 << 30}
	if port.Height == 0 {
		l.rowsNeeded, l.maxRows = maxPictureRows, maxPictureRows
	}
	s.deepest = l.layHalf(subject.Below, 1)
	if subject.Above.Graph != nil {
		s.highest = -l.layHalf(subject.Above, -1)
		// While stepping, the root bar must not move with each entry's depth.
		s.unscrolledTop = -s.rows() / 2
		if subject.Above.Order == nil {
			s.unscrolledTop = max(s.highest, min(s.unscrolledTop, s.deepest+1-s.rows()))
		}
	}
	s.top = s.clampTop(s.unscrolledTop + state.Scroll)
	if port.Height == 0 {
		s.top, s.Height = s.highest, float64(s.deepest+1-s.highest)*RowHeight
	}
	if l.selectedBox >= 0 {
		s.Selected = &s.Boxes[l.selectedBox]
	}
	return s
}

type layout struct {
	*Scene
	Half
	direction           int32
	widthPerWeight      float64
	rowsNeeded, maxRows int
	selectedNode        flame.Node
	selectedBox         int // its position in Boxes, or -1
	next, children      []placed
}

// placed is a box that is laid out, while its children are not yet.
type placed struct {
	box         int32
	node, order flame.Node
	// x is its left edge before it is clipped to the viewport.
	x float64
}

// layHalf places the callees (direction 1) or the callers (-1) row by row, and returns the number of rows.
func (l *layout) layHalf(half Half, direction int32) (depth int) {
	l.Half, l.direction, l.selectedNode = half, direction, flame.NoNode
	if path := l.state.Selected; path.Callers == (direction < 0) && !path.Anywhere && len(path.Functions) > 0 {
		if nodes := half.Graph.Follow(path); len(nodes) > len(path.Functions) {
			l.selectedNode = nodes[len(nodes)-1]
		}
	}
	var zoom view.Path
	if l.state.Zoom.Callers == (direction < 0) {
		zoom = l.state.Zoom
	}
	start, depth := l.descend(zoom)
	if depth < len(zoom.Functions) {
		l.ZoomAbsent = true
		return depth
	}
	spare := spareBoxes
	for row := []placed{start}; len(row) > 0; row, l.next = l.next, row[:0] {
		l.next = l.next[:0]
		if spare < 0 || depth >= l.maxRows {
			l.Cut = true
			break
		}
		before := len(l.Boxes)
		for _, parent := range row {
			l.addChildren(parent)
		}
		if len(l.Boxes) > before {
			depth++
		}
		if depth > l.rowsNeeded {
			spare -= len(l.next) - 1
		}
	}
	return depth
}

// descend adds the boxes from the root to the zoomed one, as far as they exist.
func (l *layout) descend(zoom view.Path) (at placed, depth int) {
	if l.Order == nil {
		at.order = flame.NoNode
	}
	nodes := l.Graph.Follow(zoom)
	for _, node := range nodes[1:] {
		at = l.add(at.box, placed{node: node, order: l.orderOf(at.order, node)}, 0, l.Width)
		l.Boxes[at.box].ancestor = true
	}
	weight := l.Graph.Figures(at.node).Weight
	magnifiedWidth := l.Width / l.state.Magnified.Width()
	l.widthPerWeight, at.x = flame.Share(magnifiedWidth, max(l.Span, weight)), 0-max(0, l.state.Magnified.Left)*magnifiedWidth
	if zoomed := &l.Boxes[at.box]; at.box != 0 && len(nodes) > len(zoom.Functions) {
		zoomed.ancestor = false
		zoomed.X, zoomed.Width = l.clip(at.x, weight*l.widthPerWeight)
	}
	return at, len(nodes) - 1
}

// clip leaves a negative width of what is out of view.
func (l *layout) clip(x, width float64) (left, inView float64) {
	if l.state.Magnified == (view.Part{}) {
		return x, width
	}
	return max(0, x), min(l.Width, x+width) - max(0, x)
}

func (l *layout) orderOf(parentOrder, node flame.Node) flame.Node {
	if parentOrder == flame.NoNode {
		return flame.NoNode
	}
	return l.Order.Child(parentOrder, l.Graph.Function(node))
}

func (l *layout) add(parent int32, child placed, x, width float64) placed {
	if child.node == l.selectedNode {
		l.selectedBox = len(l.Boxes)
	}
	child.box = int32(len(l.Boxes))
	l.Boxes = append(l.Boxes, Box{
		Figures: l.Graph.Figures(child.node), X: x, Width: width, Function: l.Graph.Function(child.node),
		level: l.Boxes[parent].level + l.direction, parent: parent,
	})
	return child
}

func (l *layout) addChildren(parent placed) {
	l.children = l.children[:0]
	// Children that are too narrow to see come last, unless they follow another order. Unless an
	// edge of the view cuts through them, they are then all one box.
	least := 0.0
	if parent.order == flame.NoNode && l.state.Magnified == (view.Part{}) {
		least = minBoxWidth / 2 / l.widthPerWeight
	}
	first, end, others, othersSum := l.Graph.WideChildren(parent.node, least)
	for child := first; child < end; child++ {
		l.children = append(l.children, placed{node: child, order: l.orderOf(parent.order, child)})
	}
	if parent.order != flame.NoNode && len(l.children) > 1 {
		// As unsigned, a child that the order lacks comes last.
		slices.SortStableFunc(l.children, func(a, b placed) int { return cmp.Compare(uint32(a.order), uint32(b.order)) })
	}
	x := parent.x
	narrow := Box{X: max(0, x), level: l.Boxes[parent.box].level + l.direction, parent: parent.box}
	flush := func() {
		if narrow.Width >= minBoxWidth {
			l.Boxes = append(l.Boxes, narrow)
		}
		narrow = Box{level: narrow.level, parent: narrow.parent}
	}
	for _, child := range l.children {
		figures := l.Graph.Figures(child.node)
		width := figures.Weight * l.widthPerWeight
		switch left, inView := l.clip(x, width); {
		case inView <= 0 && width > 0:
		case width >= minBoxWidth:
			flush()
			child.x = x
			l.next, narrow.X = append(l.next, l.add(parent.box, child, left, inView)), left+inView
		default:
			narrow.fuse(1, figures, inView)
		}
		x += width
	}
	if others > 0 {
		narrow.fuse(others, othersSum, othersSum.Weight*l.widthPerWeight)
	}
	flush()
}

func (b *Box) fuse(count int, figures flame.Figures, width float64) {
	b.fused += int32(count)
	b.Width += width
	b.Weight += figures.Weight
	b.Total += figures.Total
	b.BaseTotal += figures.BaseTotal
}
