package query

import (
	"fmt"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Scene lays out the flamegraph.
func (a *Answer) Scene(port paint.Viewport) (*paint.Scene, error) {
	subject, err := a.subject()
	if err != nil {
		return nil, err
	}
	return paint.Lay(subject, port), nil
}

func (a *Answer) subject() (s paint.Subject, err error) {
	in, err := a.Input()
	if err != nil {
		return s, err
	}
	s.State, s.Unit = a.State, a.Lens.Unit()
	s.Found, s.Chosen = a.found(), a.chosen()
	s.Below = a.half(in, false)
	if a.State.View == view.Sandwich {
		s.Above = a.half(in, true)
	}
	s.Title = a.RootTitle(s.Below.Graph.Tree)
	if a.Comparing() {
		s.Diff, err = a.Unpivoted().Diff()
	}
	return s, err
}

func (a *Answer) half(in flame.Input, callers bool) paint.Half {
	half := paint.Half{Graph: a.graph(a.halves(), in, callers)}
	if !a.State.Stepping() {
		return half
	}
	merged, err := a.working.input(a.Lens, a.State.Mean)
	if err != nil {
		return half // rows that are too large to add up can still be stepped through
	}
	half.Order = a.graph(&a.trees.merged, flame.Input{Shown: merged}, callers)
	if a.State.SameScale && !a.Comparing() {
		half.Span = a.largest(merged.Sum, callers)
	}
	return half
}

// largest returns the greatest weight that any row has in the zoomed box.
func (a *Answer) largest(merged *model.Sum, callers bool) float64 {
	zoom, span, bottomUp := a.State.Zoom, &a.engine.screen.spanBelow, a.State.View == view.BottomUp
	if callers {
		span = &a.engine.screen.spanAbove
	}
	if zoom.Callers != callers {
		zoom = view.Path{}
	}
	key := madeFrom[filteredRowsKey]{filteredRowsKey{a.rows, a.Filter}, fmt.Sprintf("%q%t", zoom.Functions, bottomUp)}
	return span.get(key, func() (largest float64) {
		set := a.Filter.Kept()
		if len(zoom.Functions) > 0 {
			set = a.Filter.Through(merged, zoom, bottomUp)
		}
		for _, row := range a.working.rows {
			_, weight := a.part(row, set)
			largest = max(largest, weight)
		}
		return largest
	})
}

// part returns a row's value and weight in some stacks.
func (a *Answer) part(row *grid.Row, set model.StackSet) (value, weight float64) {
	for _, e := range row.Entries {
		part := a.Lens.Part(e, set)
		value, weight = value+part.Amount.Float(), weight+part.Weight
	}
	return value, weight
}

// chosen returns the selected function, or 0.
func (a *Answer) chosen() model.FunctionID {
	function, ok := a.State.Selected.Last()
	if !ok {
		return 0
	}
	c := a.Lens.Collection
	return a.engine.screen.chosen.get(madeFrom[*model.Collection]{c, function.Name + "\x00" + function.Qualifier},
		func() model.FunctionID { return c.FunctionNamed(function.Name, function.Qualifier) })
}

// found says by function whether it matches the search. It is nil without a valid search.
func (a *Answer) found() []bool {
	c := a.Lens.Collection
	return a.engine.screen.found.get(madeFrom[*model.Collection]{c, a.State.Find}, func() []bool {
		pattern, err := model.ParsePattern(a.State.Find)
		if err != nil {
			return nil
		}
		found := make([]bool, c.Sizes().Functions)
		for id := 1; id < len(found); id++ {
			found[id] = pattern.Matches(c.Name(model.FunctionID(id)))
		}
		return found
	})
}
