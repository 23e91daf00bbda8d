package query_test

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// watcher follows one engine from screen to screen, as the window does.
type watcher struct {
	*query.Screen
	t      kit.Failer
	engine query.Engine
	paths  []view.PathMapping
}

func newWatcher(t kit.Failer, c *model.Collection, state view.State) *watcher {
	w := &watcher{Screen: &query.Screen{Collection: c}, t: t}
	return w.show(state, query.Stay)
}

func (w *watcher) show(state view.State, seek query.Seek) *watcher {
	screen, err := w.engine.Show(context.Background(), query.Request{
		Collection: w.Collection, State: state, Seek: seek, Viewport: paint.Viewport{Width: 1000, Height: 10 * paint.RowHeight}, SourcePaths: w.paths,
	})
	kit.Must(w.t, err)
	w.Screen = screen
	return w
}

func (w *watcher) to(state view.State) *watcher { return w.show(state, query.Stay) }
func (w *watcher) step(rows int) *watcher       { return w.to(w.Step(w.State, rows)) }

func names(path view.Path) string {
	var all []string
	for _, function := range path.Functions {
		all = append(all, function.Name)
	}
	return strings.Join(all, ";")
}

func pathOf(text string) (path view.Path) {
	for name := range strings.SplitSeq(text, ";") {
		path.Functions = append(path.Functions, view.Function{Name: name})
	}
	return path
}

// boxes writes each frame's path, left edge and width.
func (w *watcher) boxes() string {
	var all []string
	for i := 1; w.Scene != nil && i < len(w.Scene.Boxes); i++ {
		box := &w.Scene.Boxes[i]
		all = append(all, fmt.Sprintf("%s %.0f+%.0f", names(w.Scene.Path(box)), box.X, box.Width))
	}
	return strings.Join(all, ", ")
}

func (w *watcher) detailsText() string {
	var all []string
	for _, detail := range w.Details {
		all = append(all, strings.TrimSpace(detail.Figure.Text+" "+detail.Text.Text))
	}
	return strings.Join(all, "|")
}

func three(t kit.Failer) *model.Collection {
	return kit.Collect(t,
		kit.Profile{Path: "x/1", Folded: "a 10\nb 30"}, kit.Profile{Path: "x/2", Folded: "a;c 60\nb 20"}, kit.Profile{Path: "y/3", Folded: "b 10\nd 10"})
}

func TestSteppingIsAFlipBook(t *testing.T) {
	w := newWatcher(t, three(t), view.State{})
	kit.Equal(t, "merged", w.Title+": "+w.boxes(), "made-up · merged 3 of 3: a 0+500, b 500+429, d 929+71, a;c 0+429")
	kit.Equal(t, "siblings keep the merge's order", w.step(1).Title+": "+w.boxes(), "x/1 · 1 of 3: a 0+250, b 250+750")
	kit.Equal(t, "it wraps", w.step(-1).Title, "y/3 · 3 of 3")

	state := w.State
	state.SameScale = true
	kit.Equal(t, "against the largest", w.to(state).boxes(), "b 0+125, d 125+125")
	kit.Equal(t, "against the largest in the zoom", w.to(state.ZoomTo(pathOf("b"))).boxes(), "b 0+333")

	state.SameScale = false
	w.to(state.ZoomTo(pathOf("a;c")))
	kit.Equal(t, "an absent zoom", w.Notices, []string{"the zoomed frame c is absent here; Esc zooms out"})
	kit.Equal(t, "is kept for the next", w.step(-1).boxes(), "a 0+1000, a;c 0+1000")

	kit.Equal(t, "after a sort", w.to(w.State.SortBy("samples", true)).Title, "x/2 · 1 of 3")
	kit.Equal(t, "ticked off", w.to(w.TickCurrent(w.State)).Title, "x/2 · ticked off")
	kit.Equal(t, "the next one", w.step(1).Title, "x/1 · 1 of 2")
	state = w.State
	state.Where = "dir1=y"
	kit.Equal(t, "filtered away", w.to(state).Title, "y/3 · 1 of 1")
	state.Where = "nothing"
	kit.Equal(t, "an empty set", w.to(state).Instead, "no entry matches the filter")
}

func TestAnEntryWithoutTheMeasureSaysSo(t *testing.T) {
	w := newWatcher(t, load.Shop(t), view.State{})
	kit.Equal(t, "merged", w.Notices, []string{"16 entries have no cpu"})
	kit.Equal(t, "stepped", w.to(w.JumpTo(w.State, 16)).Instead, "heap/v1/host-1.pb.gz has no cpu")
	kit.Equal(t, "the working set's default", w.to(view.State{Rows: view.Rows{Where: "dir1=heap"}}).State.Measure, "inuse_space")
}

