package flame

import (
	"iter"
	"sort"

	"flamebook/model"
)

// reader is a sequence with its index, and the functions that it last looked up.
type reader struct {
	*Sequence
	*sequenceIndex
	depths    []int32
	stack     model.StackID
	functions []model.FunctionID
}

func (s *Sequence) reader() *reader {
	return &reader{Sequence: s, sequenceIndex: s.index(), depths: s.filter.depths()}
}

func (r *reader) start(sample int) int64 { return r.lane.Start(int(r.kept[sample])) }

func (r *reader) stop(sample int) int64 {
	_, until := r.lane.Span(int(r.kept[sample]))
	return until
}

func (r *reader) stackOf(sample int) model.StackID {
	stack, _ := r.lane.Sample(int(r.kept[sample]))
	return stack
}

func (r *reader) functionsOf(sample int) []model.FunctionID {
	if stack := r.stackOf(sample); stack != r.stack {
		r.stack, r.functions = stack, r.filter.functions(stack, r.functions)
	}
	return r.functions
}

// startingAfter returns the first of some samples that begins after a time. It gallops, since
// that is usually near.
func (r *reader) startingAfter(time int64, first, end int) int {
	reach := 1
	for first+reach < end && r.start(first+reach) <= time {
		first, reach = first+reach, 2*reach
	}
	return first + sort.Search(min(reach, end-first), func(i int) bool { return r.start(first+i) > time })
}

// around returns the call at a depth that holds a sample, without its function. Where the sample's
// stack is shorter, that is the sample alone.
func (r *reader) around(sample, depth int) Call {
	first, end := r.shared.previous(sample, int32(depth)), r.shared.next(sample+1, int32(depth))
	return Call{From: r.start(first), Until: r.stop(end - 1), Depth: depth, first: first, end: end}
}

func (r *reader) reaches(sample, depth int) bool { return int(r.depths[r.stackOf(sample)]) >= depth }

func (r *reader) named(call Call) Call {
	call.Function = r.functionsOf(call.first)[call.Depth-1]
	return call
}

// Calls yields those that reach into a stretch, down to a depth, in the order in which they begin.
// Calls shorter than the resolution are fused with what follows them within it, and their callees are
// left out. So the work follows the length of the stretch in resolutions, and not the number of samples.
func (s *Sequence) Calls(from, until, resolution int64, deepest int) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		r := s.reader()
		// Steps begin at multiples of the resolution, so that a pan does not change what is fused.
		sample := max(0, r.startingAfter(from-from%max(1, resolution)-1, 0, len(r.kept))-1)
		ends := []int{len(r.kept)} // of the calls that are open, by depth
		for entry := sample; sample < len(r.kept) && deepest > 0; {
			for sample == ends[len(ends)-1] {
				ends = ends[:len(ends)-1]
			}
			call, isCall := r.step(sample, len(ends), ends[len(ends)-1], resolution)
			if call.From >= until {
				return
			}
			if isCall && (call.Until > from || call.From >= from) && !yield(call) {
				return
			}
			sample = call.end
			if call.Function != 0 && call.Depth < deepest {
				sample, ends = max(entry, call.first), append(ends, call.end)
			}
		}
	}
}

// step returns what comes at a sample of a caller: a callee, fused ones, or time of the caller's own.
func (r *reader) step(sample, depth, callerEnd int, resolution int64) (call Call, isCall bool) {
	call = r.around(sample, depth)
	if call.Until-call.From >= resolution {
		if r.reaches(sample, depth) {
			return r.named(call), true
		}
		return call, false
	}
	boundary := call.From - call.From%resolution + resolution
	if last := r.startingAfter(boundary-1, call.end, callerEnd) - 1; last >= call.end {
		final := r.around(last, depth)
		call.end, call.Until = final.end, final.Until
		if final.Until-final.From >= resolution {
			call.end, call.Until = final.first, r.stop(final.first-1)
		}
	}
	return call, true
}
