// Package heap analyses an object graph: what refers to an object, what keeps it alive, and
// how much memory it retains.
//
// To start, add objects, references and roots to a [Builder] and call [Builder.Graph]. For a
// snapshot that an importer has read, call [Handle.Graph] on the entry's Heap. Then
// [Graph.Classes] shows what takes the memory, and [Graph.Path] why an object is still alive.
//
// [Handle.Census] compares the objects of one snapshot with those of another.
//
// The package knows no file format. Nothing in it recurses, so a graph may be of any depth.
package heap

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// Object is a position in one graph, from 0 up to its Len.
type Object uint32

// A Graph is a heap's objects and references, with their dominators and retained sizes. It never
// changes, so any number of goroutines may read it. Retainers, paths and classes are computed on first use.
type Graph struct {
	table      Table
	dominators []Object
	retained   []int64
	order      []Object // each object comes after its dominator

	retainers func() groups
	dominated func() groups
	paths     func() paths
	tree      func() tree
	classes   func() []Class
}

// New analyses a table, which it keeps.
func New(ctx context.Context, table Table) (*Graph, error) {
	if err := table.Check(); err != nil {
		return nil, err
	}
	g := &Graph{table: table}
	g.flagByKind()
	var err error
	g.dominators, g.order, err = dominate(ctx, &g.table)
	if err != nil {
		return nil, err
	}
	g.retained = slices.Clone(table.Sizes)
	for _, o := range slices.Backward(g.order[1:]) {
		g.retained[g.dominators[o]] += g.retained[o]
	}
	g.retainers = sync.OnceValue(func() groups { return groupBy(table.Targets, g.Len()) })
	g.dominated = sync.OnceValue(func() groups { return groupBy(g.dominators, g.Len()) })
	g.tree = sync.OnceValue(func() tree { return g.mergeTree(nil, nil) })
	g.paths, g.classes = sync.OnceValue(g.findPaths), sync.OnceValue(g.sumClasses)
	return g, nil
}

// flagByKind marks the references that own nothing: weak ones, shortcuts from any object but
// the root, and those from an object to itself.
func (g *Graph) flagByKind() {
	t := &g.table
	var fromRoot, fromOthers [256]Flags
	for i, link := range t.ReferenceTypes[:min(len(t.ReferenceTypes), len(fromRoot))] {
		switch link.Kind {
		case Weak:
			fromRoot[i], fromOthers[i] = NoOwner|NoPath, NoOwner|NoPath
		case Shortcut:
			fromOthers[i] = NoOwner
		}
	}
	for o := range g.Objects() {
		byLink := &fromOthers
		if o == t.Root {
			byLink = &fromRoot
		}
		for r := t.Starts[o]; r < t.Starts[o+1]; r++ {
			t.Flags[r] |= byLink[t.Links[r]]
			if t.Targets[r] == o {
				t.Flags[r] |= NoOwner
			}
		}
	}
}

// Len counts the objects, with those that were added as roots.
func (g *Graph) Len() int { return len(g.table.IDs) }

// Objects visits every object, in the source's order.
func (g *Graph) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for o := range Object(g.Len()) {
			if !yield(o) {
				return
			}
		}
	}
}

// Added reports whether an object is a root or group that the source did not have.
func (g *Graph) Added(o Object) bool { return int(o) >= g.Len()-g.table.Added }

// Totals counts the objects, references and bytes of a graph.
type Totals struct {
	// Objects and References count those of the source; the All figures include added roots.
	Objects, References       int
	AllObjects, AllReferences int
	// Size is all the memory, and Outside the part of it that is in no object.
	Size, Outside int64
}

// Totals returns the graph's figures.
func (g *Graph) Totals() Totals {
	t := &g.table
	own := g.Len() - t.Added
	return Totals{own, int(t.Starts[own]), g.Len(), len(t.Targets), g.retained[t.Root] + t.Outside, t.Outside}
}

// Root returns the object that dominates all others.
func (g *Graph) Root() Object { return g.table.Root }

// ID returns the source's number for an object. In another graph it means something only if
// one [Census.Follows] the other.
func (g *Graph) ID(o Object) uint64 { return g.table.IDs[o] }

// WithID returns the object that has an id.
func (g *Graph) WithID(id uint64) (o Object, found bool) {
	at := slices.Index(g.table.IDs, id)
	return Object(max(at, 0)), at >= 0
}

// Type returns what an object is.
func (g *Graph) Type(o Object) Type { return g.table.ObjectTypes[g.table.Types[o]] }

// Name returns an object's name in the source: a constructor, a function, or a string's content.
func (g *Graph) Name(o Object) string { return g.table.Texts.At(g.table.Names[o]) }

// Class returns the name under which an object is merged with others.
func (g *Graph) Class(o Object) string { return g.table.ClassNames[g.table.Classes[o]] }

// Size returns an object's own bytes.
func (g *Graph) Size(o Object) int64 { return g.table.Sizes[o] }

// Retained returns the bytes that would be freed with an object.
func (g *Graph) Retained(o Object) int64 { return g.retained[o] }

// Dominator returns the nearest object that every path to o goes through. That of the
// root, and of what the root does not reach, is the root.
func (g *Graph) Dominator(o Object) Object { return g.dominators[o] }

// Dominated visits the objects whose dominator is o.
func (g *Graph) Dominated(o Object) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for _, child := range g.dominated().of(o) {
			if Object(child) != o && !yield(Object(child)) {
				return
			}
		}
	}
}

// groups is the inverse of a slice of objects: for each object, the positions at which it occurs.
type groups struct{ starts, positions []uint32 }

func groupBy(keys []Object, count int) groups {
	// Each group is counted two places on, so that filling it moves its start into place.
	starts := make([]uint32, count+2)
	for _, key := range keys {
		starts[int(key)+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	positions := make([]uint32, len(keys))
	for position, key := range keys {
		positions[starts[key+1]] = uint32(position)
		starts[key+1]++
	}
	return groups{starts, positions}
}

func (g groups) of(o Object) []uint32 { return g.positions[g.starts[o]:g.starts[o+1]] }

// footprint estimates the bytes that a graph takes once all its lazy parts have been computed.
func (g *Graph) footprint() int64 {
	const perObject, perReference, perText = 73, 14, 8
	texts := &g.table.Texts
	return perObject*int64(g.Len()) + perReference*int64(len(g.table.Targets)) + perText*int64(texts.Len()) + int64(cap(texts.data))
}
