package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"flamebook/assets"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

type outcome struct {
	status         int
	stdout, stderr string
}

// flamebook runs a command line whose arguments are separated by spaces. A + stands for a space within one.
func flamebook(t *testing.T, line, stdin string) outcome {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "+", " ")
	}
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// inFleet moves into a folder where "fleet" holds three old profiles and three new ones, in
// which work has doubled, and "mixed" holds one profile and one file that is none.
func inFleet(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 3 {
		kit.WriteFile(t, "fleet", fmt.Sprintf("old/%d.folded", i), fmt.Appendf(nil, "main;work %d\nmain;idle 50\n", 99+i))
		kit.WriteFile(t, "fleet", fmt.Sprintf("new/%d.folded", i), fmt.Appendf(nil, "main;work %d\nmain;idle 50\n", 199+i))
	}
	kit.WriteFile(t, "mixed", "good.folded", []byte("a;b;a 1.5\n"))
	kit.WriteFile(t, "mixed", "notes.txt", []byte("Nothing to see here.\n"))
}

func TestTheDumpCountFollowsTheTimeWindow(t *testing.T) {
	list := "list --format csv " + kit.Fixture("perfetto/bakery.pftrace")
	rows := func(flags string) int { return strings.Count(flamebook(t, list+flags, "").stdout, "\n") - 1 }
	kit.Equal(t, "with both dumps", rows(" --where dumps=2"), 1)
	kit.Equal(t, "with the first alone", rows(" --where dumps=1 --until @1001ns"), 1)
}

func TestExitStatuses(t *testing.T) {
	inFleet(t)
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"list fleet", exitDone, ""},
		{"list mixed", exitDone, "skipped mixed/notes.txt: not a profile"},
		{"list fleet --where nothing", exitDone, ""},
		{"diff fleet --base dir1=old --fail-above 101", exitDone, ""},
		{"diff fleet --base dir1=new --fail-above 1", exitDone, ""},
		{"diff fleet --base dir1=old --where file=0* --fail-above 1", exitDone, "untested"},

		{"list mixed --strict", exitFailed, "--strict"},
		{"list absent", exitFailed, "no profile could be read"},
		{"absent.tar", exitFailed, "no such file"},
		{"top fleet --where nothing", exitFailed, "no entry matches"},
		{"outliers fleet --where nothing", exitFailed, "no entry matches"},
		{"export fleet --where nothing -o out.pb.gz", exitFailed, "no entry matches"},
		{"export fleet --where nothing --each -o out", exitFailed, "no entry matches"},
		{"diff fleet --base dir1=none", exitFailed, "the baseline holds no entry"},
		{"export mixed/good.folded -o mixed/good.folded", exitFailed, "one of the inputs"},
		{"list fleet --max-depth 1", exitFailed, "--max-depth"},

		{"list", exitUsage, "give a file"},
		{"lsit fleet", exitUsage, `did you mean "list"`},
		{"list fleet --colour", exitUsage, "unknown flag"},
		{"list fleet --format xml", exitUsage, "table, csv, json"},
		{"list fleet --where dir1=old+sampls>1", exitUsage, "did you mean \"samples\"?\n  dir1=old sampls>1\n           ^"},
		{"list fleet --sort size", exitUsage, "unknown column"},
		{"list fleet --group-by host", exitUsage, "unknown column"},
		{"list fleet --entry 0.folded", exitUsage, "no entry has the key"},
		{"list fleet --from 5", exitUsage, "needs a unit"},
		{"top fleet --measure cpu", exitUsage, "unknown measure"},
		{"top fleet --hide-frame /(/", exitUsage, "missing closing )"},
		{"top fleet --pivot a --view bottom-up", exitUsage, "does not go with"},
		{"top fleet -n -1", exitUsage, "invalid argument"},
		{"export fleet --find /(/ -o out.svg", exitUsage, "missing closing )"},
		{"export fleet", exitUsage, "-o FILE"},
		{"export fleet -o out.bin", exitUsage, "--to"},
		{"diff fleet", exitUsage, "--base"},
		{"diff fleet --base dir9=old", exitUsage, "unknown column"},
		{"diff fleet --base dir1=old --fail-above much", exitUsage, "percentage"},

		{"diff fleet --base dir1=old --fail-above 99", exitRegression, "first work (+100.0 %)"},
	} {
		if got := flamebook(t, c.line, ""); got.status != c.status || !strings.Contains(got.stderr, c.says) || c.says == "" && got.stderr != "" {
			t.Errorf("%s: ended with %d, not %d, or does not say %q:\n%s", c.line, got.status, c.status, c.says, got.stderr)
		}
	}
}

