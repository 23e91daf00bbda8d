package intern

import (
	"math/bits"
	"math/rand/v2"
)

// Key is a value that can be hashed, by way of Mix.
type Key interface {
	comparable
	Hash() uint64
}

// salts are random, so that no input can be crafted to make its hashes collide.
var salts = [2]uint64{rand.Uint64(), rand.Uint64()}

// Mix hashes two words. For a small struct it is several times as fast as maphash.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^salts[0], b^salts[1])
	return high ^ low
}

// Set numbers distinct values in order of arrival. The zero value has id 0.
type Set[T Key] struct {
	index
	values []T
}

// Find returns the id of value, or 0 if it was never added.
func (s *Set[T]) Find(value T) uint32 {
	hash, mask := uint32(Mix(value.Hash(), 0)), s.reserve()
	for at := hash & mask; s.slots[at].id != 0; at = (at + 1) & mask {
		if found := s.slots[at]; found.hash == hash && s.values[found.id] == value {
			return found.id
		}
	}
	return 0
}

// Add returns the id of value, and whether it is new.
func (s *Set[T]) Add(value T) (id uint32, added bool) {
	var zero T
	hash, mask := uint32(Mix(value.Hash(), 0)), s.reserve()
	at := hash & mask
	for ; s.slots[at].id != 0; at = (at + 1) & mask {
		if found := s.slots[at]; found.hash == hash && s.values[found.id] == value {
			return found.id, false
		}
	}
	if value == zero {
		return 0, false
	}
	id = s.Put(value)
	s.put(at, hash, id)
	return id, true
}

// Put gives a value a new id without looking for it. Add will not find it either.
func (s *Set[T]) Put(value T) uint32 {
	s.values = Append(s.Values(), value)
	return uint32(len(s.values) - 1)
}

// Values lists the set by id.
func (s *Set[T]) Values() []T {
	if len(s.values) == 0 {
		var zero T
		s.values = append(s.values, zero)
	}
	return s.values
}

// Reset empties the set and keeps its memory. Slices taken from it become invalid.
func (s *Set[T]) Reset() {
	s.reset()
	s.values = s.values[:0]
}
