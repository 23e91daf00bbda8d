package query_test

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// A tick is the unit of the times that are drawn here.
const tick = 1000

// drawThreads returns one run of some threads, which have samples or spans, in one track or two.
func drawThreads(t *rapid.T) *model.Collection {
	b := model.NewBuilder(100, 10_000)
	stacks := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "(idle)"}), 1, 4), 1, 6).Draw(t, "stacks")
	for thread := range rapid.IntRange(1, 3).Draw(t, "threads") {
		draft, lasting := b.Entry(fmt.Sprint(thread)), rapid.Bool().Draw(t, "lasting")
		for range rapid.IntRange(1, 2).Draw(t, "tracks") {
			track, now := draft.Track(model.Measure{Name: "wall", Unit: model.Nanoseconds}), int64(5000*tick)
			if lasting {
				track.Lasting()
			}
			for range rapid.IntRange(1, 60).Draw(t, "rows of samples") {
				stack := kit.Push(b, strings.Join(rapid.SampledFrom(stacks).Draw(t, "stack"), ";"))
				length := tick * rapid.Int64Range(1, 3).Draw(t, "length")
				now += tick * rapid.SampledFrom([]int64{0, 0, 0, 1, 9}).Draw(t, "pause")
				for range rapid.SampledFrom([]int{1, 1, 2, 20}).Draw(t, "repeats") {
					track.AddAt(now, stack, length)
					now += length
				}
			}
		}
	}
	kit.Must(t, b.Finish())
	collector := model.NewCollector()
	collector.Commit(model.Member{Source: collector.AddSource(model.Source{Name: "run"}), Key: "run", Path: "run"}, b)
	return collector.Snapshot()
}

func drawTimeOrder(t *rapid.T, c *model.Collection) view.State {
	state := view.State{}.SetView(view.TimeOrder).TypeFilters(rapid.SampledFrom([]string{"", "", "HF: b", "HS: c", "SFF: b", "SS: a"}).Draw(t, "filter"))
	state.Collapse, state.HideIdle, state.Flame = rapid.Bool().Draw(t, "collapse"), rapid.Bool().Draw(t, "idle"), rapid.Bool().Draw(t, "flame")
	length, _ := c.Length()
	edge := func(name string, least int64) model.Edge {
		// Half of the edges fall on the start of a sample.
		return model.Edge{Set: rapid.IntRange(0, 4).Draw(t, "set") > 0, Nanos: tick / 2 * rapid.Int64Range(least/(tick/2), 2*length/tick+2).Draw(t, name)}
	}
	from := edge("from", 0)
	state.From, state.Until = from.String(), edge("until", from.Nanos).String()
	return state
}

func pathText(path view.Path) string {
	var names []string
	for _, function := range path.Functions {
		names = append(names, function.Name)
	}
	return strings.Join(names, ";")
}

// totalsByPath has the total of each box of the flamegraph, and of the root under "".
func totalsByPath(t *rapid.T, a *query.Answer) map[string]int64 {
	tree, err := a.Tree()
	kit.Must(t, err)
	graph, totals := tree.TopDown(), map[string]int64{}
	for node := flame.Root; int(node) < graph.Size(); node++ {
		graph.Children(node)
		totals[pathText(graph.Path(node))] = graph.Figures(node).Total
	}
	return withoutZeros(totals)
}

func withoutZeros(totals map[string]int64) map[string]int64 {
	maps.DeleteFunc(totals, func(_ string, total int64) bool { return total == 0 })
	return totals
}

func TestTheChartsBoxesAddUpToTheFlamegraphs(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		c := drawThreads(t)
		a := load.Ask(t, c, drawTimeOrder(t, c))
		subject, _, err := a.ChartSubject()
		kit.Must(t, err)
		subject.Axis = subject.Axis.Whole()
		chart, got := paint.LayChart(subject, paint.Viewport{Width: 4 * float64(subject.Axis.Length)}), map[string]int64{}
		for i := range chart.Boxes {
			box := &chart.Boxes[i]
			state := chart.Select(chart.State, box)
			lane := slices.IndexFunc(chart.Lanes, func(l paint.ChartLane) bool { return l.Entry == state.Call.Entry && l.Lane == state.Call.Lane })
			value := chart.Lanes[lane].Sequence.Value(box.Call, chart.Window)
			if said := chart.Describe(box).Figures[0]; !box.Sketch && !strings.Contains(said, " "+value.Human(chart.Unit)) {
				t.Fatalf("a box of %v is described as %q", value, said)
			}
			got[pathText(state.Selected)] += value.Units
			if box.Depth == 1 {
				got[""] += value.Units
			}
		}
		kit.Equal(t, "the totals", withoutZeros(got), totalsByPath(t, a))
	})
}

