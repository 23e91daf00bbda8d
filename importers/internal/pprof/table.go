package pprof

import (
	"fmt"
	"slices"

	"flamebook/model"
)

// idTable finds the position of a mapping, function or location by the id that the profile gave
// it. Ids are nearly always 1 to n, which need no map.
type idTable struct {
	what   string
	dense  []int32 // positions, or missing
	sparse map[uint64]int32
}

const missing = -1

func (t *idTable) reset(what string, count int) {
	t.what, t.sparse = what, nil
	t.dense = resized(t.dense, count+1)
	for id := range t.dense {
		t.dense[id] = missing
	}
}

func (t *idTable) put(id uint64, position int) error {
	switch {
	case id == 0:
		return fmt.Errorf("a %s has no id", t.what)
	case t.find(id) != missing:
		return fmt.Errorf("two %ss have the id %d", t.what, id)
	case id < uint64(len(t.dense)):
		t.dense[id] = int32(position)
	default:
		if t.sparse == nil {
			t.sparse = map[uint64]int32{}
		}
		t.sparse[id] = int32(position)
	}
	return nil
}

func (t *idTable) find(id uint64) int {
	if id < uint64(len(t.dense)) {
		return int(t.dense[id])
	}
	if position, found := t.sparse[id]; found {
		return int(position)
	}
	return missing
}

// resized returns n zero values, in the memory of the given ones where they fit.
func resized[T text | function | location | int32 | model.Fingerprint](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}
