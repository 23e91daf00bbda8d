package heapsnapshot

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"flamebook/model/heap"
)

// These are the rules by which Chrome DevTools reads a snapshot. Following them gives the
// same sizes, dominators and distances.

// shieldProgram keeps the engine and the debugger from owning what the program reaches too.
func (s *snapshot) shieldProgram() {
	programs, weak := make([]bool, len(s.IDs)), ofKind(s.ReferenceTypes, heap.Weak)
	var roots []heap.Object
	for r := s.Starts[s.Root]; r < s.Starts[s.Root+1]; r++ {
		link, o := s.ReferenceTypes[s.Links[r]].Kind, s.Targets[r]
		if link == heap.Shortcut || link == heap.Element && s.kind(o) == heap.Synthetic && s.name(o) == heap.DocumentTrees {
			programs[o], roots = true, append(roots, o)
		}
	}
	s.Flood(programs, roots, func(r uint32) bool { return !weak[s.Links[r]] })
	for o, isPrograms := range programs {
		if isPrograms || heap.Object(o) == s.Root {
			continue
		}
		for r := s.Starts[o]; r < s.Starts[o+1]; r++ {
			if programs[s.Targets[r]] {
				s.Flags[r] |= heap.NoOwner
			}
		}
	}
}

// weakMapPair is the name of the two references to a WeakMap's value: one from its key and
// one from the map's table. They differ only in the first number.
var weakMapPair = regexp.MustCompile(`^\d+( / part of key \(.*? @\d+\) -> value \(.*? @\d+\) pair in WeakMap \(table @(\d+)\))$`)

// pairWeakMaps makes the key the owner of each value, and the later of key and table its path.
func (s *snapshot) pairWeakMaps() {
	type pair struct {
		number uint32
		table  uint64
	}
	pairs, numbers, isPair := map[uint32]pair{}, map[string]uint32{}, make([]bool, s.Texts.Len())
	for text := range uint32(s.Texts.Len()) {
		name := s.Texts.At(text)
		if !strings.HasSuffix(name, ")") || !strings.Contains(name, " pair in WeakMap ") {
			continue
		}
		if match := weakMapPair.FindStringSubmatch(name); match != nil {
			if numbers[match[1]] == 0 {
				numbers[match[1]] = uint32(len(numbers) + 1)
			}
			table, _ := strconv.ParseUint(match[2], 10, 64) // one that is too high matches no id
			pairs[text], isPair[text] = pair{numbers[match[1]], table}, true
		}
	}
	s.Pairs = map[uint32]uint32{}
	internal := ofKind(s.ReferenceTypes, heap.Internal)
	for o, id := range s.IDs {
		for r := s.Starts[o]; r < s.Starts[o+1]; r++ {
			if !internal[s.Links[r]] || !isPair[s.Labels[r]] {
				continue
			}
			p := pairs[s.Labels[r]]
			s.Pairs[r], s.Flags[r] = p.number, s.Flags[r]|heap.Paired
			if p.table == id {
				s.Flags[r] |= heap.NoOwner
			}
		}
	}
}

// avoidShortCuts keeps paths off the engine's links that would make unrelated objects look near.
func (s *snapshot) avoidShortCuts() {
	engines := ofKind(s.ObjectTypes, heap.Hidden, heap.Store)
	for o := range heap.Object(len(s.IDs)) {
		if !engines[s.Types[o]] {
			continue
		}
		context := s.kind(o) == heap.Hidden && s.name(o) == "system / NativeContext"
		descriptors := s.kind(o) == heap.Store && s.name(o) == "(map descriptors)"
		for r := s.Starts[o]; r < s.Starts[o+1] && (context || descriptors); r++ {
			label := strconv.FormatUint(uint64(s.Labels[r]), 10)
			if s.Flags[r]&heap.Numbered == 0 {
				label = s.Texts.At(s.Labels[r])
			}
			slot, err := strconv.Atoi(label)
			if context && label == "sloppy_function_map" || descriptors && err == nil && slot >= 2 && slot%3 == 1 {
				s.Flags[r] |= heap.NoPath
			}
		}
	}
}

// moveSizesToOwners adds each of the engine's stores to the one object that uses it, so
// that an array's size includes its elements.
func (s *snapshot) moveSizesToOwners() {
	if len(s.UserRoots()) == 0 {
		return
	}
	const nobody, several = heap.Object(math.MaxUint32), heap.Object(math.MaxUint32 - 1)
	engines, native := ofKind(s.ObjectTypes, heap.Hidden, heap.Store), ofKind(s.ObjectTypes, heap.Native)
	owners, ownable := make([]heap.Object, len(s.IDs)), make([]bool, len(s.IDs))
	for o := range heap.Object(len(s.IDs)) {
		owners[o] = o
		if engines[s.Types[o]] || native[s.Types[o]] && s.name(o) == "system / ExternalStringData" {
			owners[o], ownable[o] = nobody, true
		}
	}
	weak := ofKind(s.ReferenceTypes, heap.Weak)
	var pending []heap.Object
	for start := range heap.Object(len(s.IDs)) {
		if !ownable[start] {
			pending = append(pending, start)
		}
		for len(pending) > 0 {
			o := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for r := s.Starts[o]; r < s.Starts[o+1]; r++ {
				switch target := s.Targets[r]; {
				case !ownable[target] || weak[s.Links[r]] || owners[target] == several || owners[target] == owners[o]:
				case owners[target] == nobody:
					owners[target], pending = owners[o], append(pending, target)
				default:
					owners[target], pending = several, append(pending, target)
				}
			}
		}
	}
	for o, owner := range owners {
		if ownable[o] && owner < several && owner != s.Root && s.kind(owner) != heap.Synthetic {
			s.Sizes[owner], s.Sizes[o] = s.Sizes[owner]+s.Sizes[o], 0
		}
	}
}

// The states of an object of the DOM.
const (
	attached = 1
	detached = 2
)

// markDetached renames the native objects that only a detached part of the DOM leads to,
// and counts them.
func (s *snapshot) markDetached() (count int64) {
	if s.detachedness == nil {
		return 0
	}
	native, passive := ofKind(s.ObjectTypes, heap.Native), ofKind(s.ReferenceTypes, heap.Hidden, heap.Weak)
	spreads := func(r uint32) bool { return native[s.Types[s.Targets[r]]] && !passive[s.Links[r]] }
	settled, known := make([]bool, len(s.IDs)), map[uint8][]heap.Object{}
	for o, state := range s.detachedness {
		if state != 0 && native[s.Types[o]] {
			settled[o], known[state] = true, append(known[state], heap.Object(o))
		}
	}
	s.Flood(settled, known[attached], spreads)
	spared := append([]bool(nil), settled...)
	for _, o := range known[detached] {
		spared[o] = false
	}
	s.Flood(settled, known[detached], spreads)
	renamed := map[uint32]uint32{}
	for o, name := range s.Names {
		if !settled[o] || spared[o] {
			continue
		}
		if renamed[name] == 0 {
			renamed[name] = s.Texts.Add([]byte(heap.DetachedPrefix + s.Texts.At(name)))
		}
		s.Names[o], count = renamed[name], count+1
	}
	return count
}
