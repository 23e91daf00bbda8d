package gecko

import (
	"cmp"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/thread"
)

// file holds the tables until the end, because what explains them may come after them.
type file struct {
	limits    limit.Limits
	processes []*process
	err       error
}

// process is the top of a file, or one of the child processes in a raw file.
type process struct {
	meta    meta
	libs    []library
	shared  tables
	threads []*profiledThread
}

type meta struct {
	version, processedVersion int64
	startTime, interval       float64 // in milliseconds
	product                   string
	timeUnit, cpuUnit         string
	system                    string
	bySamply                  bool
}

type library struct {
	name, path, buildID string
	start, end, offset  uint64
}

// tables is what stacks are made of. A processed file may share some or all between threads.
type tables struct {
	stacks, frames, functions, resources, symbols, sources table
	strings                                                stringList
}

type profiledThread struct {
	tables
	id                thread.ID
	processType, site string
	registered        float64 // in milliseconds
	libs              []library
	samples           table
	script, native    table // allocations
}

func (f *file) hasSamples() bool {
	return slices.ContainsFunc(f.processes, func(p *process) bool {
		return slices.ContainsFunc(p.threads, (*profiledThread).hasSamples)
	})
}

func (t *profiledThread) hasSamples() bool { return t.samples.rows+t.script.rows+t.native.rows > 0 }

// readProcess goes no deeper than the limit on nesting. Firefox nests processes once.
func (f *file) readProcess(r *jsonread.Reader, depth int64) *process {
	p := &process{}
	if depth > f.limits.Nesting {
		f.err = f.limits.TooNested()
		return p
	}
	f.processes = append(f.processes, p)
	top := p
	for key := range r.Object() {
		switch key {
		case "meta":
			p.meta = readMeta(r)
		case "libs":
			p.libs = readLibraries(r)
		case "shared":
			for key := range r.Object() {
				p.shared.readField(r, key)
			}
		case "threads":
			for range r.Array() {
				if r.Peek() == jsonread.String {
					f.readChild(r, depth)
				} else {
					p.threads = append(p.threads, readThread(r))
				}
			}
		case "processes":
			for range r.Array() {
				f.readChild(r, depth)
			}
		case "profile": // the wrapper of old DevTools recordings
			top = f.readProcess(r, depth+1)
		case "profileJSON":
			f.err = errTooOld
		}
	}
	return top
}

func (f *file) readChild(r *jsonread.Reader, depth int64) {
	unwrap(r, func(r *jsonread.Reader) { f.readProcess(r, depth+1) })
}

// unwrap reads the next value, which old versions wrote as JSON inside a string.
func unwrap(r *jsonread.Reader, read func(*jsonread.Reader)) {
	if r.Peek() != jsonread.String {
		read(r)
		return
	}
	inner := jsonread.FromBytes([]byte(r.String()))
	read(inner)
	if inner.Err() != nil {
		r.Failf("%v", inner.Err())
	}
}

func readMeta(r *jsonread.Reader) (m meta) {
	for key := range r.Object() {
		switch key {
		case "version":
			m.version = r.Int()
		case "preprocessedProfileVersion":
			m.processedVersion = r.Int()
		case "startTime":
			m.startTime = r.Float()
		case "interval":
			m.interval = r.Float()
		case "product":
			m.product = r.String()
		case "oscpu":
			m.system = string(r.ID())
		case "pausedRanges", "usesOnlyOneStackType": // Firefox has neither here
			m.bySamply = true
		case "sampleUnits":
			for key := range r.Object() {
				switch key {
				case "time":
					m.timeUnit = r.String()
				case "threadCPUDelta":
					m.cpuUnit = r.String()
				}
			}
		}
	}
	return m
}

func readLibraries(r *jsonread.Reader) (libs []library) {
	unwrap(r, func(r *jsonread.Reader) {
		libs = jsonread.Append(r, nil, func() library { return readLibrary(r) })
	})
	return libs
}

func readLibrary(r *jsonread.Reader) (l library) {
	var codeID, breakpadID string
	for key := range r.Object() {
		switch key {
		case "name":
			l.name = r.String()
		case "path":
			l.path = r.String()
		case "codeId":
			codeID = r.String()
		case "breakpadId":
			breakpadID = r.String()
		case "start":
			l.start = uint64(r.Float())
		case "end":
			l.end = uint64(r.Float())
		case "offset":
			l.offset = uint64(r.Float())
		}
	}
	l.buildID = cmp.Or(codeID, breakpadID)
	return l
}

func readThread(r *jsonread.Reader) *profiledThread {
	t := &profiledThread{}
	for key := range r.Object() {
		switch key {
		case "name":
			t.id.Thread = r.String()
		case "processName":
			t.id.Process = r.String()
		case "processType":
			t.processType = string(r.ID())
		case "pid":
			t.id.PID = string(r.ID())
		case "tid":
			t.id.TID = string(r.ID())
		case "registerTime":
			t.registered = r.Cell()
		case "eTLD+1":
			t.site = r.String()
		case "libs":
			t.libs = readLibraries(r)
		case "samples":
			t.samples = readTable(r, "stack", "time", "timeDeltas", "weight", "duration", "threadCPUDelta")
		case "jsAllocations":
			t.script = readTable(r, allocationColumns...)
		case "nativeAllocations":
			t.native = readTable(r, allocationColumns...)
		case "markers":
			t.readMarkers(r)
		default:
			t.readField(r, key)
		}
	}
	return t
}

func (t *tables) readField(r *jsonread.Reader, key string) {
	switch key {
	case "stackTable":
		t.stacks = readTable(r, "frame", "prefix", "prefixOffset")
	case "frameTable":
		t.frames = readTable(r, "location", "func", "address", "lib", "nativeSymbol", "inlineDepth", "line", "column")
	case "funcTable":
		t.functions = readTable(r, "name", "isJS", "resource", "fileName", "source", "lineNumber", "columnNumber")
	case "resourceTable":
		t.resources = readTable(r, "lib")
	case "nativeSymbols":
		t.symbols = readTable(r, "name")
	case "sources":
		t.sources = readTable(r, "filename")
	case "stringTable", "stringArray":
		t.strings = readStrings(r)
	}
}

// or fills in the tables that a thread does not have of its own.
func (t tables) or(shared *tables) *tables {
	pick := func(own *table, other table) {
		if own.columns == nil {
			*own = other
		}
	}
	pick(&t.stacks, shared.stacks)
	pick(&t.frames, shared.frames)
	pick(&t.functions, shared.functions)
	pick(&t.resources, shared.resources)
	pick(&t.symbols, shared.symbols)
	pick(&t.sources, shared.sources)
	if t.strings.ends == nil {
		t.strings = shared.strings
	}
	return &t
}
