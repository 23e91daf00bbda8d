package query_test

import (
	"fmt"
	"testing"
	"time"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/sim"
)

// An opened is a collection in a window, without the window.
type opened struct {
	t      *testing.T
	engine query.Engine
	*query.Screen
}

func open(t *testing.T, c *model.Collection, asked view.State) *opened {
	o := &opened{t: t}
	o.Screen = show(t, &o.engine, query.Request{Collection: c, State: asked, Seek: query.FirstView, Viewport: paint.Viewport{Width: 1000}})
	return o
}

// title moves to a state, and returns what stands on the root bar or in its place.
func (o *opened) title(state view.State) string {
	o.Screen = show(o.t, &o.engine, query.Request{Collection: o.Collection, State: state, Viewport: paint.Viewport{Width: 1000}})
	if o.Scene == nil {
		return o.Instead
	}
	return o.Scene.Title
}

func (o *opened) stepTo(key string) string { return o.title(o.State.Show(key, 0)) }

func TestACollectionOpensOnOneKind(t *testing.T) {
	o := open(t, fleetOverTime(t), view.State{})
	kit.Equal(t, "the switch", o.Kinds, []query.KindCount{{Kind: "cpu", Title: "CPU", Entries: 24}, {Kind: "heap", Title: "Heap", Entries: 12}, {Title: "All", Entries: 36}})
	kit.Equal(t, "the first view", fmt.Sprint(o.State.Kind, " ", o.State.Measure, " ", o.Count, " ", len(o.Strip.Rows)), "cpu cpu 24 of 36 24")
	var headings []string
	for _, heading := range o.Grid.Headings {
		headings = append(headings, heading.Name)
	}
	kit.Equal(t, "its columns", headings, []string{"entry", "host", "thread", "time", "duration", "cpu"})

	kit.Equal(t, "with a measure asked for", open(t, fleetOverTime(t), view.State{Measure: "alloc_space"}).State.Kind, "heap")
	kit.Equal(t, "the switch for one kind", open(t, three(t), view.State{}).Kinds, nil)
}

func TestAMassifFileOpensOnItsPeak(t *testing.T) {
	c := load.Paths(t, kit.Fixture("nativeheap/mill.massif"))
	kit.Equal(t, "unasked", open(t, c, view.State{}).Scene.Title, "inuse_space 781 KiB  ·  mill.massif · snapshot 5") // 800,000 bytes
	kit.Equal(t, "with the latest asked for", open(t, c, view.State{Latest: true}).State.Mode, view.Merge)
}

func TestEachKindRemembersItsMeasure(t *testing.T) {
	o := open(t, load.Shop(t), view.State{})
	o.title(o.SetMeasure(o.State, "samples").SetKind("heap"))
	kit.Equal(t, "the heap's default", o.State.Measure, "inuse_space")
	o.title(o.SetMeasure(o.State, "alloc_objects").SetKind("cpu"))
	kit.Equal(t, "back at CPU", o.State.Measure, "samples")
	o.title(o.StepKind(o.State, 1))
	kit.Equal(t, "back at the heap", o.State.Measure, "alloc_objects")
}

func TestNoFilterOrMeasureEndsOnAnEmptyPicture(t *testing.T) {
	for _, kind := range []string{"cpu", ""} {
		o := open(t, fleetOverTime(t), view.State{})
		state := o.State.SetKind(kind)
		state.Where = "file=heap-0 host=host-0"
		kit.Equal(t, "under the kind "+kind, o.title(state), "alloc_space 150 MiB  ·  host-0/heap-0") // 300 samples
	}
	o := open(t, fleetOverTime(t), view.State{})
	o.title(o.State.SetKind("").Show("host-1/cpu-3#worker", 0))
	kit.Equal(t, "while stepping", o.title(o.SetMeasure(o.State, "alloc_space")), "alloc_space 165 MiB  ·  host-1/heap-0")
}

func heapSeries(t *testing.T) *model.Collection {
	var files []sim.File
	for i, name := range []string{"start", "busy", "after-gc"} { // only their times give their order
		files = append(files, sim.File{Path: name + ".heapsnapshot", Time: sim.Start.Add(time.Duration(i) * time.Minute), Samples: sim.Samples{"global;cache": float64(1 + i*i)},
			Profiler: sim.Profiler{Kind: "heap", Measure: model.Measure{Name: "size", Unit: model.Bytes}, Traits: model.Traits{Nature: model.Level, Sampling: model.Exact, Period: 100}}})
	}
	return sim.Collect(t, files...)
}

func TestASeriesOpensOnItsLatestMomentAndComparesItWithTheFirst(t *testing.T) {
	o := open(t, heapSeries(t), view.State{})
	kit.Equal(t, "on opening", o.Scene.Title, "size 500 B  ·  after-gc.heapsnapshot, the latest of 3 moments")
	kit.Equal(t, "compared", o.title(o.Compare(o.State)), "size 500 B, was 100 B (+400.0 %)  ·  after-gc.heapsnapshot against start.heapsnapshot")

	o.title(o.State.CompareWith(view.Baseline{Moment: view.PreviousMoment}))
	kit.Equal(t, "the last step", o.stepTo("after-gc.heapsnapshot"), "size 500 B, was 200 B (+150.0 %)  ·  after-gc.heapsnapshot against busy.heapsnapshot")
	kit.Equal(t, "the one before", o.stepTo("busy.heapsnapshot"), "size 200 B, was 100 B (+100.0 %)  ·  busy.heapsnapshot against start.heapsnapshot")
	o.stepTo("start.heapsnapshot")
	kit.Equal(t, "at the first", o.Notices[0], "nothing comes before this in a series")
}

