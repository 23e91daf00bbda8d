package query

import (
	"slices"
	"strings"

	"flamebook/model"
)

// Terms are the words for a flamegraph's frames, which are not always functions.
type Terms struct {
	// One and Many are like "function" and "Functions".
	One, Many string
	// above and below are like "Callers" and "Callees".
	above, below string
}

var (
	functionTerms = Terms{"function", "Functions", "Callers", "Callees"}
	classTerms    = Terms{"class", "Classes", "Retainers", "Retains"}
	tallyTerms    = Terms{"class", "Classes", "In", "Holds"}
	reporterTerms = Terms{"reporter", "Reporters", "Part of", "Parts"}
)

// Terms returns the words that fit all of the working set.
func (a *Answer) Terms() Terms {
	entries := a.working.entries
	if len(entries) == 0 {
		entries = a.Lens.Collection.Entries
	}
	if len(entries) == 0 {
		return functionTerms
	}
	terms := termsOf(entries[0], a.State.Measure)
	if terms.AreFunctions() || slices.ContainsFunc(entries, func(e *model.Entry) bool { return termsOf(e, a.State.Measure) != terms }) {
		return functionTerms
	}
	return terms
}

func termsOf(e *model.Entry, measure string) Terms {
	switch {
	case isSnapshot(e) && isObjectMeasure(measure):
		return classTerms
	case e.Origin.Frames == model.ClassFrames:
		return tallyTerms
	case e.Origin.Frames == model.ReporterFrames:
		return reporterTerms
	}
	return functionTerms
}

// AreFunctions reports whether frames call each other.
func (t Terms) AreFunctions() bool { return t == functionTerms }

// Reword puts these terms in a text of the program's own that speaks of functions.
func (t Terms) Reword(text string) string {
	if t.AreFunctions() {
		return text // the status bar asks with every step
	}
	return strings.NewReplacer("Functions", t.Many, "functions", strings.ToLower(t.Many), "function", t.One).Replace(text)
}

// hint stands in Details while nothing is selected.
func (t Terms) hint() string {
	switch t {
	case functionTerms:
		return "Select a frame to see its callers, callees and lines."
	case classTerms:
		return "Select a frame to see its retainers and objects."
	}
	return "Select a frame to see more about that " + t.One + "."
}

// Retitle returns a table's headings as they are shown. Its column of names sorts as "function", whatever they are of.
func (t Terms) Retitle(headings []Heading) []Heading {
	headings = slices.Clone(headings)
	for i, heading := range headings {
		if heading.Name == nameColumn {
			headings[i].Name = t.One
		}
	}
	return headings
}
