package heap

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

// outsideClass is the branch of the memory that a source counts but gives to no object.
const outsideClass = "(outside the heap)"

// Shapes is how a source classes plain objects by their properties. What counts as a shape
// depends on the snapshot, so two are compared under the shapes of the later.
type Shapes struct {
	// Layouts has the sorted hashes of some properties' names.
	Layouts [][]uint64
	// LayoutOf has for each object its position in Layouts plus one, or 0 if it is not plain.
	LayoutOf []uint32
	// ClassOf names a layout, which may be another snapshot's. It must not hold on to the table.
	ClassOf func(layout []uint64) string
}

// A Census is what it takes to compare one snapshot's objects with another's: the id, size and
// branch of each, in about five bytes. It is kept when the graph is dropped, and never changes.
type Census struct {
	branches []Branch
	records  []byte
	count    int // leaves out the added objects, which come last
	hasSizes bool
	layouts  [][]uint64
	classOf  func(layout []uint64) string
	process  *process // nil unless ids last
}

// A record is one object of a census.
type record struct {
	object         Object
	id             uint64
	size           int64
	branch, layout uint32
}

func (g *Graph) census(merged tree) *Census {
	t := &g.table
	c := &Census{
		branches: slices.Clone(merged.branches), count: g.Len() - t.Added, hasSizes: g.retained[t.Root] > 0,
		layouts: t.Shapes.Layouts, classOf: t.Shapes.ClassOf, process: g.process(),
	}
	// A name that lies in the graph's texts would keep all of them alive.
	copies := map[string]string{}
	own := func(text string) string {
		if _, copied := copies[text]; !copied {
			copies[text] = strings.Clone(text)
		}
		return copies[text]
	}
	for i, b := range c.branches {
		c.branches[i].Class, c.branches[i].Property = own(b.Class), own(b.Property)
	}
	if t.Outside != 0 {
		c.branches = append(c.branches, Branch{Class: outsideClass, Size: t.Outside})
	}
	records, lastID := make([]byte, 0, 6*c.count), uint64(0)
	for o, id := range t.IDs {
		records = binary.AppendVarint(records, int64(id-lastID))
		records = binary.AppendUvarint(records, uint64(t.Sizes[o]))
		if branch := uint64(merged.branchOf[o]) << 1; t.Shapes.LayoutOf == nil || t.Shapes.LayoutOf[o] == 0 {
			records = binary.AppendUvarint(records, branch)
		} else {
			records = binary.AppendUvarint(binary.AppendUvarint(records, branch|1), uint64(t.Shapes.LayoutOf[o]))
		}
		lastID = id
	}
	c.records = slices.Clone(records)
	return c
}

// objects visits the records in the source's order.
func (c *Census) objects() iter.Seq[record] {
	return func(yield func(record) bool) {
		rest := c.records
		next := func() uint64 {
			number, length := binary.Uvarint(rest)
			rest = rest[length:]
			return number
		}
		for r := (record{}); len(rest) > 0; r.object++ {
			step, length := binary.Varint(rest)
			rest = rest[length:]
			r.id, r.size, r.layout = r.id+uint64(step), int64(next()), 0
			place := next()
			r.branch = uint32(place >> 1)
			if place&1 == 1 {
				r.layout = uint32(next())
			}
			if !yield(r) {
				return
			}
		}
	}
}

// counts is true of the objects that are in a table of classes: see [Class].
func (c *Census) counts(r record) bool { return r.size > 0 || !c.hasSizes && int(r.object) < c.count }

// classesUnder returns a way to class the objects by the shapes of another census, or of itself.
func (c *Census) classesUnder(other *Census) func(record) string {
	byLayout := make([]string, len(c.layouts))
	return func(r record) string {
		if r.layout == 0 || other == c || other.classOf == nil {
			return c.branches[r.branch].Class
		}
		if byLayout[r.layout-1] == "" {
			byLayout[r.layout-1] = other.classOf(c.layouts[r.layout-1])
		}
		return byLayout[r.layout-1]
	}
}

// All selects every object, and the memory that is in none.
func (c *Census) All() *Selection { return &Selection{census: c, Branches: c.branches} }
