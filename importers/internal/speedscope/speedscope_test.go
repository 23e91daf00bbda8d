package speedscope

import (
	"fmt"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "speedscope/bakery.speedscope.json"

func FuzzRead(f *testing.F)       { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)     { formattest.Golden(t, Format, fixture) }
func TestAsSaved(t *testing.T)    { formattest.AsSaved(t, Format, fixture) }
func TestKeysSorted(t *testing.T) { formattest.KeysSorted(t, Format, fixture) }

func TestDamaged(t *testing.T) {
	data := kit.ReadFile(t, kit.Fixture(fixture))
	formattest.Damaged(t, Format, data)
	formattest.CutShort(t, Format, data, "wall")
}

type stacks = map[string]float64

func TestSamples(t *testing.T) {
	type expected struct {
		Error    bool
		Profiles []struct {
			Name, Unit     string
			WeightInStacks float64
			TopSelf        []struct {
				Name string
				Self float64
			}
		}
	}
	folder, checked := kit.Sample(t, "speedscope-project"), 0
	for name, file := range formattest.Decoded[struct {
		Files map[string]struct{ Speedscope expected }
	}](t, folder+"/expected.json").Files {
		if !strings.HasPrefix(name, "speedscope/") {
			continue
		}
		checked++
		m := formattest.Member(name, kit.ReadFile(t, folder+"/"+name))
		kit.Equal(t, name+" is claimed", Format.Sniff(m), true)
		c, err := formattest.Read(Format, m)
		kit.Equal(t, name+" is refused", err != nil, file.Speedscope.Error)
		if err != nil {
			continue
		}
		kit.Equal(t, "entries", len(c.Entries), len(file.Speedscope.Profiles))
		for i, want := range file.Speedscope.Profiles {
			e, factor := c.Entries[i], map[string]float64{"none": 1, "seconds": 1e9}[want.Unit]
			lens := kit.Lens(t, c, map[string]string{"none": "samples", "seconds": "wall"}[want.Unit])
			kit.Equal(t, "name", e.Value("thread").String(), want.Name)
			kit.Equal(t, "total", kit.Total(lens, e), want.WeightInStacks*factor)
			for _, top := range want.TopSelf {
				kit.Equal(t, top.Name, formattest.Leaves(t, lens, e)[top.Name], top.Self*factor)
			}
		}
	}
	kit.Equal(t, "samples", checked, 6)
}

func TestEmptyStackCounts(t *testing.T) {
	c := formattest.File(t, Format, kit.Sample(t, "awkward/empty-stack.speedscope.json"))
	kit.Equal(t, "entries", len(c.Entries), 2)
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 15)
}

func TestWindowCutsEvents(t *testing.T) {
	c := formattest.File(t, Format, kit.Fixture(fixture))
	lens := kit.Lens(t, c, "wall")
	var err error
	lens.Window, err = model.ParseWindow("@3ms", "@9.25ms")
	kit.Must(t, err)
	kit.Equal(t, "stacks", kit.Stacks(t, lens, c.Entries[1]), stacks{"main;crème": 1e6, "main": 1e6, "crème": 0.25e6})
}

func TestFunctionsOfOneName(t *testing.T) {
	for frames, want := range map[string][]string{
		`"/a/mill.py","line":1|"/a/mill.py","line":8`:           {" 1", " 8"},
		`"/a/mill.py","line":1|"/a/oven.py","line":1`:           {"mill.py 1", "oven.py 1"},
		`"/a/mill/run.rb"|"/a/oven/run.rb"`:                     {"mill/run.rb 0", "oven/run.rb 0"},
		`"/a/mill.go","line":1|"/a/mill.go","line":2`:           {" 1", " 2"},
		`"/a/mill.c","line":1|"/a/oven.c","line":2`:             {"mill.c 1", "oven.c 2"},
		`"mill.js","line":2,"col":3|"mill.js","line":4,"col":3`: {"mill.js:2:3 0", "mill.js:4:3 0"},
		`"mill.js","line":2|"mill.js","line":4`:                 {"mill.js 2", "mill.js 4"},
	} {
		first, second, _ := strings.Cut(frames, "|")
		c := formattest.Bytes(t, Format, "input", fmt.Appendf(nil, `{"shared":{"frames":[{"name":"f","file":%s},{"name":"f","file":%s}]},
			"profiles":[{"unit":"none","samples":[[0],[1]],"weights":[1,1]}]}`, first, second))
		kit.Equal(t, frames, formattest.LeafPlaces(t, kit.Lens(t, c, "samples")), want)
	}
}

// fileOf returns a file with the frames a to d.
func fileOf(profiles ...string) []byte {
	return []byte(`{"shared":{"frames":[{"name":"a"},{"name":"b"},{"name":"c"},{"name":"d"}]},"profiles":[` + strings.Join(profiles, ",") + "]}")
}

