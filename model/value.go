package model

import (
	"cmp"
	"strings"
	"time"
)

// Kind is the type of a cell.
type Kind uint8

// The kinds of cell.
const (
	Empty Kind = iota
	Number
	Time
	Text
)

// Value is one cell of the grid. The zero value is an empty cell.
type Value struct {
	text   string // a text's content, or a number's unit
	amount Amount // a number, a time in Unix nanoseconds, or a text's rank
	kind   Kind
}

// TextValue returns a text cell, or an empty one for "".
func TextValue(text string) Value { return RankedText(text, 0) }

// RankedText returns a text cell that sorts by rank first, for names with an order of their own.
func RankedText(text string, rank int) Value {
	if text == "" {
		return Value{}
	}
	return Value{validText(text), Whole(int64(rank)), Text}
}

// NumberValue returns a number in a base unit. An empty unit suits identifiers such as a pid.
func NumberValue(amount Amount, unit string) Value {
	return Value{unit, Amount{amount.Units, amount.per()}, Number}
}

// TimeValue returns a moment, or an empty cell for the zero time.
func TimeValue(t time.Time) Value {
	if t.IsZero() {
		return Value{}
	}
	return Value{amount: Whole(t.UnixNano()), kind: Time}
}

// Kind returns the cell's type.
func (v Value) Kind() Kind { return v.kind }

// Amount returns a number's value, or a time's Unix nanoseconds.
func (v Value) Amount() Amount { return v.amount }

// Unit returns a number's unit.
func (v Value) Unit() string {
	if v.kind != Number {
		return ""
	}
	return v.text
}

// Time returns a time cell's moment in UTC.
func (v Value) Time() time.Time { return time.Unix(0, v.amount.Units).UTC() }

// String writes the cell without loss: numbers in their base unit, times as RFC 3339.
func (v Value) String() string {
	switch v.kind {
	case Number:
		return v.amount.String()
	case Time:
		return v.Time().Format(time.RFC3339Nano)
	default:
		return v.text
	}
}

// Human writes the cell for people.
func (v Value) Human() string {
	switch v.kind {
	case Number:
		return v.amount.Human(v.text)
	case Time:
		return v.Time().Format(time.DateTime)
	default:
		return v.text
	}
}

// Compare orders cells: empty ones first, and text in natural order.
func (v Value) Compare(w Value) int {
	if v.kind != w.kind {
		return cmp.Compare(v.kind, w.kind)
	}
	if order := v.amount.Compare(w.amount); order != 0 || v.kind != Text {
		return order
	}
	return CompareNatural(v.text, w.text)
}

// CompareNatural orders text with runs of digits taken as numbers, so host-2 comes
// before host-10. It returns 0 only for equal strings.
func CompareNatural(a, b string) int {
	for x, y := a, b; ; {
		if x == "" || y == "" {
			return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
		}
		runX, runY := digitRun(x), digitRun(y)
		if runX == 0 || runY == 0 {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		if x[:runX] != y[:runY] {
			numberX, numberY := strings.TrimLeft(x[:runX], "0"), strings.TrimLeft(y[:runY], "0")
			if order := cmp.Or(cmp.Compare(len(numberX), len(numberY)), strings.Compare(numberX, numberY)); order != 0 {
				return order
			}
		}
		x, y = x[runX:], y[runY:]
	}
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
