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

func TestOnlyJavaScriptIsQualified(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`{"shared":{"frames":[{"name":"f","file":"a.py","line":1},
		{"name":"f","file":"a.js","line":2,"col":3}]},"profiles":[{"unit":"none","samples":[[0],[1]],"weights":[1,1]}]}`))
	sum, err := kit.Lens(t, c, "samples").Sum(c.Entries)
	kit.Must(t, err)
	var qualifiers []string
	for _, stack := range sum.Stacks {
		_, frame := c.Stack(stack)
		qualifiers = append(qualifiers, c.Function(c.FunctionOf(frame)).Qualifier)
	}
	kit.Equal(t, "qualifiers", qualifiers, []string{"", "a.js:2:3"})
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
		`"events":[{"type":"C"}]`:                            "event 1 closes frame 0, which is not the innermost open one",
		`"events":[{"type":"O"}]`:                            "frame 0 is opened and never closed",
	} {
		text := `{"shared":{"frames":[{"name":"a"}]},"profiles":[{"name":"p","unit":"seconds",` + profile + `}]}`
		_, err := formattest.Read(Format, formattest.Member("input", []byte(text)))
		kit.Equal(t, profile, fmt.Sprint(err), `profile "p": `+want)
	}
}
