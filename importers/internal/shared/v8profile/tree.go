package v8profile

import (
	"iter"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/linked"
	"flamebook/model"
)

// node is a function under one chain of callers.
type node struct {
	self     int64 // hits, or bytes in a heap profile
	parent   int32 // a position in the tree
	id       nodeID
	function function
	name     text
}

// Tree is the nodes of a profile, be they listed with ids or nested.
type Tree struct {
	frames *Frames
	nodes  []node
	calls  []call // the links of listed nodes, which wait until all ids are known
	dense  []int32
	sparse map[nodeID]int32

	hasPositionTicks bool
}

// NewTree returns a tree without nodes.
func NewTree(frames *Frames) Tree { return Tree{frames: frames} }

// Len counts the nodes, the root included.
func (t *Tree) Len() int { return len(t.nodes) }

// Selves visits the stacks that have hits or bytes of their own.
func (t *Tree) Selves() iter.Seq2[model.StackID, int64] {
	return func(yield func(model.StackID, int64) bool) {
		stacks := t.link()
		for at, n := range t.nodes {
			if n.self != 0 && !yield(stacks.At(at), n.self) {
				return
			}
		}
	}
}

type call struct{ parent, child nodeID }

// missing is the position of an id that no node has.
const missing = linked.None - 1

func (t *Tree) readList(r *jsonread.Reader) {
	for range r.Array() {
		n, first := node{parent: linked.None}, len(t.calls)
		var function callFrame
		var parent nodeID
		hasParent := false
		for key := range r.Object() {
			switch key {
			case "id":
				n.id = t.frames.readID(r)
			case "callFrame":
				function = t.frames.read(r)
			case "hitCount":
				n.self = r.Int()
			case "positionTicks":
				t.hasPositionTicks = true
			case "parent":
				hasParent, parent = r.Peek() != jsonread.Null, t.frames.readID(r)
			case "children":
				for range r.Array() {
					t.calls = append(jsonread.Grow(t.calls), call{child: t.frames.readID(r)})
				}
			}
		}
		if r.Err() != nil {
			t.calls = t.calls[:first]
			return
		}
		for i := range t.calls[first:] {
			t.calls[first+i].parent = n.id
		}
		if hasParent {
			t.calls = append(jsonread.Grow(t.calls), call{parent, n.id})
		}
		n.name, n.function = function.name, t.frames.add(function)
		t.nodes = append(jsonread.Grow(t.nodes), n)
	}
}

// openNode is a nested node whose end has not come yet.
type openNode struct {
	at         int
	function   callFrame
	inChildren bool
}

// ReadNested reads a node that holds its children.
func (t *Tree) ReadNested(r *jsonread.Reader) {
	var path []openNode
	enter := func(parent int) {
		if r.EnterObject() {
			path = append(path, openNode{at: len(t.nodes)})
			t.nodes = append(jsonread.Grow(t.nodes), node{parent: int32(parent)})
		}
	}
	enter(linked.None)
	for len(path) > 0 {
		top := &path[len(path)-1]
		top.inChildren = top.inChildren && r.NextItem()
		if top.inChildren {
			enter(top.at)
		} else if key, ok := r.NextKey(); ok {
			t.readNestedField(r, key, top)
		} else {
			t.nodes[top.at].name, t.nodes[top.at].function = top.function.name, t.frames.add(top.function)
			path = path[:len(path)-1]
		}
	}
}

func (t *Tree) readNestedField(r *jsonread.Reader, key string, open *openNode) {
	switch key {
	case "id":
		t.nodes[open.at].id = t.frames.readID(r)
	case "hitCount", "selfSize":
		t.nodes[open.at].self = r.Int()
	case "callFrame":
		open.function = t.frames.read(r)
	case "children":
		open.inChildren = r.EnterArray()
	default:
		// Without a callFrame around them, lines and columns count from 1.
		if !t.frames.readField(r, key, &open.function, 0) {
			r.Skip()
		}
	}
}

// findParents makes find work, and gives each listed node its parent.
func (t *Tree) findParents() {
	t.dense, t.sparse = make([]int32, 2*len(t.nodes)+1), map[nodeID]int32{}
	for at, n := range t.nodes {
		if uint64(n.id) < uint64(len(t.dense)) {
			t.dense[n.id] = int32(at + 1)
		} else {
			t.sparse[n.id] = int32(at + 1)
		}
	}
	for _, c := range t.calls {
		if child := t.find(c.child); child != missing {
			t.nodes[child].parent = int32(t.find(c.parent))
		}
	}
}

// link returns the stacks by position.
func (t *Tree) link() *linked.Stacks {
	t.findParents()
	return linked.New(t.frames.builder, len(t.nodes), func(at int) (int, model.FrameID) {
		n := &t.nodes[at]
		if n.name == rootName && n.parent == linked.None {
			return linked.None, 0
		}
		return int(n.parent), t.frames.frame(n.function)
	})
}

// find returns the position of the node with an id.
func (t *Tree) find(id nodeID) int {
	var found int32
	if uint64(id) < uint64(len(t.dense)) {
		found = t.dense[id]
	} else {
		found = t.sparse[id]
	}
	if found == 0 {
		return missing
	}
	return int(found - 1)
}

// outermost returns the node that the root called on the way to the one at a position.
// Known remembers the answers, plus 1.
func (t *Tree) outermost(at int, known []int32) int {
	path := make([]int, 0, 64)
	for known[at] == 0 {
		// Until the answer is found a node stands for itself, which ends a circle.
		known[at], path = int32(at+1), append(path, at)
		if parent := t.nodes[at].parent; parent >= 0 && t.nodes[parent].parent != linked.None {
			at = int(parent)
		}
	}
	for _, passed := range path {
		known[passed] = known[at]
	}
	return int(known[at] - 1)
}
