// Package otlp reads OpenTelemetry's profiles from version 1.8 on: one message, or the many that
// a collector's file exporter writes.
package otlp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format gives one entry for each process, joined across messages.
var Format = member.Format{Name: "otlp", Sniff: sniff, Read: read}

var errCutShort = errors.New("a message is cut short")

func read(m *member.Member, b *model.Builder) error {
	r := newRows(b, m.Namer(b))
	var err error
	switch {
	case isFramed(m):
		err = readFrames(m, r)
	case isJSON(m):
		err = readJSON(m.JSON(), m, r)
	default:
		err = readBare(m, r)
	}
	r.finish()
	return m.Salvage(b, err, b.Entries() > 0)
}

func readBare(m *member.Member, r *rows) error {
	data, err := m.Bytes()
	if err != nil {
		return err
	}
	return r.add(data)
}

func readJSON(documents *jsonread.Reader, m *member.Member, r *rows) error {
	for more := true; more; more = documents.Another() {
		data := transcode(documents, dataSchema, m.Limits.Buffer, 0)
		if int64(len(data)) > m.Limits.Buffer {
			return m.Limits.TooLarge("a message")
		}
		if documents.Err() != nil {
			break
		}
		if err := r.add(data); err != nil {
			return err
		}
	}
	return documents.Err()
}

// readFrames reads messages that each follow their length, and may each be packed.
func readFrames(m *member.Member, r *rows) error {
	source := bufio.NewReader(m.Reader)
	for n := 1; ; n++ {
		var length uint32
		err := binary.Read(source, binary.BigEndian, &length)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errCutShort
		case err != nil:
			return err
		}
		if err := readFrame(io.LimitReader(source, int64(length)), int(length), m, r); err != nil {
			return fmt.Errorf("message %d: %w", n, err)
		}
	}
}

func readFrame(frame io.Reader, length int, m *member.Member, r *rows) error {
	data, err := member.ReadAll(frame, m.Limits)
	if err == nil && len(data) < length {
		err = errCutShort
	}
	if err == nil && bytes.HasPrefix(data, zstdMagic) {
		inflated := m.Limits.Unzstd(bytes.NewReader(data))
		defer inflated.Close()
		data, err = member.ReadAll(inflated, m.Limits)
		r.inflated, r.packed = r.inflated+int64(len(data)), r.packed+int64(length)
		if allowed := max(m.Limits.Expanded, limit.Ratio*r.packed); r.inflated > allowed {
			return limit.TooExpanded(allowed)
		}
	}
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(data, []byte("{")):
		return readJSON(jsonread.FromBytes(data), m, r)
	}
	return r.add(data)
}
