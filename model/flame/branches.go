package flame

import "flamebook/model"

// A Branch is one node of a Tree, with its own values in the measure's base unit.
type Branch struct {
	// Parent is the caller's index. The root has index 0 and no function.
	Parent         int32
	Function       model.FunctionID
	Self, BaseSelf float64
}

// Branches returns a copy of the tree as a list, with callers before their callees.
func (t *Tree) Branches() []Branch {
	branches := make([]Branch, len(t.nodes))
	for id, node := range t.nodes {
		branches[id] = Branch{Parent: int32(node.parent), Function: node.function, Self: t.Amount(node.self).Float()}
		if t.base != nil {
			branches[id].BaseSelf = t.BaseAmount(t.base[id].self).Float()
		}
	}
	return branches
}

// SelfSides is Sides for the self value.
func (s Scale) SelfSides(f Figures, shares bool) (base, shown float64) {
	return s.Sides(Figures{Total: f.Self, BaseTotal: f.baseSelf}, shares)
}
