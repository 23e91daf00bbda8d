package findings

import (
	"context"
	"fmt"
	"math"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/internal/cause"
	"flamebook/model/view"
)

// A Comparison is two sides that the user chose, and their test.
type Comparison struct {
	Lens  model.Lens
	State view.State
	Tree  *flame.Tree
	Diff  *compare.Diff
}

// Causes returns those of the real changes, and the load by which it multiplied the baseline. By
// shares, a function that was only crowded out is none.
func (in Comparison) Causes(ctx context.Context) ([]cause.Cause, float64, error) {
	tree, load, exact := in.Tree, 1.0, in.State.AssumeExact
	if in.State.Shares && tree.BaseKept > 0 {
		load = cause.Load(cause.Votes(tree, 0), tree.Kept/tree.BaseKept)
	}
	causes, err := cause.Search{
		Collection: in.Lens.Collection, Load: load, Most: 2 * mostChanges, OwnFirst: !exact, Noise: noiseOf(in.Diff),
		Suspect: func(function model.FunctionID, rose bool) bool { return in.Diff.Verdict(function) == verdictFor(rose) },
		Enough: func(before, after float64) bool {
			if exact {
				return math.Abs(after-before) > 1e-9*max(math.Abs(before), math.Abs(after))
			}
			return worthTelling(before, after, max(tree.Kept, load*tree.BaseKept))
		},
	}.In(ctx, tree)
	return causes, load, err
}

// Findings returns one for each cause, with the given entries as its rows. There must be some.
func (in Comparison) Findings(ctx context.Context, entries []*model.Entry) ([]Finding, error) {
	causes, load, err := in.Causes(ctx)
	tree, found := in.Tree, []Finding{}
	for _, c := range causes {
		f := newFinding(Change, in.Lens, c, entries)
		f.Before, f.After = tree.Sides(tree.Matching(func(id model.FunctionID) bool { return id == c.Function }), false)
		subject := f.keepToCause(in.Lens.Collection, load)
		f.Text = fmt.Sprintf("%s %s %s.", subject, either(c.Rose(), "rose", "fell"), f.fromTo(""))
		if in.State.Shares {
			f.Text = fmt.Sprintf("%s went from %s to %s of %s.", subject, roughPercent(flame.Share(f.Before, tree.BaseWhole)), roughPercent(flame.Share(f.After, tree.Whole)), f.Measure)
		}
		f.View = in.State.Select(f.selected())
		found = append(found, f)
	}
	return found, err
}
