package perfetto

import "flamebook/importers/internal/shared/wire"

// each visits the fields of the message in parent's current field, and passes its error on.
func each(parent *wire.Message, visit func(m *wire.Message)) {
	parent.Fail(eachIn(parent.Bytes(), visit))
}

func eachIn(data []byte, visit func(m *wire.Message)) error {
	m := wire.Read(data)
	for m.Next() {
		visit(&m)
	}
	return m.Err()
}

// numbers reads a message whose first fields are all numbers.
func numbers(parent *wire.Message) (byField [7]uint64) {
	each(parent, func(m *wire.Message) {
		if m.Number < len(byField) {
			byField[m.Number] = m.Uint()
		}
	})
	return byField
}

func text(m *wire.Message) string { return string(m.Bytes()) }

// id reads a pid or tid, which is signed in some messages and unsigned in others.
func id(m *wire.Message) int64 { return int64(int32(m.Uint())) }

// texts is a table of InternedString messages.
type texts map[uint64]string

func (table texts) add(parent *wire.Message) {
	var iid uint64
	var value string
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			iid = m.Uint()
		case 2:
			value = text(m)
		}
	})
	define(table, iid, value)
}

// define keeps the first definition of an id.
func define[V any](table map[uint64]V, iid uint64, value V) {
	if _, known := table[iid]; !known {
		table[iid] = value
	}
}
