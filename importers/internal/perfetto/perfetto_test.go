package perfetto

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/limit"
	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

const fixture = "perfetto/bakery.pftrace"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestDamaged(t *testing.T) { formattest.Damaged(t, Format, bakery()) }

// The fixture is what bakery writes.
func TestFixture(t *testing.T) { kit.Golden(t, fixture, string(bakery())) }

func open(t *testing.T, packets ...[]byte) *model.Collection {
	t.Helper()
	return formattest.Bytes(t, Format, "input", slices.Concat(packets...))
}

func totalIn(t *testing.T, c *model.Collection, measure string, from, until int64) float64 {
	t.Helper()
	lens := kit.Lens(t, c, measure)
	lens.Window = window(from, until)
	return kit.Total(lens, c.Entries...)
}

func TestWindowsAreOnTheTracesClock(t *testing.T) {
	c := open(t, bakery())
	kit.Equal(t, "cpu-clock", totalIn(t, c, "cpu-clock", 1021, 1030), 30+120)
	kit.Equal(t, "unreleased until the first dump", totalIn(t, c, "unreleased_size", 1000, 1001), 400)
	kit.Equal(t, "unreleased between the dumps", totalIn(t, c, "unreleased_size", 1051, 1052), 0)
	kit.Equal(t, "allocated between the dumps", totalIn(t, c, "total_size", 1051, 1052), 100)
}

func TestIncrementalClock(t *testing.T) {
	// Microseconds on a clock that only the monotonic one ties to the trace's.
	private := message(1, number(1, 64), number(2, 5), number(3, 1), number(4, 1000))
	c := open(t, begin(2, message(59, number(58, 64))),
		packetOn(2, message(6, private, message(1, number(1, 3), number(2, 10_000)))),
		packetOn(1, message(6, message(1, number(1, 3), number(2, 0)), message(1, number(1, 6), number(2, 7)))),
		packetOn(2, number(8, 2)), perfSampleOn(2, 1, 0, 41, 1, 1))
	kit.Equal(t, "samples", totalIn(t, c, "samples", 13_007, 13_007), 1)
}

func TestSplitByRun(t *testing.T) {
	c := open(t, bakery())
	got := stacks{}
	for _, part := range c.Split(c.Entries[0], runLabel) {
		got[part.Value(runLabel).String()] = kit.Total(kit.Lens(t, c, "samples"), part)
	}
	kit.Equal(t, "runs", got, stacks{"linux.perf-1": 2, "linux.perf-2": 1})
	kit.Equal(t, "labels of a single run", open(t, begin(2), perfSampleOn(2, 1, 0, 41, 1, 1)).LabelKeys(), nil)
}

func TestReadingsAfterAGapAreBaselines(t *testing.T) {
	c := open(t, begin(2), perfSampleOn(2, 1, 0, 41, 1, 10),
		begin(2), perfSampleOn(2, 2, 0, 41, 1, 30), // a clear keeps the totals
		packetOn(2, number(42, 1)), perfSampleOn(2, 3, 0, 41, 1, 500),
		begin(2), perfSampleOn(2, 4, 0, 41, 1, 1000), perfSampleOn(2, 5, 0, 41, 1, 1040),
		perfSampleOn(2, 6, 0, 41, 1, 3), perfSampleOn(2, 7, 0, 41, 1, 8))
	kit.Equal(t, "samples", totalIn(t, c, "samples", 0, 9), 6)
	kit.Equal(t, "cpu-clock", totalIn(t, c, "cpu-clock", 0, 9), 10+20+40+5)
	formattest.Mentions(t, formattest.Warnings(c), "lost the tables they refer to: 1")
	formattest.Mentions(t, formattest.Warnings(c), "previous reading is unknown: 2")
}

func TestTroubledHeapProfiles(t *testing.T) {
	first := packetOn(4, message(37, heapDump(mallocHeap, 1, 1, [4]int64{100, 1})))
	for warning, test := range map[string]struct {
		second  []byte
		total   float64
		partial bool
	}{
		"running totals fell: 1":      {message(37, number(7, 1), heapDump(mallocHeap, 2, 1, [4]int64{50, 1})), 100, false},
		"gaps among the packets":      {message(37, number(7, 5), heapDump(mallocHeap, 2, 1, [4]int64{150, 2})), 150, true},
		"ends in the middle":          {message(37, number(7, 1), number(6, 1), heapDump(mallocHeap, 2, 1, [4]int64{150, 2})), 150, true},
		"stack is not in the trace":   {message(37, number(7, 1), heapDump(mallocHeap, 2, 9, [4]int64{150, 2})), 100, true},
		"incomplete: its buffer over": {message(37, number(7, 1), heapDump(mallocHeap, 2, 1, [4]int64{150, 2}, number(7, 1))), 150, true},
	} {
		c := open(t, begin(4), first, packetOn(4, test.second))
		formattest.Mentions(t, formattest.Warnings(c), warning)
		kit.Equal(t, warning, totalIn(t, c, "total_size", 0, 9), test.total)
		kit.Equal(t, warning, c.Entries[0].Partial, test.partial)
	}
}

