package v8profile

import (
	"bytes"
	"encoding/binary"
	"iter"

	"flamebook/importers/internal/shared/jsonread"
)

// numbers is a long list that is only ever read in order. It is kept as varints, since a
// profile gives all its samples before the first of their times.
type numbers struct {
	batches []batch
	count   int
}

// batch has some thousand numbers, as multiples of a unit.
type batch struct {
	unit    int64
	varints []byte
}

// readNumbers reads an array as jsonread.AppendNumbers does.
func readNumbers(r *jsonread.Reader, factor int64, read func() int64) (list numbers) {
	var scratch []byte
	jsonread.NumberBatches(r, factor, read, func(values []int64) {
		scratch = list.add(values, scratch[:0])
	})
	return list
}

// add appends a batch. It returns the scratch space for another use.
func (l *numbers) add(values []int64, scratch []byte) []byte {
	const microsecond = 1000
	unit := int64(microsecond)
	for _, value := range values {
		if value%microsecond != 0 {
			unit = 1
			break
		}
	}
	for _, value := range values {
		if unit != 1 {
			value /= microsecond
		}
		scratch = binary.AppendVarint(scratch, value)
	}
	l.batches, l.count = append(l.batches, batch{unit, bytes.Clone(scratch)}), l.count+len(values)
	return scratch
}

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

func (b batch) appendTo(values []int64) []int64 {
	for rest := b.varints; len(rest) > 0; {
		value, n := binary.Varint(rest)
		values, rest = append(values, value*b.unit), rest[n:]
	}
	return values
}
