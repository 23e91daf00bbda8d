package pprof

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// binaryOf describes a mapping to the symbolizer, and says whether a binary can name its addresses.
// Those of callers are inside the call already, by the format's convention.
func binaryOf(file, buildID string, start, limit, offset uint64) (module symbols.Module, isBinary bool) {
	module = symbols.Module{Path: file, BuildID: buildID}
	if start == 0 && offset == 0 && limit+1 <= 1 { // a writer's way to say that nothing was relocated
		module.Addressing = symbols.Virtual
	} else {
		module.MappedEnd = limit - start + offset
	}
	isKernel := strings.HasPrefix(file, "[") && file != "[vdso]"
	return module, file+buildID != "" && !isKernel
}

// symbolize names a parsed profile's locations ahead of pruning, which goes by names. It returns their ids.
func symbolize(p *profile.Profile, namer *symbols.Namer) (named map[uint64]bool) {
	named = map[uint64]bool{}
	functions := map[symbols.Frame]*profile.Function{}
	var lastID uint64
	for _, function := range p.Function {
		lastID = max(lastID, function.ID)
	}
	for _, location := range p.Location {
		m := location.Mapping
		if m == nil || len(location.Line) > 0 || location.Address == 0 {
			continue
		}
		module, isBinary := binaryOf(m.File, m.BuildID, m.Start, m.Limit, m.Offset)
		if !isBinary {
			continue
		}
		for _, frame := range slices.Backward(namer.Lookup(module, location.Address-m.Start+m.Offset)) {
			key := frame
			key.Line = 0
			if functions[key] == nil {
				lastID++
				functions[key] = &profile.Function{
					ID: lastID, Name: frame.Name, SystemName: cmp.Or(frame.SystemName, frame.Name), Filename: frame.File, StartLine: frame.StartLine,
				}
				p.Function = append(p.Function, functions[key])
			}
			location.Line, named[location.ID] = append(location.Line, profile.Line{Function: functions[key], Line: frame.Line}), true
		}
	}
	return named
}

// addNamedFrames interns a location that has no lines, with the names of its binary if that can be found.
func (d *decoder) addNamedFrames(in *mapping, frame model.Frame) extent {
	start := len(d.frames)
	if in != nil && in.isBinary && frame.Address != 0 {
		d.frames = append(d.frames, d.member.Namer(d.builder).Frames(in.binary, frame.Address, frame)...)
		if len(d.frames) == start {
			d.unnamed.Add(in.File, 1)
		}
	}
	if len(d.frames) == start {
		d.frames = append(d.frames, d.builder.Frame(frame))
	}
	return extent{start, len(d.frames)}
}
