package view

import (
	"slices"
	"strings"
)

// toggled returns a copy of list with item removed if it was there, and added if not.
func toggled[T comparable](list []T, item T) []T {
	if !slices.Contains(list, item) {
		return append(slices.Clip(list), item)
	}
	return without(list, func(other T) bool { return other == item })
}

// without returns nil and never an empty slice, so that equal choices are equal states.
func without[T comparable](list []T, drop func(T) bool) []T {
	list = slices.DeleteFunc(slices.Clone(list), drop)
	if len(list) == 0 {
		return nil
	}
	return list
}

// Show steps to a row. Compare mode goes on comparing, with that row as its new side.
func (s State) Show(key string, position int) State {
	if key != s.Current && s.Object != RepeatedStrings && s.Object != DetachedNodes {
		s = s.ShowObject("") // it is another snapshot's
	}
	s.Current, s.Position = key, position
	if s.Mode == Compare {
		s.Baseline.OneByOne = !s.Baseline.IsRest()
	} else {
		s.Mode = Step
	}
	return s
}

// ToggleMerge switches between one row and all of them.
func (s State) ToggleMerge() State {
	switch {
	case s.Mode == Compare && !s.Baseline.IsRest():
		s.Baseline.OneByOne = !s.Baseline.OneByOne
	case s.Mode == Merge:
		s.Mode = Step
	default:
		s.Mode = Merge
	}
	return s
}

// CompareWith enters compare mode.
func (s State) CompareWith(baseline Baseline) State {
	s.Mode, s.Baseline = Compare, baseline
	return s
}

// SetKind shows the entries of one kind, or with "", all. Each kind comes back with the measure that it was left with.
func (s State) SetKind(kind string) State {
	if kind == s.Kind {
		return s
	}
	left := KindMeasure{s.Kind, s.Measure}
	if kind != "" {
		s.Measure = ""
	}
	for _, remembered := range s.KindMeasures {
		if remembered.Kind == kind {
			s.Measure = remembered.Measure
		}
	}
	s.KindMeasures = append(without(s.KindMeasures, func(k KindMeasure) bool { return k.Kind == kind || k.Kind == left.Kind }), left)
	s.Kind, s.Zoom, s.Magnified, s.Scroll = kind, Path{}, Part{}, 0
	if s.Baseline.Row != "" {
		s.Mode, s.Baseline = Merge, Baseline{} // that row is of the other kind
	}
	return s
}

// Rename gives a column a heading, or with "", its usual one again. An order or a grouping by
// the old heading goes on under the column's name.
func (s State) Rename(column, title string) State {
	for _, old := range s.Renames {
		if old.Column != column {
			continue
		}
		if sorted, _ := SortColumn(s.Sort); sorted == old.Title {
			s.Sort = strings.TrimSuffix(s.Sort, old.Title) + column
		}
		if slices.Contains(s.GroupBy, old.Title) {
			s = s.ToggleGroup(old.Title).ToggleGroup(column)
		}
	}
	s.Renames = without(s.Renames, func(r Rename) bool { return r.Column == column })
	if title != "" {
		s.Renames = append(s.Renames, Rename{column, title})
	}
	return s
}

// SortBy sorts by a column, or reverses the order if it is sorted so already.
func (s State) SortBy(column string, fallingFirst bool) State {
	s.Sort = NextSort(s.Sort, column, fallingFirst)
	return s
}

// NextSort returns the order after a click on a column's header.
func NextSort(order, column string, fallingFirst bool) string {
	current, falling := SortColumn(order)
	if current == column && !falling || current != column && fallingFirst {
		return "-" + column
	}
	return column
}

// SortColumn takes an order apart.
func SortColumn(order string) (column string, falling bool) { return strings.CutPrefix(order, "-") }

// ToggleGroup adds a column to those that rows are grouped by, or removes it.
func (s State) ToggleGroup(column string) State {
	s.GroupBy = toggled(s.GroupBy, column)
	return s
}

