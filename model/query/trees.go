package query

import (
	"fmt"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/view"
)

// trees is what follows from one frame filter.
type trees struct {
	filter memo[madeFrom[*model.Collection], *flame.Filter]
	// The merged working set is kept while stepping, since it gives siblings their order.
	merged, other halves
	diff          memo[*flame.Tree, *compare.Diff]
}

type halves struct{ below, above half }

type half struct {
	tree  memo[treeKey, *flame.Tree]
	graph memo[graphKey, *flame.Graph]
}

type treeKey struct {
	filter *flame.Filter
	input  flame.Input
}

type graphKey struct {
	tree     *flame.Tree
	bottomUp bool
}

func (t *trees) compile(c *model.Collection, choices view.Frames) (*flame.Filter, error) {
	key := madeFrom[*model.Collection]{c, fmt.Sprintf("%q%q%t", choices.Pivot, choices.Filters, choices.Collapse)}
	filter, err := t.filter.try(key, func() (*flame.Filter, error) { return flame.Compile(c, choices) })
	if err != nil {
		return nil, &UsageError{err, dropBadPatterns}
	}
	return filter, nil
}

func dropBadPatterns(s *view.State) {
	for _, filter := range s.Filters {
		if _, err := model.ParsePattern(filter.Pattern); err != nil {
			*s = s.RemoveFilter(filter)
		}
	}
	if _, err := model.ParsePattern(s.Pivot); err != nil && s.View == view.Sandwich {
		*s = s.SetView(view.TopDown)
	}
}

// Input returns the summed stacks behind the flamegraph, before frame filters.
func (a *Answer) Input() (in flame.Input, err error) {
	if err := a.Vacancy(); err != nil {
		return in, err
	}
	if a.base == nil {
		in.Shown, err = a.shown.input(a.Lens, a.State.Mean)
		return in, err
	}
	if in.Shown, err = a.shown.input(a.Lens, true); err != nil {
		return in, err
	}
	in.Base, err = a.base.input(a.Lens, true)
	in.Shares = a.State.Shares
	return in, err
}

func (a *Answer) halves() *halves {
	if a.shown == a.working {
		return &a.trees.merged
	}
	return &a.trees.other
}

// Tree returns the call tree that is shown. In a sandwich that is the lower half.
func (a *Answer) Tree() (*flame.Tree, error) {
	in, err := a.Input()
	if err != nil {
		return nil, err
	}
	return a.halves().tree(a.Filter, in, false), nil
}

func (h *halves) half(callers bool) *half {
	if callers {
		return &h.above
	}
	return &h.below
}

func (h *halves) tree(filter *flame.Filter, in flame.Input, callers bool) *flame.Tree {
	half := h.half(callers)
	return half.tree.get(treeKey{filter, in}, func() *flame.Tree {
		if half.graph = (memo[graphKey, *flame.Graph]{}); callers {
			return filter.Callers(in)
		}
		return filter.Tree(in)
	})
}

// A graph grows where it is looked at, and is begun anew once it has this many nodes. A
// bottom-up one costs more to grow again.
const (
	largestTopDown  = 16_000
	largestBottomUp = 100_000
)

func (a *Answer) graph(h *halves, in flame.Input, callers bool) *flame.Graph {
	key, largest := graphKey{h.tree(a.Filter, in, callers), callers || a.State.View == view.BottomUp}, largestTopDown
	begin, graph := key.tree.TopDown, &h.half(callers).graph
	if key.bottomUp {
		begin, largest = key.tree.BottomUp, largestBottomUp
	}
	graph.known = graph.known && graph.value.Size() <= largest
	return graph.get(key, begin)
}

// Diff compares the two sides of compare mode.
func (a *Answer) Diff() (*compare.Diff, error) {
	tree, err := a.Tree()
	if err != nil {
		return nil, err
	}
	return a.trees.diff.try(tree, func() (*compare.Diff, error) {
		return a.Setting.Diff(a.ctx, tree, a.base.rows, a.shown.rows, a.State.Shares)
	})
}
