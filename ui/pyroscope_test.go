package ui

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"flamebook/importers/live"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/standin"
)

// regions has a shop in two regions of some pods each, with a profile for each of the last two half hours.
func regions(t *testing.T, pods int) *standin.Server {
	server := standin.Start(t)
	for _, age := range []time.Duration{12 * time.Minute, 42 * time.Minute} {
		p := standin.Profile("cpu:nanoseconds", time.Now().Add(-age), map[string]int64{"main;work": 1e7})
		for _, region := range []string{"eu", "us"} {
			for pod := range pods {
				server.Add("process_cpu", standin.Labels{"service_name": "shop", "region": region, "pod": fmt.Sprint(region, "-", pod)}, p)
			}
		}
		server.Add("memory", standin.Labels{"service_name": "till"}, standin.Profile("inuse_space:bytes", time.Now().Add(-age), map[string]int64{"main": 1}))
	}
	return server
}

func fetchesProfile(c standin.Call) bool { return c.Method == "SelectMergeProfile" }

func (tr *trial) untilSaid(text string) *trial {
	return tr.until(func() bool { return strings.Contains(tr.dialogText(), text) })
}

// press taps a button of the open dialog.
func (tr *trial) press(text string) *trial {
	tr.t.Helper()
	for _, object := range test.LaidOutObjects(tr.Canvas().Overlays().Top()) {
		if button, is := object.(*widget.Button); is && button.Text == text && !button.Disabled() {
			test.Tap(button)
			return tr
		}
	}
	tr.t.Fatalf("there is no button %s to press beside: %s", text, tr.dialogText())
	return tr
}

func (tr *trial) rowLabels() (labels []string) {
	for _, row := range tr.screen().Grid.Rows {
		labels = append(labels, row.Label)
	}
	return labels
}

func TestTheFormCountsRowsBeforeItFetchesThem(t *testing.T) {
	server, tr := regions(t, 3), newTrial(t, Launch{})
	f := newQueryForm(tr.ws, "Open")
	f.show(live.Query{})
	test.Type(f.server, strings.TrimPrefix(server.URL, "http://"))
	calls, _ := server.Calls()
	kit.Equal(t, "requests while typing", len(calls), 0)

	tr.press("Connect").untilSaid("This makes 6 rows.")
	kit.Equal(t, "offers", [][]string{f.serviceNames(), f.typeNames(), f.labels}, [][]string{{"shop", "till"}, {"cpu"}, {"pod", "region"}})
	kit.Equal(t, "the service has the keyboard", tr.Canvas().Focused() == f.service, true)
	f.step.SetText("30m")
	tr.untilSaid("This makes 12 rows.")
	f.by.SetText("zone")
	tr.untilSaid(`no label "zone"`)
	kit.Equal(t, "in place of Open", f.submit.Text, "Try Again")
	f.service.SetText("till")
	tr.untilSaid("This makes 2 rows.")
	kit.Equal(t, "what the other service lacks", []string{f.types.Text, f.by.Text}, []string{"inuse_space", ""})
	calls, _ = server.Calls()
	kit.Equal(t, "profiles fetched", slices.ContainsFunc(calls, fetchesProfile), false)

	tr.press("Open").settle()
	kit.Equal(t, "rows", len(tr.rowLabels()), 2)
	kit.Equal(t, "recent", tr.settings.Recent, []string{server.Path("service=till&type=inuse_space&step=30m")})
}

func TestTooManyRowsAreCutToTheLargest(t *testing.T) {
	server, tr := regions(t, 1001), newTrial(t, Launch{})
	t.Setenv("PROFILECLI_URL", server.URL)
	promptQuery(tr.ws)
	tr.press("Connect").untilSaid("2,002 rows.\nOnly the largest 500 of").press("Open").settle()
	kit.Equal(t, "rows", len(tr.rowLabels()), 500)
}

