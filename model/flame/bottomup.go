package flame

import (
	"slices"

	"flamebook/model/internal/intern"
)

// trail is one stack on its way from its leaf to the root.
type trail struct{ leaf, at uint32 }

// BottomUp returns the graph that begins with the functions in which stacks end.
//
// The whole of it can be many times the size of the tree. Instead, each node owns the
// trails that pass through it, and sorts them among its children when asked for those.
func (t *Tree) BottomUp() *Graph {
	t = t.withNodes()
	g := t.TopDown()
	g.bottomUp, g.trails = true, make([]trail, 0, len(t.nodes))
	for id := uint32(1); int(id) < len(t.nodes); id++ {
		if t.ownWeight(id) > 0 {
			g.trails = append(g.trails, trail{id, id})
		}
	}
	g.boxes[Root].to = uint32(len(g.trails))
	return g
}

func (g *Graph) addCallers(n Node) {
	first, start := len(g.boxes), g.boxes[n].from
	slots := intern.TakeSlots(g.collection.Sizes().Functions) // by function: its child
	g.scratch = append(g.scratch[:0], g.trails[start:g.boxes[n].to]...)
	g.scratch = slices.DeleteFunc(g.scratch, func(t trail) bool { return t.at == 0 })
	if n == Root { // there may be a million, and append would copy them five times over
		most := min(len(g.scratch), g.collection.Sizes().Functions)
		g.boxes = slices.Grow(g.boxes, most+most/8)
	}
	for _, t := range g.scratch {
		function := g.nodes[t.at].function
		if slots[function] == 0 {
			slots[function] = uint32(len(g.boxes))
			g.boxes = append(g.boxes, graphNode{function: function, parent: n})
		}
		child, leaf := &g.boxes[slots[function]], g.figures(t.leaf)
		child.Total += leaf.Self
		child.BaseTotal += leaf.baseSelf
		child.Weight += g.ownWeight(t.leaf)
		child.to++
	}
	for i := first; i < len(g.boxes); i++ {
		child := &g.boxes[i]
		child.from, child.to, start = start, start, start+child.to
		if n == Root {
			child.Self, child.baseSelf = child.Total, child.BaseTotal
		}
	}
	for _, t := range g.scratch {
		child := &g.boxes[slots[g.nodes[t.at].function]]
		g.trails[child.to] = trail{t.leaf, g.nodes[t.at].parent}
		child.to++
	}
	for i := first; i < len(g.boxes); i++ {
		slots[g.boxes[i].function] = 0
	}
	intern.ReturnSlots(slots)
}
