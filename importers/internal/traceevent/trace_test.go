package traceevent

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "v8/bakery.trace.json"

type stacks = map[string]float64

func FuzzRead(f *testing.F)       { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)     { formattest.Golden(t, Format, fixture) }
func TestAsSaved(t *testing.T)    { formattest.AsSaved(t, Format, fixture) }
func TestKeysSorted(t *testing.T) { formattest.KeysSorted(t, Format, fixture) }

func TestDamaged(t *testing.T) {
	data := kit.ReadFile(t, kit.Fixture(fixture))
	formattest.Damaged(t, Format, data)
	formattest.CutShort(t, Format, data, "samples")
}

func stacksOf(t kit.Failer, c *model.Collection, measure string) stacks {
	t.Helper()
	return kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...)
}

// traceOf writes events that are given as "PHASE NAME TIME [LENGTH]". The name _ is none.
func traceOf(events ...string) []byte {
	var objects []string
	for _, event := range events {
		f := append(strings.Fields(event), "0")
		objects = append(objects, fmt.Sprintf(`{"pid":1,"tid":1,"ph":%q,"name":%q,"ts":%s,"dur":%s}`, f[0], strings.Trim(f[1], "_"), f[2], f[3]))
	}
	return []byte("[" + strings.Join(objects, ",") + "]")
}

func TestSpans(t *testing.T) {
	for events, want := range map[string]struct {
		micros   stacks
		warnings int
	}{
		"B a 0, B b 5, E a 5, E b 8":                    {stacks{"a": 5, "b": 3}, 0},
		"B a 0, B b 2, E a 5, E b 5":                    {stacks{"a": 2, "a;b": 3}, 0},
		"B a 0, E b 2, B b 2, E a 5":                    {stacks{"a": 5}, 0},
		"B a 0, B b 2, E _ 2, E _ 5":                    {stacks{"a": 5}, 0},
		"X b 0 2, X a 0 5, X c 10 1":                    {stacks{"a": 3, "a;b": 2, "c": 1}, 0},
		"X a 0 6, X b 5 4":                              {stacks{"a": 5, "b": 4}, 0},
		"X a 0 6, X b 2 5":                              {stacks{"a": 2, "a;b": 5}, 0},
		"X a 0 6, X b 2 8":                              {stacks{"a": 6, "b": 8}, 1},
		"X a 0 2, X b 1.5 0.75":                         {stacks{"a": 1.5, "a;b": 0.75}, 0},
		"X a 0 2, X b 1.5 3":                            {stacks{"a": 2, "b": 3}, 0},
		"X p 0 50, X a 1 9, X b 3 5, X c 4 16, X d 6 2": {stacks{"p": 31, "p;a": 4, "p;a;b": 5, "p;c": 14, "p;c;d": 2}, 1},
		"E z 1, B a 2, X b 3 4, X c 9 -100":             {stacks{"a": 3, "a;b": 4}, 3},
	} {
		t.Run(events, func(t *testing.T) {
			c := formattest.Bytes(t, Format, "input", traceOf(strings.Split(events, ",")...))
			got := stacksOf(t, c, "span")
			for names := range got {
				got[names] /= 1e3
			}
			kit.Equal(t, "stacks", got, want.micros)
			kit.Equal(t, "warnings", len(c.Warnings), want.warnings)
		})
	}
}

// The reference paints each microsecond with the stack that covers it.
func TestSpansInAnyOrderAndWindow(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		var events []string
		var painted [200]string
		var add func(callers string, start, end int)
		add = func(callers string, start, end int) {
			name := fmt.Sprint("f", len(events))
			if rapid.Bool().Draw(t, "complete") {
				events = append(events, fmt.Sprintf("X %s %d %d", name, start, end-start))
			} else {
				events = append(events, fmt.Sprintf("B %s %d", name, start), fmt.Sprintf("E %s %d", name, end))
			}
			for at := start; at < end; at++ {
				painted[at] = callers + name
			}
			for at := start + 1; at < end && len(events) < 40 && rapid.IntRange(0, 3).Draw(t, "more") > 0; {
				from := rapid.IntRange(at, end-1).Draw(t, "start")
				at = rapid.IntRange(from, end).Draw(t, "end")
				add(callers+name+";", from, at)
			}
		}
		add("", 0, len(painted))
		from := rapid.IntRange(0, len(painted)).Draw(t, "from")
		until := rapid.IntRange(from, len(painted)).Draw(t, "until")
		want := stacks{}
		for _, names := range painted[from:until] {
			want[names] += 1e3
		}
		c := formattest.Bytes(t, Format, "input", traceOf(rapid.Permutation(events).Draw(t, "order")...))
		lens := kit.Lens(t, c, "span")
		lens.Window = model.Window{From: model.Edge{Set: true, Nanos: int64(from) * 1e3}, Until: model.Edge{Set: true, Nanos: int64(until) * 1e3}}
		kit.Equal(t, "stacks", kit.Stacks(t, lens, c.Entries...), want)
		kit.Equal(t, "warnings", c.Warnings, nil)
	})
}

