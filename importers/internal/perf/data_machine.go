package perf

import (
	"encoding/hex"
	"slices"
	"sort"
	"strings"

	"flamebook/model"
)

// machine is the memory maps of the recorded system at one moment.
type machine struct {
	library   *library
	kernel    *addressSpace
	processes map[int64]*addressSpace
}

// addressSpace holds mappings in order of address.
type addressSpace struct {
	mappings []mapping
	shared   bool // with a parent or child, so the next change must copy them
}

// mapping says that the byte at start is the one at offset in a module.
type mapping struct {
	start, end, offset uint64
	module             *module // nil for memory that no file backs
}

func newMachine(l *library) *machine {
	return &machine{library: l, kernel: &addressSpace{}, processes: map[int64]*addressSpace{}}
}

func (m *machine) process(pid int64) *addressSpace {
	if m.processes[pid] == nil {
		m.processes[pid] = &addressSpace{}
	}
	return m.processes[pid]
}

// fork gives a child its parent's mappings, since it reports none of its own.
func (m *machine) fork(parent, child int64) {
	m.process(parent).shared = true
	m.processes[child] = &addressSpace{m.process(parent).mappings, true}
}

func (m *machine) mapFile(r record) {
	const hasBuildID, longestBuildID = 0x4000, 20
	c := cursorOver(r.body)
	pid, _ := c.id(), c.id()
	start, length, offset := c.Uint64(), c.Uint64(), c.Uint64()
	var buildID string
	if r.kind == mmap2Record {
		if identity := c.Take(32); identity != nil && r.misc&hasBuildID != 0 {
			buildID = hex.EncodeToString(identity[4 : 4+min(identity[0], longestBuildID)])
		}
	}
	path := strings.TrimSuffix(terminated(c.Rest()), deletedSuffix)
	added := mapping{start: start, end: start + min(length, ^start), offset: offset}
	switch {
	case c.Err() != nil:
	case pid == -1:
		added.offset, added.module = 0, m.library.kernelModule(path, buildID, start, offset)
		m.kernel.add(added)
	default:
		added.module = m.library.userModule(path, buildID, start)
		m.process(pid).add(added)
	}
}

// mapKernelSymbol adds code that the kernel made while running, such as a BPF program.
func (m *machine) mapKernelSymbol(c *cursor) {
	const removed = 1
	start, length, _, flags := c.Uint64(), c.Uint32(), c.Uint16(), c.Uint16()
	if name := terminated(c.Rest()); flags&removed == 0 && name != "" {
		m.kernel.add(mapping{start: start, end: start + min(uint64(length), ^start), module: m.library.singleFunction(name)})
	}
}

// add replaces what the new mapping overlaps.
func (s *addressSpace) add(added mapping) {
	if added.start == added.end {
		return
	}
	if s.shared {
		s.mappings, s.shared = slices.Clone(s.mappings), false
	}
	first := s.endingAfter(added.start)
	end := sort.Search(len(s.mappings), func(i int) bool { return s.mappings[i].start >= added.end })
	pieces := []mapping{added}
	if first < end {
		if before := s.mappings[first]; before.start < added.start {
			before.end = added.start
			pieces = []mapping{before, added}
		}
		if after := s.mappings[end-1]; after.end > added.end {
			after.start, after.offset = added.end, after.offset+added.end-after.start
			pieces = append(pieces, after)
		}
	}
	s.mappings = slices.Replace(s.mappings, first, end, pieces...)
}

func (s *addressSpace) endingAfter(address uint64) int {
	return sort.Search(len(s.mappings), func(i int) bool { return s.mappings[i].end > address })
}

// frames returns the frames at an address, the outermost first.
func (m *machine) frames(s *addressSpace, pid int64, address uint64, isReturn bool) []model.FrameID {
	at := s.endingAfter(address)
	if at == len(s.mappings) || s.mappings[at].start > address {
		return []model.FrameID{m.library.builder.Frame(model.Frame{Address: address})}
	}
	found := &s.mappings[at]
	if found.module == nil {
		return m.library.frames(m.library.jitModule(pid), site{address, isReturn})
	}
	return m.library.frames(found.module, site{address - found.start + found.offset, isReturn})
}
