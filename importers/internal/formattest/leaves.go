package formattest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ianlancetaylor/demangle"

	"flamebook/importers/internal/shared/symbols"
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

// spellings returns what a profiler's own report may call a frame: its name, that with its
// parameters, and the address at which a binary of this machine may have named it.
func spellings(c *model.Collection, id model.FrameID) []string {
	frame := c.Frame(id)
	symbol := c.Symbol(frame.Symbol)
	all := []string{c.Text(symbol.Name)}
	if full := demangle.Filter(c.Text(symbol.SystemName)); full != all[0] && symbols.Name(full) == all[0] {
		all = append(all, full)
	}
	if frame.Address != 0 && frame.Flags&model.Unsymbolized == 0 {
		all = append(all, fmt.Sprintf("%#x", frame.Address))
	}
	return all
}

func leavesBySpelling(t testing.TB, lens model.Lens, e *model.Entry) map[string]float64 {
	t.Helper()
	leaves := map[string]float64{}
	eachLeaf(t, lens, e, func(frame model.FrameID, value float64) {
		for _, name := range spellings(lens.Collection, frame) {
			leaves[name] += value
		}
	})
	return leaves
}

// WithoutParameters gives the functions of some stacks the names that they have in every format.
func WithoutParameters(stacks map[string]float64) map[string]float64 {
	renamed := map[string]float64{}
	for stack, value := range stacks {
		names := strings.Split(stack, ";")
		for i, name := range names {
			names[i] = symbols.Name(name)
		}
		renamed[strings.Join(names, ";")] += value
	}
	return renamed
}

// leavesByModule adds up self values by function and module, and by function alone. Frames
// without a symbol count as [unknown].
func leavesByModule(t testing.TB, lens model.Lens, e *model.Entry) map[[2]string]float64 {
	t.Helper()
	c, self := lens.Collection, map[[2]string]float64{}
	eachLeaf(t, lens, e, func(id model.FrameID, value float64) {
		frame, names, module := c.Frame(id), spellings(c, id), "[unknown]"
		if frame.Flags&model.Unsymbolized != 0 {
			names = []string{"[unknown]"}
		}
		if frame.Module != 0 {
			module = model.BaseName(c.Text(c.Module(frame.Module).File))
		}
		for _, name := range names {
			self[[2]string{name, module}] += value
			self[[2]string{name, ""}] += value
		}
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
