package query

import (
	"cmp"
	"slices"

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
	n := len(s.Measures)
	if n == 0 {
		return state
	}
	return s.SetMeasure(state, s.Measures[(max(0, slices.Index(s.Measures, cmp.Or(state.Measure, s.State.Measure)))+by+n)%n])
}

// SetMeasure changes the measure. Stepping moves on to the next row that has it.
func (s *Screen) SetMeasure(state view.State, name string) view.State {
	state.Measure = name
	rows, measure := s.Grid.Working, s.Collection.MeasureNamed(name)
	if !state.Stepping() || len(rows) == 0 {
		return state
	}
	position, _ := s.position(state)
	for step := range rows {
		at := (position + step) % len(rows)
		if rows[at].Has(measure) {
			if step > 0 {
				state = s.JumpTo(state, at)
			}
			break
		}
	}
	return state
}

// StepKind moves through the kinds that have rows, and wraps at their ends.
func (s *Screen) StepKind(state view.State, by int) view.State {
	kinds := slices.DeleteFunc(slices.Clone(s.Kinds), func(k KindCount) bool { return k.Entries == 0 })
	n := len(kinds)
	if n == 0 {
		return state
	}
	at := slices.IndexFunc(kinds, func(k KindCount) bool { return k.Kind == state.Kind })
	return state.SetKind(kinds[(max(0, at)+by+n)%n].Kind)
}

// TogglePerSecond switches between figures per second and those of whole runs.
func (s *Screen) TogglePerSecond(state view.State) view.State {
	if s.PerSecond {
		state.Rate = view.WholeRun
	} else {
		state.Rate = view.PerSecond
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
	return state.Select(view.Anywhere(function)).PivotOn(function.Pattern())
}

// Choose selects a function that was picked from a list. In a sandwich it becomes the pivot.
func Choose(state view.State, function view.Function) view.State {
	state = state.Select(view.Anywhere(function))
	if state.View == view.Sandwich {
		return state.PivotOn(function.Pattern())
	}
	return state
}

// WithoutUnusual takes the column of outlier scores away, and its order with it.
func WithoutUnusual(state view.State) view.State {
	return grid.WithColumn(state, &grid.Column{Name: grid.UnusualColumn, Role: grid.Score}, false)
}
