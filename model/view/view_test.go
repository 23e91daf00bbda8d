package view_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// everything is the state in testdata/views/version1.flamebook.
var everything = view.State{
	Rows: view.Rows{
		Extract: `(?P<n>\d)`, Split: "route", Pins: []view.Pin{{Pattern: "gc", Share: true}}, Where: "cpu>1s", Entries: []string{"a"},
		TickedOff: []string{"b"}, GroupBy: []string{"dir1"}, Sort: "-cpu", Unusual: true,
	},
	Frames: view.Frames{View: view.Sandwich, Pivot: "/^main$/", Filters: []view.Filter{{Kind: view.HideFrame, Pattern: "runtime"}}, Collapse: true},
	From:   "1s", Until: "@15s", Measure: "cpu", Mode: view.Compare, Current: "a", Position: 2, Mean: true, SameScale: true,
	Baseline: view.Baseline{Where: "dir1=v1", Row: "c", OneByOne: true}, Shares: true, Flame: true, Find: "<alloc>",
	Zoom:     view.Path{Functions: []view.Function{{Name: "main"}, {Name: "f", Qualifier: "a.js:1:2"}}, Callers: true},
	Selected: view.Anywhere(view.Function{Name: "g"}), Object: "@7", Scroll: 3, Panel: view.DetailsPanel, FunctionSort: "-total",
	Columns: []view.Column{{Name: "time", Hidden: true}, {Name: "format", Shown: true, Width: 90}},
}

func TestVersion1OpensWhole(t *testing.T) {
	saved, notes, err := view.Load(kit.Fixture("views/version1.flamebook"))
	kit.Must(t, err)
	kit.Equal(t, "notes", notes, nil)
	kit.Equal(t, "view", saved, view.Saved{Sources: []string{kit.Fixture("pprof/bakery.pb.gz")}, State: everything})

	settings, err := view.Shelf(kit.Fixture("views/version1-shelf")).Settings()
	kit.Must(t, err)
	kit.Equal(t, "settings", settings, view.Settings{Theme: "dark", Recent: []string{"/data/fleet.tar"}, SourcePaths: []view.PathMapping{{From: "/build", To: "/src"}}})
}

func TestAViewThatVersion1RememberedIsRecalled(t *testing.T) {
	state, notes, _ := view.Shelf(kit.Fixture("views/version1-shelf")).Recall([]string{"/data/fleet.tar"})
	kit.Equal(t, "notes", notes, nil)
	kit.Equal(t, "view", state, view.State{
		Rows:    view.Rows{Pins: []view.Pin{{Pattern: "sort", Share: true}}, Where: "dir1=cpu", Sort: "-cpu"},
		Frames:  view.Frames{View: view.BottomUp, Filters: []view.Filter{{Kind: view.HideFrame, Pattern: `/^runtime\./`}}},
		Measure: "cpu", Mode: view.Step, Current: "fleet.tar/cpu/v1/host-5.pb.gz", Position: 1,
	})
}

// withLaterChoices adds those that came after version 1's fixture.
func withLaterChoices(s view.State) view.State {
	s.Kind, s.Delta, s.Rate, s.Renames = "cpu", true, view.PerSecond, []view.Rename{{Column: "dir1", Title: "build"}}
	s.KindMeasures, s.Latest = []view.KindMeasure{{Kind: "heap", Measure: "alloc_space"}}, true
	s.Per, s.PairBy, s.AssumeExact, s.Baseline.Moment = view.PerRow, []string{"host"}, true, view.PreviousMoment
	s.Range, s.Call = view.Range{From: 1e9, Until: 2e9}, view.Call{Entry: "a", Lane: 1, At: 15e8}
	s.Unfolded, s.Magnified = []view.Path{s.Zoom}, view.Part{Left: 0.25, Right: 0.5}
	s.Objects, s.Properties, s.Retainers, s.MoreObjects = view.Survivors, true, []string{"0", "0/2"}, 1500
	s.HideIdle, s.LastFrame = true, "class"
	s.Cluster, s.OnlyRegressions, s.Finding = true, true, 2
	s.Stretch = view.Stretch{From: "2026-03-02T09:00:00Z", Until: "2026-03-02T10:00:00Z"}
	return s
}

