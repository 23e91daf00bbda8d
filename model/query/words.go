package query

import (
	"cmp"
	"fmt"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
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

func count(n int) string { return model.Whole(int64(n)).Human(model.Count) }

// Counted writes a number with its noun.
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return count(n) + " " + many
}

func countedRows(rows []*grid.Row) string {
	if len(rows) > 0 && rows[0].IsGroup() {
		return Counted(len(rows), "group", "groups")
	}
	return Counted(len(rows), "entry", "entries")
}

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

// Heading says what the flamegraph is of.
func (a *Answer) Heading() string {
	shown := countedRows(a.shown.rows)
	switch baseline := a.State.Baseline; {
	case a.State.Stepping() && a.Current != nil:
		shown = a.Current.Label
	case len(a.shown.rows) == 1:
		shown = a.shown.rows[0].Label
	case a.base == nil && a.State.Mean:
		shown = "mean of " + shown
	case a.base == nil:
		shown = "sum of " + shown
	case baseline.Row != "":
		shown = "the other " + shown
	}
	switch baseline := a.State.Baseline; {
	case a.base == nil:
		return shown
	case len(a.base.rows) == 1:
		return shown + " against " + a.base.rows[0].Label
	case baseline.IsRest():
		return shown + " against the other " + countedRows(a.base.rows)
	default:
		return fmt.Sprintf("%s against %s with %s", shown, countedRows(a.base.rows), cmp.Or(baseline.Where, baseline.Row))
	}
}

// RootTitle gives the total of the answer's tree, and says what it is of.
func (a *Answer) RootTitle(tree *flame.Tree) string {
	root, unit := tree.Root(), a.Lens.Unit()
	total := tree.Amount(root.Total).Human(unit)
	if a.base != nil {
		base, shown := tree.Sides(root, false)
		total = fmt.Sprintf("%s, was %s (%s)", total, tree.BaseAmount(root.BaseTotal).Human(unit), paint.Growth(base, shown))
	} else if a.Filter.Kept() != nil {
		total += " (" + paint.Percent(tree.Kept, tree.Whole) + " of all)"
	}
	return fmt.Sprintf("%s %s  ·  %s", a.State.Measure, total, a.Heading())
}

// Caveats lists what a reader of the answer's figures must know.
func (a *Answer) Caveats() (caveats []string) {
	base, shown := cmp.Or(a.base, &side{}), a.shown
	note := func(n int, one, many, rest string) {
		if n > 0 {
			caveats = append(caveats, Counted(n, one, many)+" "+rest)
		}
	}
	note(shown.lacking+base.lacking, "entry has", "entries have", "no "+a.State.Measure)
	note(shown.partial+base.partial, "entry was", "entries were", "read only in part")
	note(shown.untimed+base.untimed, "entry has", "entries have", "no timestamps, so the time window does not apply there")
	note(a.engine.strays.get(a.rows.selected, a.rows.selected.StrayTicks), "ticked-off key matches", "ticked-off keys match", "no row")
	if len(base.rows) > 0 && base.rows[0].IsGroup() && base.entries*len(shown.rows) != shown.entries*len(base.rows) && !a.State.Shares {
		caveats = append(caveats, "groups are compared by their sums, and those of the two sides differ in size")
	}
	if a.base != nil && min(len(a.base.rows), len(a.shown.rows)) < compare.FewestRows {
		caveats = append(caveats, fmt.Sprintf("untested: telling change from noise takes %d entries on each side", compare.FewestRows))
	}
	return caveats
}

func (a *Answer) words(scene *paint.Scene, obstacle error) Words {
	name, rows, entries := Name(a.Lens.Collection), len(a.Table.Working), a.Table.Kept
	w := Words{Count: count(entries) + " of " + count(a.Table.All), Place: "all " + count(rows)}
	if a.Table.Grouped {
		w.Count += " in " + Counted(rows, "group", "groups")
	}
	switch position, working := a.Table.Position(a.State.Current); {
	case a.State.Stepping() && working:
		w.Place = count(position+1) + " of " + count(rows)
		w.Title = fmt.Sprintf("%s · %d of %d", a.Current.Label, position+1, rows)
	case a.State.Stepping() && a.Current != nil:
		w.Place, w.Title = "ticked off", a.Current.Label+" · ticked off"
	case a.base != nil:
		w.Title = fmt.Sprintf("%s · compared %d with %d", name, len(a.shown.rows), len(a.base.rows))
	default:
		w.Title = fmt.Sprintf("%s · merged %d of %d", name, entries, a.Table.All)
	}
	if obstacle != nil {
		w.Instead = obstacle.Error()
		return w
	}
	tree, _ := a.Tree() // the scene was made from it
	w.Notices, w.Matches, w.Status = a.notices(scene, tree), a.matches(scene, tree), a.status(scene)
	if a.Filter.Kept() != nil {
		w.Kept = paint.Percent(tree.Kept, tree.Whole) + " left"
	}
	if tree.Root().Weight == 0 {
		w.Instead = a.whyEmpty(tree.Whole)
	}
	return w
}

func (a *Answer) whyEmpty(unfiltered float64) string {
	switch {
	case unfiltered > 0 && a.State.View == view.Sandwich:
		return "no stack here has " + model.PatternTitle(a.State.Pivot)
	case unfiltered > 0:
		return "no stack here passes the frame filters"
	case a.Lens.Window != (model.Window{}):
		return "no samples in this time window"
	}
	return "no samples"
}

func (a *Answer) notices(scene *paint.Scene, tree *flame.Tree) []string {
	notices := a.Caveats()
	if zoomed, _ := a.State.Zoom.Last(); scene.ZoomAbsent {
		notices = append(notices, "the zoomed frame "+zoomed.Name+" is absent here; Esc zooms out")
	}
	if a.base == nil && a.engine.screen.negative.get(tree, tree.HasNegative) {
		notices = append(notices, "underlined frames are negative; widths are absolute values")
	}
	return notices
}

func (a *Answer) matches(scene *paint.Scene, tree *flame.Tree) string {
	switch {
	case a.State.Find == "":
		return ""
	case scene.Found == nil:
		return "bad pattern"
	}
	figures := a.engine.screen.matched.get(madeFrom[*flame.Tree]{tree, a.State.Find}, func() flame.Figures {
		return tree.Matching(func(id model.FunctionID) bool { return scene.Found[id] })
	})
	if figures.Weight == 0 {
		return "no match"
	}
	if a.base != nil {
		return paint.Percent(tree.Amount(figures.Total).Float(), tree.Whole)
	}
	return paint.Percent(figures.Weight, tree.Whole)
}

func (a *Answer) status(scene *paint.Scene) string {
	function, selected := a.State.Selected.Last()
	switch {
	case !selected:
		return ""
	case scene.Selected == nil:
		return function.Name + "   is absent here, outside the zoom or too narrow to draw"
	}
	d := scene.Describe(scene.Selected)
	return strings.Join(append(append([]string{d.Name}, d.Figures...), model.BaseName(d.Place)), "   ")
}
