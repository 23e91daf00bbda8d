package v8

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/traceevent"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

const (
	cpuFixture   = "v8/bakery.cpuprofile"
	oldFixture   = "v8/old.cpuprofile"
	heapFixture  = "v8/bakery.heapprofile"
	traceFixture = "v8/bakery.trace.json"
)

type stacks = map[string]float64

func FuzzCPUProfile(f *testing.F)  { formattest.Fuzz(f, CPUProfile, cpuFixture, oldFixture) }
func FuzzHeapProfile(f *testing.F) { formattest.Fuzz(f, HeapProfile, heapFixture) }

func TestFixtures(t *testing.T) {
	for name, test := range map[string]struct {
		format  member.Format
		measure string
	}{
		cpuFixture: {CPUProfile, "samples"}, oldFixture: {CPUProfile, "samples"},
		heapFixture: {HeapProfile, "inuse_space"},
	} {
		t.Run(name, func(t *testing.T) {
			data := kit.ReadFile(t, kit.Fixture(name))
			formattest.Golden(t, test.format, name)
			formattest.AsSaved(t, test.format, name)
			formattest.KeysSorted(t, test.format, name)
			formattest.Damaged(t, test.format, data)
			formattest.CutShort(t, test.format, data, test.measure)
			for _, format := range []member.Format{CPUProfile, HeapProfile, traceevent.Format} {
				kit.Equal(t, "claimed by "+format.Name, format.Sniff(formattest.Member("input", data)), format.Name == test.format.Name)
			}
		})
	}
}

func stacksOf(t *testing.T, c *model.Collection, measure string) stacks {
	t.Helper()
	return kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...)
}

func TestProfilesWithPartsMissing(t *testing.T) {
	const nodes = `{"startTime":10,"endTime":40,"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2,3]},
		{"id":2,"hitCount":1,"callFrame":{"functionName":"a"}},{"id":3,"hitCount":2,"callFrame":{"functionName":"b"}}]`
	for name, test := range map[string]struct {
		rest          string
		samples, wall stacks
		partial       bool
	}{
		"only hit counts":    {`}`, stacks{"a": 1, "b": 2}, stacks{"a": 10e3, "b": 20e3}, false},
		"no deltas":          {`,"samples":[2,2,3]}`, stacks{"a": 2, "b": 1}, stacks{"a": 20e3, "b": 10e3}, false},
		"one sample":         {`,"samples":[2],"timeDeltas":[5]}`, stacks{"a": 1}, stacks{"a": 25e3}, false},
		"a sample of root":   {`,"samples":[1],"timeDeltas":[0]}`, stacks{model.NoStack: 1}, stacks{model.NoStack: 30e3}, false},
		"an unknown node":    {`,"samples":[2,9],"timeDeltas":[0,4]}`, stacks{"a": 1, "[lost callers]": 1}, stacks{"a": 4e3, "[lost callers]": 4e3}, true},
		"cut in the deltas":  {`,"samples":[2,2,3],"timeDeltas":[1,4,1`, stacks{"a": 2, "b": 1}, stacks{"a": 8e3}, true},
		"cut in the samples": {`,"samples":[2,2,3`, stacks{"a": 2}, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := formattest.Bytes(t, CPUProfile, "input", []byte(nodes+test.rest))
			kit.Equal(t, "samples", stacksOf(t, c, "samples"), test.samples)
			kit.Equal(t, "partial", c.Entries[0].Partial, test.partial)
			kit.Equal(t, "has wall", c.MeasureNamed("wall") != model.NoMeasure, test.wall != nil)
			if test.wall != nil {
				kit.Equal(t, "wall", stacksOf(t, c, "wall"), test.wall)
			}
		})
	}
}

func TestWideIDsAndReversedTimes(t *testing.T) {
	c := formattest.Bytes(t, CPUProfile, "input", []byte(`{"nodes":[{"id":1,"callFrame":{"functionName":"a"}},
		{"id":4294967297,"parent":1,"callFrame":{"functionName":"b"}}],"samples":[1,1,1,4294967297,1],"timeDeltas":[20,-1,-2,-3,-6]}`))
	kit.Equal(t, "wall", stacksOf(t, c, "wall"), stacks{"a": 12e3, "a;b": 3e3})
}

func TestCircleOfNodes(t *testing.T) {
	c := formattest.Bytes(t, CPUProfile, "input", []byte(`{"nodes":[{"id":1,"parent":2,"callFrame":{"functionName":"a"}},
		{"id":2,"parent":1,"callFrame":{"functionName":"b"}},{"id":3,"callFrame":{"functionName":"(program)"}}],
		"samples":[1,3,1],"timeDeltas":[1,1,1]}`))
	kit.Equal(t, "stacks", stacksOf(t, c, "samples"), stacks{"[lost callers];b;a": 2, "(program)": 1})
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestDeepHeapProfile(t *testing.T) {
	const depth = 4000
	text := `{"head":` + strings.Repeat(`{"selfSize":2,"callFrame":{"functionName":"f"},"children":[`, depth) + strings.Repeat("]}", depth) + "}"
	c := formattest.Bytes(t, HeapProfile, "input", []byte(text))
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "inuse_space"), c.Entries...), 2*depth)
	kit.Equal(t, "warnings", c.Warnings, nil)
}

