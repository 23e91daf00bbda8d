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

// uncheckedShare says how much may be unpacked before any check: 1/64 of a budget.
const uncheckedShare = 64

// expansionChecker refuses a decompression bomb early. Inflating is far cheaper than
// parsing, so once a member proves highly compressed, it is inflated to its end unparsed.
type expansionChecker struct {
	io.Reader
	stream *stream
	check  func() error // nil once it was called
}

func (r *expansionChecker) Read(p []byte) (int, error) {
	unpacked := r.stream.budget
	packed := r.stream.stored.count - headSize // the head is read before it is inflated
	if check := r.check; check != nil && unpacked.spent.Load() > max(unpacked.allowed/uncheckedShare, limit.Ratio*packed) {
		r.check = nil
		if err := check(); err != nil {
			return 0, err
		}
	}
	return r.Reader.Read(p)
}

// addExpansionCheck puts an expansionChecker before the unread part of a compressed stream.
func (l *Loader) addExpansionCheck(it *item, s *stream) {
	if s.layers == 0 || s.rest == nil {
		return
	}
	again := &item{open: it.open, size: it.size, nesting: it.nesting}
	if buffered, ok := it.openReader.(*bufferedFile); ok {
		again.openReader = io.NopCloser(bytes.NewReader(buffered.data))
	}
	s.rest = &expansionChecker{Reader: s.rest, stream: s, check: func() error {
		trial, err := l.unpack(s.ctx, again)
		if err != nil {
			return nil //nolint:nilerr // the reading itself goes on, under the same limits
		}
		defer trial.close()
		if err := trial.drain(); errors.As(err, new(*limit.Error)) {
			_ = it.fileBudget.spend(trial.budget.spent.Load() - s.budget.spent.Load()) // if that exhausts it, the next member is refused
			return err
		}
		return nil
	}}
}

// addDryRun guards against a small archive whose members pass the budget only together.
// The dry run unpacks them all, with formats that discard what they read.
func (l *Loader) addDryRun(ctx context.Context, archive *item) {
	if archive.nesting > 0 {
		return
	}
	fileBudget := archive.fileBudget
	fileBudget.dryRunAfter = newBudget(fileBudget.allowed/uncheckedShare, archive.size).allowed
	fileBudget.dryRun = func() bool {
		dry, again := NewLoader(l.options), *archive
		dry.formats = nil
		for _, format := range l.formats {
			dry.formats = append(dry.formats, &member.Format{Sniff: format.Sniff, Read: discard, Archive: format.Archive})
		}
		again.source, again.fileBudget = &source{}, &budget{allowed: fileBudget.allowed}
		again.within.source = again.source
		dry.load(ctx, func(yield func(*item) bool) { yield(&again) })
		return again.fileBudget.spend(0) == nil
	}
}

func discard(m *member.Member, _ *model.Builder) error {
	_, _ = io.Copy(io.Discard, m) // only the count of bytes matters
	return member.ErrCompanion
}

// dryRunIfDue makes the dry run once unusually much was unpacked. If the archive does not
// fit, it exhausts the budget, so that the remaining members are refused unparsed.
func (b *budget) dryRunIfDue() {
	if b.dryRun == nil || b.spent.Load() <= b.dryRunAfter {
		return
	}
	fits := b.dryRun()
	b.dryRun = nil
	if !fits {
		b.spent.Add(b.allowed)
	}
}
