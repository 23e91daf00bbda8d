package export_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	runtimepprof "runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/memreport"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

var (
	asReport   = export.Options{Format: export.Named("aboutmemory")}
	asReports  = export.Options{Format: asReport.Format, Each: true}
	asSeparate = export.Options{Format: asReport.Format, Separate: true}
)

// savedAs exports what a state shows of some files, and returns the new file's path.
func savedAs(t *testing.T, name string, state view.State, options export.Options, inputs ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	_, err := export.Save(t.Context(), path, openedWhole(t, inputs...), state, options)
	kit.Must(t, err)
	return path
}

func openedWhole(t *testing.T, paths ...string) *model.Collection {
	t.Helper()
	c := load.Paths(t, paths...)
	kit.Equal(t, "warnings", c.Warnings, nil)
	return c
}

// reportsIn reads a file as Firefox does: as gzip if its name says so.
func reportsIn(t *testing.T, path string) (reports []memreport.Report, text []byte) {
	t.Helper()
	text = kit.ReadFile(t, path)
	if strings.HasSuffix(path, ".gz") {
		r, err := gzip.NewReader(bytes.NewReader(text))
		kit.Must(t, err)
		text, err = io.ReadAll(r)
		kit.Must(t, err)
	}
	var file struct{ Reports []memreport.Report }
	kit.Must(t, json.Unmarshal(text, &file))
	return file.Reports, text
}

func amountsByPath(reports []memreport.Report) map[string]int64 {
	amounts := map[string]int64{}
	for _, r := range reports {
		amounts[r.Path] += r.Amount
	}
	return amounts
}

func TestEveryReportSurvives(t *testing.T) {
	check := func(t *testing.T, input string) {
		sums := func(path string) map[memreport.Report]int64 {
			reports, _ := reportsIn(t, path)
			amounts := map[memreport.Report]int64{}
			for _, r := range reports {
				amount := r.Amount
				r.Path, r.Amount = strings.TrimSuffix(r.Path, "/(self)"), 0
				if r.Path != "explicit/heap-unclassified" {
					amounts[r] += amount
				}
			}
			return amounts
		}
		output := savedAs(t, "again.json.gz", view.State{}, asSeparate, input)
		kit.Equal(t, "reports", sums(output), sums(input))
		_, text := reportsIn(t, output)
		kit.Equal(t, "first byte that is not ASCII", bytes.IndexFunc(text, func(r rune) bool { return r > 127 }), -1)
	}
	t.Run("fixture", func(t *testing.T) { check(t, kit.Fixture("aboutmemory/browser.json")) })
	t.Run("sample", func(t *testing.T) { check(t, kit.Sample(t, "aboutmemory/tabs-open.json.gz")) })
}

func TestMergedProcessesLoseTheirIDs(t *testing.T) {
	hidden := view.State{}.AddFilter(view.Filter{Kind: view.HideStack, Pattern: "/unclassified|code|images/"})
	reports, _ := reportsIn(t, savedAs(t, "plain.json", hidden, asReport, kit.Fixture("aboutmemory/browser.json")))
	kit.Equal(t, "reports", amountsByPath(reports), map[string]int64{
		"explicit/js/zone(0xN)/strings": 570, "explicit/gfx/(self)": 100, "explicit/gfx/tiles": 10,
		"explicit/heap-unclassified": 0, // or the page would bring back what was hidden
		"js-main-runtime/strings":    500, "event-counts/top(about:home, id=N)/listeners": 12,
		"heap-allocated": 1100, "resident": 9800, "page-faults-soft": 77,
	})
}

func TestKindsAndUnitsOfAWSY(t *testing.T) {
	state := view.State{Rows: view.Rows{Where: "iteration=2 process=Main"}}
	reports, _ := reportsIn(t, savedAs(t, "main.json.gz", state, asReport, kit.Fixture("awsy/0123456789ab.json")))
	var got []string
	for _, r := range reports {
		got = append(got, fmt.Sprintf("%s: %s kind %d units %d = %d", r.Process, r.Path, r.Kind, r.Units, r.Amount))
	}
	kit.Equal(t, "reports", strings.ReplaceAll(strings.Join(got, "\n"), "Main Process: ", ""), `explicit/gfx/(self) kind 1 units 0 = 100
explicit/gfx/tiles kind 1 units 0 = 20
explicit/heap-unclassified kind 1 units 0 = 10
explicit/js/a\b.js kind 1 units 0 = 15
explicit/js/zone(0x7f0000001000) kind 1 units 0 = 5
ghost-windows kind 2 units 1 = 0
heap-allocated kind 2 units 0 = 90
heap-overhead-ratio kind 2 units 3 = 457
resident kind 2 units 0 = 500
storage (count)/open kind 2 units 1 = 3
storage/pages kind 2 units 0 = 64`)
}

func TestNoReportHasAnotherBelowIt(t *testing.T) {
	folder := t.TempDir()
	names := rapid.SampledFrom([]string{"a", "b", "a/b", `a\b`, "(self)", "é😀", model.NoStack, "heap-unclassified"})
	kit.Check(t, func(rt *rapid.T) {
		var folded string
		var total int64
		for _, stack := range rapid.SliceOfN(rapid.SliceOfN(names, 1, 4), 1, 12).Draw(rt, "stacks") {
			value := rapid.Int64Range(1, 1000).Draw(rt, "value")
			folded, total = folded+fmt.Sprintln(strings.Join(stack, ";"), value), total+value
		}
		path := filepath.Join(folder, "report.json")
		_, err := export.Save(t.Context(), path, kit.Collect(rt, kit.Profile{Path: "p", Folded: folded}), view.State{}, asReport)
		kit.Must(rt, err)
		reports, _ := reportsIn(t, path)
		for _, r := range reports {
			total -= r.Amount
			inner := slices.ContainsFunc(reports, func(other memreport.Report) bool { return strings.HasPrefix(other.Path, r.Path+"/") })
			kit.Equal(rt, r.Path+" is a leaf of the tree", !inner && strings.HasPrefix(r.Path, "samples (count)/"), true)
		}
		kit.Equal(rt, "what is missing", total, 0)
	})
}

