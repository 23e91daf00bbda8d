package jsonread

import (
	"bytes"
	"iter"
	"math"
	"slices"
)

// Append adds the items of the next array to a list. An item that an error cut is left out.
func Append[T any](r *Reader, list []T, read func() T) []T {
	for inside := r.EnterArray(); inside && r.NextItem(); {
		if item := read(); r.err == nil {
			list = append(Grow(list), item)
		}
	}
	return list
}

// Grow makes room for one more item by doubling. Left to itself, append grows a long
// list in small steps, and copies it five times over.
func Grow[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, max(len(list), 4))
}

type numeric interface{ ~int32 | ~int64 | ~float64 }

// AppendNumbers is Append for a long array that is mostly whole numbers of up to nine
// digits. It is several times as fast, because it may take those as they stand, times
// factor, without asking read.
func AppendNumbers[T numeric](r *Reader, list []T, factor T, read func() T) []T {
	readNumbers(r, &list, factor, read, func() {})
	return list
}

// NumberBatches is AppendNumbers for a caller that keeps them in a form of its own. It hands
// them over in batches of one size, but for the last. Each is valid until the next.
func NumberBatches[T numeric](r *Reader, size int, factor T, read func() T, use func([]T)) {
	var list []T
	readNumbers(r, &list, factor, read, func() {
		if whole := len(list) / size * size; whole > 0 {
			for batch := range slices.Chunk(list[:whole], size) {
				use(batch)
			}
			list = append(list[:0], list[whole:]...)
		}
	})
	if len(list) > 0 {
		use(list)
	}
}

func readNumbers[T numeric](r *Reader, list *[]T, factor T, read func() T, onGrowth func()) {
	take := func(text []byte) (n int) {
		*list, n = appendPlainInts(*list, text, factor)
		onGrowth()
		return n
	}
	for inside := r.EnterArray(); inside && r.NextItem(); {
		if item := read(); r.err == nil {
			*list = append(Grow(*list), item)
			onGrowth()
		}
		r.bypass(take)
	}
}

// appendPlainInts reads short whole numbers with their commas, and returns how many bytes they took.
func appendPlainInts[T numeric](list []T, text []byte, factor T) (_ []T, taken int) {
	const longest = 9
	for taken+longest+2 < len(text) {
		item, at, sign := (*[longest + 3]byte)(text[taken:]), 0, factor
		if item[at] == '\n' || item[at] == ' ' {
			at++
		}
		if item[at] == '-' {
			at, sign = at+1, -factor
		}
		start, n := at, 0
		for ; at < start+longest && isDigit(item[at]); at++ {
			n = n*10 + int(item[at]-'0')
		}
		if at == start || item[at] != ',' || item[start] == '0' && at > start+1 {
			break
		}
		if len(list) == cap(list) {
			list = Grow(list)
		}
		list, taken = append(list, T(n)*sign), taken+at+1
	}
	return list, taken
}

// Cell returns the next number, 1 or 0 for a boolean, and NaN for any other value.
func (r *Reader) Cell() float64 {
	switch r.Peek() {
	case Number:
		return r.Float()
	case Bool:
		if r.Bool() {
			return 1
		}
		return 0
	}
	r.Skip()
	return math.NaN()
}

// Rows visits an array of arrays, with up to width items of each read as by Cell. A row
// is valid until the next, and one that an error cut is left out.
func (r *Reader) Rows(width int) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		row, wanted := make([]float64, 0, width), true
		take := func(text []byte) (n int) {
			row, n = plainRow(row[:0], text)
			if n > 0 {
				wanted = wanted && yield(row)
			}
			return n
		}
		for inside := r.EnterArray(); inside && r.NextItem(); r.bypass(take) {
			row = row[:0]
			for inRow := r.EnterArray(); inRow && r.NextItem(); {
				if value := r.Cell(); len(row) < width {
					row = append(row, value)
				}
			}
			wanted = wanted && r.err == nil && yield(row)
		}
	}
}

// plainRow reads a row without spaces, and the comma after it. It returns their length,
// or 0 for anything else, which is the decoder's to read or to refuse.
func plainRow(row []float64, text []byte) ([]float64, int) {
	for at, opener := 0, byte('['); at < len(text) && text[at] == opener && len(row) < cap(row); opener = ',' {
		value, n := plainCell(text[at+1:])
		if n == 0 {
			break
		}
		row, at = append(row, value), at+1+n
		if at+1 < len(text) && text[at] == ']' && text[at+1] == ',' {
			return row, at + 2
		}
	}
	return row, 0
}

func plainCell(text []byte) (value float64, length int) {
	var units int64
	point := 0
	for ; length < len(text) && length <= safeDigits; length++ {
		if c := text[length]; isDigit(c) {
			units = units*10 + int64(c-'0')
		} else if c == '.' && point == 0 && length > 0 {
			point = length
		} else {
			break
		}
	}
	switch {
	case length > safeDigits, point > 0 && point == length-1, length > 1 && text[0] == '0' && point != 1:
		return 0, 0
	case point > 0:
		return decimalFloat(text[:length], units, length-point-1), length
	case length > 0:
		return float64(units), length
	case bytes.HasPrefix(text, []byte("null")):
		return math.NaN(), len("null")
	case bytes.HasPrefix(text, []byte("true")):
		return 1, len("true")
	case bytes.HasPrefix(text, []byte("false")):
		return 0, len("false")
	}
	return 0, 0
}
