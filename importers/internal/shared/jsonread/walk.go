package jsonread

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Object visits the keys of the next value. A value that the loop's body leaves unread
// is skipped, and so is the rest after a break.
func (r *Reader) Object() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !r.EnterObject() {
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
		if !r.EnterArray() {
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

// EnterObject begins an object, and reports false for null. With NextKey it walks nested
// values without recursion. The caller must read or skip every value.
func (r *Reader) EnterObject() bool { return r.open(Object, "an object") }

// NextKey returns the next key of the object that was entered, or leaves it.
func (r *Reader) NextKey() (key string, ok bool) {
	if r.more('}') {
		key = r.key()
		return key, r.err == nil
	}
	return "", false
}

// EnterArray is EnterObject for an array.
func (r *Reader) EnterArray() bool { return r.open(Array, "an array") }

// NextItem reports whether the array that was entered has another item, or leaves it.
func (r *Reader) NextItem() bool { return r.more(']') }

func (r *Reader) open(want Kind, name string) bool {
	if r.err != nil {
		return false
	}
	token, err := r.decoder.ReadToken()
	if !r.check(err) {
		return false
	}
	kind := Kind(token.Kind())
	if kind != want && kind != Null {
		r.Failf("expected %s", name)
	}
	return kind == want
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

// key avoids an allocation for each of the few keys that a format repeats.
func (r *Reader) key() string {
	raw := r.unquote(r.Raw()) // the decoder allows only a string here
	if len(raw) == 0 {
		return ""
	}
	known := &r.keys[byte(len(raw))*29+raw[0]*7+raw[len(raw)/2]*3+raw[len(raw)-1]]
	if *known != string(raw) {
		*known = string(raw)
	}
	return *known
}
