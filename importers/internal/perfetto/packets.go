package perfetto

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"flamebook/importers/internal/shared/limit"
)

// cutPacket returns the first packet of some bytes, or as much of it as they hold.
func cutPacket(data []byte) (packet, rest []byte, whole bool) {
	length, size := binary.Uvarint(data[1:])
	if data[0] != packetTag || size <= 0 {
		return nil, nil, false
	}
	rest = data[1+size:]
	if length > uint64(len(rest)) {
		return rest, nil, false
	}
	return rest[:length], rest[length:], true
}

// container follows the packets of a trace into those that hold more packets, compressed.
type container struct {
	limits           limit.Limits
	depth            int64
	stored, expanded int64
}

func (c *container) each(r io.Reader, visit func([]byte) error) error {
	in := bufio.NewReader(r)
	var packet bytes.Buffer
	for number := 1; ; number++ {
		tag, err := in.ReadByte()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && tag != packetTag {
			err = errors.New("what stands there is no packet")
		}
		if err == nil {
			err = c.fill(&packet, in)
		}
		if err == nil {
			err = visit(packet.Bytes())
		}
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("cut short in packet %d", number)
		case errors.As(err, new(*limit.Error)):
			return err
		case err != nil:
			return fmt.Errorf("packet %d: %w", number, err)
		}
	}
}

func (c *container) fill(packet *bytes.Buffer, in *bufio.Reader) error {
	length, err := binary.ReadUvarint(in)
	if err != nil {
		return err
	}
	packet.Reset()
	if short, err := in.Peek(int(min(length, uint64(in.Size())))); err == nil && uint64(len(short)) == length {
		packet.Write(short)
		_, _ = in.Discard(len(short)) // they are buffered
	} else if _, err := io.CopyN(packet, in, int64(min(length, uint64(c.limits.Decodable())))); err != nil {
		return err
	}
	if length > uint64(c.limits.Decodable()) {
		return c.limits.NotDecodable("a packet")
	}
	const framing = 2
	if c.depth == 0 {
		c.stored += int64(length) + framing
	} else {
		c.expanded += int64(length) + framing
	}
	if allowed := max(c.limits.Expanded, limit.Ratio*c.stored); c.expanded > allowed {
		return limit.TooExpanded(allowed)
	}
	return nil
}

// inflate visits the packets inside a compressed one.
func (c *container) inflate(field int, data []byte, visit func([]byte) error) error {
	if c.depth >= c.limits.Nesting {
		return c.limits.TooNested()
	}
	c.depth++
	defer func() { c.depth-- }()
	if field == zlibField {
		inflated, err := zlib.NewReader(bytes.NewReader(data))
		if err != nil {
			return err
		}
		return c.each(inflated, visit)
	}
	inflated := c.limits.Unzstd(bytes.NewReader(data))
	defer inflated.Close()
	return c.each(inflated, visit)
}
