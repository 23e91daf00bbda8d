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

// Classes lists them by falling retained size. The caller must not change them.
func (g *Graph) Classes() []Class { return g.classes() }

func (g *Graph) sumClasses() []Class {
	t := &g.table
	classes := make([]Class, len(t.ClassNames))
	for i, name := range t.ClassNames {
		classes[i] = Class{Name: name, Distance: NoDistance}
	}
	// The walk is depth-first, so an object is below another for as long as the stack is
	// no lower than it was when that one was taken off it.
	type cover struct {
		class  uint32
		height int
	}
	var covers []cover
	covered, sized := make([]bool, len(classes)), g.retained[t.Root] > 0
	dominated, distances := g.dominated(), g.paths().distances
	for pending := []Object{t.Root}; len(pending) > 0; {
		height := len(pending) - 1
		o := pending[height]
		for len(covers) > 0 && covers[len(covers)-1].height > height {
			covered[covers[len(covers)-1].class], covers = false, covers[:len(covers)-1]
		}
		if id := t.Classes[o]; t.Sizes[o] > 0 || !sized && !g.Added(o) {
			classes[id].add(t.Sizes[o], int(distances[o]))
			if !covered[id] {
				classes[id].Retained += g.retained[o]
				covered[id], covers = true, append(covers, cover{id, height})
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
