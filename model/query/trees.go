package query

import (
	"context"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/view"
)

// treeStages are what follows from one frame filter.
type treeStages struct {
	filter       cache[filterInput, *flame.Filter]
	below, above halfStages
	diff         cache[diffInput, *compare.Diff]
	meanMoment   cache[meanMomentInput, float64]
}

// halfStages make the graphs of one direction from the root bar. Only a sandwich has an upper half.
type halfStages struct {
	// The merged working set is kept while stepping, since it gives siblings their order.
	merged, other graphStages
	span          cache[spanInput, float64]
}

type graphStages struct {
	tree  cache[treeInput, *flame.Tree]
	graph cache[graphInput, *flame.Graph]
}

// treeResults are an answer's costly parts under one frame filter. None is computed until it is needed.
type treeResults struct {
	filter       *flame.Filter
	below, above halfResults
	diff         *lazy[*compare.Diff] // nil outside compare mode
	meanMoment   *lazy[float64]       // nil unless a merge adds up moments
}

type halfResults struct {
	tree  *lazy[*flame.Tree]
	graph *lazy[*flame.Graph]
	// order and span are for stepping, and else nil.
	order *lazy[*flame.Graph]
	span  *lazy[float64]
}

func (t *treeStages) results(a *Answer, filter *flame.Filter, sandwich bool) treeResults {
	r := treeResults{filter: filter, below: t.below.results(a, filter, false)}
	if sandwich {
		r.above = t.above.results(a, filter, true)
	}
	if a.Comparing() {
		r.diff = t.diff.of(diffInput{compare.Setting{Lens: a.Lens, Filter: filter}, r.below.tree, a.plan, a.State.Shares, a.State.AssumeExact})
	}
	if a.shown == a.working && a.moments.mostSummed > 0 && !a.State.Mean {
		r.meanMoment = t.meanMoment.of(meanMomentInput{a.working, a.moments, filter})
	}
	return r
}

func (h *halfStages) results(a *Answer, filter *flame.Filter, callers bool) (r halfResults) {
	state, stages := a.State, &h.other
	if a.shown == a.working {
		stages = &h.merged
	}
	bottomUp := callers || state.View == view.BottomUp
	r.tree, r.graph = stages.results(treeInput{filter, a.stacks(), callers}, bottomUp)
	if !state.Stepping() {
		return r
	}
	merged := stacksInput{sides: sides{shown: a.working}, mean: state.Mean}
	_, r.order = h.merged.results(treeInput{filter, merged, callers}, bottomUp)
	if state.SameScale && !a.Comparing() {
		input := spanInput{working: a.working, filter: filter, bottomUp: state.View == view.BottomUp}
		if state.Zoom.Callers == callers {
			input.zoom = state.Zoom
		}
		r.span = h.span.of(input)
	}
	return r
}

// A graph grows where it is looked at, and is begun anew once it has this many nodes. A
// bottom-up one costs more to grow again.
const (
	largestTopDown  = 16_000
	largestBottomUp = 100_000
)

func (g *graphStages) results(input treeInput, bottomUp bool) (*lazy[*flame.Tree], *lazy[*flame.Graph]) {
	largest := largestTopDown
	if bottomUp {
		largest = largestBottomUp
	}
	if kept := g.graph.result; kept != nil && kept.finished() && kept.err == nil && kept.value.Size() > largest {
		g.graph.clear()
	}
	tree := g.tree.of(input)
	return tree, g.graph.of(graphInput{tree, bottomUp})
}

type filterInput struct {
	collection *model.Collection
	choices    view.Frames
}

func (in filterInput) compute(ctx context.Context) (*flame.Filter, error) {
	filter, err := flame.CompileContext(ctx, in.collection, in.choices)
	if err != nil && ctx.Err() == nil {
		return nil, &UsageError{err, dropBadPatterns}
	}
	return filter, err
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

// stacksInput says how the sides' stacks are summed. The sums themselves are kept by the row sets.
type stacksInput struct {
	sides
	mean, shares bool
}

func (in stacksInput) compute(ctx context.Context) (flame.Input, error) {
	shown, err := in.shown.side(ctx, in.mean)
	if err != nil || in.base == nil {
		return flame.Input{Shown: shown}, err
	}
	base, err := in.base.side(ctx, in.mean)
	return flame.Input{Shown: shown, Base: base, Shares: in.shares}, err
}

type treeInput struct {
	filter  *flame.Filter
	stacks  stacksInput
	callers bool
}

func (in treeInput) compute(ctx context.Context) (*flame.Tree, error) {
	stacks, err := in.stacks.compute(ctx)
	if err != nil {
		return nil, err
	}
	if in.callers {
		return in.filter.CallersContext(ctx, stacks)
	}
	return in.filter.TreeContext(ctx, stacks)
}

type graphInput struct {
	tree     *lazy[*flame.Tree]
	bottomUp bool
}

func (in graphInput) compute(ctx context.Context) (*flame.Graph, error) {
	tree, err := in.tree.get(ctx)
	switch {
	case err != nil:
		return nil, err
	case in.bottomUp:
		return tree.BottomUp(), nil
	}
	return tree.TopDown(), nil
}

// spanInput asks for the greatest weight that any row has in the zoomed box.
type spanInput struct {
	working  *rowSet
	filter   *flame.Filter
	zoom     view.Path
	bottomUp bool
}

func (in spanInput) compute(ctx context.Context) (largest float64, err error) {
	stacks := in.filter.Kept()
	if len(in.zoom.Functions) > 0 {
		merged, err := in.working.sum.get(ctx)
		if err != nil {
			return 0, err
		}
		stacks = in.filter.Through(merged, in.zoom, in.bottomUp)
	}
	for _, row := range in.working.rows {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		_, weight := valueIn(in.working.lens, row, stacks)
		largest = max(largest, weight)
	}
	return largest, nil
}

type diffInput struct {
	setting compare.Setting
	tree    *lazy[*flame.Tree]
	plan    *plan

	shares, assumeExact bool
}

func (in diffInput) design() compare.Design {
	return compare.Design{Strata: in.plan.strata, Shares: in.shares, AssumeExact: in.assumeExact}
}

func (in diffInput) compute(ctx context.Context) (*compare.Diff, error) {
	tree, err := in.tree.get(ctx)
	if err != nil {
		return nil, err
	}
	return in.setting.Compare(ctx, tree, in.design())
}
