package model

import "slices"

// replaceEmptyDefaults makes a member open on a measure that has data. A default stands if
// any of the member's entries has data in it, so that idle threads agree with busy ones.
func (c *Collector) replaceEmptyDefaults(entries []*Entry) {
	filled := map[MeasureID]bool{}
	for _, e := range entries {
		for _, id := range e.Measures() {
			filled[id] = filled[id] || e.hasData(id)
		}
	}
	for _, e := range entries {
		if e.Default == NoMeasure || filled[e.Default] {
			continue
		}
		others := slices.DeleteFunc(e.Measures(), func(id MeasureID) bool { return !filled[id] })
		slices.Reverse(others) // sources put what matters most last
		unit := c.growing.Measures[e.Default].Unit
		sameUnit := slices.IndexFunc(others, func(id MeasureID) bool { return c.growing.Measures[id].Unit == unit })
		if len(others) > 0 {
			e.Default = others[max(sameUnit, 0)]
		}
	}
}

// hasData reports whether some sample has a value in a measure, even if they add up to 0.
func (e *Entry) hasData(measure MeasureID) bool {
	for t, s := range e.seriesOf(measure) {
		if s.magnitude != 0 && (s.balance == noBalance || t.total(s, allTime) != 0) {
			return true
		}
	}
	return false
}
