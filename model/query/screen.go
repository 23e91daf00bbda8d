package query

import (
	"context"
	"errors"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Request is all that a screen depends on.
type Request struct {
	Collection *model.Collection
	State      view.State
	Seek       Seek
	Viewport   paint.Viewport
	// SourcePaths say where source files are on this machine.
	SourcePaths []view.PathMapping
}

// Screen is what the window shows. It never changes, so the window can read it while the
// engine works on the next.
type Screen struct {
	Collection *model.Collection
	// State is the request's, with defaults filled in, searches done and misfits left out.
	State view.State
	// Repairs name the choices that were left out.
	Repairs []string
	Words

	Grid *Grid
	// Current is the current row's place in the grid, or -1.
	Current int
	// Measures are those that some row of the working set has, and the chosen one.
	Measures []string
	// Labels are those that entries can be split by.
	Labels []string
	// Scene is nil if there is no flamegraph to show.
	Scene    *paint.Scene
	Strip    *Strip
	Timeline *Timeline // nil if nothing has timestamps
	// Only the open panel is filled.
	Functions *Functions
	Details   []Detail
}

type screenParts struct {
	chosen                memo[madeFrom[*model.Collection], model.FunctionID]
	found                 memo[madeFrom[*model.Collection], []bool]
	matched               memo[madeFrom[*flame.Tree], flame.Figures]
	negative              memo[*flame.Tree, bool]
	spanBelow, spanAbove  memo[madeFrom[filteredRowsKey], float64]
	grid                  memo[madeFrom[*grid.Table], *Grid]
	measures              memo[rowsKey, []string]
	labels                memo[*model.Collection, []string]
	strip                 memo[stripKey, *Strip]
	activity, ownActivity keptActivity
	functions             memo[madeFrom[*flame.Tree], *Functions]
	details               memo[detailsKey, []Detail]
	source                memo[string, []string]
}

// Show works out a screen. Short of cancellation it does not fail: what stands in the way
// of a flamegraph is said in its place.
func (e *Engine) Show(ctx context.Context, request Request) (*Screen, error) {
	a, repairs, err := e.AskRepaired(ctx, request.Collection, request.State)
	if err == nil && request.Seek == MostUnusual {
		var state view.State
		if state, err = a.seekUnusual(); err == nil {
			a, err = e.Ask(ctx, request.Collection, state)
		}
	}
	if errors.Is(err, model.ErrOverflow) {
		repairs = append(repairs, "left out of the view: groups and scores, since "+err.Error())
		request.State.GroupBy, request.State.Unusual, request.State.Sort = nil, false, ""
		a, _, err = e.AskRepaired(ctx, request.Collection, request.State)
	}
	if err != nil {
		return nil, err
	}
	s := &Screen{Collection: request.Collection, Repairs: repairs, Current: -1}
	var obstacle error
	if s.Scene, obstacle = a.seekScene(request.Seek, request.Viewport); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s.State, s.Grid, s.Measures, s.Timeline = a.State, a.grid(), a.measures(), a.timeline()
	s.Labels = e.screen.labels.get(request.Collection, request.Collection.LabelKeys)
	if a.Current != nil {
		s.Current = a.Table.Index(a.Current.Key)
	}
	s.Words = a.words(s.Scene, obstacle)
	plain := a.Unpivoted()
	switch s.Strip = plain.strip(); {
	case a.State.Panel == view.DetailsPanel:
		s.Details = plain.details(s.Strip, request.SourcePaths)
	case a.State.Panel == view.FunctionsPanel && obstacle == nil:
		s.Functions = plain.functions()
	}
	return s, ctx.Err()
}

func (a *Answer) measures() []string {
	return a.engine.screen.measures.get(a.rows, func() (names []string) {
		for id, measure := range a.Lens.Collection.Measures {
			if model.MeasureID(id) == a.Lens.Measure || anyHas(a.rows.selected.Working, model.MeasureID(id)) {
				names = append(names, measure.Name)
			}
		}
		return names
	})
}

func anyHas(rows []*grid.Row, measure model.MeasureID) bool {
	for _, row := range rows {
		for _, e := range row.Entries {
			if e.Has(measure) {
				return true
			}
		}
	}
	return false
}
