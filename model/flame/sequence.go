package flame

import (
	"slices"
	"sort"
	"sync"

	"flamebook/model"
)

// A Sequence is the samples of a lane that pass a filter, read as calls in order of time. A call
// is a row of samples without a pause whose stacks agree down to its depth.
//
// It is indexed when it is first looked at. For each sample the index has how many frames it shares
// with the one before, so a call at depth d ends at the next sample that shares fewer than d:
//
//	stacks  a;b  a;b  a;c  d
//	shared  0    2    1    0    a is samples 0 to 2, and b is 0 and 1
//
// Any number of goroutines may use it.
type Sequence struct {
	filter *Filter
	lane   model.Lane
	// lasting has for each depth from 1 how long the stacks that reach it last in all.
	lasting func() []int64
	index   func() *sequenceIndex
}

type sequenceIndex struct {
	kept   []uint32 // the positions in the lane of the samples that pass
	before []int64  // the sum of the values before each, and after the last
	shared minima
}

// Call is one call of a function, or several that are fused because each is too short to see.
type Call struct {
	From, Until int64
	// Depth is 1 for the outermost.
	Depth int
	// Function is 0 for fused calls.
	Function model.FunctionID

	first, end int // among the samples that pass
}

// Sequence reads an ordered lane under the filter.
func (f *Filter) Sequence(lane model.Lane) *Sequence {
	s := &Sequence{filter: f, lane: lane}
	s.lasting, s.index = sync.OnceValue(s.timeByDepth), sync.OnceValue(s.buildIndex)
	return s
}

// Depth returns the frames of the deepest stack, or 0 if no sample passes.
func (s *Sequence) Depth() int { return len(s.lasting()) }

// DepthLasting returns the greatest depth whose calls together last at least so long.
func (s *Sequence) DepthLasting(least int64) int {
	lasting := s.lasting()
	return sort.Search(len(lasting), func(i int) bool { return lasting[i] < least })
}

// DepthBetween is Depth for a stretch. It goes through all samples there.
func (s *Sequence) DepthBetween(from, until int64) (deepest int) {
	depths := s.filter.depths()
	for i, end := s.lane.Between(from, until); i < end; i++ {
		stack, value := s.lane.Sample(i)
		if _, stop := s.lane.Span(i); value != 0 && s.filter.Keeps(stack) && (stop > from || s.lane.Start(i) >= from) {
			deepest = max(deepest, int(depths[stack]))
		}
	}
	return deepest
}

func (s *Sequence) timeByDepth() (lasting []int64) {
	depths := s.filter.depths()
	for i := range s.lane.Len() {
		stack, value := s.lane.Sample(i)
		if value == 0 || !s.filter.Keeps(stack) {
			continue
		}
		for len(lasting) < int(depths[stack]) {
			lasting = append(lasting, 0)
		}
		from, until := s.lane.Span(i)
		lasting[depths[stack]-1] += until - from
	}
	for depth := len(lasting) - 1; depth > 0; depth-- {
		lasting[depth-1] += lasting[depth]
	}
	return lasting
}

// filteredDepths counts for each stack the frames that the filter leaves of it.
func (f *Filter) filteredDepths() []int32 {
	c := f.collection
	depths, innermost := make([]int32, c.Sizes().Stacks), make([]model.FunctionID, c.Sizes().Stacks)
	for id := 1; id < len(depths); id++ {
		callers, frame := c.Stack(model.StackID(id))
		if f.roots != nil && f.roots[frame] {
			callers = 0
		}
		depths[id], innermost[id] = depths[callers], innermost[callers]
		function := c.FunctionOf(frame)
		if (f.hidden == nil || !f.hidden[frame]) && (!f.collapse || function != innermost[id]) {
			depths[id], innermost[id] = depths[id]+1, function
		}
	}
	return depths
}

func (s *Sequence) buildIndex() *sequenceIndex {
	samples := s.lane.Len()
	x := &sequenceIndex{kept: make([]uint32, 0, samples), before: make([]int64, 1, samples+1)}
	shared := make([]int32, 0, samples)
	var functions, earlier []model.FunctionID
	lastStack, lastEnd := model.StackID(0), int64(-1)
	for i := range samples {
		stack, value := s.lane.Sample(i)
		if value == 0 || !s.filter.Keeps(stack) {
			continue
		}
		common := len(functions)
		if stack != lastStack {
			functions, earlier = s.filter.functions(stack, earlier), functions
			common = 0
			for common < min(len(functions), len(earlier)) && functions[common] == earlier[common] {
				common++
			}
		}
		from, until := s.lane.Span(i)
		if from > lastEnd {
			common = 0
		}
		x.kept, shared = append(x.kept, uint32(i)), append(shared, int32(common))
		x.before = append(x.before, x.before[len(x.before)-1]+value)
		lastStack, lastEnd = stack, until
	}
	x.shared = newMinima(shared)
	return x
}

