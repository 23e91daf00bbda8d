// Package jfr reads Java Flight Recorder files, from the JDK or from async-profiler.
//
// A file is a run of chunks, each of which describes its own types and has its own
// constants. Values are decoded where they lie in the chunk, when they are asked for.
package jfr

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format gives one entry for each thread that has events.
var Format = member.Format{Name: "jfr", Sniff: sniff, Read: read}

var magic = []byte("FLR\x00")

func sniff(m *member.Member) bool { return bytes.HasPrefix(m.Head, magic) }

func read(m *member.Member, b *model.Builder) error {
	rec := newRecording(b)
	var buffer bytes.Buffer
	var err error
	for number := 1; err == nil && b.Err() == nil; number++ {
		var c *chunk
		c, err = readChunk(m, &buffer)
		if c != nil {
			// A cut explains whatever else is wrong with the chunk.
			if fault := rec.add(c); err == nil {
				err = fault
			}
		} else if err == nil {
			break
		}
		if err != nil {
			err = fmt.Errorf("chunk %d: %w", number, err)
		}
	}
	if err := m.Salvage(b, err, len(rec.threads) > 0); err != nil {
		return err
	}
	if len(rec.threads) == 0 && len(rec.losses.unread) > 0 {
		return errors.New("the recording has stacks only in events that are not read: " + rec.losses.unreadTypes())
	}
	if len(rec.threads) == 0 {
		return errors.New("the recording has no CPU, allocation or lock events; record with settings=profile")
	}
	rec.finish()
	return nil
}

// readChunk returns nil at the end of the file. With an error it may return part of a chunk.
func readChunk(m *member.Member, buffer *bytes.Buffer) (*chunk, error) {
	buffer.Reset()
	n, err := io.CopyN(buffer, m.Reader, headerSize)
	if err != nil {
		if n == 0 && errors.Is(err, io.EOF) {
			return nil, nil
		}
		return nil, cutShort(err, n)
	}
	c, size, err := parseHeader(buffer.Bytes())
	if err != nil {
		return nil, err
	}
	_, err = io.CopyN(buffer, m.Reader, min(size-headerSize, m.Limits.Decodable()))
	if int64(buffer.Len()) > m.Limits.Decodable() {
		return nil, m.Limits.NotDecodable("a chunk")
	}
	c.data = buffer.Bytes()
	return c, cutShort(err, int64(len(c.data)))
}

func cutShort(err error, length int64) error {
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("cut short after %d bytes", length)
	}
	return err
}
