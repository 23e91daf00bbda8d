package export

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

type diffReport struct {
	Measure     string          `json:"measure"`
	Unit        string          `json:"unit"`
	BaseEntries int             `json:"base_entries"`
	NewEntries  int             `json:"new_entries"`
	Per         view.Per        `json:"per"`
	PairedBy    []string        `json:"paired_by"`
	PerSecond   bool            `json:"per_second"`
	Total       diffFunction    `json:"total"`
	Functions   []diffFunction  `json:"functions"`
	Causes      []query.Finding `json:"causes"`
	// Processes is only there for memory reports.
	Processes []query.ProcessChange `json:"processes,omitempty"`
}

type diffFunction struct {
	Name      string          `json:"name"`
	Qualifier string          `json:"qualifier"`
	Base      float64         `json:"base"`
	New       float64         `json:"new"`
	P         *float64        `json:"p"`
	Verdict   compare.Verdict `json:"verdict"`
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (f diffFunction) p(digits int) string {
	if f.P == nil {
		return ""
	}
	return strconv.FormatFloat(*f.P, 'g', digits, 64)
}

func newDiffFunction(function model.Function, change compare.Change) diffFunction {
	f := diffFunction{function.Name, function.Qualifier, change.Base, change.New, &change.P, change.Verdict}
	if math.IsNaN(change.P) {
		f.P = nil
	}
	return f
}

func newDiffReport(a *query.Answer, diff *compare.Diff, most int) diffReport {
	per, pairedBy := a.Observed()
	report := diffReport{
		Measure: a.State.Measure, Unit: a.ChangeUnit(), BaseEntries: len(a.Base()), NewEntries: len(a.Shown()),
		Per: per, PairedBy: append([]string{}, pairedBy...), PerSecond: a.PerSecond(),
		Total: newDiffFunction(model.Function{}, diff.Total), Functions: []diffFunction{}, Processes: a.ProcessChanges(),
	}
	for _, change := range diff.Changes[:first(len(diff.Changes), most)] {
		report.Functions = append(report.Functions, newDiffFunction(a.Lens.Collection.Function(change.ID), change))
	}
	return report
}

// Diff writes the causes of a comparison, and its functions with the real changes first: so many, or with 0, all.
func Diff(w io.Writer, a *query.Answer, style Style, most int) error {
	diff, err := a.Diff()
	if err != nil {
		return err
	}
	report := newDiffReport(a, diff, most)
	report.Causes, err = a.Causes()
	if err != nil {
		return err
	}
	switch style {
	case JSON:
		return writeJSON(w, report)
	case CSV:
		t := newTable("name", "qualifier", "#base", "#new", "#p", "verdict")
		for _, f := range report.Functions {
			t.add(f.Name, f.Qualifier, decimal(f.Base), decimal(f.New), f.p(-1), string(f.Verdict))
		}
		return t.write(w, style)
	}
	t := newTable("#base", "#new", "#change", "#", "#p", "verdict", a.Terms().One)
	for _, f := range report.Functions {
		t.add(model.HumanFloat(f.Base, report.Unit), model.HumanFloat(f.New, report.Unit), paint.Signed(f.New-f.Base, report.Unit),
			paint.Growth(f.Base, f.New), f.p(2), string(f.Verdict), qualified(f.Name, f.Qualifier))
	}
	tree, _ := a.Tree() // the comparison was made from it
	if style == Markdown {
		var m markdown
		m.title(a.RootTitle(tree))
		m.causes(report.Causes, diff, a.Terms(), most)
		if len(report.Processes) > 0 {
			m.table(processTable(report))
			fmt.Fprintln(&m)
		}
		m.table(t)
		m.leftOut(len(report.Functions), len(diff.Changes), a.Terms().One, strings.ToLower(a.Terms().Many))
		return m.end(w, newCaption(a))
	}
	fmt.Fprintln(w, sentence(a.RootTitle(tree)))
	for _, cause := range report.Causes {
		fmt.Fprintln(w, "cause: "+sentence(cause.Text))
	}
	if len(report.Processes) > 0 {
		if err := processTable(report).write(w, style); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return t.write(w, style)
}

// processTable has a line for each process, or for just one, a line for each of its numbers.
func processTable(report diffReport) *table {
	t := newTable("#base", "#new", "#change", "#", "process")
	add := func(name, unit string, base, shown float64) {
		t.add(model.HumanFloat(base, unit), model.HumanFloat(shown, unit), paint.Signed(shown-base, unit), paint.Growth(base, shown), name)
	}
	for _, p := range report.Processes {
		add(p.Name, report.Unit, p.Base, p.New)
		for i := 0; i < len(p.Numbers) && len(report.Processes) == 1; i++ {
			n := p.Numbers[i]
			add(p.Name+": "+n.Name, n.Unit, n.Base, n.New)
		}
	}
	return t
}

func (m *markdown) causes(causes []query.Finding, diff *compare.Diff, terms query.Terms, most int) {
	written := first(len(causes), most)
	for _, cause := range causes[:written] {
		m.finding("", cause)
	}
	m.leftOut(written, len(causes), "cause", "causes")
	isReal := func(c compare.Change) bool { return c.Verdict.Real() }
	switch {
	case len(causes) > 0:
		fmt.Fprintln(m)
	case !diff.Tested:
		fmt.Fprint(m, "There are too few observations to tell a change from noise.\n\n")
	case !slices.ContainsFunc(diff.Changes, isReal):
		fmt.Fprintf(m, "No %s changed beyond noise.\n\n", terms.One)
	}
}
