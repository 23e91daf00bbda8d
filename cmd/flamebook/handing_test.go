package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/assets"
	"flamebook/testdata/kit"
)

func printed(t *testing.T, line string) string {
	t.Helper()
	result := flamebook(t, line, "")
	if result.status != exitDone {
		t.Fatalf("%s: %+v", line, result)
	}
	return result.stdout
}

func hasInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
		rest = after
	}
}

func TestMarkdownSaysWhatItShows(t *testing.T) {
	inFleet(t)
	kit.Equal(t, "top", printed(t, "top fleet --where dir1=old --hide-stack idle -n 1 --format markdown"),
		"**samples 300 (66.7 % of all)  ·  sum of 3 entries**\n\n"+
			"| self | share | total | share | function |\n|--:|--:|--:|--:|:--|\n| 300 | 66.7 % | 300 | 66.7 % | `work` |\n\nAnd 1 more function.\n\n"+
			"> **Source:** fleet (6 entries) · **Rows:** sum of 3 entries; where version=old · **Measure:** samples · **Filters:** hide stack idle\n")
	diff := printed(t, "diff fleet --base dir1=old --format markdown")
	hasInOrder(t, diff, "250, was 150", "- *change*: work", "| 100 | 200 | +100 | +100.0 % |", "**Baseline:** version=old (3 observations)")
	hasInOrder(t, printed(t, "outliers fleet --format markdown"), "among 6 rows", "| score |", "**Source:** fleet")
	hasInOrder(t, printed(t, "findings fleet --hide-frame idle --format markdown"), "## Findings", "**Measure:** every one · **Filters:** hide frame idle")
	hasInOrder(t, printed(t, "export fleet --base dir1=old --to svg -o -"), "Source: fleet (6 entries)", "Baseline: version=old")
	printed(t, "export fleet --base dir1=old -o cmp.md")
	kit.Equal(t, "cmp.md", string(kit.ReadFile(t, "cmp.md")), diff)
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	result := flamebook(t, "top - --format markdown", "<b>@all 3\na|b 2\n`[x](y) 1\n")
	hasInOrder(t, result.stdout, "| `<b>@all` |", `| a\|b |`, "| \\`\\[x\\](y) |")
}

func TestListWritesSoManyRows(t *testing.T) {
	inFleet(t)
	for format, lines := range map[string]int{"table": 4, "csv": 3} {
		kit.Equal(t, format, strings.Count(printed(t, "list fleet -n 2 --format "+format), "\n"), lines)
	}
	kit.Equal(t, "json", strings.Count(printed(t, "list fleet -n 2 --format json"), `"key"`), 2)
	hasInOrder(t, printed(t, "list fleet -n 2 --format markdown"), "1,200", "And 4 more rows.")
}

func TestABundleOpensWithoutItsSources(t *testing.T) {
	for _, sources := range []string{
		"fleet", "fleet/old fleet/new", "fleet/old/1.folded", "fleet/old/1.folded fleet/new/1.folded packed/shop.zip", "packed/shop.zip", "--demo mixed", ".",
	} {
		inFleet(t)
		kit.WriteFile(t, "packed", "shop.zip", assets.Demo)
		const choices = " --hide-stack idle --sort -entry"
		list, top := printed(t, "list --format json "+sources+choices), printed(t, "top "+sources+choices)
		printed(t, "export -o all.flamebook "+sources+choices)
		elsewhere := t.TempDir()
		kit.Must(t, os.Rename("all.flamebook", filepath.Join(elsewhere, "renamed")))
		for _, folder := range []string{"fleet", "mixed", "packed"} {
			kit.Must(t, os.RemoveAll(folder))
		}
		t.Chdir(elsewhere)
		printed(t, "export renamed -o again.flamebook")
		for _, bundle := range []string{"renamed", "again.flamebook"} {
			kit.Equal(t, sources+": list", printed(t, "list --format json "+bundle), list)
			kit.Equal(t, sources+": top", printed(t, "top "+bundle), top)
		}
	}
}

func TestABundleKeepsAComparisonAndRefusesWhatItCannotHold(t *testing.T) {
	inFleet(t)
	printed(t, "export fleet --base dir1=old -o cmp.flamebook")
	kit.Equal(t, "diff", printed(t, "diff cmp.flamebook"), printed(t, "diff fleet --base dir1=old"))
	whole := kit.ReadFile(t, "cmp.flamebook")
	kit.WriteFile(t, ".", "cut.flamebook", whole[:len(whole)/2])
	for line, says := range map[string]string{
		"top cut.flamebook":                      "damaged or cut short",
		"export cmp.flamebook -o cmp.flamebook":  "one of the inputs",
		"export - -o piped.flamebook":            "stdin was not read from a file",
		"export fleet --each --to bundle -o out": "none for each row",
	} {
		result := flamebook(t, line, "a 1\n")
		kit.Equal(t, line, result.status, exitFailed)
		hasInOrder(t, result.stderr, says)
	}
}
