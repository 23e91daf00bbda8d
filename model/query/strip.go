package query

import (
	"context"
	"math"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
)

// Strip is one bar for each row of the working set, in the grid's order: its total, or its
// part in the selected function.
type Strip struct {
	Rows []*grid.Row
	// Subject says what the bars are of.
	Subject string

	table  *grid.Table
	shares bool
	unit   string
	values []float64 // NaN for a row without the measure
	// wholes are the rows' totals, against which a function's part is drawn.
	wholes  []float64
	largest float64
	inBase  map[*model.Entry]bool
	// prefix and suffix are the lengths of what all labels begin and end with.
	prefix, suffix int
}

type stripInput struct {
	table    *grid.Table
	working  *rowSet
	filter   *flame.Filter
	measure  string
	function model.FunctionID
	shares   bool
	base     *rowSet // nil if no bars are marked
}

func stripOf(a *Answer, chosen model.FunctionID) stripInput {
	in := stripInput{table: a.Table, working: a.working, filter: a.Filter, measure: a.State.Measure, function: chosen, shares: a.State.Shares && chosen != 0}
	if !a.State.Baseline.IsRest() {
		in.base = a.base
	}
	return in
}

func (in stripInput) compute(ctx context.Context) (*Strip, error) {
	lens, rows := in.working.lens, in.table.Working
	s := &Strip{Rows: rows, Subject: in.measure, table: in.table, shares: in.shares, unit: lens.Unit(), values: slices.Repeat([]float64{math.NaN()}, len(rows)), wholes: make([]float64, len(rows))}
	stacks := in.filter.Kept()
	if in.function != 0 {
		stacks, s.Subject = in.filter.Holding(in.function), lens.Collection.Name(in.function)
	}
	if in.shares {
		s.unit = model.Percent
	}
	for _, row := range in.working.rows { // in the order of memory, which a sort is not
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		value, weight := valueIn(lens, row, stacks)
		whole := weight
		if stacks != nil {
			_, whole = valueIn(lens, row, nil)
		}
		if in.shares {
			value = 100 * flame.Share(weight, whole)
		}
		at := in.table.PositionOf(row)
		s.values[at], s.wholes[at], s.largest = value, whole, max(s.largest, math.Abs(value))
	}
	s.prefix, s.suffix = sharedEnds(rows)
	if in.base != nil {
		s.inBase = map[*model.Entry]bool{}
		for _, e := range in.base.entries {
			s.inBase[e] = true
		}
	}
	return s, nil
}

// sharedEnds cuts only at the edges of folders, parts and extensions.
func sharedEnds(rows []*grid.Row) (prefix, suffix int) {
	if len(rows) < 2 {
		return 0, 0
	}
	first := rows[0].Label
	head, tail := first, first
	for _, row := range rows {
		for !strings.HasPrefix(row.Label, head) {
			head = head[:len(head)-1]
		}
		for !strings.HasSuffix(row.Label, tail) {
			tail = tail[1:]
		}
	}
	prefix = strings.LastIndexAny(head, "/ ") + 1
	if at := strings.IndexAny(tail, "./"); at >= 0 {
		suffix = len(tail) - at
	}
	return prefix, suffix
}

// Name returns what tells a row's label from the others'.
func (s *Strip) Name(position int) string {
	label := s.Rows[position].Label
	if s.prefix >= len(label)-s.suffix {
		return label
	}
	return strings.TrimPrefix(label[s.prefix:len(label)-s.suffix], "· ")
}

// Top returns the value of a bar of full height.
func (s *Strip) Top() string { return model.HumanFloat(s.largest, s.unit) }

// Bar stands for one row, or for the tallest of several that share a pixel.
type Bar struct {
	Position int
	// Height is from 0 to 1.
	Height            float64
	Lacking, Baseline bool
}

// Bars returns no more bars than there is room for.
func (s *Strip) Bars(room int) []Bar {
	bars := make([]Bar, min(max(room, 1), len(s.values)))
	for i := range bars {
		bars[i] = Bar{Position: -1, Height: -1, Lacking: true}
	}
	for position, value := range s.values {
		bar, height := &bars[s.BarOf(position, len(bars))], flame.Share(math.Abs(value), s.largest)
		if math.IsNaN(value) {
			if bar.Position < 0 {
				bar.Position = position
			}
		} else if height > bar.Height {
			*bar = Bar{Position: position, Height: height}
		}
	}
	for i := range bars {
		bars[i].Height, bars[i].Baseline = max(0, bars[i].Height), s.inBase[s.Rows[bars[i].Position].Entries[0]]
	}
	return bars
}

// BarOf returns which of so many bars holds a position.
func (s *Strip) BarOf(position, bars int) int { return position * bars / len(s.values) }

// Describe says what a row's bar shows.
func (s *Strip) Describe(position int) string {
	value := s.values[position]
	if math.IsNaN(value) {
		return "lacks the measure"
	}
	text := model.HumanFloat(value, s.unit)
	if whole := s.wholes[position]; s.unit != model.Percent && math.Abs(value) < whole*(1-1e-9) {
		text += " (" + model.HumanFloat(100*math.Abs(value)/whole, model.Percent) + ")"
	}
	return text
}

// sum returns the value of some rows together. Shares are weighed by their rows' totals.
func (s *Strip) sum(rows []*grid.Row) float64 {
	var sum, weighed, whole float64
	for _, row := range rows {
		at := s.table.PositionOf(row)
		sum, weighed, whole = sum+s.values[at], weighed+s.values[at]*s.wholes[at], whole+s.wholes[at]
	}
	if s.shares {
		return flame.Share(weighed, whole)
	}
	return sum
}
