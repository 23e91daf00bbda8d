package export

import (
	"cmp"
	"fmt"
	"strings"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// A caption says what a table, a picture or a page shows, for a reader who did not make it.
type caption struct {
	source, rows, measure, filters, baseline string
	caveats                                  []string
}

// A fact is one part of a caption.
type fact struct {
	Name, Text string
}

func newCaption(a *query.Answer) caption {
	c := caption{
		source: sourcesInWords(a.Lens.Collection), rows: rowsInWords(a, a.Heading()), measure: measureInWords(a),
		filters: filtersInWords(a.State), caveats: a.Caveats(),
	}
	if a.Comparing() {
		heading, _, _ := strings.Cut(a.Heading(), "  ·  baseline ")
		c.rows, c.baseline = rowsInWords(a, heading), baselineInWords(a)
	}
	return c
}

// newRowsCaption is for what takes the rows of the working set one by one, in the given measure or in every one.
func newRowsCaption(a *query.Answer, measure string) caption {
	return caption{
		source: sourcesInWords(a.Lens.Collection), rows: rowsInWords(a, query.Counted(len(a.Table.Working), "row", "rows")),
		measure: cmp.Or(measure, "every one"), filters: filtersInWords(a.State),
	}
}

func (c caption) facts() []fact {
	facts := []fact{{"Source", c.source}, {"Rows", c.rows}, {"Measure", c.measure}, {"Filters", cmp.Or(c.filters, "none")}}
	if c.baseline != "" {
		facts = append(facts, fact{"Baseline", c.baseline})
	}
	if len(c.caveats) > 0 {
		facts = append(facts, fact{"Note", strings.Join(c.caveats, "; ")})
	}
	return facts
}

// firstFew lists some names, and counts the rest.
func firstFew(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func sourcesInWords(c *model.Collection) string {
	var names []string
	for _, source := range c.Sources {
		names = append(names, source.Name)
	}
	size := query.Counted(len(c.Entries), "entry", "entries")
	if len(c.Skipped) > 0 {
		size += ", " + query.Counted(len(c.Skipped), "file", "files") + " skipped"
	}
	if c.Cancelled {
		size += ", not read to the end"
	}
	return fmt.Sprintf("%s (%s)", firstFew(names), size)
}

// phrases collects the choices that are in force.
type phrases []string

func (p *phrases) add(inForce bool, text string) {
	if inForce {
		*p = append(*p, text)
	}
}

func rowsInWords(a *query.Answer, heading string) string {
	s, p := a.State, phrases{heading}
	p.add(s.Kind != "", "kind "+s.Kind)
	p.add(s.Where != "", "where "+a.Table.Titled(s.Where))
	p.add(len(s.Entries) > 0, "only "+firstFew(s.Entries))
	p.add(len(s.TickedOff) > 0, "without "+firstFew(s.TickedOff))
	p.add(s.Stretch != view.Stretch{}, "runs from "+s.Stretch.From+" to "+cmp.Or(s.Stretch.Until, "the last"))
	p.add(s.Split != "", "split by "+s.Split)
	p.add(len(s.GroupBy) > 0, "grouped by "+strings.Join(s.GroupBy, " and "))
	return strings.Join(p, "; ")
}

func measureInWords(a *query.Answer) string {
	p := phrases{a.State.Measure}
	p.add(a.PerSecond(), "per second")
	p.add(a.State.Delta, "as the increase since the run before")
	p.add(a.Comparing() && a.State.Shares, "as shares of each row")
	return strings.Join(p, ", ")
}

func filtersInWords(s view.State) string {
	var p phrases
	p.add(s.From != "", "from "+s.From)
	p.add(s.Until != "", "until "+s.Until)
	for _, filter := range s.Filters {
		p.add(true, strings.ToLower(filter.Kind.Title())+" "+model.PatternTitle(filter.Pattern))
	}
	p.add(s.View == view.Sandwich, "pivot on "+model.PatternTitle(s.Pivot))
	p.add(s.HideIdle, "idle hidden")
	p.add(s.Collapse, "recursion collapsed")
	p.add(s.Properties, "with properties")
	p.add(s.LastFrame != "", "last frame "+s.LastFrame)
	p.add(s.View == view.BottomUp, "bottom up")
	return strings.Join(p, "; ")
}

func baselineInWords(a *query.Answer) string {
	title := query.BaselineTitle(a.Table, a.State.Baseline)
	return fmt.Sprintf("%s (%s)", title, query.Counted(len(a.Base()), "observation", "observations"))
}
