package heap

import (
	"cmp"
	"iter"
	"slices"

	"flamebook/model/internal/intern"
)

// Branch is a box of the flamegraph: the objects of one class under one branch.
type Branch struct {
	// Parent is a position among the branches, always a lower one. Branch 0 is the empty top.
	Parent int
	Class  string
	// Size and Objects are those of its own objects, without the branches below.
	Size, Objects int64
	// Property is like ".recent" where the tree tells objects apart by what holds them, and else empty.
	Property string
}

// Name returns the name of the branch's frame.
func (b Branch) Name() string {
	if b.Property == "" {
		return b.Class
	}
	return b.Property + ": " + b.Class
}

const (
	// maxBranchDepth is the depth past which dominators are no longer told apart.
	maxBranchDepth = 100
	// deeperClass is the branch under which all that lies past that depth is listed by class.
	deeperClass = "(deeper)"
)

// The names of the measures that branches are recorded under.
const (
	SizeMeasure    = "size"
	ObjectsMeasure = "objects"
)

type tree struct {
	branches []Branch
	branchOf []uint32 // by object
}

// mergeTree merges the dominator tree by class. An object of its dominator's class joins
// that branch, so a linked list is one box. An engine's store that has given its size to
// its owner does not stand between the two, so a map's items hang from the map.
// Properties are as holdingProperties returns them, or nil.
func (g *Graph) mergeTree(properties []uint32, propertyNames []string) tree {
	t := &g.table
	var ids intern.Tree
	merged := tree{[]Branch{{}}, make([]uint32, g.Len())}
	names, depths := append(slices.Clip(t.ClassNames), deeperClass), []uint8{0}
	classes, keys := []uint32{0}, map[[2]uint32]uint32{} // by branch; by class and property
	child := func(parent, class, property uint32) uint32 {
		key, branch := class, Branch{Parent: int(parent), Class: names[class]}
		if property != 0 {
			both := [2]uint32{class, property}
			keys[both] = cmp.Or(keys[both], uint32(len(names)+len(keys)))
			key, branch.Property = keys[both], propertyNames[property]
		}
		id, added := ids.Child(parent, key)
		if added {
			merged.branches, classes, depths = append(merged.branches, branch), append(classes, class), append(depths, depths[parent]+1)
		}
		return id
	}
	childrenUnder := make([]uint32, g.Len()) // by object: the branch that its children hang from
	hasSizes := g.retained[t.Root] > 0
	for _, o := range g.order {
		parent, class := childrenUnder[g.dominators[o]], t.Classes[o]
		at := parent
		switch {
		case parent != 0 && class == classes[parent]:
		case depths[parent] < maxBranchDepth && properties != nil:
			at = child(parent, class, properties[o])
		case depths[parent] < maxBranchDepth:
			at = child(parent, class, 0)
		case depths[parent] == maxBranchDepth:
			at = child(child(parent, uint32(len(names)-1), 0), class, 0)
		default:
			at = child(ids.Nodes()[parent].Parent, class, 0)
		}
		childrenUnder[o] = at
		if o == t.Root || hasSizes && t.Sizes[o] == 0 && g.Type(o).Kind.isEngineInternal() {
			childrenUnder[o] = parent
		}
		merged.branchOf[o] = at
		merged.branches[at].Size += t.Sizes[o]
		if !g.Added(o) {
			merged.branches[at].Objects++
		}
	}
	return merged
}

// Branches returns the dominator tree with siblings of one class merged. The root is a
// leaf beside what it dominates. The caller must not change them.
func (g *Graph) Branches() []Branch { return g.tree().branches }

// InBranch visits the objects of the branch that the given classes lead to from the top.
// Those of the top are the objects that only the root dominates.
func (g *Graph) InBranch(classes []string) iter.Seq[Object] {
	if len(classes) == 0 {
		return g.Dominated(g.Root())
	}
	merged, at := g.tree(), 0
	for _, class := range classes {
		step := slices.IndexFunc(merged.branches[at+1:], func(b Branch) bool { return b.Parent == at && b.Class == class })
		if step < 0 {
			return slices.Values([]Object(nil))
		}
		at += 1 + step
	}
	if merged.branches[at].Class == deeperClass {
		return g.Where(func(o Object) bool { return merged.branches[merged.branchOf[o]].Parent == at })
	}
	return g.Where(func(o Object) bool { return int(merged.branchOf[o]) == at })
}

// Where visits the objects that pass a test.
func (g *Graph) Where(passes func(Object) bool) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for o := range g.Objects() {
			if passes(o) && !yield(o) {
				return
			}
		}
	}
}
