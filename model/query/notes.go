package query

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"flamebook/model"
	"flamebook/model/internal/words"
	"flamebook/model/memreport"
	"flamebook/model/view"
)

// notes are what sources say about their frames: a reporter's description, or a block's source.
type notes struct {
	byPath map[string][]string // by the names of a path
	byName map[string][]string
}

// notesInput asks for those of the rows behind the flamegraph. They are gathered when one is first wanted.
type notesInput struct{ shown, base *rowSet }

func (in notesInput) compute() func() *notes {
	return sync.OnceValue(func() *notes {
		n := &notes{map[string][]string{}, map[string][]string{}}
		lens, seen := in.shown.lens, map[[2]uint32]bool{}
		for _, e := range slices.Concat(in.shown.entries, cmp.Or(in.base, &rowSet{}).entries) {
			if e.Origin.Frames != model.ReporterFrames && e.Origin.Frames != model.SourceFrames {
				continue
			}
			per, _ := lens.Per([]*model.Entry{e}) // checked when the entry was built
			lens.Each(e, per, func(stack model.StackID, labels model.LabelsID, _ int64) {
				if key := [2]uint32{uint32(stack), uint32(labels)}; !seen[key] {
					seen[key] = true
					n.gather(lens.Collection, e.Origin.Frames, stack, labels)
				}
			})
		}
		return n
	})
}

func (n *notes) gather(c *model.Collection, sort model.FrameSort, stack model.StackID, labels model.LabelsID) {
	var names, texts []string
	for at := stack; at != 0; {
		callers, frame := c.Stack(at)
		symbol := c.Symbol(c.Frame(frame).Symbol)
		at, names, texts = callers, append(names, c.Text(symbol.Name)), append(texts, c.Text(symbol.SystemName))
	}
	if sort == model.ReporterFrames && len(texts) > 0 {
		clear(texts)
		if report, role := memreport.FromLabels(c.Labels(labels)); role == memreport.Leaf {
			texts[0] = report.Description
		}
	}
	slices.Reverse(names)
	slices.Reverse(texts)
	add := func(to map[string][]string, key, text string) {
		if !slices.Contains(to[key], text) {
			to[key] = append(to[key], text)
		}
	}
	for i, text := range texts {
		if text != "" && text != names[i] {
			add(n.byName, names[i], text)
			add(n.byPath, strings.Join(names[:i+1], "\x00"), text)
		}
	}
}

// of returns a frame's notes. Where its path is not one that was recorded, it returns those of all frames of its name.
func (n *notes) of(path view.Path, frames view.Frames) []string {
	if len(path.Functions) == 0 {
		return nil
	}
	names := namesAlong(path)
	if isRecordedPath(path, frames) && !frames.Collapse {
		return n.byPath[strings.Join(names, "\x00")]
	}
	return n.byName[names[len(names)-1]]
}

func namesAlong(path view.Path) []string {
	names := make([]string, len(path.Functions))
	for i, function := range path.Functions {
		names[i] = function.Name
	}
	return names
}

// isRecordedPath reports whether a path leads from the outermost frame, with none left out.
func isRecordedPath(path view.Path, frames view.Frames) bool {
	cutsStacks := func(f view.Filter) bool { return f.Kind == view.HideFrame || f.Kind == view.ShowFrom }
	return frames.View.ReadsTopDown() && !path.Anywhere && !path.Callers && !slices.ContainsFunc(frames.Filters, cutsStacks)
}

// tip returns a frame's note for a tooltip, on one line.
func (n *notes) tip(path view.Path, frames view.Frames) string {
	texts := n.of(path, frames)
	if len(texts) == 0 {
		return ""
	}
	tip := strings.Join(strings.Fields(texts[0]), " ")
	if len(texts) > 1 {
		tip += " (and " + words.Count(len(texts)-1) + " more in Details)"
	}
	return tip
}

func noteDetails(texts []string) (details []Detail) {
	for i, text := range texts[:min(len(texts), mostListed)] {
		if i > 0 {
			details = append(details, remark("or"))
		}
		details = append(details, paragraph(text)...)
	}
	if more := len(texts) - mostListed; more > 0 {
		details = append(details, remark("and "+words.Count(more)+" more"))
	}
	return details
}
