package query

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/model/view"
)

// objectsInput asks for the objects behind the selected frame of a heap snapshot, or for the
// one that was chosen among them.
type objectsInput struct {
	shown    *rowSet
	measure  string
	selected view.Path
	object   string
	frames   view.Frames
}

func objectsOf(a *Answer) objectsInput {
	return objectsInput{a.shown, a.State.Measure, a.State.Selected, a.State.Object, a.State.Frames}
}

func (in objectsInput) compute(ctx context.Context) ([]Detail, error) {
	entries := in.shown.entries
	isSnapshot := func(e *model.Entry) bool { return e.Heap != nil }
	switch {
	case in.measure != heap.SizeMeasure && in.measure != heap.ObjectsMeasure, !slices.ContainsFunc(entries, isSnapshot):
		return nil, nil
	case len(entries) > 1:
		return []Detail{remark("Step to one snapshot to see this frame's objects.")}, nil
	}
	g, err := entries[0].Heap.Graph(ctx)
	if err != nil {
		return []Detail{remark(err.Error())}, ctx.Err()
	}
	p := objectPanel{g, entries[0].Key}
	if o, chosen := p.named(in.object); chosen {
		return p.describe(o), nil
	}
	return p.largest(in.selectedObjects(g)), nil
}

// selectedObjects returns those of the selected box. Where a box's path is not one of
// the dominator tree, it returns all of the box's class.
func (in objectsInput) selectedObjects(g *heap.Graph) (title string, objects iter.Seq[heap.Object]) {
	selected := in.selected
	cutsStacks := func(f view.Filter) bool { return f.Kind == view.HideFrame || f.Kind == view.ShowFrom }
	classes := make([]string, len(selected.Functions))
	for i, function := range selected.Functions {
		classes[i] = function.Name
	}
	if in.frames.View.ReadsTopDown() && !selected.Anywhere && !selected.Callers && !slices.ContainsFunc(in.frames.Filters, cutsStacks) {
		for range g.InBranch(classes) { // a path from a pivot leads to none
			return "Largest objects", g.InBranch(classes)
		}
	}
	return "Largest objects of this class", g.Where(func(o heap.Object) bool { return g.Class(o) == classes[len(classes)-1] })
}

// objectPanel words the objects of one entry.
type objectPanel struct {
	*heap.Graph
	key string
}

// name has the entry's key in it, since an id means nothing in another snapshot.
func (p objectPanel) name(o heap.Object) string { return fmt.Sprintf("%s@%d", p.key, p.ID(o)) }

func (p objectPanel) named(name string) (heap.Object, bool) {
	digits, ours := strings.CutPrefix(name, p.key+"@")
	id, err := strconv.ParseUint(digits, 10, 64)
	if !ours || err != nil {
		return 0, false
	}
	return p.WithID(id)
}

func showObject(name string) func(view.State) view.State {
	return func(s view.State) view.State {
		s.Object = name
		return s
	}
}

func bytesText(n int64) string { return model.Whole(n).Human(model.Bytes) }

// line leads to an object. Its figure is what that retains, with a bar against whole.
func (p objectPanel) line(o heap.Object, text string, whole int64) Detail {
	line := fact(bytesText(p.Retained(o)), text)
	line.Go = showObject(p.name(o))
	if whole > 0 {
		line.Figure.Bar = min(1, float64(p.Retained(o))/float64(whole))
	}
	return line
}

func andMore(details []Detail, more int) []Detail {
	if more <= 0 {
		return details
	}
	return append(details, remark("and "+count(more)+" more, which flamebook heap lists"))
}

func (p objectPanel) largest(title string, objects iter.Seq[heap.Object]) []Detail {
	largest, all := p.Largest(objects, mostListed)
	if all == 0 {
		return nil
	}
	details := []Detail{heading(title)}
	for _, o := range largest {
		details = append(details, p.line(o, p.Title(o), p.Retained(largest[0])))
	}
	return andMore(details, all-len(largest))
}

func (p objectPanel) describe(o heap.Object) []Detail {
	back := Detail{Text: Cell{Text: "‹ the largest objects"}, Code: true, Go: showObject("")}
	details := []Detail{heading(p.Title(o)), back, fact(bytesText(p.Retained(o)), "retained"), fact(bytesText(p.Size(o)), "its own")}
	if dominator := p.Dominator(o); o != p.Root() {
		details = append(details, p.line(dominator, "dominator: "+p.Title(dominator), 0))
	}
	details = append(details, p.path(o)...)

	retainers, all := p.Retainers(o, mostListed)
	if all > 0 {
		details = append(details, heading("Retained by"))
	}
	for _, r := range retainers {
		line := p.line(r.From, r.Label()+" in "+p.Title(r.From), 0)
		if r.Type.Kind == heap.Weak {
			line.Text.Tone = Faint
		}
		details = append(details, line)
	}
	details = andMore(details, all-len(retainers))

	references, all := p.Heaviest(o, mostListed)
	if all > 0 {
		details = append(details, heading("Refers to"))
	}
	for _, r := range references {
		details = append(details, p.line(r.To, r.Label()+": "+p.Title(r.To), p.Retained(references[0].To)))
	}
	return andMore(details, all-len(references))
}

// path leaves out the middle of a long one, such as that through a linked list.
func (p objectPanel) path(o heap.Object) []Detail {
	path, alive := p.Path(o)
	if !alive {
		return []Detail{remark("No root keeps this object alive.")}
	}
	if len(path) == 0 {
		return nil
	}
	details := []Detail{heading("Path from a root")}
	for i, r := range path {
		switch skipped := len(path) - 2*mostListed; {
		case i < mostListed || i >= mostListed+skipped:
			details = append(details, p.line(r.To, r.Label()+": "+p.Title(r.To), 0))
		case i == mostListed:
			details = append(details, remark(Counted(skipped, "more step", "more steps")))
		}
	}
	return details
}
