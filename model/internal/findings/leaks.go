package findings

import (
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/lineage"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/trend"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

// fewestSnapshots tell growth that goes on from growth that happened once.
const fewestSnapshots = 3

// isOfObjects is true of heap snapshots, in a measure whose frames are classes.
func (v *survey) isOfObjects() bool {
	return (v.measure == heap.SizeMeasure || v.measure == heap.ObjectsMeasure) && v.rows[0].Entries[0].Heap != nil
}

// addLeaks looks for classes that grow in every one of some heap snapshots. Their figures are
// exact, so it takes no statistics and no long series.
func (x *searcher) addLeaks(v *survey) error {
	if !v.isOfObjects() {
		return nil
	}
	all := x.snapshotSeries(observe.EntriesOf(v.rows))
	if len(all) == 0 {
		x.checks.lacked(v, "classes that grow", fmt.Sprint(fewestSnapshots, " snapshots of one process"))
		return nil
	}
	x.checks.looked(v, "Classes that grow in "+theMeasures, fmt.Sprintf("with %s, a class would show if it grew with each snapshot, by %s in all, and had not slowed to half its pace",
		words.Counted(len(all), "series", "series"), model.HumanFloat(leastLeak(x.totalSize(all[0][len(all[0])-1])), model.Bytes)))
	for _, series := range all {
		g := x.growthOf(series)
		for _, leak := range g.leaks() {
			if f, isLeak := x.leakFinding(v, g, leak, len(all) > 1); isLeak {
				x.add(v, f)
			}
		}
		if err := x.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// snapshotSeries goes by ids where they last, and else by names and times.
func (x *searcher) snapshotSeries(entries []*model.Entry) (all [][]*model.Entry) {
	entries = slices.DeleteFunc(entries, func(e *model.Entry) bool { return e.Heap == nil })
	all = lineage.Processes(x.collection, entries)
	for _, series := range x.layout.Series() {
		var members []*model.Entry
		for _, e := range entries {
			if series.Ordered && x.layout.MomentOf(e).Series == series && e.Heap.Census().Newest() == 0 {
				members = append(members, e)
			}
		}
		slices.SortStableFunc(members, func(a, b *model.Entry) int { return x.layout.MomentOf(a).Index - x.layout.MomentOf(b).Index })
		// The processes of one dump are no moments.
		if len(lists.GroupBy(members, x.collection.RunOf)) == len(members) {
			all = append(all, members)
		}
	}
	return slices.DeleteFunc(all, func(series []*model.Entry) bool { return len(series) < fewestSnapshots })
}

// leakFinding reports false for what turns out to be a cache that has reached its bound.
func (x *searcher) leakFinding(v *survey, g *growth, leak model.PathID, amongOthers bool) (Finding, bool) {
	first, last := g.series[0], g.series[len(g.series)-1]
	chain := g.chainTo(leak)
	function := chain[len(chain)-1]
	f := newFinding(Trend, v.Lens, cause.Cause{Function: function, Tested: function, Chain: chain}, g.series)
	counts, grewInNumber := g.own[leak].objects, g.growsInNumber(leak)
	verdict, areKept := leakOrCache, false
	if last.Heap.Census().Newest() > 0 && grewInNumber {
		own := last.Heap.Census()
		gone := objectsAlong(g.series[len(g.series)-2].Heap.Census().GoneBy(own), f.Chain)
		if isEvicting(counts, gone) {
			return f, false
		}
		survivors := objectsAlong(own.MadeBetween(first.Heap.Census(), g.series[1].Heap.Census()), f.Chain)
		verdict, areKept = judgeSurvivors(survivors, counts[1]-counts[0])
	}
	values := g.total[leak].sizes
	if v.measure == heap.ObjectsMeasure {
		values = g.total[leak].objects
	}
	f.Shape, f.Before, f.After, f.isExact = trend.Ramp, float64(values[0]), float64(values[len(values)-1]), true
	f.effect = (f.After - f.Before) / v.Lens.Part(last, nil).Weight
	f.Since = x.layout.Time(x.collection.RunOf(g.series[1])).UTC()

	figures := f.fromTo("")
	if grewInNumber && v.measure == heap.SizeMeasure {
		figures = fmt.Sprintf("from %s to %s objects, which retain %s", words.Count(counts[0]), words.Count(counts[len(counts)-1]), model.HumanFloat(f.After, f.Unit))
	}
	f.Text = fmt.Sprintf("%s%s grew with each of %d snapshots%s, %s. %s",
		f.Function, holderOf(f.Chain), len(g.series), either(amongOthers, " up to "+last.Label, ""), figures, verdict)

	line := Line{Marked: true}
	for i, value := range values {
		line.Places, line.Values = append(line.Places, float64(i)/float64(len(values)-1)), append(line.Values, float64(value))
	}
	f.Chart.Lines, f.Chart.Unit, f.Chart.Left, f.Chart.Right = []Line{line}, f.Unit, "first", "last"
	f.View = x.leakView(v, f, g, areKept, amongOthers)
	return f, true
}

const leakOrCache = "That is a leak, or a cache that is not full yet."

// judgeSurvivors holds a frame's survivors against the objects that it gained between the first two snapshots.
// A class whose objects die again can still grow, as ever larger batches do.
func judgeSurvivors(survivors, gained int64) (verdict string, areKept bool) {
	alive := " made between the first two " + either(survivors > 1, "are", "is") + " still alive"
	if 2*survivors >= gained {
		return words.Count(survivors) + alive + ". " + leakOrCache, true
	}
	return "But " + either(survivors == 0, "none", "only "+words.Count(survivors)) + alive + ": the work at hand has grown, or data that grows is copied.", false
}

// isEvicting is true of a class that has begun to lose objects, and grows more slowly for it.
func isEvicting(counts []int64, gone int64) bool {
	last := len(counts) - 1
	rise, riseBefore := float64(counts[last]-counts[last-1]), float64(counts[last-1]-counts[0])/float64(last-1)
	return float64(gone) > 0.1*rise && rise < 0.9*riseBefore
}

func objectsAlong(selection *heap.Selection, classes []string) (count int64) {
	marked, _ := selection.Along(classes)
	for i, branch := range selection.Branches {
		if marked[i] {
			count += branch.Objects
		}
	}
	return count
}

// holderOf names the end of a chain's holders, from the last that is the program's own.
func holderOf(chain []string) string {
	const most = 4
	holders := chain[:len(chain)-1]
	if len(holders) == 0 {
		return ""
	}
	from := max(0, len(holders)-most)
	for i, class := range holders {
		if isOwnClass(class) {
			from = i
		}
	}
	holders = holders[from:]
	if len(holders) > most {
		holders = slices.Concat(holders[:most-1], []string{"…"}, holders[len(holders)-1:])
	}
	return ", held by " + strings.Join(holders, " › ") + ","
}

func (x *searcher) leakView(v *survey, f Finding, g *growth, hasSurvivors, amongOthers bool) view.State {
	state := x.view(v, f)
	state.Selected = view.Path{}
	for _, class := range f.Chain {
		state.Selected.Functions = append(state.Selected.Functions, view.Function{Name: class})
	}
	if amongOthers || len(g.series) < len(v.rows) {
		state.Entries = f.Rows
	}
	if hasSurvivors {
		return state.SetObjects(view.Survivors)
	}
	state.Current = g.series[len(g.series)-1].Key
	return state.CompareWith(view.Baseline{Row: g.series[0].Key, OneByOne: true})
}

// isAboutLeak reports whether a trend that was found by statistics says again what a leak says exactly.
func (f Finding) isAboutLeak(leak Finding) bool {
	related := slices.Contains(leak.Chain, f.Function) || slices.Contains(f.Chain, leak.Function)
	return leak.isExact && !f.isExact && f.Before < f.After && related && f.sharesRowsWith(leak)
}
