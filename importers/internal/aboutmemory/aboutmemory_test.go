package aboutmemory

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "aboutmemory/browser.json"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestAsSaved(t *testing.T) { formattest.AsSaved(t, Format, fixture) }
func TestDamaged(t *testing.T) { formattest.Damaged(t, Format, kit.ReadFile(t, kit.Fixture(fixture))) }

func TestSamples(t *testing.T) {
	for _, name := range []string{"tabs-open", "tabs-closed"} {
		var expected struct {
			Processes []struct {
				Process             string
				ExplicitWithDropped float64 `json:"explicit_with_dropped"`
				HeapUnclassified    float64 `json:"heap_unclassified"`
				HeapAllocated       float64 `json:"heap_allocated"`
				ResidentUnique      float64 `json:"resident_unique"`
				Resident, Vsize     float64
				Subtrees, Counts    map[string]float64
				Dropped             map[string]float64 `json:"dropped_by_firefox"`
			}
		}
		kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "aboutmemory/"+name+".expected.json")), &expected))
		c := formattest.File(t, Format, kit.Sample(t, "aboutmemory/"+name+".json.gz"))
		kit.Equal(t, "rows", len(c.Entries), len(expected.Processes))
		kit.Equal(t, "warnings", c.Warnings, nil)
		for _, p := range expected.Processes {
			e := c.Entries[slices.IndexFunc(c.Entries, func(e *model.Entry) bool { return strings.HasSuffix(e.Key, "#"+p.Process) })]
			want := map[string]float64{
				"explicit": p.ExplicitWithDropped, "explicit/heap-unclassified": p.HeapUnclassified, "heap-unclassified": p.HeapUnclassified,
				"heap-allocated": p.HeapAllocated, "resident": p.Resident, "resident-unique": p.ResidentUnique, "vsize": p.Vsize,
			}
			maps.Copy(want, p.Counts)
			for path, shown := range p.Subtrees {
				want[path] = shown
				for lost, amount := range p.Dropped {
					if strings.HasPrefix(lost, path+"/") {
						want[path] += amount
					}
				}
			}
			for path, amount := range want {
				kit.Equal(t, p.Process+": "+path, formattest.AtPath(t, c, e, path), amount)
			}
		}
	}
}

func file(reports string) []byte { return []byte(`{"version": 1, "reports": [` + reports + `]}`) }

func TestOddReports(t *testing.T) {
	const heap = `{"path": "heap-allocated", "amount": 10},`
	for name, test := range map[string]struct {
		data    []byte
		want    map[string]float64
		warning string
	}{
		"inside a crash report": {
			[]byte(`{"uuid": "a", "memory_report": ` + string(file(heap+`{"path": "explicit/a", "amount": 4}`)) + `}`),
			map[string]float64{"a": 4, "heap-unclassified": 6}, "",
		},
		"unclassified is given": {
			file(heap + `{"path": "explicit/heap-unclassified", "amount": 1}, {"path": "explicit/a/(self)", "amount": 2}`),
			map[string]float64{"a": 2, "heap-unclassified": 1}, "",
		},
		"more claimed than allocated": {
			file(heap + `{"path": "explicit/a", "amount": 14}`),
			map[string]float64{"a": 14, "heap-unclassified": -4}, "some amounts in explicit are negative",
		},
		"no heap-allocated": {
			file(`{"path": "explicit/a", "amount": 4}`),
			map[string]float64{"a": 4}, "a process has no heap-allocated, so its explicit lacks heap-unclassified",
		},
		"amounts that are none": {
			file(heap + `{"path": "explicit/a", "amount": "4"}, {"path": "explicit/b"}, {"path": "explicit/c", "amount": 10}`),
			map[string]float64{"c": 10}, "reports left out for lack of a path, an amount or known units: 2",
		},
		"cut short": {
			file(heap + `{"path": "explicit/a", "amount": 10}, {"path": "explicit/b", "amount": 1234}`)[:143],
			map[string]float64{"a": 10}, "the JSON is cut short after 143 bytes",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := formattest.Bytes(t, Format, "input", test.data)
			kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "explicit"), c.Entries...), test.want)
			var warnings string
			for _, warning := range c.Warnings {
				warnings += warning.Reason
			}
			kit.Equal(t, "warnings", warnings, test.warning)
		})
	}
}

func TestRefusals(t *testing.T) {
	const most = `{"path": "resident", "amount": 9223372036854775807}`
	if _, err := formattest.Read(Format, formattest.Member("input", file(most+","+most))); !errors.Is(err, model.ErrOverflow) {
		t.Errorf("an overflow gave %v", err)
	}
	_, err := formattest.Read(Format, formattest.Member("input", []byte(`{"reports": [`+most+`], "version": 2}`)))
	if err == nil || !strings.Contains(err.Error(), "only version 1") {
		t.Errorf("version 2 gave %v", err)
	}
	_, err = formattest.Read(Format, formattest.Member("input", file(`{"path": "resident", "amount": "7"}`)))
	if err == nil || !strings.Contains(err.Error(), "lacks a path, an amount") {
		t.Errorf("no usable report gave %v", err)
	}
}

func TestReportsOfARunSortByTime(t *testing.T) {
	var last model.Value
	for _, name := range []string{"Start-0", "TabsOpen-0", "TabsClosedExtraProcesses-0", "TabsClosed-0", "Custom-0", "TabsOpen-1", "TabsOpen-10"} {
		e := formattest.Bytes(t, Format, "run/memory-report-"+name+".json.gz", kit.ReadFile(t, kit.Fixture(fixture))).Entries[0]
		kit.Equal(t, "columns", e.Value("checkpoint").String()+"-"+e.Value("iteration").String(), name)
		kit.Equal(t, "order of "+name, e.Value("moment").Compare(last), 1)
		last = e.Value("moment")
	}
}
