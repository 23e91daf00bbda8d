// Package jsonread streams JSON into an importer's own tables, with no maps in between.
package jsonread

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/model"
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

// Reader reads values in the order of the text. The first error sticks: loops end, and
// further values are zero. Null reads as zero, or as an empty array or object; any other
// value of the wrong kind is an error.
type Reader struct {
	decoder *jsontext.Decoder
	err     error
	keys    map[string]string
	scratch []byte
}

// New reads decoded text.
func New(r io.Reader) *Reader {
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	return &Reader{decoder: jsontext.NewDecoder(r, options...), keys: map[string]string{}}
}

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
	var syntax *jsontext.SyntacticError
	switch {
	case err == nil || r.err != nil:
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		r.err = fmt.Errorf("%w after %d bytes", ErrCutShort, r.decoder.InputOffset()+int64(len(r.decoder.UnreadBuffer())))
	case errors.As(err, &syntax) && syntax.Err.Error() == "exceeded max depth":
		r.err = errors.New("the JSON is nested deeper than the fixed limit of 10,000 levels")
	case errors.As(err, &syntax):
		r.err = fmt.Errorf("bad JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	default:
		r.err = err
	}
	return r.err == nil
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

// End fails if anything but white space follows the document.
func (r *Reader) End() {
	if r.err != nil {
		return
	}
	if _, err := r.decoder.ReadToken(); err == nil {
		r.err = errors.New("more text follows the JSON document")
	} else if !errors.Is(err, io.EOF) {
		r.check(err)
	}
}

// open enters an array or object, and reports false for null.
func (r *Reader) open(want Kind, name string) bool {
	if r.err != nil {
		return false
	}
	token, err := r.decoder.ReadToken()
	if r.check(err) && Kind(token.Kind()) != want && Kind(token.Kind()) != Null {
		r.Failf("expected %s", name)
	}
	return r.err == nil && Kind(token.Kind()) == want
}

// more leaves the array or object if its end is next.
func (r *Reader) more(end jsontext.Kind) bool {
	if r.err != nil {
		return false
	}
	if kind := r.decoder.PeekKind(); kind != end && kind != 0 {
		return true
	}
	_, err := r.decoder.ReadToken()
	r.check(err)
	return false
}

// Object visits the keys of the next value. A value that the loop's body leaves unread
// is skipped, and so is the rest after a break.
func (r *Reader) Object() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !r.open(Object, "an object") {
			return
		}
		for wanted := true; r.more('}'); {
			key := r.key()
			before := r.decoder.InputOffset()
			wanted = wanted && r.err == nil && yield(key)
			if r.decoder.InputOffset() == before {
				r.Skip()
			}
		}
	}
}

// Array visits the positions of the next value, and skips as Object does.
func (r *Reader) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !r.open(Array, "an array") {
			return
		}
		for i, wanted := 0, true; r.more(']'); i++ {
			before := r.decoder.InputOffset()
			wanted = wanted && yield(i)
			if r.decoder.InputOffset() == before {
				r.Skip()
			}
		}
	}
}

// key avoids an allocation for each of the few keys that a format repeats.
func (r *Reader) key() string {
	const mostKeys, longestKey = 1024, 64
	raw := r.Bytes()
	key, known := r.keys[string(raw)]
	if !known {
		if key = string(raw); len(r.keys) < mostKeys && len(key) <= longestKey {
			r.keys[key] = key
		}
	}
	return key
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
func (r *Reader) Bytes() []byte {
	raw := r.scalar(String, "a string")
	if len(raw) == 0 {
		return nil
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	r.scratch, _ = jsontext.AppendUnquote(r.scratch[:0], raw) // it replaces invalid UTF-8 and goes on
	return r.scratch
}

// String returns the next string.
func (r *Reader) String() string { return string(r.Bytes()) }

// Bool returns the next boolean.
func (r *Reader) Bool() bool { return string(r.scalar(Bool, "true or false")) == "true" }

// Int returns the next number, which must be whole, though it may be spelled 1.0 or 1e3.
func (r *Reader) Int() int64 {
	raw := r.scalar(Number, "a number")
	if n, ok := smallInt(raw); ok {
		return n
	}
	amount, rounded, err := model.ParseAmount(string(raw))
	n, whole := amount.Int()
	if err != nil || rounded || !whole {
		r.Failf("%.40s is not a whole number of 64 bits", raw)
	}
	return n
}

func smallInt(raw []byte) (n int64, ok bool) {
	const safeDigits = 18
	digits, negative := bytes.CutPrefix(raw, []byte("-"))
	for _, c := range digits {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	if negative {
		n = -n
	}
	return n, len(digits) <= safeDigits
}

// Float returns the next number.
func (r *Reader) Float() float64 {
	raw := r.scalar(Number, "a number")
	if n, ok := smallInt(raw); ok {
		return float64(n)
	}
	value, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || math.IsInf(value, 0) {
		r.Failf("%.40s is too large", raw)
		return 0
	}
	return value
}

// Amount returns the next number as an exact decimal, and whether it had to be rounded.
func (r *Reader) Amount() (amount model.Amount, rounded bool) {
	raw := r.scalar(Number, "a number")
	if n, ok := smallInt(raw); ok {
		return model.Whole(n), false
	}
	amount, rounded, err := model.ParseAmount(string(raw))
	if err != nil {
		r.Failf("%.40s is too large", raw)
	}
	return amount, rounded
}
