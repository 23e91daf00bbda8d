package traceevent

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

const clangFixture = "clang/mill.time-trace.json"

func TestClangRecording(t *testing.T) {
	c, want := formattest.Recorded(t, Format, "clang-time-trace", "bakery.time-trace.json")
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "span"), c.Entries...), want.Total*1000)
	want.Check(t, c, formattest.Reading{Measure: "span", Factor: 1000, Allowed: 5})
}

func TestClangFixture(t *testing.T) { formattest.Text(t, Format, clangFixture) }

func TestOnlyClangsDetailsAreNames(t *testing.T) {
	const events = `[{"ph": "b", "id": 0, "name": "Source", "ts": 2, "args": {"detail": "a/../b.h"}}, {"ph": "e", "id": 0, "name": "Source", "ts": 3},
		{"ph": "b", "id": 0, "name": "Source", "ts": 1, "args": {"detail": "a.h"}}, {"ph": "e", "id": 0, "name": "Source", "ts": 5}`
	const total = `, {"ph": "X", "tid": 9, "name": "Total Source", "ts": 0, "dur": 4, "args": {"count": 1, "avg ms": 0}}`
	kit.Equal(t, "clang", formattest.Stacks(t, Format, "span", events+total+"]"), map[string]float64{"Source a.h": 3000, "Source a.h;Source b.h": 1000})
	kit.Equal(t, "another", formattest.Stacks(t, Format, "span", events+"]"), map[string]float64{"Source": 3000, "Source;Source": 1000})
}

func FuzzClang(f *testing.F) { formattest.Fuzz(f, Format, clangFixture) }