func TestAnOpenListIsWholeOnlyBetweenEvents(t *testing.T) {
	open := strings.TrimSuffix(string(traceOf("X a 0 5")), "]")
	for rest, partial := range map[string]bool{"": false, ",\n": false, `,{"ph":"X","ts":7,"dur":1`: true} {
		c := formattest.Bytes(t, Format, "input", []byte(open+rest))
		kit.Equal(t, "stacks", stacksOf(t, c, "span"), stacks{"a": 5e3})
		kit.Equal(t, "partial", c.Entries[0].Partial, partial)
		kit.Equal(t, "warnings", len(c.Warnings), 1)
	}
}

const chunkData = `{"cpuProfile":{"nodes":[{"id":1,"callFrame":{"functionName":"a"}}],"startTime":5,"samples":[1,1],"timeDeltas":[1,3]}}`

func TestWholeProfileInOneEvent(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`[{"ph":"I","name":"CpuProfile","args":{}},{"ph":"I","name":"CpuProfile","args":{"data":`+chunkData+`}}]`))
	kit.Equal(t, "wall", stacksOf(t, c, "wall"), stacks{"a": 6e3})
}

func TestChunkWithoutItsStart(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`[{"ph":"P","name":"ProfileChunk","id":1,"args":{"data":`+chunkData+`}}]`))
	kit.Equal(t, "samples", stacksOf(t, c, "samples"), stacks{"a": 2})
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestRunsAreLabelled(t *testing.T) {
	for second, warnings := range map[int]int{2: 1, 50: 0} {
		run := `{"ph":"P","name":"Profile","id":%[1]d,"ts":%[1]d},{"ph":"P","name":"ProfileChunk","id":%[1]d,"ts":99,"args":{"data":` + chunkData + `}}`
		c := formattest.Bytes(t, Format, "input", []byte("["+fmt.Sprintf(run, 1)+","+fmt.Sprintf(run, second)+"]"))
		kit.Equal(t, "runs", len(c.Split(c.Entries[0], runLabel)), 2)
		kit.Equal(t, "warnings of overlap", len(c.Warnings), warnings)
	}
}

func TestTraceWithNothingToShow(t *testing.T) {
	_, err := formattest.Read(Format, formattest.Member("input", traceOf("I ping 1")))
	kit.Equal(t, "error", fmt.Sprint(err), "the trace has no CPU profile, no samples and no duration events; its other events are not shown: 1 instant")
}

// The reference clips each span to the window by itself.
func TestOverlappingSpansKeepTheirLengthsInAnyWindow(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, 60).Draw(t, "from")
		until := rapid.IntRange(from, 120).Draw(t, "until")
		var events []string
		want, start, end := stacks{}, 0, 0
		for i := range rapid.IntRange(1, 12).Draw(t, "spans") {
			end = max(start, end) + 2*rapid.IntRange(1, 8).Draw(t, "longer")
			events = append(events, fmt.Sprintf("X k%d %d %d", i, start, end-start))
			if inside := min(end, until) - max(start, from); inside > 0 {
				want[fmt.Sprint("k", i)] = float64(inside) * 1e3
			}
			start += 2 * rapid.IntRange(1, 4).Draw(t, "later")
		}
		c := formattest.Bytes(t, Format, "input", traceOf(events...))
		lens := kit.Lens(t, c, "span")
		lens.Window = model.Window{From: model.Edge{Set: true, Nanos: int64(from) * 1e3}, Until: model.Edge{Set: true, Nanos: int64(until) * 1e3}}
		kit.Equal(t, "stacks", kit.Stacks(t, lens, c.Entries...), want)
	})
}

func TestMoreOverlapsThanLanes(t *testing.T) {
	var events []string
	for i := range 3 * mostLanes {
		events = append(events, fmt.Sprintf("X task %d 5000", 2*i))
	}
	c := formattest.Bytes(t, Format, "input", traceOf(events...))
	kit.Equal(t, "stacks", stacksOf(t, c, "span"), stacks{"task": 3 * mostLanes * 5000e3})
}

