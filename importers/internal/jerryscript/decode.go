package jerryscript

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/fxamacker/cbor/v2"

	"flamebook/importers/internal/shared/limit"
)

// snapshot is the nodes and edges as the engine reported them, each node once.
type snapshot struct {
	nodes  []node
	edges  []edge
	placed map[uint64]int // by id: the position among the nodes

	followed           bool
	dangling, nameless int
}

type node struct {
	kind string
	id   uint64
	size int64
	repr item
}

type edge struct {
	kind     string
	from, to uint64
	name     item
}

// item is null, a number, a text, or a place in a script.
type item struct {
	form   form
	number uint64
	text   string
	place  *place
}

type form uint8

const (
	null form = iota
	number
	text
	placed
	other
)

// place counts from 0 in the bundled script, which is given by its path or by the node that has it.
type place struct {
	_            struct{} `cbor:",toarray"`
	Script       item
	Line, Column int
	Name         item
}

// The engine's strings are CESU-8, which is not always valid UTF-8.
var lenient = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}

var itemMode, _ = lenient.DecMode() // the options are valid

// UnmarshalCBOR leaves an item of any other form to the field that needs it, if one does.
func (it *item) UnmarshalCBOR(data []byte) (err error) {
	const unsigned, textString, array, nullValue, undefinedValue = 0, 3, 4, 0xf6, 0xf7
	switch major := data[0] >> 5; {
	case data[0] == nullValue || data[0] == undefinedValue:
	case major == unsigned:
		it.form, err = number, itemMode.Unmarshal(data, &it.number)
	case major == textString:
		it.form, err = text, itemMode.Unmarshal(data, &it.text)
	case major == array:
		it.form, err = placed, itemMode.Unmarshal(data, &it.place)
	default:
		var whole float64
		err = itemMode.Unmarshal(data, &whole)
		it.form, it.number = number, uint64(whole)
		if whole < 0 || whole > 1<<53 || whole != math.Trunc(whole) {
			it.form = other
		}
	}
	if err != nil {
		it.form = other
	}
	return nil
}

type file struct {
	Meta struct {
		Types      []string `cbor:"types"`
		NodeFields []string `cbor:"nodeFields"`
		EdgeFields []string `cbor:"edgeFields"`
	} `cbor:"meta"`
	Items []item `cbor:"items"`
}

func decode(data []byte, limits limit.Limits) (*snapshot, error) {
	const itemBytes, fewestAllowed = 40, 16
	options := lenient
	options.MaxArrayElements = int(min(max(limits.Buffer/itemBytes, fewestAllowed), math.MaxInt32))
	mode, err := options.DecMode()
	if err != nil {
		return nil, err
	}
	var f file
	rest, err := mode.UnmarshalFirst(data, &f)
	var tooMany *cbor.MaxArrayElementsError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return nil, fmt.Errorf("cut short after %d bytes", len(data))
	case errors.As(err, &tooMany):
		return nil, limits.TooLarge("the snapshot's list of items")
	case err != nil:
		return nil, fmt.Errorf("a damaged snapshot: %w", err)
	}
	s := &snapshot{placed: map[uint64]int{}, followed: len(rest) > 0}
	if err := s.readItems(&f); err != nil {
		return nil, err
	}
	if len(s.nodes) == 0 {
		return nil, errors.New("the snapshot holds no objects")
	}
	return s, nil
}

func (s *snapshot) readItems(f *file) error {
	for at := 0; at < len(f.Items); {
		if first := f.Items[at]; first.form != number || first.number >= uint64(len(f.Meta.Types)) {
			return fmt.Errorf("item %d is not one of the snapshot's types", at)
		}
		kind := f.Meta.Types[f.Items[at].number]
		fields, add := f.Meta.EdgeFields, s.addEdge
		if initial, _ := utf8.DecodeRuneInString(kind); unicode.IsUpper(initial) {
			fields, add = f.Meta.NodeFields, s.addNode
		}
		values := f.Items[at+1:]
		if len(values) < len(fields) {
			return errors.New("the last of the snapshot's items is incomplete")
		}
		field := func(name string) item {
			if i := slices.Index(fields, name); i >= 0 {
				return values[i]
			}
			return item{}
		}
		if err := add(kind, field); err != nil {
			return fmt.Errorf("item %d: %w", at, err)
		}
		at += 1 + len(fields)
	}
	return nil
}

// addNode keeps a repeated node's first position and last facts, as Fitbit's own tool does.
func (s *snapshot) addNode(kind string, field func(string) item) error {
	id, size := field("id"), field("size")
	if id.form != number || size.form != number && size.form != null || size.number > math.MaxInt64 {
		return errors.New("an object's id or size is not a whole number")
	}
	at, repeated := s.placed[id.number]
	if !repeated {
		at, s.nodes = len(s.nodes), append(s.nodes, node{})
		s.placed[id.number] = at
	}
	s.nodes[at] = node{kind, id.number, int64(size.number), field("repr")}
	return nil
}

func (s *snapshot) addEdge(kind string, field func(string) item) error {
	from, to := field("from"), field("to")
	if from.form != number || to.form != number {
		return errors.New("a reference's end is not an object's id")
	}
	s.edges = append(s.edges, edge{kind, from.number, to.number, field("name")})
	return nil
}
