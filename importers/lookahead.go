package importers

import (
	"bytes"
	"context"
	"errors"
	"io"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// lookShare is the part of a budget that is spent before any look ahead.
const lookShare = 64

// lookAhead makes the refusal of an endless member quick. Inflating is far cheaper than
// decoding, so a member that unpacks unusually well is first inflated to its end.
type lookAhead struct {
	io.Reader
	stream *stream
	look   func() error // nil once it was called
}

func (r *lookAhead) Read(p []byte) (int, error) {
	own, used := r.stream.own, r.stream.stored.count-headSize // the head is read before it is used
	if look := r.look; look != nil && own.spent.Load() > max(own.allowed/lookShare, limit.Ratio*used) {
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
	s.rest = &lookAhead{Reader: s.rest, stream: s, look: func() error {
		ahead, err := l.unpack(s.ctx, again)
		if err != nil {
			return nil //nolint:nilerr // the reading itself goes on, under the same limits
		}
		defer ahead.close()
		if err := ahead.drain(); errors.As(err, new(*limit.Error)) {
			_ = it.shared.spend(ahead.own.spent.Load() - s.own.spent.Load()) // the next member will find out
			return err
		}
		return nil
	}}
}

// addForesight does the same for a small archive whose members are endless only together.
// It goes through them all with formats that read and do not decode.
func (l *Loader) addForesight(ctx context.Context, outermost *item) {
	shared := outermost.shared
	if outermost.nesting > 0 {
		return
	}
	shared.unusual = newBudget(shared.allowed/lookShare, outermost.size).allowed
	shared.foresight = func() bool {
		dry, again := NewLoader(l.options), *outermost
		dry.formats = nil
		for _, format := range l.formats {
			dry.formats = append(dry.formats, &member.Format{Sniff: format.Sniff, Read: discard, Archive: format.Archive})
		}
		again.source, again.shared = &source{}, &budget{allowed: shared.allowed}
		again.within.source = again.source
		dry.load(ctx, func(yield func(*item) bool) { yield(&again) })
		return again.shared.spend(0) == nil
	}
}

func discard(m *member.Member, _ *model.Builder) error {
	_, _ = io.Copy(io.Discard, m) // only the spending matters
	return member.ErrCompanion
}

// lookAhead spends all at once what would be spent in the end.
func (b *budget) lookAhead() {
	if foresight := b.foresight; foresight != nil && b.spent.Load() > b.unusual {
		b.foresight = nil
		if !foresight() {
			b.spent.Add(b.allowed)
		}
	}
}
