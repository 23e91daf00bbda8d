package flame

import (
	"cmp"
	"slices"

	"flamebook/model"
)

// Line is the cost of one source line.
type Line struct {
	File        string
	Number      int64
	Self, Total model.Amount
}

// Lines returns the cost of each known line of a function, in the order of the source.
func (f *Filter) Lines(side Side, function model.FunctionID) []Line {
	type place struct {
		file   model.TextID
		number int64
	}
	type cost struct {
		values
		lastStack model.StackID
	}
	c, costs := f.collection, map[place]*cost{}
	var frames []model.FrameID
	for i, stack := range side.Sum.Stacks {
		if !f.Keeps(stack) || side.Sum.Values[i] == 0 {
			continue
		}
		frames = f.leafFirst(stack, f.roots, frames)
		for depth, id := range frames {
			if c.FunctionOf(id) != function || c.Frame(id).Line <= 0 {
				continue
			}
			at := place{c.Symbol(c.Frame(id).Symbol).File, c.Frame(id).Line}
			if costs[at] == nil {
				costs[at] = &cost{}
			}
			if depth == 0 {
				costs[at].self += side.Sum.Values[i]
			}
			if line := costs[at]; line.lastStack != stack {
				line.total, line.lastStack = line.total+side.Sum.Values[i], stack
			}
		}
	}
	scale := Scale{per: side.per()}
	lines := make([]Line, 0, len(costs))
	for at, line := range costs {
		lines = append(lines, Line{c.Text(at.file), at.number, scale.Amount(line.self), scale.Amount(line.total)})
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Number, b.Number)) })
	return lines
}
