package heap

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"flamebook/model/internal/intern"
)

// Table is a graph as an importer read it, in columns. A Builder fills one from objects
// and references in any order; a format that is in columns already can fill its own.
type Table struct {
	Texts          Texts
	ClassNames     []string
	ObjectTypes    []Type
	ReferenceTypes []Type

	// These have one item for each object. The references of object o are those from
	// Starts[o] up to Starts[o+1], so Starts has one more.
	IDs     []uint64
	Types   []uint8  // in ObjectTypes
	Names   []uint32 // in Texts
	Classes []uint32 // in ClassNames
	Sizes   []int64
	Starts  []uint32

	// These have one item for each reference.
	Links   []uint8  // in ReferenceTypes
	Labels  []uint32 // in Texts, or an index if the reference is Numbered
	Flags   []Flags
	Targets []Object

	// Pairs gives one number to two references that keep their target alive only together.
	// Both are marked Paired.
	Pairs map[uint32]uint32

	Root Object
	// Added counts the objects at the end that the source did not have: the root and its groups.
	Added int
	// Outside is memory that the source counts but gives to no object.
	Outside int64
	// LastingIDs says that ids are V8's, and so stay with an object for as long as its process runs.
	LastingIDs bool
	Shapes     Shapes
}

// Flags says how a reference takes part in the analysis. A plain one has none.
type Flags uint8

const (
	// Numbered marks a reference whose label is an index and not a text.
	Numbered Flags = 1 << iota
	// NoOwner marks a reference that does not count for dominators.
	NoOwner
	// NoPath marks a reference that does not count for distances and paths.
	NoPath
	// Paired marks a reference that is in the table's Pairs.
	Paired
)

// maxItems is how many objects, references or texts a graph can have.
const maxItems = min(math.MaxUint32-1, math.MaxInt)

// Texts is strings end to end in one buffer, numbered from 0.
type Texts struct {
	data []byte
	ends []int
}

// Add appends a text, replacing invalid UTF-8, and returns its number.
func (t *Texts) Add(text []byte) uint32 {
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	t.data = append(t.data, text...)
	t.ends = append(t.ends, len(t.data))
	return uint32(len(t.ends) - 1)
}

// Len counts the texts.
func (t *Texts) Len() int { return len(t.ends) }

// At returns a text without copying it.
func (t *Texts) At(number uint32) string {
	start := 0
	if number > 0 {
		start = t.ends[number-1]
	}
	return intern.View(t.data[start:t.ends[number]])
}

// Check reports the first number that points outside the table, leaving classes aside.
// Once it passes, the table can be walked without further checks.
func (t *Table) Check() error {
	count := len(t.IDs)
	switch {
	case count > maxItems || len(t.Targets) > maxItems || t.Texts.Len() > maxItems:
		return errors.New("more than 4 billion objects, references or names")
	case int(t.Root) >= count:
		return errors.New("the root is not among the objects")
	case int(t.Starts[count]) != len(t.Targets):
		return fmt.Errorf("the objects claim %d references, but there are %d", t.Starts[count], len(t.Targets))
	}
	total := t.Outside
	for o, id := range t.IDs {
		total += t.Sizes[o]
		switch {
		case int(t.Types[o]) >= len(t.ObjectTypes):
			return fmt.Errorf("object @%d has an unknown type", id)
		case int(t.Names[o]) >= t.Texts.Len():
			return fmt.Errorf("the name of object @%d is not among the strings", id)
		case t.Sizes[o] < 0 || t.Outside < 0:
			return fmt.Errorf("object @%d has a negative size", id)
		case total < 0:
			return errors.New("the sizes add up to more than 64 bits hold")
		}
	}
	for r, target := range t.Targets {
		switch {
		case int(target) >= count:
			return fmt.Errorf("reference %d leads to no object", r)
		case int(t.Links[r]) >= len(t.ReferenceTypes):
			return fmt.Errorf("reference %d has an unknown type", r)
		case t.Flags[r]&Numbered == 0 && int(t.Labels[r]) >= t.Texts.Len():
			return fmt.Errorf("the name of reference %d is not among the strings", r)
		}
	}
	return nil
}

// Flood marks all that the pending objects lead to over the references that follow
// accepts. The pending ones must be marked already. It returns their slice, emptied.
func (t *Table) Flood(marked []bool, pending []Object, follow func(reference uint32) bool) []Object {
	for len(pending) > 0 {
		o := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for r := t.Starts[o]; r < t.Starts[o+1]; r++ {
			if target := t.Targets[r]; !marked[target] && follow(r) {
				marked[target], pending = true, append(pending, target)
			}
		}
	}
	return pending
}

// UserRoots returns what the root refers to directly, other than the engine's own groups.
func (t *Table) UserRoots() (roots []Object) {
	for _, o := range t.Targets[t.Starts[t.Root]:t.Starts[t.Root+1]] {
		if t.ObjectTypes[t.Types[o]].Kind != Synthetic || t.Texts.At(t.Names[o]) == DocumentTrees {
			roots = append(roots, o)
		}
	}
	return roots
}
