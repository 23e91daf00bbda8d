package model

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"flamebook/model/internal/packed"
)

// timestamps are the times of a recorder's samples. Like their values they are packed as they
// arrive, so that a long recording never takes more room than it keeps.
type timestamps struct {
	packed.Builder
	latest     int64
	outOfOrder bool
}

// AddAt records a sample taken at the given nanosecond of the source's own clock.
func (r *Recorder) AddAt(time int64, stack StackID, values ...int64) {
	if r.builder.err != nil {
		return
	}
	r.addTimed(time, stack, values...)
	r.countSample()
}

// addTimed needs no builder for a stack that is not empty, so it also serves to interleave lanes.
func (r *Recorder) addTimed(time int64, stack StackID, values ...int64) {
	if r.times == nil {
		r.times = &timestamps{latest: math.MinInt64}
	}
	r.times.Append(time)
	r.times.latest, r.times.outOfOrder = time, r.times.outOfOrder || time < r.times.latest
	count := len(r.stacks)
	r.addStack(stack)
	for i := range r.columns {
		column, value := &r.columns[i], values[i]
		switch {
		case column.timed != nil:
			column.timed.Append(value)
		case count == 0:
			column.first = value
		case value != column.first:
			column.timed = new(packed.Builder)
			for range count {
				column.timed.Append(column.first)
			}
			column.timed.Append(value)
		}
	}
}

// scaleTimed multiplies the values so far, which may be nil. It reports false on overflow.
func scaleTimed(values *packed.Builder, factor int64) (fits bool) {
	if values == nil {
		return true
	}
	unscaled, fits := values.Finish(), true
	for i := range unscaled.Len() {
		value, ok := multiply(unscaled.At(i), factor)
		values.Append(value)
		fits = fits && ok
	}
	return fits
}

func (r *Recorder) finishTimed() track {
	if r.times.Len() != len(r.stacks) {
		r.builder.fail(errors.New("some samples have a time and some have none"))
		return track{}
	}
	t := track{timing: r.timing, stacks: trimmed(r.stacks), times: r.times.Finish(), labels: trimmed(r.labels)}
	var order []uint32
	if r.times.outOfOrder {
		order = orderOf(t.times.Slice(0, t.times.Len()))
		t.stacks, t.times, t.labels = pick(t.stacks, order), pickPacked(t.times, order), pick(t.labels, order)
	}
	t.series = make([]series, len(r.columns))
	for i := range r.columns {
		column := &r.columns[i]
		if column.factor != 1 {
			r.scale(column, column.factor)
		}
		t.series[i] = series{named: column.measure, per: column.per, balance: column.balance, constant: column.first}
		var fits bool
		switch s := &t.series[i]; {
		case column.timed == nil:
			fits = s.pack(nil, len(t.stacks), true)
		case order != nil:
			fits = s.packTimed(pickPacked(column.timed.Finish(), order))
		default:
			fits = s.packTimed(column.timed.Finish())
		}
		if !fits {
			r.overflow(column)
		}
	}
	return t
}

// orderOf returns the positions of some times, from the earliest on. Equal ones keep their order.
func orderOf(times []int64) []uint32 {
	order := make([]uint32, len(times))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(a, b)) })
	return order
}

// pickPacked is pick for a packed list.
func pickPacked(numbers *packed.List, positions []uint32) *packed.List {
	if numbers == nil {
		return nil
	}
	var picked packed.Builder
	for _, position := range positions {
		picked.Append(numbers.At(int(position)))
	}
	return picked.Finish()
}
