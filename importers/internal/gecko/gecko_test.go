package gecko

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

const (
	rawFixture       = "gecko/raw.json"
	processedFixture = "gecko/processed.json"
)

type stacks = map[string]float64

func FuzzRead(f *testing.F) {
	f.Add(inSlabs(f))
	formattest.Fuzz(f, Format, rawFixture, processedFixture)
}

func TestFixtures(t *testing.T) {
	for _, name := range []string{rawFixture, processedFixture} {
		t.Run(name, func(t *testing.T) {
			data := kit.ReadFile(t, kit.Fixture(name))
			formattest.Golden(t, Format, name)
			formattest.AsSaved(t, Format, name)
			formattest.KeysSorted(t, Format, name)
			formattest.Damaged(t, Format, data)
			formattest.CutShort(t, Format, data, "cpu")
		})
	}
}

func TestSamples(t *testing.T) {
	paths := kit.Samples(t, "gecko/*.expected.json")
	kit.Equal(t, "samples", len(paths), 10)
	names := map[string]string{"samples": "samples", "threadCPUDelta": "cpu", "native allocated": "alloc_space", "native retained": "inuse_space"}
	for _, path := range paths {
		file := formattest.Decoded[struct {
			formattest.Counted
			File string
		}](t, path)
		t.Run(file.File, func(t *testing.T) {
			c := formattest.File(t, Format, kit.Sample(t, "gecko/"+file.File))
			kit.Equal(t, "entries", len(c.Entries), len(file.Measures[0].Threads))
			kit.Equal(t, "partial", c.Entries[0].Partial, false)
			for _, measure := range file.Measures {
				factor := 1.0
				if measure.Unit == "µs" {
					factor = 1e3
				}
				for _, want := range measure.Threads {
					want.Check(t, kit.Lens(t, c, names[measure.Name]), factor, 0)
				}
			}
		})
	}
}

func TestChildProcessesShareTheRootsClock(t *testing.T) {
	c := formattest.File(t, Format, kit.Fixture(rawFixture))
	lens := kit.Lens(t, c, "samples")
	var err error
	lens.Window, err = model.ParseWindow("@7.5ms", "@103ms")
	kit.Must(t, err)
	kit.Equal(t, "samples", []float64{kit.Total(lens, c.Entries[0]), kit.Total(lens, c.Entries[1])}, []float64{1, 2})
}

func TestScriptLocations(t *testing.T) {
	for location, want := range map[string]*v8frame.Function{
		"bake (http://localhost:80/a.js:3:14)[2]":     {Name: "bake", URL: "http://localhost:80/a.js", Line: 3, Column: 14},
		"get (x) (file:///a (copy)/b.js:3)":           {Name: "get (x)", URL: "file:///a (copy)/b.js", Line: 3},
		"oven[door] (res://load.js -> res://a.js:12)": {Name: "oven[door]", URL: "res://a.js", Line: 12},
		"res://a.js:46:43":                            {URL: "res://a.js", Line: 46, Column: 43},
		"res://a.js[9]":                               {URL: "res://a.js"},
		"(root)":                                      nil,
		"Startup (around the profiler)":               nil,
		"Load http://localhost:8080":                  nil,
		"Step:12":                                     nil,
		"operator[]":                                  nil,
	} {
		got, ok := parseScript(location)
		kit.Equal(t, location, ok, want != nil)
		if ok {
			kit.Equal(t, location, got, *want)
		}
	}
}

func TestNativeLocations(t *testing.T) {
	for location, want := range map[string]string{
		"f(int) (in XUL)":            "f(int)|XUL|",
		"f (in XUL) + 12":            "f|XUL|",
		"f (in XUL) (dom/file.cc:7)": "f|XUL|dom/file.cc",
		"Paint (in part) of a page":  "",
	} {
		got := ""
		if name, lib, file, ok := parseNative(location); ok {
			got = name + "|" + lib + "|" + file
		}
		kit.Equal(t, location, got, want)
	}
}

const smallThread = `{"name":"t","samples":{"schema":{"stack":0,"time":1},"data":[[0,1],[1,2]]},"stringTable":["a"],
	"frameTable":{"schema":{"location":0},"data":[[0]]},"stackTable":{"schema":{"prefix":0,"frame":1},"data":%s}}`

func profileOf(threads string) string { return `{"meta":{"interval":1},"threads":[` + threads + `]}` }

