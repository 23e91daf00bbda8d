package kit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"flamebook/model"
)

// Lens returns the lens of a measure that must exist.
func Lens(t Failer, c *model.Collection, measure string) model.Lens {
	t.Helper()
	id := c.MeasureNamed(measure)
	if id == model.NoMeasure {
		t.Fatalf("no measure %q among %v; skipped: %v", measure, c.Measures, c.Skipped)
	}
	return model.Lens{Collection: c, Measure: id}
}

// Names returns a stack's functions from the root, joined by ";".
func Names(c *model.Collection, stack model.StackID) string {
	var names []string
	for stack != 0 {
		var frame model.FrameID
		stack, frame = c.Stack(stack)
		names = append(names, c.Name(c.FunctionOf(frame)))
	}
	slices.Reverse(names)
	return strings.Join(names, ";")
}

// Stacks returns the merged self values of some entries by Names, without zeros.
func Stacks(t Failer, lens model.Lens, entries ...*model.Entry) map[string]float64 {
	t.Helper()
	sum, err := lens.Sum(entries)
	Must(t, err)
	units := map[string]int64{}
	for i, stack := range sum.Stacks {
		units[Names(lens.Collection, stack)] += sum.Values[i]
	}
	stacks := map[string]float64{}
	for names, value := range units {
		if value != 0 {
			stacks[names] = model.Amount{Units: value, Per: sum.Per}.Float()
		}
	}
	return stacks
}

// Total returns the total of some entries.
func Total(lens model.Lens, entries ...*model.Entry) (total float64) {
	for _, e := range entries {
		amount, _ := lens.Total(e)
		total += amount.Float()
	}
	return total
}

// Dump writes all that a collection says about its entries, for golden files.
func Dump(t Failer, c *model.Collection) string {
	t.Helper()
	var out strings.Builder
	for _, e := range c.Entries {
		fmt.Fprintf(&out, "entry %s\n  label %s\n", e.Key, e.Label)
		if e.Partial {
			out.WriteString("  partial\n")
		}
		for _, cell := range e.Cells() {
			fmt.Fprintf(&out, "  %s = %s\n", cell.Column, cell.Value)
		}
		for _, id := range e.Measures() {
			lens := model.Lens{Collection: c, Measure: id}
			total, _ := lens.Total(e)
			fmt.Fprintf(&out, "  measure %s: %s %s", c.Measures[id].Name, total, lens.Unit())
			if id == e.Default {
				out.WriteString(" (default)")
			}
			stacks := Stacks(t, lens, e)
			for _, names := range slices.Sorted(maps.Keys(stacks)) {
				fmt.Fprintf(&out, "\n    %s %.15g", names, stacks[names])
			}
			out.WriteString("\n")
		}
	}
	for _, warning := range c.Warnings {
		fmt.Fprintf(&out, "warning %s: %s\n", warning.Path, warning.Reason)
	}
	return out.String()
}

// Profile is an entry to be made up: its path, and lines like "main;a 5" that count samples.
type Profile struct{ Path, Folded string }

// Collect makes a collection without any importer.
func Collect(t Failer, profiles ...Profile) *model.Collection {
	t.Helper()
	collector := model.NewCollector()
	source := collector.AddSource(model.Source{Name: "made-up"})
	b := model.NewBuilder(1<<20, 1<<24)
	for _, p := range profiles {
		b.Reset()
		track := b.Entry("").Track(model.Measure{Name: "samples"})
		for line := range strings.Lines(p.Folded) {
			at := strings.LastIndexByte(line, ' ')
			count, _, err := model.ParseAmount(strings.TrimSpace(line[at+1:]))
			Must(t, err)
			track.Add(Push(b, line[:at]), track.Units(0, count))
		}
		Must(t, b.Finish())
		collector.Commit(model.Member{Source: source, Key: p.Path, Path: p.Path, Format: "folded"}, b)
	}
	return collector.Snapshot()
}

// Push interns a stack that is given as names joined by ";".
func Push(b *model.Builder, names string) (stack model.StackID) {
	for name := range strings.SplitSeq(names, ";") {
		stack = b.Push(stack, b.Named(b.Text(name)))
	}
	return stack
}
