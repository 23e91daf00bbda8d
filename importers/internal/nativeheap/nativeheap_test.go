package nativeheap

import (
	"slices"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

var fixtures = map[string]member.Format{"nativeheap/mill.heaptrack": Heaptrack, "nativeheap/mill.massif": Massif, "nativeheap/mill.jemalloc": Jemalloc}

func TestHeaptrackRecording(t *testing.T) {
	c, want := formattest.Recorded(t, Heaptrack, "heaptrack", "heaptrack.bakery.zst")
	want.Check(t, c, formattest.Reading{Measure: "peak_space"})
	want.Also["allocations"].Check(t, c, formattest.Reading{Measure: "alloc_objects"})
	want.Also["leaked bytes"].Check(t, c, formattest.Reading{Measure: "leaked_space"})
}

func TestMassifRecording(t *testing.T) {
	c, want := formattest.Recorded(t, Massif, "massif", "massif.out.bakery")
	kit.Equal(t, "snapshots with a tree", len(c.Runs()), 21)
	peak := c.Entries[slices.IndexFunc(c.Entries, func(e *model.Entry) bool { return e.Value("peak").String() == "true" })]
	want.Rows = 0 // it counts those without a tree too
	want.Check(t, c, formattest.Reading{Measure: "inuse_space"}, peak)
	kit.Equal(t, "snapshot and overhead", []string{peak.Value("snapshot").String(), peak.Value("heap_extra").String()}, []string{"52", "512"})
}

func TestJemallocRecording(t *testing.T) {
	_, want := formattest.Recorded(t, Jemalloc, "jemalloc", "bakery.jeprof.heap")
	m := formattest.Member("heap", kit.ReadFile(t, kit.Shared(t, "recordings/jemalloc/bakery.jeprof.heap")))
	m.SymFS = kit.Shared(t, "recordings/jemalloc/symfs")
	c, err := formattest.Read(Jemalloc, m)
	kit.Must(t, err)
	const stacks = 8 // jeprof rounds each down, and we to the nearest
	want.Check(t, c, formattest.Reading{Measure: "inuse_space", Allowed: stacks})
	want.Also["alloc_space, bytes"].Check(t, c, formattest.Reading{Measure: "alloc_space", Allowed: stacks})
}

func TestFixtures(t *testing.T) {
	for name, format := range fixtures {
		t.Run(name, func(t *testing.T) { formattest.Text(t, format, name) })
	}
}

func TestThePeakIsOneMoment(t *testing.T) {
	const text = "v 10400 2\ns a\ns b\ni 1 0 1\ni 2 0 2\nt 1 0\nt 2 0\na a 1\na 8 2\n+ 0\n+ 0\n- 0\n+ 1\n+ 1\n- 0\n- 1\n# ips: 2\n"
	kit.Equal(t, "peak", formattest.Stacks(t, Heaptrack, "peak_space", text), map[string]float64{"a": 10, "b": 16})
	kit.Equal(t, "leaked", formattest.Stacks(t, Heaptrack, "leaked_space", text), map[string]float64{"b": 8})
}

func TestARawRecordingIsNamed(t *testing.T) {
	_, err := formattest.Read(Heaptrack, formattest.Member("input", []byte("v 10400 3\nx 5 /mill\n")))
	formattest.Mentions(t, err.Error(), "--interpret")
}

func FuzzHeaps(f *testing.F) {
	for name := range fixtures {
		f.Add(kit.ReadFile(f, kit.Fixture(name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range fixtures {
			formattest.Survives(t, format, data)
		}
	})
}
