package flame

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/intern"
)

// Function is a function's figures over a whole tree. A stack counts once in its total,
// however often the function recurs in it.
type Function struct {
	ID model.FunctionID
	Figures
	// Depth is how near to the root it comes, from 1.
	Depth int
}

// Functions returns every function of the tree, in no order.
func (t *Tree) Functions() []Function {
	if t.outlined != nil {
		return t.outlinedFunctions()
	}
	if t.paths == nil {
		return t.outermost(nil, func(node *treeNode) model.FunctionID { return node.function })
	}
	depths, functions := t.firstDepths(), t.collection.Sizes().Functions
	found, slots := make([]Function, 0, min(len(t.nodes)/2, functions)), intern.TakeSlots(functions)
	for id := 1; id < len(t.nodes); id++ {
		node, depth := &t.nodes[id], depths[t.paths[id]]
		if node.weight == 0 {
			continue
		}
		if slots[node.function] == 0 {
			found = append(found, Function{ID: node.function, Depth: math.MaxInt})
			slots[node.function] = uint32(len(found))
		}
		found[slots[node.function]-1].add(t.figures(uint32(id)), int(depth), depth > 0)
	}
	releaseSlots(found, slots)
	return found
}

// releaseSlots clears the table of a list's positions, and gives it back to the pool.
func releaseSlots(found []Function, slots []uint32) {
	for i := range found {
		slots[found[i].ID] = 0
	}
	intern.ReturnSlots(slots)
}

// CallersOf returns the functions that call one, with what they spend in it.
func (t *Tree) CallersOf(function model.FunctionID) []Function {
	t = t.withNodes()
	return t.widestFirst(t.outermost(nil, func(node *treeNode) model.FunctionID {
		if node.function != function {
			return 0
		}
		return t.nodes[node.parent].function
	}))
}

// CalleesOf returns the functions that one calls, with what it spends in them.
func (t *Tree) CalleesOf(function model.FunctionID) []Function {
	t = t.withNodes()
	return t.widestFirst(t.outermost(nil, func(node *treeNode) model.FunctionID {
		if t.nodes[node.parent].function != function {
			return 0
		}
		return node.function
	}))
}

// Matching returns the figures of all stacks that have a matching function.
func (t *Tree) Matching(matches func(model.FunctionID) bool) Figures {
	found := t.withNodes().outermost(nil, func(node *treeNode) model.FunctionID {
		if matches(node.function) {
			return 1
		}
		return 0
	})
	if len(found) == 0 {
		return Figures{}
	}
	return found[0].Figures
}

// Beside returns, for each function, the Weight of the stacks that it shares with the given one.
func (t *Tree) Beside(function model.FunctionID) []Function {
	t = t.withNodes()
	inside, weights := make([]bool, len(t.nodes)), make([]float64, len(t.nodes))
	for id := 1; id < len(t.nodes); id++ {
		inside[id] = t.nodes[id].function == function || inside[t.nodes[id].parent]
	}
	for id := uint32(len(t.nodes) - 1); id > 0; id-- {
		if inside[id] {
			weights[id] += t.ownWeight(id)
		}
		weights[t.nodes[id].parent] += weights[id]
	}
	return t.outermost(weights, func(node *treeNode) model.FunctionID { return node.function })
}

// outermost adds up nodes by key, where 0 is none. A node's total counts only if no node
// above it has the same key. Weights, if given, stand in for the nodes' own.
func (t *Tree) outermost(weights []float64, keyOf func(*treeNode) model.FunctionID) []Function {
	slots := intern.TakeSlots(t.collection.Sizes().Functions) // by key: its position in found, plus one
	found := make([]Function, 0, min(len(t.nodes)/2, t.collection.Sizes().Functions))
	var open []uint32 // by position: how many nodes above have that key
	var above []uint32
	for id := t.nodes[0].firstChild; id != 0; {
		figures := t.figures(id)
		if weights != nil {
			figures.Weight = weights[id]
		}
		slot := uint32(0)
		if key := keyOf(&t.nodes[id]); key != 0 && figures.Weight > 0 {
			if slots[key] == 0 {
				found, open = append(found, Function{ID: key, Depth: math.MaxInt}), append(open, 0)
				slots[key] = uint32(len(found))
			}
			slot = slots[key]
			found[slot-1].add(figures, len(above)+1, open[slot-1] == 0)
			open[slot-1]++
		}
		above = append(above, slot)
		if child := t.nodes[id].firstChild; child != 0 && figures.Weight > 0 {
			id = child
			continue
		}
		for ; id != 0; id = t.nodes[id].parent {
			slot, above = above[len(above)-1], above[:len(above)-1]
			if slot != 0 {
				open[slot-1]--
			}
			if next := t.nodes[id].nextSibling; next != 0 {
				id = next
				break
			}
		}
	}
	releaseSlots(found, slots)
	return found
}

func (f *Function) add(node Figures, depth int, outermost bool) {
	f.Self += node.Self
	f.baseSelf += node.baseSelf
	if outermost {
		f.Total += node.Total
		f.BaseTotal += node.BaseTotal
		f.Weight += node.Weight
		f.Depth = min(f.Depth, depth)
	}
}

func (t *Tree) widestFirst(functions []Function) []Function {
	slices.SortFunc(functions, func(a, b Function) int { return widerFirst(t.collection, a.Weight, b.Weight, a.ID, b.ID) })
	return functions
}

// widerFirst breaks ties by name.
func widerFirst(c *model.Collection, x, y float64, a, b model.FunctionID) int {
	if !nearlyEqual(x, y) {
		return cmp.Compare(y, x)
	}
	return c.CompareFunctions(a, b)
}

// nearlyEqual is as equal as weights get, since they are sums of floats.
func nearlyEqual(x, y float64) bool { return math.Abs(x-y) <= 1e-12*x }
