package gt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"flamebook/importers/internal/shared/limit"
)

// stonScanner reads the bytes of STON, Smalltalk's object notation. Its first error sticks.
type stonScanner struct {
	input  io.Reader
	limits limit.Limits
	buffer []byte
	unread []byte
	filled int64 // bytes read from the input
	ended  bool
	word   []byte
	err    error
}

type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

var (
	spaces = setOf(" \t\r\n\f")
	// inWord covers tags, symbols, constants and numbers.
	inWord   = setOf(alphanumerics + "-_./")
	inNumber = setOf("0123456789-+./eEs")
	nesting  = setOf(`[]{}'"`)
)

func (s *stonScanner) failf(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("bad STON at byte %d: %s", s.filled-int64(len(s.unread)), fmt.Sprintf(format, args...))
	}
}

// more reports whether there is an unread byte.
func (s *stonScanner) more() bool {
	for len(s.unread) == 0 && !s.ended && s.err == nil {
		n, err := s.input.Read(s.buffer)
		s.unread, s.filled, s.ended = s.buffer[:n], s.filled+int64(n), err != nil
		if !errors.Is(err, io.EOF) {
			s.err = err
		}
	}
	return len(s.unread) > 0 && s.err == nil
}

// needMore is more where the text must go on.
func (s *stonScanner) needMore() bool {
	if !s.more() && s.err == nil {
		s.err = fmt.Errorf("cut short after %d bytes", s.filled)
	}
	return s.err == nil
}

func (s *stonScanner) take() (c byte) {
	if s.needMore() {
		c, s.unread = s.unread[0], s.unread[1:]
	}
	return c
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *stonScanner) peek() byte {
	for s.more() {
		if c := s.unread[0]; !spaces[c] {
			return c
		}
		s.unread = s.unread[1:]
	}
	return 0
}

func (s *stonScanner) keep(text ...byte) {
	s.word = append(s.word, text...)
	if int64(len(s.word)) > s.limits.Buffer {
		s.err = cmp.Or(s.err, s.limits.TooLarge("a text in the STON"))
	}
}

// run returns the bytes of a set that come next. They are valid until the next run or quoted.
func (s *stonScanner) run(set *byteSet) []byte {
	s.word = s.word[:0]
	for s.more() {
		n := 0
		for n < len(s.unread) && set[s.unread[n]] {
			n++
		}
		s.keep(s.unread[:n]...)
		s.unread = s.unread[n:]
		if len(s.unread) > 0 {
			break
		}
	}
	return s.word
}

// quoted returns the string that comes next.
func (s *stonScanner) quoted() []byte {
	s.word = s.word[:0]
	for quote := s.take(); s.err == nil; {
		switch c := s.take(); c {
		case quote:
			return s.word
		case '\\':
			s.escape()
		default:
			s.keep(c)
		}
	}
	return nil
}

func (s *stonScanner) escape() {
	const escapes, meanings = `'"\/bfnrt`, "'\"\\/\b\f\n\r\t"
	c := s.take()
	if at := strings.IndexByte(escapes, c); at >= 0 {
		s.keep(meanings[at])
		return
	}
	if c != 'u' {
		s.failf("an unknown escape")
	}
	letter := s.codeUnit()
	if utf16.IsSurrogate(letter) {
		if s.take() != '\\' || s.take() != 'u' {
			s.failf("half of a surrogate pair")
		}
		letter = utf16.DecodeRune(letter, s.codeUnit())
	}
	s.keep(utf8.AppendRune(nil, letter)...)
}

func (s *stonScanner) codeUnit() rune {
	unit, err := strconv.ParseUint(string([]byte{s.take(), s.take(), s.take(), s.take()}), 16, 16)
	if err != nil {
		s.failf("expected four hexadecimal digits")
	}
	return rune(unit)
}

// skipNested passes over the list or map that comes next, minding only its brackets and
// strings, and counts the objects in it. Nearly all of a large tally goes through here.
func (s *stonScanner) skipNested() (objects int64) {
	for depth := 0; s.needMore(); {
		text, n := s.unread, 0
		for n < len(text) && !nesting[text[n]] {
			n++
		}
		s.unread = text[n:]
		if n == len(text) {
			continue
		}
		switch text[n] {
		case '[', '{':
			depth, objects = depth+1, objects+1
		case ']', '}':
			depth--
		default:
			s.quoted()
			continue
		}
		s.unread = text[n+1:]
		if depth == 0 {
			break
		}
	}
	return objects
}
