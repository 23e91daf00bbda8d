package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

type finding struct {
	Type, Measure, Unit, Function, Shape, Since string
	Chain, Rows                                 []string
	Before, After                               float64
}

// inLots writes 10 rounds of two lots, in folders that say nothing of time. In lot b, a function
// with a hostile name takes 1,000 samples from the sixth round on, and 100 before.
func inLots(t *testing.T) (name string) {
	t.Chdir(t.TempDir())
	name = "<img_src=x>*[a](http://b)\x1b[31m"
	for _, lot := range []string{"a", "b"} {
		for round := range 10 {
			samples := 100
			if lot == "b" && round >= 5 {
				samples = 1000
			}
			text := fmt.Sprintf("main;one 900\nmain;two 800\nmain;three 700\nmain;%s %d\n", name, samples)
			kit.WriteFile(t, "lots", fmt.Sprintf("%s/2026-03-02T%02d00/%s.folded", lot, 9+round, string(rune('k'+round))+"x"), []byte(text))
		}
	}
	return name
}

func TestTrendTakesItsSeriesFromColumns(t *testing.T) {
	name := inLots(t)
	type report struct {
		Measure, Unit string
		Trends        []finding
	}
	guessed, _ := decode[report](t, "trend lots")
	kit.Equal(t, "trends among files that share no name", len(guessed.Trends), 0)
	got, _ := decode[report](t, "trend lots --series-by dir1")
	var rows []string
	for round := 5; round < 10; round++ {
		rows = append(rows, fmt.Sprintf("lots/b/2026-03-02T%02d00/%cx.folded", 9+round, 'k'+round))
	}
	kit.Equal(t, "the report", got, report{"samples", "count", []finding{{
		Type: "trend", Measure: "samples", Unit: "count", Function: name, Shape: "step", Since: "2026-03-02T14:00:00Z",
		Chain: []string{"main", name}, Rows: rows, Before: 100, After: 1000,
	}}})
	kit.Equal(t, "an unknown column", flamebook(t, "trend lots --series-by lot", "").status, exitUsage)
}

func TestNamesStayTextInFindings(t *testing.T) {
	inLots(t)
	if table := flamebook(t, "trend lots --series-by dir1", "").stdout; strings.Contains(table, "\x1b") || !strings.Contains(table, "<img") {
		t.Errorf("the table is %q", table)
	}
	markdown := flamebook(t, "trend lots --series-by dir1 --format markdown", "").stdout
	if want := `\<img\_src=x\>\*\[a\](http\://b)`; !strings.Contains(markdown, want) {
		t.Errorf("%s is missing from\n%s", want, markdown)
	}
}

func TestFindingsHaveTheirFields(t *testing.T) {
	report, _ := decode[struct {
		Findings []map[string]json.RawMessage
		Checked  []string
	}](t, "findings --demo")
	var types []string
	for _, f := range report.Findings {
		want := strings.Fields("after before chain function measure qualifier rows text type unit view")
		if string(f["type"]) == `"trend"` {
			want = append(want, "shape", "since")
		}
		delete(f, "story")
		kit.Equal(t, "fields", slices.Sorted(maps.Keys(f)), slices.Sorted(slices.Values(want)))
		types = append(types, strings.Trim(string(f["type"]), `"`))
	}
	kit.Equal(t, "types", slices.Compact(slices.Sorted(slices.Values(types))), []string{"change", "groups", "outlier", "trend"})
	kit.Equal(t, "something was checked", len(report.Checked) > 0, true)
}

func TestDiffAndOutliersNameCauses(t *testing.T) {
	diff, _ := decode[struct{ Causes []finding }](t, "diff --demo --base version=v1")
	if len(diff.Causes) != 1 || diff.Causes[0].Function != "main.sortKey" {
		t.Errorf("the causes are %+v", diff.Causes)
	}
	ranked, _ := decode[struct {
		Entries []struct{ Because []struct{ Chain []string } }
	}](t, "outliers --demo --cluster")
	kit.Equal(t, "the chain", ranked.Entries[0].Because[0].Chain[:4], []string{"main.(*shop).serve", "main.(*shop).handle", "main.(*shop).authenticate", "main.verifyPassword"})
}
