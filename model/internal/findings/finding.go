// Package findings says unasked what is odd in a collection, what changed, and when.
// docs/findings.md gives the methods, their limits and their rates.
package findings

import (
	"cmp"
	"slices"
	"time"

	"flamebook/model"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/trend"
	"flamebook/model/view"
)

// Type is what sort of statement a finding makes.
type Type string

// The types.
const (
	Outlier Type = "outlier"
	Change  Type = "change"
	Trend   Type = "trend"
	Groups  Type = "groups"
)

// A Finding is one statement about the collection, with its evidence and a view that shows it.
type Finding struct {
	Type    Type   `json:"type"`
	Measure string `json:"measure"`
	Unit    string `json:"unit"`
	// Function is the one of the chain that a person would open.
	Function  string `json:"function"`
	Qualifier string `json:"qualifier"`
	// Chain is the stretch of the stack that carries the difference, outermost first.
	Chain []string `json:"chain"`
	// Rows has the keys of the entries that show it.
	Rows []string `json:"rows"`
	// Before and After are the function's total in one run. For an outlier they are what is typical, and its own.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Shape and Since are only set on trends, and Since only if the runs have times.
	Shape trend.Shape `json:"shape,omitempty"`
	Since time.Time   `json:"since,omitzero"`
	Text  string      `json:"text"`
	// Story is the host or function that several findings are about. Those follow each other.
	Story string     `json:"story,omitempty"`
	View  view.State `json:"view"`
	Chart Chart      `json:"-"`

	kind  string
	cause cause.Cause
	// effect is the difference as a part of the total.
	effect float64
	// harmless findings come after all others.
	harmless bool
	// isExact is set where objects were counted, and no test was needed.
	isExact bool
	// subject is what the finding would share with others of a story.
	subject string
}

// A Chart is a finding's evidence, small enough to take in at a glance. It has bars or lines.
type Chart struct {
	Bars  []Bar
	Lines []Line
	// Unit is that of the values. Left and Right name the two ends of the other axis.
	Unit, Left, Right string
	// Moment is where between the ends the change began, from 0 to 1, or below 0.
	Moment float64
}

// A Bar is one row. Marked ones are those that the finding is about.
type Bar struct {
	Value  float64
	Marked bool
}

// A Line is one series. Places are between the chart's ends, from 0 to 1.
type Line struct {
	Places, Values []float64
	Marked         bool
}

// A Report is all findings, the most important first.
type Report struct {
	Findings []Finding `json:"findings"`
	// Checked says what was looked for, and how small a change could have been seen.
	Checked []string `json:"checked"`
}

func newFinding(typ Type, lens model.Lens, c cause.Cause, rows []*model.Entry) Finding {
	function := lens.Collection.Function(c.Function)
	f := Finding{
		Type: typ, Measure: lens.Collection.Measures[lens.Measure].Name, Unit: lens.Unit(),
		Function: function.Name, Qualifier: function.Qualifier, cause: c, subject: function.Name,
	}
	for _, id := range c.Chain {
		f.Chain = append(f.Chain, lens.Collection.Name(id))
	}
	for _, e := range rows {
		f.Rows = append(f.Rows, e.Key)
	}
	slices.SortFunc(f.Rows, model.CompareNatural)
	f.Rows, f.kind, f.Chart.Moment = slices.Compact(f.Rows), rows[0].Kind(), -1
	return f
}

// selected returns the path that selects the finding's function.
func (f Finding) selected() view.Path {
	return view.Anywhere(view.Function{Name: f.Function, Qualifier: f.Qualifier})
}

func (f Finding) sharesRowsWith(other Finding) bool {
	return slices.ContainsFunc(f.Rows, func(key string) bool {
		_, found := slices.BinarySearchFunc(other.Rows, key, model.CompareNatural)
		return found
	})
}

// repeats reports whether a finding is an earlier one of its kind again: in another measure, or,
// for rows that are only odd because of when they are, as an outlier.
func (f Finding) repeats(earlier Finding) bool {
	related := f.cause.Function == earlier.cause.Function || f.cause.Tested == earlier.cause.Tested
	switch {
	case f.isAboutLeak(earlier):
		return true
	case f.kind != earlier.kind || !related || earlier.Type == Groups:
		return false
	case f.Type == Outlier && earlier.Type == Trend:
		return true
	}
	return f.Type == earlier.Type && f.Measure != earlier.Measure && f.sharesRowsWith(earlier)
}

// arrange leaves out repeats, and puts the largest effects first. A story stands where its best finding would.
func arrange(all []Finding) []Finding {
	kept := []Finding{}
	isLater := func(f Finding) int { return slices.Index([]Type{Trend, Change, Outlier, Groups}, f.Type) }
	slices.SortStableFunc(all, func(a, b Finding) int { return isLater(a) - isLater(b) })
	for _, f := range all {
		if !slices.ContainsFunc(kept, f.repeats) {
			kept = append(kept, f)
		}
	}
	tier := func(f Finding) int {
		switch {
		case f.harmless:
			return 2
		case f.Type == Groups:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(kept, func(a, b Finding) int { return cmp.Or(tier(a)-tier(b), cmp.Compare(b.effect, a.effect)) })
	type story struct {
		subject string
		tier    int
	}
	firsts, lengths := map[story]int{}, map[story]int{}
	storyOf := func(f Finding) story { return story{f.subject, tier(f)} }
	for i, f := range slices.Backward(kept) {
		firsts[storyOf(f)] = i
		lengths[storyOf(f)]++
	}
	slices.SortStableFunc(kept, func(a, b Finding) int { return firsts[storyOf(a)] - firsts[storyOf(b)] })
	for i, f := range kept {
		if lengths[storyOf(f)] > 1 {
			kept[i].Story = f.subject
		}
	}
	return kept
}
