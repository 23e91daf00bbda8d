package flame

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"flamebook/model"
)

// A crowd is the children of a node that has very many, as the root of a bottom-up graph may.
// Few of them can be wide enough to draw, so the others are put in order only once somebody
// asks for one. Until then they may still change their numbers.
type crowd struct {
	sum Figures
	// The children before sorted are in order. All others weigh less than floor.
	sorted Node
	floor  float64
}

const crowdFrom = 1024

func newCrowd(children []graphNode, first Node) *crowd {
	c := &crowd{sorted: first, floor: math.Inf(1)}
	for i := range children {
		c.sum.Total += children[i].Total
		c.sum.BaseTotal += children[i].BaseTotal
		c.sum.Weight += children[i].Weight
	}
	return c
}

// WideChildren is Children for a caller that needs only the count and the totals of those that
// weigh less than least. It may leave them out of the range, which spares sorting them.
func (g *Graph) WideChildren(n Node, least float64) (first, end Node, others int, sum Figures) {
	first, all := g.anyChildren(n)
	if all-first < crowdFrom {
		return first, all, 0, Figures{}
	}
	c := g.sortDownTo(n, least)
	for end, sum = first, c.sum; end < c.sorted && g.boxes[end].Weight >= least; end++ {
		sum.Total -= g.boxes[end].Total
		sum.BaseTotal -= g.boxes[end].BaseTotal
		sum.Weight -= g.boxes[end].Weight
	}
	return first, end, int(all - end), sum
}

// sortDownTo gives their final numbers to those children of a crowded node that weigh at least so much.
func (g *Graph) sortDownTo(n Node, least float64) *crowd {
	c := g.crowds[n]
	if least >= c.floor {
		return c
	}
	const nearlyAll = 1 - 1e-9 // so that weights which count as equal stay together
	rest, wide := g.boxes[c.sorted:g.boxes[n].end], 0
	for i := range rest {
		if rest[i].Weight >= least*nearlyAll {
			rest[i], rest[wide] = rest[wide], rest[i]
			wide++
		}
	}
	g.sortMany(rest[:wide])
	c.sorted, c.floor = c.sorted+Node(wide), least
	return c
}

// sortMany looks up each name once, which in a large collection is most of the work.
func (g *Graph) sortMany(nodes []graphNode) {
	type key struct {
		weight   float64
		name     string
		function model.FunctionID
		place    int32
	}
	keys, unsorted := make([]key, len(nodes)), slices.Clone(nodes)
	for i, node := range nodes {
		keys[i] = key{node.Weight, g.collection.Name(node.function), node.function, int32(i)}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if !nearlyEqual(a.weight, b.weight) {
			return cmp.Compare(b.weight, a.weight)
		}
		if order := strings.Compare(a.name, b.name); order != 0 {
			return order
		}
		return g.collection.CompareFunctions(a.function, b.function)
	})
	for i, k := range keys {
		nodes[i] = unsorted[k.place]
	}
}
