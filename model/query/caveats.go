package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/stats"
)

// Caveats lists what a reader of the answer's figures must know.
func (a *Answer) Caveats() (caveats []string) {
	base, shown := cmp.Or(a.base, &rowSet{}), a.shown
	note := func(n int, one, many, rest string) {
		if n > 0 {
			caveats = append(caveats, Counted(n, one, many)+" "+rest)
		}
	}
	caveats = a.objectsCaveats()
	note(shown.lacking+base.lacking-a.firstSnapshots(shown), "entry has", "entries have", "no "+a.State.Measure+a.whyLacking())
	note(shown.partial+base.partial, "entry was", "entries were", "read only in part")
	note(shown.untimed+base.untimed, "entry has", "entries have", "no timestamps, so the time window does not apply there")
	note(a.strayTicks, "ticked-off key matches", "ticked-off keys match", "no row")
	if shown.isEstimated() || base.isEstimated() {
		caveats = append(caveats, "stacks are estimated from a call graph; only self values are exact")
	}
	if !a.Comparing() {
		return caveats
	}
	for _, caveat := range []string{a.unequalGroups(), a.unequalDurations(), a.runningTotals(), a.unmatched(), a.whyUntested()} {
		if caveat != "" {
			caveats = append(caveats, caveat)
		}
	}
	return caveats
}

// isEstimated goes by the column that importers give to stacks which they made from a call graph.
func (s *rowSet) isEstimated() bool {
	const column = "stacks"
	return len(s.entries) > 0 && slices.Contains(s.lens.Collection.Columns, column) &&
		slices.ContainsFunc(s.entries, func(e *model.Entry) bool { return e.Value(column) == model.TextValue("estimated") })
}

func (a *Answer) whyLacking() string {
	switch {
	case a.PerSecond():
		return ", or no duration to divide it by"
	case a.State.Delta:
		return ", or no earlier run to take from it"
	}
	return ""
}

func (a *Answer) unequalGroups() string {
	base, shown := a.base, a.shown
	if len(base.rows) == 0 || !base.rows[0].IsGroup() || base.having*len(shown.rows) == shown.having*len(base.rows) || a.State.Shares {
		return ""
	}
	return "groups are compared by their sums, and those of the two sides differ in size"
}

func (a *Answer) unequalDurations() string {
	if a.State.Shares || a.PerSecond() {
		return ""
	}
	base, shown := a.plan.durations[0], a.plan.durations[1]
	if base == 0 || shown == 0 || sameDuration(base, shown) {
		return ""
	}
	return fmt.Sprintf("the sides differ in duration, %s against %s; if that is only how long they were recorded, compare per second (--per-second)",
		model.HumanFloat(shown, model.Nanoseconds), model.HumanFloat(base, model.Nanoseconds))
}

// sameDuration allows for a profiler that stops on a tick of its own.
func sameDuration(a, b float64) bool { return max(a, b) <= 1.12*min(a, b) }

// usualDuration returns how long nearly all of a side's runs lasted. It is 0 if they differ or
// do not say, and for a measure that does not grow with time.
func usualDuration(side *rowSet) float64 {
	const nearlyAll = 0.8
	durations := make([]float64, len(side.rows))
	for i, row := range side.rows {
		if e := side.firstHaving(row); side.lens.Nature(e) == model.Flow {
			durations[i] = float64(side.lens.Duration(e))
		}
	}
	if len(durations) == 0 {
		return 0
	}
	median := stats.Median(durations)
	usual := slices.DeleteFunc(durations, func(duration float64) bool { return !sameDuration(duration, median) })
	if float64(len(usual)) < nearlyAll*float64(len(side.rows)) {
		return 0
	}
	return median
}

func (a *Answer) runningTotals() string {
	if !a.plan.sharesRunningTotals || a.plan.narrowed == toItself {
		return ""
	}
	return a.State.Measure + " counts from the program's start, so a later moment always has more; compare each one's increase (--delta)"
}

// sharesRunningTotals reports whether both sides hold running totals of one series.
func sharesRunningTotals(layout *factor.Layout, base, shown *rowSet) bool {
	inBase := map[*factor.Series]bool{}
	for _, e := range base.entries {
		if base.lens.Nature(e) == model.RunningTotal {
			inBase[layout.MomentOf(e).Series] = true
		}
	}
	delete(inBase, nil)
	return len(inBase) > 0 && slices.ContainsFunc(shown.entries, func(e *model.Entry) bool { return inBase[layout.MomentOf(e).Series] })
}

func (a *Answer) unmatched() string {
	one, many := a.nouns(a.shown.rows)
	switch {
	case a.plan.narrowed == toItself:
		return "nothing comes before this in a series"
	case a.plan.narrowed == toOneSide && len(a.shown.rows) == 0:
		return "only the baseline has a process of this name, so all of it is gone"
	case (a.plan.narrowed == toNamesakes || a.plan.narrowed == toOneSide) && len(a.base.rows) == 0:
		return "the baseline has nothing of this name, so all of it is new"
	case a.plan.unmatched > 0 && !a.State.AssumeExact:
		return fmt.Sprintf("%s no partner with the same %s: in the means, and not in the test",
			Counted(a.plan.unmatched, one+" has", many+" have"), strings.Join(a.plan.by, " and "))
	}
	return ""
}

func (a *Answer) whyUntested() string {
	if a.State.AssumeExact || a.needsTest() {
		return ""
	}
	_, many := a.nouns(a.shown.rows)
	return fmt.Sprintf("untested: telling change from noise takes %d %s on each side", compare.FewestRows, many)
}
