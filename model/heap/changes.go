package heap

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// NewSince selects the objects that an earlier snapshot of the process did not have. As in
// Chrome DevTools, an object that has changed its class is gone from one and new in the other.
func (c *Census) NewSince(earlier *Census) *Selection {
	class, before := c.classesUnder(c), earlier.idSet(earlier.counts, earlier.classesUnder(c))
	return c.where(class, func(r record) bool { return !before.has(r.id, class(r)) })
}

// GoneBy selects the objects that a later snapshot of the process no longer has.
func (c *Census) GoneBy(later *Census) *Selection {
	class, after := c.classesUnder(later), later.idSet(later.counts, later.classesUnder(later))
	return c.where(class, func(r record) bool { return !after.has(r.id, class(r)) })
}

// MadeBetween selects the objects that were made between two earlier snapshots of the process.
func (c *Census) MadeBetween(first, second *Census) *Selection {
	every := func(record) bool { return true }
	before, after := first.idSet(every, first.lastingClass), second.idSet(every, second.lastingClass)
	return c.where(c.classesUnder(c), func(r record) bool {
		class := c.lastingClass(r)
		return after.has(r.id, class) && !before.has(r.id, class)
	})
}

// lastingClass is as much of a class as an object keeps for life. It shows up an object that
// has inherited the id of a dead one.
func (c *Census) lastingClass(r record) string {
	class := c.branches[r.branch].Class
	if r.layout != 0 || strings.HasPrefix(class, "(") {
		return ""
	}
	return strings.TrimPrefix(class, DetachedPrefix)
}

// An idSet lists the ids of a snapshot, each with a class.
type idSet struct {
	entries []uint64 // sorted: an id, then the number of its class
	classes map[string]uint32
}

func (c *Census) idSet(wanted func(record) bool, class func(record) string) idSet {
	list := idSet{make([]uint64, 0, c.count), map[string]uint32{}}
	for r := range c.objects() {
		if !wanted(r) {
			continue
		}
		name := class(r)
		number, known := list.classes[name]
		if !known {
			number = uint32(len(list.classes))
			list.classes[name] = number
		}
		list.entries = append(list.entries, r.id<<32|uint64(number))
	}
	slices.Sort(list.entries)
	return list
}

func (r idSet) has(id uint64, class string) bool {
	number, known := r.classes[class]
	if known {
		_, known = slices.BinarySearch(r.entries, id<<32|uint64(number))
	}
	return known
}

// Excess stands in for a comparison by object where ids do not last. It says by how much each
// class is larger in all of some snapshots than in a base. Shapes are those of the one named.
func Excess(base, shapes *Census, over ...*Census) *Selection {
	sums := func(c *Census) map[string]Branch {
		byClass, class := map[string]Branch{}, c.classesUnder(shapes)
		for r := range c.objects() {
			if name := class(r); c.counts(r) {
				byClass[name] = Branch{Size: byClass[name].Size + r.size, Objects: byClass[name].Objects + 1}
			}
		}
		return byClass
	}
	before, after := sums(base), make([]map[string]Branch, len(over))
	for i, c := range over {
		after[i] = sums(c)
	}
	s := &Selection{Branches: []Branch{{}}}
	for _, class := range slices.Sorted(maps.Keys(after[0])) {
		excess := Branch{Class: class, Size: math.MaxInt64, Objects: math.MaxInt64}
		for _, sum := range after {
			excess.Size = min(excess.Size, max(0, sum[class].Size-before[class].Size))
			excess.Objects = min(excess.Objects, max(0, sum[class].Objects-before[class].Objects))
		}
		if excess.Size > 0 || excess.Objects > 0 {
			s.Branches = append(s.Branches, excess)
		}
	}
	return s
}
