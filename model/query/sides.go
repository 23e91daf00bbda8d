package query

import (
	"context"
	"fmt"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/pairing"
	"flamebook/model/view"
)

// sides are the rows behind the flamegraph. In a comparison, each row is one observation.
type sides struct {
	shown *rowSet
	// base and plan are nil outside compare mode.
	base *rowSet
	plan *plan
}

// A plan says how two sides came about, and how they are held against each other.
type plan struct {
	strata []compare.Stratum
	// by and unmatched are as in a pairing.Pairing.
	by        []string
	unmatched int
	perRun    bool
	// narrowed says why the baseline is not all that its choice names.
	narrowed narrowing
	// durations are the usual ones of the baseline and the other side, or 0.
	durations           [2]float64
	sharesRunningTotals bool
}

type narrowing uint8

const (
	wholeBaseline narrowing = iota
	// toNamesakes holds one thread or process against those of its name. There may be none.
	toNamesakes
	// withinGroup holds the two sides of the current group against each other.
	withinGroup
	// toItself is for the first moment of a series, which has nothing before it.
	toItself
	// toOneSide is for a process that only one side has.
	toOneSide
)

func (r *rowStages) chooseSides(ctx context.Context, sheet *grid.Sheet, a *Answer) (sides, error) {
	var current *grid.Row
	state := a.State
	if state.Stepping() {
		current = a.Current
	}
	switch {
	case state.Mode == view.Compare:
		return r.compared.get(ctx, comparedInput{sheet, a.selected, a.Lens, a.moments, state.GroupBy, state.Baseline, state.Per, state.PairBy, current})
	case current != nil:
		return sides{shown: r.current.get(currentRowInput{current, a.Lens})}, nil
	case a.showsLatest():
		return sides{shown: r.latest.get(latestInput{a.selected, a.Lens, a.moments, a.redrawn.changes()})}, nil
	}
	return sides{shown: a.working}, nil
}

type comparedInput struct {
	sheet    *grid.Sheet
	table    *grid.Table
	lens     model.Lens
	moments  *moments
	groupBy  []string
	baseline view.Baseline
	per      view.Per
	pairBy   []string
	current  *grid.Row // nil unless stepping
}

func (in comparedInput) compute(context.Context) (sides, error) {
	base, rest, err := in.divide()
	if err != nil {
		return sides{}, &UsageError{fmt.Errorf("baseline: %w", err), func(s *view.State) { s.Mode, s.Baseline = view.Merge, view.Baseline{} }}
	}
	p := &plan{}
	if in.current != nil {
		base, rest, p.narrowed = in.aroundCurrent(base)
	} else if in.isOneSided(base, rest) {
		p.narrowed = toOneSide
	}
	p.perRun = in.isPerRun(base, rest, p.narrowed)
	baseSet, shownSet := in.observations(base, rest, p.perRun)
	p.durations = [2]float64{usualDuration(baseSet), usualDuration(shownSet)}
	p.sharesRunningTotals = sharesRunningTotals(in.table.Layout(), baseSet, shownSet)
	paired, err := pairing.Pair(in.table, in.lens, baseSet.rows, shownSet.rows, in.pairBy)
	if err != nil {
		return sides{}, &UsageError{fmt.Errorf("pair by: %w", err), func(s *view.State) { s.PairBy = nil }}
	}
	p.strata, p.by, p.unmatched = paired.Strata, paired.By, paired.Unmatched
	return sides{shown: shownSet, base: baseSet, plan: p}, nil
}

// divide returns the baseline, and what is held against it outside stepping.
func (in comparedInput) divide() (base, rest []*grid.Row, err error) {
	working := in.table.Working
	switch {
	case in.baseline.Where != "":
		return in.table.Divide(in.baseline.Where)
	case in.baseline.Row != "":
		base, err = in.pinnedRow()
		return base, in.table.Without(working, base), err
	case in.baseline.Moment != "":
		return in.earlierMoments(in.shownMoments()), in.table.Keep(working, in.moments.isLast), nil
	}
	return working, working, nil
}

// pinnedRow finds the baseline's row even if the filter has moved on.
func (in comparedInput) pinnedRow() ([]*grid.Row, error) {
	if index := in.table.Index(in.baseline.Row); index >= 0 {
		return in.table.Rows[index : index+1], nil
	}
	found, err := in.sheet.Select(view.Rows{Entries: []string{in.baseline.Row}, GroupBy: in.groupBy})
	if err != nil {
		return nil, err
	}
	return found.Rows, nil
}

