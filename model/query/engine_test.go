package query_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/sim"
)

// richCollections returns a collection as it grows, and an unrelated one. Their entries have two
// measures, timestamps, labels and source lines, so that every choice has something to act on.
func richCollections(t *testing.T) []*model.Collection {
	collector := model.NewCollector()
	source := collector.AddSource(model.Source{Name: "made-up"})
	var collections []*model.Collection
	for i := range 8 {
		b := model.NewBuilder(100, 1000)
		draft := b.Entry("")
		track := draft.Track(model.Measure{Name: "samples"}, model.Measure{Name: "cpu", Unit: "ms"})
		for j, names := range []string{"a;a;b", "b", "a;c", "b;a", "(idle)"} {
			var stack model.StackID
			for name := range strings.SplitSeq(names, ";") {
				symbol := b.Symbol(model.Symbol{Name: b.Text(name), File: b.Text("project/go.mod")})
				stack = b.Push(stack, b.Frame(model.Frame{Symbol: symbol, Line: 1}))
			}
			samples := int64(100 + 40*j + i*j*j + 300*(i/4)*(j%2))
			track.Label(b.Labels(model.Label{Key: "route", Text: fmt.Sprint("r", j%2)}))
			track.AddAt(int64(j)*int64(time.Second), stack, samples, samples*int64(j+1))
		}
		kit.Must(t, b.Finish())
		path := fmt.Sprintf("%c/%d", "xy"[i/4], i)
		collector.Commit(model.Member{Source: source, Key: path, Path: path}, b)
		if i >= 6 {
			collections = append(collections, collector.Snapshot())
		}
	}
	slices.Reverse(collections)
	heap := importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), kit.Fixture(bakeryHeap[0]))
	return append(collections, heap, fleetOverTime(t), bakeryRounds(t))
}

// fleetOverTime has four moments of three hosts. The CPU profiles have two threads, and a length that was asked for.
func fleetOverTime(t *testing.T) *model.Collection {
	var files []sim.File
	for host := range 3 {
		for round := range 4 {
			at, size := sim.Start.Add(time.Duration(round)*time.Hour), float64(100+10*host+50*round)
			samples := sim.Samples{"a;c": size, "b": 2 * size}
			files = append(files,
				sim.File{Path: fmt.Sprintf("host-%d/heap-%d", host, round), Profiler: sim.Allocs, Time: at, Samples: samples},
				sim.File{
					Path: fmt.Sprintf("host-%d/cpu-%d", host, round), Profiler: sim.CPU, Time: at, Duration: time.Duration(2+round) * time.Second, Asked: true,
					Threads: map[string]sim.Samples{"main": samples, "worker": {"d": size}},
				})
		}
	}
	return sim.Collect(t, files...)
}

// A variation sets one field of a request to one of some values.
type variation struct {
	values int
	set    func(request *query.Request, value int)
}

// variations holds a variation for each field, by its path in a request.
type variations map[string]variation

func field(request *query.Request, path string) reflect.Value {
	value := reflect.ValueOf(request).Elem()
	for name := range strings.SplitSeq(path, ".") {
		value = value.FieldByName(name)
	}
	return value
}

func vary[T any](all variations, path string, values ...T) {
	all[path] = variation{len(values), func(request *query.Request, value int) {
		field(request, path).Set(reflect.ValueOf(values[value]))
	}}
}

