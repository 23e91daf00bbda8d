package v8profile

import (
	"strconv"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/model"
)

func readTimes(r *jsonread.Reader) numbers {
	return readNumbers(r, 1e3, func() int64 {
		text := r.ID()
		nanos, ok := jsonread.ParseScaled(text, microseconds)
		if ok || len(text) == 0 {
			return nanos
		}
		// A step back may have been written as an unsigned number of 64 bits.
		unsigned, err := strconv.ParseUint(string(text), 10, 64)
		if back := -unsigned; err == nil && back < 1<<31 {
			return -int64(back) * 1e3
		}
		r.Failf("%.40s is not a time in microseconds", text)
		return 0
	})
}

// A clock turns the numbers of CPU.times into times, one batch after another.
type clock struct {
	areGaps  bool
	now, end int64
}

func (p *CPU) clock() clock { return clock{p.timesAreGaps, p.start, p.end} }

// convert adds up gaps. V8's have 32 bits and a sign, and some writers drop the sign of a step
// back. Such a gap of more than 35 minutes stands only if the profile's end leaves room for it.
func (c *clock) convert(batch []int64) {
	const wrap = 1 << 32 * 1000
	if !c.areGaps {
		return
	}
	for i, gap := range batch {
		if wrap/2 <= gap && gap < wrap && c.now+gap > c.end {
			gap -= wrap
		}
		c.now += gap
		batch[i] = c.now
	}
}

// checkDuration warns if the samples, from first to last, do not fit the profile's own start and end.
func (p *CPU) checkDuration(first, last int64, count int) {
	if !p.lasted() || p.isOldForm { // whose start and end may be whole seconds
		return
	}
	covered, duration := last-first, p.Duration()
	// The profiler takes a while to start and to stop, and V8 times its samples on another thread.
	const manyGaps = 20
	tooLong := covered > duration+duration/10
	tooShort := count > 1 && p.end-last > max(duration/2, manyGaps*(covered/int64(count-1)))
	if tooLong || tooShort {
		human := func(nanos int64) string { return model.Whole(nanos).Human(model.Nanoseconds) }
		p.frames.builder.Warnf("the samples cover %s, but the profile says that it ran for %s", human(covered), human(duration))
	}
}
