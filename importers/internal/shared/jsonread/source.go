package jsonread

import (
	"bytes"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/importers/internal/shared/limit"
)

// source feeds the decoder, and lets long runs of plain numbers go past it.
//
// It ends each feed after a comma. Once the decoder holds nothing but that comma, the
// items that follow can be taken here, each with its own comma, and the decoder still
// sees the same array, only shorter.
type source struct {
	input    io.Reader
	limits   limit.Limits
	decoder  *jsontext.Decoder
	buffer   []byte
	unread   []byte
	err      error
	bypassed int64
}

const sourceBuffer = 32 << 10

// readAhead is how much is kept unread, until the input ends.
const readAhead = sourceBuffer / 4

// fill makes at least n bytes unread, unless the input ends first.
func (s *source) fill(n int) {
	if len(s.unread) >= n || s.err != nil {
		return
	}
	if len(s.buffer) < n {
		s.buffer = make([]byte, max(n, sourceBuffer))
	}
	have := copy(s.buffer, s.unread)
	for have < n && s.err == nil {
		read, err := s.input.Read(s.buffer[have:])
		have, s.err = have+read, err
	}
	s.unread = s.buffer[:have]
}

// putBack makes a text the next to be read.
func (s *source) putBack(text []byte) {
	consumed := cap(s.buffer) - cap(s.unread)
	if consumed < len(text) {
		s.buffer = slices.Concat(text, s.unread)
		s.unread = s.buffer
		return
	}
	s.unread = s.buffer[consumed-len(text) : consumed+len(s.unread)]
	copy(s.unread, text)
}

func (s *source) Read(p []byte) (int, error) {
	if int64(len(s.decoder.UnreadBuffer())) > s.limits.Buffer {
		return 0, s.limits.TooLarge("a value in the JSON")
	}
	s.fill(readAhead)
	if len(s.unread) == 0 {
		return 0, s.err
	}
	const longestRow = 128
	n := min(len(p), len(s.unread))
	from := max(0, n-longestRow)
	if at := bytes.LastIndex(s.unread[from:n], []byte("],")); at >= 0 {
		n = from + at + 2
	} else if at := bytes.LastIndexByte(s.unread[from:n], ','); at >= 0 {
		n = from + at + 1
	}
	copy(p, s.unread[:n])
	s.unread = s.unread[n:]
	return n, nil
}

// bypass is called after an item of an array. If the input can be reached from there,
// take reads what items it can from the start of a text, and returns how many bytes they took.
func (r *Reader) bypass(take func(text []byte) int) {
	if r.source == nil || r.err != nil || string(r.decoder.UnreadBuffer()) != "," {
		return
	}
	for s := r.source; ; {
		s.fill(readAhead)
		n := take(s.unread)
		if n == 0 {
			return
		}
		s.unread, s.bypassed = s.unread[n:], s.bypassed+int64(n)
	}
}