func TestOneFunctionHasOneQualifierInEveryFormat(t *testing.T) {
	for name, format := range map[string]member.Format{cpuFixture: CPUProfile, heapFixture: HeapProfile, traceFixture: traceevent.Format} {
		c := formattest.File(t, format, kit.Fixture(name))
		sum, err := model.Lens{Collection: c, Measure: c.Entries[0].Default}.Sum(c.Entries)
		kit.Must(t, err)
		qualifiers := map[string]string{}
		for _, stack := range sum.Stacks {
			_, frame := c.Stack(stack)
			function := c.Function(c.FunctionOf(frame))
			qualifiers[function.Name] = function.Qualifier
		}
		kit.Equal(t, name, qualifiers["knead"], "/srv/bakery.js:3:15")
	}
}

func TestNodeNamesItsThreadsInTheFileName(t *testing.T) {
	c := formattest.Bytes(t, CPUProfile, "out/CPU.20260105.103000.412.2.003.cpuprofile", kit.ReadFile(t, kit.Fixture(cpuFixture)))
	e := c.Entries[0]
	kit.Equal(t, "columns", fmt.Sprint(e.Value("pid"), e.Value("tid"), e.Value("thread"), e.Value("time")), "412 2 worker 2 2026-01-05T10:30:00Z")
	kit.Equal(t, "label", e.Label, "out/worker 2 of 412")
}

func TestGeneratedProfile(t *testing.T) {
	var file bytes.Buffer
	samples, err := large.CPUProfile(&file, 300_000)
	kit.Must(t, err)
	c := formattest.Bytes(t, CPUProfile, "input", file.Bytes())
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(samples))
	kit.Equal(t, "warnings", c.Warnings, nil)
	formattest.Near(t, "size", float64(file.Len()), 315_000, 15_000)
}

// siblingsAt returns a profile in which main calls one name at each of some lines, for one sample each.
func siblingsAt(name, more string, lines ...int) []byte {
	nodes, samples := `{"id":1,"callFrame":{"functionName":"main"}}`, []string{}
	for i, line := range lines {
		nodes += fmt.Sprintf(`,{"id":%d,"parent":1,"callFrame":{"functionName":%q,"url":"mill.js","lineNumber":%d,"columnNumber":%d}%s}`, i+2, name, line-1, i, more)
		samples = append(samples, fmt.Sprint(i+2))
	}
	return fmt.Appendf(nil, `{"nodes":[%s],"samples":[%s]}`, nodes, strings.Join(samples, ","))
}

func TestLinesOfDefinitionsAndOfSamples(t *testing.T) {
	const ticks = `,"positionTicks":[{"line":90,"ticks":1}]`
	for name, test := range map[string]struct {
		text []byte
		want []string // each sample's qualifier and line
	}{
		"V8's neighbours": {siblingsAt("get", ticks, 3, 4), []string{"mill.js:3:1 0", "mill.js:4:2 0"}},
		"far apart":       {siblingsAt("get", "", 3, 60), []string{"mill.js:3:1 0", "mill.js:60:2 0"}},
		"minified":        {siblingsAt("e", "", 1, 1, 1), []string{"mill.js:1:1 0", "mill.js:1:2 0", "mill.js:1:3 0"}},
		"anonymous":       {siblingsAt("", "", 3, 4), []string{"mill.js:3:1 0", "mill.js:4:2 0"}},
		"sampled, close":  {siblingsAt("get", "", 3, 7), []string{"mill.js 3", "mill.js 7"}},
		"sampled, many":   {siblingsAt("get", "", 3, 40, 80), []string{"mill.js 3", "mill.js 40", "mill.js 80"}},
	} {
		c := formattest.Bytes(t, CPUProfile, "input", test.text)
		kit.Equal(t, name, formattest.LeafPlaces(t, kit.Lens(t, c, "samples")), test.want)
	}
}

func TestTimesAreHeldToTheProfilesStartAndEnd(t *testing.T) {
	const text = `{"nodes":[{"id":1,"callFrame":{"functionName":"a"}}],"startTime":100,"endTime":%d,"samples":[1,1,1],"timeDeltas":[10,30,%s]}`
	for name, test := range map[string]struct {
		end     int64
		delta   string
		micros  float64 // from the first sample to the last
		warning string
	}{
		"a step back":             {150, "-10", 30, ""},
		"unsigned in 32 bits":     {150, "4294967286", 30, ""},
		"unsigned in 64 bits":     {150, "18446744073709551606", 30, ""},
		"unsigned, without end":   {0, "4294967286", 30, ""},
		"a real pause of an hour": {3600_000_150, "3600000000", 3600_000_030, ""},
		"past the end":            {150, "970", 1000, "the samples cover 1.00 ms, but the profile says that it ran for 50.0 µs"},
		"far short of the end":    {50_100, "10", 40, "the samples cover 40.0 µs, but the profile says that it ran for 50.0 ms"},
	} {
		c := formattest.Bytes(t, CPUProfile, "input", fmt.Appendf(nil, text, test.end, test.delta))
		kit.Equal(t, name, stacksOf(t, c, "wall"), stacks{"a": test.micros * 1.5e3}) // the last of three lasts the mean gap
		kit.Equal(t, name, formattest.Warnings(c), test.warning)
		kit.Equal(t, "partial", c.Entries[0].Partial, false)
	}
}
