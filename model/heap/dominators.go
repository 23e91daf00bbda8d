package heap

import (
	"context"
	"math"
)

// A walk numbers objects in depth-first preorder, for the semi-NCA dominator algorithm, which
// works on these numbers. The root is 0, and an ancestor's number is lower than its descendants'.
type walk struct {
	*Table
	numbers []uint32 // by object
	objects []Object // by number
	parents []uint32 // by number
}

const unseen = math.MaxUint32

// dominate returns each object's dominator, and an order in which dominators come first.
// An object that nothing owns counts as a child of the root. What is still out of reach
// then, such as a detached cycle, hangs from the root one by one and owns nothing.
func dominate(ctx context.Context, t *Table) (dominators, order []Object, err error) {
	count := len(t.IDs)
	w := walk{t, make([]uint32, count), make([]Object, 0, count), make([]uint32, 0, count)}
	owned := make([]bool, count)
	for r, target := range t.Targets {
		if t.Flags[r]&NoOwner == 0 {
			owned[target] = true
		}
	}
	for o := range w.numbers {
		w.numbers[o] = unseen
	}
	next := make([]uint32, count)
	w.descend(t.Root, next)
	for o := range Object(count) {
		if !owned[o] && w.numbers[o] == unseen {
			w.descend(o, next)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	nearest := w.semiNCA(next[:len(w.objects)])
	dominators = make([]Object, count)
	for o, number := range w.numbers {
		if number == unseen {
			dominators[o], w.objects = t.Root, append(w.objects, Object(o))
		} else {
			dominators[o] = w.objects[nearest[number]]
		}
	}
	return dominators, w.objects, ctx.Err()
}

// descend numbers the unseen objects that start owns, directly or not. It needs no stack:
// parents lead back up, and next holds the reference at which to resume each object.
func (w *walk) descend(start Object, next []uint32) {
	enter := func(o Object, parent uint32) uint32 {
		number := uint32(len(w.objects))
		w.numbers[o], next[number] = number, w.Starts[o]
		w.objects, w.parents = append(w.objects, o), append(w.parents, parent)
		return number
	}
	first := enter(start, 0)
	for at := first; ; {
		r, end := next[at], w.Starts[w.objects[at]+1]
		for r < end && (w.Flags[r]&NoOwner != 0 || w.numbers[w.Targets[r]] != unseen) {
			r++
		}
		switch {
		case r < end:
			next[at] = r + 1
			at = enter(w.Targets[r], at)
		case at == first:
			return
		default:
			at = w.parents[at]
		}
	}
}

// higherOwners returns, for each object, its owners with a higher number: only those need the
// forest. An owner with a lower number is itself a candidate semidominator, and goes straight into semis.
func (w *walk) higherOwners(semis []uint32) groups {
	each := func(visit func(owner, owned uint32)) {
		for o, owner := range w.numbers {
			for r := w.Starts[o]; r < w.Starts[o+1] && owner != unseen; r++ {
				if w.Flags[r]&NoOwner == 0 {
					visit(owner, w.numbers[w.Targets[r]])
				}
			}
		}
	}
	starts := make([]uint32, len(semis)+2)
	each(func(owner, owned uint32) {
		if owner < owned {
			semis[owned] = min(semis[owned], owner)
		} else {
			starts[int(owned)+2]++
		}
	})
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	owners := make([]uint32, starts[len(starts)-1])
	each(func(owner, owned uint32) {
		if owner >= owned {
			owners[starts[owned+1]] = owner
			starts[owned+1]++
		}
	})
	return groups{starts, owners}
}

// semiNCA returns the dominator of each number. It overwrites semis with the semidominators.
func (w *walk) semiNCA(semis []uint32) []uint32 {
	copy(semis, w.parents)
	later := w.higherOwners(semis)
	f := forest{ancestors: append([]uint32(nil), w.parents...), lowest: make([]uint32, len(semis))}
	for number := uint32(len(semis) - 1); number > 0; number-- {
		for _, owner := range later.of(Object(number)) {
			semis[number] = min(semis[number], f.minSemiAbove(owner, number))
		}
		f.lowest[number] = semis[number]
	}

	// An object's dominator is the first one, going up the dominator tree from its parent, whose
	// number is at most that of its semidominator. Jump pointers find it in logarithmic time:
	// single steps would be quadratic on a long list whose items are also held from outside.
	nearest, jumps, depths := w.parents, f.ancestors, f.lowest
	jumps[0], depths[0] = 0, 0
	for number := 1; number < len(semis); number++ {
		at := nearest[number]
		for at > semis[number] {
			if jumps[at] > semis[number] {
				at = jumps[at]
			} else {
				at = nearest[at]
			}
		}
		nearest[number], depths[number], jumps[number] = at, depths[at]+1, at
		if jump := jumps[at]; depths[at]-depths[jump] == depths[jump]-depths[jumps[jump]] {
			jumps[number] = jumps[jump]
		}
	}
	return nearest
}

// forest is the part of the depth-first tree that is done, with its paths compressed.
type forest struct{ ancestors, lowest, path []uint32 }

// minSemiAbove returns the lowest semidominator among start and its ancestors whose number is above limit.
func (f *forest) minSemiAbove(start, limit uint32) uint32 {
	top := start
	for f.path = f.path[:0]; f.ancestors[top] > limit; top = f.ancestors[top] {
		f.path = append(f.path, top)
	}
	for i := len(f.path) - 1; i >= 0; i-- {
		at := f.path[i]
		f.lowest[at], f.ancestors[at] = min(f.lowest[at], f.lowest[top]), f.ancestors[top]
		top = at
	}
	return f.lowest[start]
}
