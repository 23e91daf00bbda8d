package jfr

import (
	"errors"
	"unicode/utf16"

	"flamebook/importers/internal/shared/binread"
)

// cursor adds the primitives of an event.
type cursor struct{ binread.Cursor }

func cursorAt(data []byte, at int) cursor { return cursor{binread.New(data, at)} }

// varint differs from protobuf's: a ninth byte is the last, and gives all its 8 bits.
func (c *cursor) varint() (n int64) {
	for shift := 0; shift < 56; shift += 7 {
		b := c.Byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	return n | int64(c.Byte())<<56
}

// count reads a number of items, each of which takes at least a byte.
func (c *cursor) count() int {
	n := c.varint()
	if n < 0 || n > int64(c.End()-c.At()) {
		c.Fail(binread.ErrOverrun)
		return 0
	}
	return int(n)
}

// counted reads a length and that many bytes.
func (c *cursor) counted() []byte { return c.Take(uint64(c.count())) }

// The tags that begin a string.
const (
	nullString = iota
	emptyString
	pooledString
	utf8String
	utf16String
	latin1String
)

var errStringTag = errors.New("a string has an unknown encoding")

func (c *cursor) skipString() {
	switch c.Byte() {
	case nullString, emptyString:
	case pooledString:
		c.varint()
	case utf8String, latin1String:
		c.counted()
	case utf16String:
		for range c.count() {
			c.varint()
		}
	default:
		c.Fail(errStringTag)
	}
}

// string reads a string that is written in place.
func (c *cursor) string() string {
	var units []uint16
	switch c.Byte() {
	case nullString, emptyString:
	case utf8String:
		return string(c.counted())
	case latin1String:
		for _, b := range c.counted() {
			units = append(units, uint16(b))
		}
	case utf16String:
		for range c.count() {
			units = append(units, uint16(c.varint()))
		}
	default:
		c.Fail(errStringTag)
	}
	return string(utf16.Decode(units))
}