// everyVariation has the value of the first screen first.
func everyVariation(t *testing.T) variations {
	all := variations{}
	vary(all, "Collection", richCollections(t)...)
	vary(all, "Seek", query.Stay, query.NextMatch, query.PreviousMatch, query.MostUnusual, query.FirstView)
	vary(all, "Viewport.Width", 1000.0, 300.0)
	vary(all, "Viewport.Height", 2.0*paint.RowHeight, 10.0*paint.RowHeight)
	vary(all, "SourceFolders", nil, []string{filepath.Dir(kit.Fixture(""))})
	vary(all, "SourcePaths", nil, []view.PathMapping{{From: "project/", To: filepath.Dir(kit.Fixture(""))}})

	vary(all, "Findings", false, true)

	vary(all, "State.Cluster", false, true)
	vary(all, "State.Stretch.From", "", sim.Start.Add(time.Hour).Format(time.RFC3339), "noon")
	vary(all, "State.Stretch.Until", "", sim.Start.Add(2*time.Hour).Format(time.RFC3339))
	vary(all, "State.OnlyRegressions", false, true)
	vary(all, "State.Finding", 0, 1)
	vary(all, "State.Kind", "", "cpu", "heap")
	vary(all, "State.KindMeasures", nil, []view.KindMeasure{{Kind: "cpu", Measure: "gone"}})
	vary(all, "State.Delta", false, true)
	vary(all, "State.Rate", view.AutoRate, view.PerSecond, view.WholeRun)
	vary(all, "State.Renames", nil, []view.Rename{{Column: "dir1", Title: "side"}})
	vary(all, "State.Latest", false, true)
	vary(all, "State.Per", view.AutoPer, view.PerRun, view.PerRow)
	vary(all, "State.PairBy", nil, []string{view.Unpaired}, []string{"file"})
	vary(all, "State.AssumeExact", false, true)
	vary(all, "State.Baseline.Moment", "", view.FirstMoment, view.PreviousMoment)
	vary(all, "State.Extract", "", `(?P<side>[xy])/`, `/(?P<side>[0-2])`)
	vary(all, "State.Split", "", "route")
	vary(all, "State.Pins", nil, []view.Pin{{Pattern: "a"}}, []view.Pin{{Pattern: "a", Share: true}}, []view.Pin{{Pattern: "c"}})
	vary(all, "State.Where", "", "dir1=y", "samples>950", "kind=cpu")
	vary(all, "State.Entries", nil, []string{"x/1", "x/2", "y/5"})
	vary(all, "State.TickedOff", nil, []string{"x/1"}, []string{"y/4", "gone"})
	vary(all, "State.GroupBy", nil, []string{"dir1"}, []string{"file"})
	vary(all, "State.Sort", "", "-samples", "-unusual")
	vary(all, "State.Unusual", false, true)
	vary(all, "State.View", view.TopDown, view.BottomUp, view.Sandwich, view.TimeOrder)
	vary(all, "State.Pivot", "a", "b")
	vary(all, "State.Filters", nil, []view.Filter{{Kind: view.HideFrame, Pattern: "c"}}, []view.Filter{{Kind: view.HideStack, Pattern: "c"}})
	vary(all, "State.Collapse", false, true)
	vary(all, "State.HideIdle", false, true)
	vary(all, "State.LastFrame", "", "route")
	vary(all, "State.Range.From", int64(0), 1e9)
	vary(all, "State.Range.Until", int64(0), 3e9)
	vary(all, "State.Call.Entry", "", "x/0")
	vary(all, "State.Call.Lane", 0, 1)
	vary(all, "State.Call.At", int64(0), 2e9)
	vary(all, "State.From", "", "1s")
	vary(all, "State.Until", "", "3s")
	vary(all, "State.Measure", "", "samples", "cpu")
	vary(all, "State.Mode", view.Merge, view.Step, view.Compare)
	vary(all, "State.Current", "", "x/2", "y/5")
	vary(all, "State.Position", 0, 1)
	vary(all, "State.Mean", false, true)
	vary(all, "State.SameScale", false, true)
	vary(all, "State.Baseline.Where", "", "dir1=x", "dir1=y")
	vary(all, "State.Baseline.Row", "", "x/2")
	vary(all, "State.Baseline.OneByOne", false, true)
	vary(all, "State.Shares", false, true)
	vary(all, "State.Flame", false, true)
	vary(all, "State.Find", "", "a", "c")
	vary(all, "State.Zoom", view.Path{}, pathOf("a"), view.Path{Functions: pathOf("a").Functions, Callers: true})
	vary(all, "State.Selected", view.Path{}, pathOf("a;c"), view.Anywhere(view.Function{Name: "b"}), pathOf("global;Bakery;Array;Loaf"))
	vary(all, "State.Object", "", "bakery.heapsnapshot@15")
	vary(all, "State.Objects", view.AllObjects, view.NewObjects, view.Survivors)
	vary(all, "State.Properties", false, true)
	vary(all, "State.Retainers", nil, []string{"0"})
	vary(all, "State.MoreObjects", 0, 10)
	vary(all, "State.Magnified.Left", 0.0, 0.25)
	vary(all, "State.Magnified.Right", 0.0, 0.5)
	vary(all, "State.Scroll", 0, 1)
	vary(all, "State.Panel", view.FunctionsPanel, view.DetailsPanel, view.NoPanel, view.FindingsPanel, view.TreePanel, view.SourcePanel)
	vary(all, "State.Unfolded", nil, []view.Path{pathOf("a")})
	vary(all, "State.FunctionSort", "", "function", "-total")
	vary(all, "State.Columns", nil, []view.Column{{Name: "dir1", Hidden: true}}, []view.Column{{Name: "format", Shown: true}, {Name: "key", Shown: true, Width: 50}})
	return all
}

