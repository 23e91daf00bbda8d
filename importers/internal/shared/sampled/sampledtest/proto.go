package sampledtest

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
)

// Number encodes a varint field, once for each value.
func Number(field protowire.Number, values ...int64) (encoded []byte) {
	for _, value := range values {
		encoded = protowire.AppendVarint(protowire.AppendTag(encoded, field, protowire.VarintType), uint64(value))
	}
	return encoded
}

// Text encodes a string field.
func Text(field protowire.Number, text string) []byte { return Message(field, []byte(text)) }

// Message encodes a field that holds other fields.
func Message(field protowire.Number, fields ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), bytes.Join(fields, nil))
}
