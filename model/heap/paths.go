package heap

import "slices"

// Special distances, which are those of Chrome DevTools.
const (
	// NoDistance is that of an object which no root keeps alive.
	NoDistance = -5
	// systemDistance is added for an object that only the engine's own roots reach, in a
	// graph that has roots of the program too.
	systemDistance = 100_000_000
)

// paths is the result of a breadth-first search from the roots.
type paths struct {
	distances []int32
	via       []uint32 // the reference by which each object was reached
}

func (g *Graph) findPaths() paths {
	t := &g.table
	p := paths{slices.Repeat([]int32{NoDistance}, g.Len()), make([]uint32, g.Len())}
	queue, oneSideReached := make([]Object, 0, g.Len()), map[uint32]bool{}
	search := func() {
		for i := 0; i < len(queue); i++ {
			o := queue[i]
			for r := t.Starts[o]; r < t.Starts[o+1]; r++ {
				target := t.Targets[r]
				if t.Flags[r]&NoPath != 0 || p.distances[target] != NoDistance {
					continue
				}
				if t.Flags[r]&Paired != 0 {
					pair := t.Pairs[r]
					// The target is reached only with the second reference of its pair.
					oneSideReached[pair] = !oneSideReached[pair]
					if oneSideReached[pair] {
						continue
					}
				}
				p.distances[target], p.via[target], queue = p.distances[o]+1, r, append(queue, target)
			}
		}
	}
	for _, o := range t.UserRoots() {
		if p.distances[o] == NoDistance {
			p.distances[o], queue = 1, append(queue, o)
		}
	}
	for r := t.Starts[t.Root+1]; r > t.Starts[t.Root]; r-- {
		p.via[t.Targets[r-1]] = r - 1
	}
	search()
	p.distances[t.Root] = 0
	if len(queue) > 0 {
		p.distances[t.Root] = systemDistance
	}
	queue = append(queue[:0], t.Root)
	search()
	return p
}

// Distance counts the references on an object's Path. It is NoDistance if there is none, and
// as in DevTools it is 100,000,000 more if only the engine's own roots reach the object.
func (g *Graph) Distance(o Object) int { return int(g.paths().distances[o]) }

// Path returns the fewest references that lead from the root to an object, through a root
// of the program if there is such a path. It reports false if no root keeps the object alive.
func (g *Graph) Path(o Object) (path []Reference, alive bool) {
	p := g.paths()
	if p.distances[o] == NoDistance {
		return nil, false
	}
	for o != g.Root() {
		r := p.via[o]
		o = g.holder(r)
		path = append(path, g.reference(o, r))
	}
	slices.Reverse(path)
	return path, true
}
