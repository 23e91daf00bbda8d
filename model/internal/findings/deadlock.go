package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/code"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

// The columns in which a Java thread dump tells of a deadlock.
const (
	deadlockedColumn = "deadlocked"
	lockOwnerColumn  = "lock_owner"
)

// deadlock repeats what the JVM found, if anything. No test could: its threads stand as still as idle ones.
func (x *searcher) deadlock() []Finding {
	yes := model.TextValue("true")
	stuck := slices.DeleteFunc(slices.Clone(grid.Entries(x.Table.Working)), func(e *model.Entry) bool {
		return e.Value(deadlockedColumn) != yes || x.Lens.Measure != model.NoMeasure && !e.Has(x.Lens.Measure)
	})
	if len(stuck) == 0 || x.OnlyTrends {
		return nil
	}
	dumps, lens := lists.GroupBy(stuck, x.collection.RunOf), x.Lens.With(stuck[0].Default)
	cycle := cycleOf(dumps[len(dumps)-1])
	var waits []string
	var first model.FunctionID
	for _, e := range cycle {
		function := waitingIn(lens, e)
		if function == 0 {
			continue
		}
		first = cmp.Or(first, function)
		waits = append(waits, fmt.Sprintf("%s waits in %s for %s", e.Value(model.ThreadColumn), x.collection.Name(function), e.Value(lockOwnerColumn)))
	}
	if first == 0 {
		return nil
	}
	const mostListed = 4
	if len(waits) > mostListed {
		waits = append(waits[:mostListed-1], fmt.Sprint(len(waits)-mostListed+1, " more wait for each other"))
	}
	f := newFinding(Outlier, lens, cause.Cause{Function: first, Tested: first, Chain: []model.FunctionID{first}}, stuck)
	f.Text = fmt.Sprintf("The JVM reports a deadlock%s: %s.", either(len(dumps) > 1, " in "+words.Counted(len(dumps), "dump", "dumps"), ""), strings.Join(waits, "; "))
	f.After, f.Chart.Unit = float64(len(cycle)), f.Unit
	for _, dump := range dumps[max(0, len(dumps)-mostBars):] {
		f.Chart.Bars = append(f.Chart.Bars, Bar{float64(len(cycleOf(dump))), true})
	}
	f.Chart.Left = "threads in it"
	f.View = view.State{Rows: x.State.Rows, Measure: f.Measure, Selected: f.selected()}
	f.View.Where = grid.And(f.View.Where, grid.Term(deadlockedColumn, "=", yes))
	return []Finding{f}
}

// cycleOf leaves out the threads that the JVM lists only because they wait for one of the cycle.
func cycleOf(threads []*model.Entry) []*model.Entry {
	cycle := slices.DeleteFunc(slices.Clone(threads), func(e *model.Entry) bool {
		return !slices.ContainsFunc(threads, func(waiter *model.Entry) bool { return waiter.Value(lockOwnerColumn) == e.Value(model.ThreadColumn) })
	})
	if len(cycle) == 0 {
		return threads // a filter has taken the others
	}
	return cycle
}

// waitingIn returns a thread's innermost function of the program's own, or else its innermost.
func waitingIn(lens model.Lens, thread *model.Entry) (function model.FunctionID) {
	c := lens.Collection
	lens.Each(thread, 1, func(stack model.StackID, _ model.LabelsID, _ int64) {
		path := c.PathOf(stack)
		_, function = c.Path(path)
		for path != 0 {
			callers, inner := c.Path(path)
			if code.OriginOf(c.Function(inner)) == code.Own {
				function = inner
				return
			}
			path = callers
		}
	})
	return function
}
