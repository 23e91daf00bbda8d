package view

import (
	"slices"
	"strings"
)

// Objects says which of a heap snapshot's objects are drawn.
type Objects string

// The choices of objects.
const (
	AllObjects Objects = ""
	// NewObjects were not in the snapshot before, and GoneObjects were only there.
	NewObjects  Objects = "new"
	GoneObjects Objects = "gone"
	// Survivors were made between the first two snapshots, and are still alive.
	Survivors Objects = "survivors"
)

// The values of State.Object that ask for a list, and not for one object.
const (
	RepeatedStrings = "strings"
	DetachedNodes   = "detached"
)

// SetObjects draws only some of each snapshot's objects. Those of several moments overlap, so a merge takes the latest.
func (s State) SetObjects(objects Objects) State {
	s.Objects, s.Latest = objects, s.Latest || objects != AllObjects && !s.Mean
	s.Zoom, s.Magnified, s.Scroll = Path{}, Part{}, 0
	return s.ShowObject("")
}

// ToggleProperties tells the frames of a heap apart by the property that holds them, or merges them
// again. That renames frames, so the zoom ends. The next screen finds the selection under its new name.
func (s State) ToggleProperties() State {
	selected := s.Selected
	s.Properties = !s.Properties
	return s.reshaped().Select(selected)
}

// ShowObject makes Details describe an object or a list, or with "", the selected frame.
func (s State) ShowObject(name string) State {
	s.Object, s.Retainers, s.MoreObjects = name, nil, 0
	return s
}

// ToggleRetainer unfolds a row of the tree of retainers, or folds it with all below it.
func (s State) ToggleRetainer(row string) State {
	if !slices.Contains(s.Retainers, row) {
		s.Retainers = append(slices.Clip(s.Retainers), row)
		return s
	}
	s.Retainers = without(s.Retainers, func(other string) bool { return other == row || strings.HasPrefix(other, row+"/") })
	return s
}
