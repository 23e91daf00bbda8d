// Package query is the one function from a collection and a view state to what is shown.
//
// Start with the zero Engine. Ask gives an Answer, from which the command line and the exports
// take their figures. Show gives a Screen, which is all that the window draws.
package query

import (
	"context"
	"fmt"
	"time"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// Engine answers questions, and keeps the last result of each stage for the next. The zero
// value is ready. One goroutine at a time may use it and its answers.
type Engine struct {
	lastFrame cache[lastFrameInput, *model.Collection]
	snapshots snapshotStages
	rows      rowStages
	// A sandwich needs trees with its pivot for the flamegraph, and without for the panels.
	plain, pivoted treeStages
	outliers       cache[outliersInput, []compare.Oddity]
	time           timeStages
	findings       findingsSearch
	screen         screenStages
	background     *background // nil if Show waits for slow analysis
}

// Ask works out the working set and what of it is shown. A choice that does not fit the
// collection gives a *UsageError.
func (e *Engine) Ask(ctx context.Context, c *model.Collection, state view.State) (*Answer, error) {
	return e.ask(ctx, c, state, nil)
}

// ask leaves the outlier scores empty while a background is working on them.
func (e *Engine) ask(ctx context.Context, c *model.Collection, state view.State, slow *background) (*Answer, error) {
	a, err := e.answer(ctx, c, state, slow)
	return a, asUsage(err)
}

func (e *Engine) answer(ctx context.Context, c *model.Collection, state view.State, slow *background) (*Answer, error) {
	c, err := e.withLastFrame(ctx, c, state.LastFrame)
	if err != nil {
		return nil, err
	}
	redrawn, err := e.snapshots.redraw(ctx, c, state)
	if err != nil {
		return nil, err
	}
	c = redrawn.collection
	choices := e.rows.settleRate(c, state)
	lens, err := e.lens(ctx, c, state, choices)
	if err != nil {
		return nil, err
	}
	if lens.Measure != model.NoMeasure {
		state.Measure = c.Measures[lens.Measure].Name
	}
	sheet, unstretched, err := e.rows.selectRows(ctx, lens, choices)
	if err != nil {
		return nil, err
	}
	selected, err := e.rows.withinStretch(ctx, sheet, unstretched, choices, state)
	if err != nil {
		return nil, err
	}
	filter, plainFilter, err := e.filters(ctx, c, state.Frames)
	if err != nil {
		return nil, err
	}
	a := &Answer{Setting: compare.Setting{Lens: lens, Filter: filter}, ctx: ctx, redrawn: redrawn, selected: selected, unstretched: unstretched, rate: choices.Rate, time: &e.time}
	a.working = e.rows.working.get(workingSetInput{selected, lens})
	a.moments = e.rows.moments.get(momentsInput{selected.Layout(), a.working})
	a.strayTicks = e.rows.strayTicks.get(strayTicksInput{selected})
	a.outliers = e.outliers.of(outliersInput{compare.Setting{Lens: lens, Filter: plainFilter}, a.working, clusterColumn(selected, state.Rows)})

	scored := selected
	state.Unusual = wantsScores(selected, state.Rows)
	if state.Unusual {
		input := scoresInput{table: selected, outliers: a.outliers}
		if !slow.available(ctx, a.outliers, firstWaitIn(state)) {
			input.outliers, a.scoresPending = nil, true
		}
		scored, err = e.rows.scored.get(ctx, input)
		if err != nil {
			return nil, err
		}
	}
	a.Table, err = e.rows.sorted.get(ctx, sortInput{scored, state.Sort})
	if err != nil {
		return nil, err
	}
	a.Current, a.State = currentRow(a.Table, state)

	a.sides, err = e.rows.chooseSides(ctx, sheet, a)
	if err != nil {
		return nil, err
	}
	a.plain = e.plain.results(a, plainFilter, false)
	a.results = a.plain
	if state.View == view.Sandwich {
		a.results = e.pivoted.results(a, filter, true)
	}
	return a, nil
}

// lens takes the chosen measure, or else the default of most of the working set.
func (e *Engine) lens(ctx context.Context, c *model.Collection, state view.State, choices view.Rows) (model.Lens, error) {
	window, err := model.ParseWindow(state.From, state.Until)
	if err != nil {
		return model.Lens{}, &UsageError{err, func(s *view.State) { s.From, s.Until = "", "" }}
	}
	lens := model.Lens{Collection: c, Measure: c.MeasureNamed(state.Measure), Window: window}
	if state.Measure != "" && lens.Measure == model.NoMeasure {
		return lens, unknownMeasure(c, state.Measure)
	}
	if state.Measure != "" {
		return lens, nil
	}
	// Pinned columns need a measure before the filter can say which rows there are.
	lens.Measure = commonDefault(c, c.Entries, model.NoMeasure)
	_, selected, err := e.rows.selectRows(ctx, lens, choices)
	if err != nil {
		return lens, err
	}
	return lens.With(commonDefault(c, grid.Entries(selected.Working), lens.Measure)), nil
}

func unknownMeasure(c *model.Collection, name string) error {
	var names []string
	for _, measure := range c.Measures {
		names = append(names, measure.Name)
	}
	err := fmt.Errorf("unknown measure %q%s", name, grid.Suggestion(name, names))
	return &UsageError{err, func(s *view.State) { s.Measure = "" }}
}

// filters returns the frame filter, and the same without a sandwich's pivot.
func (e *Engine) filters(ctx context.Context, c *model.Collection, frames view.Frames) (filter, plain *flame.Filter, err error) {
	unpivoted := view.Frames{Filters: frames.Filters, Collapse: frames.Collapse, HideIdle: frames.HideIdle}
	plain, err = e.plain.filter.get(ctx, filterInput{c, unpivoted})
	if err != nil || frames.View != view.Sandwich {
		e.pivoted = treeStages{}
		return plain, plain, err
	}
	filter, err = e.pivoted.filter.get(ctx, filterInput{c, frames})
	return filter, plain, err
}

func firstWaitIn(state view.State) time.Duration {
	if state.Stepping() {
		return 0
	}
	return firstWait
}