// Scripts depend on every field here.
func TestJSON(t *testing.T) {
	inFleet(t)
	for line, want := range map[string]string{
		"list mixed": `{"measures":[{"name":"samples","unit":"count"}],"entries":[{"key":"mixed/good.folded","label":"good.folded",` +
			`"columns":{"file":"good.folded","format":"folded","kind":"cpu","path":"good.folded","source":"mixed"},"totals":{"samples":1.5},"partial":false}],` +
			`"skipped":[{"path":"mixed/notes.txt","reason":"not a profile in a known format: it begins \"Nothing to see here.\""}],"warnings":[]}`,
		"list fleet --where nothing": `{"measures":[{"name":"samples","unit":"count"}],"entries":[],"skipped":[],"warnings":[]}`,
		"top mixed": `{"measure":"samples","unit":"count","total":1.5,"entries":1,"functions":[` +
			`{"name":"a","qualifier":"","self":1.5,"total":1.5},{"name":"b","qualifier":"","self":0,"total":1.5}]}`,
		"diff fleet --base dir1=old --where file=1* -n 1": `{"measure":"samples","unit":"count","base_entries":1,"new_entries":1,` +
			`"per":"run","paired_by":[],"per_second":false,"total":{"name":"","qualifier":"","base":150,"new":250,"p":null,"verdict":"untested"},` +
			`"functions":[{"name":"main","qualifier":"","base":150,"new":250,"p":null,"verdict":"untested"}],"causes":[]}`,
		"diff fleet --base dir1=old --show-from idle": `{"measure":"samples","unit":"count","base_entries":3,"new_entries":3,` +
			`"per":"run","paired_by":["file"],"per_second":false,"total":{"name":"","qualifier":"","base":50,"new":50,"p":1,"verdict":"noise"},` +
			`"functions":[{"name":"idle","qualifier":"","base":50,"new":50,"p":1,"verdict":"noise"}],"causes":[]}`,
		"outliers fleet --where dir1=old --show-from idle -n 1": `{"measure":"samples","entries":[` +
			`{"key":"fleet/old/0.folded","label":"old/0.folded","score":0,"outlier":false,"because":[]}]}`,
	} {
		var compact bytes.Buffer
		kit.Must(t, json.Compact(&compact, []byte(flamebook(t, line+" --format json", "").stdout)))
		kit.Equal(t, line, compact.String(), want)
	}
	var ranked struct {
		Entries []struct {
			Outlier bool
			Because []struct {
				Name           string
				Share, Typical float64
			}
		}
	}
	kit.Must(t, json.Unmarshal([]byte(flamebook(t, "outliers fleet - --where not+dir1=new --format json", "main;work 200\nmain;idle 100\nmain;spin 300").stdout), &ranked))
	kit.Equal(t, "the first outlier", fmt.Sprint(ranked.Entries[0]), "{true [{spin 0.5 0}]}")
}

func TestTablesAndFlags(t *testing.T) {
	inFleet(t)
	for line, want := range map[string]string{
		"list fleet --group-by dir1 --sort -samples --pin-share idle": "entry  entries  samples  share:idle\n" +
			"new          3      750      20.0 %\nold          3      450      33.3 %\nTotal        6    1,200      25.0 %\n",
		"top fleet --mean --hide-stack idle -n 1": "samples 150 (75.0 % of all)  ·  mean of 6 entries\nself   share  total   share  function\n" +
			" 150  75.0 %    150  75.0 %  work\n",
		"top fleet --entry fleet/old/0.folded --entry fleet/new/0.folded --hide-frame work --format csv": "name,qualifier,self,total\nmain,,298,398\nidle,,100,100\n",
		"export fleet --extract (?P<n>\\d) --where n>=2 --view bottom-up --to folded -o -":               "idle;main 100\nwork;main 302\n",
		"--version": "flamebook version " + assets.Version + "\n",
	} {
		kit.Equal(t, line, flamebook(t, line, "").stdout, want)
	}
}

func TestASavedViewWorksAsAPath(t *testing.T) {
	inFleet(t)
	state := view.State{Rows: view.Rows{Where: "dir1=old", Sort: "gone"}, Mode: view.Step}.TypeFilters("HS: idle")
	kit.Must(t, view.Saved{Sources: []string{"fleet", "lost"}, State: state}.Save("look.flamebook"))
	got := flamebook(t, "export look.flamebook --hide-frame main --to folded -o -", "")
	kit.Equal(t, "stacks", got.stdout, "work 300\n")
	if !strings.Contains(got.stderr, `unknown column "gone"`) || !strings.Contains(got.stderr, "lost: no such file") {
		t.Errorf("it said: %s", got.stderr)
	}
}

func TestTheVersionIsThePackages(t *testing.T) {
	if !strings.Contains(string(kit.ReadFile(t, kit.Fixture("../FyneApp.toml"))), fmt.Sprintf("Version = %q", assets.Version)) {
		t.Errorf("FyneApp.toml does not have version %s", assets.Version)
	}
}
