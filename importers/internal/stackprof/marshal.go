package stackprof

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/importers/internal/shared/binread"
	"flamebook/importers/internal/shared/limit"
)

const marshalMagic = "\x04\x08{"

// A transcoder turns plain data in Ruby's Marshal encoding into JSON.
type transcoder struct {
	binread.Cursor
	json    []byte
	limits  limit.Limits
	symbols []string
	// objects holds the JSON of each, for later ones that refer to it.
	objects [][]byte
}

func toJSON(data []byte, limits limit.Limits) ([]byte, error) {
	t := transcoder{Cursor: binread.New(data, 0), limits: limits}
	t.Uint16() // the version
	t.value(0)
	if len(t.Rest()) > 0 {
		t.Fail(errors.New("more data follows the profile"))
	}
	return t.json, t.FileErr()
}

// counted reads a length and that many bytes.
func (t *transcoder) counted() string { return string(t.Take(uint64(t.int()))) }

// int reads a small number from its one byte, and any other from the bytes that this counts.
func (t *transcoder) int() int {
	first := int(int8(t.Byte()))
	switch {
	case first > 4:
		return first - 5
	case first < -4:
		return first + 5
	}
	n, size := 0, max(first, -first)
	for i, digit := range t.Take(uint64(size)) {
		n |= int(digit) << (8 * i)
	}
	if first < 0 {
		n -= 1 << (8 * size)
	}
	return n
}

func (t *transcoder) quote(text string) {
	t.json, _ = jsontext.AppendQuote(t.json, text) // it replaces what is not UTF-8
}

func (t *transcoder) value(depth int) {
	const deepest = 32
	if depth > deepest {
		t.Fail(errors.New("it is nested more deeply than a profile"))
	}
	if int64(len(t.json)) > t.limits.Decodable() {
		t.Fail(t.limits.TooLargeWhole())
	}
	code := t.Byte()
	switch code {
	case '0', 'T', 'F':
		t.json = append(t.json, map[byte]string{'0': "null", 'T': "true", 'F': "false"}[code]...)
	case 'i':
		t.json = strconv.AppendInt(t.json, int64(t.int()), 10)
	case ':':
		t.symbols = append(t.symbols, t.counted())
		t.quote(t.symbols[len(t.symbols)-1])
	case ';':
		t.quote(earlier(t, t.symbols))
	case '@':
		t.json = append(t.json, earlier(t, t.objects)...)
	case 'I': // a string, and then its encoding
		t.value(depth + 1)
		t.skip(2*t.int(), depth)
	default:
		at, start := len(t.objects), len(t.json)
		t.objects = append(t.objects, []byte("null"))
		t.object(code, depth)
		t.objects[at] = bytes.Clone(t.json[start:min(len(t.json), start+longestRepeated)])
	}
}

// longestRepeated is more than any path or name, which are all that a profile refers back to.
const longestRepeated = 64 << 10

func earlier[T any](t *transcoder, list []T) (found T) {
	at := t.int()
	if at < 0 || at >= len(list) {
		t.Fail(errors.New("it refers to an object that it lacks"))
		return found
	}
	return list[at]
}

func (t *transcoder) skip(values, depth int) {
	end := len(t.json)
	for i := 0; i < values && t.Err() == nil; i++ {
		t.value(depth + 1)
	}
	t.json = t.json[:end]
}

func (t *transcoder) object(code byte, depth int) {
	switch code {
	case '"', 'f': // no float is needed, and JSON cannot hold them all
		t.quote(t.counted())
	case 'l':
		const longest = 16
		sign, digits := t.Byte(), slices.Clone(t.Take(uint64(2*t.int())))
		slices.Reverse(digits)
		if sign == '-' {
			t.json = append(t.json, '-')
		}
		t.json = new(big.Int).SetBytes(digits[:min(len(digits), longest)]).Append(t.json, 10)
	case '[':
		t.list("[]", func() { t.value(depth + 1) })
	case '{', '}':
		t.list("{}", func() {
			t.key(depth + 1)
			t.value(depth + 1)
		})
		if hasDefault := code == '}'; hasDefault {
			t.skip(1, depth)
		}
	default:
		t.Fail(fmt.Errorf("it holds an object of Marshal's type %q, which is no plain data", code))
	}
}

func (t *transcoder) list(brackets string, item func()) {
	t.json = append(t.json, brackets[0])
	for i := range t.int() {
		if t.Err() != nil {
			break
		}
		if i > 0 {
			t.json = append(t.json, ',')
		}
		item()
	}
	t.json = append(t.json, brackets[1])
}

func (t *transcoder) key(depth int) {
	start := len(t.json)
	t.value(depth)
	if key := string(t.json[start:]); key == "" || key[0] != '"' {
		t.json = t.json[:start]
		t.quote(key[:min(len(key), 40)])
	}
	t.json = append(t.json, ':')
}
