package flame

import (
	"cmp"
	"slices"

	"flamebook/model"
	"flamebook/model/view"
)

// Graph is a tree as the flamegraph reads it, top down or bottom up. It grows only where
// it is looked at, so one goroutine at a time may use it.
type Graph struct {
	*Tree
	boxes []graphNode
	// trails is nil for a top-down graph. Each node of a bottom-up one owns a range of it.
	trails     []trail
	scratch    []trail
	childIndex map[Node]map[model.FunctionID]Node // only of nodes with many children
	crowds     map[Node]*crowd
	bottomUp   bool
}

// Node is a box of a graph. The children of a node have consecutive numbers, widest first.
type Node int32

// Root is the node that holds all others, and NoNode stands for one that is absent.
const (
	Root   Node = 0
	NoNode Node = -1
)

type graphNode struct {
	Figures
	function   model.FunctionID
	parent     Node
	first, end Node   // its children; first is 0 until they are known
	from, to   uint32 // its node in the tree, or its range of trails
}

// TopDown returns the graph that begins with the outermost callers.
func (t *Tree) TopDown() *Graph {
	const room = 4096
	boxes := make([]graphNode, 0, min(cmp.Or(len(t.nodes), room), room))
	return &Graph{Tree: t, boxes: append(boxes, graphNode{Figures: t.Root(), parent: NoNode}), crowds: map[Node]*crowd{}}
}

// Collection returns the collection whose functions the graph names.
func (g *Graph) Collection() *model.Collection { return g.collection }

// Size counts the nodes that were looked at so far.
func (g *Graph) Size() int { return len(g.boxes) }

// Figures returns a node's values.
func (g *Graph) Figures(n Node) Figures { return g.boxes[n].Figures }

// Function returns a node's function, which is 0 for the root.
func (g *Graph) Function(n Node) model.FunctionID { return g.boxes[n].function }

// Children returns the half-open range of a node's children.
func (g *Graph) Children(n Node) (first, end Node) {
	first, end = g.anyChildren(n)
	if end-first >= crowdFrom {
		g.sortDownTo(n, 0)
	}
	return first, end
}

// anyChildren is Children, but leaves a crowd as it is.
func (g *Graph) anyChildren(n Node) (first, end Node) {
	if g.boxes[n].first == 0 {
		g.expand(n)
	}
	return g.boxes[n].first, g.boxes[n].end
}

func (g *Graph) expand(n Node) {
	first := len(g.boxes)
	switch {
	case g.bottomUp:
		g.addCallers(n)
	case g.outlined != nil:
		g.addOutlinedCallees(n)
	default:
		for id := g.nodes[g.boxes[n].from].firstChild; id != 0; id = g.nodes[id].nextSibling {
			if node := &g.nodes[id]; node.weight > 0 {
				g.boxes = append(g.boxes, graphNode{Figures: g.figures(id), function: node.function, parent: n, from: id})
			}
		}
	}
	if children := g.boxes[first:]; len(children) >= crowdFrom {
		g.crowds[n] = newCrowd(children, Node(first))
	} else if len(children) > 1 {
		slices.SortFunc(children, func(a, b graphNode) int {
			return widerFirst(g.collection, a.Weight, b.Weight, a.function, b.function)
		})
	}
	g.boxes[n].first, g.boxes[n].end = Node(first), Node(len(g.boxes))
}

// Child returns a node's child in the given function, or NoNode.
func (g *Graph) Child(n Node, function model.FunctionID) Node {
	const few = 32
	first, end := g.Children(n)
	for child := first; child < min(end, first+few); child++ {
		if g.boxes[child].function == function {
			return child
		}
	}
	if end-first <= few {
		return NoNode
	}
	if g.childIndex == nil {
		g.childIndex = map[Node]map[model.FunctionID]Node{}
	}
	if g.childIndex[n] == nil {
		g.childIndex[n] = make(map[model.FunctionID]Node, end-first)
		for child := first; child < end; child++ {
			g.childIndex[n][g.boxes[child].function] = child
		}
	}
	if child, found := g.childIndex[n][function]; found {
		return child
	}
	return NoNode
}

// Follow returns the nodes along a path, the root first, for as far as the graph has them.
func (g *Graph) Follow(path view.Path) []Node {
	nodes := []Node{Root}
	for _, function := range path.Functions {
		child := g.childNamed(nodes[len(nodes)-1], function)
		if child == NoNode {
			break
		}
		nodes = append(nodes, child)
	}
	return nodes
}

func (g *Graph) childNamed(n Node, function view.Function) Node {
	for child, end := g.anyChildren(n); child < end; child++ {
		if !g.collection.HasName(g.boxes[child].function, function.Name, function.Qualifier) {
			continue
		}
		if c := g.crowds[n]; c != nil && child >= c.sorted {
			g.sortDownTo(n, g.boxes[child].Weight)
			return g.childNamed(n, function)
		}
		return child
	}
	return NoNode
}

// Path returns the functions that lead to a node.
func (g *Graph) Path(n Node) view.Path {
	var path view.Path
	for ; n != Root; n = g.boxes[n].parent {
		path.Functions = append(path.Functions, view.FunctionOf(g.collection, g.boxes[n].function))
	}
	slices.Reverse(path.Functions)
	return path
}
