package export

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"flamebook/model/paint"
	"flamebook/model/query"
)

type trendsReport struct {
	Measure string          `json:"measure"`
	Unit    string          `json:"unit"`
	Trends  []query.Finding `json:"trends"`
	Checked []string        `json:"checked"`
}

// Findings writes findings, and what was looked for, as a Table, as Markdown or as JSON.
// They are those of an answer's working set, in one measure or with "" in every one.
func Findings(w io.Writer, a *query.Answer, measure string, report *query.Findings, style Style) error {
	switch style {
	case JSON:
		return writeJSON(w, *report)
	case Markdown:
		return writeFindingsMarkdown(w, report, newRowsCaption(a, measure))
	}
	return writeFindingsTable(w, report)
}

// Trends is Findings for the trends in an answer's measure.
func Trends(w io.Writer, a *query.Answer, report *query.Findings, style Style) error {
	if style == JSON {
		return writeJSON(w, trendsReport{a.State.Measure, a.Lens.Unit(), report.Findings, report.Checked})
	}
	return Findings(w, a, a.State.Measure, report, style)
}

const nothingFound = "No findings."

// opensStory reports whether a finding is the first of several about one host or function.
func opensStory(all []query.Finding, i int) bool {
	return all[i].Story != "" && (i == 0 || all[i-1].Story != all[i].Story)
}

// chainEnd writes a finding's function with its nearest callers and callees.
func chainEnd(f query.Finding) string {
	const callers, callees, longest = 2, 1, 50
	at := len(f.Chain) - 1
	for at > 0 && f.Chain[at] != f.Function {
		at--
	}
	var names []string
	for _, name := range f.Chain[max(0, at-callers):min(len(f.Chain), at+callees+1)] {
		forms := paint.Shortenings(name)
		form := forms[max(0, slices.IndexFunc(forms, func(form string) bool { return len(form) <= longest }))]
		names = append(names, abridged(form, longestCell))
	}
	return strings.Join(names, " > ")
}

func writeFindingsTable(w io.Writer, report *query.Findings) error {
	var out bytes.Buffer
	if len(report.Findings) == 0 {
		fmt.Fprintln(&out, nothingFound)
	}
	for i, f := range report.Findings {
		if i > 0 && (f.Story == "" || opensStory(report.Findings, i)) {
			fmt.Fprintln(&out)
		}
		fmt.Fprintf(&out, "%-7s  %s\n", f.Type, sentence(f.Text))
		if len(f.Chain) > 1 {
			fmt.Fprintf(&out, "%-7s  %s\n", "", sentence(chainEnd(f)))
		}
	}
	fmt.Fprintln(&out, "\nChecked:")
	for _, text := range report.Checked {
		fmt.Fprintln(&out, "  "+sentence(text))
	}
	_, err := out.WriteTo(w)
	return err
}

func writeFindingsMarkdown(w io.Writer, report *query.Findings, c caption) error {
	var m markdown
	fmt.Fprint(&m, "## Findings\n\n")
	if len(report.Findings) == 0 {
		fmt.Fprintln(&m, nothingFound)
	}
	for i, f := range report.Findings {
		if opensStory(report.Findings, i) {
			fmt.Fprintf(&m, "- **%s**\n", plainMarkdown(f.Story))
		}
		indent := ""
		if f.Story != "" {
			indent = "  "
		}
		m.finding(indent, f)
	}
	fmt.Fprint(&m, "\n## Checked\n\n")
	for _, text := range report.Checked {
		fmt.Fprintln(&m, "- "+plainMarkdown(text))
	}
	return m.end(w, c)
}
