package jfr

import (
	"errors"
	"unicode/utf16"
)

var errOverrun = errors.New("a value runs past the end of its event")

// cursor reads the primitives of an event. The first error sticks, and further values are zero.
type cursor struct {
	data []byte
	at   int
	err  error
}

func (c *cursor) fail(err error) {
	c.at = len(c.data)
	if c.err == nil {
		c.err = err
	}
}

func (c *cursor) take(n int) []byte {
	if n > len(c.data)-c.at {
		c.fail(errOverrun)
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at]
}

func (c *cursor) byte() byte {
	if c.at >= len(c.data) {
		c.fail(errOverrun)
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// varint differs from protobuf's: a ninth byte is the last, and gives all its 8 bits.
func (c *cursor) varint() (n int64) {
	for shift := 0; shift < 56; shift += 7 {
		b := c.byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	return n | int64(c.byte())<<56
}

// count reads a number of items, each of which takes at least a byte.
func (c *cursor) count() int {
	n := c.varint()
	if n < 0 || n > int64(len(c.data)-c.at) {
		c.fail(errOverrun)
		return 0
	}
	return int(n)
}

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
	switch c.byte() {
	case nullString, emptyString:
	case pooledString:
		c.varint()
	case utf8String, latin1String:
		c.take(c.count())
	case utf16String:
		for range c.count() {
			c.varint()
		}
	default:
		c.fail(errStringTag)
	}
}

// string reads a string that is written in place.
func (c *cursor) string() string {
	var units []uint16
	switch c.byte() {
	case nullString, emptyString:
	case utf8String:
		return string(c.take(c.count()))
	case latin1String:
		for _, b := range c.take(c.count()) {
			units = append(units, uint16(b))
		}
	case utf16String:
		for range c.count() {
			units = append(units, uint16(c.varint()))
		}
	default:
		c.fail(errStringTag)
	}
	return string(utf16.Decode(units))
}
