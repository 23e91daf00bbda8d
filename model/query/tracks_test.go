package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/stall"
)

func screenOf(t *testing.T, c *model.Collection, state view.State) *query.Screen {
	return show(t, new(query.Engine), query.Request{Collection: c, State: state, Viewport: paint.Viewport{Width: 1000, Height: 2000}})
}

// stretches returns where bars are not empty, and joins those that are less than a gap apart.
func stretches(track paint.Track, bars []float64, gap int64) (found []view.Range) {
	for i, bar := range bars {
		from := track.Start + int64(i)*track.Pitch
		switch last := len(found) - 1; {
		case bar == 0:
		case last >= 0 && from-found[last].Until < gap:
			found[last].Until = from + track.Pitch
		default:
			found = append(found, view.Range{From: from, Until: from + track.Pitch})
		}
	}
	return found
}

func TestTracksAndChartShowAStallWhenItHappened(t *testing.T) {
	path, flushes := stall.Record(t, "-e", "cpu-clock", "-F", "1000")
	c := load.Paths(t, path)
	screen := screenOf(t, c, view.State{Frames: view.Frames{View: view.TimeOrder}, Find: "flush_cache"})
	// On a busy machine the flusher is preempted too, so it may begin to run late and cease early.
	const rest, bar, preempted = 300e6, 6e6, 50e6
	var want []view.Range
	for _, flush := range flushes {
		window := model.Window{From: model.Edge{Set: true, OwnClock: true, Nanos: flush.Began}, Until: model.Edge{Set: true, OwnClock: true, Nanos: flush.Ended}}
		from, until := model.Lens{Collection: c, Window: window}.Edges(c.Entries[0])
		want = append(want, view.Range{From: from, Until: until})
	}
	isFlush := func(got, want view.Range) bool {
		late, early := got.From-want.From, want.Until-got.Until
		return min(late, early) > -bar && max(late, early) < preempted
	}
	workers := 0
	for i, row := range screen.Grid.Rows {
		track, _ := screen.Tracks.Row(i, 2000)
		switch lit := stretches(track, track.Lit, rest); {
		case strings.Contains(row.Label, "flusher"):
			if !slices.EqualFunc(lit, want, isFlush) {
				t.Errorf("the flusher is lit in %v, and flushed in %v", lit, want)
			}
		case strings.Contains(row.Label, "worker"):
			workers++
			kit.Equal(t, "where a worker is lit", lit, nil)
			for _, work := range stretches(track, track.Bars, 1) {
				if slices.ContainsFunc(want, func(flush view.Range) bool { return work.From < flush.Until-bar && work.Until > flush.From+2*bar }) {
					t.Errorf("%s works in %v, during one of the stalls %v", row.Label, work, want)
				}
			}
		}
	}
	kit.Equal(t, "workers", workers, 3)

	var calls []view.Range
	for _, box := range screen.Chart.Boxes {
		switch last := len(calls) - 1; {
		case c.Name(box.Function) != "flush_cache":
		case last >= 0 && box.From-calls[last].Until < rest:
			calls[last].Until = box.Until
		default:
			calls = append(calls, view.Range{From: box.From, Until: box.Until})
		}
	}
	if !slices.EqualFunc(calls, want, isFlush) {
		t.Errorf("the chart has the flushes in %v, and they were in %v", calls, want)
	}
}

// busyThenIdle is a V8 profile that works for a second, with uneven samples, and then idles for three.
func busyThenIdle(t *testing.T) *model.Collection {
	samples, deltas := []string{"2"}, []string{"0"}
	for range 100 {
		samples, deltas = append(samples, "2", "2", "2"), append(deltas, "100", "900", "9000")
	}
	samples[len(samples)-1] = "3"
	for range 299 {
		samples, deltas = append(samples, "3"), append(deltas, "10000")
	}
	return load.Bytes(t, "a.cpuprofile", fmt.Appendf(nil, `{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
		{"id": 2, "callFrame": {"functionName": "work"}}, {"id": 3, "callFrame": {"functionName": "(idle)"}}],
		"startTime": 0, "endTime": 4000000, "samples": [%s], "timeDeltas": [%s]}`, strings.Join(samples, ","), strings.Join(deltas, ",")))
}

func TestActivityMeansWork(t *testing.T) {
	c := busyThenIdle(t)
	track, _ := screenOf(t, c, view.State{}).Tracks.Row(0, 1000)
	for i, bar := range track.Bars {
		from := track.Start + int64(i)*track.Pitch
		if from+track.Pitch <= 1e9 && bar < 0.999 || from >= 1e9 && bar != 0 {
			t.Fatalf("the bar at %d ns is %v", from, bar)
		}
	}
	hidden := screenOf(t, c, view.State{Frames: view.Frames{HideIdle: true}})
	kit.Equal(t, "without idle", hidden.Scene.Title, "wall 1.00 s (25.0 % of all)  ·  a.cpuprofile")
}

