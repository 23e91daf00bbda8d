// Package binread reads the fields of a binary record that is in memory.
package binread

import (
	"encoding/binary"
	"errors"
)

// ErrOverrun is the error of a cursor that was asked for more than it has.
var ErrOverrun = errors.New("a value runs past the end of its record")

// Cursor is a position in some bytes, and can be copied to look ahead. Numbers are
// little-endian. The first error sticks: the cursor is then at its end, and gives zeros.
type Cursor struct {
	data []byte
	at   int
	err  error
}

// New returns a cursor at a position, which must lie within the data or at its end.
func New(data []byte, at int) Cursor { return Cursor{data: data, at: at} }

// At returns the position.
func (c *Cursor) At() int { return c.at }

// End returns the position after the last byte.
func (c *Cursor) End() int { return len(c.data) }

// Rest returns what has not been read, and does not move.
func (c *Cursor) Rest() []byte { return c.data[c.at:] }

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// FileErr is Err for a cursor over a whole file, where an overrun means that the file was cut.
func (c *Cursor) FileErr() error {
	if errors.Is(c.err, ErrOverrun) {
		return errors.New("the file is cut short")
	}
	return c.err
}

// Fail stops the reading.
func (c *Cursor) Fail(err error) {
	c.at = len(c.data)
	if c.err == nil {
		c.err = err
	}
}

// Take returns the next bytes without copying them, or nil if there are too few.
func (c *Cursor) Take(size uint64) []byte {
	start := c.at
	if size > uint64(len(c.data)-start) {
		c.Fail(ErrOverrun)
		return nil
	}
	c.at += int(size)
	return c.data[start:c.at]
}

// Byte reads 8 bits.
func (c *Cursor) Byte() byte {
	if c.at >= len(c.data) {
		c.Fail(ErrOverrun)
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// Uint16 reads 16 bits.
func (c *Cursor) Uint16() uint16 {
	if field := c.Take(2); field != nil {
		return binary.LittleEndian.Uint16(field)
	}
	return 0
}

// Uint32 reads 32 bits.
func (c *Cursor) Uint32() uint32 {
	if field := c.Take(4); field != nil {
		return binary.LittleEndian.Uint32(field)
	}
	return 0
}

// Uint64 reads 64 bits.
func (c *Cursor) Uint64() uint64 {
	if field := c.Take(8); field != nil {
		return binary.LittleEndian.Uint64(field)
	}
	return 0
}
