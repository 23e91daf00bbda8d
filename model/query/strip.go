package query

import (
	"math"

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

	unit   string
	values []float64 // NaN for a row without the measure
	// wholes are the rows' totals, against which a function's part is drawn.
	wholes  []float64
	largest float64
	inBase  map[*model.Entry]bool
}

type stripKey struct {
	table    *grid.Table
	lens     model.Lens
	filter   *flame.Filter
	function model.FunctionID
	shares   bool
	base     *side
}

func (a *Answer) strip() *Strip {
	key := stripKey{a.Table, a.Lens, a.Filter, a.chosen(), a.State.Shares && a.chosen() != 0, nil}
	if !a.State.Baseline.IsRest() {
		key.base = a.base
	}
	return a.engine.screen.strip.get(key, func() *Strip {
		rows := a.Table.Working
		s := &Strip{Rows: rows, Subject: a.State.Measure, unit: a.Lens.Unit(), values: make([]float64, len(rows)), wholes: make([]float64, len(rows))}
		set := a.Filter.Kept()
		if key.function != 0 {
			set, s.Subject = a.Filter.Holding(key.function), a.Lens.Collection.Name(key.function)
		}
		if key.shares {
			s.unit = model.Percent
		}
		for i := range s.values {
			s.values[i] = math.NaN()
		}
		for _, row := range a.working.rows { // in the order of memory, which a sort is not
			value, weight := a.part(row, set)
			whole := weight
			if set != nil {
				_, whole = a.part(row, nil)
			}
			if key.shares {
				value = 100 * flame.Share(weight, whole)
			}
			at := a.Table.PositionOf(row)
			s.values[at], s.wholes[at], s.largest = value, whole, max(s.largest, math.Abs(value))
		}
		if key.base != nil {
			s.inBase = map[*model.Entry]bool{}
			for _, e := range grid.Entries(key.base.rows) {
				s.inBase[e] = true
			}
		}
		return s
	})
}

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
