// Package jsonread streams JSON into an importer's own tables, with no maps in between.
package jsonread

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/importers/internal/shared/limit"
)

// Kind is the type of a JSON value.
type Kind byte

// The kinds of value. Peek gives None at the end of the input and after an error.
const (
	None   Kind = 0
	Null   Kind = 'n'
	Bool   Kind = 't'
	Number Kind = '0'
	String Kind = '"'
	Array  Kind = '['
	Object Kind = '{'
)

// ErrCutShort is wrapped by the error for JSON that ends in the middle.
var ErrCutShort = errors.New("the JSON is cut short")

var errMalformed = errors.New("bad JSON")

func cutShort(length int64) error { return fmt.Errorf("%w after %d bytes", ErrCutShort, length) }

func isEnd(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) }

// Reader reads values in the order of the text. The first error sticks: loops end, and
// further values are zero. Null reads as zero, or as an empty array or object; any other
// value of the wrong kind is an error.
type Reader struct {
	decoder *jsontext.Decoder
	source  *source
	err     error
	keys    [256]string
	scratch []byte
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// New reads decoded text.
func New(r io.Reader) *Reader { return &Reader{decoder: jsontext.NewDecoder(r, lenient...)} }

// FromBytes reads text that is already in memory.
func FromBytes(text []byte) *Reader { return New(bytes.NewBuffer(text)) }

// NewLimited is New for a whole member. It refuses a single value that is larger than
// the buffer limit, and is faster on long arrays.
func NewLimited(r io.Reader, limits limit.Limits) *Reader {
	s := &source{input: r, limits: limits}
	reader := New(s)
	reader.source, s.decoder = s, reader.decoder
	return reader
}

// Reset starts on another document, such as a value that was kept for later.
func (r *Reader) Reset(text []byte) {
	r.decoder.Reset(bytes.NewBuffer(text), lenient...)
	r.source, r.err = nil, nil
}

// ResetInArray is Reset for a text that begins with an item of an array. NextItem leads to that item.
func (r *Reader) ResetInArray(items []byte) {
	r.decoder.Reset(io.MultiReader(strings.NewReader("["), bytes.NewReader(items)), lenient...)
	r.source, r.err = nil, nil
	r.EnterArray()
}

// ItemsRead returns how many bytes have been read of the text that ResetInArray was given.
func (r *Reader) ItemsRead() int { return int(r.decoder.InputOffset()) - len("[") }

// IsMalformed reports whether the error is one of syntax, in a text that goes on.
func (r *Reader) IsMalformed() bool { return errors.Is(r.err, errMalformed) }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Failf ends the reading with an error that says where in the document it arose.
func (r *Reader) Failf(format string, args ...any) {
	const longest = 120
	if r.err == nil {
		place := string(r.decoder.StackPointer())
		r.err = fmt.Errorf("at %q: %w", place[:min(len(place), longest)], fmt.Errorf(format, args...))
	}
}

func (r *Reader) check(err error) bool {
	if err != nil && r.err == nil {
		r.explain(err)
	}
	return r.err == nil
}

func (r *Reader) explain(err error) {
	var syntax *jsontext.SyntacticError
	var refusal *limit.Error
	var bypassed int64
	if r.source != nil {
		bypassed = r.source.bypassed
	}
	switch {
	case errors.As(err, &refusal):
		r.err = refusal
	case isEnd(err):
		r.err = cutShort(bypassed + r.decoder.InputOffset() + int64(len(r.decoder.UnreadBuffer())))
	case errors.As(err, &syntax) && syntax.Err.Error() == "exceeded max depth":
		r.err = errors.New("the JSON is nested deeper than the fixed limit of 10,000 levels")
	case errors.As(err, &syntax):
		r.err = fmt.Errorf("%w at byte %d: %w", errMalformed, bypassed+syntax.ByteOffset, syntax.Err)
	default:
		r.err = err
	}
}

// Peek returns the kind of the next value.
func (r *Reader) Peek() Kind {
	if r.err != nil {
		return None
	}
	if kind := r.decoder.PeekKind(); kind != 'f' {
		return Kind(kind)
	}
	return Bool
}

// Skip passes over the next value.
func (r *Reader) Skip() {
	if r.err == nil {
		r.check(r.decoder.SkipValue())
	}
}

// Raw returns the text of the next value, which is valid until the next read.
func (r *Reader) Raw() []byte {
	if r.err != nil {
		return nil
	}
	raw, err := r.decoder.ReadValue()
	r.check(err)
	return raw
}

// scalar returns the text of the next value if it has the wanted kind, and nil for null.
func (r *Reader) scalar(want Kind, name string) []byte {
	switch kind := r.Peek(); kind {
	case want:
		return r.Raw()
	case Null, None:
		r.Skip()
	default:
		r.Skip()
		r.Failf("expected %s", name)
	}
	return nil
}

// Bytes returns the next string, which is valid until the next read.
func (r *Reader) Bytes() []byte { return r.unquote(r.scalar(String, "a string")) }

func (r *Reader) unquote(raw []byte) []byte {
	if len(raw) == 0 {
		return nil
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	r.scratch = AppendUnquoted(r.scratch[:0], raw)
	return r.scratch
}

// AppendUnquoted appends what a quoted string stands for. One whose writer did not escape it
// stands for itself.
func AppendUnquoted(text, quoted []byte) []byte {
	unquoted, err := jsontext.AppendUnquote(text, quoted) // it replaces invalid UTF-8 and goes on
	if err != nil && !jsontext.Value(quoted).IsValid(lenient...) {
		return append(text, quoted[1:len(quoted)-1]...)
	}
	return unquoted
}

// String returns the next string.
func (r *Reader) String() string { return string(r.Bytes()) }

// Bool returns the next boolean.
func (r *Reader) Bool() bool { return string(r.scalar(Bool, "true or false")) == "true" }

// ID returns the next string or number as text, which is valid until the next read.
func (r *Reader) ID() []byte {
	if r.Peek() == Number {
		// A tool that rewrote the file may have made 7.0 of 7.
		return bytes.TrimSuffix(r.number(), []byte(".0"))
	}
	return r.Bytes()
}
