package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/paint"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

const (
	endsScript = "</script><script>document.title='broken'</script>"
	markup     = `a<b>&"c"`
	formula    = "=1+1"
	steers     = "red\x1b[31m\u009b"
)

func awkwardNames(t *testing.T) *model.Collection {
	return kit.Collect(t,
		kit.Profile{Path: "<i>one", Folded: "main;" + endsScript + " 60\nmain;" + markup + " 20\nmain;" + markup + ";" + markup + " 20"},
		kit.Profile{Path: "@two", Folded: "main;" + formula + " 70\nmain;" + steers + " 30"})
}

func TestFoldedAndSpeedscopeReadBack(t *testing.T) {
	c := load.Shop(t)
	state := view.State{Measure: "alloc_space"}.TypeFilters("HS: verifyPassword")
	readBack := func(format, measure string) map[string]float64 {
		again := load.Bytes(t, format, written(t, format, c, state))
		return kit.Stacks(t, kit.Lens(t, again, measure), again.Entries...)
	}
	want := kit.Stacks(t, kit.Lens(t, c, "alloc_space"), c.Entries...)
	maps.DeleteFunc(want, func(stack string, _ float64) bool { return strings.Contains(stack, "verifyPassword") })
	kit.Equal(t, "speedscope", readBack("speedscope", "bytes"), want)

	// A struct as a type argument puts "; " in a Go name, which a folded frame holds as ": ".
	wantFolded := map[string]float64{}
	for stack, value := range want {
		wantFolded[strings.ReplaceAll(stack, "; ", ": ")] += value
	}
	kit.Equal(t, "folded", readBack("folded", "samples"), wantFolded)
}

func TestFoldedKeepsANameInOneFrame(t *testing.T) {
	collector, b := model.NewCollector(), model.NewBuilder(10, 10)
	b.Entry("").Track(model.Measure{Name: "samples"}).Add(b.Push(b.Push(0, b.Named(b.Text("#a;b"))), b.Named(b.Text("c\nd"))), 3)
	kit.Must(t, b.Finish())
	collector.Commit(model.Member{Source: collector.AddSource(model.Source{}), Key: "p", Path: "p"}, b)
	kit.Equal(t, "top down", string(written(t, "folded", collector.Snapshot(), view.State{})), "_#a:b;c d 3\n")
	kit.Equal(t, "bottom up", string(written(t, "folded", collector.Snapshot(), view.State{}.SetView(view.BottomUp))), "c d;#a:b 3\n")
}

func TestNamesStayTextInTablesAndSVG(t *testing.T) {
	c := awkwardNames(t)
	for _, style := range []export.Style{export.Table, export.CSV, export.JSON} {
		var out bytes.Buffer
		kit.Must(t, export.Top(&out, load.Ask(t, c, view.State{}), style, 0))
		if strings.ContainsAny(out.String(), "\x1b\u009b") {
			t.Errorf("%s has control codes: %q", style, &out)
		}
	}
	rows, err := csv.NewReader(bytes.NewReader(written(t, "functions-csv", c, view.State{}))).ReadAll()
	kit.Must(t, err)
	kit.Equal(t, "functions", rows[:4], [][]string{{"name", "qualifier", "self", "total"}, {"'" + formula, "", "70", "70"}, {endsScript, "", "60", "60"}, {markup, "", "40", "40"}})
	rows, err = csv.NewReader(bytes.NewReader(written(t, "grid-csv", c, view.State{}))).ReadAll()
	kit.Must(t, err)
	kit.Equal(t, "a label", rows[2][0], "'@two")

	var svg struct {
		Labels []string `xml:"svg>text"`
		Titles []string `xml:"g>rect>title"`
	}
	kit.Must(t, xml.Unmarshal(written(t, "svg", c, view.State{}), &svg))
	if !slices.Contains(svg.Labels, markup) || !slices.Contains(svg.Titles, endsScript+"\ntotal 60 (30.0 % of all, 30.0 % of parent); self 60 (30.0 %)") {
		t.Errorf("the picture says %q", svg)
	}
}

func TestPNGHasEachBoxInItsPlace(t *testing.T) {
	c := kit.Collect(t, kit.Profile{Path: "p", Folded: "one.f;three.h 25\none.f 50\ntwo.g 25"})
	picture, err := png.Decode(bytes.NewReader(written(t, "png", c, view.State{})))
	kit.Must(t, err)
	size := picture.Bounds().Size()
	at := func(percent, row int) string {
		r, g, b, _ := picture.At(size.X*percent/100, (2*row+1)*paint.RowHeight).RGBA()
		return string([]byte{byte(r), byte(g), byte(b)})
	}
	of := func(name string) string {
		fill := paint.Light.Frame(model.Function{Name: name})
		return string([]byte{fill.R, fill.G, fill.B})
	}
	kit.Equal(t, "colours", []string{at(74, 1), at(99, 1), at(24, 2), at(26, 2)}, []string{of("one.f"), of("two.g"), of("three.h"), "\xff\xff\xff"})
}
