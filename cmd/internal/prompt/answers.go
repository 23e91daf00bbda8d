package prompt

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/heap"
)

func (e *Explorer) printf(format string, args ...any) { fmt.Fprintf(e.out, format+"\n", args...) }

func (e *Explorer) printOmitted(count int) {
	if count > 0 {
		e.printf("and %d more; -n 0 lists all", count)
	}
}

func size(n int64) string { return fmt.Sprintf("%d (%s)", n, model.Whole(n).Human(model.Bytes)) }

func (e *Explorer) summary(request) error {
	type tally struct{ objects, size int64 }
	g, byType := e.graph, map[string]tally{}
	var dead tally
	for o := range g.Where(func(o heap.Object) bool { return !g.Added(o) }) {
		sum := byType[g.Type(o).Name]
		byType[g.Type(o).Name] = tally{sum.objects + 1, sum.size + g.Size(o)}
		if g.Distance(o) == heap.NoDistance {
			dead = tally{dead.objects + 1, dead.size + g.Size(o)}
		}
	}
	totals := g.Totals()
	e.printf("size         %s\nobjects      %d\nreferences   %d\nclasses      %d", size(totals.Size), totals.Objects, totals.References, len(g.Classes()))
	e.printf("unreachable  %s in %d objects", size(dead.size), dead.objects)
	if totals.Outside > 0 {
		e.printf("outside      %s", size(totals.Outside))
	}
	e.printf("\n%11s %9s  %s", "size", "objects", "type")
	bySize := func(a, b string) int {
		return cmp.Or(cmp.Compare(byType[b].size, byType[a].size), strings.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(byType), bySize) {
		e.printf("%11d %9d  %s", byType[name].size, byType[name].objects, export.OneLine(name))
	}
	return nil
}

// matcher compiles a pattern. An empty one matches everything.
func matcher(text string) (func(string) bool, error) {
	if text == "" {
		return func(string) bool { return true }, nil
	}
	pattern, err := model.ParsePattern(text)
	if err != nil {
		return nil, UsageError{err}
	}
	return pattern.Matches, nil
}

func (e *Explorer) classes(r request) error {
	matches, err := matcher(r.argument)
	if err != nil {
		return err
	}
	classes := slices.DeleteFunc(slices.Clone(e.graph.Classes()), func(c heap.Class) bool { return !matches(c.Name) })
	shown := min(len(classes), cmp.Or(r.rows, len(classes)))
	e.printf("%11s %11s %9s %9s  %s", "retained", "size", "objects", "distance", "class")
	for _, c := range classes[:shown] {
		e.printf("%11d %11d %9d %9s  %s", c.Retained, c.Size, c.Objects, heap.DistanceText(c.Distance), export.OneLine(c.Name))
	}
	e.printOmitted(len(classes) - shown)
	return nil
}

// heading begins a list of objects.
func (e *Explorer) heading(what string) {
	e.printf("%11s %11s %9s  %s", "retained", "size", "distance", what)
}

func (e *Explorer) row(o heap.Object, before string) {
	g := e.graph
	e.printf("%11d %11d %9s  %s%s", g.Retained(o), g.Size(o), heap.DistanceText(g.Distance(o)), before, g.Title(o))
}

func (e *Explorer) largest(objects iter.Seq[heap.Object], rows int) {
	largest, all := e.graph.Largest(objects, rows)
	for _, o := range largest {
		e.row(o, "")
	}
	e.printOmitted(all - len(largest))
}

func (e *Explorer) find(r request) error {
	matches, err := matcher(r.argument)
	if err != nil {
		return err
	}
	g, byClass := e.graph, map[string]bool{}
	e.heading("object")
	e.largest(g.Where(func(o heap.Object) bool {
		class := g.Class(o)
		if _, known := byClass[class]; !known {
			byClass[class] = matches(class)
		}
		return byClass[class] || g.Name(o) != class && matches(g.Name(o))
	}), r.rows)
	return nil
}

func (e *Explorer) show(o heap.Object, _ int) {
	g := e.graph
	_, retainers := g.Retainers(o, 1)
	e.printf("%s\ntype        %s\nclass       %s", g.Title(o), export.OneLine(g.Type(o).Name), export.OneLine(g.Class(o)))
	if name := g.Name(o); name != "" && name != g.Class(o) {
		e.printf("name        %q", name)
	}
	e.printf("size        %s\nretained    %s\ndistance    %s", size(g.Size(o)), size(g.Retained(o)), heap.DistanceText(g.Distance(o)))
	e.printf("dominator   %s\nrefs        %d\nretainers   %d", g.Title(g.Dominator(o)), g.Degree(o), retainers)
}

func (e *Explorer) refs(o heap.Object, rows int) {
	e.heading("what " + e.graph.Title(o) + " refers to")
	e.heaviest(o, rows, "")
}

func (e *Explorer) heaviest(o heap.Object, rows int, indent string) {
	references, all := e.graph.Heaviest(o, rows)
	for _, r := range references {
		e.row(r.To, indent+r.Label()+": ")
	}
	e.printOmitted(all - len(references))
}

func (e *Explorer) retainers(o heap.Object, rows int) {
	references, all := e.graph.Retainers(o, rows)
	e.heading("what refers to " + e.graph.Title(o))
	for _, r := range references {
		e.row(r.From, r.Label()+" in ")
	}
	e.printOmitted(all - len(references))
}

// printEnds prints the first and last rows of a long chain.
func (e *Explorer) printEnds(length, rows int, row func(i int)) {
	skipped := max(0, length-cmp.Or(2*rows, length))
	for i := range length {
		if i < rows || i >= rows+skipped {
			row(i)
		} else if i == rows {
			e.printOmitted(skipped)
		}
	}
}

func (e *Explorer) path(o heap.Object, rows int) {
	path, alive := e.graph.Path(o)
	if !alive {
		e.printf("No root keeps %s alive.", e.graph.Title(o))
		return
	}
	e.heading("from " + e.graph.Title(e.graph.Root()))
	e.printEnds(len(path), rows, func(i int) { e.row(path[i].To, path[i].Label()+": ") })
}

func (e *Explorer) dominators(o heap.Object, rows int) {
	g := e.graph
	var chain []heap.Object
	for at := o; at != g.Root(); at = g.Dominator(at) {
		chain = append(chain, at)
	}
	if len(chain) > 0 {
		e.heading("each keeps the next alive")
		e.printEnds(len(chain), rows, func(i int) { e.row(chain[len(chain)-1-i], "") })
		e.printf("")
	}
	e.heading("what only " + g.Title(o) + " keeps alive")
	e.largest(g.Dominated(o), rows)
}

func (e *Explorer) roots(r request) error {
	g := e.graph
	e.heading("root")
	references, all := g.Heaviest(g.Root(), r.rows)
	for _, root := range references {
		e.row(root.To, "")
		if g.Type(root.To).Kind == heap.Synthetic {
			e.heaviest(root.To, r.rows, "  ")
		}
	}
	e.printOmitted(all - len(references))
	return nil
}

func (e *Explorer) repeats(r request) error {
	repeats, all := e.graph.Repeats(r.rows)
	e.printf("%11s %9s %11s  %s", "wasted", "copies", "example", "text")
	for _, repeat := range repeats {
		e.printf("%11d %9d %11s  %s", repeat.Wasted, repeat.Copies, idText(e.graph.ID(repeat.Example)), repeat.Text)
	}
	e.printOmitted(all - len(repeats))
	return nil
}

func (e *Explorer) detached(r request) error {
	e.heading("detached node")
	e.largest(e.graph.Detached(), r.rows)
	return nil
}
