package export

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"flamebook/model/compare"
	"flamebook/model/internal/outlier"
	"flamebook/model/paint"
	"flamebook/model/query"
)

type outliersReport struct {
	Measure string       `json:"measure"`
	Entries []oddityJSON `json:"entries"`
}

type oddityJSON struct {
	Key     string      `json:"key"`
	Label   string      `json:"label"`
	Score   float64     `json:"score"`
	Outlier bool        `json:"outlier"`
	Because []causeJSON `json:"because"`
}

// causeJSON has shares from 0 to 1.
type causeJSON struct {
	Name      string   `json:"name"`
	Qualifier string   `json:"qualifier"`
	Share     float64  `json:"share"`
	Typical   float64  `json:"typical"`
	Chain     []string `json:"chain"`
}

// Outliers writes the rows of the working set, the most unusual first: so many, or with 0, all.
func Outliers(w io.Writer, a *query.Answer, style Style, most int) error {
	if err := a.Vacancy(); err != nil {
		return err
	}
	oddities, err := a.Outliers()
	if err != nil {
		return err
	}
	rounded := func(value float64) float64 { return math.Round(value*1e6) / 1e6 } // they were kept as float32
	report := outliersReport{Measure: a.State.Measure}
	for _, o := range oddities[:first(len(oddities), most)] {
		entry := oddityJSON{o.Row.Key, o.Row.Label, rounded(o.Score), o.Outlier(), []causeJSON{}}
		for i, cause := range o.Because {
			function := a.Lens.Collection.Function(cause.Function)
			found := causeJSON{Name: function.Name, Qualifier: function.Qualifier, Share: rounded(cause.Share), Typical: rounded(cause.Typical)}
			for _, id := range o.Chains[i] {
				found.Chain = append(found.Chain, a.Lens.Collection.Name(id))
			}
			entry.Because = append(entry.Because, found)
		}
		report.Entries = append(report.Entries, entry)
	}
	if style == JSON {
		return writeJSON(w, report)
	}
	if style == Markdown {
		return writeOutliersMarkdown(w, a, report, oddities)
	}
	return report.table(style).write(w, style)
}

func writeOutliersMarkdown(w io.Writer, a *query.Answer, report outliersReport, all []compare.Oddity) error {
	outliers := 0
	for _, o := range all {
		if o.Outlier() {
			outliers++
		}
	}
	var m markdown
	m.title(fmt.Sprintf("%s: %s among %s", report.Measure, query.Counted(outliers, "outlier", "outliers"), query.Counted(len(all), "row", "rows")))
	m.table(report.table(Markdown))
	m.leftOut(len(report.Entries), len(all), "row", "rows")
	c := newRowsCaption(a, measureInWords(a))
	c.rows, c.caveats = rowsInWords(a, query.Counted(len(all), "row", "rows")), a.Caveats()
	if len(all) < outlier.FewestRows {
		c.caveats = append(c.caveats, fmt.Sprintf("it takes %d entries to say what is usual", outlier.FewestRows))
	}
	return m.end(w, c)
}

func (r outliersReport) table(style Style) *table {
	t := newTable("#score", "outlier", "entry", "because")
	if style == CSV {
		t = newTable("key", "#score", "outlier", "because")
	}
	for _, entry := range r.Entries {
		var causes []string
		for _, cause := range entry.Because {
			causes = append(causes, fmt.Sprintf("%s %s (typical %s)", cause.Name, paint.Percent(cause.Share, 1), paint.Percent(cause.Typical, 1)))
		}
		switch score := strconv.FormatFloat(entry.Score, 'f', 1, 64); {
		case style == CSV:
			t.add(entry.Key, decimal(entry.Score), strconv.FormatBool(entry.Outlier), strings.Join(causes, "; "))
		case !entry.Outlier:
			t.add(score, "no", entry.Label, "")
		case len(causes) == 0:
			t.add(score, "yes", entry.Label, "")
		default:
			t.add(score, "yes", entry.Label, causes[0])
			for _, cause := range causes[1:] {
				t.add("", "", "", cause)
			}
		}
	}
	return t
}
