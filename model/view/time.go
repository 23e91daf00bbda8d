package view

// Range is the part of the time axis that is in view, in nanoseconds since the start of each run.
// Unlike the time window it changes no figure. The zero value is all of the axis.
type Range struct {
	From  int64 `json:"from"`
	Until int64 `json:"until"`
}

// shortestRange is in nanoseconds.
const shortestRange = 100

// On returns the range as it is shown on an axis of some length: moved and cut to fit, and never empty.
func (r Range) On(length int64) Range {
	if r.From < 0 {
		r = Range{0, max(r.Until, 0) - max(r.From, -length)}
	}
	if r.Until <= r.From || r.Until-r.From >= length {
		return Range{0, length}
	}
	until := min(r.Until, length)
	return Range{until - r.Length(), until}
}

// Length returns the nanoseconds of a range that is on an axis.
func (r Range) Length() int64 { return r.Until - r.From }

// ShowRange brings a stretch of an axis into view.
func (s State) ShowRange(r Range, length int64) State {
	if missing := shortestRange - r.Length(); missing > 0 {
		r = Range{r.From - missing/2, r.From - missing/2 + shortestRange}
	}
	s.Range = r.On(length)
	if s.Range.Length() == length {
		s.Range = Range{}
	}
	return s
}

// ZoomTime magnifies the axis by a factor. What is at a place, from 0 to 1, stays there.
func (s State) ZoomTime(factor, place float64, length int64) State {
	r := s.Range.On(length)
	shown := max(shortestRange, int64(min(float64(length), float64(r.Length())/factor)))
	from := r.From + int64(place*float64(r.Length()-shown))
	return s.ShowRange(Range{from, from + shown}, length)
}

// PanTime moves on by a part of what is in view.
func (s State) PanTime(part float64, length int64) State {
	r := s.Range.On(length)
	shift := int64(max(-1, min(1, part)) * float64(r.Length()))
	return s.ShowRange(Range{r.From + shift, r.Until + shift}, length)
}

// Call says which of the calls along the selected path is meant, in the flame chart.
type Call struct {
	// Entry is the key of its entry, and Lane counts that entry's lanes from 0.
	Entry string `json:"entry"`
	Lane  int    `json:"lane,omitempty"`
	// At is a time during it.
	At int64 `json:"at"`
}

// SelectCall selects a box of the flame chart.
func (s State) SelectCall(path Path, call Call) State {
	s = s.Select(path)
	s.Call = call
	return s
}
