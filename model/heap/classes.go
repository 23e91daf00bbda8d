package heap

import (
	"cmp"
	"slices"
	"strings"
)

// Class sums up the objects of one class. As in Chrome DevTools, those without a size of
// their own are left out, unless no object has one.
type Class struct {
	Name    string
	Objects int
	Size    int64
	// Retained counts an object below another of its class once. Classes retain each
	// other, so these do not add up to the total.
	Retained int64
	// Distance is that of the nearest object that is alive, or NoDistance.
	Distance int
}

// Classes lists the classes by falling retained size. The caller must not change them.
func (g *Graph) Classes() []Class { return g.classes() }

func (g *Graph) sumClasses() []Class {
	t := &g.table
	classes := make([]Class, len(t.ClassNames))
	for i, name := range t.ClassNames {
		classes[i] = Class{Name: name, Distance: NoDistance}
	}
	// Only the outermost object of a class adds its retained size, so the walk tracks which
	// classes it is inside of. It is depth-first: it has left an ancestor once the stack is
	// lower than it was when that ancestor was popped.
	type ancestor struct {
		class  uint32
		height int
	}
	var ancestors []ancestor
	insideClass, hasSizes := make([]bool, len(classes)), g.retained[t.Root] > 0
	dominated, distances := g.dominated(), g.paths().distances
	for pending := []Object{t.Root}; len(pending) > 0; {
		height := len(pending) - 1
		o := pending[height]
		for len(ancestors) > 0 && ancestors[len(ancestors)-1].height > height {
			insideClass[ancestors[len(ancestors)-1].class], ancestors = false, ancestors[:len(ancestors)-1]
		}
		if id := t.Classes[o]; t.Sizes[o] > 0 || !hasSizes && !g.Added(o) {
			classes[id].add(t.Sizes[o], int(distances[o]))
			if !insideClass[id] {
				classes[id].Retained += g.retained[o]
				insideClass[id], ancestors = true, append(ancestors, ancestor{id, height})
			}
		}
		pending = pending[:height]
		for _, child := range dominated.of(o) {
			if Object(child) != o {
				pending = append(pending, Object(child))
			}
		}
	}
	classes = slices.DeleteFunc(classes, func(c Class) bool { return c.Objects == 0 })
	slices.SortFunc(classes, func(a, b Class) int {
		return cmp.Or(cmp.Compare(b.Retained, a.Retained), cmp.Compare(b.Objects, a.Objects), strings.Compare(a.Name, b.Name))
	})
	return classes
}

func (c *Class) add(size int64, distance int) {
	c.Objects, c.Size = c.Objects+1, c.Size+size
	if distance != NoDistance && (c.Distance == NoDistance || distance < c.Distance) {
		c.Distance = distance
	}
}
