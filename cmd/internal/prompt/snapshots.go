package prompt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"flamebook/model/export"
	"flamebook/model/heap"
	"flamebook/model/view"
)

func idText(id uint64) string {
	if id == 0 {
		return "-"
	}
	return "@" + strconv.FormatUint(id, 10)
}

// compared prints the classes of some of the current snapshot's objects. It needs no graph.
func compared(objects view.Objects) runner {
	return func(ctx context.Context, e *Explorer, r request) error {
		matches, err := matcher(r.argument)
		if err != nil {
			return err
		}
		choice, err := e.snapshots[e.current].Choose(ctx, objects, false)
		if err != nil {
			return err
		}
		tallies := slices.DeleteFunc(choice.Classes(), func(t heap.Tally) bool { return !matches(t.Class) })
		var all heap.Tally
		for _, t := range tallies {
			all.Objects, all.Size = all.Objects+t.Objects, all.Size+t.Size
		}
		if choice.Caveat != "" {
			e.printf("note: %s", choice.Caveat)
		}
		e.printf("%s: %s in %d objects", export.OneLine(choice.Title), size(all.Size), all.Objects)
		e.printf("%11s %9s %11s  %s", "size", "objects", "largest", "class")
		shown := min(len(tallies), cmp.Or(r.rows, len(tallies)))
		for _, t := range tallies[:shown] {
			e.printf("%11d %9d %11s  %s", t.Size, t.Objects, idText(t.Example), export.OneLine(t.Class))
		}
		e.printOmitted(len(tallies) - shown)
		return nil
	}
}

// use turns to the snapshot with a number, and lists them all.
func use(_ context.Context, e *Explorer, r request) error {
	if r.argument != "" {
		number, err := strconv.Atoi(r.argument)
		if err != nil || number < 1 || number > len(e.snapshots) {
			return fmt.Errorf("no snapshot has the number %q; they go from 1 to %d", r.argument, len(e.snapshots))
		}
		e.current, e.graph = number-1, nil
	}
	for i, snapshot := range e.snapshots {
		mark := " "
		if i == e.current {
			mark = "*"
		}
		e.printf("%s %3d  %s", mark, i+1, export.OneLine(snapshot.Label))
	}
	return nil
}
