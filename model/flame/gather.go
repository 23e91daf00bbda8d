package flame

import (
	"context"
	"iter"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/intern"
)

// Input is what a tree is made from: one side, or the two of a comparison.
type Input struct {
	Shown Side
	// Base has no Sum outside a comparison.
	Base Side
	// Shares makes both sides equally wide.
	Shares bool
}

// Tree returns the call tree of the stacks that pass. In a sandwich that is the lower half.
func (f *Filter) Tree(in Input) *Tree {
	tree, _ := f.TreeContext(context.Background(), in) // it fails only if cancelled
	return tree
}

// TreeContext is Tree that can be cancelled.
func (f *Filter) TreeContext(ctx context.Context, in Input) (*Tree, error) {
	if f.suitsOutline(in) {
		return f.outlinedTree(in), nil
	}
	return f.gather(ctx, in, false)
}

// Callers returns the stacks that lead to the pivot. Read bottom up, they are the upper
// half of the sandwich.
func (f *Filter) Callers(in Input) *Tree {
	tree, _ := f.CallersContext(context.Background(), in) // it fails only if cancelled
	return tree
}

// CallersContext is Callers that can be cancelled.
func (f *Filter) CallersContext(ctx context.Context, in Input) (*Tree, error) {
	return f.gather(ctx, in, true)
}

// gatherer copies the needed part of the collection's prefix tree into a small one, so
// that the cost of a tree follows its own size.
type gatherer struct {
	*Filter
	ctx     context.Context
	callers bool
	cuts    model.FrameSet
	nodes   []treeNode
	// Without cut or hidden frames, the collection's paths are already merged by function.
	// Otherwise its stacks are walked, and merged is where they meet again.
	byPath bool
	paths  []model.PathID // by node
	merged intern.Tree

	slots   []uint32 // by path or stack: its node, plus one
	touched []uint32
}

func (f *Filter) gather(ctx context.Context, in Input, callers bool) (*Tree, error) {
	g := gatherer{Filter: f, ctx: ctx, callers: callers, cuts: f.roots}
	if callers {
		g.cuts = f.from
	}
	g.byPath = g.cuts == nil && f.hidden == nil && !f.collapse
	sizes := f.collection.Sizes()
	g.slots = intern.TakeSlots(sizes.Stacks)
	if guess := nodesForEachStack * len(in.Shown.Sum.Stacks); g.byPath && guess*sweepFrom > sizes.Paths {
		g.sweep(in.Shown.Sum, in.Base.Sum)
	} else {
		g.reserve(min(guess, sizes.Paths) + 1)
	}
	t := &Tree{Scale: Scale{per: in.Shown.per()}, collection: f.collection}

	g.add(in.Shown.Sum, func(node uint32, value int64) { g.nodes[node].self += value })
	if in.Base.Sum != nil {
		grown := func() []values { return append(t.base, make([]values, len(g.nodes)-len(t.base))...) }
		g.add(in.Base.Sum, func(node uint32, value int64) {
			t.base = grown()
			t.base[node].self += value
		})
		t.base, t.basePer = grown(), in.Base.per()
	}
	for _, id := range g.touched {
		g.slots[id] = 0
	}
	intern.ReturnSlots(g.slots)
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	t.nodes, t.paths, t.firstDepths = g.nodes, g.paths, f.firstDepths
	t.weigh(f, in)
	t.finish()
	return t, nil
}

// nodesForEachStack is a first guess at a tree's size, from real profiles.
const nodesForEachStack = 8

// From one in this many of the collection's paths, passing over all of them costs less than
// climbing from each stack.
const sweepFrom = 4

func (g *gatherer) reserve(room int) {
	g.nodes, g.touched = make([]treeNode, 1, room), make([]uint32, 0, room)
	if g.byPath {
		g.paths = make([]model.PathID, 1, room)
	}
}

