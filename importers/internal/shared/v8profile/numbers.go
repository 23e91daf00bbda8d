package v8profile

import (
	"iter"
	"math/bits"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
)

// numbers is a long list that is only ever read in order. It is kept in few bits, since a
// profile gives all its samples before the first of their times.
type numbers struct {
	batches []batch
	count   int
}

// batchSize makes the bits of a whole batch a size that the allocator has.
const batchSize = 512

// A batch keeps by how many units each number exceeds the least, in width bits.
type batch struct {
	least              int64
	unit, width, count uint16
	words              []uint64
}

// readNumbers reads an array as jsonread.AppendNumbers does.
func readNumbers(r *jsonread.Reader, factor int64, read func() int64) (list numbers) {
	jsonread.NumberBatches(r, batchSize, factor, read, list.add)
	return list
}

// add appends up to batchSize numbers, which it overwrites.
func (l *numbers) add(values []int64) {
	const microsecond = 1000
	b := batch{least: slices.Min(values), unit: 1, count: uint16(len(values))}
	if !slices.ContainsFunc(values, func(value int64) bool { return value%microsecond != 0 }) {
		b.unit = microsecond
	}
	var all uint64
	for i, value := range values {
		excess := uint64(value - b.least)
		if b.unit != 1 {
			excess /= microsecond
		}
		values[i], all = int64(excess), all|excess
	}
	b.width = uint16(bits.Len64(all | 1))
	b.words = make([]uint64, (len(values)*int(b.width)+63)/64)
	for i, excess := range values {
		bit := uint(i) * uint(b.width)
		b.words[bit/64] |= uint64(excess) << (bit % 64)
		b.words[b.wordAfter(bit)] |= uint64(excess) >> 1 >> (63 - bit%64)
	}
	l.batches, l.count = append(l.batches, b), l.count+len(values)
}

// wordAfter returns where a number that begins at a bit may run on.
func (b *batch) wordAfter(bit uint) uint { return min(bit/64+1, uint(len(b.words)-1)) }

func (l *numbers) join(later numbers) {
	l.batches, l.count = append(l.batches, later.batches...), l.count+later.count
}

// all yields the batches. Each is valid until the next.
func (l *numbers) all() iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		var values []int64
		for _, b := range l.batches {
			values = b.appendTo(values[:0])
			if !yield(values) {
				return
			}
		}
	}
}

// take moves the first batch to the end of a slice, and lets go of its memory.
func (l *numbers) take(values []int64) []int64 {
	had := len(values)
	values = l.batches[0].appendTo(values)
	l.batches[0] = batch{}
	l.batches, l.count = l.batches[1:], l.count-(len(values)-had)
	return values
}

func (b *batch) appendTo(values []int64) []int64 {
	mask := uint64(1)<<b.width - 1
	for i := range uint(b.count) {
		bit := i * uint(b.width)
		excess := (b.words[bit/64]>>(bit%64) | b.words[b.wordAfter(bit)]<<1<<(63-bit%64)) & mask
		values = append(values, b.least+int64(b.unit)*int64(excess))
	}
	return values
}
