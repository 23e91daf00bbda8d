package importers

import (
	"bytes"
	"errors"
	"io"

	"flamebook/importers/internal/shared/limit"
)

// lookAhead makes the refusal of an endless member quick. Inflating is far cheaper than
// decoding, so a member that unpacks unusually well is first inflated to its end.
type lookAhead struct {
	io.Reader
	stream *stream
	// after is how much may be unpacked without a look.
	after int64
	look  func() error // nil once it was called
}

func (r *lookAhead) Read(p []byte) (int, error) {
	if look := r.look; look != nil && r.stream.own.spent.Load() > max(r.after, limit.Ratio*r.stream.stored.count) {
		r.look = nil
		if err := look(); err != nil {
			return 0, err
		}
	}
	return r.Reader.Read(p)
}

func (l *Loader) addLookAhead(it *item, s *stream) {
	if s.layers == 0 || s.rest == nil {
		return
	}
	again := &item{open: it.open, size: it.size, nesting: it.nesting}
	if buffered, ok := it.atHand.(*bufferedFile); ok {
		again.atHand = io.NopCloser(bytes.NewReader(buffered.data))
	}
	const share = 64
	s.rest = &lookAhead{Reader: s.rest, stream: s, after: s.own.allowed / share, look: func() error {
		ahead, err := l.unpack(s.ctx, again)
		if err != nil {
			return nil //nolint:nilerr // the reading itself goes on, under the same limits
		}
		defer ahead.close()
		if err := ahead.drain(); errors.As(err, new(*limit.Error)) {
			it.shared.spent.Add(ahead.own.spent.Load() - s.own.spent.Load())
			return err
		}
		return nil
	}}
}