// fieldPaths lists the fields of a struct, and those of the structs in it. A path to a box counts as one.
func fieldPaths(prefix string, structure reflect.Type) (paths []string) {
	for field := range structure.Fields() {
		switch {
		case field.Anonymous:
			paths = append(paths, fieldPaths(prefix, field.Type)...)
		case field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[view.Path]():
			paths = append(paths, fieldPaths(prefix+field.Name+".", field.Type)...)
		default:
			paths = append(paths, prefix+field.Name)
		}
	}
	return paths
}

// wholeScreen writes all that the window can draw of a screen.
func wholeScreen(s *query.Screen) string {
	var text strings.Builder
	w := &watcher{Screen: s}
	fmt.Fprintln(&text, s.Words, s.Repairs, s.Pending, s.Current, s.Measures, s.Labels, w.boxes(), w.detailsText(), s.Timeline, s.Grid.Headings)
	fmt.Fprintln(&text, s.Kinds, s.HasSeries, s.SumsMoments, s.PerSecond, s.Terms)
	if s.Scene != nil {
		fmt.Fprintln(&text, s.Scene.Title)
	}
	fmt.Fprintln(&text, s.Strip.Subject, s.Strip.Bars(100), s.HistorySpans, s.Findings, s.State.Finding)
	for i := 0; s.History != nil && i < len(s.History.Lines); i++ {
		fmt.Fprint(&text, s.History.Subject, s.History.Marks)
		for _, point := range s.History.Lines[i].Points {
			fmt.Fprint(&text, point.Place, point.Value, point.Row.Key)
		}
	}
	for column := range s.Grid.Headings {
		for row := range s.Grid.Rows {
			fmt.Fprint(&text, s.Grid.Cell(row, column))
		}
		fmt.Fprintln(&text, s.Grid.Total(column))
	}
	for i := 0; s.Scene != nil && i < len(s.Scene.Boxes); i++ {
		area, visible := s.Scene.Area(&s.Scene.Boxes[i])
		fmt.Fprintln(&text, area, visible, s.Scene.Describe(&s.Scene.Boxes[i]))
	}
	writeTimes(&text, s)
	fmt.Fprintln(&text, s.Source, s.Unnamed)
	for row := 0; s.CallTree != nil && row < len(s.CallTree.Rows); row++ {
		fmt.Fprintln(&text, s.CallTree.Path(row), s.CallTree.Cell(row, 0), s.CallTree.Cell(row, 1), s.CallTree.Selected)
	}
	for row := 0; s.Functions != nil && row < s.Functions.Len(); row++ {
		for column := range s.Functions.Headings {
			fmt.Fprint(&text, s.Functions.Cell(row, column))
		}
	}
	return text.String()
}

func writeTimes(text *strings.Builder, s *query.Screen) {
	for row := query.TotalRow; s.Tracks != nil && row < len(s.Grid.Rows); row++ {
		track, timed := s.Tracks.Row(row, 20)
		fmt.Fprintln(text, track, timed)
	}
	if s.Chart == nil {
		return
	}
	fmt.Fprintln(text, s.Chart.Title, s.Chart.Axis, s.Chart.Selected)
	for i := range s.Chart.Boxes {
		area, visible := s.Chart.Area(&s.Chart.Boxes[i])
		fmt.Fprintln(text, area, visible, s.Chart.Describe(&s.Chart.Boxes[i]))
	}
}

func show(t kit.Failer, engine *query.Engine, request query.Request) *query.Screen {
	screen, err := engine.Show(context.Background(), request)
	kit.Must(t, err)
	return screen
}

func TestEveryFieldIsVaried(t *testing.T) {
	fields := fieldPaths("", reflect.TypeFor[query.Request]())
	slices.Sort(fields)
	kit.Equal(t, "the fields that everyVariation knows", slices.Sorted(maps.Keys(everyVariation(t))), fields)
}

// starts returns which value each field begins with: for the main ways to use the window, and at random.
func starts(all variations, paths []string) []map[string]int {
	found := []map[string]int{
		{},
		{"State.Mode": 1, "State.SameScale": 1, "State.Unusual": 1, "State.Panel": 1, "State.Selected": 1},
		{"State.Mode": 2, "State.Baseline.Where": 1, "State.Selected": 2, "State.Find": 1},
		{"State.Mode": 1, "State.View": 2, "State.SameScale": 1},
		{"State.View": 3, "State.Selected": 1, "State.Call.Entry": 1, "State.Call.At": 1, "State.Range.Until": 1},
		{"Collection": 2, "State.Panel": 1, "State.Selected": 3},
		{"Collection": 2, "State.Panel": 1, "State.Selected": 3, "State.Object": 1},
		{"Collection": 4, "State.Panel": 1, "State.Selected": 3, "State.Latest": 1},
		{"Collection": 3, "State.Kind": 2},
		{"State.Panel": 4},
		{"State.Panel": 5, "State.Selected": 1},
		{"Collection": 3, "State.Kind": 2, "State.Where": 3},
		{"Collection": 3, "State.Mode": 2, "State.Baseline.Moment": 1},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		start := map[string]int{}
		for _, path := range paths {
			start[path] = random.IntN(2) * random.IntN(all[path].values)
		}
		found = append(found, start)
	}
	return found
}

