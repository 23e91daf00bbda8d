package intern

import (
	"hash/maphash"
	"unsafe"
)

// Strings numbers distinct strings in order of arrival. The empty string has id 0.
type Strings struct {
	index
	list StringList
}

// StringList is the strings of a table at one moment, end to end in one buffer.
type StringList struct {
	data []byte
	ends []int
}

// Len counts the strings, the empty one included.
func (l StringList) Len() int { return max(1, len(l.ends)) }

// At returns the string with the given id, without copying it.
func (l StringList) At(id uint32) string {
	if id == 0 {
		return ""
	}
	return View(l.data[l.ends[id-1]:l.ends[id]])
}

// View reads bytes as a string without copying. They must not change while it is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Add returns the id of text, which it copies if it is new.
func (s *Strings) Add(text string) uint32 {
	if text == "" {
		return 0
	}
	hash, mask := uint32(maphash.String(seed, text)), s.reserve()
	at := hash & mask
	for ; s.slots[at].id != 0; at = (at + 1) & mask {
		if found := s.slots[at]; found.hash == hash && s.list.At(found.id) == text {
			return found.id
		}
	}
	id := s.Put(text)
	s.put(at, hash, id)
	return id
}

// Put gives a text that is not empty a new id without looking for it. Add will not find it either.
func (s *Strings) Put(text string) uint32 {
	if len(s.list.ends) == 0 {
		s.list.ends = append(s.list.ends, 0)
	}
	s.list.data = append(s.list.data, text...)
	s.list.ends = append(s.list.ends, len(s.list.data))
	return uint32(len(s.list.ends) - 1)
}

// Size counts the bytes of all the strings.
func (s *Strings) Size() int { return len(s.list.data) }

// List returns the strings added so far.
func (s *Strings) List() StringList { return s.list }

// Reset empties the table and keeps its memory. Strings taken from it become invalid.
func (s *Strings) Reset() {
	s.reset()
	s.list = StringList{s.list.data[:0], s.list.ends[:0]}
}
