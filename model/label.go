package model

import (
	"encoding/binary"
	"strings"
)

// Label is a note on a sample: a text, or a number with an optional unit.
type Label struct {
	Key     string
	Text    string
	Numeric bool
	Number  int64
	Unit    string
}

// PrivateLabelPrefix begins the keys of labels that carry an importer's facts to an
// exporter. They become no columns and are not written to pprof.
const PrivateLabelPrefix = "flamebook::"

// Private reports whether the label is bookkeeping and not the user's.
func (l Label) Private() bool { return strings.HasPrefix(l.Key, PrivateLabelPrefix) }

func (l Label) value() Value {
	if !l.Numeric {
		return TextValue(l.Text)
	}
	if unit := baseUnit(l.Unit); l.Unit != "" {
		if number, ok := multiply(l.Number, unit.factor); ok {
			return NumberValue(Whole(number), unit.base)
		}
	}
	return NumberValue(Whole(l.Number), "")
}

// labelValue returns what a set holds under key. Several values are joined as text.
func labelValue(labels []Label, key string) Value {
	var found Value
	for _, label := range labels {
		switch {
		case label.Key != key:
		case found.kind == Empty:
			found = label.value()
		default:
			found = TextValue(found.String() + "," + label.value().String())
		}
	}
	return found
}

// A label set is interned as one string, so that samples need only its id.
func encodeLabels(out []byte, labels []Label) []byte {
	text := func(s string) {
		s = validText(s)
		out = append(binary.AppendUvarint(out, uint64(len(s))), s...)
	}
	for _, label := range labels {
		text(label.Key)
		if label.Numeric {
			out = binary.AppendVarint(append(out, 1), label.Number)
			text(label.Unit)
		} else {
			out = append(out, 0)
			text(label.Text)
		}
	}
	return out
}

func decodeLabels(encoded string) []Label {
	var labels []Label
	rest := []byte(encoded)
	text := func() string {
		length, n := binary.Uvarint(rest)
		s := string(rest[n : n+int(length)])
		rest = rest[n+int(length):]
		return s
	}
	for len(rest) > 0 {
		label := Label{Key: text()}
		label.Numeric, rest = rest[0] == 1, rest[1:]
		if label.Numeric {
			var n int
			label.Number, n = binary.Varint(rest)
			rest = rest[n:]
			label.Unit = text()
		} else {
			label.Text = text()
		}
		labels = append(labels, label)
	}
	return labels
}