func TestARefusalStaysInTheFormAndCancelEndsTheRequest(t *testing.T) {
	server, tr := regions(t, 1), newTrial(t, Launch{})
	t.Setenv("PROFILECLI_URL", server.URL)
	t.Setenv("PROFILECLI_TOKEN", "SECRET")
	asked, ended := make(chan bool), make(chan bool)
	server.Authorization, server.Intercept = "Bearer right", func(_ http.ResponseWriter, r *http.Request, _ standin.Call) bool {
		close(asked)
		<-r.Context().Done()
		close(ended)
		return true
	}
	promptQuery(tr.ws)
	if said := tr.press("Connect").untilSaid("401").dialogText(); strings.Contains(said, "SECRET") {
		t.Error(said)
	}
	t.Setenv("PROFILECLI_TOKEN", "right")
	tr.press("Connect")
	<-asked
	tr.key(fyne.KeyEscape)
	select {
	case <-ended:
	case <-time.After(20 * time.Second):
		t.Error("the request outlived its form")
	}
}

func TestARowOpensUpAndTheWiderOnesComeBack(t *testing.T) {
	server := regions(t, 2)
	tr := newTrial(t, Launch{Paths: []string{server.Path("service=shop&by=region")}})
	tr.key(fyne.KeyEnd).choose(finerRowActions, "Open Up by Label…")
	tr.untilSaid("2 rows").press("Open").settle()
	kit.Equal(t, "by label", tr.rowLabels(), []string{"us · us-0 · cpu", "us · us-1 · cpu"})
	kit.Equal(t, "their sum is the row", tr.stacks("cpu"), map[string]float64{"main;work": 4e7})

	g := tr.screen().Grid
	tr.choose(cellActions(g.Rows[1], g.Visible[0]), "Open Up by Time…")
	tr.untilSaid("2 rows").press("Open").settle()
	kit.Equal(t, "their sum is the row", tr.stacks("cpu"), map[string]float64{"main;work": 2e7})
	kit.Equal(t, "a stretch", tr.doc.Collection().Entries[0].Value("duration").String(), fmt.Sprint(int64(5*time.Minute)))

	tr.choose(finerRowActions, "Back to the Rows Before")
	tr.choose(finerRowActions, "Back to the Rows Before")
	tr.expect("us · cpu · 2 of 2")
}

func TestNoProfileCountsTwiceWhenQueriesFollowEachOther(t *testing.T) {
	server, tr := regions(t, 2), newTrial(t, Launch{})
	byRegion, byPod := server.Path("service=shop&by=region"), server.Path("service=shop&by=pod")
	expect := func(when string, rows int) {
		t.Helper()
		kit.Equal(t, "rows "+when, len(tr.settle().rowLabels()), rows)
		kit.Equal(t, "their sum "+when, tr.stacks("cpu"), map[string]float64{"main;work": 8e7})
	}
	for _, q := range queriesAmong([]string{byRegion, byPod}) {
		openQuery(tr.ws, q)
	}
	expect("when the first had none yet", 4)
	tr.choose(recentActions, shortPath(byRegion))
	expect("of a recent query", 2)

	server.Calls()
	tr.choose(recentActions, shortPath(byRegion))
	expect("of the same again", 2)
	calls, _ := server.Calls()
	kit.Equal(t, "profiles fetched again", slices.ContainsFunc(calls, fetchesProfile), false)
	tr.choose(recentActions, shortPath(byPod))
	expect("of the one that took the first's place", 4)
}

func TestASavedViewAsksBeforeItConnects(t *testing.T) {
	server := regions(t, 2)
	first := newTrial(t, Launch{Paths: []string{server.Path("service=shop&by=pod")}}).key(fyne.KeyEnd)
	first.answer = filepath.Join(t.TempDir(), "look"+view.Extension)
	saveView(first.ws)
	first.settle()
	server.Calls()

	tr := newTrial(t, Launch{Paths: []string{first.answer}})
	tr.untilSaid(server.URL).press("Cancel").settle().open(first.answer)
	calls, _ := server.Calls()
	kit.Equal(t, "requests before the answer", len(calls), 0)
	tr.press("Connect").settle().expect("us-1 · cpu · 4 of 4")
}
