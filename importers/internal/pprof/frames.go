package pprof

import (
	"bytes"
	"fmt"
	"slices"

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
	for _, at := range d.messages[functionField] {
		var id uint64
		var name, systemName int64
		var symbol model.Symbol
		fields := d.message(at)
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
		if symbol.Name, symbol.Qualifier = d.text(name), d.qualifier(name, systemName); symbol.Qualifier == 0 {
			symbol.SystemName = d.text(systemName)
		}
		d.fail(d.symbols.put(id, d.builder.Symbol(symbol)))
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

func (d *decoder) readLocations() {
	d.locations.reset("location", len(d.messages[locationField]))
	d.frames = d.frames[:0]
	for _, at := range d.messages[locationField] {
		var id, mappingID uint64
		var place model.Frame
		d.lines = d.lines[:0]
		fields := d.message(at)
		for fields.Next() {
			switch fields.Number {
			case 1:
				id = fields.Uint()
			case 2:
				mappingID = fields.Uint()
			case 3:
				place.Address = fields.Uint()
			case 4:
				d.lines = append(d.lines, d.line(wire.Read(fields.Bytes())))
			case 5:
				if fields.Bool() {
					place.Flags = model.Folded
				}
			}
		}
		d.fail(fields.Err())
		if mapping := d.mappings.get(mappingID); mapping != nil && mapping.Module != 0 {
			if place.Module = mapping.Module; place.Address != 0 {
				place.Address += mapping.Offset - mapping.Start
			}
		}
		d.fail(d.locations.put(id, d.addFrames(place)))
	}
}

func (d *decoder) line(fields wire.Message) (frame model.Frame) {
	var functionID uint64
	for fields.Next() {
		switch fields.Number {
		case 1:
			functionID = fields.Uint()
		case 2:
			frame.Line = fields.Int()
		case 3:
			frame.Column = fields.Int()
		}
	}
	d.fail(fields.Err())
	if symbol := d.symbols.get(functionID); symbol != nil {
		frame.Symbol = *symbol
	} else if d.err == nil {
		d.err = fmt.Errorf("a location names function %d, which is missing", functionID)
	}
	return frame
}

// addFrames interns a location's lines from the outermost to the innermost.
func (d *decoder) addFrames(place model.Frame) extent {
	start := len(d.frames)
	if len(d.lines) == 0 {
		d.frames = append(d.frames, d.builder.Frame(place))
	}
	for _, line := range slices.Backward(d.lines) {
		place.Symbol, place.Line, place.Column = line.Symbol, line.Line, line.Column
		d.frames = append(d.frames, d.builder.Frame(place))
		place.Flags |= model.Inlined
	}
	return extent{start, len(d.frames)}
}
