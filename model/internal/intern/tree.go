package intern

import "slices"

// Node is one step of a path: the path before it, and the key that extends it.
type Node struct{ Parent, Key uint32 }

// Tree numbers distinct paths as a prefix tree. The root has id 0, and a parent's
// id is always below its children's.
type Tree struct {
	index
	nodes []Node
}

// Child returns the id of parent extended by key, and whether it is new.
//
// A new stack mostly arrives as a chain of new nodes. A child that directly follows
// its parent is found by position, so only branches enter the hash table.
func (t *Tree) Child(parent, key uint32) (id uint32, added bool) {
	node, next := Node{parent, key}, uint32(len(t.Nodes()))
	if parent+1 == next {
		t.nodes = Append(t.nodes, node)
		return next, true
	}
	if t.nodes[parent+1] == node {
		return parent + 1, false
	}
	hash, mask := node.hash(), t.reserve()
	at := hash & mask
	for ; t.slots[at].id != 0; at = (at + 1) & mask {
		if found := t.slots[at]; found.hash == hash && t.nodes[found.id] == node {
			return found.id, false
		}
	}
	t.nodes = Append(t.nodes, node)
	t.put(at, hash, next)
	return next, true
}

func (n Node) hash() uint32 {
	const golden = 0x9e3779b97f4a7c15
	mixed := (uint64(n.Parent)<<32 | uint64(n.Key)) * golden
	return uint32(((mixed ^ mixed>>32) * golden) >> 32)
}

// Nodes lists the tree by id.
func (t *Tree) Nodes() []Node {
	if len(t.nodes) == 0 {
		t.nodes = append(t.nodes, Node{})
	}
	return t.nodes
}

// Reserve makes room for n more nodes.
func (t *Tree) Reserve(n int) { t.nodes = slices.Grow(t.Nodes(), n) }

// Reset empties the tree and keeps its memory. Slices taken from it become invalid.
func (t *Tree) Reset() {
	t.reset()
	t.nodes = t.nodes[:0]
}
