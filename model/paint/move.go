package paint

import (
	"math"

	"flamebook/model"
)

// Neighbour returns the box beside the selected one: across is -1 or 1 for left or right,
// and down is -1 or 1 for up or down on the screen. Without a selection it returns the
// widest box next to the root bar. It returns nil where there is none.
func (s *Scene) Neighbour(across, down int) *Box {
	from := s.Selected
	if from == nil {
		return s.bestBox(1, func(b *Box) float64 { return b.Width })
	}
	if across != 0 {
		return s.bestBox(from.level, func(b *Box) float64 {
			if distance := (b.X - from.X) * float64(across); distance > 0 {
				return 1 / distance
			}
			return 0
		})
	}
	if s.state.Flame {
		down = -down
	}
	level := from.level + int32(down)
	if level == 0 {
		level += int32(down)
	}
	return s.bestBox(level, func(b *Box) float64 {
		const slack = 1e-6 // neighbours touch, give or take rounding
		return math.Min(b.X+b.Width, from.X+from.Width) - math.Max(b.X, from.X) - slack
	})
}

// bestBox returns the frame of a level with the highest score above 0.
func (s *Scene) bestBox(level int32, score func(*Box) float64) (found *Box) {
	highest := 0.0
	for i := range s.Boxes {
		if box := &s.Boxes[i]; box.level == level && box.Function != 0 && score(box) > highest {
			found, highest = box, score(box)
		}
	}
	return found
}

// Heaviest returns the function of the box with the largest self value, or 0.
func (s *Scene) Heaviest() (function model.FunctionID) {
	most := int64(0)
	for i := range s.Boxes {
		if box := &s.Boxes[i]; max(box.Self, -box.Self) > most {
			function, most = box.Function, max(box.Self, -box.Self)
		}
	}
	return function
}
