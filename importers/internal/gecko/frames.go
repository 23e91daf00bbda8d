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
	located map[int]model.Frame
}

func (rec *recording) stacksOf(t *tables, libs []library) *linked.Stacks {
	r := &resolver{recording: rec, tables: t, libs: libs, known: make([]model.FrameID, t.frames.rows), located: map[int]model.Frame{}}
	frames, prefixes, offsets := t.stacks.columns["frame"], t.stacks.columns["prefix"], t.stacks.columns["prefixOffset"]
	return linked.New(rec.builder, t.stacks.rows, func(row int) (int, model.FrameID) {
		caller := prefixes.index(row)
		if offset := offsets.index(row); offset > row {
			caller = t.stacks.rows // which is no row
		} else if offset > 0 {
			caller = row - offset
		}
		return caller, r.frame(frames.index(row))
	})
}

func (r *resolver) frame(row int) model.FrameID {
	if uint(row) >= uint(len(r.known)) {
		return r.builder.Frame(r.lostFrame())
	}
	if r.known[row] == 0 {
		var frame model.Frame
		if r.functions.columns == nil {
			frame = r.rawFrame(row)
		} else {
			frame = r.processedFrame(row)
		}
		frame.Line, frame.Column = r.frames.columns["line"].natural(row), r.frames.columns["column"].natural(row)
		r.unsymbolized = r.unsymbolized || frame.Symbol == 0
		r.known[row] = r.builder.Frame(frame)
	}
	return r.known[row]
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

func (r *resolver) module(l library) model.ModuleID {
	return r.builder.Module(cmp.Or(l.path, l.name, r.paths[l.buildID]), l.buildID)
}

func (r *resolver) rawFrame(row int) model.Frame {
	index := r.frames.columns["location"].index(row)
	if !r.strings.has(index) {
		return r.lostFrame()
	}
	frame, known := r.located[index]
	if !known {
		frame = r.locate(r.strings.at(index))
		r.located[index] = frame
	}
	return frame
}

func (r *resolver) locate(location string) model.Frame {
	if address, ok := symbols.ParseAddress(location); ok {
		return r.place(address)
	}
	if name, lib, file, ok := parseNative(location); ok {
		return model.Frame{Symbol: r.named(name, file), Module: r.builder.Module(lib, "")}
	}
	if function, ok := parseScript(location); ok {
		return model.Frame{Symbol: function.Symbol(r.builder)}
	}
	return model.Frame{Symbol: r.named(location, "")}
}

// place makes an address relative to the library that was loaded there.
func (r *resolver) place(address uint64) model.Frame {
	if r.byStart == nil {
		r.byStart = slices.SortedFunc(slices.Values(r.libs), func(a, b library) int { return cmp.Compare(a.start, b.start) })
	}
	after := sort.Search(len(r.byStart), func(i int) bool { return r.byStart[i].start > address })
	if after == 0 || address >= r.byStart[after-1].end {
		return model.Frame{Address: address}
	}
	l := r.byStart[after-1]
	return model.Frame{Address: address - l.start + l.offset, Module: r.module(l)}
}

func (r *resolver) processedFrame(row int) (frame model.Frame) {
	frames, functions := r.frames.columns, r.functions.columns
	function := frames["func"].index(row)
	nameIndex := functions["name"].index(function)
	if !r.strings.has(nameIndex) {
		return r.lostFrame()
	}
	lib := r.resources.columns["lib"].index(functions["resource"].index(function))
	if own := frames["lib"]; own != nil {
		lib = own.index(row)
	}
	if uint(lib) < uint(len(r.libs)) {
		frame.Module, frame.Address = r.module(r.libs[lib]), uint64(frames["address"].natural(row))
	}
	if frames["inlineDepth"].at(row) > 0 {
		frame.Flags = model.Inlined
	}
	name, file := r.strings.at(nameIndex), r.fileOf(function)
	if address, isBare := symbols.ParseAddress(name); isBare {
		name = r.strings.at(r.symbols.columns["name"].index(frames["nativeSymbol"].index(row)))
		if name == "" {
			frame.Address = cmp.Or(frame.Address, address)
			return frame
		}
	}
	line := functions["lineNumber"].natural(function)
	if functions["isJS"].at(function) == 1 {
		column := functions["columnNumber"].natural(function)
		frame.Symbol = v8frame.Function{Name: name, URL: file, Line: line, Column: column}.Symbol(r.builder)
	} else {
		frame.Symbol = r.namesakes.Symbol(r.builder, name, file, line)
	}
	return frame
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
