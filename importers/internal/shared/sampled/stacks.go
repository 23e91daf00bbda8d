package sampled

import (
	"flamebook/importers/internal/shared/limit"
	"flamebook/model"
)

// Stacks is a prefix tree for recordings that name their frames after the samples.
// F is a frame as the samples refer to it.
type Stacks[F comparable] struct {
	limits   limit.Limits
	frames   []F
	frameIDs map[F]uint32
	nodes    []node
	nodeIDs  map[node]Stack
	resolved []model.StackID
}

// Stack is a sequence of frames from the root. The empty one is 0.
type Stack uint32

type node struct {
	parent Stack
	frame  uint32
}

// NewStacks returns a tree with only the empty stack.
func NewStacks[F comparable](limits limit.Limits) *Stacks[F] {
	return &Stacks[F]{limits: limits, frameIDs: map[F]uint32{}, nodes: []node{{}}, nodeIDs: map[node]Stack{}}
}

// Push returns the stack in which parent calls frame.
func (s *Stacks[F]) Push(parent Stack, frame F) Stack {
	if s.Err() != nil {
		return parent
	}
	frameID, known := s.frameIDs[frame]
	if !known {
		frameID = uint32(len(s.frames))
		s.frameIDs[frame], s.frames = frameID, append(s.frames, frame)
	}
	n := node{parent, frameID}
	id, known := s.nodeIDs[n]
	if !known {
		id = Stack(len(s.nodes))
		s.nodeIDs[n], s.nodes = id, append(s.nodes, n)
	}
	return id
}

// Err refuses a tree that has outgrown its limit.
func (s *Stacks[F]) Err() error {
	if int64(len(s.nodes)-1) > s.limits.Stacks {
		return s.limits.TooManyStacks()
	}
	return nil
}

// Resolve puts every stack into the builder. Name is asked once for each frame, and gives
// several where calls were inlined, the outermost first.
func (s *Stacks[F]) Resolve(b *model.Builder, name func(F) []model.FrameID) {
	named := make([][]model.FrameID, len(s.frames))
	for i, frame := range s.frames {
		named[i] = name(frame)
	}
	s.resolved = make([]model.StackID, len(s.nodes))
	for id := 1; id < len(s.nodes) && b.Err() == nil; id++ {
		stack := s.resolved[s.nodes[id].parent]
		for _, frame := range named[s.nodes[id].frame] {
			stack = b.Push(stack, frame)
		}
		s.resolved[id] = stack
	}
}

// Resolved returns what Resolve made of a stack.
func (s *Stacks[F]) Resolved(stack Stack) model.StackID { return s.resolved[stack] }