func TestAWindowShowsHowFarItIsExtendedToADump(t *testing.T) {
	b := model.NewBuilder(10, 10)
	dumps := b.Entry("").Track(model.Measure{Name: "size", Unit: model.Bytes})
	dumps.Dumps()
	for _, second := range []int64{10, 12, 15} {
		dumps.AddAt(second*1e9, kit.Push(b, "malloc"), second)
	}
	kit.Must(t, b.Finish())
	collector := model.NewCollector()
	collector.Commit(model.Member{Source: collector.AddSource(model.Source{}), Key: "heap", Path: "heap"}, b)
	screen := screenOf(t, collector.Snapshot(), view.State{Frames: view.Frames{View: view.TimeOrder}, From: "1s", Until: "3s"})
	track, _ := screen.Tracks.Row(0, 100)
	kit.Equal(t, "the marks", track.Marks, []model.Mark{{Name: "heap dump"}, {Name: "heap dump", From: 2e9, Until: 2e9}, {Name: "heap dump", From: 5e9, Until: 5e9}})
	kit.Equal(t, "the extension, and what it adds up to", []int64{track.Extended, screen.Scene.Boxes[0].Total}, []int64{5e9, 12 + 15})
	kit.Equal(t, "the notices", screen.Notices, []string{
		"the samples of a heap dump have no order of time, so this is the flamegraph", "the window is extended to the next heap dump, at 5.00 s",
	})
}

func TestTracksFollowTheirRows(t *testing.T) {
	var text strings.Builder
	for second, thread := range []string{"b 1/2", "a 1/3", "b 1/4", "a 1/3"} {
		fmt.Fprintf(&text, "%s %d.000000: 1000000000 cpu-clock:\n\t1 f%[2]d (/app)\n\n", thread, second+1)
	}
	c := load.Bytes(t, "perf.txt", []byte(text.String()))
	busySeconds := func(state view.State) (rows []string) {
		screen := screenOf(t, c, state)
		for row := query.TotalRow; row < len(screen.Grid.Rows); row++ {
			track, _ := screen.Tracks.Row(row, 1000)
			seconds := ""
			for second := range screen.Tracks.Axis.Length / 1e9 {
				seconds += fmt.Sprintf("%.0f", track.Bars[(second*1e9+5e8)/track.Pitch])
			}
			rows = append(rows, seconds)
		}
		return rows
	}
	kit.Equal(t, "sorted", busySeconds(view.State{Rows: view.Rows{Sort: "-tid"}}), []string{"1111", "0010", "0101", "1000"})
	kit.Equal(t, "filtered", busySeconds(view.State{Rows: view.Rows{Where: "tid<4", Sort: "tid"}}), []string{"1101", "1000", "0101"})
	kit.Equal(t, "grouped", busySeconds(view.State{Rows: view.Rows{GroupBy: []string{"thread"}, Sort: "thread"}}), []string{"1111", "0101", "1010"})
	kit.Equal(t, "without a frame", busySeconds(view.State{Rows: view.Rows{Sort: "tid"}}.TypeFilters("HS: f2")), []string{"1011", "1000", "0001", "0010"})
}

func TestSearchWalksThroughCallsInOrderOfTime(t *testing.T) {
	var text strings.Builder
	for second, sample := range []string{"2 hit", "3 hit", "3 hit", "2 miss", "2 hit"} {
		tid, function, _ := strings.Cut(sample, " ")
		fmt.Fprintf(&text, "app 1/%s %d.000000: 1000000000 cpu-clock:\n\t1 %s (/app)\n\n", tid, second+1, function)
	}
	request := query.Request{Collection: load.Bytes(t, "perf.txt", []byte(text.String())), Viewport: paint.Viewport{Width: 1000, Height: 200}}
	request.State.View, request.State.Find, request.State.Range = view.TimeOrder, "hit", view.Range{Until: 2e9}
	var starts []int64
	for _, request.Seek = range []query.Seek{query.NextMatch, query.NextMatch, query.NextMatch, query.NextMatch, query.PreviousMatch, query.PreviousMatch} {
		screen := show(t, new(query.Engine), request)
		_, visible := screen.Chart.Area(screen.Chart.Selected)
		kit.Equal(t, "the call is in view", visible, true)
		request.State, starts = screen.State, append(starts, screen.Chart.Selected.From/1e9)
	}
	kit.Equal(t, "their seconds", starts, []int64{0, 1, 4, 0, 4, 1})
}

func TestTwoProfilersOfOneThreadGetALaneEach(t *testing.T) {
	lanes := func(secondStart int64) int {
		b := model.NewBuilder(10, 10)
		draft := b.Entry("")
		for _, start := range []int64{0, secondStart} {
			track := draft.Track(model.Measure{Name: "wall", Unit: model.Nanoseconds})
			for sample := range int64(10) {
				track.AddAt(start+100*sample, kit.Push(b, "f"), 100)
			}
		}
		kit.Must(t, b.Finish())
		collector := model.NewCollector()
		collector.Commit(model.Member{Source: collector.AddSource(model.Source{}), Key: "p", Path: "p"}, b)
		return len(screenOf(t, collector.Snapshot(), view.State{}.SetView(view.TimeOrder)).Chart.Lanes)
	}
	kit.Equal(t, "at once, and one after the other", []int{lanes(30), lanes(1000)}, []int{2, 1})
}
