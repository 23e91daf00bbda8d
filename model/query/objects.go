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
	"flamebook/model/internal/lineage"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

// objectsInput asks for the objects behind the selected frame of a heap snapshot, for the one
// that was chosen among them, or for one of the snapshot's lists.
type objectsInput struct {
	shown     *rowSet
	choice    lineage.Choice // empty if the snapshot is drawn as it was recorded
	measure   string
	selected  view.Path
	object    string
	retainers []string
	more      int
	frames    view.Frames
}

// objectDetails are the parts of the Details panel that need an object graph.
type objectDetails struct {
	// frame has the figures of the selected frame's own objects. The list of them comes last, so that it can be long.
	frame, list []Detail
	// alone, unless nil, takes the whole panel.
	alone []Detail
}

func objectsOf(a *Answer) objectsInput {
	s := a.State
	in := objectsInput{shown: a.shown, measure: s.Measure, selected: s.Selected, object: s.Object, retainers: s.Retainers, more: s.MoreObjects, frames: s.Frames}
	if len(a.shown.entries) == 1 {
		in.choice = a.redrawn.choices[a.shown.entries[0].Key]
	}
	return in
}

func (in objectsInput) compute(ctx context.Context) (d objectDetails, err error) {
	entries, choice := in.shown.entries, in.choice
	wantsList := in.object == view.RepeatedStrings || in.object == view.DetachedNodes
	switch {
	case !isObjectMeasure(in.measure) && in.object == "", !slices.ContainsFunc(entries, isSnapshot):
		return d, nil
	case len(entries) > 1 && wantsList:
		return objectDetails{alone: []Detail{remark("Step to one snapshot to see its objects.")}}, nil
	case len(entries) > 1:
		return objectDetails{frame: []Detail{remark("Step to one snapshot to see this frame's objects.")}}, nil
	case len(in.selected.Functions) == 0 && in.object == "":
		return d, nil
	case choice.Caveat != "" && in.object == "":
		return objectDetails{frame: []Detail{remark("Only classes were compared, so there are no objects to list.")}}, nil
	case choice.In == nil:
		choice = lineage.Choice{Selection: entries[0].Heap.Census().All(), In: entries[0]}
	}
	g, err := choice.In.Heap.Graph(ctx)
	if err != nil {
		return objectDetails{frame: []Detail{remark(err.Error())}}, ctx.Err()
	}
	p := objectPanel{Graph: g, key: choice.In.Key, listed: firstObjects + max(0, in.more), unfolded: in.retainers}
	o, chosen := p.named(in.object)
	switch {
	case chosen:
		d.alone = p.describe(o)
	case in.object == view.RepeatedStrings:
		d.alone = p.repeats()
	case in.object == view.DetachedNodes:
		d.alone = p.detached()
	case len(in.selected.Functions) > 0:
		d = in.ofFrame(p, choice.Selection)
	}
	return d, nil
}

// ofFrame describes the objects of the selected box. Where a box's path is not one of the
// dominator tree, it takes those of all boxes with that name.
func (in objectsInput) ofFrame(p objectPanel, selection *heap.Selection) objectDetails {
	selected := in.selected
	names := namesAlong(selected)
	if isRecordedPath(selected, in.frames) {
		if marked, found := selection.Along(names); found { // a path from a pivot leads to none
			return objectDetails{frame: frameFigures(selection.Branches, marked), list: p.largest("Largest objects", selection.In(marked))}
		}
	}
	marked := make([]bool, len(selection.Branches))
	for i, branch := range selection.Branches {
		marked[i] = i > 0 && branch.Name() == names[len(names)-1]
	}
	return objectDetails{list: p.largest("Largest objects of this class", selection.In(marked))}
}

// frameFigures sums up some branches, and what lies below them.
func frameFigures(branches []heap.Branch, marked []bool) []Detail {
	var objects, own, retained int64
	below := slices.Clone(marked)
	for i, branch := range branches {
		below[i] = below[i] || below[branch.Parent]
		if marked[i] {
			objects, own = objects+branch.Objects, own+branch.Size
		}
		if below[i] {
			retained += branch.Size
		}
	}
	what := "objects in this frame"
	if objects == 1 {
		what = "object in this frame"
	}
	return []Detail{
		fact(words.Count(objects), what),
		fact(bytesText(retained), "retained"), fact(bytesText(own), "their own"),
		heading("In all frames of this name"),
	}
}