// sweep makes the nodes of all the sums' paths at once, in the collection's own order.
// Its loops do not branch on which paths are needed, since that cannot be predicted.
func (g *gatherer) sweep(sums ...*model.Sum) {
	needed := g.slots[:g.collection.Sizes().Paths]
	for _, sum := range sums {
		for stack := range g.passing(sum) {
			needed[g.collection.PathOf(stack)] = 1
		}
	}
	count := uint32(1)
	for id := len(needed) - 1; id > 0; id-- {
		parent, _ := g.collection.Path(model.PathID(id))
		needed[parent] |= needed[id]
		count += needed[id]
	}
	paths := make([]model.PathID, count+1)
	for id, next := 1, uint32(1); id < len(needed); id++ {
		paths[next] = model.PathID(id)
		next += needed[id]
	}
	g.paths, g.nodes, g.touched, g.slots[0] = paths[:count], make([]treeNode, count), make([]uint32, count), 1
	for node := uint32(1); node < count; node++ {
		parent, function := g.collection.Path(paths[node])
		g.nodes[node].parent, g.nodes[node].function = g.slots[parent]-1, function
		g.slots[paths[node]], g.touched[node] = node+1, uint32(paths[node])
	}
}

// stacksBetweenChecks is how often a long loop looks whether it was cancelled.
const stacksBetweenChecks = 4096

// passing yields the stacks that go into the tree, with their values. A nil sum has none.
// It ends early if the work is cancelled.
func (g *gatherer) passing(sum *model.Sum) iter.Seq2[model.StackID, int64] {
	return func(yield func(model.StackID, int64) bool) {
		for i := 0; sum != nil && i < len(sum.Stacks); i++ {
			if i%stacksBetweenChecks == 0 && g.ctx.Err() != nil {
				return
			}
			stack := sum.Stacks[i]
			if sum.Values[i] == 0 || !g.Keeps(stack) {
				continue
			}
			if g.callers {
				stack = g.atPivot(stack)
			}
			if !yield(stack, sum.Values[i]) {
				return
			}
		}
	}
}

func (g *gatherer) add(sum *model.Sum, credit func(node uint32, value int64)) {
	for stack, value := range g.passing(sum) {
		if g.byPath {
			credit(g.pathNode(g.collection.PathOf(stack)), value)
		} else {
			credit(g.stackNode(stack), value)
		}
	}
}

func (g *gatherer) pathNode(path model.PathID) (node uint32) {
	known := len(g.touched)
	for ; path != 0 && g.slots[path] == 0; path, _ = g.collection.Path(path) {
		g.touched = append(g.touched, uint32(path))
	}
	if path != 0 {
		node = g.slots[path] - 1
	}
	for _, id := range slices.Backward(g.touched[known:]) {
		_, function := g.collection.Path(model.PathID(id))
		g.nodes, g.paths = append(g.nodes, treeNode{parent: node, function: function}), append(g.paths, model.PathID(id))
		node = uint32(len(g.nodes) - 1)
		g.slots[id] = node + 1
	}
	return node
}

func (g *gatherer) stackNode(stack model.StackID) (node uint32) {
	known := len(g.touched)
	for stack != 0 && g.slots[stack] == 0 {
		g.touched = append(g.touched, uint32(stack))
		callers, frame := g.collection.Stack(stack)
		stack = callers
		if g.cuts != nil && g.cuts[frame] {
			stack = 0
		}
	}
	if stack != 0 {
		node = g.slots[stack] - 1
	}
	for _, id := range slices.Backward(g.touched[known:]) {
		_, frame := g.collection.Stack(model.StackID(id))
		function := g.collection.FunctionOf(frame)
		if (g.hidden == nil || !g.hidden[frame]) && (!g.collapse || g.nodes[node].function != function) {
			child, added := g.merged.Child(node, uint32(function))
			if added {
				g.nodes = append(g.nodes, treeNode{parent: node, function: function})
			}
			node = child
		}
		g.slots[id] = node + 1
	}
	return node
}