// TogglePair adds a column to those that a comparison is paired by, or removes it.
func (s State) TogglePair(column string) State {
	s.PairBy = toggled(without(s.PairBy, func(name string) bool { return name == Unpaired }), column)
	return s
}

// TogglePin adds a pinned column, or removes it.
func (s State) TogglePin(pin Pin) State {
	s.Pins = toggled(s.Pins, pin)
	return s
}

// SetColumn replaces the user's say about one column.
func (s State) SetColumn(column Column) State {
	s.Columns = append(without(s.Columns, func(c Column) bool { return c.Name == column.Name }), column)
	return s
}

// SetView changes the view. Paths mean something else in each view, so the zoom ends and
// the selection moves to the widest box of its function. Only time order has the paths of top down.
func (s State) SetView(view View) State {
	if s.View == view {
		return s
	}
	samePaths := s.View.ReadsTopDown() && view.ReadsTopDown()
	s.View = view
	if view != Sandwich {
		s.Pivot = ""
	}
	if samePaths {
		s.Zoom, s.Magnified, s.Scroll = Path{}, Part{}, 0
		return s
	}
	return s.reshaped()
}

// ReadsTopDown reports whether the view's paths lead from the outermost caller.
func (v View) ReadsTopDown() bool { return v == TopDown || v == TimeOrder }

// PivotOn shows the callers and callees of the frames that match.
func (s State) PivotOn(pattern string) State {
	s.View, s.Pivot = Sandwich, pattern
	return s.reshaped()
}

// ToggleCollapse folds direct recursion, or unfolds it.
func (s State) ToggleCollapse() State {
	s.Collapse = !s.Collapse
	return s.reshaped()
}

// SetLastFrame ends stacks in the value of a label, or with "", as they were recorded.
func (s State) SetLastFrame(label string) State {
	s.LastFrame = label
	return s.reshaped()
}

func (s State) reshaped() State {
	s.Zoom, s.Magnified, s.Scroll, s.Unfolded = Path{}, Part{}, 0, nil
	if function, ok := s.Selected.Last(); ok {
		s.Selected = Anywhere(function)
	}
	return s
}

// AddFilter adds a frame filter. A show-from filter replaces the one before it.
func (s State) AddFilter(filter Filter) State {
	others := without(s.Filters, func(f Filter) bool { return f == filter || f.Kind == ShowFrom && filter.Kind == ShowFrom })
	s.Filters = append(others, filter)
	return s.filtered(filter)
}

// RemoveFilter removes a frame filter.
func (s State) RemoveFilter(filter Filter) State {
	s.Filters = without(s.Filters, func(f Filter) bool { return f == filter })
	return s.filtered(filter)
}

// filtered keeps the zoom under a filter that only drops whole stacks.
func (s State) filtered(filter Filter) State {
	if filter.Kind == ShowStack || filter.Kind == HideStack {
		return s
	}
	return s.reshaped()
}

// Select selects a box, or with the root's path, none.
func (s State) Select(path Path) State {
	s.Selected, s.Call = path, Call{}
	return s.ShowObject("")
}

// ZoomTo lets a box fill the width, and scrolls so that a few of its callers stay in view.
func (s State) ZoomTo(path Path) State {
	const callers = 3
	s.Zoom, s.Magnified = path, Part{}
	if s.View != Sandwich {
		s.Scroll = max(0, len(path.Functions)-1-callers)
	}
	return s
}

// ZoomOut widens the zoom by one level. At the root it clears the selection.
func (s State) ZoomOut() State {
	if s.Magnified != (Part{}) {
		s.Magnified = Part{}
		return s
	}
	if len(s.Zoom.Functions) == 0 {
		return s.Select(Path{})
	}
	return s.ZoomTo(s.Zoom.Prefix(len(s.Zoom.Functions) - 1))
}
