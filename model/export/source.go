package export

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/query"
)

type sourceReport struct {
	Measure   string           `json:"measure"`
	Unit      string           `json:"unit"`
	Functions []sourceFunction `json:"functions"`
}

type sourceFunction struct {
	topFunction
	Files []sourceFile `json:"files"`
}

type sourceFile struct {
	File  string       `json:"file"`
	Found string       `json:"found"`
	Notes []string     `json:"notes"`
	Lines []sourceLine `json:"lines"`

	hottest int
}

type sourceLine struct {
	Line  int64        `json:"line"`
	Text  string       `json:"text"`
	Self  model.Amount `json:"self"`
	Total model.Amount `json:"total"`
	*baseLine
}

// baseLine is set in a comparison.
type baseLine struct {
	BaseSelf  model.Amount `json:"base_self"`
	BaseTotal model.Amount `json:"base_total"`
	Change    float64      `json:"change"`
}

// Source writes the lines of the functions whose names match, the largest total first: of so many, or with 0, of all.
func Source(w io.Writer, a *query.Answer, pattern model.Pattern, sources *query.Sources, style Style, most int) error {
	functions, tree, err := a.Unpivoted().Top()
	if err != nil {
		return err
	}
	c := a.Lens.Collection
	functions = slices.DeleteFunc(functions, func(f flame.Function) bool { return !pattern.Matches(c.Name(f.ID)) })
	if len(functions) == 0 {
		return fmt.Errorf("no function with %s matches", a.State.Measure)
	}
	slices.SortStableFunc(functions, func(x, y flame.Function) int { return cmp.Compare(y.Weight, x.Weight) })
	report := sourceReport{Measure: a.State.Measure, Unit: a.Lens.Unit()}
	for _, f := range functions[:first(len(functions), most)] {
		listings, err := a.Listings(f.ID, sources)
		if err != nil {
			return err
		}
		function := c.Function(f.ID)
		listed := sourceFunction{topFunction{function.Name, function.Qualifier, tree.Amount(f.Self), tree.Amount(f.Total)}, []sourceFile{}}
		for _, listing := range listings {
			listed.Files = append(listed.Files, newSourceFile(listing, a.Comparing()))
		}
		report.Functions = append(report.Functions, listed)
	}
	switch style {
	case JSON:
		return writeJSON(w, report)
	case CSV:
		return report.writeCSV(w, a.Comparing())
	}
	fmt.Fprintln(w, sentence(a.RootTitle(tree)))
	if err := report.writeTables(w, a); err != nil || len(report.Functions) == len(functions) {
		return err
	}
	_, err = fmt.Fprintf(w, "\n%s; -n 0 lists them all.\n", query.Counted(len(functions)-len(report.Functions), "more function matches", "more functions match"))
	return err
}

func newSourceFile(listing query.Listing, comparing bool) sourceFile {
	file := sourceFile{listing.File, listing.Place, append([]string{}, listing.Notes...), []sourceLine{}, -1}
	for i, l := range listing.Lines {
		line := sourceLine{l.Number, l.Text, l.Self, l.Total, nil}
		if comparing {
			line.baseLine = &baseLine{l.BaseSelf, l.BaseTotal, l.Change}
		}
		if i == listing.Hottest && math.Abs(l.Heat) > 0 {
			file.hottest = i
		}
		file.Lines = append(file.Lines, line)
	}
	return file
}

func (r sourceReport) writeCSV(w io.Writer, comparing bool) error {
	headings := []string{"name", "qualifier", "file", "#line", "text", "#self", "#total"}
	if comparing {
		headings = append(headings, "#base_self", "#base_total", "#change")
	}
	t := newTable(headings...)
	for _, f := range r.Functions {
		for _, file := range f.Files {
			for _, l := range file.Lines {
				cells := []string{f.Name, f.Qualifier, file.File, strconv.FormatInt(l.Line, 10), l.Text, l.Self.String(), l.Total.String()}
				if comparing {
					cells = append(cells, l.BaseSelf.String(), l.BaseTotal.String(), decimal(l.Change))
				}
				t.add(cells...)
			}
		}
	}
	return t.write(w, CSV)
}

func (r sourceReport) writeTables(w io.Writer, a *query.Answer) error {
	for _, f := range r.Functions {
		fmt.Fprintf(w, "\n%s: %s self, %s total\n", abridged(qualified(f.Name, f.Qualifier), longestCell), f.Self.Human(r.Unit), f.Total.Human(r.Unit))
		if len(f.Files) == 0 {
			fmt.Fprintln(w, "The profile has no lines for it.")
		}
		for _, file := range f.Files {
			title := file.File
			if file.Found != "" && file.Found != file.File {
				title += ", from " + file.Found
			}
			for _, line := range append([]string{title}, file.Notes...) {
				fmt.Fprintln(w, OneLine(line))
			}
			if err := file.table(a).write(w, Table); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f sourceFile) table(a *query.Answer) *table {
	unit, changeUnit := a.Lens.Unit(), a.ChangeUnit()
	figure := func(amount model.Amount) string {
		if amount.Units == 0 {
			return "."
		}
		return amount.Human(unit)
	}
	headings := []string{"#self", "#total", "", "#line", ""}
	if a.Comparing() {
		headings = slices.Insert(headings, 2, "#base", "#change")
	}
	t := newTable(headings...)
	for i, l := range f.Lines {
		cells := []string{figure(l.Self), figure(l.Total), "", "gone", strings.ReplaceAll(l.Text, "\t", "    ")}
		if i == f.hottest {
			cells[2] = ">"
		}
		if l.Line > 0 {
			cells[3] = strconv.FormatInt(l.Line, 10)
		}
		if a.Comparing() && l.Change == 0 {
			cells = slices.Insert(cells, 2, figure(l.BaseTotal), ".")
		} else if a.Comparing() {
			cells = slices.Insert(cells, 2, figure(l.BaseTotal), paint.Signed(l.Change, changeUnit))
		}
		t.add(cells...)
	}
	return t
}
