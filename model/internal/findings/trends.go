package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/trend"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

func (x *searcher) addTrends(v *survey) error {
	all := x.seriesOf(v)
	if len(all) == 0 {
		x.checks.lacked(v, either(v.isOfObjects(), "steps or falls", "trends"), fmt.Sprint(trend.FewestMoments, " runs of one target, in a known order"))
		return nil
	}
	found, err := trend.Finder{Observer: v.Observer, Level: v.nature == model.Level, Rate: x.rate}.Find(x.ctx, all)
	if err != nil {
		return err
	}
	x.checks.looked(v, "Trends in "+theMeasures, "with "+words.Counted(len(all), "series", "series")+", "+wouldShowInSeries(found.Smallest, found.SmallestInAll))
	if slices.ContainsFunc(all, func(s *trend.Series) bool { return s.MovedTogether }) {
		x.checks.add(v.kind.Name, v.measure, "All functions rose or fell together over time in "+theMeasures+". That was taken for load.", "")
	}
	for _, t := range found.Trends {
		x.add(v, x.trendFinding(v, t, all))
	}
	return nil
}

// seriesOf returns those that are long enough. A level starts anew with each restart of its process.
func (x *searcher) seriesOf(v *survey) (all []*trend.Series) {
	if !v.perRun || v.nature == model.RunningTotal {
		return nil
	}
	momentOf := func(row *observe.Row) factor.Moment { return x.layout.MomentOf(row.Entries[0]) }
	inSeries := slices.DeleteFunc(slices.Clone(v.rows), func(row *observe.Row) bool {
		series := momentOf(row).Series
		return series == nil || !series.Ordered || row.Total == 0 && v.nature == model.Flow
	})
	for _, rows := range lists.GroupBy(inSeries, func(row *observe.Row) *factor.Series { return momentOf(row).Series }) {
		slices.SortFunc(rows, func(a, b *observe.Row) int { return momentOf(a).Index - momentOf(b).Index })
		for _, life := range x.livesOf(v, rows) {
			if len(life) >= trend.FewestMoments {
				all = append(all, &trend.Series{Rows: life, Times: x.timesOf(life)})
			}
		}
	}
	return all
}

func (x *searcher) livesOf(v *survey, rows []*observe.Row) (lives [][]*observe.Row) {
	start := 0
	for i := 1; i < len(rows) && v.nature == model.Level; i++ {
		if rows[i].Total < rows[i-1].Total && x.collection.Restarted(rows[i].Entries[0], rows[i-1].Entries[0]) {
			lives, start = append(lives, rows[start:i]), i
		}
	}
	return append(lives, rows[start:])
}

func (x *searcher) timeOf(row *observe.Row) time.Time { return x.layout.Time(x.runOf(row)) }

func (x *searcher) isTimed(rows []*observe.Row) bool {
	return !slices.ContainsFunc(rows, func(row *observe.Row) bool { return x.timeOf(row).IsZero() }) && x.timeOf(rows[0]).Before(x.timeOf(rows[len(rows)-1]))
}

func (x *searcher) timesOf(rows []*observe.Row) []float64 {
	times, timed := make([]float64, len(rows)), x.isTimed(rows)
	for i, row := range rows {
		times[i] = float64(x.layout.MomentOf(row.Entries[0]).Index)
		if timed {
			times[i] = float64(x.timeOf(row).UnixMicro()) / 1e6
		}
	}
	return times
}

func (x *searcher) trendFinding(v *survey, t trend.Trend, all []*trend.Series) Finding {
	var showing []*observe.Row
	for _, member := range t.Members {
		showing = append(showing, member.Rows[member.Since():]...)
	}
	f, value, first := newFinding(Trend, v.Lens, t.Cause, observe.EntriesOf(showing)), v.valuesOf(t.Function), t.Members[0]
	var total float64
	for _, member := range t.Members {
		f.Before += meanOf(member.Rows[:member.From+1], value) / float64(len(t.Members))
		f.After += meanOf(member.Rows[member.To:], value) / float64(len(t.Members))
		total += max(meanOf(member.Rows[:member.From+1], totalOf), meanOf(member.Rows[member.To:], totalOf)) / float64(len(t.Members))
	}
	f.Shape, f.effect = t.Shape, math.Abs(f.After-f.Before)/total
	// What filled and stopped is no fault, and neither is work that was only done at the start.
	f.harmless = t.Shape == trend.Levelled && v.nature == model.Level || !t.Rose() && first.To <= len(first.Rows)/4
	when := func(moment int) string {
		label := x.runOf(first.Rows[moment]).Label
		return label[len(placeOf(label)):]
	}
	if x.isTimed(first.Rows) {
		clock := clockOf(x.timeOf(first.Rows[0]), x.timeOf(first.Rows[len(first.Rows)-1]), len(first.Rows))
		when = func(moment int) string { return clock(x.timeOf(first.Rows[moment])) }
		f.Since = x.timeOf(first.Rows[first.Since()]).UTC()
	}
	where, figures := x.whereOf(t, all), f.fromTo(v.each())
	switch t.Shape {
	case trend.Ramp:
		f.Text = fmt.Sprintf("%s has been %s%s since %s, %s.", f.Function, either(t.Rose(), "rising", "falling"), where, when(first.Since()), figures)
	case trend.Levelled:
		f.Text = fmt.Sprintf("%s %s%s %s, and levelled off at %s.", f.Function, either(t.Rose(), "rose", "fell"), where, figures, when(first.To))
	default:
		f.Text = fmt.Sprintf("%s stepped %s%s %s %s, %s.", f.Function, either(t.Rose(), "up", "down"), where,
			either(t.Staggered, "in turn, first at", "at"), when(first.Since()), figures)
	}
	f.Chart = trendChart(t, all, value)
	f.Chart.Unit, f.Chart.Left, f.Chart.Right = f.Unit, when(0), when(len(first.Rows)-1)
	f.View = x.trendView(v, f, t, all)
	return f
}

