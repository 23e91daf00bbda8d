package perf

import (
	"bytes"
	"encoding/binary"
)

// cursor reads little-endian fields. Past the end it gives zeros and sets short.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest)) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

func (c *cursor) u16() uint16 {
	if field := c.take(2); field != nil {
		return binary.LittleEndian.Uint16(field)
	}
	return 0
}

func (c *cursor) u32() uint32 {
	if field := c.take(4); field != nil {
		return binary.LittleEndian.Uint32(field)
	}
	return 0
}

func (c *cursor) u64() uint64 {
	if field := c.take(8); field != nil {
		return binary.LittleEndian.Uint64(field)
	}
	return 0
}

// id reads a pid or tid.
func (c *cursor) id() int64 { return int64(int32(c.u32())) }

// words takes count items of the given number of 64-bit words each.
func (c *cursor) words(count, each uint64) []byte {
	return c.take(min(count, uint64(len(c.rest))+1) * each * 8)
}

// text reads a length and that many bytes, of which the last are padding.
func (c *cursor) text() string { return terminated(c.take(uint64(c.u32()))) }

func terminated(padded []byte) string {
	text, _, _ := bytes.Cut(padded, []byte{0})
	return string(text)
}
