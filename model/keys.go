package model

import "flamebook/model/internal/intern"

// These are the interned types as their tables hold them. Four words at most stay in
// registers, where a larger struct is copied through memory at every call.
type (
	textPair  uint64
	symbolKey struct {
		startLine     int64
		names, places textPair // name and system name; file and qualifier
	}
	frameKey struct {
		address      uint64
		line, column int64
		ids          uint64 // symbol, module and flags
	}
)

func pair(first, second TextID) textPair { return textPair(first)<<32 | textPair(second) }

func (p textPair) first() TextID  { return TextID(p >> 32) }
func (p textPair) second() TextID { return TextID(p) }
func (p textPair) Hash() uint64   { return uint64(p) }

func (s symbolKey) Hash() uint64 {
	return intern.Mix(intern.Mix(uint64(s.names), uint64(s.places)), uint64(s.startLine))
}

func (s symbolKey) symbol() Symbol {
	return Symbol{s.startLine, s.names.first(), s.names.second(), s.places.first(), s.places.second()}
}

// flagBits is the room for FrameFlags in a frameKey. What is left of its 32 bits is the module's.
const flagBits = 3

// This fails to compile once a flag does not fit, where it would change module ids in silence.
const _ uint = 1<<flagBits - uint(endOfFrameFlags)

func frameIDs(symbol SymbolID, module ModuleID, flags FrameFlags) uint64 {
	return uint64(symbol)<<32 | uint64(module)<<flagBits | uint64(flags)
}

func (f frameKey) symbol() SymbolID  { return SymbolID(f.ids >> 32) }
func (f frameKey) module() ModuleID  { return ModuleID(f.ids) >> flagBits }
func (f frameKey) flags() FrameFlags { return FrameFlags(f.ids) & (1<<flagBits - 1) }

func (f frameKey) Hash() uint64 {
	return intern.Mix(intern.Mix(f.address, f.ids), intern.Mix(uint64(f.line), uint64(f.column)))
}

func (f frameKey) frame() Frame {
	return Frame{f.address, f.line, f.column, f.symbol(), f.module(), f.flags()}
}
