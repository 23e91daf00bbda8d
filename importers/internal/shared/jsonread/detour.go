package jsonread

import "strings"

// Input is the text that a Reader has not read yet.
type Input struct{ source *source }

// Peek returns at least n bytes, which are valid until the next Peek. If there are fewer, it
// returns them with the reason, which is ErrCutShort at the end of the text.
func (in Input) Peek(n int) ([]byte, error) {
	s := in.source
	if n > len(s.unread) && int64(len(s.unread)) > s.limits.Buffer {
		return nil, s.limits.TooLarge("a value in the JSON")
	}
	s.fill(n)
	if len(s.unread) >= n {
		return s.unread, nil
	}
	if isEnd(s.err) {
		return s.unread, cutShort(s.bypassed + int64(len(s.unread)))
	}
	return s.unread, s.err
}

// Discard passes over n of the bytes that Peek returned.
func (in Input) Discard(n int) {
	s := in.source
	s.unread, s.bypassed = s.unread[n:], s.bypassed+int64(n)
}

// Detour lets take read text that need not be JSON, and forgets a syntax error that led there.
// The Reader then goes on as if a value had just ended inside the given number of objects.
// It must come from NewLimited.
func (r *Reader) Detour(objects int, take func(Input) error) {
	if r.err != nil && !r.IsMalformed() {
		return
	}
	s := r.source
	s.bypassed += r.decoder.InputOffset()
	s.putBack(r.decoder.UnreadBuffer())
	r.err = take(Input{s})

	path := strings.Repeat(`{"":`, objects) + `""`
	s.putBack([]byte(path))
	s.bypassed -= int64(len(path))
	r.decoder.Reset(s, lenient...)
	for range 2*objects + 1 {
		_, err := r.decoder.ReadToken()
		r.check(err)
	}
}