func TestAReportRefusesFractions(t *testing.T) {
	for _, test := range []struct {
		folded string
		mean   bool
	}{{"a 0.5\n", false}, {"a 2\n", true}} {
		c := kit.Collect(t, kit.Profile{Path: "1", Folded: "a 1\n"}, kit.Profile{Path: "2", Folded: test.folded})
		if _, err := export.Write(t.Context(), io.Discard, c, view.State{Mean: test.mean}, asReport); err == nil || !strings.Contains(err.Error(), "whole numbers") {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

var (
	pageProcess = regexp.MustCompile(`(?s)(.*?)\nEnd of ([^\n]*)`)
	pageTree    = regexp.MustCompile(`(?m)^([\d,]+)(?: B)? \(100\.0%\) -- (.*)$`)
)

// inFirefox returns for each file the totals that the page shows, by "process: tree".
func inFirefox(t *testing.T, files ...string) (totals []map[string]int64) {
	t.Helper()
	for _, page := range strings.Split(kit.Firefox(t, files...), "==> ")[1:] {
		shown := map[string]int64{}
		for _, process := range pageProcess.FindAllStringSubmatch(page, -1) {
			for _, tree := range pageTree.FindAllStringSubmatch(process[1], -1) {
				shown[process[2]+": "+tree[2]], _ = strconv.ParseInt(strings.ReplaceAll(tree[1], ",", ""), 10, 64)
			}
		}
		totals = append(totals, shown)
	}
	kit.Equal(t, "pages", len(totals), len(files))
	return totals
}

func totalInPprof(t *testing.T, path, measure string) (total int64) {
	t.Helper()
	p, err := profile.ParseData(kit.ReadFile(t, path))
	kit.Must(t, err)
	at, err := p.SampleIndexByName(measure)
	kit.Must(t, err)
	for _, sample := range p.Sample {
		total += sample.Value[at]
	}
	return total
}

func TestProfilesInFirefox(t *testing.T) {
	held := make([]byte, 32<<20) // large enough to be sampled for sure
	runtime.GC()
	var recorded bytes.Buffer
	kit.Must(t, runtimepprof.WriteHeapProfile(&recorded))
	runtime.KeepAlive(held)
	folder := t.TempDir()
	heap, cpu := kit.WriteFile(t, folder, "heap.pb.gz", recorded.Bytes()), kit.Fixture("fleet/compiler.pb.gz")
	odd := []string{kit.WriteFile(t, folder, "constructor", []byte("a/b;é 3\na/b 4\n")), kit.WriteFile(t, folder, "other", []byte("a;b 5\n"))}
	kit.Equal(t, "totals", inFirefox(t,
		savedAs(t, "heap.json.gz", view.State{}, asReport, heap),
		savedAs(t, "cpu.json.gz", view.State{}, asReport, cpu),
		savedAs(t, "odd.json", view.State{}, asSeparate, odd...),
		savedAs(t, "merged.json.gz", view.State{}, asReport, kit.Fixture("aboutmemory/browser.json")),
	), []map[string]int64{
		{"heap.pb.gz: explicit": totalInPprof(t, heap, "inuse_space")},
		{"compiler.pb.gz: cpu (nanoseconds)": totalInPprof(t, cpu, "cpu")},
		{"constructor_: samples (count)": 7, "other: samples (count)": 5},
		{"sum of 3 entries: explicit": 5100, "sum of 3 entries: js-main-runtime": 500, "sum of 3 entries: event-counts": 12},
	})
}

func TestMemorySamplesInFirefox(t *testing.T) {
	var changeset struct {
		Checkpoints int
		Rows        []struct {
			Iteration           int
			Checkpoint, Process string
			Explicit            int64
		}
	}
	var browser struct {
		Processes []struct {
			Process  string
			Explicit int64 `json:"explicit_with_dropped"`
		}
	}
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "awsy/multi-process.expected.json")), &changeset))
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "aboutmemory/tabs-open.expected.json")), &browser))
	grouped := view.State{Rows: view.Rows{GroupBy: []string{"iteration", "checkpoint"}}}
	folder := savedAs(t, "reports", grouped, asReports, kit.Sample(t, "awsy/multi-process.json.gz"))
	files, err := filepath.Glob(filepath.Join(folder, "*"))
	kit.Must(t, err)
	kit.Equal(t, "files", len(files), changeset.Checkpoints)
	kit.Equal(t, "processes", len(openedWhole(t, folder).Entries), len(changeset.Rows))

	want := []map[string]int64{{}, {}}
	for _, row := range changeset.Rows {
		if row.Iteration == 1 && row.Checkpoint == "TabsOpen" {
			want[0][row.Process+" Process: explicit"] = row.Explicit
		}
	}
	for _, p := range browser.Processes {
		want[1][p.Process+": explicit"] = p.Explicit
	}
	got := inFirefox(t, filepath.Join(folder, "iteration=1,checkpoint=TabsOpen.json.gz"),
		savedAs(t, "again.json.gz", view.State{}, asSeparate, kit.Sample(t, "aboutmemory/tabs-open.json.gz")))
	for _, totals := range got {
		maps.DeleteFunc(totals, func(tree string, _ int64) bool { return !strings.HasSuffix(tree, ": explicit") })
	}
	kit.Equal(t, "totals", got, want)
}