func TestAProcessThatExitedIsWhole(t *testing.T) {
	const disconnected, rejected = 6, 4
	c := open(t, begin(4), packetOn(4, message(37, heapDump(mallocHeap, 1, 1, [4]int64{100, 1}, number(disconnected, 1)))))
	kit.Equal(t, "partial", c.Entries[0].Partial, false)
	kit.Equal(t, "warnings", c.Warnings, nil)

	_, err := formattest.Read(Format, formattest.Member("input", packetOn(4, message(37, message(5, number(1, 40), number(rejected, 1))))))
	formattest.Mentions(t, fmt.Sprint(err), "another session was profiling it")
}

func TestWhatTheRecorderLostIsSaid(t *testing.T) {
	buffers := func(field protowire.Number, first, second int64) []byte {
		return packetOn(1, message(35, message(1, number(2, 99), number(field, first)), message(1, number(field, second))))
	}
	for warning, packets := range map[string][]byte{
		"later samples are missing: 1": packetOn(2, message(66, message(19, number(1, 1)))),
		"unwind to their root: 1":      packetOn(2, message(66, number(2, 40), number(3, 41), number(4, 1), number(16, 3))),
		"ring buffer overwrote: 7":     slices.Concat(buffers(3, 1, 0), buffers(3, 3, 4)),
		"full buffer discarded: 2":     buffers(18, 0, 2),
		"lost packets: 1":              buffers(19, 1, 0),
		"":                             buffers(3, 0, 0),
	} {
		c := open(t, begin(2), perfSampleOn(2, 10, 0, 41, 1, 100), packets)
		kit.Equal(t, warning+": warnings", len(c.Warnings), min(1, len(warning)))
		formattest.Mentions(t, formattest.Warnings(c), warning)
		kit.Equal(t, warning+": partial", c.Entries[0].Partial, false)
	}
}

func TestInlinedJavaMethods(t *testing.T) {
	method := func(name string, first, last int64) []byte {
		return message(4, str(1, "b"), str(2, name), number(3, first), number(4, last))
	}
	c := open(t, begin(2),
		packetOn(2, message(12, message(6, number(1, 9), number(2, 3), number(3, 2), number(6, 7)), message(7, number(1, 9), number(2, 9)))),
		perfSampleOn(2, 1, 0, 41, 9, 1),
		packetOn(0, message(64, str(1, "com.example.bakery"),
			message(3, str(1, "a"), str(2, "Cart"), method("clear", 1, 4), method("Price.round", 5, 8), method("total", 5, 8)))))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), stacks{"Cart.total;Price.round": 1})
}

func TestJavaReferences(t *testing.T) {
	c := open(t, bakery())
	again, err := rereader(limit.Default(), 0)(t.Context(), bytes.NewReader(bakery()))
	kit.Must(t, err)
	for _, g := range []*heap.Graph{formattest.Graph(t, c.Entries[len(c.Entries)-1]), again} {
		var got []string
		for o := range g.Where(func(o heap.Object) bool { return !g.Added(o) }) {
			for r := range g.References(o) {
				got = append(got, fmt.Sprintf("%s.%s %d", g.Class(o), r.Name, g.ID(r.To)))
			}
		}
		kit.Equal(t, "references", got, []string{"Shop.first 102", "Shop.second 103", "Shop.last 105", "Cart.items 104", "Cart.items 104"})
	}
}

func TestCutShort(t *testing.T) {
	whole := slices.Concat(begin(2), perfSampleOn(2, 1, 0, 41, 1, 10))
	last := perfSampleOn(2, 2, 0, 41, 1, 30)
	for end := 1; end < len(last); end++ {
		c := open(t, whole, last[:end])
		kit.Equal(t, "cpu-clock", totalIn(t, c, "cpu-clock", 0, 9), 10)
		kit.Equal(t, "warnings", formattest.Warnings(c), "cut short in packet 3")
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
	}
}

func deflated(t *testing.T, packets []byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, err := w.Write(packets)
	kit.Must(t, errors.Join(err, w.Close()))
	return message(1, message(50, out.Bytes()))
}

func TestCompressedPacketsKeepToTheLimits(t *testing.T) {
	nested := bakery()
	for range limit.Default().Nesting + 1 {
		nested = deflated(t, nested)
	}
	for flag, trace := range map[string][]byte{
		"max-nesting":  nested,
		"max-expanded": deflated(t, bytes.Repeat(packetOn(1), 1<<20)),
	} {
		m := formattest.Member("input", trace)
		m.Limits.Expanded = 1 << 20
		_, err := formattest.Read(Format, m)
		formattest.Mentions(t, fmt.Sprint(err), flag)
	}
}

func TestOtherFilesAreNoTrace(t *testing.T) {
	valueType := message(1, number(1, 1), number(2, 2))
	for name, data := range map[string][]byte{
		"pprof":            formattest.Unpacked(t, kit.Fixture("pprof/bakery.pb.gz")),
		"many types":       append(bytes.Repeat(valueType, 20), str(6, "")...),
		"a blank line":     []byte("\n\"\x20 quoted;and;folded;stack;of;text 1\n"),
		"only blank lines": bytes.Repeat([]byte("\n"), 48),
	} {
		if Format.Sniff(formattest.Member("input", data)) {
			t.Errorf("%s was taken for a trace", name)
		}
	}
}
