package pstats

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

var errCutShort = errors.New("the file is cut short")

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

// unmarshaler reads Python's marshal encoding. The first fault sticks.
type unmarshaler struct {
	data           []byte
	kept, interned []*value
	err            error
}

func (u *unmarshaler) fail(err error) {
	if u.err == nil {
		u.err, u.data = err, nil
	}
}

// take returns nil if there are not n bytes.
func (u *unmarshaler) take(n int) []byte {
	if n < 0 || n > len(u.data) {
		u.fail(errCutShort)
		return nil
	}
	taken := u.data[:n]
	u.data = u.data[n:]
	return taken
}

func (u *unmarshaler) unsigned(size int) uint64 {
	var padded [8]byte
	copy(padded[:], u.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (u *unmarshaler) byte() int { return int(u.unsigned(1)) }
func (u *unmarshaler) int() int  { return int(int32(u.unsigned(4))) }

func (u *unmarshaler) read(depth int) *value {
	const deepest = 6
	code, v := byte(u.byte()), &value{}
	if code&keptFlag != 0 {
		u.kept = append(u.kept, v)
	}
	if depth > deepest {
		u.fail(errors.New("it is nested more deeply than a profile"))
	}
	code &^= keptFlag
	switch code {
	case 'z', 'Z':
		v.kind, v.text = textKind, string(u.take(u.byte()))
	case 'a', 'A', 'u', 's':
		v.kind, v.text = textKind, string(u.take(u.int()))
	case 't':
		v.kind, v.text = textKind, string(u.take(u.int()))
		u.interned = append(u.interned, v)
	case 'i', 'I', 'l', 'g', 'f':
		v.kind, v.number = numberKind, u.number(code)
	case ')':
		v.kind, v.items = tupleKind, u.items(u.byte(), depth)
	case '(', '[':
		v.kind, v.items = tupleKind, u.items(u.int(), depth)
	case '{':
		for u.err == nil && (len(u.data) == 0 || u.data[0] != endCode) {
			v.items = append(v.items, u.read(depth+1), u.read(depth+1))
		}
		u.take(1)
		v.kind = dictionaryKind
	case 'r':
		return u.earlier(u.kept)
	case 'R':
		return u.earlier(u.interned)
	case 'N':
	default:
		u.fail(fmt.Errorf("it holds an object of marshal's type %q, which is no plain data", code))
	}
	return v
}

func (u *unmarshaler) items(n, depth int) (items []*value) {
	for len(items) < n && u.err == nil {
		items = append(items, u.read(depth+1))
	}
	return items
}

// earlier refuses a full dictionary, which no profile repeats, and by which a small file could cost much.
func (u *unmarshaler) earlier(list []*value) *value {
	at := u.int()
	if at < 0 || at >= len(list) || list[at].kind == dictionaryKind && len(list[at].items) > 0 {
		u.fail(errors.New("it refers to an object that it lacks"))
		return &value{}
	}
	return list[at]
}

func (u *unmarshaler) number(code byte) (number float64) {
	switch code {
	case 'i':
		return float64(u.int())
	case 'I':
		return float64(int64(u.unsigned(8)))
	case 'g':
		return math.Float64frombits(u.unsigned(8))
	case 'f':
		number, err := strconv.ParseFloat(string(u.take(u.byte())), 64)
		if err != nil {
			u.fail(err)
		}
		return number
	}
	const digitBits = 15
	digits := u.int()
	for i := 0; i < max(digits, -digits) && u.err == nil; i++ {
		number += math.Ldexp(float64(u.unsigned(2)), i*digitBits)
	}
	return math.Copysign(number, float64(digits))
}

// is reports whether the value is a tuple whose items have the given kinds.
func (v *value) is(kinds ...byte) bool {
	return v.kind == tupleKind && slices.EqualFunc(v.items, kinds, func(item *value, kind byte) bool { return item.kind == kind })
}
