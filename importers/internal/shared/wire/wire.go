// Package wire walks protobuf messages without a schema and without allocating.
package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// The ways in which a message can be unreadable.
var (
	ErrCutShort  = errors.New("a protobuf field runs past the end of its message")
	errMalformed = errors.New("a protobuf field is malformed")
	errWrongType = errors.New("a protobuf field has the wrong type")
)

// Message is a cursor over the fields of one message. The first error sticks and ends it.
type Message struct {
	// Number is the current field's.
	Number int

	data      []byte
	start, at int // the current field's payload is data[start:at]
	value     uint64
	wireType  protowire.Type
	err       error
}

// Read returns a cursor before the first field.
func Read(data []byte) Message { return Message{data: data} }

// Reset is Read for a loop over many small messages, where copying a cursor would show.
func (m *Message) Reset(data []byte) { m.data, m.start, m.at, m.err = data, 0, 0, nil }

// Next moves to the next field.
func (m *Message) Next() bool {
	rest := m.data[m.at:]
	if len(rest) < 2 || rest[0] >= 0x80 {
		return len(rest) > 0 && m.nextOfAnyForm()
	}
	// Nearly every field is a one-byte tag and then a varint of one or two bytes.
	value, size := uint64(rest[1]), 2
	if value >= 0x80 {
		if len(rest) < 3 || rest[2] >= 0x80 {
			return m.nextOfAnyForm()
		}
		value, size = value&0x7f|uint64(rest[2])<<7, 3
	}
	m.Number, m.wireType = int(rest[0]>>3), protowire.Type(rest[0]&7)
	switch {
	case m.wireType == protowire.VarintType:
		m.value, m.at = value, m.at+size
	case m.wireType == protowire.BytesType && int(value) <= len(rest)-size:
		m.start, m.at = m.at+size, m.at+size+int(value)
	default:
		return m.nextOfAnyForm()
	}
	return true
}

// Numbers are the values of a message's first fields, by field number.
type Numbers [8]uint64

// NextBytes is Next for a message of mostly numbers. It stores those, and stops only at a string or message.
func (m *Message) NextBytes(numbers *Numbers) bool {
	for {
		m.at += numbers.readPlain(m.data[m.at:])
		if m.at == len(m.data) || !m.Next() {
			return false
		}
		if m.IsBytes() {
			return true
		}
		if m.Number < len(numbers) {
			numbers[m.Number] = m.value
		}
	}
}

// readPlain takes the leading fields that are varints with a one-byte tag, and returns their length.
func (n *Numbers) readPlain(data []byte) (at int) {
	const tagMask, lastShift = 0b1100_0111, 56 // the mask leaves out the bits of field numbers below 8
	for at+1 < len(data) && data[at]&tagMask == byte(protowire.VarintType) {
		last := at + 1
		value := uint64(data[last] & 0x7f)
		for shift := uint(7); data[last] >= 0x80; shift += 7 {
			last++
			if last >= len(data) || shift > lastShift {
				return at
			}
			value |= uint64(data[last]&0x7f) << (shift & 63)
		}
		n[data[at]>>3&7], at = value, last+1
	}
	return at
}

// Read takes a message whose fields up to the given number are all numbers.
func (n *Numbers) Read(data []byte, last int) error {
	*n = Numbers{}
	at := n.readPlain(data)
	if at == len(data) {
		return nil
	}
	for rest := Read(data[at:]); ; {
		if !rest.NextBytes(n) {
			return rest.Err()
		}
		if rest.Number >= 1 && rest.Number <= last {
			return errWrongType
		}
	}
}

func (m *Message) nextOfAnyForm() bool {
	tag := m.varint()
	m.Number, m.wireType = int(tag>>3), protowire.Type(tag&7)
	switch m.wireType {
	case protowire.VarintType:
		m.value = m.varint()
	case protowire.BytesType:
		m.take(m.varint())
	case protowire.Fixed64Type:
		m.take(8)
		m.value, _ = protowire.ConsumeFixed64(m.data[m.start:m.at])
	case protowire.Fixed32Type:
		m.take(4)
		value, _ := protowire.ConsumeFixed32(m.data[m.start:m.at])
		m.value = uint64(value)
	default:
		m.Fail(errMalformed)
	}
	if tag>>3 > uint64(protowire.MaxValidNumber) {
		m.Fail(errMalformed)
	}
	return m.err == nil
}

func (m *Message) varint() uint64 {
	if m.at < len(m.data) && m.data[m.at] < 0x80 {
		m.at++
		return uint64(m.data[m.at-1])
	}
	return m.longVarint()
}

func (m *Message) longVarint() uint64 {
	const longest = 10
	value, n := protowire.ConsumeVarint(m.data[m.at:])
	switch {
	case n >= 0:
		m.at += n
	case len(m.data)-m.at < longest:
		m.Fail(ErrCutShort)
	default:
		m.Fail(errMalformed)
	}
	return value
}

func (m *Message) take(length uint64) {
	if length > uint64(len(m.data)-m.at) {
		m.Fail(ErrCutShort)
		return
	}
	m.start, m.at = m.at, m.at+int(length)
}

// Fail ends the message with an error, unless err is nil or it already has one.
// It is how a nested message's error reaches its parent.
func (m *Message) Fail(err error) {
	if err != nil && m.err == nil {
		m.err, m.start, m.at = err, len(m.data), len(m.data)
	}
}

// Err returns why Next stopped before the end.
func (m *Message) Err() error { return m.err }

// IsBytes reports whether the field is a string, a message or a packed list.
func (m *Message) IsBytes() bool { return m.wireType == protowire.BytesType }

// Uint returns a varint or fixed-size field.
func (m *Message) Uint() uint64 {
	if m.IsBytes() {
		m.Fail(errWrongType)
		return 0
	}
	return m.value
}

// Int returns an int32 or int64 field.
func (m *Message) Int() int64 { return int64(m.Uint()) }

// Bool returns a bool field.
func (m *Message) Bool() bool { return m.Uint() != 0 }

// Bytes returns a string or message field, as part of the input.
func (m *Message) Bytes() []byte {
	if !m.IsBytes() {
		m.Fail(errWrongType)
		return nil
	}
	return m.data[m.start:m.at]
}

// Uints appends a repeated varint field, be it packed or not.
func (m *Message) Uints(list []uint64) []uint64 {
	if !m.IsBytes() {
		return append(list, m.value)
	}
	for packed, at := m.Bytes(), 0; at < len(packed); {
		switch first := packed[at]; {
		case first < 0x80:
			list, at = append(list, uint64(first)), at+1
		case at+1 < len(packed) && packed[at+1] < 0x80:
			list, at = append(list, uint64(first&0x7f)|uint64(packed[at+1])<<7), at+2
		default:
			rest := Read(packed[at:])
			list = append(list, rest.longVarint())
			at += rest.at
			m.Fail(rest.err)
		}
	}
	return list
}

// Offset returns how many bytes lie before the next field.
func (m *Message) Offset() int { return m.at }
