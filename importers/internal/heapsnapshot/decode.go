package heapsnapshot

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"flamebook/importers/internal/shared/limit"
	"flamebook/model/heap"
)

// snapshot is a file as it was written, before any of DevTools' rules.
type snapshot struct {
	heap.Table
	header *header
	// These are by object, up to the last one that is not 0.
	traces       []uint32
	detachedness []uint8

	functions []uint64
	calls     []call
	// trailing says what comes after the snapshot, if anything does.
	trailing error
}

// errHeaderLate says that a tool has sorted the keys, so that the file must be read twice.
var errHeaderLate = errors.New("the snapshot's header comes after its arrays")

// decode reads a snapshot. With errHeaderLate it returns one that has only the header,
// which can then be given for a second reading.
func decode(text io.Reader, known *header, limits limit.Limits) (*snapshot, error) {
	s, in := &snapshot{header: known}, newScanner(text, limits)
	arrays := map[string]func(*scanner){
		"nodes": s.readNodes, "edges": s.readEdges, "strings": s.readStrings,
		"trace_function_infos": s.readFunctions, "trace_tree": s.readCalls,
	}
	seen, late := map[string]bool{}, false
	in.list('{', '}', func() {
		key := string(in.text())
		in.expect(':')
		switch read := arrays[key]; {
		case late && s.header != nil:
			in.fail(errHeaderLate)
		case key == "snapshot" && s.header == nil:
			s.readHeader(in)
		case read == nil:
			in.value(false)
		case s.header == nil:
			late = true
			in.value(false)
		case seen[key]:
			in.fail(fmt.Errorf("the snapshot has %q twice", key))
		default:
			seen[key] = true
			read(in)
		}
	})
	s.trailing = in.end()
	switch {
	case in.err != nil:
		return s, in.err
	case s.header == nil:
		return s, errors.New("the snapshot has no header")
	case late:
		return s, errHeaderLate
	}
	for _, key := range []string{"nodes", "edges", "strings"} {
		if !seen[key] {
			return s, fmt.Errorf("the snapshot has no %q", key)
		}
	}
	return s, s.check()
}

func (s *snapshot) readHeader(in *scanner) {
	if raw := in.value(true); in.err == nil {
		var err error
		s.header, err = parseHeader(raw)
		if err != nil {
			in.fail(err)
		}
	}
}

func (s *snapshot) check() error {
	h := s.header
	s.ObjectTypes, s.ReferenceTypes = h.nodeTypes, h.edgeTypes
	s.Root, s.Outside = heap.Object(int64(h.RootIndex)/int64(len(h.Meta.NodeFields))), h.ExtraNativeBytes
	if h.NodeCount != nil && *h.NodeCount != len(s.IDs) {
		return fmt.Errorf("the header promises %d objects, but there are %d", *h.NodeCount, len(s.IDs))
	}
	if h.EdgeCount != nil && *h.EdgeCount != len(s.Targets) {
		return fmt.Errorf("the header promises %d references, but there are %d", *h.EdgeCount, len(s.Targets))
	}
	if err := s.Check(); err != nil {
		return err
	}
	s.numberUnindexed()
	return nil
}

// numberUnindexed gives an element whose index is unknown its position among its object's references.
func (s *snapshot) numberUnindexed() {
	if !slices.Contains(s.Labels, math.MaxUint32) {
		return
	}
	for o := range s.IDs {
		labels := s.Labels[s.Starts[o]:s.Starts[o+1]]
		for i, label := range labels {
			if label == math.MaxUint32 {
				labels[i] = uint32(i)
			}
		}
	}
}

// extend lengthens a column by n zeros. The header's count decides only where growth
// stops, so an honest file wastes nothing and a false one gains nothing.
func extend[T uint8 | int64 | uint32 | uint64 | heap.Flags | heap.Object](column []T, n int, promised *int) []T {
	const growth = 4
	length := len(column) + n
	if length <= cap(column) {
		return column[:length]
	}
	room := length + length/2
	if promised != nil && *promised >= length-1 && *promised < math.MaxInt {
		room = *promised + 1
		for room/growth >= length {
			room /= growth
		}
	}
	return append(make([]T, 0, room), column...)[:length]
}

// These turn a number that is too high into one that the table's Check refuses.
func narrow8(n uint64) uint8   { return uint8(min(n, math.MaxUint8)) }
func narrow32(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }

func (s *snapshot) readNodes(in *scanner) {
	field, width, promised := s.header.node, len(s.header.Meta.NodeFields), s.header.NodeCount
	s.Starts = []uint32{0}
	in.records("nodes", width, func(numbers []uint64) {
		first, n := len(s.IDs), len(numbers)/width
		s.IDs, s.Types, s.Names = extend(s.IDs, n, promised), extend(s.Types, n, promised), extend(s.Names, n, promised)
		s.Sizes, s.Starts = extend(s.Sizes, n, promised), extend(s.Starts, n, promised)
		for o := first; len(numbers) > 0; o, numbers = o+1, numbers[width:] {
			s.IDs[o], s.Types[o], s.Names[o] = numbers[field.id], narrow8(numbers[field.kind]), narrow32(numbers[field.name])
			s.Sizes[o], s.Starts[o+1] = int64(numbers[field.size]), narrow32(uint64(s.Starts[o])+uint64(narrow32(numbers[field.edges])))
			if field.trace >= 0 && numbers[field.trace] != 0 {
				s.traces = append(extend(s.traces, o-len(s.traces), promised), narrow32(numbers[field.trace]))
			}
			if field.detachedness >= 0 && numbers[field.detachedness] != 0 {
				s.detachedness = append(extend(s.detachedness, o-len(s.detachedness), promised), narrow8(numbers[field.detachedness]))
			}
		}
	})
}

func (s *snapshot) readEdges(in *scanner) {
	field, width, promised := s.header.edge, len(s.header.Meta.EdgeFields), s.header.EdgeCount
	nodeWidth := uint64(len(s.header.Meta.NodeFields))
	var flags [256]heap.Flags
	for i, link := range s.header.edgeTypes {
		if link.Kind == heap.Element || link.Kind == heap.Hidden {
			flags[i] = heap.Numbered
		}
	}
	in.records("edges", width, func(numbers []uint64) {
		first, n := len(s.Targets), len(numbers)/width
		s.Links, s.Labels = extend(s.Links, n, promised), extend(s.Labels, n, promised)
		s.Flags, s.Targets = extend(s.Flags, n, promised), extend(s.Targets, n, promised)
		for r := first; len(numbers) > 0; r, numbers = r+1, numbers[width:] {
			link, offset := narrow8(numbers[field.kind]), numbers[field.target]
			if offset%nodeWidth != 0 {
				offset = math.MaxUint64
			}
			s.Links[r], s.Flags[r] = link, flags[link]
			s.Labels[r], s.Targets[r] = narrow32(numbers[field.label]), heap.Object(narrow32(offset/nodeWidth))
		}
	})
}

func (s *snapshot) readStrings(in *scanner) {
	in.list('[', ']', func() { s.Texts.Add(in.text()) })
}

func (s *snapshot) kind(o heap.Object) heap.Kind { return s.ObjectTypes[s.Types[o]].Kind }
func (s *snapshot) name(o heap.Object) string    { return s.Texts.At(s.Names[o]) }

// typeSet tells types by their number, which is quicker than by their kind.
type typeSet [256]bool

func ofKind(types []heap.Type, kinds ...heap.Kind) *typeSet {
	var set typeSet
	for i := range types {
		for _, kind := range kinds {
			set[i] = set[i] || types[i].Kind == kind
		}
	}
	return &set
}
