package ui

import (
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/model/store"
	"flamebook/testdata/kit"
	"flamebook/testdata/standin"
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

func TestARecordingWithoutAStoreOutlastsClose(t *testing.T) {
	server := httptest.NewServer(pprof.Handler("goroutine"))
	defer server.Close()
	tr := newTrial(t, Launch{})
	kit.Equal(t, "recent", len(recentActions(tr.ws)), 0)
	kit.Must(t, record(tr.ws, recordChoices{urls: server.URL, profiles: []string{"goroutine"}, every: "10ms", count: "3"}))
	kit.Equal(t, "said", tr.settle().doc.Status().Message.Text, "Recorded 3 profiles into "+tr.recordings)
	want := tr.stacks("goroutine")
	closeDocument(tr.ws)
	tr.settle().choose(recentActions, "Your Recordings")
	kit.Equal(t, "reopened", tr.stacks("goroutine"), want)
	kit.Equal(t, "recent", len(recentActions(tr.ws)), 1)
}

// The function cache leaks from the ninth round on. The larger leak of queue begins later, and takes the first place among the findings.
func TestFindingsKeepUpWithARecordingAndTheViewStays(t *testing.T) {
	tr, round := newTrial(t, Launch{}), int64(0)
	arrive := func(rounds int) {
		for range rounds {
			round++
			at := time.Date(2026, 3, 2, 9, int(round), 0, 0, time.UTC)
			held := map[string]int64{"main;catalogue": 90 << 20, "main;cache": (10 + 8*max(0, round-8)) << 20, "main;queue": (10 + 90*max(0, round-20)) << 20}
			report := store.NewReport("heap", kit.Encode(t, standin.Profile("inuse_space:bytes", at, held)))
			tr.doc.OpenReport("", report)
		}
	}
	found := func() (functions []string) {
		for _, finding := range tr.screen().Findings.Findings {
			functions = append(functions, finding.Function)
		}
		return functions
	}
	arrive(8)
	kit.Equal(t, "in the calm", len(tr.settle().screen().Findings.Findings), 0)
	arrive(12)
	tr.settle()
	kit.Equal(t, "findings", found(), []string{"cache"})

	before := tr.letters(".").state()
	arrive(12)
	tr.until(func() bool {
		if tr.screen().Findings == nil {
			t.Fatal("the findings were taken away while rows came")
		}
		return !tr.doc.Busy() && !tr.doc.Pending() && tr.screen().Pending == ""
	})
	kit.Equal(t, "rows shown", tr.screen().Grid.All, 32)
	kit.Equal(t, "findings", found(), []string{"queue", "cache"})
	before.Finding = 2
	kit.Equal(t, "the view", tr.state(), before)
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
