package flame

import (
	"math"
	"slices"
	"sync"

	"flamebook/model"
)

// An outline is a collection's paths in the order of a walk through them, so that each is followed
// by all that it calls. With running sums in that order, any total is the difference of two. That
// spares a tree its nodes, and pays for the outline where trees follow each other as a time window moves.
type outline struct {
	paths  []outlinePath // by rank in the walk
	rankOf []uint32      // by stack
}

type outlinePath struct {
	end        uint32 // the rank after its last callee
	firstDepth uint32 // see firstDepths
	function   model.FunctionID
}

func newOutline(c *model.Collection, firstDepths []uint32) *outline {
	sizes := c.Sizes()
	// Each path first has the size of its subtree here, and then the rank that its next callee gets.
	next, ranks := make([]uint32, sizes.Paths), make([]uint32, sizes.Paths)
	for id := sizes.Paths - 1; id > 0; id-- {
		parent, _ := c.Path(model.PathID(id))
		next[id]++
		next[parent] += next[id]
	}
	o := &outline{make([]outlinePath, sizes.Paths), make([]uint32, sizes.Stacks)}
	next[0], o.paths[0].end = 1, uint32(sizes.Paths)
	for id := 1; id < sizes.Paths; id++ {
		parent, function := c.Path(model.PathID(id))
		rank := next[parent]
		next[parent] += next[id]
		ranks[id], next[id] = rank, rank+1
		o.paths[rank] = outlinePath{next[parent], firstDepths[id], function}
	}
	for stack := range o.rankOf {
		o.rankOf[stack] = ranks[c.PathOf(model.StackID(stack))]
	}
	return o
}

// outlined is a tree's values as running sums over an outline.
type outlined struct {
	*outline
	before []int64 // by rank, and one more
	// withNodes makes the same tree in full, for all but its top-down graph and its functions.
	withNodes func() *Tree
}

// From one stack for this many of the collection's paths, running sums over all of them cost less than nodes.
const outlineFrom = 64

// suitsOutline reports whether a tree can do without nodes. Negative values would hide weight in the sums.
func (f *Filter) suitsOutline(in Input) bool {
	sum := in.Shown.Sum
	return sum.Windowed && in.Base.Sum == nil && !f.reshapes() && len(sum.Stacks)*outlineFrom > f.collection.Sizes().Paths &&
		!slices.ContainsFunc(sum.Values, func(value int64) bool { return value < 0 })
}

func (f *Filter) reshapes() bool { return f.roots != nil || f.hidden != nil || f.collapse }

func (f *Filter) outlinedTree(in Input) *Tree {
	o, sum := f.outline(), in.Shown.Sum
	before := make([]int64, len(o.paths)+1)
	for i, stack := range sum.Stacks {
		if f.Keeps(stack) {
			before[o.rankOf[stack]+1] += sum.Values[i]
		}
	}
	var total int64
	for rank, self := range before {
		total += self
		before[rank] = total
	}
	t := &Tree{Scale: Scale{per: in.Shown.per()}, collection: f.collection}
	t.Kept, t.factor = float64(total)/float64(t.per), 1/float64(t.per)
	t.Whole = f.unfiltered(in.Shown, t.Kept)
	t.outlined = &outlined{o, before, sync.OnceValue(func() *Tree {
		unwindowed := *sum
		unwindowed.Windowed = false
		return f.Tree(Input{Shown: Side{&unwindowed, in.Shown.Rows}})
	})}
	return t
}

// withNodes returns the tree in the form that has nodes.
func (t *Tree) withNodes() *Tree {
	if t.outlined != nil {
		return t.outlined.withNodes()
	}
	return t
}

func (o *outlined) figures(rank uint32, factor float64) Figures {
	total := o.before[o.paths[rank].end] - o.before[rank]
	return Figures{Total: total, Self: o.before[rank+1] - o.before[rank], Weight: float64(total) * factor}
}

func (g *Graph) addOutlinedCallees(n Node) {
	o, caller := g.outlined, g.boxes[n].from
	for rank := caller + 1; rank < o.paths[caller].end; rank = o.paths[rank].end {
		if figures := o.figures(rank, g.factor); figures.Total > 0 {
			g.boxes = append(g.boxes, graphNode{Figures: figures, function: o.paths[rank].function, parent: n, from: rank})
		}
	}
}

func (t *Tree) outlinedFunctions() []Function {
	type sums struct {
		values
		depth uint32 // less one, so that 0 for none becomes the greatest
	}
	o := t.outlined
	all := slices.Repeat([]sums{{depth: math.MaxUint32}}, t.collection.Sizes().Functions)
	for rank := 1; rank < len(o.paths); rank++ {
		path, start := o.paths[rank], o.before[rank]
		total, depth := o.before[path.end]-start, path.firstDepth-1
		// Which paths have samples cannot be predicted, so only a long stretch without any is worth a jump.
		const long = 8
		if int(path.end)-rank > long && total == 0 {
			rank = int(path.end) - 1
			continue
		}
		if path.firstDepth == 0 {
			total = 0
		}
		if total == 0 {
			depth = math.MaxUint32
		}
		sum := &all[path.function]
		sum.self, sum.total, sum.depth = sum.self+o.before[rank+1]-start, sum.total+total, min(sum.depth, depth)
	}
	found := make([]Function, 0, len(all))
	for id, sum := range all {
		if sum.total > 0 {
			found = append(found, Function{model.FunctionID(id), Figures{Total: sum.total, Self: sum.self, Weight: float64(sum.total) * t.factor}, int(sum.depth) + 1})
		}
	}
	return found
}
