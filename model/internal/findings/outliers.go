package findings

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/outlier"
	"flamebook/model/internal/stats"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

// fewestPeers is how many rows it takes to call one an outlier unasked.
const fewestPeers = 4

// An oddity is one cause, and the rows that have it, the oddest first.
type oddity struct {
	cause.Cause
	rows []*observe.Row
	// bySize is set if the rows hold far more than others, whatever their shares.
	bySize bool
}

type oddities []oddity

func (all *oddities) add(c cause.Cause, bySize bool, rows ...*observe.Row) {
	at := slices.IndexFunc(*all, func(known oddity) bool { return known.Function == c.Function && known.Rose() == c.Rose() })
	if at < 0 {
		at, *all = len(*all), append(*all, oddity{Cause: c})
	}
	known := &(*all)[at]
	known.bySize = known.bySize || bySize
	for _, row := range rows {
		if !slices.Contains(known.rows, row) {
			known.rows = append(known.rows, row)
		}
	}
}

func (x *searcher) addOutliers(v *survey) error {
	for _, rows := range repeatsIn(v) {
		if len(rows) < fewestPeers {
			x.checks.lacked(v, "outliers", fmt.Sprint(fewestPeers, " runs, or as many threads or processes of one name"))
			continue
		}
		if err := x.addOutliersAmong(v, rows); err != nil {
			return err
		}
	}
	return nil
}

var numbers = regexp.MustCompile(`\d+`)

// repeatsIn returns the sets of rows that should be alike. Threads and processes need only be if
// their names are, but for numbers. Where some are enough to look at, it leaves out the rest.
func repeatsIn(v *survey) [][]*observe.Row {
	rows := slices.DeleteFunc(slices.Clone(v.rows), func(row *observe.Row) bool { return row.Total == 0 })
	sets := lists.GroupBy(rows, func(row *observe.Row) string {
		if v.perRun {
			return ""
		}
		namesake := factor.Namesake(row.Entries[0])
		return numbers.ReplaceAllString(namesake[0]+"\x00"+namesake[1], "")
	})
	if enough := slices.DeleteFunc(slices.Clone(sets), func(rows []*observe.Row) bool { return len(rows) < fewestPeers }); len(enough) > 0 {
		return enough
	}
	return sets
}

func (x *searcher) addOutliersAmong(v *survey, rows []*observe.Row) error {
	var found oddities
	for _, peers := range x.peersOf(rows) {
		ranking := outlier.Rank(v.Observer, peers)
		if 3*len(ranking.Outliers()) > len(peers) {
			x.checks.lacked(v, "outliers", "rows of which most are alike")
			continue
		}
		x.checks.looked(v, "Outliers in "+theMeasures, wouldShowAsOdd(ranking, either(v.perRun, "run", "row")))
		if err := x.oddShapes(ranking, &found); err != nil {
			return err
		}
		if v.nature != model.Level {
			continue // more of a flow is more load
		}
		if err := x.oddSizes(ranking, peers, &found); err != nil {
			return err
		}
	}
	for _, odd := range found {
		if f := x.outlierFinding(v, odd, rows); showsInValues(f, v.nature) {
			x.add(v, f)
		}
	}
	return nil
}

// wouldShowAsOdd gives two figures, since a function that all rows have must also stand out from their spread.
func wouldShowAsOdd(ranking *outlier.Ranking, row string) string {
	const typical = 0.1
	alone, shared := ranking.Smallest(0), ranking.Smallest(typical)
	if alone > 1 {
		return "noise would hide them"
	}
	text := fmt.Sprintf("a function that others lack would show from about %s of a %s", roughPercent(alone), row)
	if shared > 1 {
		return text
	}
	return fmt.Sprintf("%s, and one that has %s in others from %s", text, roughPercent(typical), roughPercent(shared))
}

// showsInValues is false of a function that is as large as anywhere, and only odd because the
// rest of its row is not. In a level it must be large beside a usual row, too.
func showsInValues(f Finding, nature model.Nature) bool {
	const factor, smallestPart = 1.25, 0.05
	more, less := f.After > factor*f.Before, f.Before > factor*f.After
	if nature == model.Level {
		return f.effect >= smallestPart && (f.cause.Rose() && more || !f.cause.Rose() && less)
	}
	return more || less || nature == model.RunningTotal
}

// peersOf holds each version's rows against each other, if each has enough.
func (x *searcher) peersOf(rows []*observe.Row) [][]*observe.Row {
	_, byVersion := x.byVersion(rows)
	versioned := 0
	for _, peers := range byVersion {
		if len(peers) >= fewestPeers {
			versioned += len(peers)
		}
	}
	if versioned < len(rows) {
		return [][]*observe.Row{rows}
	}
	return byVersion
}

// mostSearched bounds the rows whose stacks are searched for causes. Other outliers can still have those causes.
const mostSearched = 30

func (x *searcher) oddShapes(ranking *outlier.Ranking, found *oddities) error {
	outliers, explained := ranking.Outliers(), map[*observe.Row]bool{}
	searched := 0
	for _, score := range outliers {
		if searched == mostSearched || searched > mostSearched/3 && explained[score.Row] {
			continue
		}
		searched++
		causes, err := ranking.Causes(x.ctx, score)
		if err != nil {
			return err
		}
		for _, c := range causes {
			found.add(c, false, score.Row)
			for _, other := range outliers {
				// A fall in another row may only be something else crowding it out.
				if c.Rose() && ranking.Shows(other, c) {
					found.add(c, false, other.Row)
					explained[other.Row] = true
				}
			}
		}
	}
	return nil
}

