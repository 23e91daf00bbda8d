package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/standard"
)

// askDifference subtracts two heap snapshots, as net/http/pprof does for seconds. That would not collect garbage first.
func (r *Recording) askDifference(ctx context.Context, s series) (*profile.Profile, []byte, error) {
	before, _, err := r.ask(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	began := time.Now()
	if !sleep(ctx, s.round) {
		return nil, nil, ctx.Err()
	}
	after, _, err := r.ask(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	if allocated(after) < allocated(before) {
		return nil, nil, errors.New("the program was restarted meanwhile")
	}
	before.Scale(-1)
	difference, err := profile.Merge([]*profile.Profile{after, before})
	if err != nil {
		return nil, nil, fmt.Errorf("its two heap profiles do not fit together: %w", err)
	}
	difference.TimeNanos, difference.DurationNanos = began.UnixNano(), time.Since(began).Nanoseconds()
	var packed bytes.Buffer
	err = difference.Write(&packed)
	return difference, packed.Bytes(), err
}

// allocated returns a heap profile's total of alloc_space.
func allocated(p *profile.Profile) (total int64) {
	for i, measure := range p.SampleType {
		if measure.Type == standard.AllocSpace.Name {
			for _, sample := range p.Sample {
				total += sample.Value[i]
			}
		}
	}
	return total
}

// staleness notices a heap profile that stands still. With a large heap, minutes can pass
// between two collections, and then a leak looks flat.
type staleness struct {
	last       int64
	seen, told bool
}

// check returns what to tell the user about a series' next profile, once.
func (h *staleness) check(s series, p *profile.Profile) string {
	if !s.kind.ofHeap() || s.collects || h.told {
		return ""
	}
	total := allocated(p)
	h.told = !s.snapshot && total == 0 || s.snapshot && h.seen && total == h.last
	h.last, h.seen = total, true
	if !h.told {
		return ""
	}
	return fmt.Sprintf("%s %s shows no new allocation, but Go counts them only when it collects garbage", s.target, s.kind.name)
}
