package query_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/sim"
)

// threeChanges has four runs a side. The leaf slow trebles under a and halves under b, and fast falls to a third.
func threeChanges(t *testing.T, state view.State) *watcher {
	var profiles []kit.Profile
	for i := range 4 {
		profiles = append(profiles,
			kit.Profile{Path: fmt.Sprint("old/", i), Folded: fmt.Sprintf("main;a;slow 1000\nmain;b;slow 200\nmain;c;fast 900\nmain;d %d\n", 5000+i)},
			kit.Profile{Path: fmt.Sprint("new/", i), Folded: fmt.Sprintf("main;a;slow 3000\nmain;b;slow 100\nmain;c;fast 300\nmain;d %d\n", 5000+i)})
	}
	return newWatcher(t, kit.Collect(t, profiles...), state.CompareWith(view.Baseline{Where: "dir1=old"}))
}

func functionRows(f *query.Functions, most int) (rows []string) {
	for row := range min(most, f.Len()) {
		var cells []string
		for column := range f.Headings {
			cells = append(cells, f.Cell(row, column).Text)
		}
		rows = append(rows, strings.Join(cells, " | "))
	}
	return rows
}

func TestCompareListsCausesFirst(t *testing.T) {
	kit.Equal(t, "the first rows", functionRows(threeChanges(t, view.State{}).Functions, 2), []string{
		"1,200 | 3,100 | +1,900 | +158.3 % | +1,900 | up | slow",
		"900 | 300 | -600 | -66.7 % | -600 | down | fast",
	})
	var names []string
	regressions := threeChanges(t, view.State{OnlyRegressions: true}).Functions
	for row := range regressions.Len() {
		names = append(names, regressions.Function(row).Name)
	}
	kit.Equal(t, "only regressions", names, []string{"slow", "a", "main"})
}

func TestAFrameThatFellNeverReadsUp(t *testing.T) {
	w := threeChanges(t, view.State{Selected: pathOf("main;b;slow"), Panel: view.DetailsPanel})
	kit.Equal(t, "its figures", w.Scene.Describe(w.Scene.Selected).Figures, []string{
		"base 200, new 100", "change -100 (-50.0 %)", "this frame is untested; over all its frames +1,900 (+158.3 %), up beyond noise",
	})
	var painter paint.Painter
	painter.Reset(int(w.Scene.Width), int(w.Scene.Height), 1)
	painter.Draw(&painter, w.Scene, paint.Light)
	area, _ := w.Scene.Area(w.Scene.Selected)
	kit.Equal(t, "its colour", painter.Image.RGBAAt(int(area.X+area.Width/2), int(area.Y)+3), paint.Light.Change(0))

	var callers []string
	for _, detail := range w.Details {
		if detail.Text.Text == "a" || detail.Text.Text == "b" {
			callers = append(callers, detail.Text.Text+" "+detail.Figure.Text)
		}
	}
	kit.Equal(t, "its callers", callers, []string{"a +2,000  +200.0 %", "b -100  -50.0 %"})
}

func halfHours(t *testing.T) *model.Collection {
	var files []sim.File
	for i := range 50 {
		at := sim.Start.Add(time.Duration(i) * 30 * time.Minute)
		files = append(files, sim.File{Path: fmt.Sprint("cpu-", i), Profiler: sim.CPU, Time: at, Samples: sim.Samples{"main": float64(i + 1)}})
	}
	return sim.Collect(t, files...)
}

func TestRowsGroupByHourAndDay(t *testing.T) {
	groups := func(column string) *query.Grid {
		return newWatcher(t, halfHours(t), view.State{Rows: view.Rows{GroupBy: []string{column}}}).Grid
	}
	kit.Equal(t, "hours", len(groups("hour").Rows), 25)
	// From nine o'clock, 30 half hours are left of the first day.
	days := groups("day").Rows
	kit.Equal(t, "days", []int{len(days), len(days[0].Entries), len(days[1].Entries)}, []int{2, 30, 20})
}

func TestAHistoryHasEachRunsValueAtItsTime(t *testing.T) {
	h := newWatcher(t, halfHours(t), view.State{}).History
	for i, point := range h.Lines[0].Points {
		kit.Equal(t, "value and place", fmt.Sprintf("%g %.4f", point.Value, point.Place), fmt.Sprintf("%g %.4f", 1e7*float64(i+1), float64(i)/49))
	}
	var ticks []string
	for _, tick := range h.Ticks(5) {
		ticks = append(ticks, tick.Text)
	}
	kit.Equal(t, "ticks", ticks, []string{"12:00", "18:00", "Mar 3", "06:00"})
	kit.Equal(t, "a stretch", h.Stretch(0.01, 0.1), view.Stretch{From: "2026-03-02T09:30:00Z", Until: "2026-03-02T11:00:00Z"})
}

func TestFindingsKeepToAStretch(t *testing.T) {
	lookedForTrends := func(stretch view.Stretch) bool {
		a, err := new(query.Engine).Ask(t.Context(), halfHours(t), view.State{Stretch: stretch})
		kit.Must(t, err)
		report, err := a.Trends(nil)
		kit.Must(t, err)
		return strings.HasPrefix(report.Checked[0], "Trends in")
	}
	kit.Equal(t, "in five runs", lookedForTrends(view.Stretch{From: "2026-03-02T09:30:00Z", Until: "2026-03-02T11:30:00Z"}), true)
	kit.Equal(t, "in four runs", lookedForTrends(view.Stretch{From: "2026-03-02T09:30:00Z", Until: "2026-03-02T11:00:00Z"}), false)
}
