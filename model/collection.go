// Package model holds a collection of profiles: its entries, their measures, and the
// strings, frames and stacks that they share.
//
// To read a Collection, start with a Lens, which gives an Entry's total or the Sum of several
// by stack. To make one from files, see package importers. To make one by hand, fill a Builder,
// let a Collector take it in, and ask that for a Snapshot.
package model

import (
	"slices"

	"flamebook/model/internal/intern"
)

// MeasureID indexes a collection's Measures.
type MeasureID int

// NoMeasure stands for the absence of a measure.
const NoMeasure MeasureID = -1

// removedMeasure marks a series that a derived entry no longer has.
const removedMeasure MeasureID = -2

// SourceID indexes a collection's Sources.
type SourceID int

// Source is a file, folder or URL that was opened.
type Source struct {
	Name string
	// Location is the absolute path, or empty for what cannot be opened again.
	Location string
}

// Problem is something wrong with one member.
type Problem struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Collection is everything that is open, at one moment. It never changes, so any
// number of goroutines may read it.
type Collection struct {
	Entries  []*Entry // in order of arrival
	Measures []Measure
	Columns  []string // the names of all facts that some entry has
	Sources  []Source
	Skipped  []Problem
	Warnings []Problem
	// Cancelled is set if loading was stopped, so that some members are missing.
	Cancelled bool

	lastFrame   string // the label, in what WithLastFrame made
	runs        *runIndex
	formerNames *formerNames
	texts       intern.StringList
	labelSets   intern.StringList
	modules     []Module
	symbols     []symbolKey
	frames      []frameKey
	stacks      []intern.Node
	paths       []intern.Node
	functionOf  []FunctionID // by frame
	firstFrame  []FrameID    // by function
	pathOf      []PathID     // by stack
}

// MeasureNamed returns the measure with the given name, or NoMeasure.
func (c *Collection) MeasureNamed(name string) MeasureID {
	return MeasureID(slices.IndexFunc(c.Measures, func(m Measure) bool { return m.Name == name }))
}

// Text returns an interned string.
func (c *Collection) Text(id TextID) string { return c.texts.At(uint32(id)) }

// Labels returns a set of labels, sorted by key.
func (c *Collection) Labels(id LabelsID) []Label { return decodeLabels(c.labelSets.At(uint32(id))) }

// Module returns an executable or library.
func (c *Collection) Module(id ModuleID) Module { return c.modules[id] }

// Symbol returns a function as its build defined it.
func (c *Collection) Symbol(id SymbolID) Symbol { return c.symbols[id].symbol() }

// Frame returns a place in a function.
func (c *Collection) Frame(id FrameID) Frame { return c.frames[id].frame() }

// Stack returns a stack's innermost frame, and the stack of its callers.
func (c *Collection) Stack(id StackID) (callers StackID, frame FrameID) {
	node := c.stacks[id]
	return StackID(node.Parent), FrameID(node.Key)
}

// Path returns a path's innermost function, and the path of its callers.
func (c *Collection) Path(id PathID) (callers PathID, function FunctionID) {
	node := c.paths[id]
	return PathID(node.Parent), FunctionID(node.Key)
}

// PathOf returns the functions of a stack.
func (c *Collection) PathOf(id StackID) PathID { return c.pathOf[id] }

// FunctionOf returns the function that a frame is in.
func (c *Collection) FunctionOf(id FrameID) FunctionID { return c.functionOf[id] }

// Name returns a function's name.
func (c *Collection) Name(id FunctionID) string {
	return c.Text(c.symbols[c.frames[c.firstFrame[id]].symbol()].names.first())
}

// Function describes a function.
func (c *Collection) Function(id FunctionID) Function {
	frame := c.Frame(c.firstFrame[id])
	symbol := c.Symbol(frame.Symbol)
	return Function{
		Name: c.Text(symbol.Name), Qualifier: c.Text(symbol.Qualifier),
		File: c.Text(symbol.File), Module: c.Text(c.modules[frame.Module].File),
		Unsymbolized: frame.Flags&Unsymbolized != 0,
	}
}

// FunctionNamed returns the function with a name and qualifier, or 0. It scans them all.
func (c *Collection) FunctionNamed(name, qualifier string) FunctionID {
	for id := FunctionID(1); int(id) < len(c.firstFrame); id++ {
		if c.HasName(id, name, qualifier) {
			return id
		}
	}
	return 0
}

// CompareFunctions orders functions by name, then qualifier.
func (c *Collection) CompareFunctions(a, b FunctionID) int {
	if x, y := c.Name(a), c.Name(b); x < y {
		return -1
	} else if x > y {
		return 1
	}
	return CompareNatural(c.Function(a).Qualifier, c.Function(b).Qualifier)
}

// Sizes says how many ids of each kind a collection has, 0 included.
type Sizes struct{ Frames, Functions, Stacks, Paths int }

// Sizes returns the lengths that tables indexed by id must have.
func (c *Collection) Sizes() Sizes {
	return Sizes{len(c.frames), len(c.firstFrame), len(c.stacks), len(c.paths)}
}
