package formattest

import (
	"fmt"
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func eachLeaf(t testing.TB, lens model.Lens, e *model.Entry, visit func(model.FrameID, float64)) {
	t.Helper()
	sum, err := lens.Sum([]*model.Entry{e})
	kit.Must(t, err)
	for i, stack := range sum.Stacks {
		_, frame := lens.Collection.Stack(stack)
		visit(frame, model.Amount{Units: sum.Values[i], Per: sum.Per}.Float())
	}
}

// Leaves returns an entry's self values by function name.
func Leaves(t testing.TB, lens model.Lens, e *model.Entry) map[string]float64 {
	t.Helper()
	c, leaves := lens.Collection, map[string]float64{}
	eachLeaf(t, lens, e, func(frame model.FrameID, value float64) { leaves[c.Name(c.FunctionOf(frame))] += value })
	return leaves
}

// leavesByModule adds up self values by function and module, and by function alone. Frames
// without a symbol count as [unknown].
func leavesByModule(t testing.TB, lens model.Lens, e *model.Entry) map[[2]string]float64 {
	t.Helper()
	c, self := lens.Collection, map[[2]string]float64{}
	eachLeaf(t, lens, e, func(id model.FrameID, value float64) {
		frame, name, module := c.Frame(id), c.Name(c.FunctionOf(id)), "[unknown]"
		if frame.Flags&model.Unsymbolized != 0 {
			name = "[unknown]"
		}
		if frame.Module != 0 {
			module = model.BaseName(c.Text(c.Module(frame.Module).File))
		}
		self[[2]string{name, module}] += value
		self[[2]string{name, ""}] += value
	})
	return self
}

// LeafPlaces returns "QUALIFIER LINE" for the last frame of each of a collection's stacks.
func LeafPlaces(t testing.TB, lens model.Lens) (places []string) {
	t.Helper()
	c := lens.Collection
	for _, e := range c.Entries {
		eachLeaf(t, lens, e, func(frame model.FrameID, _ float64) {
			places = append(places, fmt.Sprint(c.Function(c.FunctionOf(frame)).Qualifier, " ", c.Frame(frame).Line))
		})
	}
	return places
}
