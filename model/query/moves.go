package query

import (
	"cmp"
	"regexp"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// The transitions here need to know what is on the screen. They take the present state,
// which may already be some steps ahead of the screen's.

// Step moves through the working set and wraps at its ends. From a merge it goes to the current row.
func (s *Screen) Step(state view.State, rows int) view.State {
	n := len(s.Grid.Working)
	if n == 0 {
		return state
	}
	position, working := s.position(state)
	if !state.Stepping() {
		rows = 0
	} else if !working && rows > 0 {
		rows-- // a row that is ticked off already has the next one's position
	}
	return s.JumpTo(state, ((position+rows)%n+n)%n)
}

// Leap is Step that stops at the ends.
func (s *Screen) Leap(state view.State, rows int) view.State {
	position, _ := s.position(state)
	return s.JumpTo(state, position+rows)
}

func (s *Screen) position(state view.State) (position int, working bool) {
	if s.Grid.Index(state.Current) < 0 {
		return min(state.Position, len(s.Grid.Working)-1), true
	}
	return s.Grid.Position(state.Current)
}

// JumpTo steps to a place in the working set, or the nearest that there is.
func (s *Screen) JumpTo(state view.State, position int) view.State {
	if len(s.Grid.Working) == 0 {
		return state
	}
	position = max(0, min(position, len(s.Grid.Working)-1))
	return state.Show(s.Grid.Working[position].Key, position)
}

// TickCurrent ticks the current row off or on.
func (s *Screen) TickCurrent(state view.State) view.State {
	index := s.Grid.Index(state.Current)
	if index < 0 {
		index = s.Current
	}
	if index < 0 {
		return state
	}
	state.Current = s.Grid.Rows[index].Key
	return grid.Tick(state, s.Grid.Rows[index])
}

// StepMeasure moves through the measures and wraps at their ends.
func (s *Screen) StepMeasure(state view.State, by int) view.State {
	if n := len(s.Measures); n > 0 {
		state.Measure = s.Measures[(max(0, slices.Index(s.Measures, cmp.Or(state.Measure, s.State.Measure)))+by+n)%n]
	}
	return state
}

// Sandwich pivots on the selected frame, or without one, on the function with the most self value.
func (s *Screen) Sandwich(state view.State) view.State {
	function, selected := state.Selected.Last()
	if !selected {
		if s.Scene == nil || s.Scene.Heaviest() == 0 {
			return state
		}
		function = view.FunctionOf(s.Collection, s.Scene.Heaviest())
	}
	return state.Select(view.Anywhere(function)).PivotOn(model.ExactPattern(function.Name))
}

// Choose selects a function that was picked from a list. In a sandwich it becomes the pivot.
func Choose(state view.State, function view.Function) view.State {
	state = state.Select(view.Anywhere(function))
	if state.View == view.Sandwich {
		return state.PivotOn(model.ExactPattern(function.Name))
	}
	return state
}

// WithoutUnusual takes the column of outlier scores away, and its order with it.
func WithoutUnusual(state view.State) view.State {
	return grid.WithColumn(state, &grid.Column{Name: grid.UnusualColumn, Role: grid.Score}, false)
}

// Baselines returns filter expressions that suggest themselves as a baseline, those that
// part the working set in two first.
func (s *Screen) Baselines() []string {
	halving, others := s.baselines()
	return append(halving, others...)
}

var namesTheEarlier = regexp.MustCompile(`(?i)(^|[^a-z])(before|old|base|baseline|control|main|master|stable|prod)([^a-z]|$)`)

func (s *Screen) baselines() (halving, others []string) {
	const fewValues = 6
	measure := s.Collection.MeasureNamed(s.State.Measure)
	for _, fact := range s.Grid.Facts() {
		values := s.Grid.Values(fact, measure, fewValues)
		if len(values) < 2 || fact.Kind != model.Text && fact.Name != model.PIDColumn || fact.Name == model.PathColumn {
			continue
		}
		// What people call the earlier of two does not always sort first.
		if len(values) == 2 && namesTheEarlier.MatchString(values[1].String()) {
			slices.Reverse(values)
		}
		for _, value := range values {
			if term := grid.Term(fact.Name, "=", value); len(values) == 2 {
				halving = append(halving, term)
			} else {
				others = append(others, term)
			}
		}
	}
	return halving, others
}

// Compare enters compare mode with the last baseline. Without one, it takes a column that
// parts the working set in two, or else the rest of the working set.
func (s *Screen) Compare(state view.State) view.State {
	baseline := state.Baseline
	if halving, _ := s.baselines(); baseline.IsRest() && len(halving) > 0 {
		baseline.Where = halving[0]
	}
	if state.Panel == view.DetailsPanel {
		state.Panel = view.FunctionsPanel
	}
	baseline.OneByOne = false
	return state.CompareWith(baseline)
}
