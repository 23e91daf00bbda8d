package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

// answerTo returns all that a command line prints.
func answerTo(t *testing.T, args ...string) (out, complaints string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), args, nil, &stdout, &stderr); status != exitDone {
		t.Fatalf("%q ended with %d:\n%s", args, status, &stderr)
	}
	return stdout.String(), stderr.String()
}

type tally struct{ Objects, Size int64 }

var tallyLine = regexp.MustCompile(`(?m)^ *(\d+) +(\d+) +(?:@\d+|-)  (.*)$`)

// talliesOf runs new, gone or survivors.
func talliesOf(t *testing.T, command string, paths ...string) (byClass map[string]tally, text string) {
	t.Helper()
	text, _ = answerTo(t, append([]string{"heap", "-c", command + " -n 0"}, paths...)...)
	byClass = map[string]tally{}
	for _, match := range tallyLine.FindAllStringSubmatch(text, -1) {
		size, _ := strconv.ParseInt(match[1], 10, 64)
		objects, _ := strconv.ParseInt(match[2], 10, 64)
		byClass[match[3]] = tally{objects, size}
	}
	return byClass, text
}

type leakFinding struct {
	Function, Text string
	Chain          []string
	View           struct{ Objects string }
}

func leaksIn(t *testing.T, paths ...string) (leaks []leakFinding) {
	t.Helper()
	out, _ := answerTo(t, append([]string{"findings", "--format", "json"}, paths...)...)
	var report struct{ Findings []leakFinding }
	kit.Must(t, json.Unmarshal([]byte(out), &report))
	return report.Findings
}

func TestSurvivorsAreTheLeak(t *testing.T) {
	paths := kit.ShopSnapshots(t, 3, 700)
	survivors, text := talliesOf(t, "survivors", paths[2], paths[0], paths[1])
	kit.Equal(t, "receipts", survivors["Receipt"].Objects, 700)
	kit.Equal(t, "baskets and their items", []tally{survivors["Basket"], survivors["{product, count}"]}, []tally{{}, {}})
	// Of the quotes from 1,000 to 1,999, the cache still has those from 1,500.
	kit.Equal(t, "quotes", survivors["Quote"].Objects, 500)
	kit.Equal(t, "a note", strings.Contains(text, "note:"), false)

	folded, _ := answerTo(t, "export", filepath.Dir(paths[0]), "--objects", "survivors", "--properties", "--measure", "objects", "--to", "folded", "-o", "-")
	if !strings.Contains(folded, ".shop: Shop;.recent: Array;Receipt 700\n") || strings.Contains(folded, "Basket") {
		t.Errorf("the flamegraph of the survivors is\n%s", folded)
	}

	leaks := leaksIn(t, paths...)
	if len(leaks) != 1 || !strings.Contains(leaks[0].Text, "from 700 to 2,100 objects") || !strings.Contains(leaks[0].Text, "700 made between") {
		t.Fatalf("the findings are %+v", leaks)
	}
	kit.Equal(t, "the chain", leaks[0].Chain, []string{"global", "Shop", "Array", "Receipt"})
	kit.Equal(t, "its view", leaks[0].View.Objects, "survivors")

	repeats, _ := answerTo(t, "heap", paths[2], "-c", "strings -n 1")
	if !regexp.MustCompile(` 1500 +@\d+  "pounds sterling, paid in advance"`).MatchString(repeats) {
		t.Errorf("the repeated strings are\n%s", repeats)
	}
}

func TestALongSeriesHasTheLeakOnce(t *testing.T) {
	paths := kit.ShopSnapshots(t, 6, 700)
	survivors, _ := talliesOf(t, "survivors", paths...)
	kit.Equal(t, "receipts and quotes", []int64{survivors["Receipt"].Objects, survivors["Quote"].Objects}, []int64{700, 0})
	var rising []string
	for _, f := range leaksIn(t, paths...) {
		if !strings.Contains(f.Text, "levelled") {
			rising = append(rising, f.Function)
		}
	}
	kit.Equal(t, "what rises", rising, []string{"Receipt"})
}

func TestWarmingUpAndAFullCacheAreNoLeak(t *testing.T) {
	kit.Equal(t, "findings", leaksIn(t, kit.ShopSnapshots(t, 3, 0)...), []leakFinding{})
}

