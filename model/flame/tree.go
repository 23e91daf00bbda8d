package flame

import (
	"math"
	"slices"

	"flamebook/model"
)

// Side is the stacks that a tree is made from. Their values are divided by Rows.
type Side struct {
	Sum *model.Sum
	// Rows is 1 for a sum, and the number of rows for a mean.
	Rows int
}

func (s Side) per() int64 { return s.Sum.Per * int64(max(s.Rows, 1)) }

// Amount returns a value of the side's sum, or a total of them, as it is shown.
func (s Side) Amount(units int64) model.Amount { return model.Amount{Units: units, Per: s.per()} }

// Figures are the values of a box or a function, in the units of its tree's Scale.
// The base values are 0 outside a comparison.
type Figures struct {
	Total, Self         int64
	BaseTotal, baseSelf int64
	// Weight is the sum of absolute self values beneath, in the measure's base unit.
	// It gives widths and shares. In a comparison it blends both sides.
	Weight float64
}

// Scale gives meaning to a tree's figures.
type Scale struct {
	per, basePer int64 // basePer is 0 outside a comparison
	// Kept and BaseKept are the weights of each side alone. Whole and BaseWhole are the
	// same before frame filters, and what shares are taken of.
	Kept, BaseKept   float64
	Whole, BaseWhole float64
}

// Amount returns a value of the shown side.
func (s Scale) Amount(units int64) model.Amount { return model.Amount{Units: units, Per: s.per} }

// BaseAmount returns a value of the baseline.
func (s Scale) BaseAmount(units int64) model.Amount {
	return model.Amount{Units: units, Per: s.basePer}
}

// Sides returns a total on both sides of a comparison, as means or as percentages.
func (s Scale) Sides(f Figures, shares bool) (base, shown float64) {
	base, shown = s.BaseAmount(f.BaseTotal).Float(), s.Amount(f.Total).Float()
	if shares {
		return 100 * Share(base, s.BaseWhole), 100 * Share(shown, s.Whole)
	}
	return base, shown
}

// Shares returns the parts of the whole, from 0 to 1, that a self value and a total make up on
// the shown side. Values of opposite sign in a total count by their size, as they do in widths.
func (s Scale) Shares(f Figures) (self, total float64) {
	weight := f.Weight
	if s.basePer != 0 {
		weight = math.Abs(s.Amount(f.Total).Float()) // Weight blends both sides
	}
	return Share(math.Abs(s.Amount(f.Self).Float()), s.Whole), Share(weight, s.Whole)
}

// Share divides, and gives 0 for a part of nothing.
func Share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// Tree is a call tree of functions, top down. It never changes.
type Tree struct {
	Scale
	collection *model.Collection
	nodes      []treeNode // the root first, and parents before their children
	base       []values   // nil outside a comparison
	// A node's own weight is its absolute self values times these.
	factor, baseFactor float64
	// paths gives each node its path in the collection, unless a filter has reshaped the stacks.
	paths       []model.PathID
	firstDepths func() []uint32
	// outlined, unless nil, stands in for the nodes.
	outlined *outlined
}

type values struct{ self, total int64 }

type treeNode struct {
	values
	weight                          float64
	function                        model.FunctionID
	parent, firstChild, nextSibling uint32
}

// Root returns the figures of the whole tree.
func (t *Tree) Root() Figures {
	if t.outlined != nil {
		return t.outlined.figures(0, t.factor)
	}
	return t.figures(0)
}

func (t *Tree) figures(id uint32) Figures {
	node := &t.nodes[id]
	f := Figures{Total: node.total, Self: node.self, Weight: node.weight}
	if t.base != nil {
		f.BaseTotal, f.baseSelf = t.base[id].total, t.base[id].self
	}
	return f
}

func (t *Tree) ownWeight(id uint32) float64 {
	weight := math.Abs(float64(t.nodes[id].self)) * t.factor
	if t.base != nil {
		weight += math.Abs(float64(t.base[id].self)) * t.baseFactor
	}
	return weight
}

// weigh sets the scale. In a comparison it lets each side have its say in the widths, which
// keeps a frame visible that only one of them has.
func (t *Tree) weigh(f *Filter, in Input) {
	var shown, base float64
	for id := range t.nodes {
		shown += math.Abs(float64(t.nodes[id].self))
	}
	t.Kept, t.factor = shown/float64(t.per), 1/float64(t.per)
	t.Whole = f.unfiltered(in.Shown, t.Kept)
	if t.base == nil {
		return
	}
	for id := range t.base {
		base += math.Abs(float64(t.base[id].self))
	}
	t.BaseKept = base / float64(t.basePer)
	t.BaseWhole = f.unfiltered(in.Base, t.BaseKept)
	t.factor, t.baseFactor = 0.5/float64(t.per), 0.5/float64(t.basePer)
	if in.Shares {
		t.factor, t.baseFactor = Share(t.factor, t.Whole), Share(t.baseFactor, t.BaseWhole)
	}
}

// unfiltered returns a side's weight without any filter, given what it is with this one.
func (f *Filter) unfiltered(side Side, kept float64) float64 {
	if f.kept == nil && !f.collapse && side.Sum.Subtracted == 0 {
		return kept
	}
	return Whole(f.collection, side)
}

// Whole returns a side's weight before frame filters. For a profile that is itself a
// difference, it is the weight of what was subtracted.
func Whole(c *model.Collection, side Side) float64 {
	if side.Sum.Subtracted != 0 {
		return side.Amount(side.Sum.Subtracted).Float()
	}
	// Only values of both signs can cancel where stacks merge, and then it takes a tree.
	if slices.ContainsFunc(side.Sum.Values, func(value int64) bool { return value < 0 }) {
		return (&Filter{collection: c}).Tree(Input{Shown: side}).Whole
	}
	var total int64
	for _, value := range side.Sum.Values {
		total += value
	}
	return side.Amount(total).Float()
}

// finish adds up totals and links children, in one pass from the leaves.
func (t *Tree) finish() {
	for id := uint32(len(t.nodes) - 1); id > 0; id-- {
		node := &t.nodes[id]
		parent := &t.nodes[node.parent]
		node.total += node.self
		node.weight += t.ownWeight(id)
		parent.total += node.total
		parent.weight += node.weight
		node.nextSibling, parent.firstChild = parent.firstChild, id
		if t.base != nil {
			t.base[id].total += t.base[id].self
			t.base[node.parent].total += t.base[id].total
		}
	}
}

// HasNegative reports whether some stack's value is below 0.
func (t *Tree) HasNegative() bool {
	for id := range t.nodes {
		if t.nodes[id].self < 0 {
			return true
		}
	}
	return false
}
