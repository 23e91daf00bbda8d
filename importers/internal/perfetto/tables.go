package perfetto

import (
	"strings"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/wire"
)

// tables is what a sequence has interned. An entry may refer to a later one, so ids are
// followed only when a sample needs them.
type tables struct {
	functions, buildIDs, paths, sources texts

	mappings   map[uint64]*mapping
	frames     map[uint64]frame
	callstacks map[uint64][]uint64
	tasks      map[uint64]task
	counters   map[uint64]counter
	resolved   map[uint64]sampled.Stack
}

type mapping struct {
	buildID  uint64
	parts    []uint64
	resolved *module
}

type frame struct{ function, mapping, address, source, line uint64 }

// place is a frame with its ids followed, before symbols and deobfuscation rename it.
type place struct {
	module
	address    uint64
	name, file string
	line       int64
}

// module's build id is raw bytes, or text from some writers.
type module struct{ path, buildID string }

func newTables() *tables {
	return &tables{
		functions: texts{}, buildIDs: texts{}, paths: texts{}, sources: texts{},
		mappings: map[uint64]*mapping{}, frames: map[uint64]frame{}, callstacks: map[uint64][]uint64{},
		tasks: map[uint64]task{}, counters: map[uint64]counter{}, resolved: map[uint64]sampled.Stack{},
	}
}

// read takes a field of the InternedData message.
func (t *tables) read(m *wire.Message) {
	switch m.Number {
	case 5:
		t.functions.add(m)
	case 6:
		t.addFrame(m)
	case 7:
		t.addCallstack(m)
	case 16:
		t.buildIDs.add(m)
	case 17:
		t.paths.add(m)
	case 18:
		t.sources.add(m)
	case 19:
		t.addMapping(m)
	case 48:
		iid, whose := readTask(m)
		define(t.tasks, iid, whose)
	case 50:
		iid, described := readCounter(m)
		define(t.counters, iid, described)
	}
}

func (t *tables) addMapping(parent *wire.Message) {
	var iid uint64
	added := &mapping{}
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			iid = m.Uint()
		case 2:
			added.buildID = m.Uint()
		case 7:
			added.parts = m.Uints(added.parts)
		}
	})
	define(t.mappings, iid, added)
}

func (t *tables) addFrame(parent *wire.Message) {
	fields := numbers(parent)
	define(t.frames, fields[1], frame{function: fields[2], mapping: fields[3], address: fields[4], source: fields[5], line: fields[6]})
}

func (t *tables) addCallstack(parent *wire.Message) {
	var iid uint64
	var frames []uint64
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			iid = m.Uint()
		case 2:
			frames = m.Uints(frames)
		}
	})
	define(t.callstacks, iid, frames)
}

// stack returns 0 for a stack that is missing or empty, or has a frame that is missing.
func (t *tables) stack(stacks *sampled.Stacks[place], iid uint64) sampled.Stack {
	if t == nil || len(t.callstacks[iid]) == 0 {
		return 0
	}
	stack, known := t.resolved[iid]
	if known {
		return stack
	}
	for _, frameID := range t.callstacks[iid] {
		f, defined := t.frames[frameID]
		if !defined {
			stack = 0
			break
		}
		stack = stacks.Push(stack, place{t.module(f.mapping), f.address, t.functions[f.function], t.sources[f.source], int64(f.line)})
	}
	t.resolved[iid] = stack
	return stack
}

func (t *tables) module(iid uint64) module {
	const longestPath = 64 << 10 // a few ids can repeat a long text
	m := t.mappings[iid]
	if m == nil {
		return module{}
	}
	if m.resolved == nil {
		var path strings.Builder
		for _, part := range m.parts {
			if path.Len() < longestPath {
				path.WriteString("/" + t.paths[part])
			}
		}
		m.resolved = &module{path.String(), t.buildIDs[m.buildID]}
		if m.resolved.path == "/" || strings.HasPrefix(m.resolved.path, "//") {
			m.resolved.path = m.resolved.path[1:]
		}
	}
	return *m.resolved
}
