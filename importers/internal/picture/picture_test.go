package picture

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

func TestRecordings(t *testing.T) {
	for path, format := range map[[2]string]member.Format{
		{"flamegraph-svg", "bakery.flamegraph.svg"}: SVG, {"flamegraph-svg", "bakery.pyspy.svg"}: SVG, {"async-profiler-html", "asprof-pooled.html"}: HTML,
	} {
		c, want := formattest.Recorded(t, format, path[0], path[1])
		want.Check(t, c, formattest.Reading{Measure: "samples"})
		kit.Equal(t, "warnings", len(c.Warnings), 1)
		formattest.Mentions(t, formattest.Warnings(c), "small frames may be missing")
	}
}

func TestFixtures(t *testing.T) {
	formattest.Text(t, SVG, "picture/mill.svg")
	formattest.Text(t, HTML, "picture/mill.html")
}

func TestAnOlderPage(t *testing.T) {
	const page = "<canvas id='canvas'></canvas><script>\nconst levels = Array(3);\nf(0,0,5,3,'all')\nf(1,0,5,0,'main')\nf(2,1,3,1,'it\\'s',3,0,0)\nrender();\n</script>"
	kit.Equal(t, "stacks", formattest.Stacks(t, HTML, "samples", page), map[string]float64{"main": 2, "main;it's": 3})
}

func FuzzSVG(f *testing.F)  { formattest.Fuzz(f, SVG, "picture/mill.svg") }
func FuzzHTML(f *testing.F) { formattest.Fuzz(f, HTML, "picture/mill.html") }
