// Package calltree holds stacks until a member has been read to its end, since only then is it
// known which functions share a name and need a qualifier.
package calltree

import (
	"strings"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/namesakes"
	"flamebook/model"
)

// Place is a frame as a text describes it. One without a name is known by its address.
type Place struct {
	Name, File, Module string
	// Qualifier is for a function that its name and file do not tell from another.
	Qualifier       string
	Line, StartLine int64
	Address         uint64
}

// Node is a stack of a Tree. The empty one is 0.
type Node int32

type call struct {
	caller Node
	place  int32
}

// Tree is a prefix tree of places.
type Tree struct {
	limits  limit.Limits
	places  []Place
	placeAt map[Place]int32
	calls   []call
	nodeOf  map[call]Node
	err     error
}

// New returns a tree that has only the empty stack.
func New(limits limit.Limits) *Tree {
	return &Tree{limits: limits, placeAt: map[Place]int32{}, calls: []call{{}}, nodeOf: map[call]Node{}}
}

// Push returns the stack in which caller calls a place.
func (t *Tree) Push(caller Node, p Place) Node {
	place, known := t.placeAt[p]
	if !known {
		// The texts are often parts of a long line, which must not be kept alive.
		p.Name, p.File = strings.Clone(p.Name), strings.Clone(p.File)
		place = int32(len(t.places))
		t.places, t.placeAt[p] = append(t.places, p), place
	}
	c := call{caller, place}
	node, known := t.nodeOf[c]
	switch {
	case known:
	case int64(len(t.calls)) > t.limits.Stacks:
		t.err = t.limits.TooManyStacks()
	default:
		node = Node(len(t.calls))
		t.calls, t.nodeOf[c] = append(t.calls, c), node
	}
	return node
}

// Stacks interns the tree, and returns the stack of each node.
func (t *Tree) Stacks(b *model.Builder) ([]model.StackID, error) {
	if t.err != nil {
		return nil, t.err
	}
	frames, stacks := Frames(b, t.places), make([]model.StackID, len(t.calls))
	for i, c := range t.calls[1:] {
		stacks[i+1] = b.Push(stacks[c.caller], frames[c.place])
	}
	return stacks, b.Err()
}

// Frames interns all the places of a member.
func Frames(b *model.Builder, places []Place) []model.FrameID {
	var names namesakes.Index
	for _, p := range places {
		if p.hasBareName() {
			names.Add(p.Name, p.File)
		}
	}
	frames := make([]model.FrameID, len(places))
	for i, p := range places {
		frame := model.Frame{Line: p.Line, Module: b.Module(p.Module, "")}
		switch {
		case p.Name == "":
			frame.Address = p.Address
		case p.Qualifier == "" && p.hasBareName():
			frame.Symbol = names.Symbol(b, p.Name, p.File, p.StartLine)
		default:
			frame.Symbol = b.Symbol(model.Symbol{Name: b.Text(p.Name), File: b.Text(p.File), Qualifier: b.Text(p.Qualifier), StartLine: p.StartLine})
		}
		frames[i] = b.Frame(frame)
	}
	return frames
}

func (p Place) hasBareName() bool {
	return namesakes.HasBareNames(p.File) || strings.HasPrefix(p.File, "<frozen ")
}
