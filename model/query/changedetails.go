package query

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/paint"
)

// changeIn is a function in a comparison.
type changeIn struct {
	functionIn
	diff   *compare.Diff
	shares bool
	unit   string
}

// change has a colour only where it goes the way of its function's verdict.
func (in changeIn) change(base, shown, largest float64, verdict compare.Verdict) Cell {
	cell := Cell{Text: paint.Signed(shown-base, in.unit) + "  " + paint.Growth(base, shown), Bar: flame.Share(math.Abs(shown-base), largest), Tone: Faint}
	switch {
	case shown > base && (verdict == compare.Up || !in.diff.Tested):
		cell.Tone = More
	case shown < base && (verdict == compare.Down || !in.diff.Tested):
		cell.Tone = Less
	}
	return cell
}

func (in changeIn) fromTo(base, shown float64) string {
	return model.HumanFloat(base, in.unit) + " to " + model.HumanFloat(shown, in.unit)
}

type functionChangeInput struct{ changeIn }

func (in functionChangeInput) compute() []Detail {
	figures, verdict := in.tree.Matching(func(other model.FunctionID) bool { return other == in.id }), in.diff.Verdict(in.id)
	base, shown := in.tree.Sides(figures, in.shares)
	baseSelf, self := in.tree.SelfSides(figures, in.shares)
	return []Detail{
		{Figure: in.change(base, shown, 0, verdict), Text: Cell{Text: "total, " + in.fromTo(base, shown) + ": " + string(verdict)}, Code: true},
		{Figure: in.change(baseSelf, self, 0, verdict), Text: Cell{Text: "self, " + in.fromTo(baseSelf, self)}, Code: true},
	}
}

type relativeChangesInput struct{ changeIn }

func (in relativeChangesInput) compute() []Detail {
	above, below := "Change by caller", "Change by callee"
	if !in.terms.AreFunctions() {
		above, below = in.terms.above+", by change", in.terms.below+", by change"
	}
	return slices.Concat(in.section(above, in.tree.CallersOf(in.id)), in.section(below, in.tree.CalleesOf(in.id)))
}

// section has the largest change first.
func (in relativeChangesInput) section(title string, functions []flame.Function) []Detail {
	size := func(f flame.Function) float64 {
		base, shown := in.tree.Sides(f.Figures, in.shares)
		return math.Abs(shown - base)
	}
	slices.SortStableFunc(functions, func(a, b flame.Function) int { return cmp.Compare(size(b), size(a)) })
	return functionList(in.lens.Collection, title, functions, func(f flame.Function) Cell {
		base, shown := in.tree.Sides(f.Figures, in.shares)
		return in.change(base, shown, size(functions[0]), in.diff.Verdict(in.id))
	})
}

// lineChanges returns the lines that either side has, and each one's change. Lines are matched by their numbers.
func (in changeIn) lineChanges(base, shown []flame.Line) (lines []flame.Line, figures []Cell) {
	order := func(a, b flame.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Number, b.Number)) }
	lines = slices.CompactFunc(slices.SortedFunc(slices.Values(slices.Concat(base, shown)), order), func(a, b flame.Line) bool { return order(a, b) == 0 })
	valueOf := func(side []flame.Line, line flame.Line, whole float64) float64 {
		at, found := slices.BinarySearchFunc(side, line, order)
		switch {
		case !found:
			return 0
		case in.shares:
			return 100 * flame.Share(side[at].Total.Float(), whole)
		}
		return side[at].Total.Float()
	}
	var largest float64
	for _, line := range lines {
		largest = max(largest, math.Abs(valueOf(shown, line, in.tree.Whole)-valueOf(base, line, in.tree.BaseWhole)))
	}
	for _, line := range lines {
		figures = append(figures, in.change(valueOf(base, line, in.tree.BaseWhole), valueOf(shown, line, in.tree.Whole), largest, in.diff.Verdict(in.id)))
	}
	return lines, figures
}
