package heapsnapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/limit"
)

// scanner reads JSON that is nearly all whole numbers, several times as fast as a general
// reader does. The first error sticks: loops end, and further values are zero.
type scanner struct {
	input  io.Reader
	limits limit.Limits
	buffer []byte
	unread []byte
	filled int64 // bytes taken from the input
	err    error

	raw, unquoted []byte
}

func newScanner(input io.Reader, limits limit.Limits) *scanner {
	return &scanner{input: input, limits: limits, buffer: make([]byte, 256<<10)}
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err, s.unread = err, nil
	}
}

func (s *scanner) expected(what string) {
	s.fail(fmt.Errorf("bad JSON at byte %d: expected %s", s.filled-int64(len(s.unread)), what))
}

// fill reports whether there is something unread. The input must not end before the document.
func (s *scanner) fill() bool {
	for len(s.unread) == 0 && s.err == nil {
		n, err := s.input.Read(s.buffer)
		s.unread, s.filled = s.buffer[:n], s.filled+int64(n)
		switch {
		case n > 0:
		case errors.Is(err, io.EOF):
			s.fail(fmt.Errorf("%w after %d bytes", jsonread.ErrCutShort, s.filled))
		case err != nil:
			s.fail(err)
		}
	}
	return s.err == nil
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek returns the next byte that is not white space, or 0 after an error.
func (s *scanner) peek() byte {
	for s.fill() {
		if c := s.unread[0]; !isSpace(c) {
			return c
		}
		s.unread = s.unread[1:]
	}
	return 0
}

// take passes over a byte if it is next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.unread = s.unread[1:]
	return true
}

func (s *scanner) expect(c byte) {
	if !s.take(c) {
		s.expected(fmt.Sprintf("%q", c))
	}
}

// list calls item for each element of an array, or each pair of an object.
func (s *scanner) list(opening, closing byte, item func()) {
	s.expect(opening)
	if s.take(closing) {
		return
	}
	for s.err == nil {
		item()
		if !s.take(',') {
			break
		}
	}
	s.expect(closing)
}

// safeDigits always fit in 64 bits.
const safeDigits = 19

// number reads a whole number without a sign. Julia writes the highest for an index that it does not know.
func (s *scanner) number() (n uint64) {
	digits, fits := 0, true
	s.peek() // passes over white space
	for ; s.fill() && s.unread[0]-'0' <= 9; digits++ {
		digit := uint64(s.unread[0] - '0')
		fits = fits && (digits < safeDigits || n <= (math.MaxUint64-digit)/10)
		n, s.unread = n*10+digit, s.unread[1:]
	}
	if digits == 0 || !fits || s.err == nil && bytes.IndexByte([]byte(".eE"), s.unread[0]) >= 0 {
		s.expected("a whole number of 64 bits that is not negative")
	}
	return n
}

// run fills numbers from the buffer for as long as each is plainly followed by a comma,
// and returns how many it read. Whatever else it meets is left for number.
func (s *scanner) run(numbers []uint64) (count int) {
	text, done := s.unread, 0
	for at := 0; count < len(numbers); count++ {
		var n uint64
		for ; at < len(text) && text[at]-'0' <= 9; at++ {
			n = n*10 + uint64(text[at]-'0')
		}
		digits := at - done
		if at < len(text) && text[at] == '\n' {
			at++
		}
		if digits == 0 || digits > safeDigits || at == len(text) || text[at] != ',' {
			break
		}
		at++
		numbers[count], done = n, at
	}
	s.unread = text[done:]
	return count
}

// records reads an array of numbers and gives them to visit, a multiple of width at a time.
func (s *scanner) records(name string, width int, visit func(numbers []uint64)) {
	batch, count := make([]uint64, width*(1+4096/width)), 0
	s.list('[', ']', func() {
		count += s.run(batch[count : len(batch)-1])
		batch[count] = s.number()
		count++
		if count == len(batch) && s.err == nil {
			visit(batch)
			count = 0
		}
	})
	if count%width != 0 {
		s.fail(fmt.Errorf("%q does not hold a multiple of %d numbers", name, width))
	}
	if s.err == nil {
		visit(batch[:count])
	}
}

// quoted appends the next string to raw as it is written.
func (s *scanner) quoted() {
	s.expect('"')
	s.raw = append(s.raw, '"')
	for escaped := false; s.fill(); {
		for i, c := range s.unread {
			if c == '"' && !escaped {
				s.keep(i + 1)
				return
			}
			escaped = c == '\\' && !escaped
		}
		s.keep(len(s.unread))
	}
}

func (s *scanner) keep(n int) {
	s.raw, s.unread = append(s.raw, s.unread[:n]...), s.unread[n:]
	if int64(len(s.raw)) > s.limits.Buffer {
		s.fail(s.limits.TooLarge("a value"))
	}
}

// text returns the next string, which is valid until the next read.
func (s *scanner) text() []byte {
	s.raw = s.raw[:0]
	s.quoted()
	if s.err != nil {
		return nil
	}
	if bytes.IndexByte(s.raw, '\\') < 0 {
		return s.raw[1 : len(s.raw)-1]
	}
	s.unquoted = jsonread.AppendUnquoted(s.unquoted[:0], s.raw)
	return s.unquoted
}

// value passes over the next value, checking only its brackets. If wanted, it returns
// its text, which is valid until the next read.
func (s *scanner) value(wanted bool) []byte {
	s.raw = s.raw[:0]
	for depth := 0; s.err == nil; {
		if !wanted {
			s.raw = s.raw[:0]
		}
		switch c := s.peek(); {
		case s.err != nil:
		case c == '"':
			s.quoted()
		case depth == 0 && (c == ',' || c == ']' || c == '}'):
			return s.raw
		case c == '[' || c == '{':
			depth++
			s.keep(1)
		case c == ']' || c == '}':
			depth--
			s.keep(1)
		case depth > 0:
			s.keep(plainRun(s.unread))
		default:
			s.keep(1)
		}
	}
	return nil
}

func plainRun(text []byte) int {
	if end := bytes.IndexAny(text, `"[]{}`); end >= 0 {
		return end
	}
	return len(text)
}

// end returns an error if anything but white space follows the document.
func (s *scanner) end() error {
	if s.err != nil {
		return nil
	}
	s.peek()
	if s.err != nil {
		s.err = nil // the loader reports a fault of the bytes themselves
		return nil
	}
	return jsonread.TextBelow(io.MultiReader(bytes.NewReader(s.unread), s.input))
}