func TestBrokenTables(t *testing.T) {
	for table, want := range map[string]stacks{
		"[[null,0]]":          {"a": 1, "[lost callers]": 1},
		"[[null,0],[1,0]]":    {"a": 1, "[lost callers];a": 1},
		"[[null,0],[null,7]]": {"a": 1, lostName: 1},
	} {
		c := formattest.Bytes(t, Format, "input", []byte(profileOf(fmt.Sprintf(smallThread, table))))
		kit.Equal(t, table, kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), want)
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
	}
}

func TestChildProcessInAString(t *testing.T) {
	child := profileOf(fmt.Sprintf(smallThread, "[[null,0],[0,0]]"))
	c := formattest.Bytes(t, Format, "input", []byte(profileOf(fmt.Sprintf("%q", child))))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "wall"), c.Entries...), stacks{"a": 1e6, "a;a": 1e6})
}

func TestRefusals(t *testing.T) {
	_, err := formattest.Read(Format, formattest.Member("input", []byte(`{"profileJSON":{"threads":[]}}`)))
	kit.Equal(t, "too old", errors.Is(err, errTooOld), true)
	nested := `{"meta":{"interval":1},"threads":[],` + strings.Repeat(`"processes":[{`, 100) + strings.Repeat("}]", 100) + "}"
	_, err = formattest.Read(Format, formattest.Member("input", []byte(nested)))
	kit.Equal(t, "too nested", errors.As(err, new(*limit.Error)), true)
}

type slab struct {
	kind uint32
	data []byte
}

// slabFile packs slabs, the first of which is the root.
func slabFile(slabs ...slab) []byte {
	file := le.AppendUint32(le.AppendUint32(le.AppendUint32(slices.Clone(slabsMagic), 1), uint32(len(slabs))), 0)
	var bodies []byte
	for _, s := range slabs {
		at := slabsHeader + slabEntry*len(slabs) + len(bodies)
		file = le.AppendUint32(le.AppendUint32(le.AppendUint32(file, s.kind), uint32(at)), uint32(len(s.data)))
		bodies = append(bodies, s.data...)
	}
	return append(file, bodies...)
}

// inSlabs returns the processed fixture with three of its values moved to slabs.
func inSlabs(t testing.TB) []byte {
	root := strings.NewReplacer("[0, 1, 2, 1, 4]", `{"$s":1}`, "[0, 0, 0, 0, -1]", `{ "$s" : 2 }`, `{"length": 1, "lib": [0]}`, `{"$s": 3}`).
		Replace(string(kit.ReadFile(t, kit.Fixture(processedFixture))))
	kit.Equal(t, "references", strings.Count(root, "$s"), 3)
	return slabFile(slab{jsonSlab, []byte(root)}, slab{3, []byte{0, 0, 1, 0, 2, 0, 1, 0, 4, 0}}, slab{0, []byte{0, 0, 0, 0, 255}},
		slab{jsonSlab, []byte(`{"lib":{"$s":4}}`)}, slab{7, make([]byte, 8)})
}

func TestSlabs(t *testing.T) {
	plain := formattest.Bytes(t, Format, "input", kit.ReadFile(t, kit.Fixture(processedFixture)))
	kit.Equal(t, "result", kit.Dump(t, formattest.Bytes(t, Format, "input", inSlabs(t))), kit.Dump(t, plain))
	formattest.Damaged(t, Format, inSlabs(t))
	_, err := formattest.Read(Format, formattest.Member("input", slabFile(slab{jsonSlab, []byte(`{"meta":{"$s":0}}`)})))
	kit.Equal(t, "a circle is refused", strings.Contains(fmt.Sprint(err), "circle"), true)
}

func TestGeneratedProfile(t *testing.T) {
	var file bytes.Buffer
	samples, err := large.Gecko(&file, 300_000)
	kit.Must(t, err)
	c := formattest.Bytes(t, Format, "input", file.Bytes())
	kit.Equal(t, "entries", len(c.Entries), 8)
	kit.Equal(t, "partial", c.Entries[0].Partial, false)
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(samples))
	formattest.Near(t, "size", float64(file.Len()), 305_000, 5_000)
}

func TestOtherUnits(t *testing.T) {
	text := strings.NewReplacer(`"µs"`, `"variable CPU cycles"`, `"tracing-ms"`, `"bytes"`, "[1.5, 0.25]", "[100, 28]").
		Replace(string(kit.ReadFile(t, kit.Fixture(processedFixture))))
	c := formattest.Bytes(t, Format, "input", []byte(text))
	for i, want := range []string{"cycles 830", "bytes 128"} {
		e := c.Entries[i]
		kit.Equal(t, "default", fmt.Sprint(c.Measures[e.Default].Name, " ", kit.Total(model.Lens{Collection: c, Measure: e.Default}, e)), want)
	}
}
