package pprof

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

func (d *decoder) readMappings(entry *model.Draft) {
	d.mappings.reset("mapping", len(d.messages[mappingField]))
	for _, at := range d.messages[mappingField] {
		var id uint64
		var mapping model.Mapping
		var buildID string
		fields := d.message(at)
		for fields.Next() {
			switch fields.Number {
			case 1:
				id = fields.Uint()
			case 2:
				mapping.Start = fields.Uint()
			case 3:
				mapping.Limit = fields.Uint()
			case 4:
				mapping.Offset = fields.Uint()
			case 5:
				mapping.File = d.string(fields.Int())
			case 6:
				buildID = d.string(fields.Int())
			case 7:
				mapping.HasFunctions = fields.Bool()
			case 8:
				mapping.HasFilenames = fields.Bool()
			case 9:
				mapping.HasLineNumbers = fields.Bool()
			case 10:
				mapping.HasInlineFrames = fields.Bool()
			}
		}
		mapping.Module = d.builder.Module(mapping.File, buildID)
		d.fail(fields.Err())
		d.fail(d.mappings.put(id, mapping))
		entry.Origin.Mappings = append(entry.Origin.Mappings, mapping)
	}
}

func (d *decoder) readFunctions() {
	d.symbols.reset("function", len(d.messages[functionField]))
	var fields wire.Message
	for _, at := range d.messages[functionField] {
		var id uint64
		var name, systemName int64
		var symbol model.Symbol
		fields.Reset(d.data[at.start:at.end])
		for fields.Next() {
			switch fields.Number {
			case 1:
				id = fields.Uint()
			case 2:
				name = fields.Int()
			case 3:
				systemName = fields.Int()
			case 4:
				symbol.File = d.text(fields.Int())
			case 5:
				symbol.StartLine = fields.Int()
			}
		}
		d.fail(fields.Err())
		symbol.Name, symbol.Qualifier = d.text(name), d.qualifier(name, systemName)
		if symbol.Qualifier == 0 {
			symbol.SystemName = d.text(systemName)
		}
		if symbol.Name == 0 || symbol.SystemName == 0 || symbol.Name == symbol.SystemName {
			d.demangle(&symbol, cmp.Or(name, systemName))
		}
		d.fail(d.symbols.put(id, d.builder.Symbol(symbol)))
	}
}

// demangle names a function that the profiler left for the pprof tool to demangle.
func (d *decoder) demangle(symbol *model.Symbol, name int64) {
	symbol.Name = cmp.Or(symbol.Name, symbol.SystemName)
	raw := d.bytes(name)
	if bytes.HasPrefix(raw, []byte("__")) {
		raw = raw[1:] // macOS puts one more before every name
	}
	if !bytes.HasPrefix(raw, []byte("_Z")) && !bytes.HasPrefix(raw, []byte("_R")) {
		return
	}
	if readable := symbols.DemangleShort(string(raw)); readable != string(raw) {
		symbol.Name, symbol.SystemName = d.builder.Text(readable), symbol.Name
	}
}

// qualifier reads what our own export puts in the system name.
func (d *decoder) qualifier(name, systemName int64) model.TextID {
	if systemName == name {
		return 0
	}
	rest, named := bytes.CutPrefix(d.bytes(systemName), d.bytes(name))
	if qualifier, marked := bytes.CutPrefix(rest, []byte(model.QualifierMark)); named && marked {
		return d.builder.Bytes(qualifier)
	}
	return 0
}

// line is one line of a location.
type line struct {
	symbol         model.SymbolID
	number, column int64
}

func (d *decoder) readLocations() {
	d.locations.reset("location", len(d.messages[locationField]))
	d.frames = d.frames[:0]
	var fields, lineFields wire.Message
	for _, at := range d.messages[locationField] {
		var id, mappingID, address uint64
		var module model.ModuleID
		var flags model.FrameFlags
		d.lines = d.lines[:0]
		fields.Reset(d.data[at.start:at.end])
		for fields.Next() {
			switch fields.Number {
			case 1:
				id = fields.Uint()
			case 2:
				mappingID = fields.Uint()
			case 3:
				address = fields.Uint()
			case 4:
				lineFields.Reset(fields.Bytes())
				d.lines = append(d.lines, d.line(&lineFields))
			case 5:
				if fields.Bool() {
					flags = model.Folded
				}
			}
		}
		d.fail(fields.Err())
		if mapping := d.mappings.get(mappingID); mapping != nil && mapping.Module != 0 {
			module = mapping.Module
			if address != 0 {
				address += mapping.Offset - mapping.Start
			}
		}
		d.fail(d.locations.put(id, d.addFrames(module, address, flags)))
	}
}

func (d *decoder) line(fields *wire.Message) (found line) {
	var functionID uint64
	for fields.Next() {
		switch fields.Number {
		case 1:
			functionID = fields.Uint()
		case 2:
			found.number = fields.Int()
		case 3:
			found.column = fields.Int()
		}
	}
	d.fail(fields.Err())
	if symbol := d.symbols.get(functionID); symbol != nil {
		found.symbol = *symbol
	} else if d.err == nil {
		d.err = fmt.Errorf("a location names function %d, which is missing", functionID)
	}
	return found
}

// addFrames interns a location's lines from the outermost to the innermost.
func (d *decoder) addFrames(module model.ModuleID, address uint64, flags model.FrameFlags) extent {
	start := len(d.frames)
	if len(d.lines) == 0 {
		d.lines = append(d.lines, line{})
	}
	for _, l := range slices.Backward(d.lines) {
		d.frames = append(d.frames, d.builder.Frame(model.Frame{Address: address, Line: l.number, Column: l.column, Symbol: l.symbol, Module: module, Flags: flags}))
		flags |= model.Inlined
	}
	return extent{start, len(d.frames)}
}
