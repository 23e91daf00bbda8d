package pprof

import (
	"errors"
	"fmt"
	"slices"

	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// The fields of the Location message.
const (
	locationIDField = iota + 1
	mappingIDField
	addressField
	lineField
	isFoldedField
)

// The fields of the Line message.
const (
	lineFunctionField = iota + 1
	lineNumberField
	columnField
)

// location is interned when a new stack needs it, or at once if a binary has a say in its names.
type location struct {
	// fingerprint is zero where the profile alone does not decide the frames.
	fingerprint fingerprint
	frames      extent // in the decoder's, from the outermost; empty until it is interned
}

// parsedLocation is the location that was parsed last.
type parsedLocation struct {
	id      uint64
	mapping *mapping    // may be nil
	place   model.Frame // what all of its frames share
	lines   []line      // from the innermost
}

type line struct {
	function       int // its position
	number, column uint64
}

func (d *decoder) readLocations() {
	count := len(d.messages[locationField])
	d.locationIDs.reset("location", count)
	d.locations, d.frames, d.mostFrames = resized(d.locations, count), d.frames[:0], 0
	for i := range d.locations {
		l, parsed := &d.locations[i], d.parseLocation(i)
		d.fail(d.locationIDs.put(parsed.id, i))
		switch {
		case d.err != nil:
			return
		case len(parsed.lines) == 0:
			l.frames = d.addNamedFrames(parsed.mapping, parsed.place)
		case len(d.symbolized) > 0 && d.symbolized[parsed.id]:
			l.frames = d.addFrames(parsed)
			d.builder.Symbolized(parsed.place, d.frames[l.frames.start])
		default:
			l.fingerprint = d.locationFingerprint(parsed)
		}
		d.mostFrames = max(d.mostFrames, len(parsed.lines), l.frames.len())
	}
}

var errLocationField = errors.New("a field of a location has the wrong type")

func (d *decoder) parseLocation(position int) *parsedLocation {
	parsed, at := &d.parsed, d.messages[locationField][position]
	parsed.lines = parsed.lines[:0]
	var numbers wire.Numbers
	var fields wire.Message
	fields.Reset(d.data[at.start:at.end])
	for fields.NextBytes(&numbers) {
		if fields.Number == lineField {
			d.parseLine(fields.Bytes())
		} else if fields.Number >= locationIDField && fields.Number <= isFoldedField {
			d.fail(errLocationField)
		}
	}
	d.fail(fields.Err())
	if numbers[lineField] != 0 {
		d.fail(errLocationField)
	}
	parsed.id, parsed.mapping, parsed.place = numbers[locationIDField], nil, model.Frame{Address: numbers[addressField]}
	if numbers[isFoldedField] != 0 {
		parsed.place.Flags = model.Folded
	}
	if i := d.mappingIDs.find(numbers[mappingIDField]); i != missing {
		parsed.mapping = &d.mappings[i]
		parsed.place.Module = parsed.mapping.Module
	}
	if parsed.place.Module != 0 && parsed.place.Address != 0 {
		parsed.place.Address += parsed.mapping.Offset - parsed.mapping.Start
	}
	return parsed
}

func (d *decoder) parseLine(data []byte) {
	var fields wire.Numbers
	d.fail(fields.Read(data, columnField))
	function := d.functionIDs.find(fields[lineFunctionField])
	if function == missing {
		d.fail(fmt.Errorf("a location names function %d, which is missing", fields[lineFunctionField]))
		return
	}
	d.parsed.lines = append(d.parsed.lines, line{function, fields[lineNumberField], fields[columnField]})
}

func (d *decoder) locationFingerprint(parsed *parsedLocation) (sum fingerprint) {
	if parsed.place.Module != 0 {
		sum = parsed.mapping.fingerprint
	}
	sum = sum.then(fingerprint{parsed.place.Address, uint64(parsed.place.Flags)})
	for i := range parsed.lines {
		l := &parsed.lines[i]
		sum = sum.then(fingerprint{l.number, l.column}).then(d.functions[l.function].fingerprint)
	}
	return sum
}

// framesOf returns the frames of the location at a position, from the outermost to the innermost.
func (d *decoder) framesOf(position int) []model.FrameID {
	l := &d.locations[position]
	if l.frames.len() == 0 {
		l.frames = d.addFrames(d.parseLocation(position))
	}
	return d.frames[l.frames.start:l.frames.end]
}

func (d *decoder) addFrames(parsed *parsedLocation) extent {
	start, frame := len(d.frames), parsed.place
	for _, l := range slices.Backward(parsed.lines) {
		frame.Line, frame.Column, frame.Symbol = int64(l.number), int64(l.column), d.symbol(l.function)
		d.frames = append(d.frames, d.builder.Frame(frame))
		frame.Flags |= model.Inlined
	}
	return extent{start, len(d.frames)}
}
