package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"flamebook/importers/internal/shared/limit"
)

// Lines reads a text line by line, without the line endings.
type Lines struct {
	scanner *bufio.Scanner
	limits  limit.Limits
	source  errorRecorder
	number  int
	ending  byte
	ended   bool
}

// errorRecorder notes a read error as it passes, so that the line it cut can be held back.
type errorRecorder struct {
	io.Reader
	err error
}

func (f *errorRecorder) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = err
	}
	return n, err
}

const lineBuffer = 64 << 10

// NewLines reads lines from decoded text.
func NewLines(r io.Reader, limits limit.Limits) *Lines { return NewSizedLines(r, lineBuffer, limits) }

// NewSizedLines is NewLines with a first buffer of about size bytes, so that a short text
// needs no large one.
func NewSizedLines(r io.Reader, size int, limits limit.Limits) *Lines {
	l := &Lines{limits: limits, source: errorRecorder{Reader: r}}
	l.scanner = bufio.NewScanner(&l.source)
	l.scanner.Buffer(make([]byte, min(int64(size)+1, lineBuffer, limits.Line+2)), int(limits.Line)+2)
	l.scanner.Split(l.split)
	return l
}

func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if l.ending == 0 {
		// Lines end in CR alone only if a good stretch of text has no LF.
		const stretch = 32 << 10
		if bytes.IndexByte(data, '\n') >= 0 {
			l.ending = '\n'
		} else if at := bytes.IndexByte(data, '\r'); at >= 0 && (atEOF || len(data)-at > stretch) {
			l.ending = '\r'
		}
	}
	if at := bytes.IndexByte(data, l.ending); at >= 0 && l.ending != 0 {
		l.ended = true
		return at + 1, data[:lineLength(data[:at])], nil
	}
	if !atEOF || len(data) == 0 || l.source.err != nil {
		return 0, nil, nil
	}
	l.ended = false
	return len(data), data[:lineLength(data)], nil
}

func lineLength(line []byte) int {
	n := len(line)
	for n > 0 && line[n-1] == '\r' {
		n--
	}
	return n
}

// Next moves to the next line. A line that a read error cut is never given.
func (l *Lines) Next() bool {
	l.number++
	return l.scanner.Scan()
}

// Bytes returns the line, which is valid until Next.
func (l *Lines) Bytes() []byte { return l.scanner.Bytes() }

// Number counts lines from 1.
func (l *Lines) Number() int { return l.number }

// Ended reports whether the line had a line ending. Only the last can lack one.
func (l *Lines) Ended() bool { return l.ended }

// Err returns why Next stopped before the end.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return l.limits.TooLong(l.number)
	}
	return l.scanner.Err()
}
