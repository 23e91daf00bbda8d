package cause

import (
	"math"

	"flamebook/model"
	"flamebook/model/flame"
)

// pair is a value on both sides.
type pair struct{ before, after float64 }

func (p pair) plus(q pair) pair    { return pair{p.before + q.before, p.after + q.after} }
func (p pair) minus(q pair) pair   { return pair{p.before - q.before, p.after - q.after} }
func (p pair) difference() float64 { return p.after - p.before }

// gain is how much a difference says: it grows with its size, and with its size for that of the function.
// Of a function and its callers, which all have the same difference, the function has the most.
func (p pair) gain() float64 {
	return flame.Share(p.difference()*p.difference(), math.Abs(p.before)+math.Abs(p.after))
}

// A node is a call in depth-first order: its subtree is the nodes from itself up to end.
type node struct {
	function    model.FunctionID
	parent, end int32
	// same is the nearest caller that is the same function, or 0.
	same        int32
	self, total pair
}

// tree is both sides of a comparison. Node 0 is the root.
type tree []node

func newTree(compared *flame.Tree) tree {
	calls := compared.Branches()
	sizes, places := make([]int32, len(calls)), make([]int32, len(calls))
	for id := len(calls) - 1; id > 0; id-- {
		sizes[id]++
		sizes[calls[id].Parent] += sizes[id]
	}
	t := make(tree, len(calls))
	t[0] = node{end: 1, self: pair{calls[0].BaseSelf, calls[0].Self}}
	for id, call := range calls {
		if id == 0 {
			continue
		}
		// Until all its callees are placed, a node's end is where the next one goes.
		parent := places[call.Parent]
		places[id] = t[parent].end
		t[parent].end += sizes[id]
		t[places[id]] = node{function: call.Function, parent: parent, end: places[id] + 1, self: pair{call.BaseSelf, call.Self}}
	}
	t.linkRecursion()
	t.addUp()
	return t
}

func (t tree) linkRecursion() {
	latest := map[model.FunctionID]int32{}
	for id := int32(1); int(id) < len(t); id++ {
		same := latest[t[id].function]
		for same != 0 && t[same].end <= id {
			same = t[same].same
		}
		t[id].same, latest[t[id].function] = same, id
	}
}

func (t tree) addUp() {
	for id := range t {
		t[id].total = t[id].self
	}
	for id := len(t) - 1; id > 0; id-- {
		parent := &t[t[id].parent]
		parent.total = parent.total.plus(t[id].total)
	}
}

// A site is calls of one function, of which none lies beneath another.
type site struct {
	function model.FunctionID
	nodes    []int32
	pair
}

// sites groups nodes by function, in the order of first appearance.
type sites struct {
	list   []site
	places map[model.FunctionID]int
}

func (s *sites) add(function model.FunctionID, id int32, value pair) {
	place, known := s.places[function]
	if !known {
		if s.places == nil {
			s.places = map[model.FunctionID]int{}
		}
		place = len(s.list)
		s.places[function], s.list = place, append(s.list, site{function: function})
	}
	found := &s.list[place]
	found.nodes, found.pair = append(found.nodes, id), found.plus(value)
}

// beneath returns the outermost calls of each wanted function within some subtrees.
func (t tree) beneath(roots []int32, wanted func(model.FunctionID) bool) []site {
	var found sites
	for _, root := range roots {
		for id := root + 1; id < t[root].end; id++ {
			switch n := &t[id]; {
			case n.total == pair{}:
				id = n.end - 1
			case n.same <= root && wanted(n.function):
				found.add(n.function, id, n.total)
			}
		}
	}
	return found.list
}

// first returns, on each path beneath a site, the first call that is wanted.
func (t tree) first(s site, wanted func(id int32) bool) []site {
	var found sites
	for _, root := range s.nodes {
		for id := root + 1; id < t[root].end; id++ {
			if wanted(id) {
				found.add(t[id].function, id, t[id].total)
				id = t[id].end - 1
			}
		}
	}
	return found.list
}

func (t tree) clear(s site) {
	for _, root := range s.nodes {
		for id := root; id < t[root].end; id++ {
			t[id].self = pair{}
		}
	}
	t.addUp()
}

// overlap reports whether some call of one site is, or lies beneath, one of the other.
func (t tree) overlap(a, b site) bool {
	for i, j := 0, 0; i < len(a.nodes) && j < len(b.nodes); {
		switch x, y := a.nodes[i], b.nodes[j]; {
		case t[x].end <= y:
			i++
		case t[y].end <= x:
			j++
		default:
			return true
		}
	}
	return false
}
