// Package flame turns summed stacks into a call tree under a view and frame filters,
// and takes function totals from it.
//
// Start with a model.Sum. Compile gives a Filter, whose Tree holds the stacks that pass. A tree's
// Functions are the rows of a top table, and its TopDown and BottomUp graphs are what is drawn.
package flame

import (
	"context"
	"slices"
	"sync"

	"flamebook/model"
	"flamebook/model/view"
)

// Filter is the frame choices of a view state, worked out for one collection. A sample
// loses its hidden frames, then is kept or dropped by its remaining ones, then is cut at
// its innermost show-from frame, and last at its innermost pivot frame.
type Filter struct {
	collection *model.Collection
	collapse   bool
	// Each of these is nil if no choice needs it.
	hidden model.FrameSet
	from   model.FrameSet // the show-from frames
	pivots model.FrameSet
	roots  model.FrameSet // either of the two
	kept   model.StackSet

	firstDepths func() []uint32
	outline     func() *outline
	depths      func() []int32
}

// Compile works out a filter. It fails on a bad pattern.
func Compile(c *model.Collection, choices view.Frames) (*Filter, error) {
	return CompileContext(context.Background(), c, choices)
}

// CompileContext is Compile that can be cancelled.
func CompileContext(ctx context.Context, c *model.Collection, choices view.Frames) (*Filter, error) {
	f := &Filter{collection: c, collapse: choices.Collapse}
	f.firstDepths = sync.OnceValue(func() []uint32 { return firstDepths(c) })
	f.outline = sync.OnceValue(func() *outline { return newOutline(c, f.firstDepths()) })
	f.depths = sync.OnceValue(f.filteredDepths)
	sets := map[view.FilterKind][]model.FrameSet{}
	for _, filter := range choices.Filters {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pattern, err := model.ParsePattern(filter.Pattern)
		if err != nil {
			return nil, err
		}
		sets[filter.Kind] = append(sets[filter.Kind], c.FramesMatching(pattern))
	}
	f.hidden = union(sets[view.HideFrame]...)
	if f.hidden != nil {
		// A stack that loses all its frames is dropped.
		f.require(c.StacksWith(f.visible(slices.Repeat(model.FrameSet{true}, len(f.hidden))), nil), true)
	}
	for _, set := range sets[view.ShowStack] {
		f.require(c.StacksWith(f.visible(set), nil), true)
	}
	if set := union(sets[view.HideStack]...); set != nil {
		f.require(c.StacksWith(f.visible(set), nil), false)
	}
	if choices.HideIdle {
		f.dropIdle()
	}
	if set := union(sets[view.ShowFrom]...); set != nil {
		f.from = f.visible(set)
		f.require(c.StacksWith(f.from, nil), true)
	}
	if choices.View == view.Sandwich {
		pattern, err := model.ParsePattern(choices.Pivot)
		if err != nil {
			return nil, err
		}
		f.pivots = f.visible(c.FramesMatching(pattern))
		f.require(c.StacksWith(f.pivots, f.from), true)
	}
	f.roots = union(f.from, f.pivots)
	return f, nil
}

func (f *Filter) dropIdle() {
	if idle := f.collection.IdleStacks(); idle != nil {
		f.require(idle, false)
	}
}

func union(sets ...model.FrameSet) (all model.FrameSet) {
	for _, set := range sets {
		if all == nil {
			all = slices.Clone(set)
		}
		for id, in := range set {
			all[id] = all[id] || in
		}
	}
	return all
}

// visible takes the hidden frames out of a set.
func (f *Filter) visible(set model.FrameSet) model.FrameSet {
	for id, hidden := range f.hidden {
		set[id] = set[id] && !hidden
	}
	return set
}

// require narrows the kept stacks to those whose place in the set is as wanted.
func (f *Filter) require(set model.StackSet, wanted bool) {
	for id, in := range set {
		set[id] = in == wanted && (f.kept == nil || f.kept[id])
	}
	f.kept = set
}

// Kept returns the stacks that pass, or nil if all do.
func (f *Filter) Kept() model.StackSet { return f.kept }

// Keeps reports whether a stack passes.
func (f *Filter) Keeps(stack model.StackID) bool { return f.kept == nil || f.kept[stack] }

// Holding returns the stacks that pass and still show a function, in either half of a sandwich.
func (f *Filter) Holding(function model.FunctionID) model.StackSet {
	return f.holding(f.collection.FramesOf(function))
}

// HoldingAny is Holding for the functions whose ids are set in a list.
func (f *Filter) HoldingAny(functions []bool) model.StackSet {
	frames := make(model.FrameSet, f.collection.Sizes().Frames)
	for id := 1; id < len(frames); id++ {
		frames[id] = functions[f.collection.FunctionOf(model.FrameID(id))]
	}
	return f.holding(frames)
}

func (f *Filter) holding(frames model.FrameSet) model.StackSet {
	set := f.collection.StacksWith(f.visible(frames), f.from)
	for id, kept := range f.kept {
		set[id] = set[id] && kept
	}
	return set
}

// Frames returns what is left of a stack that passes, root first, in the memory of buffer.
// In a sandwich that is the pivot and its callees.
func (f *Filter) Frames(stack model.StackID, buffer []model.FrameID) []model.FrameID {
	frames := f.leafFirst(stack, f.roots, buffer)
	slices.Reverse(frames)
	return frames
}

// CallerFrames is Frames for the upper half of a sandwich: the pivot first, then its callers.
func (f *Filter) CallerFrames(stack model.StackID, buffer []model.FrameID) []model.FrameID {
	return f.leafFirst(f.atPivot(stack), f.from, buffer)
}

func (f *Filter) leafFirst(stack model.StackID, roots model.FrameSet, buffer []model.FrameID) []model.FrameID {
	c, frames := f.collection, buffer[:0]
	for stack != 0 {
		callers, frame := c.Stack(stack)
		repeats := f.collapse && len(frames) > 0 && c.FunctionOf(frames[len(frames)-1]) == c.FunctionOf(frame)
		if !repeats && (f.hidden == nil || !f.hidden[frame]) {
			frames = append(frames, frame)
		}
		if roots != nil && roots[frame] {
			break
		}
		stack = callers
	}
	return frames
}

// atPivot cuts a stack that passes so that it ends in its innermost pivot frame.
func (f *Filter) atPivot(stack model.StackID) model.StackID {
	for stack != 0 {
		callers, frame := f.collection.Stack(stack)
		if f.pivots[frame] {
			break
		}
		stack = callers
	}
	return stack
}

// Through returns those of a sum's stacks that make up one box of the flamegraph.
func (f *Filter) Through(sum *model.Sum, path view.Path, bottomUp bool) model.StackSet {
	set := make(model.StackSet, f.collection.Sizes().Stacks)
	var frames []model.FrameID
	for _, stack := range sum.Stacks {
		switch {
		case !f.Keeps(stack):
			continue
		case path.Callers && f.pivots != nil:
			frames = f.CallerFrames(stack, frames)
		case bottomUp:
			frames = f.leafFirst(stack, f.roots, frames)
		default:
			frames = f.Frames(stack, frames)
		}
		set[stack] = len(frames) >= len(path.Functions) &&
			slices.EqualFunc(frames[:len(path.Functions)], path.Functions, func(frame model.FrameID, function view.Function) bool {
				return f.collection.HasName(f.collection.FunctionOf(frame), function.Name, function.Qualifier)
			})
	}
	return set
}
