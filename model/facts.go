package model

// FrameSort says what the frames of an entry stand for.
type FrameSort uint8

// The sorts of frame. Those of a heap snapshot depend on the measure.
const (
	FunctionFrames FrameSort = iota
	ClassFrames
	// ReporterFrames are the parts of a path in a memory report.
	ReporterFrames
	// SourceFrames are functions whose system name, if they have one, is their source text.
	SourceFrames
)

// A FactList is figures about a recording that are no measure, and too many to be columns.
type FactList struct {
	Title string
	Facts []Fact
}

// A Fact is one figure. Before is empty unless the source also has its value at an earlier moment.
type Fact struct {
	Name          string
	Before, Value Value
}
