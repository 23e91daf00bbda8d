package heap

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"flamebook/model/internal/intern"
)

// Builder makes a graph from objects and references in any order, for a source that has
// no root object of its own. The zero value is ready for use, once.
type Builder struct {
	table   Table
	texts   intern.Strings
	classes intern.Strings
	holders []Object // for each reference, the object that it comes from
	groups  []rootGroup
	err     error
}

type rootGroup struct {
	name  string
	roots []Object
}

// Facts describes one object, as its source gives it.
type Facts struct {
	// ID must be unique in the graph.
	ID uint64
	// Type is Instance if it is left out.
	Type Type
	// Name is for display. Objects of one Class are merged, so it must hold no id and no
	// content. If only one of the two is given, it serves as both.
	Name, Class string
	Size        int64
}

// Add adds an object. Objects are numbered from 0 in the order of the calls.
func (b *Builder) Add(facts Facts) Object {
	t, kind := &b.table, cmp.Or(facts.Type, Instance.Type())
	if facts.Name == "" && kind.Kind == Instance {
		facts.Name = facts.Class
	}
	t.IDs, t.Sizes = append(t.IDs, facts.ID), append(t.Sizes, facts.Size)
	t.Types = append(t.Types, b.internType(&t.ObjectTypes, kind))
	t.Names = append(t.Names, b.texts.Add(facts.Name))
	t.Classes = append(t.Classes, b.classes.Add(cmp.Or(facts.Class, facts.Name, "("+string(kind.Kind)+")")))
	return Object(len(t.IDs) - 1)
}

// Refer adds a named reference. Both objects must have been added by the time of Graph.
func (b *Builder) Refer(from, to Object, link Type, name string) {
	b.refer(from, to, link, b.texts.Add(name), 0)
}

// ReferAt adds a reference that has an index, as the elements of an array do.
func (b *Builder) ReferAt(from, to Object, link Type, index uint32) {
	b.refer(from, to, link, index, Numbered)
}

func (b *Builder) refer(from, to Object, link Type, label uint32, flags Flags) {
	t := &b.table
	b.holders, t.Targets = append(b.holders, from), append(t.Targets, to)
	t.Links = append(t.Links, b.internType(&t.ReferenceTypes, link))
	t.Labels, t.Flags = append(t.Labels, label), append(t.Flags, flags)
}

func (b *Builder) internType(known *[]Type, wanted Type) uint8 {
	at := slices.Index(*known, wanted)
	if at < 0 && len(*known) > math.MaxUint8 {
		b.err = errors.New("more than 256 types of object or reference")
	} else if at < 0 {
		at, *known = len(*known), append(*known, wanted)
	}
	return uint8(at)
}

// Root marks an object as kept alive from outside the graph. Its group, such as GCRoots,
// becomes the frame above it.
func (b *Builder) Root(o Object, group string) {
	at := slices.IndexFunc(b.groups, func(g rootGroup) bool { return g.name == group })
	if at < 0 {
		at, b.groups = len(b.groups), append(b.groups, rootGroup{name: group})
	}
	b.groups[at].roots = append(b.groups[at].roots, o)
}

// GuessRoots marks roots for a source that names none: the first object of each cycle, or
// single object, that nothing outside it owns. Call it after the last reference.
func (b *Builder) GuessRoots() {
	b.sortReferences()
	if b.err != nil {
		return
	}
	t := &b.table
	owns := func(r uint32) bool {
		kind := t.ReferenceTypes[t.Links[r]].Kind
		return kind != Weak && kind != Shortcut
	}
	reached := make([]bool, len(t.IDs))
	var starts, roots, pending []Object
	flood := func(found []Object, o Object) []Object {
		if reached[o] {
			return found
		}
		reached[o] = true
		pending = t.Flood(reached, append(pending, o), owns)
		return append(found, o)
	}
	for o := range Object(len(t.IDs)) {
		starts = flood(starts, o)
	}
	// A start can be reached only from later starts. So a second pass, backwards, keeps just
	// those that no other start reaches.
	clear(reached)
	for _, o := range slices.Backward(starts) {
		roots = flood(roots, o)
	}
	for _, o := range slices.Backward(roots) {
		b.Root(o, GCRoots)
	}
}

// Graph adds the root and its groups, and analyses the whole.
func (b *Builder) Graph(ctx context.Context) (*Graph, error) {
	b.addRoots()
	b.sortReferences()
	if b.err != nil {
		return nil, b.err
	}
	for list, i := b.texts.List(), 0; i < list.Len(); i++ {
		b.table.Texts.Add([]byte(list.At(uint32(i))))
	}
	for list, i := b.classes.List(), 0; i < list.Len(); i++ {
		b.table.ClassNames = append(b.table.ClassNames, strings.ToValidUTF8(list.At(uint32(i)), "\uFFFD"))
	}
	return New(ctx, b.table)
}

// addRoots gives the added objects the lowest odd ids that are free, as V8 does.
func (b *Builder) addRoots() {
	t := &b.table
	t.Added = 1 + len(b.groups)
	taken := make([]bool, len(t.IDs)+t.Added)
	for _, id := range t.IDs {
		if id%2 == 1 && id/2 < uint64(len(taken)) {
			taken[id/2] = true
		}
	}
	add := func(name, class string) Object {
		free := slices.Index(taken, false)
		taken[free] = true
		return b.Add(Facts{ID: uint64(2*free + 1), Type: Synthetic.Type(), Name: name, Class: class})
	}
	t.Root = add("", RootClass)
	for i, group := range b.groups {
		holder := add(group.name, group.name)
		b.ReferAt(t.Root, holder, Element.Type(), uint32(i+1))
		for j, o := range group.roots {
			b.ReferAt(holder, o, Element.Type(), uint32(j+1))
		}
	}
}

// sortReferences puts each object's references together, in the order they were given.
func (b *Builder) sortReferences() {
	t := &b.table
	if len(b.holders) > 0 && int(max(slices.Max(b.holders), slices.Max(t.Targets))) >= len(t.IDs) {
		b.err = errors.New("a reference has an end that is no object")
		return
	}
	byHolder := groupBy(b.holders, len(t.IDs))
	t.Starts = byHolder.starts[:len(t.IDs)+1]
	if order := byHolder.positions; !slices.IsSorted(order) {
		b.holders, t.Targets, t.Labels = pick(b.holders, order), pick(t.Targets, order), pick(t.Labels, order)
		t.Links, t.Flags = pick(t.Links, order), pick(t.Flags, order)
	}
}

func pick[T ~uint8 | ~uint32](items []T, positions []uint32) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}
