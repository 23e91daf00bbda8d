package export

import (
	"fmt"
	"io"
	"strings"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
)

type topReport struct {
	Measure   string        `json:"measure"`
	Unit      string        `json:"unit"`
	Total     model.Amount  `json:"total"`
	Entries   int           `json:"entries"`
	Functions []topFunction `json:"functions"`
}

type topFunction struct {
	Name      string       `json:"name"`
	Qualifier string       `json:"qualifier"`
	Self      model.Amount `json:"self"`
	Total     model.Amount `json:"total"`
}

// first returns how many of n rows to write when the user wants so many, or with 0, all.
func first(n, wanted int) int {
	if wanted <= 0 {
		return n
	}
	return min(n, wanted)
}

// qualified adds the qualifier to a name that does not hold it already.
func qualified(name, qualifier string) string {
	if strings.Contains(name, qualifier) {
		return name
	}
	return name + "  " + qualifier
}

// Top writes functions by self value: so many, or with 0, all.
func Top(w io.Writer, a *query.Answer, style Style, most int) error {
	functions, tree, err := a.Top()
	if err != nil {
		return err
	}
	report := topReport{a.State.Measure, a.Lens.Unit(), tree.Amount(tree.Root().Total), len(a.Shown()), []topFunction{}}
	for _, f := range functions[:first(len(functions), most)] {
		function := a.Lens.Collection.Function(f.ID)
		report.Functions = append(report.Functions, topFunction{function.Name, function.Qualifier, tree.Amount(f.Self), tree.Amount(f.Total)})
	}
	switch style {
	case JSON:
		return writeJSON(w, report)
	case CSV:
		t := newTable("name", "qualifier", "#self", "#total")
		for _, f := range report.Functions {
			t.add(f.Name, f.Qualifier, f.Self.String(), f.Total.String())
		}
		return t.write(w, style)
	}
	t := newTable("#self", "#share", "#total", "#share", a.Terms().One)
	for i, f := range report.Functions {
		self, total := tree.Shares(functions[i].Figures)
		t.add(f.Self.Human(report.Unit), paint.Percent(self, 1), f.Total.Human(report.Unit), paint.Percent(total, 1), qualified(f.Name, f.Qualifier))
	}
	if style == Markdown {
		var m markdown
		m.title(a.RootTitle(tree))
		m.table(t)
		m.leftOut(len(report.Functions), len(functions), a.Terms().One, strings.ToLower(a.Terms().Many))
		return m.end(w, newCaption(a))
	}
	fmt.Fprintln(w, sentence(a.RootTitle(tree)))
	return t.write(w, style)
}

func writeFunctionsCSV(w io.Writer, j *job) error {
	if j.Comparing() {
		return Diff(w, j.Answer, CSV, 0)
	}
	return Top(w, j.Answer, CSV, 0)
}