// evented writes events that are given as "Oa0 Ca5", in microseconds.
func evented(events string) string {
	var objects []string
	for _, e := range strings.Fields(events) {
		objects = append(objects, fmt.Sprintf(`{"type":"%c","frame":%d,"at":%s}`, e[0], e[1]-'a', e[2:]))
	}
	return `{"unit":"microseconds","events":[` + strings.Join(objects, ",") + "]}"
}

func TestEventsOfOneInstantInAnyOrder(t *testing.T) {
	for events, want := range map[string]stacks{
		"Oa0 Ob2 Ca5 Cb5":                         {"a": 2e3, "a;b": 3e3},
		"Oa0 Ob0 Od0 Oc4 Od4 Cd4 Cb4 Cc9 Ca9 Cd9": {"a;b;d": 4e3, "a;c;d": 5e3},
		"Oa0 Cb3 Ob3 Ca7":                         {"a": 7e3},
		"Oa0 Ob0 Cb3 Ob3 Oc3 Cc3 Cb6 Ca6":         {"a;b": 6e3},
		"Oa0 Ob2 Ca5 Cb5.002 Oc5.002 Cc9":         {"a": 2e3, "a;b": 3e3, "c": 4e3},
		"Oa0 Ob2 Cb5 Ca4.999":                     {"a": 2e3, "a;b": 3e3},
	} {
		c := formattest.Bytes(t, Format, "input", fileOf(evented(events)))
		kit.Equal(t, events, kit.Stacks(t, kit.Lens(t, c, "wall"), c.Entries...), want)
		kit.Equal(t, "warnings", c.Warnings, nil)
	}
}

func TestAFaultyProfileCostsNoOther(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", fileOf(evented("Oa0 Ob2 Ca5 Cb9"), evented("Oc0 Cc4"), `{"unit":"ms","samples":[[7]],"weights":[1]}`))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "wall"), c.Entries...), stacks{"c": 4e3})
	kit.Equal(t, "entries", len(c.Entries), 1)
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
	formattest.Mentions(t, formattest.Warnings(c), `left out profile "1": from event 3 on`)
	formattest.Mentions(t, formattest.Warnings(c), `left out profile "3": there is no frame 7`)
}

func TestSpellingsOfTimes(t *testing.T) {
	for unit, nanos := range map[string]float64{"µs": 1e3, "us": 1e3, "ms": 1e6, "Milliseconds": 1e6, "ns": 1, "s": 1e9} {
		c := formattest.Bytes(t, Format, "input", fileOf(`{"unit":"`+unit+`","samples":[[0]],"weights":[3]}`))
		kit.Equal(t, unit, kit.Stacks(t, kit.Lens(t, c, "wall"), c.Entries...), stacks{"a": 3 * nanos})
		kit.Equal(t, "warnings", c.Warnings, nil)
	}
}

func TestWeightsAreHeldToTheProfilesStartAndEnd(t *testing.T) {
	for weights, want := range map[string]string{
		"3,7": "", "1,1": "", "3,-1": `profile "1" has samples of negative time, which lower its total`,
		"3000,7000": `the samples of profile "1" add up to 10.0 s, but it says that it ran for 10.0 ms`,
	} {
		c := formattest.Bytes(t, Format, "input", fileOf(`{"unit":"ms","startValue":5,"endValue":15,"samples":[[0],[1]],"weights":[`+weights+`]}`))
		kit.Equal(t, weights, formattest.Warnings(c), want)
	}
}

func TestCutBeforeTheFrames(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`{"profiles":[{"unit":"bytes","startValue":0,"samples":[[0,1],[0]],"weights":[5,2`))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "bytes"), c.Entries...), stacks{"[frame 0];[frame 1]": 5})
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestRefusals(t *testing.T) {
	for profile, want := range map[string]string{
		`"samples":[[0]],"weights":[]`:                       "it has 1 samples but 0 weights",
		`"samples":[[1]],"weights":[1]`:                      "there is no frame 1 among the 1 shared frames",
		`"samples":[[0]],"weights":[1e10]`:                   model.ErrOverflow.Error(),
		`"events":[{"type":"O","at":2},{"type":"C","at":1}]`: "event 2 is earlier than the one before it",
		`"type":"traced","spans":[[0,1]]`:                    `its type "traced" is neither sampled nor evented`,
		`"events":[{"type":"C"}]`:                            "from event 1 on, a frame closes that is not the innermost open one",
		`"events":[{"type":"O"}]`:                            "frame 0 is opened and never closed",
	} {
		text := `{"shared":{"frames":[{"name":"a"}]},"profiles":[{"name":"p","unit":"seconds",` + profile + `}]}`
		_, err := formattest.Read(Format, formattest.Member("input", []byte(text)))
		kit.Equal(t, profile, fmt.Sprint(err), `profile "p": `+want)
	}
}