func TestAViewMovesWithItsSources(t *testing.T) {
	everything := withLaterChoices(everything)
	for field, value := range reflect.ValueOf(everything).Fields() {
		if value.IsZero() {
			t.Errorf("the fixture leaves out %s", field.Name)
		}
	}
	root := t.TempDir()
	here, there := filepath.Join(root, "here"), filepath.Join(root, "there")
	source := kit.WriteFile(t, here, "data/fleet.tar", nil)
	kit.Must(t, view.Saved{Sources: []string{source}, State: everything}.Save(filepath.Join(here, "look")))
	kit.Must(t, os.Rename(here, there))
	opening := view.Expand([]string{"other", filepath.Join(there, "look")})
	kit.Equal(t, "opening", opening, view.Opening{Paths: []string{"other", filepath.Join(there, "data", "fleet.tar")}, State: everything, HasState: true})
}

func TestADamagedViewKeepsWhatItCan(t *testing.T) {
	const begins = `{"flamebook_view": 1, "sources": ["a"], "view": {"where": "x", `
	for text, says := range map[string]string{
		begins + `"sort": "-c`:                               "damaged",
		begins + `"mode": "blend"}}`:                         `"mode" was not understood`,
		begins + `"scroll": "far"}}`:                         `"scroll" was not understood`,
		strings.Replace(begins, "1", "2", 1) + `"tilt": 3}}`: "newer Flamebook",
	} {
		saved, notes, err := view.Load(kit.WriteFile(t, t.TempDir(), "v.flamebook", []byte("\ufeff"+text)))
		kit.Must(t, err)
		kit.Equal(t, text, saved.State, view.State{Rows: view.Rows{Where: "x"}})
		if !strings.Contains(strings.Join(notes, "\n"), says) {
			t.Errorf("%s: the notes %q do not say %q", text, notes, says)
		}
	}
}

func TestANewerFileOrASourceIsNeverOverwritten(t *testing.T) {
	const newer = `{"flamebook_view": 2, "sources": ["a"]}`
	folder := t.TempDir()
	path, source := kit.WriteFile(t, folder, "v.flamebook", []byte(newer)), kit.WriteFile(t, folder, "a", []byte("main 1"))
	for target, content := range map[string]string{path: newer, source: "main 1"} {
		if err := (view.Saved{Sources: []string{source}}).Save(target); err == nil {
			t.Errorf("%s was replaced", target)
		}
		kit.Equal(t, target, string(kit.ReadFile(t, target)), content)
	}
}

func TestTheShelfRecallsByTheSetOfSources(t *testing.T) {
	shelf, a, b := view.Shelf(t.TempDir()), kit.Fixture("a"), kit.Fixture("b")
	kit.Must(t, shelf.Remember(view.Saved{Sources: []string{a, b}, State: everything}))
	state, _, _ := shelf.Recall([]string{b, a})
	kit.Equal(t, "recalled", state, everything)
	if _, notes, found := shelf.Recall([]string{a}); found || notes != nil {
		t.Errorf("another input has a view, or the notes %q", notes)
	}
}

func TestHistoryUndoesARunTogether(t *testing.T) {
	var h view.History
	finding := func(text string) view.State { return view.State{Find: text} }
	h.Leave(finding(""), "find")
	h.Leave(finding("g"), "find")
	h.Leave(finding("gc"), "")
	back := h.Back(finding("other"))
	first := h.Back(back)
	kit.Equal(t, "states", []string{back.Find, first.Find, h.Back(first).Find, h.Forward(first).Find}, []string{"gc", "", "", "gc"})
}

func TestTypedFilters(t *testing.T) {
	got := view.State{}.TypeFilters("std::vector hide frame: a b HS:/c/ SFF: d sff: e P: f").Frames
	kit.Equal(t, "frames", got, view.Frames{View: view.Sandwich, Pivot: "f", Filters: []view.Filter{
		{Kind: view.ShowStack, Pattern: "std::vector"}, {Kind: view.HideFrame, Pattern: "a b"}, {Kind: view.HideStack, Pattern: "/c/"}, {Kind: view.ShowFrom, Pattern: "e"},
	}})
}
