package model

import "flamebook/model/internal/intern"

// These are the interned types as their tables hold them, which keeps Hash out of the API.
type (
	textPair  [2]TextID
	symbolKey Symbol
	frameKey  Frame
)

func word[A, B ~uint32](a A, b B) uint64 { return uint64(a)<<32 | uint64(b) }

func (p textPair) Hash() uint64 { return word(p[0], p[1]) }

func (s symbolKey) Hash() uint64 {
	return intern.Mix(intern.Mix(word(s.Name, s.SystemName), word(s.File, s.Qualifier)), uint64(s.StartLine))
}

func (f frameKey) Hash() uint64 {
	return intern.Mix(intern.Mix(f.Address, word(f.Symbol, f.Module)), intern.Mix(uint64(f.Line), uint64(f.Column)<<8|uint64(f.Flags)))
}
