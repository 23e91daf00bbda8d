package pyinstrument

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

var fixtures = []string{"pyinstrument/mill.pyisession", "pyinstrument/mill.json", "pyinstrument/mill.html"}

func TestRecordings(t *testing.T) {
	for _, name := range []string{"bakery.pyinstrument.json", "bakery.pyisession.gz"} {
		c, want := formattest.Recorded(t, Format, "pyinstrument", name)
		want.Check(t, c, formattest.Reading{Measure: "wall", Factor: 1000, Allowed: 5})
	}
}

func TestFixturesOfOneSessionAgree(t *testing.T) {
	for _, name := range fixtures {
		formattest.Text(t, Format, name)
		want := formattest.Figures{Total: 60030, Self: map[string]float64{"grind": 60030}, Inclusive: map[string]float64{"sift": 15273}}
		want.Check(t, formattest.File(t, Format, kit.Fixture(name)), formattest.Reading{Measure: "wall", Factor: 1000, Allowed: 1})
	}
	formattest.KeysSorted(t, Format, "pyinstrument/mill.json")
}

func TestALoopIsNotLaidAtTheReturnAfterIt(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`{"frame_records": [[["grind\u0000mill.py\u00004\u0001l11"], 0.5]]}`))
	kit.Equal(t, "lines", formattest.LeafPlaces(t, kit.Lens(t, c, "wall")), []string{" 0"})
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Format, fixtures...) }
