package formattest

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
)

// ProtoNumber encodes a varint field, once for each value.
func ProtoNumber(field protowire.Number, values ...int64) (encoded []byte) {
	for _, value := range values {
		encoded = protowire.AppendVarint(protowire.AppendTag(encoded, field, protowire.VarintType), uint64(value))
	}
	return encoded
}

// ProtoText encodes a string field.
func ProtoText(field protowire.Number, text string) []byte { return ProtoMessage(field, []byte(text)) }

// ProtoMessage encodes a field that holds other fields.
func ProtoMessage(field protowire.Number, fields ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), bytes.Join(fields, nil))
}
