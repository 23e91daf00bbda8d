// Package simpleperf reads the protobuf report of Android's simpleperf.
package simpleperf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format is what simpleperf report-sample --protobuf writes.
var Format = member.Format{Name: "simpleperf", Sniff: sniff, Read: read}

const magic, version = "SIMPLEPERF", 1

// sniff wants the version's high byte too, since text can begin with the magic word.
func sniff(m *member.Member) bool {
	rest, found := bytes.CutPrefix(m.Head, []byte(magic))
	return found && (len(rest) < 2 || rest[1] == 0)
}

func read(m *member.Member, b *model.Builder) error {
	r := newReport(m.Limits)
	err := eachRecord(m, r.record)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("cut short after %d samples; a report names its functions and threads at its end", len(r.samples))
	}
	if err := m.Salvage(b, err, len(r.samples) > 0); err != nil {
		return err
	}
	r.finish(b, m.Namer(b))
	return nil
}

// eachRecord reads up to the length 0 that ends a report.
func eachRecord(m *member.Member, visit func([]byte) error) error {
	in := bufio.NewReader(m)
	var header [len(magic) + 2]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return err
	}
	if found := binary.LittleEndian.Uint16(header[len(magic):]); found != version {
		return fmt.Errorf("version %d of simpleperf's report is not known, only version %d", found, version)
	}
	var record bytes.Buffer
	for number := 1; ; number++ {
		if _, err := io.ReadFull(in, header[:4]); err != nil {
			return err
		}
		length := int64(binary.LittleEndian.Uint32(header[:]))
		if length == 0 {
			if next, _ := in.Peek(len(magic)); string(next) == magic {
				return errors.New("a second report follows the first, and was not read")
			}
			return nil
		}
		record.Reset()
		if _, err := io.CopyN(&record, in, min(length, m.Limits.Decodable())); err != nil {
			return err
		}
		if length > m.Limits.Decodable() {
			return m.Limits.NotDecodable("a record")
		}
		if err := visit(record.Bytes()); err != nil {
			return fmt.Errorf("record %d: %w", number, err)
		}
	}
}
