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

type mapping struct {
	model.Mapping
	binary   symbols.Module
	isBinary bool
}

func (d *decoder) readMappings(entry *model.Draft) {
	d.mappings.reset("mapping", len(d.messages[mappingField]))
	for _, at := range d.messages[mappingField] {
		var id uint64
		var mapping mapping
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
		mapping.binary, mapping.isBinary = binaryOf(mapping.File, buildID, mapping.Start, mapping.Limit, mapping.Offset)
		d.fail(fields.Err())
		d.fail(d.mappings.put(id, mapping))
		entry.Origin.Mappings = append(entry.Origin.Mappings, mapping.Mapping)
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

// demangle names a function that the profiler left for the pprof tool to demangle, or to shorten.
func (d *decoder) demangle(symbol *model.Symbol, name int64) {
	symbol.Name = cmp.Or(symbol.Name, symbol.SystemName)
	raw := d.bytes(name)
	// Go's names have no parameters, and other languages' lack the colons.
	if !bytes.HasPrefix(raw, []byte("_")) && !bytes.Contains(raw, []byte("::")) {
		return
	}
	if readable := symbols.Name(string(raw)); readable != string(raw) {
		symbol.Name, symbol.SystemName = d.builder.Text(readable), symbol.Name
		if bytes.Contains(raw, []byte("::")) {
			d.builder.Renamed(string(raw), "", d.builder.Frame(model.Frame{Symbol: d.builder.Symbol(*symbol)}))
		}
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
		in, frame := d.mappings.get(mappingID), model.Frame{Address: address, Flags: flags}
		if in != nil && in.Module != 0 {
			frame.Module = in.Module
			if address != 0 {
				frame.Address += in.Offset - in.Start
			}
		}
		d.fail(d.locations.put(id, d.addFrames(id, in, frame)))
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
func (d *decoder) addFrames(location uint64, in *mapping, place model.Frame) extent {
	if len(d.lines) == 0 {
		return d.addNamedFrames(in, place)
	}
	start, frame := len(d.frames), place
	for _, l := range slices.Backward(d.lines) {
		frame.Line, frame.Column, frame.Symbol = l.number, l.column, l.symbol
		d.frames = append(d.frames, d.builder.Frame(frame))
		frame.Flags |= model.Inlined
	}
	if d.symbolized[location] {
		d.builder.Symbolized(place, d.frames[start])
	}
	return extent{start, len(d.frames)}
}
