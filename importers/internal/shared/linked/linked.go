// Package linked builds stacks from a table in which each row names its caller's row.
package linked

import (
	"math"

	"flamebook/model"
)

// None is the caller of an outermost row, and the row of an empty stack.
const None = -1

// Lost names the frame that stands for callers which a damaged table does not give.
const Lost = "[lost callers]"

// Link returns a row's caller and its frame. A frame of 0 leaves the row out of its stacks.
type Link func(row int) (caller int, frame model.FrameID)

// Stacks interns each row when it is first asked for, so rows without samples cost nothing.
type Stacks struct {
	// Inlined has, for some frames, the frames that follow them in every stack.
	Inlined map[model.FrameID][]model.FrameID

	builder *model.Builder
	link    Link
	known   []model.StackID // by row: the stack plus 1, or 0 before its turn, or climbing
	path    []step
	lost    model.StackID
}

type step struct {
	row   int
	frame model.FrameID
}

const climbing = math.MaxUint32

// New returns the stacks of a table with the given number of rows.
func New(b *model.Builder, rows int, link Link) *Stacks {
	return &Stacks{builder: b, link: link, known: make([]model.StackID, rows)}
}

// At returns the stack that ends in a row. A row that is missing, or that calls itself,
// marks the member as partial, and its samples count under Lost.
func (s *Stacks) At(row int) model.StackID {
	if uint(row) < uint(len(s.known)) && s.known[row] != 0 {
		return s.known[row] - 1
	}
	s.path = s.path[:0]
	stack := s.climb(row)
	for i := len(s.path) - 1; i >= 0; i-- {
		if s.path[i].frame != 0 {
			stack = s.builder.Push(stack, s.path[i].frame)
		}
		for _, frame := range s.Inlined[s.path[i].frame] {
			stack = s.builder.Push(stack, frame)
		}
		s.known[s.path[i].row] = stack + 1
	}
	return stack
}

// climb notes the rows up to one whose stack is known, and returns that stack.
func (s *Stacks) climb(row int) model.StackID {
	for row != None {
		switch {
		case uint(row) >= uint(len(s.known)), s.known[row] == climbing:
			return s.lose()
		case s.known[row] != 0:
			return s.known[row] - 1
		}
		caller, frame := s.link(row)
		s.known[row], s.path = climbing, append(s.path, step{row, frame})
		row = caller
	}
	return 0
}

func (s *Stacks) lose() model.StackID {
	if s.lost == 0 {
		s.builder.Partialf("some stacks are missing or run in a circle; their samples count under %s", Lost)
		s.lost = s.builder.Push(0, s.builder.Named(s.builder.Text(Lost)))
	}
	return s.lost
}
