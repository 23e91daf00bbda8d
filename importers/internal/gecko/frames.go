package gecko

import (
	"cmp"
	"slices"
	"sort"

	"flamebook/importers/internal/shared/linked"
	"flamebook/importers/internal/shared/namesakes"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// resolver interns the frames of one set of tables as stacks ask for them.
type resolver struct {
	*recording
	*tables
	libs    []library
	byStart []library
	known   []model.FrameID

	// A raw file repeats a location for each line and compiler tier.
	located map[int]location
	// isCaller is set by frame in a raw file, where callers have their return addresses.
	isCaller []bool
}

// location is a frame before it is named: a script's function, a native one, or an address in a library.
type location struct {
	frame     model.Frame
	script    *v8frame.Function
	native    string
	file      string
	startLine int64
	lib       *library
}

func (rec *recording) stacksOf(t *tables, libs []library) *linked.Stacks {
	r := &resolver{recording: rec, tables: t, libs: libs, known: make([]model.FrameID, t.frames.rows), located: map[int]location{}}
	frames, prefixes, offsets := t.stacks.columns["frame"], t.stacks.columns["prefix"], t.stacks.columns["prefixOffset"]
	r.expectScripts()
	stacks := linked.New(rec.builder, t.stacks.rows, func(row int) (int, model.FrameID) {
		caller := prefixes.index(row)
		if offset := offsets.index(row); offset > row {
			caller = t.stacks.rows // which is no row
		} else if offset > 0 {
			caller = row - offset
		}
		return caller, r.frame(frames.index(row))
	})
	stacks.Inlined = rec.inlined
	return stacks
}

func (r *resolver) expectScripts() {
	for function := range r.functions.rows {
		if r.functions.columns["isJS"].at(function) == 1 {
			r.maps.Expect(r.scriptFunction(function))
		}
	}
	for row := 0; r.functions.columns == nil && row < r.frames.rows; row++ {
		if index := r.frames.columns["location"].index(row); r.strings.has(index) && r.rawLocation(index).script != nil {
			r.maps.Expect(*r.rawLocation(index).script)
		}
	}
}

func (r *resolver) frame(row int) model.FrameID {
	if uint(row) >= uint(len(r.known)) {
		return r.builder.Frame(r.lostFrame())
	}
	if r.known[row] == 0 {
		var at location
		if index := r.frames.columns["location"].index(row); r.functions.columns != nil {
			at = r.processedLocation(row)
		} else if r.strings.has(index) {
			at = r.rawLocation(index)
		} else {
			at.frame = r.lostFrame()
		}
		at.frame.Line, at.frame.Column = r.frames.columns["line"].natural(row), r.frames.columns["column"].natural(row)
		r.known[row] = r.intern(at, row)
	}
	return r.known[row]
}

func (r *resolver) intern(at location, row int) model.FrameID {
	b := r.builder
	if at.lib != nil {
		at.frame.Module = b.Module(r.pathOf(*at.lib), at.lib.buildID)
	}
	switch {
	case at.script != nil:
		return r.maps.Frame(*at.script, at.frame)
	case at.native != "":
		return symbols.Function(b, at.native, model.Symbol{File: b.Text(at.file), StartLine: at.startLine}, at.frame)
	case at.frame.Symbol == 0 && at.lib != nil:
		address := at.frame.Address
		if r.returnsTo(row) {
			address--
		}
		module := symbols.Module{Path: r.pathOf(*at.lib), BuildID: at.lib.buildID, Addressing: symbols.Relative}
		if frames := r.namer.Frames(module, address, at.frame); frames != nil {
			if len(frames) > 1 {
				r.inlined[frames[0]] = frames[1:]
			}
			return frames[0]
		}
	}
	r.unsymbolized = r.unsymbolized || at.frame.Symbol == 0
	return b.Frame(at.frame)
}

// returnsTo reports whether a frame's address is one past a call. Processing moves those back.
func (r *resolver) returnsTo(row int) bool {
	if r.functions.columns != nil {
		return false
	}
	if r.isCaller == nil {
		r.isCaller = make([]bool, r.frames.rows)
		for stack := range r.stacks.rows {
			if caller := r.stacks.columns["frame"].index(r.stacks.columns["prefix"].index(stack)); uint(caller) < uint(len(r.isCaller)) {
				r.isCaller[caller] = true
			}
		}
	}
	return r.isCaller[row]
}

const lostName = "[lost frame]"

func (r *resolver) lostFrame() model.Frame {
	if r.lost == 0 {
		r.builder.Partialf("some frames are missing from their tables, and are shown as %s", lostName)
		r.lost = r.named(lostName, "")
	}
	return model.Frame{Symbol: r.lost}
}

func (r *resolver) named(name, file string) model.SymbolID {
	return r.builder.Symbol(model.Symbol{Name: r.builder.Text(name), File: r.builder.Text(file)})
}

func (r *resolver) pathOf(l library) string { return cmp.Or(l.path, l.name, r.paths[l.buildID]) }

func (r *resolver) rawLocation(index int) location {
	at, known := r.located[index]
	if !known {
		at = r.locate(r.strings.at(index))
		r.located[index] = at
	}
	return at
}

func (r *resolver) locate(text string) location {
	if address, ok := symbols.ParseAddress(text); ok {
		return r.place(address)
	}
	if name, lib, file, ok := parseNative(text); ok {
		return location{native: cmp.Or(name, "unknown"), file: file, frame: model.Frame{Module: r.builder.Module(lib, "")}}
	}
	if function, ok := parseScript(text); ok {
		return location{script: &function}
	}
	return location{frame: model.Frame{Symbol: r.named(text, "")}}
}

// place makes an address relative to the library that was loaded there.
func (r *resolver) place(address uint64) location {
	if r.byStart == nil {
		r.byStart = slices.SortedFunc(slices.Values(r.libs), func(a, b library) int { return cmp.Compare(a.start, b.start) })
	}
	after := sort.Search(len(r.byStart), func(i int) bool { return r.byStart[i].start > address })
	if after == 0 || address >= r.byStart[after-1].end {
		return location{frame: model.Frame{Address: address}}
	}
	l := &r.byStart[after-1]
	return location{frame: model.Frame{Address: address - l.start + l.offset}, lib: l}
}

func (r *resolver) processedLocation(row int) (at location) {
	frames, functions := r.frames.columns, r.functions.columns
	function := frames["func"].index(row)
	nameIndex := functions["name"].index(function)
	if !r.strings.has(nameIndex) {
		return location{frame: r.lostFrame()}
	}
	lib := r.resources.columns["lib"].index(functions["resource"].index(function))
	if own := frames["lib"]; own != nil {
		lib = own.index(row)
	}
	if uint(lib) < uint(len(r.libs)) {
		at.lib, at.frame.Address = &r.libs[lib], uint64(frames["address"].natural(row))
	}
	if frames["inlineDepth"].at(row) > 0 {
		at.frame.Flags = model.Inlined
	}
	name, file := r.strings.at(nameIndex), r.fileOf(function)
	if address, isBare := symbols.ParseAddress(name); isBare {
		name = r.strings.at(r.symbols.columns["name"].index(frames["nativeSymbol"].index(row)))
		if name == "" {
			at.frame.Address = cmp.Or(at.frame.Address, address)
			return at
		}
	}
	line := functions["lineNumber"].natural(function)
	switch {
	case functions["isJS"].at(function) == 1:
		at.script = new(r.scriptFunction(function))
	case at.lib != nil && symbols.Name(name) != name:
		at.native, at.file, at.startLine = name, file, line
	default:
		at.frame.Symbol = r.namesakes.Symbol(r.builder, name, file, line)
	}
	return at
}

func (t *tables) scriptFunction(function int) v8frame.Function {
	columns := t.functions.columns
	return v8frame.Function{
		Name: t.strings.at(columns["name"].index(function)), URL: t.fileOf(function),
		Line: columns["lineNumber"].natural(function), Column: columns["columnNumber"].natural(function),
	}
}

func (t *tables) fileOf(function int) string {
	if source := t.functions.columns["source"].index(function); source != linked.None {
		return t.strings.at(t.sources.columns["filename"].index(source))
	}
	return t.strings.at(t.functions.columns["fileName"].index(function))
}

// addFunctionsTo leaves out native code, which merges by name as it does in every other format.
func (t *tables) addFunctionsTo(index *namesakes.Index) {
	for function := range t.functions.rows {
		if file := t.fileOf(function); namesakes.HasBareNames(file) {
			index.Add(t.strings.at(t.functions.columns["name"].index(function)), file)
		}
	}
}
