package heapsnapshot

import (
	"errors"
	"slices"

	"flamebook/importers/internal/shared/linked"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// call is a node of the tree of allocating stacks.
type call struct {
	id, function uint64
	caller       int
}

func (s *snapshot) readFunctions(in *scanner) {
	in.records("trace_function_infos", max(1, len(s.header.Meta.FunctionFields)), func(numbers []uint64) {
		s.functions = append(s.functions, numbers...)
	})
}

// readCalls reads runs of fields, of which one is a nested run of the same kind.
func (s *snapshot) readCalls(in *scanner) {
	fields := s.header.Meta.TraceFields
	children := slices.Index(fields, "children")
	if !slices.Contains(fields, "id") || !slices.Contains(fields, "function_info_index") || children < 0 {
		in.value(false) // objects that have a stack then count under linked.Lost
		return
	}
	in.expect('[')
	caller, at, field := linked.None, linked.None, 0
	for in.err == nil {
		if field == 0 && in.take(']') {
			if caller == linked.None {
				return
			}
			at, caller, field = caller, s.calls[caller].caller, (children+1)%len(fields)
			in.take(',')
			continue
		}
		if field == 0 {
			at, s.calls = len(s.calls), append(s.calls, call{caller: caller})
		}
		switch fields[field] {
		case "children":
			in.expect('[')
			caller, field = at, 0
			continue
		case "id":
			s.calls[at].id = in.number()
		case "function_info_index":
			s.calls[at].function = in.number()
		default:
			in.number()
		}
		field = (field + 1) % len(fields)
		in.take(',')
	}
}

// allocations is the live bytes by allocating stack.
type allocations struct {
	sizes    []int64 // by call
	unknown  int64   // of objects from before the tracking, or from outside JavaScript
	dangling int64   // of objects whose call is not in the tree
}

// sumAllocations must come before sizes move to their owners: a store counts where it was allocated.
func (s *snapshot) sumAllocations() *allocations {
	if s.traces == nil {
		return nil
	}
	a := &allocations{sizes: make([]int64, len(s.calls)), unknown: s.Outside}
	positions := make(map[uint64]int, len(s.calls))
	for i, c := range s.calls {
		positions[c.id] = i
	}
	for o, size := range s.Sizes {
		if o >= len(s.traces) || s.traces[o] == 0 {
			a.unknown += size
		} else if at, known := positions[uint64(s.traces[o])]; known {
			a.sizes[at] += size
		} else {
			a.dangling += size
		}
	}
	return a
}

func (s *snapshot) recordAllocations(b *model.Builder, draft *model.Draft, a *allocations) {
	stacks := linked.New(b, len(s.calls), func(row int) (int, model.FrameID) {
		c := s.calls[row]
		function, err := s.function(c.function)
		if err != nil {
			b.Partialf("%v", err)
		}
		if c.caller == linked.None && function.Name == "(root)" {
			return c.caller, 0
		}
		return c.caller, function.Frame(b)
	})
	track := draft.Track(standard.InUseSpace)
	for row, size := range a.sizes {
		if size != 0 {
			track.Add(stacks.At(row), size)
		}
	}
	if a.unknown != 0 {
		track.Add(0, a.unknown)
	}
	if a.dangling != 0 {
		track.Add(stacks.At(len(s.calls)), a.dangling)
	}
}

var errNoFunction = errors.New("an allocating function is missing or damaged; it is shown as unknown")

func (s *snapshot) function(ordinal uint64) (v8frame.Function, error) {
	fields, unknown := s.header.Meta.FunctionFields, v8frame.Function{Name: "unknown"}
	if len(fields) == 0 || ordinal >= uint64(len(s.functions)/len(fields)) {
		return unknown, errNoFunction
	}
	field := func(name string) uint64 {
		if at := slices.Index(fields, name); at >= 0 {
			return s.functions[int(ordinal)*len(fields)+at]
		}
		return 0
	}
	name, script := field("name"), field("script_name")
	if max(name, script) >= uint64(s.Texts.Len()) {
		return unknown, errNoFunction
	}
	return v8frame.Function{
		Name: s.Texts.At(uint32(name)), URL: s.Texts.At(uint32(script)), Line: int64(field("line")), Column: int64(field("column")),
	}, nil
}
