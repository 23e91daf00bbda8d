// Package packed keeps long lists of numbers in as few bits as neighbours differ by.
//
// A list is cut into blocks. A block has a straight line that runs below its numbers, and keeps
// how far each lies above that: a sample's time then takes 12 bits or so, in place of 64.
package packed

import (
	"math"
	"math/bits"
	"slices"
)

const blockSize = 256

// List is a list of numbers that never changes. A nil one is empty.
type List struct {
	blocks []block
	length int
}

// A block's number i is base + i*slope + unit*residual. The sum may wrap around.
type block struct {
	base, slope int64
	unit, width uint32
	residuals   []uint64 // of width bits each
}

// Of returns a list of the given numbers.
func Of(numbers []int64) *List {
	list := &List{length: len(numbers)}
	for part := range slices.Chunk(numbers, blockSize) {
		list.blocks = append(list.blocks, pack(part))
	}
	return list
}

// Len counts the numbers.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return l.length
}

// At returns the number at a position.
func (l *List) At(i int) int64 { return l.blocks[uint(i)/blockSize].at(uint(i) % blockSize) }

func (b *block) at(i uint) int64 {
	bit := i * uint(b.width)
	low, high := b.residuals[bit/64], b.residuals[min(bit/64+1, uint(len(b.residuals)-1))]
	residual := (low>>(bit%64) | high<<1<<(63-bit%64)) & (1<<b.width - 1)
	return b.base + int64(i)*b.slope + int64(b.unit)*int64(residual)
}

// Slice returns a copy of the numbers in a half-open range.
func (l *List) Slice(first, end int) []int64 {
	numbers := make([]int64, end-first)
	for i := range numbers {
		numbers[i] = l.At(first + i)
	}
	return numbers
}

// noResiduals serves every block whose numbers lie on its line.
var noResiduals = []uint64{0}

func pack(numbers []int64) block {
	least, unit, rising := numbers[0], uint64(1000), true // nanoseconds are often whole microseconds
	for i, number := range numbers {
		least, rising = min(least, number), rising && (i == 0 || number >= numbers[i-1])
		if number%1000 != 0 {
			unit = 1
		}
	}
	var room [blockSize]uint64
	residuals := room[:len(numbers)]
	for i, number := range numbers {
		residuals[i] = uint64(number - least)
		if unit != 1 {
			residuals[i] /= 1000
		}
	}
	var slope, lowest int64
	if last := len(numbers) - 1; rising && last > 0 && residuals[last] <= math.MaxInt64/2 {
		slope = int64(residuals[last]) / int64(last)
		for i, residual := range residuals {
			lowest = min(lowest, int64(residual)-int64(i)*slope)
		}
	}
	var all uint64
	for i := range residuals {
		residuals[i] -= uint64(int64(i)*slope + lowest)
		all |= residuals[i]
	}
	width := bits.Len64(all)
	return block{least + lowest*int64(unit), slope * int64(unit), uint32(unit), uint32(width), packBits(residuals, uint(width))}
}

func packBits(numbers []uint64, width uint) []uint64 {
	if width == 0 {
		return noResiduals
	}
	var words [blockSize + 1]uint64
	for i, number := range numbers {
		bit := uint(i) * width
		words[bit/64] |= number << (bit % 64)
		words[bit/64+1] = number >> 1 >> (63 - bit%64)
	}
	return slices.Clone(words[:(uint(len(numbers))*width+63)/64])
}

// A Builder makes a list from one number after another. Its zero value is empty.
type Builder struct {
	blocks []block
	rest   []int64
}

// Len counts the numbers so far.
func (b *Builder) Len() int { return len(b.blocks)*blockSize + len(b.rest) }

// Append adds a number.
func (b *Builder) Append(number int64) {
	b.rest = append(b.rest, number)
	if len(b.rest) == blockSize {
		b.blocks, b.rest = append(b.blocks, pack(b.rest)), b.rest[:0]
	}
}

// Finish returns the list, and leaves the builder empty.
func (b *Builder) Finish() *List {
	list := &List{b.blocks, b.Len()}
	if len(b.rest) > 0 {
		list.blocks = append(list.blocks, pack(b.rest))
	}
	*b = Builder{}
	return list
}
