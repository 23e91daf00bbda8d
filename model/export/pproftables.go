package export

import (
	"encoding/binary"
	"slices"

	"github.com/google/pprof/profile"

	"flamebook/model"
)

// pprofTables turns frames back into a profile's mappings, locations and functions.
type pprofTables struct {
	profile *profile.Profile

	collection *model.Collection
	mappings   map[model.ModuleID][]*profile.Mapping
	synthetic  map[*profile.Mapping]bool
	places     map[string]*profile.Location // by their frames
	symbols    map[model.SymbolID]*profile.Function
	key        []byte
}

// newPprofTables gives each mapping of a module the addresses that it has in the first entry with it.
func newPprofTables(c *model.Collection, entries []*model.Entry) *pprofTables {
	t := &pprofTables{
		profile: &profile.Profile{}, collection: c, mappings: map[model.ModuleID][]*profile.Mapping{}, synthetic: map[*profile.Mapping]bool{},
		places: map[string]*profile.Location{}, symbols: map[model.SymbolID]*profile.Function{},
	}
	for _, e := range entries {
		for _, m := range e.Origin.Mappings {
			same := func(known *profile.Mapping) bool {
				return known.Offset == m.Offset && known.Limit-known.Start == m.Limit-m.Start && (m.Module != 0 || known.Start == m.Start)
			}
			if !slices.ContainsFunc(t.mappings[m.Module], same) {
				t.addMapping(m)
			}
		}
	}
	return t
}

func (t *pprofTables) addMapping(m model.Mapping) *profile.Mapping {
	mapping := &profile.Mapping{
		ID: uint64(len(t.profile.Mapping) + 1), Start: m.Start, Limit: m.Limit, Offset: m.Offset,
		File: m.File, BuildID: t.collection.Text(t.collection.Module(m.Module).BuildID),
		HasFunctions: m.HasFunctions, HasFilenames: m.HasFilenames, HasLineNumbers: m.HasLineNumbers, HasInlineFrames: m.HasInlineFrames,
	}
	t.mappings[m.Module], t.profile.Mapping = append(t.mappings[m.Module], mapping), append(t.profile.Mapping, mapping)
	return mapping
}

// place returns a frame's mapping, if it has one, and its absolute address.
func (t *pprofTables) place(frame model.Frame) (*profile.Mapping, uint64) {
	known := t.mappings[frame.Module]
	if frame.Module == 0 {
		for _, m := range known {
			if m.Start <= frame.Address && frame.Address < m.Limit || m.Limit == 0 {
				return m, frame.Address
			}
		}
		return nil, frame.Address
	}
	if len(known) == 0 {
		file := t.collection.Text(t.collection.Module(frame.Module).File)
		known = append(known, t.addMapping(model.Mapping{Module: frame.Module, File: file, HasFunctions: true}))
		t.synthetic[known[0]] = true
	}
	m := known[max(0, slices.IndexFunc(known, func(m *profile.Mapping) bool { return frame.Address-m.Offset < m.Limit-m.Start }))]
	if t.synthetic[m] {
		m.Limit, m.HasFunctions = max(m.Limit, frame.Address+1), m.HasFunctions && frame.Flags&model.Unsymbolized == 0
	}
	if frame.Address == 0 {
		return m, 0
	}
	return m, frame.Address - m.Offset + m.Start
}

// locations takes frames from the root, and returns locations from the leaf.
func (t *pprofTables) locations(frames []model.FrameID) []*profile.Location {
	c := t.collection
	if len(frames) == 1 && c.Name(c.FunctionOf(frames[0])) == model.NoStack {
		return nil
	}
	locations := make([]*profile.Location, 0, len(frames))
	for end := len(frames); end > 0; {
		start := end - 1
		for start > 0 && inlinedInto(c.Frame(frames[start]), c.Frame(frames[start-1])) {
			start--
		}
		locations, end = append(locations, t.location(frames[start:end])), start
	}
	return locations
}

// inlinedInto also looks at the addresses, since a frame filter may have taken the real caller away.
func inlinedInto(callee, caller model.Frame) bool {
	return callee.Flags&model.Inlined != 0 && callee.Address == caller.Address && callee.Module == caller.Module &&
		(callee.Flags|caller.Flags)&model.Unsymbolized == 0
}

func (t *pprofTables) location(frames []model.FrameID) *profile.Location {
	t.key = t.key[:0]
	for _, id := range frames {
		t.key = binary.AppendUvarint(t.key, uint64(id))
	}
	if location := t.places[string(t.key)]; location != nil {
		return location
	}
	outer := t.collection.Frame(frames[0])
	location := &profile.Location{ID: uint64(len(t.profile.Location) + 1), IsFolded: outer.Flags&model.Folded != 0}
	location.Mapping, location.Address = t.place(outer)
	for _, id := range slices.Backward(frames) {
		if frame := t.collection.Frame(id); frame.Flags&model.Unsymbolized == 0 {
			location.Line = append(location.Line, profile.Line{Function: t.function(frame.Symbol), Line: frame.Line, Column: frame.Column})
		}
	}
	t.places[string(t.key)], t.profile.Location = location, append(t.profile.Location, location)
	return location
}

func (t *pprofTables) function(id model.SymbolID) *profile.Function {
	if t.symbols[id] == nil {
		c, symbol := t.collection, t.collection.Symbol(id)
		t.symbols[id] = &profile.Function{
			ID: uint64(len(t.profile.Function) + 1), Name: c.Text(symbol.Name), SystemName: c.Text(symbol.SystemName),
			Filename: c.Text(symbol.File), StartLine: symbol.StartLine,
		}
		if symbol.Qualifier != 0 && (symbol.SystemName == 0 || symbol.SystemName == symbol.Name) {
			t.symbols[id].SystemName = c.Text(symbol.Name) + model.QualifierMark + c.Text(symbol.Qualifier)
		}
		t.profile.Function = append(t.profile.Function, t.symbols[id])
	}
	return t.symbols[id]
}
