// Package intern gives equal values one small id. Its tables only grow, so a
// slice taken from one stays valid while another goroutine adds to it.
package intern

import "hash/maphash"

var seed = maphash.MakeSeed()

// index is an open-address hash table of ids. It holds no pointers and no keys,
// which makes it a quarter of the size of a Go map and invisible to the collector.
type index struct {
	slots []slot
	used  int
}

// slot is empty when its id is 0. Id 0 is always a table's zero value.
type slot struct{ hash, id uint32 }

const initialSlots = 256

// reserve makes room for one more id and returns the mask for probing.
func (x *index) reserve() uint32 {
	if x.used*4 >= len(x.slots)*3 {
		x.grow()
	}
	return uint32(len(x.slots) - 1)
}

func (x *index) grow() {
	old := x.slots
	x.slots = make([]slot, max(initialSlots, 2*len(old)))
	mask := uint32(len(x.slots) - 1)
	for _, s := range old {
		if s.id == 0 {
			continue
		}
		at := s.hash & mask
		for x.slots[at].id != 0 {
			at = (at + 1) & mask
		}
		x.slots[at] = s
	}
}

func (x *index) put(at, hash, id uint32) {
	x.slots[at] = slot{hash, id}
	x.used++
}

func (x *index) reset() {
	clear(x.slots)
	x.used = 0
}

// Append is append, but doubles the capacity of a full table while it is small. The built-in
// one grows by a quarter, and so allocates and copies five times the final size on the way.
func Append[T any](table []T, item T) []T {
	const small = 1 << 19
	if len(table) == cap(table) && len(table) < small {
		table = append(make([]T, 0, 2*len(table)+1), table...)
	}
	return append(table, item)
}
