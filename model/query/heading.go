package query

import (
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/words"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// RootTitle gives the total of the answer's tree, and says what it is of.
func (a *Answer) RootTitle(tree *flame.Tree) string {
	root, unit := tree.Root(), a.Lens.Unit()
	total := tree.Amount(root.Total).Human(unit)
	if a.PerSecond() {
		total += " per second"
	}
	if a.base != nil {
		base, shown := tree.Sides(root, false)
		total = fmt.Sprintf("%s, was %s (%s)", total, tree.BaseAmount(root.BaseTotal).Human(unit), paint.Growth(base, shown))
	} else if a.Filter.Kept() != nil {
		total += " (" + paint.Percent(tree.Kept, tree.Whole) + " of all)"
	}
	title := fmt.Sprintf("%s %s  ·  %s", a.State.Measure, total, a.Heading())
	if a.shown.isEstimated() || a.base != nil && a.base.isEstimated() {
		title += "  ·  stacks estimated"
	}
	return title
}

// Heading says what the flamegraph is of.
func (a *Answer) Heading() string { return a.objectsHeading(a.rowsHeading()) }

func (a *Answer) rowsHeading() string {
	switch {
	case a.base != nil:
		return a.comparedHeading()
	case a.State.Stepping() && a.Current != nil:
		return a.Current.Label
	case a.showsLatest():
		return fmt.Sprintf("%s, the %s of %s moments", a.latestHeading(), a.moments.lastWord(), words.Count(a.moments.mostSummed))
	case a.results.meanMoment != nil:
		mean, _ := a.results.meanMoment.get(a.ctx) // it fails only if the answer is no longer wanted
		return fmt.Sprintf("%s, added up over %s moments; mean %s at a time", a.mergedHeading(), words.Count(a.moments.mostSummed), model.HumanFloat(mean, a.Lens.Unit()))
	}
	return a.mergedHeading()
}

// latestHeading names the run where all rows are parts of one, since its place in the order may be a guess.
func (a *Answer) latestHeading() string {
	c, entries := a.Lens.Collection, a.shown.entries
	if len(a.shown.rows) < 2 || slices.ContainsFunc(entries, func(e *model.Entry) bool { return c.RunOf(e) != c.RunOf(entries[0]) }) {
		return a.mergedHeading()
	}
	return a.mergedHeading() + " of " + c.RunOf(entries[0]).Label
}

func (a *Answer) mergedHeading() string {
	switch {
	case len(a.shown.rows) == 1:
		return a.shown.rows[0].Label
	case a.State.Mean:
		return "mean of " + a.counted(a.shown.rows)
	}
	return "sum of " + a.counted(a.shown.rows)
}

// nouns returns what the rows of a side are called.
func (a *Answer) nouns(rows []*grid.Row) (one, many string) {
	switch {
	case a.plan != nil && a.plan.perRun:
		return "run", "runs"
	case len(rows) > 0 && rows[0].IsGroup():
		return "group", "groups"
	}
	return "entry", "entries"
}

func (a *Answer) counted(rows []*grid.Row) string {
	one, many := a.nouns(rows)
	return Counted(len(rows), one, many)
}

func (a *Answer) comparedHeading() string {
	base, shown := a.base.rows, a.shown.rows
	heading := "mean of " + a.counted(shown)
	switch len(shown) {
	case 0:
		heading = "nothing"
	case 1:
		heading = shown[0].Label
	}
	switch {
	case len(base) == 0:
		heading += " against nothing"
	case len(base) == 1:
		heading += " against " + base[0].Label
	case a.plan.narrowed == toNamesakes:
		heading += " against the mean of " + words.Count(len(base)) + " namesakes"
	case a.State.Baseline.IsRest():
		heading += " against the mean of the other " + a.counted(base)
	case len(shown) == 1:
		heading += " against the mean of " + a.counted(base)
	default:
		heading += " against " + words.Count(len(base))
	}
	if len(a.plan.by) > 0 {
		heading += ", paired by " + strings.Join(a.plan.by, " and ")
	}
	if a.State.AssumeExact {
		heading += ", taken as exact"
	}
	if a.State.Stepping() && a.Current != nil && len(shown) > 1 {
		heading = a.Current.Label + ": " + heading
	}
	if len(base) > 1 && !a.State.Baseline.IsRest() {
		heading += "  ·  baseline " + BaselineTitle(a.Table, a.State.Baseline)
	}
	return heading
}

// BaselineTitle names a baseline, with columns under the headings that a table shows.
func BaselineTitle(table *grid.Table, baseline view.Baseline) string {
	switch {
	case baseline.Where != "":
		return inWords(table.Titled(baseline.Where))
	case baseline.Row != "":
		return baseline.Row
	case baseline.Moment != "":
		return "the " + string(baseline.Moment) + " moment"
	}
	return "the rest"
}
