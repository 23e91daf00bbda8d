package pprof

import (
	"fmt"
	"slices"
)

// table finds things by the ids that a profile gave them. Those are nearly always
// 1 to n, which need no map.
type table[T comparable] struct {
	what   string
	dense  []slot[T]
	sparse map[uint64]*T
}

type slot[T comparable] struct {
	value T
	used  bool
}

func (t *table[T]) reset(what string, count int) {
	t.what, t.sparse = what, nil
	t.dense = slices.Grow(t.dense[:0], count+1)[:count+1]
	clear(t.dense)
}

func (t *table[T]) put(id uint64, value T) error {
	switch {
	case id == 0:
		return fmt.Errorf("a %s has no id", t.what)
	case t.get(id) != nil:
		return fmt.Errorf("two %ss have the id %d", t.what, id)
	case id < uint64(len(t.dense)):
		t.dense[id] = slot[T]{value, true}
	default:
		if t.sparse == nil {
			t.sparse = map[uint64]*T{}
		}
		t.sparse[id] = new(value)
	}
	return nil
}

func (t *table[T]) get(id uint64) *T {
	if id >= uint64(len(t.dense)) {
		return t.sparse[id]
	}
	if found := &t.dense[id]; found.used {
		return &found.value
	}
	return nil
}
