package otlp

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// The fields of ProfilesData.
const (
	resourcesField  = 1
	dictionaryField = 2
)

// The fields of ProfilesDictionary.
const (
	mappingTable = iota + 1
	locationTable
	functionTable
	linkTable
	stringTable
	attributeTable
	stackTable
)

var tableNames = [...]string{"", "mapping", "location", "function", "link", "string", "attribute", "stack"}

// dictionary is the tables of one message. It interns their entries as samples ask for them.
// The first fault sticks.
type dictionary struct {
	builder    *model.Builder
	namer      *symbols.Namer
	tables     [stackTable + 1][][]byte
	stacks     map[uint64]model.StackID
	frames     map[uint64][]model.FrameID
	attributes map[uint64]model.Label
	err        error
}

func newDictionary(b *model.Builder, namer *symbols.Namer) *dictionary {
	return &dictionary{
		builder: b, namer: namer,
		stacks: map[uint64]model.StackID{}, frames: map[uint64][]model.FrameID{}, attributes: map[uint64]model.Label{},
	}
}

// each visits a message's fields.
func (d *dictionary) each(data []byte, visit func(*wire.Message)) {
	fields := wire.Read(data)
	for d.err == nil && fields.Next() {
		visit(&fields)
	}
	d.err = cmp.Or(d.err, fields.Err())
}

func (d *dictionary) read(data []byte) {
	d.each(data, func(f *wire.Message) {
		if f.Number <= stackTable {
			d.tables[f.Number] = append(d.tables[f.Number], f.Bytes())
		}
	})
}

func (d *dictionary) has(table int, index uint64) bool {
	return index == 0 || index < uint64(len(d.tables[table]))
}

func (d *dictionary) entry(table int, index uint64) []byte {
	if index < uint64(len(d.tables[table])) {
		return d.tables[table][index]
	}
	if index != 0 && d.err == nil {
		d.err = fmt.Errorf("%s %d is not in the dictionary", tableNames[table], index)
	}
	return nil
}

func (d *dictionary) text(index uint64) string { return string(d.entry(stringTable, index)) }

// numbers returns a message's first fields, where those are plain numbers.
func (d *dictionary) numbers(data []byte) (fields [5]uint64) {
	d.each(data, func(f *wire.Message) {
		if f.Number < len(fields) && !f.IsBytes() {
			fields[f.Number] = f.Uint()
		}
	})
	return fields
}

func (d *dictionary) list(data []byte, field int) (list []uint64) {
	d.each(data, func(f *wire.Message) {
		if f.Number == field {
			list = f.Uints(list)
		}
	})
	return list
}

func (d *dictionary) measure(valueType []byte) model.Measure {
	fields := d.numbers(valueType)
	return model.Measure{Name: d.text(fields[1]), Unit: unitOf(d.text(fields[2]))}
}

// unitOf knows the codes that OpenTelemetry prefers to words.
func unitOf(unit string) string {
	if strings.HasPrefix(unit, "{") {
		return model.Count
	}
	return cmp.Or(map[string]string{"By": model.Bytes, "1": model.Count, "ns": model.Nanoseconds}[unit], unit)
}

func (d *dictionary) stack(index uint64) model.StackID {
	stack, known := d.stacks[index]
	if known {
		return stack
	}
	for _, location := range slices.Backward(d.list(d.entry(stackTable, index), 1)) {
		if d.builder.Err() != nil {
			break
		}
		for _, frame := range d.location(location) {
			stack = d.builder.Push(stack, frame)
		}
	}
	d.stacks[index] = stack
	return stack
}

// location returns its frames from the outermost.
func (d *dictionary) location(index uint64) []model.FrameID {
	frames, known := d.frames[index]
	if known {
		return frames
	}
	location := d.entry(locationTable, index)
	fields := d.numbers(location)
	place, module := d.mapped(fields[1], fields[2])
	var lines [][5]uint64
	d.each(location, func(f *wire.Message) {
		if f.Number == 3 {
			lines = append(lines, d.numbers(f.Bytes()))
		}
	})
	for _, line := range slices.Backward(lines) {
		frame := place
		frame.Symbol, frame.Line, frame.Column = d.function(line[1]), int64(line[2]), int64(line[3])
		if len(frames) > 0 {
			frame.Flags = model.Inlined
		}
		frames = append(frames, d.builder.Frame(frame))
	}
	if len(frames) == 0 && module.BuildID != "" { // the file's name alone is too little to go by
		frames = d.namer.Frames(module, place.Address, place)
	}
	if len(frames) == 0 {
		frames = append(frames, d.builder.Frame(place))
	}
	d.frames[index] = frames
	return frames
}