// With SNAPSHOTS set to two paths of one process, this checks those in place of new ones.
func TestNewAndGoneAreThoseOfDevTools(t *testing.T) {
	paths := filepath.SplitList(os.Getenv("SNAPSHOTS"))
	if len(paths) == 0 {
		paths = kit.ShopSnapshots(t, 2, 700)
	}
	added, removed := map[string]tally{}, map[string]tally{}
	add := func(to map[string]tally, class string, objects, size int64) {
		class = regexp.MustCompile(` / scope @\d+$`).ReplaceAllString(class, "")
		if objects > 0 {
			to[class] = tally{to[class].Objects + objects, to[class].Size + size}
		}
	}
	for _, row := range kit.DevTools(t, "--base", paths[0], paths[1]).Comparison {
		add(added, row.Name, row.AddedCount, row.AddedSize)
		add(removed, row.Name, row.RemovedCount, row.RemovedSize)
	}
	if len(added) == 0 || len(removed) == 0 {
		t.Fatal("DevTools found no difference")
	}
	groups := slices.Concat(rootGroups(t, paths[0]), rootGroups(t, paths[1]))
	for command, want := range map[string]map[string]tally{"new": added, "gone": removed} {
		got, _ := talliesOf(t, command, paths...)
		for _, name := range groups {
			add(got, "(synthetic)", got[name].Objects, got[name].Size)
			delete(got, name)
		}
		kit.Equal(t, command, got, want)
	}
}

// rootGroups names a snapshot's synthetic nodes, which differ between versions of Node. They keep
// their names here, and DevTools has one class for them all.
func rootGroups(t *testing.T, path string) (names []string) {
	var file struct {
		Snapshot struct {
			Meta struct {
				Fields []string    `json:"node_fields"`
				Types  [1][]string `json:"node_types"`
			}
		}
		Nodes   []int
		Strings []string
	}
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, path), &file))
	meta := file.Snapshot.Meta
	for node := range slices.Chunk(file.Nodes, len(meta.Fields)) {
		if meta.Types[0][node[slices.Index(meta.Fields, "type")]] == "synthetic" {
			names = append(names, file.Strings[node[slices.Index(meta.Fields, "name")]])
		}
	}
	return names
}

func TestTwoProcessesAreComparedByClass(t *testing.T) {
	one, other := kit.ShopSnapshots(t, 2, 700), kit.ShopSnapshots(t, 3, 700)
	for _, paths := range [][]string{{one[0], other[1]}, {one[1], other[2]}, {other[0], one[1]}} {
		more, text := talliesOf(t, "new", paths...)
		kit.Equal(t, "receipts and baskets", []int64{more["Receipt"].Objects, more["Basket"].Objects}, []int64{700, 0})
		kit.Equal(t, "a note", strings.Contains(text, "not all of one process"), true)
	}
	_, complaints := answerTo(t, "top", one[0], other[0], "--objects", "new")
	kit.Equal(t, "a note on twins", strings.Contains(complaints, "not all of one process"), true)

	folded, _ := answerTo(t, append([]string{"export", "--objects", "new", "--measure", "objects", "--to", "folded", "-o", "-"}, append(one, other...)...)...)
	kit.Equal(t, "each process by itself", strings.Contains(folded, "Shop;Array;Basket 2000\n"), true)
}

func TestFitbitsSnapshotsAreComparedByClass(t *testing.T) {
	folder, watch := t.TempDir(), kit.ReadFile(t, kit.Fixture("jerryscript/stopwatch.bin"))
	later, earlier := kit.WriteFile(t, folder, "js-heap. 2026-01-05.10.00.00.bin", watch), kit.WriteFile(t, folder, "js-heap. 2026-01-05.9.05.07.bin", watch)
	tallies, text := talliesOf(t, "gone", later, earlier)
	if len(tallies) > 0 || !strings.Contains(text, "ids are not stable") || !strings.Contains(text, "10.00.00.bin than in js-heap. 2026-01-05.9") {
		t.Errorf("gone gave\n%s", text)
	}
	out, _ := answerTo(t, "heap", earlier, kit.Fixture("jerryscript/stopwatch.fba"), "vulcan", "-c", "classes onLap")
	kit.Equal(t, "in the order of Fitbit's tool", strings.Contains(out, "onLap - app/laps.js:21"), true)
}
