package heap

import (
	"cmp"
	"iter"
	"slices"
	"sort"
)

// A Reference is an edge of the graph, from one object to another.
type Reference struct {
	From, To Object
	Type     Type
	// Name is empty for a reference that is Numbered, and for one without any label.
	Name     string
	Index    uint32
	Numbered bool
}

func (g *Graph) reference(from Object, r uint32) Reference {
	t := &g.table
	reference := Reference{From: from, To: t.Targets[r], Type: t.ReferenceTypes[t.Links[r]]}
	reference.Numbered = t.Flags[r]&Numbered != 0
	if reference.Numbered {
		reference.Index = t.Labels[r]
	} else {
		reference.Name = t.Texts.At(t.Labels[r])
	}
	return reference
}

// holder returns the object that a reference comes from.
func (g *Graph) holder(r uint32) Object {
	return Object(sort.Search(g.Len(), func(o int) bool { return g.table.Starts[o+1] > r }))
}

// Degree counts an object's references.
func (g *Graph) Degree(o Object) int { return int(g.table.Starts[o+1] - g.table.Starts[o]) }

// References visits what an object refers to, in the source's order.
func (g *Graph) References(o Object) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for r := g.table.Starts[o]; r < g.table.Starts[o+1]; r++ {
			if !yield(g.reference(o, r)) {
				return
			}
		}
	}
}

// Heaviest returns up to n of an object's references, those to what retains most first,
// and how many it has.
func (g *Graph) Heaviest(o Object, n int) (references []Reference, count int) {
	return topN(g.References(o), n, func(a, b Reference) int { return cmp.Compare(g.retained[b.To], g.retained[a.To]) })
}

// HasRetainers reports whether anything refers to an object.
func (g *Graph) HasRetainers(o Object) bool { return len(g.retainers().of(o)) > 0 }

// Retainers returns up to n references to an object, and how many there are. Those that
// can keep it alive come first, and among them the nearest to a root.
func (g *Graph) Retainers(o Object, n int) (references []Reference, count int) {
	all := func(yield func(Reference) bool) {
		for _, r := range g.retainers().of(o) {
			if !yield(g.reference(g.holder(r), r)) {
				return
			}
		}
	}
	distances := g.paths().distances
	rank := func(r Reference) uint64 {
		far := uint64(uint32(distances[r.From])) // which puts NoDistance last
		if r.Type.Kind == Weak {
			far += 1 << 32
		}
		return far
	}
	return topN(all, n, func(a, b Reference) int { return cmp.Compare(rank(a), rank(b)) })
}

// Largest returns up to n of some objects, those that retain most first, and how many there are.
func (g *Graph) Largest(objects iter.Seq[Object], n int) (largest []Object, count int) {
	return topN(objects, n, func(a, b Object) int { return cmp.Compare(g.retained[b], g.retained[a]) })
}

// topN returns the first n items of a stable sort, and counts them all. It holds at most
// twice that many at once. An n of 0 asks for all.
func topN[T any](items iter.Seq[T], n int, compare func(a, b T) int) (kept []T, count int) {
	trimmed := false
	trim := func() {
		slices.SortStableFunc(kept, compare)
		if n > 0 && len(kept) > n {
			kept, trimmed = kept[:n], true
		}
	}
	for item := range items {
		count++
		if trimmed && compare(item, kept[n-1]) >= 0 {
			continue
		}
		kept = append(kept, item)
		if n > 0 && len(kept)/2 >= n {
			trim()
		}
	}
	trim()
	return kept, count
}
