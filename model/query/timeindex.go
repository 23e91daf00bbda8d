package query

import (
	"context"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/activity"
)

// timeStages index the samples once. None of their inputs holds the time window or the range.
type timeStages struct {
	rows       memo[rowEntriesInput, [][]*model.Entry]
	times      memo[timedRowsInput, *timedRows]
	workStacks memo[workStacksInput, model.StackSet]
	litStacks  memo[litStacksInput, model.StackSet]
	work, lit  cache[rowActivityInput, *rowActivity]
	sum        memo[sumActivityInput, *sumActivity]
	litSum     memo[sumActivityInput, *sumActivity]
	sequences  memo[sequencesInput, *sequences]
	lanes      cache[chartLanesInput, *chartLanes]
}

type rowEntriesInput struct{ table *grid.Table }

func (in rowEntriesInput) compute() (rows [][]*model.Entry) {
	for _, row := range in.table.Rows {
		rows = append(rows, row.Entries)
	}
	return rows
}

// timedRows are the rows that have timestamps. Each is known by its first entry.
type timedRows struct {
	rows   [][]*model.Entry
	lanes  map[*model.Entry][]model.Lane // of every entry
	marks  map[*model.Entry][]model.Mark
	length int64
}

type timedRowsInput struct {
	lens model.Lens
	rows [][]*model.Entry
}

func (in timedRowsInput) compute() *timedRows {
	t := &timedRows{lanes: map[*model.Entry][]model.Lane{}, marks: map[*model.Entry][]model.Mark{}, length: 1}
	c, entries := in.lens.Collection, slices.Concat(in.rows...)
	for i, lanes := range in.lens.Lanes(entries) {
		for _, lane := range lanes {
			_, until := lane.Span(lane.Len() - 1)
			t.lanes[entries[i]], t.length = lanes, max(t.length, until, c.Covered(entries[i]))
		}
	}
	// A thread that did nothing of this kind has an empty track, with the marks of its process.
	wasIdle := func(e *model.Entry) bool { return e.Has(in.lens.Measure) && e.Timed() && c.Covered(e) > 0 }
	for _, row := range in.rows {
		if len(t.lanesOf(row)) > 0 || slices.ContainsFunc(row, wasIdle) {
			t.rows, t.marks[row[0]] = append(t.rows, row), c.Marks(row)
		}
	}
	return t
}

func (t *timedRows) lanesOf(entries []*model.Entry) (lanes []model.Lane) {
	for _, e := range entries {
		lanes = append(lanes, t.lanes[e]...)
	}
	return lanes
}

// timedRows returns nil if no row of the grid has timestamps for the measure.
func (st *timeStages) timedRows(a *Answer) *timedRows {
	lens := model.Lens{Collection: a.Lens.Collection, Measure: a.Lens.Measure}
	if _, timed := lens.Collection.Length(); !timed {
		*st = timeStages{}
		return nil
	}
	times := st.times.get(timedRowsInput{lens, st.rows.get(rowEntriesInput{a.selected})})
	if len(times.lanes) == 0 {
		return nil
	}
	return times
}

// workStacksInput asks for the stacks that pass a filter and are not idle, or nil for all.
type workStacksInput struct {
	collection *model.Collection
	filter     *flame.Filter
}

func (in workStacksInput) compute() model.StackSet {
	set := in.collection.IdleStacks()
	if set == nil {
		return in.filter.Kept()
	}
	for id, idle := range set {
		set[id] = !idle && in.filter.Keeps(model.StackID(id))
	}
	return set
}

// litStacksInput asks for the stacks with the chosen function or a found one.
type litStacksInput struct {
	collection *model.Collection
	filter     *flame.Filter
	chosen     model.FunctionID
	found      []bool
}

func (in litStacksInput) compute() model.StackSet {
	functions := make([]bool, in.collection.Sizes().Functions)
	copy(functions, in.found)
	functions[in.chosen] = true
	return in.filter.HoldingAny(functions)
}

type rowActivity struct {
	indexes map[*model.Entry]*activity.Index
	peak    float64
}

type rowActivityInput struct {
	times  *timedRows
	stacks model.StackSet
}

func (in rowActivityInput) compute(ctx context.Context) (*rowActivity, error) {
	all := &rowActivity{indexes: make(map[*model.Entry]*activity.Index, len(in.times.rows))}
	var indexes []*activity.Index
	for _, row := range in.times.rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		index := activity.New(in.times.lanesOf(row), in.stacks, in.times.length)
		all.indexes[row[0]], indexes = index, append(indexes, index)
	}
	all.peak = activity.Peak(in.times.length, indexes...)
	return all, nil
}

type sumActivity struct {
	index *activity.Index
	peak  float64
	marks []model.Mark
}

type sumActivityInput struct {
	collection *model.Collection
	times      *timedRows
	entries    []*model.Entry
	stacks     model.StackSet
}

func (in sumActivityInput) compute() *sumActivity {
	index := activity.New(in.times.lanesOf(in.entries), in.stacks, in.times.length)
	return &sumActivity{index, activity.Peak(in.times.length, index), in.collection.Marks(in.entries)}
}
