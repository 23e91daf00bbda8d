package callgrind

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

var fixtures = []string{"callgrind/mill.callgrind", "callgrind/mill.xdebug", "callgrind/mill.rubyprof"}

func TestRecordings(t *testing.T) {
	for name, how := range map[string]formattest.Reading{
		"callgrind.out.bakery":     {Measure: "Ir"},
		"xdebug.bakery.cachegrind": {Measure: "wall", Factor: 10},
		"bakery.rbspy.callgrind":   {Measure: "samples"},
	} {
		t.Run(name, func(t *testing.T) {
			c, want := formattest.Recorded(t, Format, "callgrind", name)
			formattest.Figures{Rows: 1, Total: want.Total, Self: want.Self}.Check(t, c, how)
			how.Allowed = want.Total / 1e5 // inclusive values are rounded on each path
			want.Check(t, c, how)
			kit.Equal(t, "warnings", formattest.Warnings(c), "")
		})
	}
}

func TestFixtures(t *testing.T) {
	for _, name := range fixtures {
		t.Run(name, func(t *testing.T) { formattest.Text(t, Format, name) })
	}
}

func TestAppendedProfilesAreRuns(t *testing.T) {
	once := string(kit.ReadFile(t, kit.Fixture("callgrind/mill.xdebug")))
	const divider = "\n==== NEW PROFILING FILE ==============================================\n"
	c := formattest.Bytes(t, Format, "input", []byte(divider+once+divider+once))
	kit.Equal(t, "runs", len(c.Runs()), 2)
	lens := kit.Lens(t, c, "wall")
	kit.Equal(t, "stacks", kit.Stacks(t, lens, c.Entries[1]), kit.Stacks(t, lens, c.Entries[0]))
}

func TestCachegrindHasNoCalls(t *testing.T) {
	const text = "desc: I1 cache: 32768 B\ncmd: ./mill\nevents: Ir D1mr\nfl=a.c\nfn=main\n1 5 .\n2 1 2\nfn=(below main)\n0 3\nsummary: 9 2\n"
	kit.Equal(t, "Ir", formattest.Stacks(t, Format, "Ir", text), map[string]float64{"main": 6, "(below main)": 3})
	kit.Equal(t, "D1mr", formattest.Stacks(t, Format, "D1mr", text), map[string]float64{"main": 2})
}

func TestFaultsAreNamed(t *testing.T) {
	for rest, want := range map[string]string{"fn=(2)\n": "line 5: (2) stands for no name", "totals: 6\n": "do not add up", "1 2 3\n": "2 costs for 1", "": "cut short"} {
		c := formattest.Bytes(t, Format, "input", []byte("creator: callgrind-3\nevents: Ir\nfn=(1) main\n1 5\n"+rest))
		formattest.Mentions(t, formattest.Warnings(c), want)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Format, fixtures...) }
