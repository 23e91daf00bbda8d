// Package callgraph estimates stacks from a graph of callers and callees.
//
// Each function's own cost is shared among the paths to it, in proportion to the costs of the
// calls along them. So self values stay exact, and so do inclusive values outside cycles, but for
// the smallest calls of a very large graph. What lies below a shared function is a guess.
package callgraph

import (
	"math"

	"flamebook/model"
)

// estimated marks every sample, and so becomes a column and outlives an export to pprof.
// model/query looks for that column.
var estimated = model.Label{Key: "stacks", Text: "estimated"}

// Graph is the functions of a profile, by number, and the calls between them.
type Graph struct {
	Frames []model.FrameID
	Calls  []Call
}

// Call is all the calls from one function to another.
type Call struct{ Caller, Callee int }

// Costs are a graph's values under one measure.
type Costs struct {
	Measure model.Measure
	// Self has a value for each function, and Calls a weight for each call.
	Self, Calls []int64
	// Inclusive says that a call's weight is its whole cost. A function that cost more than
	// the calls to it was then also a root.
	Inclusive bool
}

// Record gives an entry a track for each of the costs.
func (g Graph) Record(b *model.Builder, entry *model.Draft, costs ...Costs) {
	s := shapeOf(g)
	for _, c := range costs {
		track := entry.Track(c.Measure)
		track.Label(b.Labels(estimated))
		g.share(b, track, s.unfold(c), c.Self)
	}
}

// share rounds so that each function's parts add up to its self value.
func (g Graph) share(b *model.Builder, track *model.Recorder, paths []path, self []int64) {
	last, whole := make([]int, len(self)), make([]float64, len(self))
	for i, p := range paths {
		last[p.function] = i
		whole[p.function] += p.share
	}
	stacks, shared, given := make([]model.StackID, len(paths)), make([]float64, len(self)), make([]int64, len(self))
	for i, p := range paths {
		f := p.function
		if p.caller != noPath {
			stacks[i] = stacks[p.caller]
		}
		stacks[i] = b.Push(stacks[i], g.Frames[f])
		shared[f] += p.share
		due := self[f]
		if i != last[f] && shared[f] < whole[f] {
			due = int64(math.Round(float64(self[f]) * shared[f] / whole[f]))
		}
		if due != given[f] {
			track.Add(stacks[i], due-given[f])
		}
		given[f] = due
	}
}