// shownMoments returns, for each series, the position of the moment that is held against an earlier one.
func (in comparedInput) shownMoments() map[*factor.Series]int {
	positions := map[*factor.Series]int{}
	if in.current == nil {
		for series, present := range in.moments.present {
			positions[series] = len(present) - 1
		}
		return positions
	}
	for _, e := range in.current.Entries {
		if position, count := in.moments.place(e); count > 0 {
			series := in.moments.layout.MomentOf(e).Series
			positions[series] = max(positions[series], position)
		}
	}
	return positions
}

func (in comparedInput) earlierMoments(shown map[*factor.Series]int) []*grid.Row {
	return in.table.Keep(in.table.Working, func(e *model.Entry) bool {
		position, _ := in.moments.place(e)
		later := shown[in.moments.layout.MomentOf(e).Series]
		if in.baseline.Moment == view.PreviousMoment {
			return position == later-1
		}
		return position == 0 && later > 0
	})
}

// aroundCurrent returns the two sides while stepping: the current row, and what is like it in the baseline.
func (in comparedInput) aroundCurrent(baseline []*grid.Row) (base, shown []*grid.Row, narrowed narrowing) {
	current := []*grid.Row{in.current}
	others, outside := in.table.Without(baseline, current), in.table.Without(current, baseline)
	switch isLone := in.isLoneProcess(baseline, outside); {
	case isLone && (len(outside) == 0 || len(baseline) == 0):
		return current, nil, toOneSide
	case isLone:
		return nil, current, toOneSide
	case len(baseline) == 0 && in.baseline.Moment != "":
		return current, current, toItself
	case len(others) == 0 && !in.baseline.IsRest() && len(outside) == 0:
		return baseline, current, wholeBaseline
	case in.per == view.PerRow && len(others) > 0:
		return others, current, wholeBaseline
	case len(outside) > 0 && len(outside[0].Entries) < len(in.current.Entries):
		if in.baseline.Moment != "" {
			outside = in.table.Keep(outside, in.moments.isLast)
		}
		return in.table.Without(current, in.table.Without(current, baseline)), outside, withinGroup
	}
	if namesakes, isPart := in.namesakes(others); isPart {
		return namesakes, current, toNamesakes
	}
	return others, current, wholeBaseline
}

// namesakes applies if the current row is one thread or process, and the baseline has other runs.
func (in comparedInput) namesakes(base []*grid.Row) (namesakes []*grid.Row, applies bool) {
	c, current := in.lens.Collection, in.current.Entries[0]
	run, name := c.RunOf(current), factor.Namesake(current)
	if in.current.IsGroup() || in.baseline.Row != "" || in.per == view.PerRun || name == [2]string{} {
		return nil, false
	}
	namesakes = in.table.Keep(base, func(e *model.Entry) bool {
		other := c.RunOf(e)
		applies = applies || other != run && len(run.Entries)+len(other.Entries) > 2
		return other != run && factor.Namesake(e) == name
	})
	return namesakes, applies
}

// isPerRun is true where no run has rows on both sides. Groups of whole runs stay the observations
// that the user made them, and one row that was picked out of its run is held against rows.
func (in comparedInput) isPerRun(base, shown []*grid.Row, narrowed narrowing) bool {
	if in.per != view.AutoPer {
		return in.per == view.PerRun
	}
	c := in.lens.Collection
	if narrowed == toNamesakes || in.baseline.Row != "" && len(base) > 0 && !base[0].IsGroup() && len(c.RunOf(base[0].Entries[0]).Entries) > 1 {
		return false
	}
	rowOf, sideOf, runsAreWhole := map[*model.Run]*grid.Row{}, map[*model.Run]int{}, true
	for side, rows := range [][]*grid.Row{base, shown} {
		for _, row := range rows {
			for _, e := range row.Entries {
				run := c.RunOf(e)
				if rowOf[run] != nil && sideOf[run] != side {
					return narrowed == toItself
				}
				runsAreWhole = runsAreWhole && (rowOf[run] == nil || rowOf[run] == row)
				rowOf[run], sideOf[run] = row, side
			}
		}
	}
	return !runsAreWhole || !in.countsGroups(base, shown)
}

func (in comparedInput) countsGroups(base, shown []*grid.Row) bool {
	return in.table.Grouped && len(base) != 1 && len(shown) != 1
}

// observations are runs, or groups if each side has several, or else whole entries: the parts
// of a split one are not independent.
func (in comparedInput) observations(base, shown []*grid.Row, perRun bool) (baseSet, shownSet *rowSet) {
	switch {
	case perRun:
		base, shown = grid.Runs(in.lens.Collection, base), grid.Runs(in.lens.Collection, shown)
	case !in.countsGroups(base, shown):
		base, shown = grid.Wholes(base), grid.Wholes(shown)
	}
	return newRowSet(in.lens, base), newRowSet(in.lens, shown)
}
