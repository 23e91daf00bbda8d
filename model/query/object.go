package query

import (
	"slices"
	"strconv"

	"flamebook/model/heap"
	"flamebook/model/view"
)

// describe gives one object's sizes, what keeps it alive, and what it refers to.
func (p objectPanel) describe(o heap.Object) []Detail {
	details := []Detail{heading(p.Title(o)), backLink(), fact(bytesText(p.Retained(o)), "retained"), fact(bytesText(p.Size(o)), "its own")}
	if dominator := p.Dominator(o); o != p.Root() {
		details = append(details, p.line(dominator, "dominator: "+p.Title(dominator), 0))
	}
	details = append(details, p.path(o)...)
	if retainers := p.retainers("", []heap.Object{o}); len(retainers) > 0 {
		details = append(append(details, heading("Retainers")), retainers...)
	}
	references, all := p.Heaviest(o, p.listed)
	if all > 0 {
		details = append(details, heading("Refers to"))
	}
	for _, r := range references {
		details = append(details, p.line(r.To, r.Label()+": "+p.Title(r.To), p.Retained(references[0].To)))
	}
	return append(details, p.andMore(all-len(references))...)
}

// retainers lists what refers to the last of a chain of objects, and under each unfolded row, what
// refers to that. A row is named by its positions from the top. It recurses only as deep as rows are unfolded.
func (p objectPanel) retainers(above string, chain []heap.Object) (details []Detail) {
	const shareOfList = 10 // of a whole list, since other sections follow
	retainers, all := p.Retainers(chain[len(chain)-1], p.listed/shareOfList)
	for i, r := range retainers {
		row, line := above+strconv.Itoa(i), p.line(r.From, r.Label()+" in "+p.Title(r.From), 0)
		isCycle := slices.Contains(chain, r.From)
		if r.Type.Kind == heap.Weak || isCycle {
			line.Text.Tone = Faint
		}
		line.Branch = &TreeRow{Depth: len(chain) - 1, HasChildren: !isCycle && p.HasRetainers(r.From)}
		if line.Branch.HasChildren {
			line.Branch.Unfolded = slices.Contains(p.unfolded, row)
			line.Fold = func(s view.State) view.State { return s.ToggleRetainer(row) }
		}
		details = append(details, line)
		if line.Branch.Unfolded {
			details = append(details, p.retainers(row+"/", append(slices.Clip(chain), r.From))...)
		}
	}
	for _, line := range p.andMore(all - len(retainers)) {
		line.Branch = &TreeRow{Depth: len(chain) - 1}
		details = append(details, line)
	}
	return details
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