// Functions returns the stack of a call, outermost first. For fused calls it is the whole
// stack of their middle sample.
func (s *Sequence) Functions(call Call, buffer []model.FunctionID) []model.FunctionID {
	stack, _ := s.lane.Sample(int(s.index().kept[(call.first+call.end)/2]))
	functions := s.filter.functions(stack, buffer)
	if call.Function != 0 {
		return functions[:call.Depth]
	}
	return functions
}

// functions is Frames for the functions alone.
func (f *Filter) functions(stack model.StackID, buffer []model.FunctionID) []model.FunctionID {
	c, depth := f.collection, int(f.depths()[stack])
	functions := slices.Grow(buffer[:0], depth)[:depth]
	if f.reshapes() {
		var room [64]model.FrameID
		for i, frame := range f.Frames(stack, room[:0]) {
			functions[i] = c.FunctionOf(frame)
		}
		return functions
	}
	path := c.PathOf(stack)
	for i := depth - 1; i >= 0; i-- {
		path, functions[i] = c.Path(path)
	}
	return functions
}

// Value returns how much of a call counts in a time window, as it does in a call tree.
func (s *Sequence) Value(call Call, window model.Window) model.Amount {
	x := s.index()
	from, to := s.lane.Within(window)
	first, _ := slices.BinarySearch(x.kept, uint32(from))
	end, _ := slices.BinarySearch(x.kept, uint32(to))
	first, end = max(first, call.first), min(end, call.end)
	if first >= end {
		return model.Amount{Per: s.lane.Per()}
	}
	// Samples do not overlap, so only the outer two can cross an edge.
	units := s.lane.ValueIn(int(x.kept[first]), window)
	if last := end - 1; last > first {
		units += x.before[last] - x.before[first+1] + s.lane.ValueIn(int(x.kept[last]), window)
	}
	return model.Amount{Units: units, Per: s.lane.Per()}
}

// Total returns the value of all calls in a time window.
func (s *Sequence) Total(window model.Window) model.Amount {
	return s.Value(Call{end: len(s.index().kept)}, window)
}

// Middle returns when the sample begins whose stack Functions gives.
func (s *Sequence) Middle(call Call) int64 { return s.reader().start((call.first + call.end) / 2) }

// Timed reports whether calls have measured lengths, and not ones that follow from their samples.
func (s *Sequence) Timed() bool { return s.lane.Lasting() }

// Each visits the samples in a time window with their stacks and what they count in it. A span
// that began before the window has the start that it was recorded with. The slice is reused.
func (s *Sequence) Each(window model.Window, visit func(start int64, frames []model.FrameID, value model.Amount)) {
	var frames []model.FrameID
	for i, end := s.lane.Within(window); i < end; i++ {
		stack, _ := s.lane.Sample(i)
		if value := s.lane.ValueIn(i, window); value != 0 && s.filter.Keeps(stack) {
			frames = s.filter.Frames(stack, frames)
			visit(s.lane.Start(i), frames, model.Amount{Units: value, Per: s.lane.Per()})
		}
	}
}

// At returns the call at a depth that runs at a time.
func (s *Sequence) At(time int64, depth int) (call Call, found bool) {
	r := s.reader()
	sample := r.startingAfter(time, 0, len(r.kept)) - 1
	if sample < 0 || depth < 1 || !r.reaches(sample, depth) || r.stop(sample) <= time && r.start(sample) < time {
		return Call{}, false
	}
	return r.named(r.around(sample, depth)), true
}

// Nearest returns the first outermost call of a matching function that begins after a time, or with a
// direction of -1, before it. Holding has the stacks with such a function.
func (s *Sequence) Nearest(time int64, direction int, holding model.StackSet, matches []bool) (call Call, found bool) {
	r := s.reader()
	sample := r.startingAfter(time, 0, len(r.kept))
	if direction < 0 {
		sample = r.startingAfter(time-1, 0, len(r.kept)) - 1
	}
	isMatch := func(function model.FunctionID) bool { return matches[function] }
	for sample >= 0 && sample < len(r.kept) {
		if !holding[r.stackOf(sample)] {
			sample += direction
			continue
		}
		call = r.named(r.around(sample, slices.IndexFunc(r.functionsOf(sample), isMatch)+1))
		if direction < 0 || call.From > time {
			return call, true
		}
		sample = call.end
	}
	return Call{}, false
}
