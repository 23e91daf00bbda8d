// Package lineage puts heap snapshots in order, tells which are of one process, and compares their objects.
package lineage

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/factor"
)

// A Snapshot is an entry with an object graph, and what it is compared with.
type Snapshot struct {
	*model.Entry
	// Earlier has the snapshots of its process that came before it. If no other is of its process,
	// it has all earlier ones of its format, and ByClass is set.
	Earlier []*model.Entry
	ByClass bool
}

// Of returns the snapshots among some entries, the earliest first.
func Of(c *model.Collection, entries []*model.Entry) []Snapshot {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *model.Entry) bool { return e.Heap == nil })
	sortByTime(c, entries)
	places := map[*model.Entry]int{}
	for i, e := range entries {
		places[e] = i
	}
	snapshots := make([]Snapshot, len(entries))
	for _, process := range Processes(c, entries) {
		// Ids tell the order better than names and clocks do, so a process reorders the places that it has.
		var taken []int
		for _, e := range process {
			taken = append(taken, places[e])
		}
		slices.Sort(taken)
		for i, e := range process {
			snapshots[taken[i]] = Snapshot{e, process[:i:i], len(process) == 1}
		}
	}
	for i, s := range snapshots {
		for j := 0; j < i && s.ByClass; j++ {
			if other := snapshots[j].Entry; other.Value(model.FormatColumn) == s.Value(model.FormatColumn) {
				snapshots[i].Earlier = append(snapshots[i].Earlier, other)
			}
		}
	}
	return snapshots
}

// Processes groups snapshots by the process that they are of, each group in the order of its ids.
// One whose ids do not last is a group by itself.
func Processes(c *model.Collection, snapshots []*model.Entry) (processes [][]*model.Entry) {
	byAge := func(a, b *model.Entry) int { return cmp.Compare(a.Heap.Census().Newest(), b.Heap.Census().Newest()) }
	for _, e := range slices.SortedStableFunc(slices.Values(snapshots), byAge) {
		at := slices.IndexFunc(processes, func(process []*model.Entry) bool {
			last := process[len(process)-1]
			own, other := c.RunOf(e).Target, c.RunOf(last).Target
			return (own == other || own == "" || other == "") && e.Heap.Census().Follows(last.Heap.Census())
		})
		if at < 0 {
			at, processes = len(processes), append(processes, nil)
		}
		processes[at] = append(processes[at], e)
	}
	return processes
}

var digits = regexp.MustCompile(`\d+`)

// sortByTime goes by times, then by the names of one folder that count, or names that say "before", then by the order of opening.
func sortByTime(c *model.Collection, entries []*model.Entry) {
	timed, counted := true, true
	arrival := map[string]int{}
	for i, e := range c.Entries {
		if e.Heap != nil {
			arrival[e.Key] = i
		}
	}
	for _, e := range entries {
		timed = timed && !c.RunOf(e).Time.IsZero()
		counted = counted && path.Dir(e.Key) == path.Dir(entries[0].Key) && digits.ReplaceAllString(e.Key, "0") == digits.ReplaceAllString(entries[0].Key, "0")
	}
	slices.SortStableFunc(entries, func(a, b *model.Entry) int {
		switch order := c.RunOf(a).Time.Compare(c.RunOf(b).Time); {
		case timed && order != 0:
			return order
		case counted:
			return model.CompareNatural(a.Key, b.Key)
		case factor.IsEarlier(a.Key) && !factor.IsEarlier(b.Key):
			return -1
		case factor.IsEarlier(b.Key) && !factor.IsEarlier(a.Key):
			return 1
		}
		return arrival[a.Key] - arrival[b.Key]
	})
}
