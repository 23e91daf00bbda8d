package member

import (
	"errors"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// NewBuilder returns a builder that keeps to the limits.
func NewBuilder(limits limit.Limits) *model.Builder {
	return model.NewBuilder(int(limits.Depth), int(limits.Stacks))
}

// Decode reads a member into a builder and leaves that ready to commit.
func (f *Format) Decode(m *Member, b *model.Builder) error {
	if m.Inline == InlineNever {
		b.OmitInlined()
	}
	err := f.Read(m, b)
	m.finishNames(b)
	if m.skippedNotice {
		b.Warnf("text above the JSON was passed over")
	}
	if err == nil || b.Err() != nil {
		standard.Describe(b.Drafts())
		err = b.Finish()
	}
	switch {
	case errors.Is(err, model.ErrTooDeep):
		return m.Limits.TooDeep()
	case errors.Is(err, model.ErrTooManyStacks):
		return m.Limits.TooManyStacks()
	case err == nil && b.Entries() == 0:
		return errors.New("holds no samples")
	}
	return err
}