func TestAMergeIsTheSumOfItsSteps(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		var profiles []kit.Profile
		for i := range rapid.IntRange(1, 5).Draw(t, "entries") {
			lines := rapid.SliceOfN(rapid.StringMatching(`[abc](;[abc]){0,3} -?[1-3](\.5)?`), 1, 5).Draw(t, "lines")
			profiles = append(profiles, kit.Profile{Path: fmt.Sprint(i%2, "/", i), Folded: strings.Join(lines, "\n")})
		}
		state := view.State{}.TypeFilters(rapid.SampledFrom([]string{"", "HF: a", "SS: b", "SFF: c", "P: a"}).Draw(t, "filter"))
		state.GroupBy = rapid.SampledFrom([][]string{nil, {"dir1"}}).Draw(t, "groups")
		c := kit.Collect(t, profiles...)
		add := func(sums map[string]float64, state view.State) {
			functions, tree, err := load.Ask(t, c, state).Top()
			kit.Must(t, err)
			for _, f := range functions {
				sums[c.Name(f.ID)+" self"] += tree.Amount(f.Self).Float()
				sums[c.Name(f.ID)+" total"] += tree.Amount(f.Total).Float()
			}
			maps.DeleteFunc(sums, func(_ string, sum float64) bool { return sum == 0 })
		}
		merged, steps, w := map[string]float64{}, map[string]float64{}, newWatcher(t, c, state)
		add(merged, state)
		for range w.Grid.Working {
			add(steps, w.step(1).State)
		}
		kit.Equal(t, "functions", steps, merged)
	})
}

// Every cache must be keyed by all that it depends on.
func TestAKeptEngineAnswersAsANewOne(t *testing.T) {
	c := kit.Collect(t, kit.Profile{Path: "x/1", Folded: "a;a;b 10\nb 30"}, kit.Profile{Path: "x/2", Folded: "a;c 60\nb;a 20"},
		kit.Profile{Path: "y/3", Folded: "b 10\nd -4"}, kit.Profile{Path: "y/4", Folded: "a;c;b 7.5"})
	flip := func(field func(*view.State) *bool) func(*watcher) view.State {
		return func(w *watcher) view.State { s := w.State; *field(&s) = !*field(&s); return s }
	}
	alternate := func(field func(*view.State) *string, text string) func(*watcher) view.State {
		return func(w *watcher) view.State {
			s := w.State
			*field(&s) = map[bool]string{true: text}[*field(&s) == ""]
			return s
		}
	}
	moves := []func(*watcher) view.State{
		func(w *watcher) view.State { return w.Step(w.State, 1) }, func(w *watcher) view.State { return w.State.ToggleMerge() },
		func(w *watcher) view.State { return w.Compare(w.State) }, func(w *watcher) view.State { return w.State.CompareWith(view.Baseline{}) },
		func(w *watcher) view.State { return w.State.CompareWith(view.Baseline{Row: "x/2"}) },
		func(w *watcher) view.State { return w.TickCurrent(w.State) }, func(w *watcher) view.State { return w.Sandwich(w.State) },
		func(w *watcher) view.State { return w.State.SetView(view.BottomUp) }, func(w *watcher) view.State { return w.State.SetView(view.TopDown) },
		func(w *watcher) view.State { return w.State.ToggleGroup("dir1") }, func(w *watcher) view.State { return w.State.SortBy("samples", true) },
		func(w *watcher) view.State { return w.State.TogglePin(view.Pin{Pattern: "a"}) }, func(w *watcher) view.State { return w.State.ToggleCollapse() },
		func(w *watcher) view.State { return w.State.TypeFilters("HF: c") }, func(w *watcher) view.State { return w.State.ZoomTo(pathOf("a")) },
		func(w *watcher) view.State { return query.Choose(w.State, view.Function{Name: "b"}) }, func(w *watcher) view.State { return w.State.ZoomOut() },
		flip(func(s *view.State) *bool { return &s.Mean }), flip(func(s *view.State) *bool { return &s.Shares }),
		flip(func(s *view.State) *bool { return &s.SameScale }), flip(func(s *view.State) *bool { return &s.Unusual }),
		alternate(func(s *view.State) *string { return &s.Where }, "has(b)"), alternate(func(s *view.State) *string { return &s.Find }, "a"),
		alternate(func(s *view.State) *string { return (*string)(&s.Panel) }, "details"), alternate(func(s *view.State) *string { return &s.FunctionSort }, "function"),
	}
	everything := func(w *watcher) string {
		text := fmt.Sprint(w.Words, w.boxes(), w.detailsText(), w.Strip.Bars(10), w.Strip.Subject, w.Grid.Headings, w.Current)
		for row := range w.Grid.Rows {
			text += fmt.Sprint(w.Grid.Cell(row, len(w.Grid.Headings)-1))
		}
		for row := 0; w.Functions != nil && row < w.Functions.Len(); row++ {
			text += fmt.Sprint(w.Functions.Function(row), w.Functions.Cell(row, 0), w.Functions.Cell(row, 1))
		}
		return text
	}
	kit.Check(t, func(t *rapid.T) {
		kept := newWatcher(t, c, view.State{})
		for _, move := range rapid.SliceOfN(rapid.IntRange(0, len(moves)-1), 30, 60).Draw(t, "moves") {
			state := moves[(move*7)%len(moves)](kept)
			kit.Equal(t, fmt.Sprintf("%+v", state), everything(kept.to(state)), everything(newWatcher(t, c, state)))
		}
	})
}