// firstObjects is how long a list of objects is until the user asks for more.
const firstObjects = 500

// objectPanel words the objects of one entry.
type objectPanel struct {
	*heap.Graph
	key      string
	listed   int
	unfolded []string
}

// name has the entry's key in it, since an id may mean nothing in another snapshot.
func (p objectPanel) name(o heap.Object) string { return fmt.Sprintf("%s@%d", p.key, p.ID(o)) }

func (p objectPanel) named(name string) (heap.Object, bool) {
	digits, ours := strings.CutPrefix(name, p.key+"@")
	id, err := strconv.ParseUint(digits, 10, 64)
	if !ours || err != nil {
		return 0, false
	}
	return p.WithID(id)
}

func linkTo(text, object string) Detail {
	return Detail{Text: Cell{Text: text}, Code: true, Go: func(s view.State) view.State { return s.ShowObject(object) }}
}

// snapshotLinks lead to the lists of a whole snapshot.
func snapshotLinks(a *Answer) []Detail {
	if len(a.shown.entries) != 1 || !isSnapshot(a.shown.entries[0]) {
		return nil
	}
	links := []Detail{heading("Lists"), linkTo("Repeated strings ›", view.RepeatedStrings)}
	if detached := a.shown.entries[0].Value("detached"); detached.Kind() == model.Number && detached.Amount().Float() > 0 {
		links = append(links, linkTo("Detached DOM nodes ›", view.DetachedNodes))
	}
	return links
}

func bytesText(n int64) string { return model.Whole(n).Human(model.Bytes) }

// line leads to an object. Its figure is what that retains, with a bar against whole.
func (p objectPanel) line(o heap.Object, text string, whole int64) Detail {
	line := linkTo(text, p.name(o))
	line.Figure.Text = bytesText(p.Retained(o))
	if whole > 0 {
		line.Figure.Bar = min(1, float64(p.Retained(o))/float64(whole))
	}
	return line
}

// andMore ends a list that was cut short with a line that makes it four times as long.
func (p objectPanel) andMore(more int) []Detail {
	if more <= 0 {
		return nil
	}
	longer := 4*p.listed - firstObjects
	return []Detail{{Text: Cell{Text: "and " + words.Count(more) + " more ›", Tone: Faint}, Code: true, Go: func(s view.State) view.State {
		s.MoreObjects = longer
		return s
	}}}
}

func (p objectPanel) largest(title string, objects iter.Seq[heap.Object]) []Detail {
	largest, all := p.Largest(objects, p.listed)
	if all == 0 {
		return nil
	}
	details := []Detail{heading(title)}
	for _, o := range largest {
		details = append(details, p.line(o, p.Title(o), p.Retained(largest[0])))
	}
	return append(details, p.andMore(all-len(largest))...)
}

func backLink() Detail { return linkTo("‹ back", "") }

func (p objectPanel) detached() []Detail {
	list := p.largest("Detached DOM nodes", p.Detached())
	if list == nil {
		return []Detail{remark("This snapshot has no detached DOM nodes."), backLink()}
	}
	return slices.Insert(list, 1, backLink())
}

func (p objectPanel) repeats() []Detail {
	repeats, all := p.Repeats(p.listed)
	if all == 0 {
		return []Detail{remark("No two strings of this snapshot are alike."), backLink()}
	}
	details := []Detail{heading("Repeated strings, by what the copies waste"), backLink()}
	for _, r := range repeats {
		line := linkTo(words.Count(r.Copies)+" × "+r.Text, p.name(r.Example))
		line.Figure = Cell{Text: bytesText(r.Wasted), Bar: float64(r.Wasted) / float64(repeats[0].Wasted)}
		details = append(details, line)
	}
	return append(details, p.andMore(all-len(repeats))...)
}
