package heapsnapshot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/limit"
	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

const fixture = "heapsnapshot/bakery.heapsnapshot"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestAsSaved(t *testing.T) { formattest.AsSaved(t, Format, fixture) }
func TestDamaged(t *testing.T) { formattest.Damaged(t, Format, kit.ReadFile(t, kit.Fixture(fixture))) }

func TestAnyLayoutOfTheJSON(t *testing.T) {
	clean := kit.ReadFile(t, kit.Fixture(fixture))
	want := kit.Dump(t, formattest.Bytes(t, Format, "input", clean))
	var parts map[string]json.RawMessage
	kit.Must(t, json.Unmarshal(clean, &parts))
	parts["a new array"], parts["version"] = []byte(`[{"a": "]\"}"}, -1.5]`), []byte("2.5")
	sorted, err := json.MarshalIndent(parts, "", "  ")
	kit.Must(t, err)
	kit.Equal(t, "with sorted keys", kit.Dump(t, formattest.Bytes(t, Format, "input", sorted)), want)

	m := formattest.Member("input", clean)
	m.Reader = iotest.OneByteReader(m.Reader)
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	kit.Equal(t, "a byte at a time", kit.Dump(t, c), want)
}

// DevTools loads most of these without a word, and shows wrong figures.
func TestWhatWouldGiveWrongFiguresIsRefused(t *testing.T) {
	clean := string(kit.ReadFile(t, kit.Fixture(fixture)))
	for _, test := range []struct{ old, changed, reason string }{
		{`"node_count":31`, `"node_count":4000000000`, "promises 4000000000 objects, but there are 31"},
		{",3,3,5,40,7,", ",3,3,5,40.5,7,", "expected a whole number"},
		{",3,3,5,40,7,", ",3,3,5,-40,7,", "expected a whole number"},
		{",3,3,5,40,7,", ",3,900,5,40,7,", "the name of object @5 is not among the strings"},
		{",3,3,5,40,7,", ",259,3,5,40,7,", "object @5 has an unknown type"},
		{",3,3,5,40,7,", ",3,3,5,40,8,", "the objects claim"},
		{",3,3,5,40,7,", ",3,3,5,40,", "multiple of 7"},
		{`"edges":[1,1,7`, `"edges":[1,1,8`, "reference 0 leads to no object"},
		{`"self_size"`, `"size"`, `lacks the field "self_size"`},
		{clean[len(clean)-20:], "", "cut short"},
	} {
		_, err := formattest.Read(Format, formattest.Member("input", []byte(strings.Replace(clean, test.old, test.changed, 1))))
		if err == nil || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("%q for %q gave %v", test.changed, test.old, err)
		}
	}
}

func TestWhatOnlyNewerFilesHave(t *testing.T) {
	text := strings.NewReplacer(`"node_count"`, `"extra_native_bytes":1000,"node_count"`, "system / Context", "system / Context / scope @45").
		Replace(string(kit.ReadFile(t, kit.Fixture(fixture))))
	c := formattest.Bytes(t, Format, "Heap.20260105.101500.4242.0.001.heapsnapshot", []byte(text))
	e := c.Entries[0]
	stacks := kit.Stacks(t, kit.Lens(t, c, "size"), e)
	kit.Equal(t, "sizes", []float64{stacks["(outside the heap)"], stacks["global;Function;system / Context"]}, []float64{1000, 40})
	kit.Equal(t, "both totals", kit.Total(kit.Lens(t, c, "inuse_space"), e), kit.Total(kit.Lens(t, c, "size"), e))
	kit.Equal(t, "from the name", e.Value(model.TimeColumn).String()+" "+e.Value(model.PIDColumn).String(), "2026-01-05T10:15:00Z 4242")
}

func TestSamples(t *testing.T) {
	for _, name := range []string{"leak-before", "leak-after", "tracked"} {
		t.Run(name, func(t *testing.T) {
			var want struct {
				kit.HeapSummary
				LeakedClass kit.HeapClass
			}
			kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "v8/"+name+".heapsnapshot.expected.json")), &want))
			c := formattest.File(t, Format, kit.Sample(t, "v8/"+name+".heapsnapshot.gz"))
			e := c.Entries[0]
			g := formattest.Graph(t, e)
			sameTotals(t, c, want.HeapSummary)
			formattest.SameObjects(t, g, want.Objects)
			classes := map[string]heap.Class{}
			for _, class := range g.Classes() {
				classes[class.Name] = class
			}
			for _, class := range append(want.TopClasses, want.LeakedClass) {
				got := classes[class.Name]
				kit.Equal(t, "class", kit.HeapClass{Name: got.Name, Count: got.Objects, Distance: got.Distance, SelfSize: got.Size, RetainedSize: got.Retained}, class)
			}
		})
	}
}