// One field changes at a time, which is when a stage that forgot it would give its old result.
func TestNoFieldLeavesAStaleScreen(t *testing.T) {
	all := everyVariation(t)
	paths := slices.Sorted(maps.Keys(all))
	mattered := map[string]bool{}
	for _, start := range starts(all, paths) {
		var request query.Request
		for _, path := range paths {
			all[path].set(&request, start[path])
		}
		var used query.Engine
		first := wholeScreen(show(t, &used, request))
		for _, path := range paths {
			for step := 1; step <= all[path].values; step++ { // the last goes back to the start
				all[path].set(&request, (start[path]+step)%all[path].values)
				got := wholeScreen(show(t, &used, request))
				if want := wholeScreen(show(t, new(query.Engine), request)); got != want {
					kit.Equal(t, fmt.Sprintf("after a change of %s in %+v", path, request.State), got, want)
				}
				mattered[path] = mattered[path] || got != first
			}
		}
	}
	for _, path := range paths {
		if !mattered[path] {
			t.Errorf("no value of %s ever changed the screen, so it was not tested", path)
		}
	}
}

func TestAnAnswerOutlastsLaterQuestions(t *testing.T) {
	var engine query.Engine
	first, err := engine.Ask(t.Context(), three(t), view.State{Rows: view.Rows{Where: "dir1=x"}})
	kit.Must(t, err)
	show(t, &engine, query.Request{Collection: three(t)})
	tree, err := first.Tree()
	kit.Must(t, err)
	kit.Equal(t, "the total of x/1 and x/2", tree.Root().Total, 10+30+60+20)
}

func TestACancelledRequestLeavesNothingHalfDone(t *testing.T) {
	c := richCollections(t)[0]
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var engine query.Engine
	for _, state := range []view.State{{}, {Mean: true}, {Rows: view.Rows{Unusual: true}}, view.State{}.CompareWith(view.Baseline{Where: "dir1=x"})} {
		request := query.Request{Collection: c, State: state, Viewport: paint.Viewport{Width: 1000}}
		if _, err := engine.Show(cancelled, request); err == nil {
			t.Errorf("%+v was not cancelled", state)
		}
		kit.Equal(t, "the next screen", wholeScreen(show(t, &engine, request)), wholeScreen(show(t, new(query.Engine), request)))
	}
}

func TestSteppingDoesNotWaitForAnalysis(t *testing.T) {
	// Under a context that has ended, no analysis in the background ever finishes.
	never, cancel := context.WithCancel(t.Context())
	cancel()
	var engine query.Engine
	engine.AnalyzeInBackground(never, func() { t.Error("a cancelled analysis was announced") })
	request := query.Request{Collection: richCollections(t)[0], Viewport: paint.Viewport{Width: 1000}}
	request.State.Unusual, request.State.Mode = true, view.Step
	screen := show(t, &engine, request)
	request.State = screen.Step(screen.State, 1)
	screen = show(t, &engine, request)
	kit.Equal(t, "the step", screen.Title+", "+screen.Pending, "x/1 · 2 of 8, Scoring the rows…")

	request.State = view.State{}.CompareWith(view.Baseline{Where: "dir1=x"})
	screen = show(t, &engine, request)
	kit.Equal(t, "the comparison", screen.Pending+" "+screen.Functions.Cell(0, 5).Text, "Testing the changes… untested")
}

func TestAnalysisInTheBackgroundCompletesTheScreen(t *testing.T) {
	ready := make(chan struct{}, 1)
	var engine query.Engine
	engine.AnalyzeInBackground(t.Context(), func() { ready <- struct{}{} })
	request := query.Request{Collection: richCollections(t)[0], Viewport: paint.Viewport{Width: 1000}}
	request.State.Sort, request.State.Current, request.State.Mode = "-unusual", "x/1", view.Step
	screen := show(t, &engine, request)
	if screen.Pending != "" {
		<-ready
		screen = show(t, &engine, request)
	}
	kit.Equal(t, "the screen", wholeScreen(screen), wholeScreen(show(t, new(query.Engine), request)))
}
