package query

import (
	"cmp"
	"context"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/grid"
	"flamebook/model/internal/lists"
	"flamebook/model/view"
)

// rowStages lead from a collection to the rows behind the flamegraph.
type rowStages struct {
	sheet      cache[sheetInput, *grid.Sheet]
	selected   cache[selectInput, *grid.Table]
	stretched  cache[selectInput, *grid.Table]
	strayTicks memo[strayTicksInput, int]
	working    memo[workingSetInput, *rowSet]
	scored     cache[scoresInput, *grid.Table]
	sorted     cache[sortInput, *grid.Table]
	current    memo[currentRowInput, *rowSet]
	compared   cache[comparedInput, sides]
	moments    memo[momentsInput, *moments]
	latest     memo[latestInput, *rowSet]
	askedRate  memo[askedRateInput, bool]
}

// selectRows returns all rows, and those that pass the filter in natural order.
func (r *rowStages) selectRows(ctx context.Context, lens model.Lens, choices view.Rows) (*grid.Sheet, *grid.Table, error) {
	if len(choices.Pins) == 0 {
		lens.Measure = model.NoMeasure // so that the sheet outlasts a change of measure
	}
	sheet, err := r.sheet.get(ctx, sheetInput{lens, view.Rows{
		Delta: choices.Delta, Rate: choices.Rate, Renames: choices.Renames, Extract: choices.Extract, Split: choices.Split, Pins: choices.Pins,
		Cluster: choices.Cluster,
	}})
	if err != nil {
		return nil, nil, err
	}
	choices.Sort, choices.Unusual = "", false // they come later
	selected, err := r.selected.get(ctx, selectInput{sheet, choices})
	return sheet, selected, err
}

// settleRate returns the choices of rows with a rate that is not left to us.
func (r *rowStages) settleRate(c *model.Collection, state view.State) view.Rows {
	if state.Rate == view.AutoRate {
		state.Rate = view.WholeRun
		if state.Mode == view.Compare && r.askedRate.get(askedRateInput{c}) {
			state.Rate = view.PerSecond
		}
	}
	return state.Rows
}

// askedRateInput asks whether the runs' lengths were all chosen, and differ.
type askedRateInput struct{ collection *model.Collection }

func (in askedRateInput) compute() bool {
	var durations []float64
	for _, run := range in.collection.Runs() {
		duration := model.Lens{Collection: in.collection}.Duration(run.Entries[0])
		if duration == 0 {
			continue
		}
		if !run.AskedDuration {
			return false
		}
		durations = append(durations, float64(duration))
	}
	return len(durations) > 0 && !sameDuration(slices.Min(durations), slices.Max(durations))
}

type sheetInput struct {
	lens    model.Lens
	choices view.Rows
}

func (in sheetInput) compute(ctx context.Context) (*grid.Sheet, error) {
	return grid.NewSheetContext(ctx, in.lens, in.choices)
}

type selectInput struct {
	sheet   *grid.Sheet
	choices view.Rows
}

func (in selectInput) compute(ctx context.Context) (*grid.Table, error) {
	return in.sheet.SelectContext(ctx, in.choices)
}

type strayTicksInput struct{ table *grid.Table }

func (in strayTicksInput) compute() int { return in.table.StrayTicks() }

type outliersInput struct {
	setting compare.Setting
	working *rowSet
	cluster *grid.Column // nil unless rows are scored within their clusters
}

func clusterColumn(table *grid.Table, choices view.Rows) *grid.Column {
	if !choices.Cluster {
		return nil
	}
	return table.Column(table.ClusterName())
}

func (in outliersInput) compute(ctx context.Context) (all []compare.Oddity, err error) {
	if in.cluster == nil {
		return in.setting.Outliers(ctx, in.working.rows)
	}
	for _, rows := range lists.GroupBy(in.working.rows, in.cluster.Value) {
		oddities, err := in.setting.Outliers(ctx, rows)
		if err != nil {
			return nil, err
		}
		all = append(all, oddities...)
	}
	slices.SortFunc(all, func(a, b compare.Oddity) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), model.CompareNatural(a.Row.Key, b.Row.Key))
	})
	return all, nil
}

// wantsScores is true also for a sort by scores, unless a column of the data has their name.
func wantsScores(table *grid.Table, choices view.Rows) bool {
	column, _ := view.SortColumn(choices.Sort)
	return choices.Unusual || column == grid.UnusualColumn && table.Column(column) == nil
}

type scoresInput struct {
	table    *grid.Table
	outliers *lazy[[]compare.Oddity] // nil leaves the column empty
}

func (in scoresInput) compute(ctx context.Context) (*grid.Table, error) {
	if in.outliers == nil {
		return in.table.WithScores(nil), nil
	}
	oddities, err := in.outliers.get(ctx)
	if err != nil {
		return nil, err
	}
	scores := make(map[string]float64, len(oddities))
	for _, oddity := range oddities {
		scores[oddity.Row.Key] = oddity.Score
	}
	return in.table.WithScores(scores), nil
}

type sortInput struct {
	table *grid.Table
	order string
}

func (in sortInput) compute(context.Context) (*grid.Table, error) { return in.table.Sorted(in.order) }

// currentRow finds the row that stepping is at, and notes its key and place in the state.
func currentRow(table *grid.Table, state view.State) (*grid.Row, view.State) {
	var current *grid.Row
	switch index := table.Index(state.Current); {
	case index >= 0:
		current = table.Rows[index]
	case len(table.Working) > 0:
		current = table.Working[max(0, min(state.Position, len(table.Working)-1))]
	}
	// Until the first step there is no current row to keep through a sort.
	if current != nil && (state.Current != "" || state.Stepping()) {
		state.Current = current.Key
		state.Position, _ = table.Position(current.Key)
	}
	return current, state
}

// commonDefault returns the default measure of most entries. Of several, it takes the first in the collection.
func commonDefault(c *model.Collection, entries []*model.Entry, fallback model.MeasureID) model.MeasureID {
	votes := make([]int, len(c.Measures)+1)
	for _, e := range entries {
		if e.Default != model.NoMeasure {
			votes[e.Default]++
		}
	}
	if most := slices.Max(votes); most > 0 {
		return model.MeasureID(slices.Index(votes, most))
	}
	return fallback
}
