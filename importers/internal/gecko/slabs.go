package gecko

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"flamebook/importers/internal/shared/member"
)

// A JSLB file is a processed profile whose long arrays lie in binary slabs beside the JSON.
var slabsMagic = []byte("\xdc\xdfJSLB\x01\x00")

const (
	slabsHeader = 20
	slabEntry   = 12
	jsonSlab    = 10
)

var le = binary.LittleEndian

// numberSlabs is indexed by a slab's type.
var numberSlabs = [jsonSlab]struct {
	size int
	read func([]byte) float64
}{
	{1, func(b []byte) float64 { return float64(int8(b[0])) }},
	{1, func(b []byte) float64 { return float64(b[0]) }},
	{2, func(b []byte) float64 { return float64(int16(le.Uint16(b))) }},
	{2, func(b []byte) float64 { return float64(le.Uint16(b)) }},
	{4, func(b []byte) float64 { return float64(int32(le.Uint32(b))) }},
	{4, func(b []byte) float64 { return float64(le.Uint32(b)) }},
	{4, func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }},
	{8, func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) }},
	{8, func(b []byte) float64 { return float64(int64(le.Uint64(b))) }},
	{8, func(b []byte) float64 { return float64(le.Uint64(b)) }},
}

func isSlabs(head []byte) bool { return bytes.HasPrefix(head, slabsMagic) }

// expandSlabs writes the file as plain JSON, so that one reader serves both.
func expandSlabs(m *member.Member) ([]byte, error) {
	data, err := m.Bytes()
	if err != nil {
		return nil, err
	}
	if len(data) < slabsHeader {
		return nil, fmt.Errorf("cut short after %d bytes", len(data))
	}
	if version := le.Uint32(data[8:]); version != 1 {
		return nil, fmt.Errorf("version %d of the JSLB container is not known; save the profile as JSON", version)
	}
	e := expansion{data: data, used: map[uint64]bool{}}
	err = e.insert(uint64(le.Uint32(data[16:])))
	for err == nil && len(e.rest) > 0 {
		last := len(e.rest) - 1
		before, index, after, found := cutReference(e.rest[last])
		e.out, e.rest[last] = append(e.out, before...), after
		if found {
			err = e.insert(index)
		} else {
			e.rest = e.rest[:last]
		}
		if int64(len(e.out)) > m.Limits.Buffer {
			return nil, m.Limits.TooLarge("the profile in the JSLB container")
		}
	}
	return e.out, err
}

type expansion struct {
	data, out []byte
	rest      [][]byte // of the JSON slabs that are being written, the innermost last
	used      map[uint64]bool
}

func (e *expansion) insert(index uint64) error {
	if index >= uint64(le.Uint32(e.data[12:])) {
		return fmt.Errorf("there is no slab %d", index)
	}
	cutShort := func() error {
		return fmt.Errorf("cut short after %d bytes, before the end of slab %d", len(e.data), index)
	}
	at := slabsHeader + index*slabEntry
	if at+slabEntry > uint64(len(e.data)) {
		return cutShort()
	}
	kind, start, length := le.Uint32(e.data[at:]), uint64(le.Uint32(e.data[at+4:])), uint64(le.Uint32(e.data[at+8:]))
	switch {
	case start+length > uint64(len(e.data)):
		return cutShort()
	case kind > jsonSlab:
		return fmt.Errorf("slab %d has the unknown type %d", index, kind)
	case kind < jsonSlab:
		e.appendNumbers(kind, e.data[start:start+length])
	case e.used[index]:
		return errors.New("the JSON slabs refer to each other in a circle, or to one slab twice")
	default:
		e.used[index], e.rest = true, append(e.rest, e.data[start:start+length])
	}
	return nil
}

func (e *expansion) appendNumbers(kind uint32, slab []byte) {
	numbers := numberSlabs[kind]
	e.out = append(e.out, '[')
	for at := 0; at+numbers.size <= len(slab); at += numbers.size {
		if at > 0 {
			e.out = append(e.out, ',')
		}
		switch value := numbers.read(slab[at:]); {
		case math.IsNaN(value), math.IsInf(value, 0):
			e.out = append(e.out, "null"...)
		case value == float64(int32(value)):
			e.out = strconv.AppendInt(e.out, int64(value), 10)
		default:
			e.out = strconv.AppendFloat(e.out, value, 'g', -1, 64)
		}
	}
	e.out = append(e.out, ']')
}

// cutReference finds the first {"$s": INDEX}. Inside a string its quotes would be escaped.
func cutReference(text []byte) (before []byte, index uint64, after []byte, found bool) {
	const key, space, longest = `"$s"`, " \t\r\n", 64
	for from := 0; ; {
		at := bytes.Index(text[from:], []byte(key))
		if at < 0 {
			return text, 0, nil, false
		}
		before, opens := bytes.CutSuffix(bytes.TrimRight(text[:from+at], space), []byte("{"))
		from += at + len(key)
		value, _, closes := bytes.Cut(text[from:min(len(text), from+longest)], []byte("}"))
		index, err := strconv.ParseUint(string(bytes.Trim(value, space+":")), 10, 32)
		if opens && closes && err == nil {
			return before, index, text[from+len(value)+1:], true
		}
	}
}
