package query

import (
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
	"flamebook/model/view"
)

// Baselines returns filter expressions that suggest themselves as a baseline: earlier versions
// first, and then those that part the working set in two.
func (s *Screen) Baselines() (expressions []string) {
	expressions = s.earlierVersions()
	halving, others := s.dividingFacts()
	divisions := slices.Concat(halving, others)
	for i, d := range divisions {
		if slices.ContainsFunc(divisions[:i], func(earlier division) bool { return s.haveSameCells(earlier.fact, d.fact) }) {
			continue
		}
		for _, term := range d.terms {
			if !slices.Contains(expressions, term) {
				expressions = append(expressions, term)
			}
		}
	}
	return expressions
}

// haveSameCells is true of the columns source and file where files were opened one by one.
func (s *Screen) haveSameCells(a, b *grid.Column) bool {
	return !slices.ContainsFunc(grid.Entries(s.Grid.Working), func(e *model.Entry) bool { return s.Grid.CellOf(a, e) != s.Grid.CellOf(b, e) })
}

// earlierVersions returns the expression for all but the latest version, if there are several.
func (s *Screen) earlierVersions() []string {
	column, measure := s.Grid.Version(), s.Collection.MeasureNamed(s.State.Measure)
	entries := slices.DeleteFunc(grid.Entries(s.Grid.Working), func(e *model.Entry) bool { return !e.Has(measure) })
	layout := s.Grid.Layout()
	versions := layout.Versions(entries)
	if column == nil || len(versions) < 2 {
		return nil
	}
	cellOf := func(version string) model.Value {
		at := slices.IndexFunc(entries, func(e *model.Entry) bool { return layout.Version.Of(s.Collection.RunOf(e)) == version })
		return s.Grid.CellOf(column, entries[at])
	}
	if len(versions) == 2 {
		return []string{grid.Term(column.Name, "=", cellOf(versions[0]))}
	}
	return []string{grid.Term(column.Name, "!=", cellOf(versions[len(versions)-1]))}
}

// A division is a column with few values, and the term for each.
type division struct {
	fact  *grid.Column
	terms []string
}

func (s *Screen) dividingFacts() (halving, others []division) {
	const fewValues = 6
	measure := s.Collection.MeasureNamed(s.State.Measure)
	for _, fact := range s.Grid.Facts() {
		values := s.Grid.Values(fact, measure, fewValues)
		if len(values) < 2 || fact.Kind != model.Text && fact.Name != model.PIDColumn || fact.Name == model.PathColumn {
			continue
		}
		// What people call the earlier of two does not always sort first.
		if len(values) == 2 && factor.IsEarlier(values[1].String()) {
			slices.Reverse(values)
		}
		d := division{fact: fact}
		for _, value := range values {
			d.terms = append(d.terms, grid.Term(fact.Name, "=", value))
		}
		if len(values) == 2 {
			halving = append(halving, d)
		} else {
			others = append(others, d)
		}
	}
	return halving, others
}

// Compare enters compare mode with the last baseline, or else the likeliest.
func (s *Screen) Compare(state view.State) view.State {
	baseline := state.Baseline
	if baseline.IsRest() && state.Stretch != (view.Stretch{}) {
		return CompareWithStretch(state, state.Stretch)
	}
	if baseline.IsRest() {
		baseline = s.likeliestBaseline()
	}
	if state.Panel == view.DetailsPanel || state.Panel == view.FindingsPanel {
		state.Panel = view.FunctionsPanel
	}
	baseline.OneByOne = false
	return state.CompareWith(baseline)
}

// likeliestBaseline is the earlier version; or else one half of the working set, or the first moment
// of its series; or else, while stepping, the rest.
func (s *Screen) likeliestBaseline() view.Baseline {
	if earlier := s.earlierVersions(); len(earlier) > 0 {
		return view.Baseline{Where: earlier[0]}
	}
	halving, _ := s.dividingFacts()
	for _, d := range halving {
		if !s.HasSeries || d.fact != s.Grid.Host() && s.keepsSeriesWhole(d.fact) {
			return view.Baseline{Where: d.terms[0]}
		}
	}
	if s.HasSeries {
		return view.Baseline{Moment: view.FirstMoment}
	}
	return view.Baseline{}
}

func (s *Screen) keepsSeriesWhole(fact *grid.Column) bool {
	cells := map[*factor.Series]model.Value{}
	for _, e := range grid.Entries(s.Grid.Working) {
		series, cell := s.Grid.Layout().MomentOf(e).Series, s.Grid.CellOf(fact, e)
		if known, seen := cells[series]; seen && series != nil && known != cell {
			return false
		}
		cells[series] = cell
	}
	return true
}
