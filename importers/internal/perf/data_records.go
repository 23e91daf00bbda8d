package perf

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
)

// The types of record. The kernel writes those below attributeRecord.
const (
	mmapRecord          = 1
	lostRecord          = 2
	commRecord          = 3
	throttleRecord      = 5
	forkRecord          = 7
	sampleRecord        = 9
	mmap2Record         = 10
	lostSamplesRecord   = 13
	switchRecord        = 14
	wideSwitchRecord    = 15
	kernelSymbolRecord  = 17
	deferredChainRecord = 22
	attributeRecord     = 64
	tracingDataRecord   = 66
	buildIDRecord       = 67
	roundRecord         = 68
	hardwareTraceRecord = 71
	eventUpdateRecord   = 78
	featureRecord       = 80
	compressedRecord    = 81
	compressed2Record   = 83
)

const recordHeaderSize = 8

// record's body is valid until the next is read.
type record struct {
	kind uint32
	misc uint16
	body []byte
}

// records reads one stream of records.
type records struct {
	in   *bufio.Reader
	body [1 << 16]byte
}

func newRecords(r io.Reader) *records { return &records{in: bufio.NewReaderSize(r, 64<<10)} }

// next returns io.EOF only between two records.
func (rs *records) next() (record, error) {
	if _, err := io.ReadFull(rs.in, rs.body[:recordHeaderSize]); err != nil {
		return record{}, err
	}
	c := cursorOver(rs.body[:recordHeaderSize])
	r, size := record{kind: c.Uint32(), misc: c.Uint16()}, c.Uint16()
	if size < recordHeaderSize {
		return record{}, errors.New("a record is damaged: it is shorter than its header")
	}
	r.body = rs.body[:size-recordHeaderSize]
	_, err := io.ReadFull(rs.in, r.body)
	c = cursorOver(r.body)
	if err == nil && r.kind == tracingDataRecord {
		r.body, err = rs.tracingData(int64(c.Uint32()))
	} else if err == nil && r.kind == hardwareTraceRecord {
		_, err = io.CopyN(io.Discard, rs.in, int64(c.Uint64()))
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return r, err
}

// tracingData reads what follows its record, and returns the start of it.
func (rs *records) tracingData(size int64) ([]byte, error) {
	var start bytes.Buffer
	kept, err := io.CopyN(&start, rs.in, min(size, mostTracingData))
	if err == nil {
		_, err = io.CopyN(io.Discard, rs.in, size-kept)
	}
	return start.Bytes(), err
}

// payloads is the compressed records of a file, which together are one zstd stream that
// is never closed. It hands the plain records between them to visit.
type payloads struct {
	outer *records
	visit func(record) error
	rest  []byte
	err   error
}

func (p *payloads) fill() error {
	for len(p.rest) == 0 && p.err == nil {
		var r record
		r, p.err = p.outer.next()
		switch {
		case p.err != nil:
		case r.kind == compressedRecord:
			p.rest = r.body
		case r.kind == compressed2Record:
			c := cursorOver(r.body)
			p.rest = c.Take(c.Uint64())
			if c.Err() != nil {
				p.err = errors.New("a compressed record is damaged")
			}
		default:
			p.err = p.visit(r)
		}
	}
	return p.err
}

func (p *payloads) Read(to []byte) (int, error) {
	if err := p.fill(); err != nil {
		return 0, err
	}
	n := copy(to, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// eachRecord visits the records in the order of the file, the compressed ones too.
func (f *dataFile) eachRecord(m *member.Member, visit func(record) error) error {
	in := io.NewSectionReader(f.in, int64(f.records.offset), int64(f.records.size))
	p := &payloads{outer: newRecords(member.Cancellable(m.Context, in)), visit: visit}
	var err error
	if p.fill() == nil {
		err = f.eachCompressed(p)
	}
	switch {
	case errors.Is(p.err, io.ErrUnexpectedEOF):
		return f.cutShort()
	case p.err != nil && !errors.Is(p.err, io.EOF):
		return p.err
	}
	return err
}

func (f *dataFile) eachCompressed(p *payloads) error {
	decoder := f.limits.Unzstd(p)
	defer decoder.Close()
	allowed, expanded := max(f.limits.Expanded, limit.Ratio*f.in.Size()), int64(0)
	for inner := newRecords(unclosed{decoder}); ; {
		r, err := inner.next()
		expanded += recordHeaderSize + int64(len(r.body))
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return f.cutShort()
		case err != nil:
			return fmt.Errorf("damaged zstd data: %w", err)
		case expanded > allowed:
			return limit.TooExpanded(allowed)
		}
		if err := p.visit(r); err != nil {
			return err
		}
	}
}

// unclosed takes the missing end of a zstd stream for a normal one.
type unclosed struct{ io.Reader }

func (u unclosed) Read(to []byte) (int, error) {
	n, err := u.Reader.Read(to)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}
