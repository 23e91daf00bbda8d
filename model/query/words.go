package query

import (
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/words"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Words are the texts around the grid and the flamegraph.
type Words struct {
	// Title is the window's, without the program's name.
	Title string
	// Count is like "412 of 1,000", and Place like "3 of 412".
	Count, Place string
	// Instead stands in the place of the flamegraph if there is nothing to draw.
	Instead string
	// Notices are what one must know to read the flamegraph rightly.
	Notices []string
	// Kept is the share that the frame filters leave, and Matches what the search found.
	Kept, Matches string
	// Status describes the selected frame.
	Status string
}

// Counted writes a number with its noun.
func Counted(n int, one, many string) string { return words.Counted(n, one, many) }

// Name returns what the collection is called: its source, or the first of them.
func Name(c *model.Collection) string {
	switch len(c.Sources) {
	case 0:
		return ""
	case 1:
		return c.Sources[0].Name
	}
	return fmt.Sprintf("%s and %d more", c.Sources[0].Name, len(c.Sources)-1)
}

// gridWords returns those that need no flamegraph.
func gridWords(a *Answer) Words {
	name, rows, entries := Name(a.Lens.Collection), len(a.Table.Working), a.Table.Kept
	w := Words{Count: words.Count(entries) + " of " + words.Count(a.Table.All), Place: "all " + words.Count(rows)}
	if a.Table.Grouped {
		w.Count += " in " + Counted(rows, "group", "groups")
	}
	switch position, working := a.Table.Position(a.State.Current); {
	case a.State.Stepping() && working:
		w.Place = words.Count(position+1) + " of " + words.Count(rows)
		w.Title = fmt.Sprintf("%s · %d of %d", a.Current.Label, position+1, rows)
	case a.State.Stepping() && a.Current != nil:
		w.Place, w.Title = "ticked off", a.Current.Label+" · ticked off"
	case a.base != nil:
		w.Title = fmt.Sprintf("%s · compared %d with %d", name, len(a.shown.rows), len(a.base.rows))
	case a.showsLatest():
		w.Place = a.moments.lastWord()
		w.Title = fmt.Sprintf("%s · merged %d of %d", name, len(grid.Entries(a.shown.all)), a.Table.All)
	default:
		w.Title = fmt.Sprintf("%s · merged %d of %d", name, entries, a.Table.All)
	}
	return w
}

// wordScene adds the words about a screen's flamegraph.
func (st *screenStages) wordScene(s *Screen, a *Answer, tree *flame.Tree) {
	s.Notices, s.Matches, s.Status = a.Caveats(), st.matches(s, tree), status(s)
	if zoomed, _ := s.State.Zoom.Last(); s.Scene.ZoomAbsent {
		s.Notices = append(s.Notices, "the zoomed frame "+zoomed.Name+" is absent here; Esc zooms out")
	}
	if !a.Comparing() && st.negative.get(negativeInput{tree}) {
		s.Notices = append(s.Notices, "underlined frames are negative; widths are absolute values")
	}
	if a.Filter.Kept() != nil {
		s.Kept = paint.Percent(tree.Kept, tree.Whole) + " left"
	}
	if tree.Root().Weight == 0 {
		s.Instead = whyEmpty(a, tree.Whole)
	}
}

type negativeInput struct{ tree *flame.Tree }

func (in negativeInput) compute() bool { return in.tree.HasNegative() }

func whyEmpty(a *Answer, unfiltered float64) string {
	switch {
	case unfiltered > 0 && a.State.View == view.Sandwich:
		return "no stack here has " + model.PatternTitle(a.State.Pivot)
	case unfiltered > 0:
		return "no stack here passes the frame filters"
	case a.Lens.Window != (model.Window{}):
		return "no samples in this time window"
	case a.State.Objects != view.AllObjects && slices.ContainsFunc(a.shown.entries, isSnapshot):
		return "no such objects"
	}
	return "no samples"
}

type matchedInput struct {
	tree  *flame.Tree
	found []bool
}

func (in matchedInput) compute() flame.Figures {
	return in.tree.Matching(func(id model.FunctionID) bool { return in.found[id] })
}

func (st *screenStages) matches(s *Screen, tree *flame.Tree) string {
	switch {
	case s.State.Find == "":
		return ""
	case s.Scene.Found == nil:
		return "bad pattern"
	}
	figures := st.matched.get(matchedInput{tree, s.Scene.Found})
	if figures.Weight == 0 {
		return "no match"
	}
	_, share := tree.Shares(figures)
	return paint.Percent(share, 1)
}

func status(s *Screen) string {
	function, selected := s.State.Selected.Last()
	switch {
	case !selected:
		return ""
	case s.Scene.Selected != nil:
	case slices.ContainsFunc(s.Scene.Boxes, func(box paint.Box) bool { return box.Function != 0 && box.Function == s.Scene.Chosen }):
		return function.Name + "   is outlined where it occurs elsewhere; the selected frame itself is not drawn here"
	default:
		return function.Name + "   is absent here, outside the zoom or too narrow to draw"
	}
	return statusLine(s.Scene.Describe(s.Scene.Selected))
}

func statusLine(d paint.Description) string {
	return strings.Join(slices.Concat([]string{d.Name}, d.Figures, []string{model.BaseName(d.Place)}), "   ")
}