// A zoomed-out chart has the same calls as a close one, but for the short ones, which it fuses and loses none of.
func TestEveryZoomShowsTheSameCalls(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		c := drawThreads(t)
		a := load.Ask(t, c, drawTimeOrder(t, c))
		subject, _, err := a.ChartSubject()
		kit.Must(t, err)
		length, resolution := subject.Axis.Length, tick*rapid.Int64Range(1, 40).Draw(t, "resolution")
		from := rapid.Int64Range(0, length).Draw(t, "left")
		until := rapid.Int64Range(from+1, length+1).Draw(t, "right")
		var total int64
		for _, lane := range subject.Lanes {
			wide := func(calls iter.Seq[flame.Call]) []flame.Call {
				return slices.DeleteFunc(slices.Collect(calls), func(call flame.Call) bool {
					return call.Function == 0 || call.Until-call.From < resolution || call.Until <= from || call.From >= until
				})
			}
			if got, want := wide(lane.Sequence.Calls(from, until, resolution, 100)), wide(lane.Sequence.Calls(0, length+1, 0, 100)); !slices.Equal(got, want) {
				t.Fatalf("the wide calls are %v, and not %v", got, want)
			}
			outermost := slices.Collect(lane.Sequence.Calls(0, length+1, resolution, 1))
			for _, call := range outermost {
				total += lane.Sequence.Value(call, subject.Window).Units
			}
			if most := 2*length/resolution + 3; int64(len(outermost)) > most {
				t.Fatalf("%d calls were laid out where %d fit", len(outermost), most)
			}
		}
		kit.Equal(t, "the total", total, totalsByPath(t, a)[""])
	})
}

func TestTracksShowEachRowsWorkAtAnyZoom(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		c := drawThreads(t)
		state := drawTimeOrder(t, c)
		length, _ := c.Length()
		state.Range.From = rapid.Int64Range(0, length).Draw(t, "left")
		state.Range.Until = rapid.Int64Range(state.Range.From, length).Draw(t, "right")
		state.Find = "c"
		screen := show(t, new(query.Engine), query.Request{Collection: c, State: state, Viewport: paint.Viewport{Width: 500, Height: 300}})
		a, width := load.Ask(t, c, state), float64(rapid.IntRange(3, 300).Draw(t, "width"))
		var scale float64 // of all rows alike
		for i, row := range screen.Grid.Rows {
			track, _ := screen.Tracks.Row(i, width)
			for bar := range track.Bars {
				from := track.Start + int64(bar)*track.Pitch
				work, lit := naiveRates(a, row.Entries, from, from+track.Pitch)
				if scale == 0 && track.Bars[bar] > 0 && track.Bars[bar] < 1 {
					scale = track.Bars[bar] / work
				}
				for _, pair := range [][2]float64{{track.Bars[bar], work}, {track.Lit[bar], lit}} {
					got, rate := pair[0], pair[1]
					if (got == 0) != (rate == 0) || scale > 0 && track.Bars[bar] > 0 && math.Abs(got-min(1, scale*rate)) > 1e-6 {
						t.Fatalf("bar %d of row %d is %v, for a rate of %v at a scale of %v", bar, i, got, rate, scale)
					}
				}
			}
		}
	})
}

// naiveRates goes through all samples for the work in one stretch, and for the time in the function c.
func naiveRates(a *query.Answer, entries []*model.Entry, from, until int64) (work, lit float64) {
	c := a.Lens.Collection
	for _, lane := range slices.Concat(a.Lens.Lanes(entries)...) {
		for i := range lane.Len() {
			start, end := lane.Span(i)
			end = max(end, start+1)
			stack, value := lane.Sample(i)
			if end <= from || start >= until || !a.Filter.Keeps(stack) {
				continue
			}
			rate := float64(value) * float64(min(end, until)-max(start, from)) / float64(end-start) / float64(until-from)
			if !strings.HasSuffix(kit.Names(c, stack), "(idle)") {
				work += rate
			}
			if slices.ContainsFunc(a.Filter.Frames(stack, nil), func(f model.FrameID) bool { return c.Name(c.FunctionOf(f)) == "c" }) {
				lit += rate
			}
		}
	}
	return work, lit
}
