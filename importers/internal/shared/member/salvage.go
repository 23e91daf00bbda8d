package member

import (
	"errors"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/limit"
	"flamebook/model"
)

// Salvage decides what an error in the middle of a member costs. If something worth
// keeping was read, it marks the member as partial and returns nil. A limit or a
// cancellation is always returned, and a notice below whole JSON costs nothing.
func (m *Member) Salvage(b *model.Builder, err error, worthKeeping bool) error {
	if errors.Is(err, jsonread.ErrNoticeFollows) {
		b.Warnf("%v", err)
		return nil
	}
	var refusal *limit.Error
	if err == nil || !worthKeeping || errors.As(err, &refusal) || m.Context.Err() != nil {
		return err
	}
	b.Partialf("%v", err)
	return nil
}
