package ui

import (
	"archive/zip"
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func TestMenusFitWhatTheFramesAre(t *testing.T) {
	for fixture, want := range map[string][]string{
		"heapsnapshot/bakery.heapsnapshot": {"Classes Panel", "Sort Classes By", "GEXF object graph…", "Classes as CSV…"},
		"gt/tally.txt":                     {"Functions Panel", "Sort Functions By", "Functions as CSV…"},
	} {
		tr := newTrial(t, Launch{Paths: []string{kit.Fixture(fixture)}})
		var labels []string
		for _, item := range menuItems(tr.ws, slices.Concat(panelActions(), panelKeyActions(), exportActions(tr.ws))) {
			if slices.Contains(want, item.Label) || item.Label == "GEXF object graph…" {
				labels = append(labels, item.Label)
			}
		}
		kit.Equal(t, fixture, labels, want)
	}
}

func TestAGraphIsOfferedOnlyForARowThatHasOne(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{kit.Fixture("heapsnapshot/bakery.heapsnapshot"), kit.Fixture("gt/tally.txt")}})
	for _, e := range tr.screen().Collection.Entries {
		apply(func(s view.State) view.State { return s.SetKind("").Show(e.Key, 0) })(tr.ws)
		offered := slices.ContainsFunc(exportActions(tr.settle().ws), func(a action) bool { return a.title == "GEXF object graph…" })
		kit.Equal(t, e.Key, offered, strings.HasSuffix(e.Key, ".heapsnapshot"))
	}
}

func TestTheFinderCallsAClassAClass(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{kit.Fixture("heapsnapshot/bakery.heapsnapshot")}})
	kit.Equal(t, "what global is", findTargets(tr.screen(), nil, "global")[0].place, "class")
}

func TestChoosingTheFitbitAppAndDevice(t *testing.T) {
	snapshot := kit.WriteFile(t, t.TempDir(), "js-heap.bin", kit.ReadFile(t, kit.Fixture("jerryscript/stopwatch.bin")))
	tr := newTrial(t, Launch{Paths: []string{snapshot}})
	cell := func(column string) model.Value { return tr.screen().Collection.Entries[0].Value(column) }
	kit.Equal(t, "the app at first", cell("fba").String(), "")
	var app bytes.Buffer
	archive := zip.NewWriter(&app)
	manifest, err := archive.Create("manifest.json")
	kit.Must(t, err)
	_, err = manifest.Write([]byte(`{"sourceMaps":{"device":{"atlas":{},"vulcan":{}}}}`))
	kit.Must(t, cmp.Or(err, archive.Close()))
	tr.answer = kit.WriteFile(t, t.TempDir(), "stopwatch.fba", app.Bytes())
	tr.choose(fitbitActions, "Choose the Fitbit App…")
	actions := fitbitActions(tr.ws)
	tr.choose(actions[len(actions)-1].submenu, "vulcan")
	kit.Equal(t, "the app and the device", []string{cell("fba").String(), cell("device").String()}, []string{"stopwatch.fba", "vulcan"})
}
