package jfr

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

const headerSize = 68

// The two types of event that have no class.
const (
	metadataEvent  = 0
	constantsEvent = 1
)

// chunk is a part of a recording that stands alone: ids and keys mean nothing outside it.
type chunk struct {
	data                       []byte
	metadataAt                 int64
	start, duration            int64 // Unix nanoseconds, and nanoseconds
	startTicks, ticksPerSecond int64
	classes                    map[int64]*class
	end                        int // of the events that are whole
}

func parseHeader(header []byte) (c *chunk, size int64, err error) {
	number := func(at int) int64 { return int64(binary.BigEndian.Uint64(header[at:])) }
	c = &chunk{metadataAt: number(24), start: number(32), duration: number(40), startTicks: number(48), ticksPerSecond: number(56)}
	major, usesVarints := binary.BigEndian.Uint16(header[4:]), header[67]&1 == 1
	size = number(8)
	switch {
	case !bytes.HasPrefix(header, magic):
		err = errors.New("it does not begin as a chunk does")
	case major != 1 && major != 2:
		err = fmt.Errorf("version %d of the format is not supported; record with OpenJDK 8u262, or 11 or later", major)
	case !usesVarints:
		err = errors.New("integers that are not compressed are not supported")
	case size < headerSize || c.ticksPerSecond <= 0:
		err = errors.New("its header is damaged, or was never completed")
	}
	return c, size, err
}

// nanoseconds converts a number of ticks.
func (c *chunk) nanoseconds(ticks int64) int64 {
	high, low := bits.Mul64(uint64(max(ticks, -ticks)), 1e9)
	nanos := uint64(math.MaxInt64)
	if high < uint64(c.ticksPerSecond) {
		nanos, _ = bits.Div64(high, low, uint64(c.ticksPerSecond))
	}
	return int64(min(nanos, math.MaxInt64)) * int64(cmp.Compare(ticks, 0))
}

// eventAt returns the type of the event at a position, and a cursor over its fields.
func (c *chunk) eventAt(at int) (typeID int64, fields cursor) {
	fields = cursorAt(c.data, at)
	if size := fields.varint(); size > int64(fields.At()-at) && size <= int64(len(c.data)-at) {
		fields = cursorAt(c.data[:at+int(size)], fields.At())
	} else {
		fields.Fail(fmt.Errorf("the event at byte %d has an impossible size", at))
	}
	return fields.varint(), fields
}

// events visits the events that index found to be whole.
func (c *chunk) events(yield func(typeID int64, fields cursor) bool) {
	for at := headerSize; at < c.end; {
		typeID, fields := c.eventAt(at)
		at = fields.End()
		if !yield(typeID, fields) {
			return
		}
	}
}

// index finds the classes and the constants. With an error, what lies before it can still be read.
func (c *chunk) index() (err error) {
	// The JDK writes the metadata again as it goes, so a chunk that was cut may have an earlier copy.
	var metadata, constants []cursor
	c.end = headerSize
	for c.end < len(c.data) {
		typeID, fields := c.eventAt(c.end)
		err = fields.Err()
		if err != nil {
			break
		}
		switch {
		case typeID == metadataEvent && (metadata == nil || int64(c.end) <= c.metadataAt):
			metadata = append(metadata[:0], fields)
		case typeID == constantsEvent:
			constants = append(constants, fields)
		}
		c.end = fields.End()
	}
	if metadata == nil {
		return cmp.Or(err, errors.New("it has no metadata"))
	}
	if fault := c.readMetadata(&metadata[0]); fault != nil {
		c.classes = nil
		return fmt.Errorf("in its metadata: %w", fault)
	}
	for _, fields := range constants {
		c.indexConstants(&fields)
		if fields.Err() != nil && err == nil {
			err = fmt.Errorf("in its constants: %w", fields.Err())
		}
	}
	return err
}

// indexConstants notes where each constant lies. A chunk has many such events, which add up.
func (c *chunk) indexConstants(fields *cursor) {
	for range 3 { // start, duration, and the distance to the event before
		fields.varint()
	}
	fields.Byte()
	for range fields.count() {
		id := fields.varint()
		pool := c.classes[id]
		if pool == nil {
			fields.Fail(fmt.Errorf("the class %d is not described", id))
			return
		}
		if pool.constants == nil {
			pool.constants = map[int64]int{}
		}
		for range fields.count() {
			key := fields.varint()
			at := fields.At()
			pool.skip(fields, 0)
			if fields.Err() != nil {
				return
			}
			if _, known := pool.constants[key]; !known {
				pool.constants[key] = at
			}
		}
	}
}
