package otlp

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"flamebook/importers/internal/shared/jsonread"
)

// A schema is the fields of a message by their names in JSON, in lower case and without underscores.
// JSON is turned into protobuf of version 1.10, so that one decoder serves both.
type schema map[string]field

type field struct {
	number protowire.Number
	kind   fieldKind
	inner  schema
}

type fieldKind int

const (
	integer fieldKind = iota
	fixed
	double
	text
	hexText
	message
)

func number(n protowire.Number) field            { return field{n, integer, nil} }
func holding(n protowire.Number, s schema) field { return field{n, message, s} }

var dataSchema = newDataSchema()

func newDataSchema() schema {
	value := schema{
		"stringvalue": {1, text, nil}, "boolvalue": number(2), "intvalue": number(3), "doublevalue": {4, double, nil},
		"bytesvalue": {1, text, nil}, "stringvaluestrindex": number(8),
	}
	pair := schema{"key": {1, text, nil}, "value": holding(2, value), "keystrindex": number(3)}
	value["arrayvalue"], value["kvlistvalue"] = holding(5, schema{"values": holding(1, value)}), holding(6, schema{"values": holding(1, pair)})
	valueType := schema{"typestrindex": number(1), "unitstrindex": number(2)}
	samples := holding(2, schema{
		"stackindex": number(1), "attributeindices": number(2), "linkindex": number(3), "values": number(4), "timestampsunixnano": {5, fixed, nil},
	})
	profile := schema{
		"sampletype": holding(1, valueType), "samples": samples, "sample": samples, "timeunixnano": {3, fixed, nil},
		"durationnano": number(4), "periodtype": holding(5, valueType), "period": number(6),
	}
	lines := holding(3, schema{"functionindex": number(1), "line": number(2), "column": number(3)})
	return schema{
		"resourceprofiles": holding(resourcesField, schema{
			"resource":      holding(1, schema{"attributes": holding(1, pair)}),
			"scopeprofiles": holding(2, schema{"profiles": holding(2, profile)}),
		}),
		"dictionary": holding(dictionaryField, schema{
			"mappingtable":   holding(mappingTable, schema{"memorystart": number(1), "fileoffset": number(3), "filenamestrindex": number(4), "attributeindices": number(5)}),
			"locationtable":  holding(locationTable, schema{"mappingindex": number(1), "address": number(2), "lines": lines, "line": lines}),
			"functiontable":  holding(functionTable, schema{"namestrindex": number(1), "systemnamestrindex": number(2), "filenamestrindex": number(3), "startline": number(4)}),
			"linktable":      holding(linkTable, schema{"traceid": {1, hexText, nil}, "spanid": {2, hexText, nil}}),
			"stringtable":    {stringTable, text, nil},
			"attributetable": holding(attributeTable, schema{"keystrindex": number(1), "value": holding(2, value), "unitstrindex": number(3)}),
			"stacktable":     holding(stackTable, schema{"locationindices": number(1)}),
		}),
	}
}

// deepest bounds the nesting of attributes' values.
const deepest = 32

// transcode returns the next object as protobuf. It stops once that is longer than most.
func transcode(r *jsonread.Reader, s schema, most int64, depth int) (data []byte) {
	if depth > deepest {
		r.Failf("an attribute is nested too deeply")
	}
	for key := range r.Object() {
		f, known := s[strings.ToLower(strings.ReplaceAll(key, "_", ""))]
		switch {
		case !known:
		case r.Peek() != jsonread.Array:
			data = f.append(data, r, most, depth)
		default:
			for range r.Array() {
				if int64(len(data)) > most {
					break
				}
				data = f.append(data, r, most, depth)
			}
		}
	}
	return data
}

func (f field) append(data []byte, r *jsonread.Reader, most int64, depth int) []byte {
	var content []byte
	switch f.kind {
	case integer:
		return protowire.AppendVarint(protowire.AppendTag(data, f.number, protowire.VarintType), readInteger(r))
	case fixed:
		return protowire.AppendFixed64(protowire.AppendTag(data, f.number, protowire.Fixed64Type), readInteger(r))
	case double:
		return protowire.AppendFixed64(protowire.AppendTag(data, f.number, protowire.Fixed64Type), math.Float64bits(r.Cell()))
	case text:
		content = r.Bytes()
	case hexText:
		id := r.Bytes()
		var err error
		content, err = hex.AppendDecode(nil, id)
		if err != nil {
			content, _ = base64.StdEncoding.AppendDecode(nil, id) // as protobuf's own JSON has it
		}
	case message:
		content = transcode(r, f.inner, most, depth+1)
	}
	return protowire.AppendBytes(protowire.AppendTag(data, f.number, protowire.BytesType), content)
}

// readInteger takes a boolean, a number, or the string that stands for a number of 64 bits.
func readInteger(r *jsonread.Reader) uint64 {
	switch r.Peek() {
	case jsonread.Bool:
		return protowire.EncodeBool(r.Bool())
	case jsonread.Null:
		return uint64(r.Int())
	}
	digits := string(r.ID())
	if unsigned, err := strconv.ParseUint(digits, 10, 64); err == nil {
		return unsigned
	}
	signed, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		r.Failf("%.30q is not a whole number", digits)
	}
	return uint64(signed)
}
