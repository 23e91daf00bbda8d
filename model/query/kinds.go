package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// KindCount is one position of the switch between kinds.
type KindCount struct {
	// Kind is empty for all of them.
	Kind, Title string
	// Entries counts those that pass the filter.
	Entries int
}

// leadingKinds come first, in this order. A collection opens on the first that it has.
var leadingKinds = []string{"cpu", "heap", "goroutine", "contention"}

// kindsInOrder puts the leading kinds first, and the others by name.
func kindsInOrder(counts map[string]int) []string {
	rank := func(kind string) uint { return uint(slices.Index(leadingKinds, kind)) } // -1 comes last
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
}

// Kinds lists the kinds of the entries that pass the filter.
func (a *Answer) Kinds() []string {
	counts := a.Table.Kinds()
	return slices.DeleteFunc(kindsInOrder(counts), func(kind string) bool { return counts[kind] == 0 })
}

// kindSwitch returns nil for a collection of one kind.
func kindSwitch(table *grid.Table) (positions []KindCount) {
	counts, all := table.Kinds(), 0
	if len(counts) < 2 {
		return nil
	}
	for _, kind := range kindsInOrder(counts) {
		title := strings.ToUpper(kind[:1]) + kind[1:]
		if kind == "cpu" {
			title = "CPU"
		}
		positions, all = append(positions, KindCount{kind, title, counts[kind]}), all+counts[kind]
	}
	return append(positions, KindCount{"", "All", all})
}

// firstView opens on one kind, and on the peak or the latest moment of what does not add up. What the
// request has chosen, such as a measure, says which kind.
func firstView(a *Answer, asked view.State) view.State {
	if peak := onlyPeak(a); peak != nil && asked.Mode == view.Merge && !asked.Latest && !asked.Mean {
		position, _ := a.Table.Position(peak.Key)
		asked = asked.Show(peak.Key, position)
	}
	asked.Latest = asked.Latest || !asked.Mean
	if asked.Kind != "" || len(a.Table.Kinds()) < 2 {
		return asked
	}
	kinds := a.Kinds()
	if asked.Measure != "" {
		kinds = slices.DeleteFunc(kinds, func(kind string) bool {
			return !slices.ContainsFunc(a.working.entries, func(e *model.Entry) bool { return e.Kind() == kind && e.Has(a.Lens.Measure) })
		})
	}
	if len(kinds) > 0 {
		asked.Kind = kinds[0]
	}
	return asked
}

// onlyPeak returns the row of the peak, if the working set is the snapshots of one massif file.
// The last of those is of a heap that has been freed.
func onlyPeak(a *Answer) (peak *grid.Row) {
	if len(a.moments.present) != 1 {
		return nil
	}
	for _, row := range a.Table.Working {
		if row.IsGroup() || row.Entries[0].Value(model.FormatColumn).String() != "massif" {
			return nil
		}
		if row.Entries[0].Value("peak").String() == "true" {
			peak = row
		}
	}
	return peak
}

// towardData returns a state that has something to draw, where a filter has left only rows of
// another kind or without the measure.
func towardData(a *Answer) (state view.State, moved bool) {
	state = a.State
	switch kinds := a.Kinds(); {
	case len(a.Table.Rows) == 0 && len(kinds) > 0 && state.Kind != "" && !slices.Contains(kinds, state.Kind):
		return state.SetKind(kinds[0]), true
	case len(a.working.rows) == 0 && len(a.Table.Working) > 0 && !a.recordedSomewhere():
		other := commonDefault(a.Lens.Collection, grid.Entries(a.Table.Working), a.Lens.Measure)
		if other != a.Lens.Measure {
			state.Measure = a.Lens.Collection.Measures[other].Name
			return state, true
		}
	}
	return state, false
}
