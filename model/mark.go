package model

import (
	"cmp"
	"slices"
)

// A Mark is something that happened at a time and is no sample, such as a collector's pause.
type Mark struct {
	Name        string
	From, Until int64
}

// DumpMark is the name of the marks that stand for heap dumps.
const DumpMark = "heap dump"

// Marks returns those of some entries in order of time, and each once. Their times count from
// the start of the run.
func (c *Collection) Marks(entries []*Entry) (marks []Mark) {
	shared := map[*Mark]bool{} // the threads of a process have one list
	for _, e := range entries {
		e = cmp.Or(e.recorded, e)
		run := c.RunOf(e)
		origin := run.extent.from
		for _, time := range e.dumpTimes(allTime) {
			marks = append(marks, Mark{DumpMark, sinceOrigin(time, origin), sinceOrigin(time, origin)})
		}
		if len(e.marks) == 0 || !run.timed || shared[&e.marks[0]] {
			continue
		}
		shared[&e.marks[0]] = true
		for _, mark := range e.marks {
			if mark.Until >= origin {
				marks = append(marks, Mark{mark.Name, sinceOrigin(mark.From, origin), sinceOrigin(mark.Until, origin)})
			}
		}
	}
	slices.SortFunc(marks, func(a, b Mark) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Until, b.Until), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(marks)
}