func TestFindWalksThroughMatchesAndRevealsThem(t *testing.T) {
	deep := strings.Repeat("f;", 30)
	c := kit.Collect(t, kit.Profile{Path: "p", Folded: "gc;gc 2000\nmain 7990\nmain;" + deep + "gcTiny 10"})
	w := newWatcher(t, c, view.State{Find: "GC"})
	kit.Equal(t, "nested matches count once", w.Matches, "20.1 %")
	kit.Equal(t, "the widest first", names(w.show(w.State, query.NextMatch).State.Selected), "gc")
	kit.Equal(t, "then the next", names(w.show(w.State, query.NextMatch).State.Selected), "main;"+deep+"gcTiny")
	if _, visible := w.Scene.Area(w.Scene.Selected); !visible || w.Scene.Selected.Width < 60 {
		t.Errorf("the match is %.0f wide, and in view: %t", w.Scene.Selected.Width, visible)
	}
	kit.Equal(t, "and back", names(w.show(w.State, query.PreviousMatch).State.Selected)+names(w.State.Zoom), "gc")
	kit.Equal(t, "a bad pattern", w.to(view.State{Find: "/(/"}).Matches, "bad pattern")
}

func TestAFrameAcrossTheCollection(t *testing.T) {
	w := newWatcher(t, three(t), query.Choose(view.State{Panel: view.DetailsPanel}, view.Function{Name: "a"}))
	kit.Equal(t, "bars", w.Strip.Bars(3), []query.Bar{{Position: 0, Height: 1.0 / 6}, {Position: 1, Height: 1}, {Position: 2}})
	kit.Equal(t, "a peak survives", w.Strip.Bars(1), []query.Bar{{Position: 1, Height: 1}})
	kit.Equal(t, "details", w.detailsText(),
		"a|70 total, 50.0 %|10 self, 7.1 %|In 2 of 3 entries|0 minimum: y/3|10 median|60 maximum: x/2|Callees|60 c")
}

func TestDetailsShowSourceLinesThroughAMapping(t *testing.T) {
	w := &watcher{Screen: &query.Screen{Collection: load.Shop(t)}, t: t}
	state := query.Choose(view.State{Panel: view.DetailsPanel}, view.Function{Name: "main.sortKey"})
	if text := w.to(state).detailsText(); !strings.Contains(text, "Look for their text") {
		t.Errorf("without a mapping: %s", text)
	}
	w.paths = []view.PathMapping{{From: "flamebook/", To: filepath.Dir(kit.Fixture(""))}}
	if text := w.to(state).detailsText(); !strings.Contains(text, "func sortKey(p product)") {
		t.Errorf("with one: %s", text)
	}
}

func TestOneActionFindsTheOddHostAndOneTheRegression(t *testing.T) {
	w := newWatcher(t, load.Shop(t), view.State{})
	w.show(w.State, query.MostUnusual)
	if !strings.Contains(w.Title, "host-5") || !strings.HasPrefix(w.Status, "main.verifyPassword ") || !strings.HasPrefix(w.detailsText(), "Why") {
		t.Errorf("%s; %s; %s", w.Title, w.Status, w.detailsText())
	}
	w.to(w.Compare(w.State))
	var first []string
	for row := range 8 {
		first = append(first, w.Functions.Function(row).Name+" "+w.Functions.Cell(row, 5).Text)
	}
	if w.State.Baseline.Where != "dir2=v1" || first[0] != "main.sortKey up" || !slices.Contains(first, "main.(*shop).rankResults up") {
		t.Errorf("against %q: %q", w.State.Baseline.Where, first)
	}
}

func TestMisfitsAreLeftOutAndNamed(t *testing.T) {
	w := newWatcher(t, three(t), view.State{
		Rows:    view.Rows{Where: "dir1=x", Sort: "-gone", GroupBy: []string{"host", "dir1"}, Split: "route"},
		Frames:  view.Frames{Filters: []view.Filter{{Kind: view.HideFrame, Pattern: "/(/"}, {Kind: view.HideStack, Pattern: "b"}}},
		Measure: "cpu", From: "soon",
	})
	kit.Equal(t, "repairs", len(w.Repairs), 6)
	kit.Equal(t, "groups", w.State.GroupBy, []string{"dir1"})
	kit.Equal(t, "the rest stands", w.Title+", "+w.Kept, "made-up · merged 2 of 3, 58.3 % left")
}
