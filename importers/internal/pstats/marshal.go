package pstats

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/binread"
)

// A value is one of the few Python objects that a profile has.
type value struct {
	// kind is the marshal code of a text, a number, a tuple or a dictionary.
	kind   byte
	text   string
	number float64
	// items alternate between keys and values in a dictionary.
	items []*value
}

const (
	textKind       = 'u'
	numberKind     = 'g'
	tupleKind      = '('
	dictionaryKind = '{'
	endCode        = '0'
	// keptFlag marks an object that later ones may refer to.
	keptFlag = 0x80
)

// unmarshaler reads Python's marshal encoding.
type unmarshaler struct {
	binread.Cursor
	kept, interned []*value
}

func (u *unmarshaler) int() int { return int(int32(u.Uint32())) }

// shortText follows a length of one byte, and text one of four.
func (u *unmarshaler) shortText() string { return string(u.Take(uint64(u.Byte()))) }
func (u *unmarshaler) text() string      { return string(u.Take(uint64(u.Uint32()))) }

func (u *unmarshaler) read(depth int) *value {
	const deepest = 6
	code, v := u.Byte(), &value{}
	if code&keptFlag != 0 {
		u.kept = append(u.kept, v)
	}
	if depth > deepest {
		u.Fail(errors.New("it is nested more deeply than a profile"))
	}
	code &^= keptFlag
	switch code {
	case 'z', 'Z':
		v.kind, v.text = textKind, u.shortText()
	case 'a', 'A', 'u', 's':
		v.kind, v.text = textKind, u.text()
	case 't':
		v.kind, v.text = textKind, u.text()
		u.interned = append(u.interned, v)
	case 'i', 'I', 'l', 'g', 'f':
		v.kind, v.number = numberKind, u.number(code)
	case ')':
		v.kind, v.items = tupleKind, u.items(int(u.Byte()), depth)
	case '(', '[':
		v.kind, v.items = tupleKind, u.items(u.int(), depth)
	case '{':
		for u.Err() == nil && !bytes.HasPrefix(u.Rest(), []byte{endCode}) {
			v.items = append(v.items, u.read(depth+1), u.read(depth+1))
		}
		u.Byte()
		v.kind = dictionaryKind
	case 'r':
		return u.earlier(u.kept)
	case 'R':
		return u.earlier(u.interned)
	case 'N':
	default:
		u.Fail(fmt.Errorf("it holds an object of marshal's type %q, which is no plain data", code))
	}
	return v
}

func (u *unmarshaler) items(n, depth int) (items []*value) {
	for len(items) < n && u.Err() == nil {
		items = append(items, u.read(depth+1))
	}
	return items
}

// earlier refuses a full dictionary, which no profile repeats, and by which a small file could cost much.
func (u *unmarshaler) earlier(list []*value) *value {
	at := u.int()
	if at < 0 || at >= len(list) || list[at].kind == dictionaryKind && len(list[at].items) > 0 {
		u.Fail(errors.New("it refers to an object that it lacks"))
		return &value{}
	}
	return list[at]
}

func (u *unmarshaler) number(code byte) (number float64) {
	switch code {
	case 'i':
		return float64(u.int())
	case 'I':
		return float64(int64(u.Uint64()))
	case 'g':
		return math.Float64frombits(u.Uint64())
	case 'f':
		number, err := strconv.ParseFloat(u.shortText(), 64)
		if err != nil {
			u.Fail(err)
		}
		return number
	}
	const digitBits = 15
	digits := u.int()
	for i := 0; i < max(digits, -digits) && u.Err() == nil; i++ {
		number += math.Ldexp(float64(u.Uint16()), i*digitBits)
	}
	return math.Copysign(number, float64(digits))
}

// is reports whether the value is a tuple whose items have the given kinds.
func (v *value) is(kinds ...byte) bool {
	return v.kind == tupleKind && slices.EqualFunc(v.items, kinds, func(item *value, kind byte) bool { return item.kind == kind })
}
