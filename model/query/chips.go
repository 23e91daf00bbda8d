package query

import (
	"flamebook/model"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

// Chip is a choice that narrows or reshapes what is shown, and has no field of its own.
type Chip struct {
	Title  string
	Remove func(view.State) view.State
}

// Chips lists such choices of a screen.
func (s *Screen) Chips() (chips []Chip) {
	state := s.State
	add := func(present bool, title string, remove func(*view.State)) {
		if present {
			chips = append(chips, Chip{title, func(s view.State) view.State { remove(&s); return s }})
		}
	}
	add(len(state.Entries) > 0, "Only "+Counted(len(state.Entries), "entry", "entries"), func(s *view.State) { s.Entries = nil })
	add(len(state.TickedOff) > len(s.Grid.Rows)-len(s.Grid.Working), words.Count(len(state.TickedOff))+" ticked off", func(s *view.State) { s.TickedOff = nil })
	add(state.Stretch != view.Stretch{}, stretchTitle(state.Stretch), func(s *view.State) { s.Stretch = view.Stretch{} })
	add(state.Split != "", "Split by "+state.Split, func(s *view.State) { s.Split = "" })
	add(state.Delta, "Increase since the run before", func(s *view.State) { s.Delta = false })
	add(s.PerSecond, "Per second", func(next *view.State) { *next = s.TogglePerSecond(*next) })
	// An axis shows the window itself.
	add((state.From != "" || state.Until != "") && s.Tracks == nil, "Time window", func(s *view.State) { s.From, s.Until = "", "" })
	add(state.HideIdle, "Idle hidden", func(s *view.State) { s.HideIdle = false })
	add(state.Objects != view.AllObjects, objectsTitles[state.Objects], func(s *view.State) { *s = s.SetObjects(view.AllObjects) })
	add(state.Properties, "Properties", func(s *view.State) { *s = s.ToggleProperties() })
	add(state.LastFrame != "", "Last frame: "+state.LastFrame, func(s *view.State) { *s = s.SetLastFrame("") })
	add(state.View == view.Sandwich, "Pivot: "+model.PatternTitle(state.Pivot), func(s *view.State) { *s = s.SetView(view.TopDown) })
	for _, filter := range state.Filters {
		add(true, filter.Kind.Title()+": "+model.PatternTitle(filter.Pattern), func(s *view.State) { *s = s.RemoveFilter(filter) })
	}
	return chips
}
