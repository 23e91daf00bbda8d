package query

import (
	"fmt"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/internal/outlier"
	"flamebook/model/internal/stats"
	"flamebook/model/internal/words"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Detail is one line of the Details panel: a figure on the left, and what it is of.
type Detail struct {
	Figure Cell
	Text   Cell
	// Heading makes the text begin a section, across the whole width.
	Heading bool
	// Code keeps the text from being shortened as a function's name would be.
	Code bool
	// Go is what a click does, or nil.
	Go func(view.State) view.State
	// Branch, unless nil, makes the line a row of a tree. Fold unfolds or folds it, if it has children.
	Branch *TreeRow
	Fold   func(view.State) view.State
}

func heading(text string) Detail { return Detail{Text: Cell{Text: text, Tone: Strong}, Heading: true} }
func remark(text string) Detail {
	return Detail{Text: Cell{Text: text, Tone: Faint}, Heading: true, Code: true}
}

func fact(figure, text string) Detail {
	return Detail{Figure: Cell{Text: figure}, Text: Cell{Text: text}, Code: true}
}

// mostListed bounds each list of callers or callees.
const mostListed = 12

// detailStages make the sections of the Details panel that cost more than a glance.
type detailStages struct {
	function         memo[functionDetailsInput, []Detail]
	objects          cache[objectsInput, objectDetails]
	notes            memo[notesInput, func() *notes]
	spread           memo[spreadInput, []Detail]
	relatives        memo[relativesInput, []Detail]
	lines, baseLines memo[linesInput, []flame.Line]
	change           memo[functionChangeInput, []Detail]
	relativeChanges  memo[relativeChangesInput, []Detail]
	sources          memo[sourcesInput, [][]string]
}

func (st *detailStages) show(a *Answer, chosen model.FunctionID, s *Screen, paths []view.PathMapping) ([]Detail, error) {
	tree, err := a.Tree()
	if err != nil {
		return entryDetails(a), a.ctx.Err()
	}
	objects, err := st.objects.get(a.ctx, objectsOf(a))
	if err != nil || objects.alone != nil {
		return objects.alone, err
	}
	if chosen == 0 {
		return slices.Concat(oddityDetails(a), processDetails(a), factDetails(sharedFacts(a.shown.entries)), snapshotLinks(a), entryDetails(a)), nil
	}
	stacks, err := a.Input()
	if err != nil {
		return nil, err
	}
	function := functionIn{a.Lens, tree, chosen, s.Terms}
	lines := st.lines.get(linesInput{a.Filter, stacks.Shown, chosen})
	var figures, relatives []Detail
	var lineFigures []Cell
	if s.Scene != nil && s.Scene.Diff != nil {
		change := changeIn{function, s.Scene.Diff, a.State.Shares, a.ChangeUnit()}
		figures, relatives = st.change.get(functionChangeInput{change}), st.relativeChanges.get(relativeChangesInput{change})
		lines, lineFigures = change.lineChanges(st.baseLines.get(linesInput{a.Filter, stacks.Base, chosen}), lines)
	} else {
		figures, relatives = st.function.get(functionDetailsInput{function}), st.relatives.get(relativesInput{function})
		lineFigures = lineCosts(lines, a.Lens.Unit())
	}
	return slices.Concat(
		oddityDetails(a),
		functionHeading(a.Lens.Collection.Function(chosen)),
		noteDetails(st.notes.get(notesInput{a.shown, a.base})().of(s.State.Selected, s.State.Frames)),
		objects.frame,
		figures,
		st.spread.get(spreadInput{s.Strip}),
		relatives,
		lineDetails(lines, lineFigures, st.sources.get(sourcesOf(lines, paths))),
		objects.list,
	), nil
}

func entryDetails(a *Answer) []Detail {
	if !a.State.Stepping() || a.Current == nil {
		return []Detail{remark(a.Terms().hint())}
	}
	details := []Detail{heading(a.Current.Label)}
	for _, column := range a.Table.Columns[1:] {
		if value := column.Value(a.Current); value.Kind() != model.Empty {
			details = append(details, Detail{Figure: Cell{Text: column.Title(), Tone: Faint}, Text: Cell{Text: value.Human()}, Code: true})
		}
	}
	return details
}

func oddityDetails(a *Answer) []Detail {
	if !a.State.Unusual || !a.State.Stepping() || a.scoresPending {
		return nil
	}
	oddities, _ := a.Outliers() // the grid was scored from them
	at := slices.IndexFunc(oddities, func(o compare.Oddity) bool { return o.Row == a.Current })
	switch {
	case len(oddities) < outlier.FewestRows:
		return []Detail{remark(fmt.Sprintf("It takes %d entries to say what is usual.", outlier.FewestRows))}
	case !oddities[0].Outlier():
		return []Detail{remark("No entry of the working set stands out.")}
	case at < 0 || !oddities[at].Outlier():
		return []Detail{remark("This entry does not stand out.")}
	}
	details := []Detail{heading("Why this entry is unusual")}
	for _, cause := range oddities[at].Because {
		line := functionLine(a.Lens.Collection, cause.Function, Cell{Text: paint.Percent(cause.Share, 1), Bar: cause.Share, Tone: More})
		if cause.Share < cause.Typical {
			line.Figure.Tone = Less
		}
		typical := Detail{Figure: Cell{Text: paint.Percent(cause.Typical, 1), Bar: cause.Typical, Tone: Faint}, Text: Cell{Text: "is typical", Tone: Faint}}
		details = append(details, line, typical)
	}
	return details
}

// functionLine is a line that selects its function when clicked.
func functionLine(c *model.Collection, id model.FunctionID, figure Cell) Detail {
	function := view.FunctionOf(c, id)
	return Detail{Figure: figure, Text: Cell{Text: function.Name}, Go: func(s view.State) view.State { return Choose(s, function) }}
}

// functionIn is a function in a tree.
type functionIn struct {
	lens  model.Lens
	tree  *flame.Tree
	id    model.FunctionID
	terms Terms
}

func functionHeading(function model.Function) []Detail {
	details := []Detail{heading(function.Name)}
	if place := function.Place(); place != "" {
		details = append(details, remark(place))
	}
	if function.Unsymbolized {
		details = append(details, remark("No name: drop its binary here, or see File > Symbols."))
	}
	return details
}

type functionDetailsInput struct{ functionIn }

func (in functionDetailsInput) compute() (details []Detail) {
	tree := in.tree
	add := func(amount model.Amount, share float64, text string) {
		detail := fact(amount.Human(in.lens.Unit()), text+", "+paint.Percent(share, 1))
		detail.Figure.Bar = share
		details = append(details, detail)
	}
	figures := tree.Matching(func(other model.FunctionID) bool { return other == in.id })
	selfShare, totalShare := tree.Shares(figures)
	add(tree.Amount(figures.Total), totalShare, "total")
	add(tree.Amount(figures.Self), selfShare, "self")
	return details
}

// spreadInput asks for the least, median and greatest bar of the strip.
type spreadInput struct{ strip *Strip }

func (in spreadInput) compute() []Detail {
	s := in.strip
	var values []float64
	least, greatest, having := -1, -1, 0
	for i, value := range s.values {
		if math.IsNaN(value) {
			continue
		}
		values = append(values, value)
		if value != 0 {
			having++
		}
		if least < 0 || value < s.values[least] {
			least = i
		}
		if greatest < 0 || value > s.values[greatest] {
			greatest = i
		}
	}
	if len(values) < 2 {
		return nil
	}
	extreme := func(word string, position int) Detail {
		row := s.Rows[position]
		line := fact(model.HumanFloat(s.values[position], s.unit), word+": "+row.Label)
		line.Go = func(state view.State) view.State { return state.Show(row.Key, position) }
		return line
	}
	return []Detail{
		heading(fmt.Sprintf("In %s of %s entries", words.Count(having), words.Count(len(values)))),
		extreme("minimum", least), fact(model.HumanFloat(stats.Median(values), s.unit), "median"), extreme("maximum", greatest),
	}
}

type relativesInput struct{ functionIn }

func (in relativesInput) compute() []Detail {
	return slices.Concat(in.section(in.terms.above, in.tree.CallersOf(in.id)), in.section(in.terms.below, in.tree.CalleesOf(in.id)))
}

func (in relativesInput) section(title string, functions []flame.Function) []Detail {
	return functionList(in.lens.Collection, title, functions, func(f flame.Function) Cell {
		return Cell{Text: in.tree.Amount(f.Total).Human(in.lens.Unit()), Bar: f.Weight / functions[0].Weight}
	})
}

func functionList(c *model.Collection, title string, functions []flame.Function, figure func(flame.Function) Cell) []Detail {
	if len(functions) == 0 {
		return nil
	}
	details := []Detail{heading(title)}
	for _, function := range functions[:min(len(functions), mostListed)] {
		details = append(details, functionLine(c, function.ID, figure(function)))
	}
	if more := len(functions) - mostListed; more > 0 {
		details = append(details, remark("and "+words.Count(more)+" more, which the sandwich view shows"))
	}
	return details
}