// oddSizes finds the rows that hold several times as much as is usual. A function that is most of
// every row can grow tenfold, and hardly move its share.
func (x *searcher) oddSizes(ranking *outlier.Ranking, peers []*observe.Row, found *oddities) error {
	const leastSpread, leastFactor = 0.1, 3
	median := medianOf(peers, totalOf)
	distance := func(row *observe.Row) float64 { return math.Abs(math.Log(row.Total / median)) }
	spread := max(leastSpread, stats.MADToDeviation*medianOf(peers, distance))
	isLarge := func(before, after, period float64) bool {
		return after >= leastFactor*before && after-before >= max(median/2, outlier.Threshold*math.Sqrt(after*period))
	}
	searched := 0
	for _, row := range peers {
		if !isLarge(median, row.Total, row.Period) || distance(row) < outlier.Threshold*spread || searched == mostSearched {
			continue
		}
		searched++
		tree, err := ranking.Against(x.ctx, row)
		if err != nil {
			return err
		}
		causes, err := cause.Search{
			Collection: x.collection, Load: 1, Most: 3,
			Suspect: func(_ model.FunctionID, rose bool) bool { return rose },
			Enough:  func(before, after float64) bool { return isLarge(before, after, row.Period) },
		}.In(x.ctx, tree)
		if err != nil {
			return err
		}
		for _, c := range causes {
			found.add(c, true, row)
		}
	}
	return nil
}

func (x *searcher) outlierFinding(v *survey, odd oddity, all []*observe.Row) Finding {
	isOdd := map[*observe.Row]bool{}
	for _, row := range odd.rows {
		isOdd[row] = true
	}
	others := slices.DeleteFunc(slices.Clone(all), func(row *observe.Row) bool { return isOdd[row] })
	value := v.valuesOf(odd.Function)
	share := func(row *observe.Row) float64 { return value(row) / row.Total }

	f := newFinding(Outlier, v.Lens, odd.Cause, observe.EntriesOf(odd.rows))
	f.Before, f.After = medianOf(others, value), meanOf(odd.rows, value)
	typical, own := medianOf(others, share), meanOf(odd.rows, share)
	who, several := x.nameOutliers(odd.rows, all)
	f.subject, f.effect = who, math.Abs(odd.After-odd.Before)/max(meanOf(odd.rows, totalOf), medianOf(others, totalOf))
	shown := func(row *observe.Row) float64 { return 100 * share(row) }
	f.Chart.Unit = model.Percent
	f.Text = fmt.Sprintf("%s %s %s of %s %s in %s; typical is %s.", who, either(several, "have", "has"), roughPercent(own),
		either(several, "their", "its"), f.noun(), f.Function, roughPercent(typical))
	if odd.bySize {
		shown, f.Chart.Unit = value, f.Unit
		f.Text = fmt.Sprintf("%s %s %s in %s; typical is %s.", who, either(several, "have", "has"), f.quantity(f.After),
			f.Function, amount(f.Before, f.Unit))
	}
	charted := slices.Concat(lists.Spread(odd.rows, mostBars/3), lists.Spread(others, mostBars*2/3))
	slices.SortFunc(charted, func(a, b *observe.Row) int { return model.CompareNatural(a.Entries[0].Key, b.Entries[0].Key) })
	for _, row := range charted {
		f.Chart.Bars = append(f.Chart.Bars, Bar{shown(row), isOdd[row]})
	}
	f.Chart.Left = words.Count(len(all)) + either(v.perRun, " runs", " rows")
	f.View = x.outlierView(v, f, odd)
	return f
}

// nameOutliers names the hosts if most of their rows are odd, and otherwise the rows.
func (x *searcher) nameOutliers(odd, all []*observe.Row) (who string, several bool) {
	hostOf := func(row *observe.Row) string { return x.layout.Host.Of(x.runOf(row)) }
	hosts, theirs := distinct(odd, hostOf), 0
	for _, row := range all {
		if _, found := slices.BinarySearchFunc(hosts, hostOf(row), model.CompareNatural); found {
			theirs++
		}
	}
	if hosts[0] != "" && 2*len(odd) > theirs {
		return someOf(hosts, len(distinct(all, hostOf)), "host", "hosts"), len(hosts) > 1
	}
	return someOf(distinct(odd, x.labelOf), len(all), "row", "rows"), len(odd) > 1
}

// outlierView steps to the oddest row. What a row lacks can only be shown against the rest.
func (x *searcher) outlierView(v *survey, f Finding, odd oddity) view.State {
	state, entries := x.view(v, f), odd.rows[0].Entries
	state.Mode, state.Current = view.Step, entries[0].Key
	stacks, most := v.Filter.Holding(odd.Function), 0.0
	for _, e := range entries {
		if weight := v.Lens.Part(e, stacks).Weight; weight > most {
			state.Current, most = e.Key, weight
		}
	}
	if !odd.Rose() {
		state.Mode, state.Shares = view.Compare, true
	}
	return state
}
