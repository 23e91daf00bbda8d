package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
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
}

func heading(text string) Detail { return Detail{Text: Cell{Text: text, Tone: Strong}, Heading: true} }
func remark(text string) Detail {
	return Detail{Text: Cell{Text: text, Tone: Faint}, Heading: true, Code: true}
}

func fact(figure, text string) Detail {
	return Detail{Figure: Cell{Text: figure}, Text: Cell{Text: text}, Code: true}
}

// mostListed bounds each list of callers, callees or objects.
const mostListed = 12

type detailsKey struct {
	tree    *flame.Tree
	strip   *Strip
	choices string
}

func (a *Answer) details(strip *Strip, paths []view.PathMapping) []Detail {
	tree, err := a.Tree()
	if err != nil {
		return a.entryDetails()
	}
	key := detailsKey{tree, strip, fmt.Sprintf("%v%q%q%q", a.State.Selected, a.State.Object, a.State.Current, paths)}
	// Reading a dropped object graph again can be cancelled, and that must not be kept.
	details, _ := a.engine.screen.details.try(key, func() ([]Detail, error) {
		function := a.chosen()
		if function == 0 {
			return slices.Concat(a.oddityDetails(), a.entryDetails()), nil
		}
		return slices.Concat(
			a.oddityDetails(), a.functionDetails(tree, function), a.objectDetails(), strip.details(),
			a.relatives("Callers", tree, tree.CallersOf(function)), a.relatives("Callees", tree, tree.CalleesOf(function)),
			a.lineDetails(function, paths)), a.ctx.Err()
	})
	return details
}

func (a *Answer) entryDetails() []Detail {
	if !a.State.Stepping() || a.Current == nil {
		return []Detail{remark("Select a frame to see its callers, callees and lines.")}
	}
	details := []Detail{heading(a.Current.Label)}
	for _, column := range a.Table.Columns[1:] {
		if value := column.Value(a.Current); value.Kind() != model.Empty {
			details = append(details, Detail{Figure: Cell{Text: column.Name, Tone: Faint}, Text: Cell{Text: value.Human()}, Code: true})
		}
	}
	return details
}

func (a *Answer) oddityDetails() []Detail {
	if !a.State.Unusual || !a.State.Stepping() {
		return nil
	}
	oddities, _ := a.Outliers() // the grid was scored from them
	at := slices.IndexFunc(oddities, func(o compare.Oddity) bool { return o.Row == a.Current })
	switch {
	case len(oddities) < compare.FewestRows:
		return []Detail{remark(fmt.Sprintf("It takes %d entries to say what is usual.", compare.FewestRows))}
	case !oddities[0].Outlier():
		return []Detail{remark("No entry of the working set stands out.")}
	case at < 0 || !oddities[at].Outlier():
		return []Detail{remark("This entry does not stand out.")}
	}
	details := []Detail{heading("Why this entry is unusual")}
	for _, cause := range oddities[at].Because {
		line := a.functionLine(cause.Function, Cell{Text: paint.Percent(cause.Share, 1), Bar: cause.Share, Tone: More})
		if cause.Share < cause.Typical {
			line.Figure.Tone = Less
		}
		typical := Detail{Figure: Cell{Text: paint.Percent(cause.Typical, 1), Bar: cause.Typical, Tone: Faint}, Text: Cell{Text: "is typical", Tone: Faint}}
		details = append(details, line, typical)
	}
	return details
}

func (a *Answer) functionLine(id model.FunctionID, figure Cell) Detail {
	function := view.FunctionOf(a.Lens.Collection, id)
	return Detail{Figure: figure, Text: Cell{Text: function.Name}, Go: func(s view.State) view.State { return Choose(s, function) }}
}

func (a *Answer) functionDetails(tree *flame.Tree, id model.FunctionID) []Detail {
	function, unit := a.Lens.Collection.Function(id), a.Lens.Unit()
	details := []Detail{heading(function.Name)}
	if place := cmp.Or(function.Qualifier, function.File, function.Module); place != "" {
		details = append(details, remark(place))
	}
	if function.Unsymbolized {
		details = append(details, remark("No symbols: record with an unstripped binary, or give --symfs."))
	}
	figures := tree.Matching(func(other model.FunctionID) bool { return other == id })
	line := func(amount model.Amount, weight, whole float64, text string) Detail {
		weight = cmp.Or(weight, math.Abs(amount.Float()))
		detail := fact(amount.Human(unit), text+", "+paint.Percent(weight, whole))
		detail.Figure.Bar = flame.Share(weight, whole)
		return detail
	}
	self := line(tree.Amount(figures.Self), 0, tree.Whole, "self")
	if !a.Comparing() {
		return append(details, line(tree.Amount(figures.Total), figures.Weight, tree.Whole, "total"), self)
	}
	return append(details, line(tree.Amount(figures.Total), 0, tree.Whole, "total"), self,
		line(tree.BaseAmount(figures.BaseTotal), 0, tree.BaseWhole, "total in the baseline"))
}

// details gives the least, median and greatest bar.
func (s *Strip) details() []Detail {
	var values []float64
	least, greatest, having := -1, -1, 0
	for i, value := range s.values {
		if math.IsNaN(value) {
			continue
		}
		if values = append(values, value); value != 0 {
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
		heading(fmt.Sprintf("In %s of %s entries", count(having), count(len(values)))),
		extreme("minimum", least), fact(model.HumanFloat(compare.Median(values), s.unit), "median"), extreme("maximum", greatest),
	}
}

func (a *Answer) relatives(title string, tree *flame.Tree, functions []flame.Function) []Detail {
	if len(functions) == 0 {
		return nil
	}
	details := []Detail{heading(title)}
	for _, function := range functions[:min(len(functions), mostListed)] {
		figure := Cell{Text: tree.Amount(function.Total).Human(a.Lens.Unit()), Bar: function.Weight / functions[0].Weight}
		details = append(details, a.functionLine(function.ID, figure))
	}
	if more := len(functions) - mostListed; more > 0 {
		details = append(details, remark("and "+count(more)+" more, which the sandwich view shows"))
	}
	return details
}
