package export_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/heap"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

var asSnapshot, asGEXF = export.Options{Format: export.Named("heapsnapshot")}, export.Options{Format: export.Named("gexf")}

// figuresOf lists objects as the first five columns of DevTools' dump do.
func figuresOf(t *testing.T, e *model.Entry) (lines []string) {
	t.Helper()
	g, err := e.Heap.Graph(t.Context())
	kit.Must(t, err)
	for o := range g.Objects() {
		lines = append(lines, fmt.Sprintf("%d\t%d\t%d\t%d\t%d", g.ID(o), g.Size(o), g.Retained(o), g.Distance(o), g.ID(g.Dominator(o))))
	}
	slices.Sort(lines)
	return lines
}

func TestAWrittenSnapshotKeepsItsFigures(t *testing.T) {
	for _, fixture := range []string{"heapsnapshot/bakery.heapsnapshot", "jerryscript/stopwatch.bin"} {
		t.Run(fixture, func(t *testing.T) {
			want := figuresOf(t, openedWhole(t, kit.Fixture(fixture)).Entries[0])
			output := savedAs(t, "out.heapsnapshot", view.State{}, asSnapshot, kit.Fixture(fixture))
			kit.Equal(t, "read again", figuresOf(t, openedWhole(t, output).Entries[0]), want)

			dump := filepath.Join(t.TempDir(), "dump.tsv")
			kit.DevTools(t, "--dump", dump, output)
			var got []string
			for line := range strings.Lines(string(kit.ReadFile(t, dump))) {
				got = append(got, line[:strings.LastIndexByte(line, '\t')])
			}
			slices.Sort(got)
			kit.Equal(t, "in DevTools", got, want)
		})
	}
}

func TestTheJerryScriptSampleInDevTools(t *testing.T) {
	var expected struct{ WithSyntheticRoot kit.HeapSummary }
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "jerryscript/clockface.expected.json")), &expected))
	want := expected.WithSyntheticRoot
	arguments := []string{savedAs(t, "out.heapsnapshot", view.State{}, asSnapshot, kit.Sample(t, "jerryscript/clockface.bin"))}
	for name := range want.Objects {
		arguments = append(arguments, "--name", name)
	}
	got := kit.DevTools(t, arguments...)
	kit.Equal(t, "totals", []int{int(got.TotalSize), got.NodeCount, got.NodesWithoutDistance}, []int{int(want.TotalSize), want.NodeCount, 0})
	kit.Equal(t, "objects", got.Objects, want.Objects)
}

func TestWhatDevToolsCannotHold(t *testing.T) {
	saved := func(facts heap.Facts) (string, error) {
		var objects heap.Builder
		objects.Root(objects.Add(facts), heap.GCRoots)
		g, err := objects.Graph(t.Context())
		kit.Must(t, err)
		c := kit.Collect(t, kit.Profile{Path: "dump", Folded: "a 1\n"})
		c.Entries[0].Heap = heap.NewCache(0).Keep(g, nil)
		path := filepath.Join(t.TempDir(), "out.heapsnapshot")
		_, err = export.Save(t.Context(), path, c, view.State{}, asSnapshot)
		return path, err
	}
	if _, err := saved(heap.Facts{ID: 2, Class: "Huge", Size: 1 << 32}); err == nil || !strings.Contains(err.Error(), "Huge @2 is larger") {
		t.Errorf("an object of 4 GiB gave %v", err)
	}
	path, err := saved(heap.Facts{ID: 1<<32 + 1, Class: "Far", Size: 8})
	kit.Must(t, err)
	kit.Equal(t, "with new ids", figuresOf(t, openedWhole(t, path).Entries[0]), []string{"1\t0\t8\t0\t1", "3\t8\t8\t2\t5", "5\t0\t8\t1\t1"})
}

func TestAGraphNeedsOneSnapshot(t *testing.T) {
	for reason, c := range map[string]*model.Collection{
		"has no object graph": kit.Collect(t, kit.Profile{Path: "p", Folded: "a 1\n"}),
		"cannot be merged":    openedWhole(t, kit.Fixture("heapsnapshot/bakery.heapsnapshot"), kit.Fixture("jerryscript/stopwatch.bin")),
	} {
		if _, err := export.Write(t.Context(), io.Discard, c, view.State{}, asGEXF); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("wanted %q, got %v", reason, err)
		}
	}
}

// gexfItems lists a file's nodes and edges with the attributes that Fitbit's tool writes too.
func gexfItems(t *testing.T, path string) (items []string) {
	t.Helper()
	type item struct {
		ID     string `xml:"id,attr"`
		Source string `xml:"source,attr"`
		Target string `xml:"target,attr"`
		Values []struct {
			For   string `xml:"for,attr"`
			Value string `xml:"value,attr"`
		} `xml:"attvalues>attvalue"`
	}
	var file struct {
		XMLName xml.Name `xml:"http://www.gexf.net/1.2draft gexf"`
		Nodes   []item   `xml:"graph>nodes>node"`
		Edges   []item   `xml:"graph>edges>edge"`
	}
	kit.Must(t, xml.Unmarshal(kit.ReadFile(t, path), &file))
	for _, it := range slices.Concat(file.Nodes, file.Edges) {
		values := map[string]string{"memory_size": "0"}
		for _, value := range it.Values {
			values[value.For] = value.Value
		}
		if it.Source != "" {
			it.ID = it.Source + ">" + it.Target
		}
		items = append(items, fmt.Sprintf("%s %s %s %s", it.ID, values["type"], values["memory_size"], values["name"]))
	}
	slices.Sort(items)
	return items
}

func TestGEXF(t *testing.T) {
	items := gexfItems(t, savedAs(t, "out.gexf", view.State{}, asGEXF, kit.Fixture("jerryscript/stopwatch.bin")))
	kit.Equal(t, "objects and references", len(items), 15+14)
	kit.Equal(t, "the last of each", items[len(items)-2:], []string{"2415919118>2415919119 property 0 text", "2415919119 String 32 5 °C <&>"})
}

func TestGEXFEqualsThatOfFitbitsTool(t *testing.T) {
	output := savedAs(t, "out.gexf", view.State{}, asGEXF, kit.Sample(t, "jerryscript/clockface.bin"))
	kit.Equal(t, "items", gexfItems(t, output), gexfItems(t, kit.Sample(t, "jerryscript/clockface.fitbit.gexf")))
}