// mapped returns a frame with only its module, and its address within that.
func (d *dictionary) mapped(index, address uint64) (model.Frame, symbols.Module) {
	mapping := d.entry(mappingTable, index)
	fields, buildID := d.numbers(mapping), ""
	for _, at := range d.list(mapping, 5) {
		if attribute := d.attribute(at); attribute.Key == "process.executable.build_id.gnu" {
			buildID = attribute.Text
		}
	}
	if start, offset := fields[1], fields[3]; address >= start {
		address += offset - start
	}
	module := symbols.Module{Path: d.text(fields[4]), BuildID: buildID}
	return model.Frame{Module: d.builder.Module(module.Path, buildID), Address: address}, module
}

// function returns 0 for one without a name.
func (d *dictionary) function(index uint64) model.SymbolID {
	b, fields := d.builder, d.numbers(d.entry(functionTable, index))
	name, systemName := d.text(fields[1]), d.text(fields[2])
	if name == "" && systemName == "" {
		return 0
	}
	return b.Symbol(model.Symbol{
		Name: b.Text(cmp.Or(name, symbols.Demangle(systemName))), SystemName: b.Text(systemName),
		File: b.Text(d.text(fields[3])), StartLine: int64(fields[4]),
	})
}

func (d *dictionary) attribute(index uint64) model.Label {
	label, known := d.attributes[index]
	if known {
		return label
	}
	entry := d.entry(attributeTable, index)
	d.each(entry, func(f *wire.Message) {
		if f.Number == 2 {
			label = d.value(f.Bytes(), 0)
		}
	})
	fields := d.numbers(entry)
	label.Key = d.text(fields[1])
	if label.Numeric {
		label.Unit = unitOf(d.text(fields[3]))
	}
	d.attributes[index] = label
	return label
}

// pair reads a KeyValue.
func (d *dictionary) pair(data []byte, depth int) (label model.Label) {
	var key string
	d.each(data, func(f *wire.Message) {
		switch f.Number {
		case 1:
			key = cmp.Or(string(f.Bytes()), key)
		case 2:
			label = d.value(f.Bytes(), depth)
		case 3:
			key = cmp.Or(d.text(f.Uint()), key)
		}
	})
	label.Key = key
	return label
}

// value reads an AnyValue into a label without a key.
func (d *dictionary) value(data []byte, depth int) (label model.Label) {
	d.each(data, func(f *wire.Message) {
		switch f.Number {
		case 1:
			label.Text = string(f.Bytes())
		case 2:
			label.Text = strconv.FormatBool(f.Bool())
		case 3:
			label.Numeric, label.Number = true, f.Int()
		case 4:
			label.Text = strconv.FormatFloat(math.Float64frombits(f.Uint()), 'g', -1, 64)
		case 5, 6:
			label.Text = d.values(f.Bytes(), f.Number == 6, depth+1)
		case 7:
			label.Text = hex.EncodeToString(f.Bytes())
		case 8:
			label.Text = d.text(f.Uint())
		}
	})
	return label
}

// values writes a list as words, and shortens a long one.
func (d *dictionary) values(data []byte, arePairs bool, depth int) string {
	const longest = 4 << 10
	var words strings.Builder
	d.each(data, func(f *wire.Message) {
		switch {
		case depth > deepest || words.Len() > longest:
		case arePairs:
			pair := d.pair(f.Bytes(), depth)
			fmt.Fprintf(&words, " %s=%s", pair.Key, textOf(pair))
		default:
			fmt.Fprintf(&words, " %s", textOf(d.value(f.Bytes(), depth)))
		}
	})
	return strings.TrimPrefix(words.String(), " ")
}

func textOf(label model.Label) string {
	if label.Numeric {
		return strconv.FormatInt(label.Number, 10)
	}
	return label.Text
}

// link returns the labels that tie a sample to a span. An id of zeros is none.
func (d *dictionary) link(index uint64) (labels []model.Label) {
	d.each(d.entry(linkTable, index), func(f *wire.Message) {
		id := hex.EncodeToString(f.Bytes())
		if f.Number <= 2 && strings.Trim(id, "0") != "" {
			labels = append(labels, model.Label{Key: []string{1: "trace_id", 2: "span_id"}[f.Number], Text: id})
		}
	})
	return labels
}