func sameTotals(t *testing.T, c *model.Collection, want kit.HeapSummary) {
	t.Helper()
	e := c.Entries[0]
	cell := func(column string) int64 { return e.Value(column).Amount().Units }
	kit.Equal(t, "size", kit.Total(kit.Lens(t, c, "size"), e), float64(want.TotalSize))
	kit.Equal(t, "objects", kit.Total(kit.Lens(t, c, "objects"), e), float64(want.NodeCount))
	kit.Equal(t, "columns", []int64{cell("references"), cell("strings"), cell("code"), cell("native")},
		[]int64{int64(want.EdgeCount), want.Statistics.V8Heap.Strings, want.Statistics.V8Heap.Code, want.Statistics.Native.Total})
	kit.Equal(t, "warnings", c.Warnings, nil)
}

// traceCell is a number of the trace tree, or the list of a node's children.
type traceCell struct {
	number   int
	children []traceCell
}

func (c *traceCell) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &c.children)
	}
	return json.Unmarshal(data, &c.number)
}

func TestAllocationStacksOfTheSample(t *testing.T) {
	data := formattest.Unpacked(t, kit.Sample(t, "v8/tracked.heapsnapshot.gz"))
	var file struct {
		Nodes     []int
		Functions []int       `json:"trace_function_infos"`
		Tree      []traceCell `json:"trace_tree"`
		Strings   []string
	}
	kit.Must(t, json.Unmarshal(data, &file))
	paths := map[int]string{0: model.NoStack}
	var walk func(above string, run []traceCell)
	walk = func(above string, run []traceCell) {
		for ; len(run) > 0; run = run[5:] {
			name := file.Strings[file.Functions[6*run[1].number+1]]
			if name == "" {
				name = "(anonymous)"
			}
			paths[run[0].number] = strings.TrimPrefix(above+";"+name, ";(root);")
			walk(above+";"+name, run[4].children)
		}
	}
	walk("", file.Tree)
	paths[file.Tree[0].number] = model.NoStack
	want := map[string]float64{}
	for node := file.Nodes; len(node) > 0; node = node[7:] {
		if node[3] > 0 {
			want[paths[node[5]]] += float64(node[3])
		}
	}
	c := formattest.Bytes(t, Format, "input", data)
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "inuse_space"), c.Entries...), want)
	kit.Equal(t, "default", c.Measures[c.Entries[0].Default].Name, "size")
}

func TestASecondReadingGivesTheSameGraph(t *testing.T) {
	data := kit.ReadFile(t, kit.Fixture(fixture))
	m := formattest.Member("input", data)
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	first, err := decode(bytes.NewReader(data), nil, m.Limits)
	kit.Must(t, err)
	again, err := rereader(first.header, m.Limits)(t.Context(), io.MultiReader(strings.NewReader("\ufeff"), bytes.NewReader(data)))
	kit.Must(t, err)
	kit.Equal(t, "branches", again.Branches(), formattest.Graph(t, c.Entries[0]).Branches())
}

func TestNumbersAndNamesAsJuliaWritesThem(t *testing.T) {
	const text = `{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],"node_types":[["synthetic","object"]],
		"edge_fields":["type","name_or_index","to_node"],"edge_types":[["element"]]}},
		"nodes":[0,0,0,0,2, 1,1,18446603336221196288,16,0, 1,1,9,24,0],"edges":[0,%s,5, 0,18446744073709551615,10],"strings":["","C:\mill"]}`
	c := formattest.Bytes(t, Format, "input", fmt.Appendf(nil, text, "18446744073709551615"))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "size"), c.Entries...), map[string]float64{`C:\mill`: 40})
	s, err := decode(strings.NewReader(fmt.Sprintf(text, "7")), nil, limit.Default())
	kit.Must(t, err)
	kit.Equal(t, "indexes", s.Labels, []uint32{7, 1})
	_, err = decode(strings.NewReader(fmt.Sprintf(text, "18446744073709551616")), nil, limit.Default())
	formattest.Mentions(t, fmt.Sprint(err), "whole number of 64 bits")
}