func TestTimesSince1970KeepTheirNanoseconds(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", traceOf("B a 1790000000000000.001", "X b 1.790000000000000003e15 0.004", "E a 1790000000000000.0204"))
	kit.Equal(t, "stacks", stacksOf(t, c, "span"), stacks{"a": 15, "a;b": 4})
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	for events, want := range map[string]string{
		"X b 1 -1, X b 2 null, X b 3 18446744073709551615": "duration is negative, missing or no number were left out: 3",
		"b load 1, e load 2, C heap 3, Z new 4":            "not shown: 2 async, 1 counter, 1 other",
		"M trace_buffer_overflowed 0":                      "buffer was full",
	} {
		c := formattest.Bytes(t, Format, "input", traceOf(strings.Split("X a 0 9,"+events, ",")...))
		kit.Equal(t, events, stacksOf(t, c, "span"), stacks{"a": 9e3})
		kit.Equal(t, "partial", c.Entries[0].Partial, false)
		formattest.Mentions(t, formattest.Warnings(c), want)
	}
}

func TestWhatLiesBesideTheEventsIsNotDroppedInSilence(t *testing.T) {
	const buffers = `"metadata":{"trace_processor_stats":{"traced_buf":[{"buffer_size":9,"chunks_discarded":0},{%s}]}}`
	for part, want := range map[string]string{
		`"systemTraceEvents":"# tracer: nop\n a-1 [0] 1.0: sched_switch\n a-1 [0] 1.5: sched_wakeup\n"`: "events of other sorts are not shown: 2 system",
		`"systemTraceEvents":{"name":"ETW","content":[{},{},{}]}`:                                       "events of other sorts are not shown: 3 system",
		`"systemTraceEvents":"# tracer: nop\n"`:                                                         "",
		`"stackFrames":{"1":{"name":"f"}},"samples":[{"sf":1,"weight":"1"},{"sf":1,"weight":7}]`:        "samples whose weight is not 1 count as one each: 1",
		fmt.Sprintf(buffers, `"chunks_overwritten":4`):                                                  "the tracer's buffer was full, so some events were lost before the file was written",
		fmt.Sprintf(buffers, `"trace_writer_packet_loss":1`):                                            "the tracer lost some events on their way to its buffer",
		fmt.Sprintf(buffers, `"chunks_overwritten":0`):                                                  "",
		fmt.Sprintf(buffers, `"chunks_overwritten":nan`):                                                "",
		`"metadata":[{"trace_processor_stats":7}]`:                                                      "",
	} {
		for _, layout := range []string{`{%[1]s,"traceEvents":%[2]s}`, `{"traceEvents":%[2]s,%[1]s}`} {
			c := formattest.Bytes(t, Format, "input", fmt.Appendf(nil, layout, part, traceOf("X a 0 9")))
			kit.Equal(t, part, stacksOf(t, c, "span"), stacks{"a": 9e3})
			kit.Equal(t, part, formattest.Warnings(c), want)
			kit.Equal(t, "partial", c.Entries[0].Partial, false)
		}
	}
}

func TestClangsHeadersAreSpans(t *testing.T) {
	const pair = `{"ph":"b","name":"Source","id":0,"ts":%d},{"ph":"e","name":"Source","id":0,"ts":%d},`
	text := "[" + fmt.Sprintf(pair+pair+pair, 2, 4, 4, 5, 2, 8) + `{"ph":"X","name":"Frontend","ts":0,"dur":10}]`
	c := formattest.Bytes(t, Format, "input", []byte(text))
	kit.Equal(t, "stacks", stacksOf(t, c, "span"), stacks{"Frontend": 4e3, "Frontend;Source": 3e3, "Frontend;Source;Source": 3e3})
	kit.Equal(t, "warnings", c.Warnings, nil)
}

func TestHermesFunctionsAreOneAcrossSampledLines(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`{"samples":[{"ts":"1","sf":1},{"ts":"2","sf":2}],"stackFrames":{
		"1":{"name":"sift(mill.js:12:5)","funcLine":"10","funcColumn":"3"},"2":{"name":"sift(mill.js:14:1)","funcLine":"10","funcColumn":"3"}}}`))
	kit.Equal(t, "stacks", stacksOf(t, c, "samples"), stacks{"sift": 2})
	kit.Equal(t, "places", formattest.LeafPlaces(t, kit.Lens(t, c, "samples")), []string{"mill.js:10:3 12", "mill.js:10:3 14"})
}
