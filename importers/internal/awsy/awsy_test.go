package awsy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "awsy/0123456789ab.json"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestAsSaved(t *testing.T) { formattest.AsSaved(t, Format, fixture) }
func TestDamaged(t *testing.T) { formattest.Damaged(t, Format, kit.ReadFile(t, kit.Fixture(fixture))) }

func TestSamples(t *testing.T) {
	for _, name := range []string{"multi-process", "single-process"} {
		var expected struct {
			Test string
			Time int64 `json:"test_time"`
			Rows []struct {
				Iteration           int
				Checkpoint, Process string
				Explicit, Resident  float64
				HeapUnclassified    float64 `json:"heap_unclassified"`
				HeapAllocated       float64 `json:"heap_allocated"`
				ExplicitStored      float64 `json:"explicit_stored"`
				Subtrees, Counts    map[string]float64
				Hundredths          map[string]float64 `json:"percent_x100"`
			}
		}
		kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "awsy/"+name+".expected.json")), &expected))
		c := formattest.File(t, Format, kit.Sample(t, "awsy/"+name+".json.gz"))
		kit.Equal(t, "rows", len(c.Entries), len(expected.Rows))
		kit.Equal(t, "warnings", c.Warnings, nil)
		entries := slices.SortedFunc(slices.Values(c.Entries), func(a, b *model.Entry) int { return model.CompareNatural(a.Key, b.Key) })
		for i, row := range expected.Rows {
			e := entries[i]
			kit.Equal(t, "row", fmt.Sprintln(e.Value("test"), e.Value("time").Time().Unix(), e.Value("iteration"), e.Value("checkpoint"), e.Value("process")),
				fmt.Sprintln(expected.Test, expected.Time, row.Iteration, row.Checkpoint, row.Process))
			want := map[string]float64{
				"explicit": row.Explicit, "explicit-stored": row.ExplicitStored, "heap-allocated": row.HeapAllocated, "resident": row.Resident,
				"explicit/heap-unclassified": row.HeapUnclassified, "heap-unclassified": row.HeapUnclassified,
			}
			maps.Copy(want, row.Subtrees)
			maps.Copy(want, row.Counts)
			for path, hundredths := range row.Hundredths {
				want[path] = hundredths / 100
			}
			for path, amount := range want {
				kit.Equal(t, e.Key+": "+path, formattest.AtPath(t, c, e, path), amount)
			}
		}
	}
}

func TestABadCheckpointCostsOnlyItself(t *testing.T) {
	clean := kit.ReadFile(t, kit.Fixture(fixture))
	for warning, data := range map[string][]byte{
		"iteration 1, TabsOpen was left out: js: neither a number nor a tree": bytes.Replace(clean, []byte(`"js": 40`), []byte(`"js": [40]`), 1),
		"the JSON is cut short": clean[:bytes.Index(clean, []byte(`"js": 40`))],
	} {
		c := formattest.Bytes(t, Format, "input", data)
		if len(c.Entries) != 3 || !c.Entries[0].Partial || !strings.HasPrefix(c.Warnings[0].Reason, warning) {
			t.Errorf("wanted %q, got %s", warning, kit.Dump(t, c))
		}
	}
}

func TestARefusalNamesTheFirstBadCheckpoint(t *testing.T) {
	_, err := formattest.Read(Format, formattest.Member("input", []byte(`{"tabs": {"nodes": {"Iteration 1": {"Start": {"explicit": "7"}, "End": 3}}}}`)))
	formattest.Mentions(t, fmt.Sprint(err), "iteration 1, Start was left out: explicit: neither a number nor a tree")
}

func TestFilesWithoutTrees(t *testing.T) {
	_, err := formattest.Read(Summary, formattest.Member("input", []byte(`{"framework": {"name": "awsy"}, "suites": []}`)))
	kit.Equal(t, "a run's summary is passed over", errors.Is(err, member.ErrCompanion), true)
	_, err = formattest.Read(Summary, formattest.Member("input", []byte(`{"builds": [], "series": {}, "series_info": {}}`)))
	kit.Equal(t, "the site's graph is named", strings.Contains(err.Error(), "graph lines"), true)
}
