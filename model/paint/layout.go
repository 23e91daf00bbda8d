package paint

import (
	"cmp"
	"slices"

	"flamebook/model/flame"
	"flamebook/model/view"
)

// Half is one direction from the root bar.
type Half struct {
	Graph *flame.Graph
	// Order, if set, is the graph whose order siblings take.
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
	narrowest = 1.5
	// spareBoxes is how many boxes out of view are laid out to find how far one can scroll.
	spareBoxes = 25_000
	// tallest bounds, in rows, a picture that has no height of its own.
	tallest = 500
)

// Lay places the boxes that are wide enough to see.
func Lay(subject Subject, port Viewport) *Scene {
	g, state := subject.Below.Graph, subject.State
	s := &Scene{Caption: subject.Caption, Viewport: port, collection: g.Collection(), scale: g.Scale, state: state}
	s.Boxes = append(make([]Box, 0, 1024), Box{Figures: g.Root(), Width: port.Width})
	if span := subject.Below.Span; span > 0 && len(state.Zoom.Functions) == 0 {
		s.Boxes[0].Width *= min(1, g.Root().Weight/span)
	}
	l := layout{Scene: s, chosen: -1, needed: s.rows() + max(state.Scroll, -state.Scroll), most: 1 << 30}
	if port.Height == 0 {
		l.needed, l.most = tallest, tallest
	}
	s.deepest = l.half(subject.Below, 1)
	if subject.Above.Graph != nil {
		s.highest = -l.half(subject.Above, -1)
		// While stepping, the root bar must not move with each entry's depth.
		if s.home = -s.rows() / 2; subject.Above.Order == nil {
			s.home = max(s.highest, min(s.home, s.deepest+1-s.rows()))
		}
	}
	if s.top = s.clampTop(s.home + state.Scroll); port.Height == 0 {
		s.top, s.Height = s.highest, float64(s.deepest+1-s.highest)*RowHeight
	}
	if l.chosen >= 0 {
		s.Selected = &s.Boxes[l.chosen]
	}
	return s
}

type layout struct {
	*Scene
	Half
	direction    int32
	perWeight    float64
	needed, most int // rows
	selectedNode flame.Node
	chosen       int // the selected box
	next, kids   []placed
}

// placed is a box whose children are still to come.
type placed struct {
	box         int32
	node, order flame.Node
}

// half returns how many rows it laid out.
func (l *layout) half(half Half, direction int32) (depth int) {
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
		if l.next = l.next[:0]; spare < 0 || depth >= l.most {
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
		if depth > l.needed {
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
	l.perWeight = flame.Share(l.Width, max(l.Span, weight))
	if zoomed := &l.Boxes[at.box]; at.box != 0 && len(nodes) > len(zoom.Functions) {
		zoomed.ancestor, zoomed.Width = false, weight*l.perWeight
	}
	return at, len(nodes) - 1
}

func (l *layout) orderOf(parentOrder, node flame.Node) flame.Node {
	if parentOrder == flame.NoNode {
		return flame.NoNode
	}
	return l.Order.Child(parentOrder, l.Graph.Function(node))
}

func (l *layout) add(parent int32, child placed, x, width float64) placed {
	if child.node == l.selectedNode {
		l.chosen = len(l.Boxes)
	}
	child.box = int32(len(l.Boxes))
	l.Boxes = append(l.Boxes, Box{
		Figures: l.Graph.Figures(child.node), X: x, Width: width, Function: l.Graph.Function(child.node),
		level: l.Boxes[parent].level + l.direction, parent: parent,
	})
	return child
}

func (l *layout) addChildren(parent placed) {
	l.kids = l.kids[:0]
	for child, end := l.Graph.Children(parent.node); child < end; child++ {
		l.kids = append(l.kids, placed{node: child, order: l.orderOf(parent.order, child)})
	}
	if parent.order != flame.NoNode && len(l.kids) > 1 {
		// As unsigned, a child that the order lacks comes last.
		slices.SortStableFunc(l.kids, func(a, b placed) int { return cmp.Compare(uint32(a.order), uint32(b.order)) })
	}
	x := l.Boxes[parent.box].X
	narrow := Box{X: x, level: l.Boxes[parent.box].level + l.direction, parent: parent.box}
	flush := func() {
		if narrow.Width >= narrowest {
			l.Boxes = append(l.Boxes, narrow)
		}
		narrow = Box{level: narrow.level, parent: narrow.parent}
	}
	for _, child := range l.kids {
		figures := l.Graph.Figures(child.node)
		width := figures.Weight * l.perWeight
		if width >= narrowest {
			flush()
			l.next, narrow.X = append(l.next, l.add(parent.box, child, x, width)), x+width
		} else {
			narrow.fuse(figures, width)
		}
		x += width
	}
	flush()
}

func (b *Box) fuse(figures flame.Figures, width float64) {
	b.fused++
	b.Width += width
	b.Weight += figures.Weight
	b.Total += figures.Total
	b.BaseTotal += figures.BaseTotal
}
