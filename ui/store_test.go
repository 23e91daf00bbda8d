package ui

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"flamebook/testdata/kit"
)

func (tr *trial) stacks(measure string) map[string]float64 {
	tr.t.Helper()
	return kit.Stacks(tr.t, kit.Lens(tr.t, tr.doc.Collection(), measure), tr.doc.Collection().Entries...)
}

func TestRecordShowsAndStoresWhatAnswers(t *testing.T) {
	bake := &profile.Function{ID: 1, Name: "bake"}
	place := &profile.Location{ID: 1, Line: []profile.Line{{Function: bake}}}
	heap := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "inuse_space", Unit: "bytes"}}, Function: []*profile.Function{bake},
		Location: []*profile.Location{place}, Sample: []*profile.Sample{{Location: []*profile.Location{place}, Value: []int64{700}}},
	}
	endpoints := http.NewServeMux()
	endpoints.HandleFunc("/debug/pprof/heap", func(w http.ResponseWriter, _ *http.Request) {
		if err := heap.Write(w); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(endpoints)
	defer server.Close()

	tr, store := newTrial(t, Launch{}), t.TempDir()
	if err := record(tr.ws, recordChoices{urls: server.URL, seconds: "soon"}); err == nil {
		t.Error("seconds that are no number were taken")
	}
	kit.Must(t, record(tr.ws, recordChoices{urls: server.URL + "?token=secret", profiles: []string{"heap", "goroutine"}, store: store}))
	tr.settle()
	if said := tr.dialogText(); !strings.Contains(said, "404") || strings.Contains(said, "secret") {
		t.Errorf("about the missing profile, the window says %q", said)
	}
	kit.Equal(t, "the URLs that the form keeps", tr.lastRecord.urls, "")
	want := map[string]float64{"bake": 700}
	kit.Equal(t, "shown", tr.stacks("inuse_space"), want)
	kit.Equal(t, "stored", newTrial(t, Launch{Paths: []string{store}}).stacks("inuse_space"), want)
}

func TestWatchAddsRowsAndTheStoreTakesTheWorkingSet(t *testing.T) {
	folder := t.TempDir()
	kit.WriteFile(t, folder, "a.folded", []byte("main;knead 1\n"))
	kit.WriteFile(t, folder, "b.folded", []byte("main;bake 2\n"))
	tr := newTrial(t, Launch{Paths: []string{folder}})
	tr.key("Right").letters(" ")

	toggleWatch(tr.ws)
	kit.WriteFile(t, folder, "c.folded", []byte("main;glaze 4\n"))
	tr.until(func() bool { return len(tr.screen().Collection.Entries) == 3 })
	toggleWatch(tr.ws)
	tr.settle()

	tr.answer = t.TempDir()
	saveToStore(tr.ws)
	tr.settle()
	stored := newTrial(t, Launch{Paths: []string{tr.answer}})
	kit.Equal(t, "stored", stored.stacks("samples"), map[string]float64{"main;bake": 2, "main;glaze": 4})
}
