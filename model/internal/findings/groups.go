package findings

import (
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/cluster"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/words"
)

// addGroups tells of a kind's roles, if the working set has several.
func (x *searcher) addGroups(kind *cluster.Kind, scopes []scope) {
	scopes = slices.DeleteFunc(slices.Clone(scopes), func(in scope) bool { return in.group == nil && len(kind.Groups) > 0 })
	if kind.Inherited || len(scopes) == 0 || x.roles.Observed(scopes[0].entries[0]) == nil {
		return
	}
	v := &survey{scope: scope{kind: kind}, measure: x.collection.Measures[kind.Measure].Name}
	v.Observer = observe.Observer{Lens: x.Lens.With(kind.Measure), Filter: x.Filter}
	var parts []string
	for _, in := range scopes {
		v.entries = append(v.entries, in.entries...)
		parts = append(parts, x.describeGroup(in))
	}
	if len(v.byNature(v.Lens)) > 1 {
		x.checks.add("", v.measure, "No groups could be looked for in "+theMeasures+": some rows are snapshots, and others cover a time.", "")
		return
	}
	x.checks.add("", v.measure, "Groups by "+theMeasures, "a role would show from 15 % of a row")
	// The largest group is the usual one, so the finding is about the next that has a mark.
	marked := slices.Concat(scopes[1:], scopes[:1])
	marked = slices.DeleteFunc(marked, func(in scope) bool { return in.group == nil || in.group.Mark.Function == 0 })
	// Rows that are nearly all alone are just different.
	if len(scopes) < 2 || len(marked) == 0 || 2*len(scopes) > len(v.entries)+1 {
		return
	}
	const mostListed = 4
	if len(parts) > mostListed {
		parts = append(parts[:mostListed-1], words.Counted(len(parts)-mostListed+1, "more group", "more groups"))
	}
	group := marked[0].group
	f := newFinding(Groups, v.Lens, group.Mark, marked[0].entries)
	f.Text = fmt.Sprintf("The %s rows fall into %d groups: %s.", kind.Name, len(scopes), words.Listed(parts))
	f.subject, f.effect = "", group.Share-group.Elsewhere
	var inside, outside []*observe.Row
	for _, e := range v.entries {
		if x.roles.Of(e) == group {
			inside = append(inside, x.roles.Observed(e))
		} else {
			outside = append(outside, x.roles.Observed(e))
		}
	}
	value := v.valuesOf(group.Mark.Function)
	f.Before, f.After = meanOf(outside, value), meanOf(inside, value)
	f.Chart = twoSided(outside, inside, func(row *observe.Row) float64 { return 100 * row.Share(group.Mark.Function) })
	f.Chart.Unit, f.Chart.Left, f.Chart.Right = model.Percent, "others", group.Name
	f.View = x.view(v, f)
	f.View.Cluster, f.View.GroupBy = true, []string{x.Table.ClusterName()}
	x.findings = append(x.findings, f)
}

func (x *searcher) describeGroup(in scope) string {
	switch {
	case in.group == nil:
		return ""
	case in.group.Mark.Function == 0:
		return words.Counted(len(in.entries), "other", "others")
	}
	return fmt.Sprintf("%s with %s in %s", words.Count(len(in.entries)), roughPercent(in.group.Share), in.group.Name)
}

// mostBars is how many a small chart has room for.
const mostBars = 60

// twoSided has the bars of one side, and then the marked ones of the other.
func twoSided(plain, marked []*observe.Row, value func(*observe.Row) float64) Chart {
	chart := Chart{Moment: -1}
	for side, rows := range [][]*observe.Row{plain, marked} {
		for _, row := range lists.Spread(rows, mostBars/2) {
			chart.Bars = append(chart.Bars, Bar{value(row), side == 1})
		}
	}
	return chart
}
