package binread

import (
	"errors"
	"math"
	"testing"

	"flamebook/testdata/kit"
)

func TestFieldsFollowEachOther(t *testing.T) {
	c := New([]byte("-\x01\x02\x01\x03\x00\x00\x01\x04\x00\x00\x00\x00\x00\x00\x01ab"), 1)
	got := []uint64{uint64(c.Byte()), uint64(c.Uint16()), uint64(c.Uint32()), c.Uint64()}
	kit.Equal(t, "numbers", got, []uint64{1, 2 + 1<<8, 3 + 1<<24, 4 + 1<<56})
	kit.Equal(t, "rest", string(c.Rest()), "ab")
	kit.Must(t, c.Err())
}

func TestTheFirstErrorSticks(t *testing.T) {
	for _, size := range []uint64{4, math.MaxUint64} {
		c := New([]byte("abc"), 0)
		kit.Equal(t, "taken", c.Take(size), nil)
		kit.Equal(t, "the next byte", c.Byte(), 0)
		c.Fail(errors.New("a later error"))
		kit.Equal(t, "overrun", errors.Is(c.Err(), ErrOverrun), true)
	}
}