func TestRealSnapshotsAreOrderedByTheirObjectIDs(t *testing.T) {
	// By name, after comes first.
	o := open(t, load.Paths(t, kit.Sample(t, "v8/leak-after.heapsnapshot.gz"), kit.Sample(t, "v8/leak-before.heapsnapshot.gz")), view.State{})
	answer := load.Ask(t, o.Collection, o.State.CompareWith(view.Baseline{Moment: view.FirstMoment}))
	kit.Equal(t, "the heading", answer.Heading(), "leak-after.heapsnapshot.gz against leak-before.heapsnapshot.gz")
}

func TestAWSYOpensOnItsLastCheckpoint(t *testing.T) {
	o := open(t, load.Paths(t, kit.Sample(t, "awsy/multi-process.json.gz")), view.State{})
	shown := load.Ask(t, o.Collection, o.State).Shown()
	for _, row := range shown {
		kit.Equal(t, "the moment", row.Entries[0].Value("moment").String(), "5 TabsClosedForceGC")
	}
	kit.Equal(t, "processes", len(shown), 2)
}

func TestSteppingHoldsAThreadAgainstItsNamesakes(t *testing.T) {
	c := sim.Collect(t,
		sim.File{Path: "before", Profiler: sim.CPU, Threads: map[string]sim.Samples{"main": {"a": 100}, "worker 1": {"b": 10}, "worker 2": {"b": 30}}},
		sim.File{Path: "after", Profiler: sim.CPU, Threads: map[string]sim.Samples{"main": {"a": 150}, "worker 7": {"b": 60}, "flusher": {"c": 5}}})
	o := open(t, c, view.State{})
	kit.Equal(t, "the runs", o.title(o.Compare(o.State)), "cpu 2.15 s, was 1.40 s (+53.6 %)  ·  after against before")
	kit.Equal(t, "main", o.stepTo("after#main"), "cpu 1.50 s, was 1.00 s (+50.0 %)  ·  after · main against before · main")
	kit.Equal(t, "one of a pool", o.stepTo("after#worker 7"), "cpu 600 ms, was 200 ms (+200.0 %)  ·  after · worker 7 against the mean of 2 namesakes  ·  baseline version=before")
	kit.Equal(t, "a new thread", o.stepTo("after#flusher"), "cpu 50.0 ms, was 0 s (new)  ·  after · flusher against nothing")
}

func TestSteppingThroughGroupsComparesWithinEach(t *testing.T) {
	o := open(t, versions(t, 1), view.State{}.ToggleGroup("file").CompareWith(view.Baseline{Where: "dir1=v1"}))
	kit.Equal(t, "the fourth", o.stepTo("file=3"), "samples 354, was 214 (+65.4 %)  ·  v2/3 against v1/3")
}

func TestRunsOfAskedLengthAreComparedPerSecond(t *testing.T) {
	o := open(t, fleetOverTime(t), view.State{})
	// The hosts' mean is 4 × 110 samples in 2 s at first, and 4 × 260 in 5 s at last.
	kit.Equal(t, "unasked", o.title(o.Compare(o.State)), "cpu 2.08 s per second, was 2.20 s (-5.5 %)  ·  mean of 3 runs against 3, paired by host  ·  baseline the first moment")
	kit.Equal(t, "without its chip", o.title(o.Chips()[0].Remove(o.State)), "cpu 10.4 s, was 4.40 s (+136.4 %)  ·  mean of 3 runs against 3, paired by host  ·  baseline the first moment")
}

func TestARunWithoutAPartnerIsNamed(t *testing.T) {
	var files []sim.File
	for _, path := range []string{"v1/web-1", "v1/web-2", "v1/web-3", "v2/web-1", "v2/web-2", "v2/web-3", "v2/web-4"} {
		files = append(files, sim.File{Path: path, Profiler: sim.CPU, Samples: sim.Samples{"a": 100}})
	}
	o := open(t, sim.Collect(t, files...), view.State{})
	kit.Equal(t, "the heading", o.title(o.Compare(o.State)), "cpu 1.00 s, was 1.00 s (same)  ·  mean of 4 runs against 3, paired by host  ·  baseline version=v1")
	kit.Equal(t, "notices", o.Notices, []string{"1 run has no partner with the same host: in the means, and not in the test"})
}

func TestAColumnGoesByItsNameItsRoleAndItsNewHeading(t *testing.T) {
	state := view.State{}.Rename("dir1", "build")
	for _, name := range []string{"dir1", "version", "build"} {
		state.Where, state.Sort = name+"=v2", "-"+name
		g := load.Ask(t, versions(t, 1), state).Grid()
		kit.Equal(t, name, fmt.Sprint(len(g.Rows), g.Headings[1].Name, g.Headings[1].Order), fmt.Sprint(5, "build", -1))
	}
}

func TestDetailsNameAColumnAsTheGridDoes(t *testing.T) {
	c := kit.Collect(t, kit.Profile{Path: "north/a", Folded: "f 1"}, kit.Profile{Path: "south/a", Folded: "f 2"})
	state := view.State{Panel: view.DetailsPanel}.Rename("dir1", "region").Show("south/a", 1)
	headings := map[string]string{}
	for _, detail := range open(t, c, state).Details {
		headings[detail.Text.Text] = detail.Figure.Text
	}
	kit.Equal(t, "the heading of south", headings["south"], "region")
}
