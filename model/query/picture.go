package query

import (
	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Scene lays out the flamegraph.
func (a *Answer) Scene(port paint.Viewport) (*paint.Scene, error) {
	var diff *compare.Diff
	if a.Comparing() {
		var err error
		diff, err = a.Unpivoted().Diff()
		if err != nil {
			return nil, err
		}
	}
	subject, err := subjectOf(a, diff)
	if err != nil {
		return nil, err
	}
	subject.Found = foundInput{a.Lens.Collection, a.State.Find}.compute()
	subject.Chosen = chosenIn(a.Lens.Collection, a.State).compute()
	return paint.Lay(subject, port), nil
}

// subjectOf returns what a flamegraph is laid out from, but for the found and chosen functions.
func subjectOf(a *Answer, diff *compare.Diff) (s paint.Subject, err error) {
	if err := a.Vacancy(); err != nil {
		return s, err
	}
	s.State, s.Unit, s.Diff = a.State, a.Lens.Unit(), diff
	s.Below, err = halfOf(a, a.results.below)
	if err != nil {
		return s, err
	}
	s.Title = a.RootTitle(s.Below.Graph.Tree)
	if a.State.View == view.Sandwich {
		s.Above, err = halfOf(a, a.results.above)
	}
	return s, err
}

func halfOf(a *Answer, results halfResults) (half paint.Half, err error) {
	half.Graph, err = results.graph.get(a.ctx)
	if err != nil || results.order == nil {
		return half, err
	}
	half.Order, err = results.order.get(a.ctx)
	if err != nil {
		return half, a.ctx.Err() // rows that are too large to add up can still be stepped through
	}
	if results.span != nil {
		half.Span, err = results.span.get(a.ctx)
	}
	return half, err
}

// chosenInput asks for the id of the selected function, which is 0 if there is none.
type chosenInput struct {
	collection *model.Collection
	function   view.Function
}

func chosenIn(c *model.Collection, state view.State) chosenInput {
	function, _ := state.Selected.Last()
	return chosenInput{c, function}
}

func (in chosenInput) compute() model.FunctionID {
	if in.function.Name == "" {
		return 0
	}
	return in.collection.FunctionNamed(in.function.Name, in.function.Qualifier)
}

// foundInput asks, by function, whether it matches a search. The result is nil without a valid search.
type foundInput struct {
	collection *model.Collection
	search     string
}

func (in foundInput) compute() []bool {
	pattern, err := model.ParsePattern(in.search)
	if err != nil {
		return nil
	}
	found := make([]bool, in.collection.Sizes().Functions)
	for id := 1; id < len(found); id++ {
		found[id] = pattern.Matches(in.collection.Name(model.FunctionID(id)))
	}
	return found
}
