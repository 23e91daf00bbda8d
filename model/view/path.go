package view

import (
	"slices"

	"flamebook/model"
)

// Function names a function in a way that outlasts the collection's ids.
type Function struct {
	Name      string `json:"name"`
	Qualifier string `json:"qualifier,omitempty"`
}

// FunctionOf names one of a collection's functions.
func FunctionOf(c *model.Collection, id model.FunctionID) Function {
	function := c.Function(id)
	return Function{function.Name, function.Qualifier}
}

// Pattern returns the pattern that matches this function, and no other of its name that has another qualifier.
func (f Function) Pattern() string { return model.FunctionPattern(f.Name, f.Qualifier) }

// Path names a box of the flamegraph by the functions that lead to it. Without any, it is the root.
type Path struct {
	Functions []Function `json:"functions,omitempty"`
	// Callers puts the path in the upper half of the sandwich view.
	Callers bool `json:"callers,omitempty"`
	// Anywhere stands for the widest box of the last function, wherever that is.
	Anywhere bool `json:"anywhere,omitempty"`
}

// Anywhere returns the path to the widest box of a function.
func Anywhere(function Function) Path { return Path{Functions: []Function{function}, Anywhere: true} }

// Last returns the function that the path ends in, or false for the root.
func (p Path) Last() (Function, bool) {
	if len(p.Functions) == 0 {
		return Function{}, false
	}
	return p.Functions[len(p.Functions)-1], true
}

// Prefix returns the path of the first n functions.
func (p Path) Prefix(n int) Path {
	if n <= 0 {
		return Path{}
	}
	return Path{Functions: p.Functions[:n:n], Callers: p.Callers}
}

// Contains reports whether other is this box or lies beyond it.
func (p Path) Contains(other Path) bool {
	n := len(p.Functions)
	return n == 0 || p.Callers == other.Callers && n <= len(other.Functions) && slices.Equal(p.Functions, other.Functions[:n])
}

// Unfold opens a row of the call tree's table, and those that lead to it.
func (s State) Unfold(path Path) State {
	if len(path.Functions) > 0 && !slices.ContainsFunc(s.Unfolded, path.Contains) {
		s.Unfolded = append(slices.DeleteFunc(slices.Clone(s.Unfolded), func(open Path) bool { return open.Contains(path) }), path)
	}
	return s
}

// Fold closes a row of the call tree's table. It selects the row, since a selection within would keep it open.
func (s State) Fold(path Path) State {
	s = s.SelectInTree(path)
	s.Unfolded = slices.DeleteFunc(slices.Clone(s.Unfolded), path.Contains)
	if len(s.Unfolded) == 0 {
		s.Unfolded = nil
	}
	return s.Unfold(path.Prefix(len(path.Functions) - 1))
}

// SelectInTree is Select that leaves the rows of the call tree's table where they are.
func (s State) SelectInTree(path Path) State {
	if !s.Selected.Anywhere && !s.Selected.Callers {
		s = s.Unfold(s.Selected.Prefix(len(s.Selected.Functions) - 1))
	}
	return s.Select(path)
}