// placeOf returns the folder of a run's label, or its file if that has several runs, with the mark that ends it.
func placeOf(label string) string {
	if file, _, several := strings.Cut(label, " · "); several {
		return file + " · "
	}
	return label[:strings.LastIndexByte(label, '/')+1]
}

// nameOf is a series' host, or else its place.
func (x *searcher) nameOf(s *trend.Series) string {
	label := x.runOf(s.Rows[0]).Label
	return cmp.Or(x.targetOf(s.Rows[0].Entries[0]), strings.TrimRight(placeOf(label), "/ ·"), label)
}

func (x *searcher) namesOf(all []*trend.Series) (names []string) {
	for _, s := range all {
		names = append(names, x.nameOf(s))
	}
	slices.SortFunc(names, model.CompareNatural)
	return slices.Compact(names)
}

func seriesIn(t trend.Trend) (members []*trend.Series) {
	for _, member := range t.Members {
		members = append(members, member.Series)
	}
	return members
}

func (x *searcher) whereOf(t trend.Trend, all []*trend.Series) string {
	names := x.namesOf(all)
	switch {
	case len(names) == 1 && len(x.targets) == 0:
		return ""
	case slices.Equal(x.targets, []*grid.Column{x.Table.Host()}):
		return " on " + someOf(x.namesOf(seriesIn(t)), len(names), "host", "hosts")
	}
	return " in " + someOf(x.namesOf(seriesIn(t)), len(names), "series", "series")
}

// trendChart has some of the series with the trend, and some without, over the time of the first.
func trendChart(t trend.Trend, all []*trend.Series, value func(*observe.Row) float64) Chart {
	const mostLines, mostPoints = 4, 120
	first, members := t.Members[0], seriesIn(t)
	place := func(time float64) float64 {
		return (time - first.Times[0]) / (first.Times[len(first.Times)-1] - first.Times[0])
	}
	chart := Chart{Moment: place(first.Times[first.Since()])}
	others := slices.DeleteFunc(slices.Clone(all), func(s *trend.Series) bool { return slices.Contains(members, s) })
	for side, list := range [][]*trend.Series{others, members} {
		for _, s := range lists.Spread(list, mostLines) {
			line, times := Line{Marked: side == 1}, lists.Spread(s.Times, mostPoints)
			for i, row := range lists.Spread(s.Rows, mostPoints) {
				if at := place(times[i]); at > -0.05 && at < 1.05 {
					line.Places, line.Values = append(line.Places, min(1, max(0, at))), append(line.Values, value(row))
				}
			}
			chart.Lines = append(chart.Lines, line)
		}
	}
	return chart
}

// trendView compares the series that have the trend with what they were before it.
func (x *searcher) trendView(v *survey, f Finding, t trend.Trend, all []*trend.Series) view.State {
	const mostTerms = 6
	state, members := x.view(v, f), seriesIn(t)
	switch names := x.namesOf(members); {
	case len(members) == len(all):
	case len(x.targets) == 1 && len(names) <= mostTerms:
		var terms []string
		for _, s := range members {
			terms = append(terms, grid.Term(x.targets[0].Title(), "=", x.Table.CellOf(x.targets[0], s.Rows[0].Entries[0])))
		}
		slices.Sort(terms)
		terms = slices.Compact(terms)
		state.Where = grid.And(state.Where, either(len(terms) > 1, "("+strings.Join(terms, " or ")+")", terms[0]))
	default:
		state.Entries = nil
		for _, s := range members {
			for _, e := range observe.EntriesOf(s.Rows) {
				state.Entries = append(state.Entries, e.Key)
			}
		}
	}
	first := t.Members[0]
	if f.Since.IsZero() || first.Since() == 0 {
		return state.CompareWith(view.Baseline{Moment: view.FirstMoment})
	}
	// Hosts are not profiled in the same second, so the edge lies between two rounds.
	before := x.timeOf(first.Rows[first.From])
	gap := f.Since.Sub(before)
	if v.nature == model.Level && t.Shape != trend.Step {
		// Against the very first run, a cache that filled long ago would outshine the leak. The end
		// stays open for the runs that a recording still adds.
		state.Stretch = view.Stretch{From: before.Add(-gap / 2).UTC().Format(time.RFC3339)}
		return state.CompareWith(view.Baseline{Moment: view.FirstMoment})
	}
	edge := f.Since.Add(-gap / 2)
	if gap >= 4*time.Second {
		edge = edge.Truncate(time.Second)
	}
	return state.CompareWith(view.Baseline{Where: grid.Term(model.TimeColumn, "<", model.TimeValue(edge))})
}
