package austin

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

const fixture = "austin/mill.austin"

func TestRecordings(t *testing.T) {
	for name, samples := range map[string]float64{"bakery.austin.gz": 474, "bakery.full.austin.gz": 528} {
		c, want := formattest.Recorded(t, Format, "austin", name)
		want.Check(t, c, formattest.Reading{Measure: "wall", Factor: microsecond})
		kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), samples)
	}
}

func TestFixture(t *testing.T) { formattest.Text(t, Format, fixture) }

func TestModes(t *testing.T) {
	const stack = "P1;T0:2;C:\\my shop\\a.py:main:3;a.so:ns::f:0;:GC: "
	for _, test := range []struct {
		mode, metrics, measure string
		want                   float64
	}{{"cpu", "5", "cpu", 5000}, {"memory", "-8", "resident_change", -8}, {"full", "5,0,9", "cpu", 5000}, {"full", "5,1,9", "resident_change", 9}} {
		got := formattest.Stacks(t, Format, test.measure, "# austin: 3.7.0\n# mode: "+test.mode+"\n"+stack+test.metrics+"\n# duration: 9\n")
		kit.Equal(t, test.mode, got, map[string]float64{"main;ns::f;GC": test.want})
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Format, fixture) }
