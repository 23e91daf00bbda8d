package export_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

var inTimeOrder = view.State{}.SetView(view.TimeOrder)

// twoThreads lasts 10 ms. One has two calls of its second function with a pause between them, and the other one span.
func twoThreads(t *testing.T) *model.Collection {
	var events []string
	for _, span := range []struct {
		tid           int
		name          string
		start, length int
	}{{1, "one.f", 0, 4}, {1, endsScript, 1, 2}, {1, "one.f", 6, 4}, {1, endsScript, 8, 1}, {2, "two.g", 2, 5}} {
		events = append(events, fmt.Sprintf(`{"ph": "X", "pid": 1, "tid": %d, "name": %q, "ts": %d, "dur": %d}`, span.tid, span.name, 1000*span.start, 1000*span.length))
	}
	return load.Bytes(t, "trace.json", []byte(`{"traceEvents": [`+strings.Join(events, ",")+`]}`))
}

func TestSpeedscopeKeepsTheTimesOfSpans(t *testing.T) {
	state := inTimeOrder
	state.From, state.Until = "2ms", "9ms"
	var file struct {
		Shared   struct{ Frames []struct{ Name string } }
		Profiles []struct {
			Events []struct {
				Type      string
				Frame, At int
			}
		}
	}
	kit.Must(t, json.Unmarshal(written(t, "speedscope", twoThreads(t), state), &file))
	var got []string
	for _, profile := range file.Profiles {
		var text string
		for _, e := range profile.Events {
			text += fmt.Sprintf("%s%.1s%d ", e.Type, file.Shared.Frames[e.Frame].Name, e.At/1e6)
		}
		got = append(got, text)
	}
	kit.Equal(t, "the events", got, []string{"Oo2 O<2 C<3 Co4 Oo6 O<8 C<9 Co9 ", "Ot2 Ct7 "})
}

func TestSpeedscopeKeepsTheOrderAndTheFiguresOfSamples(t *testing.T) {
	var text string
	for i, function := range []string{"b", "a", "b"} {
		text += fmt.Sprintf("app 1/1 1.%d00000: %d cycles:\n\t1 %s (/app)\n\n", i, 10+i, function)
	}
	data := written(t, "speedscope", load.Bytes(t, "perf.txt", []byte(text)), inTimeOrder)
	if want := `"endValue":33,"samples":[[0],[1],[0]],"weights":[10,11,12]`; !bytes.Contains(data, []byte(want)) {
		t.Errorf("%s lacks %s", data, want)
	}
	for path, measure := range map[string]string{"perf/bakery.perf.txt": "cpu-clock", "jfr/bakery.jfr.gz": "lock_wait"} {
		c, state := load.Paths(t, kit.Fixture(path)), inTimeOrder
		state.Measure = measure
		again := load.Bytes(t, "speedscope", written(t, "speedscope", c, state))
		kit.Equal(t, path, kit.Stacks(t, model.Lens{Collection: again, Measure: again.Entries[0].Default}, again.Entries...), kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...))
	}
}

func TestPicturesOfAChartHaveEachCallInItsPlace(t *testing.T) {
	c := twoThreads(t)
	picture, err := png.Decode(bytes.NewReader(written(t, "png", c, inTimeOrder)))
	kit.Must(t, err)
	// The rows are the title, the axis, a heading, two of calls, a heading and one of calls.
	size, got := picture.Bounds().Size(), []string{"", "", ""}
	for i, row := range []int{3, 4, 6} {
		for millisecond := range 10 {
			mark := "?"
			for letter, name := range map[string]string{"f": "one.f", "s": endsScript, "g": "two.g", " ": ""} {
				fill := paint.Light.Frame(c.Function(c.FunctionNamed(name, "")))
				if name == "" {
					fill = paint.Light.Background
				}
				if picture.At(size.X*(2*millisecond+1)/20, 2*paint.RowHeight*row+2) == fill {
					mark = letter
				}
			}
			got[i] += mark
		}
	}
	kit.Equal(t, "the rows", got, []string{"ffff  ffff", " ss     s ", "  ggggg   "})

	var svg struct {
		Titles []string `xml:"g>rect>title"`
	}
	state := inTimeOrder
	state.From = "7500us"
	kit.Must(t, xml.Unmarshal(written(t, "svg", c, state), &svg))
	kit.Equal(t, "the calls of a window", svg.Titles, []string{
		"one.f\nspan 4.00 ms, 2.50 ms of it in the window; from 6.00 ms for 4.00 ms", endsScript + "\nspan 1.00 ms; from 8.00 ms for 1.00 ms",
	})
}

func TestTheChartsPageZoomsPansAndSearches(t *testing.T) {
	inBrowsers(t, visit{name: "chart", page: written(t, "html", twoThreads(t), inTimeOrder), script: `
		const canvas = $("#chart"), area = () => canvas.getBoundingClientRect();
		const at = (place, row) => ({bubbles: true, clientX: area().left + place * area().width, clientY: area().top + 19 * row + 9});
		const tap = (place, row) => { canvas.dispatchEvent(new PointerEvent("pointerdown", at(place, row))); say(told()); };
		const range = () => say(canvas.getAttribute("aria-label"));
		tap(0.85, 2); tap(0.5, 4); tap(0.5, 1); looks.push(looks.pop().slice(0, 16));
		press("+"); press("d"); range();
		canvas.dispatchEvent(new MouseEvent("dblclick", at(0.5, 1))); range();
		type("#find", "script"); say(text("#found"), page.document.title);
		type("#find", "absent"); say(text("#found"), overflows());`,
		want: []string{
			endsScript + "|span 1.00 ms|from 8.00 ms for 1.00 ms", "two.g|span 5.00 ms|from 2.00 ms for 5.00 ms", "|Point at a call",
			"Calls from 3.75 ms to 8.75 ms", "Calls from 5.60 ms to 10.00 ms", "2 calls|trace.json · Flamebook", "no match|false",
		}})
}

func TestStacksWithoutTimesAreMergedInTimeOrder(t *testing.T) {
	for _, format := range []string{"svg", "speedscope", "folded"} {
		kit.Equal(t, format, string(written(t, format, awkwardNames(t), inTimeOrder)), string(written(t, format, awkwardNames(t), view.State{})))
	}
}

func TestAShortCallHasItsFiguresUnlessOthersCrowdIt(t *testing.T) {
	const events = `[{"ph": "X", "pid": 1, "tid": 1, "name": "a", "ts": 0, "dur": 1}, {"ph": "X", "pid": 1, "tid": 1, "name": "b", "ts": 1, "dur": 1},
		{"ph": "X", "pid": 1, "tid": 1, "name": "alone", "ts": 9998, "dur": 2}]`
	var svg struct {
		Titles []string `xml:"g>rect>title"`
	}
	kit.Must(t, xml.Unmarshal(written(t, "svg", load.Bytes(t, "trace.json", []byte(events)), inTimeOrder), &svg))
	kit.Equal(t, "the tooltips", svg.Titles, []string{"b\namong calls too short to draw; zoom in to see them", "alone\nspan 2.00 µs; from 10.00 ms for 2.00 µs"})
}
