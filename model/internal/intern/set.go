package intern

import "hash/maphash"

// Set numbers distinct values in order of arrival. The zero value has id 0.
type Set[T comparable] struct {
	index
	values []T
}

// Add returns the id of value, and whether it is new.
func (s *Set[T]) Add(value T) (id uint32, added bool) {
	var zero T
	if value == zero {
		return 0, false
	}
	hash, mask := uint32(maphash.Comparable(seed, value)), s.reserve()
	at := hash & mask
	for ; s.slots[at].id != 0; at = (at + 1) & mask {
		if found := s.slots[at]; found.hash == hash && s.values[found.id] == value {
			return found.id, false
		}
	}
	id = uint32(len(s.Values()))
	s.values = append(s.values, value)
	s.put(at, hash, id)
	return id, true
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
