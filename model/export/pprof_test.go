package export_test

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func written(t kit.Failer, format string, c *model.Collection, state view.State) []byte {
	t.Helper()
	var out bytes.Buffer
	_, err := export.Write(context.Background(), &out, c, state, export.Options{Format: export.Named(format)})
	kit.Must(t, err)
	return out.Bytes()
}

func asPprof(t kit.Failer, c *model.Collection, state view.State) *profile.Profile {
	t.Helper()
	p, err := profile.ParseData(written(t, "pprof", c, state))
	kit.Must(t, err)
	return p
}

func TestAnEntrySurvivesExportAndImport(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		file := kit.Encode(t, kit.DrawPprof(t))
		source, err := profile.ParseData(file)
		kit.Must(t, err)
		c := load.Bytes(t, "p", file)
		exported := asPprof(t, c, view.State{})
		again := load.Bytes(t, "again", kit.Encode(t, exported))
		for i, measure := range []string{"samples", "cpu"} {
			kit.Equal(t, "samples with their lines and labels", kit.PprofSamples(exported, i), kit.PprofSamples(source, i))
			kit.Equal(t, "stacks after import", kit.Stacks(t, kit.Lens(t, again, measure), again.Entries...), kit.PprofStacks(source, i))
		}
		mappings := func(p *profile.Profile) (all []string) {
			for _, m := range p.Mapping {
				all = append(all, fmt.Sprint(m.File, m.Start, m.Limit, m.Offset))
			}
			return all
		}
		kit.Equal(t, "mappings", mappings(exported), mappings(source))
		kit.Equal(t, "period", fmt.Sprint(exported.Period, exported.PeriodType.Type), fmt.Sprint(source.Period, source.PeriodType.Type))
	})
}

func TestAnExportedMergeEqualsProfileMerge(t *testing.T) {
	folder := t.TempDir()
	kit.Check(t, func(r *rapid.T) {
		var paths []string
		var profiles []*profile.Profile
		for i := range 3 {
			file := kit.Encode(r, kit.DrawPprof(r))
			p, err := profile.ParseData(file)
			kit.Must(r, err)
			paths, profiles = append(paths, kit.WriteFile(t, folder, fmt.Sprint(i), file)), append(profiles, p)
		}
		want := map[string]float64{}
		for _, p := range profiles {
			for sample, value := range kit.PprofSamples(p, 1) {
				want[sample] += value
				if want[sample] == 0 {
					delete(want, sample)
				}
			}
		}
		kit.Equal(r, "samples", kit.PprofSamples(asPprof(r, load.Paths(r, paths...), view.State{}), 1), want)
	})
}

func TestQualifiersSurviveExport(t *testing.T) {
	functions := func(c *model.Collection) (all []string) {
		found, _, err := load.Ask(t, c, view.State{}).Top()
		kit.Must(t, err)
		for _, f := range found {
			all = append(all, fmt.Sprint(view.FunctionOf(c, f.ID), f.Self, f.Total))
		}
		return all
	}
	c := load.Bytes(t, "p", []byte(`{"shared": {"frames": [{"name": "f", "file": "a.js", "line": 1, "col": 2}, {"name": "f", "file": "a.js", "line": 7, "col": 2}]},
		"profiles": [{"type": "sampled", "unit": "none", "samples": [[0], [0, 1]], "weights": [1, 2]}], "$schema": "https://www.speedscope.app/file-format-schema.json"}`))
	for _, format := range []string{"pprof", "speedscope"} {
		kit.Equal(t, format, functions(load.Bytes(t, format, written(t, format, c, view.State{}))), []string{"{f a.js:7:2} 2 2", "{f a.js:1:2} 1 3"})
	}
}

func TestASplitEntryKeepsItsDuration(t *testing.T) {
	c, rows := load.Shop(t), view.Rows{Entries: []string{"demo/cpu/v1/host-1.pb.gz"}}
	want := asPprof(t, c, view.State{Rows: rows}).DurationNanos
	rows.Split = "route"
	kit.Equal(t, "duration", asPprof(t, c, view.State{Rows: rows}).DurationNanos, want)
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"tool"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("go tool %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

func TestPGOSeesTheSameCallEdges(t *testing.T) {
	var profiles []*profile.Profile
	for _, file := range kit.Members(t, kit.Fixture(load.ShopFile)) {
		if strings.HasPrefix(file.Name, "cpu/") {
			p, err := profile.ParseData(file.Data)
			kit.Must(t, err)
			profiles = append(profiles, p)
		}
	}
	merged, err := profile.Merge(profiles)
	kit.Must(t, err)
	edges := func(file []byte) []string {
		lines := strings.Split(goTool(t, "preprofile", "-i", kit.WriteFile(t, t.TempDir(), "default.pgo", file)), "\n")
		var all []string
		for edge := range slices.Chunk(lines[1:], 3) {
			all = append(all, strings.Join(edge, " | "))
		}
		return slices.Sorted(slices.Values(all))
	}
	want := edges(kit.Encode(t, merged))
	if len(want) < 200 {
		t.Fatalf("only %d edges to compare", len(want))
	}
	kit.Equal(t, "edges", edges(written(t, "pprof", load.Shop(t), view.State{Rows: view.Rows{Where: "dir1=cpu"}})), want)
}

// changed has two old entries and three new ones. The means are a 15 and b 1, then a 30 and c 2.
func changed(t *testing.T) (*model.Collection, view.State) {
	return kit.Collect(t,
		kit.Profile{Path: "old/1", Folded: "main;a 10\nmain;b 2"}, kit.Profile{Path: "old/2", Folded: "main;a 20"},
		kit.Profile{Path: "new/1", Folded: "main;a 30\nmain;c 6"}, kit.Profile{Path: "new/2", Folded: "main;a 30"},
		kit.Profile{Path: "new/3", Folded: "main;a 30"},
	), view.State{}.CompareWith(view.Baseline{Where: "dir1=old"})
}

func TestPprofReadsAComparisonAsADiff(t *testing.T) {
	c, state := changed(t)
	path := kit.WriteFile(t, t.TempDir(), "diff.pb.gz", written(t, "pprof", c, state))
	top := strings.Join(strings.Fields(goTool(t, "pprof", "-top", path)), " ")
	// Both sides stand for six entries, and shares are of the base's 96.
	for _, want := range []string{"of 96 total", "90 93.75% 93.75% 90 93.75% a", "12 12.50% 106.25% 12 12.50% c", "-6 6.25% 100% -6 6.25% b"} {
		if !strings.Contains(top, want) {
			t.Errorf("%q is missing from: %s", want, top)
		}
	}
	kit.Equal(t, "folded", string(written(t, "folded", c, state)), "main;a 15 30\nmain;b 1 0\nmain;c 0 2\n")
}

func TestPprofRefusesFractions(t *testing.T) {
	c := kit.Collect(t, kit.Profile{Path: "1", Folded: "a 0.5"}, kit.Profile{Path: "2", Folded: "a 2.5"})
	kit.Equal(t, "a whole sum", kit.PprofStacks(asPprof(t, c, view.State{}), 0), map[string]float64{"a": 3})
	for _, state := range []view.State{{Mode: view.Step}, {Mean: true}} {
		_, err := export.Save(t.Context(), filepath.Join(t.TempDir(), "out"), c, state, export.Options{Format: export.Named("pprof")})
		if err == nil || !strings.Contains(err.Error(), "whole numbers") {
			t.Errorf("%+v gave %v", state, err)
		}
	}
}

// The figures are those that the pprof tool gives in TestPprofReadsAComparisonAsADiff.
func TestSharesOfADiffAreOfItsBase(t *testing.T) {
	c, state := changed(t)
	diff := load.Bytes(t, "diff", written(t, "pprof", c, state))
	shares := func(state view.State) map[string]float64 {
		functions, tree, err := load.Ask(t, diff, state).Top()
		kit.Must(t, err)
		found := map[string]float64{}
		for _, f := range functions {
			found[diff.Name(f.ID)], _ = tree.Shares(f.Figures)
		}
		return found
	}
	kit.Equal(t, "shares", shares(view.State{}), map[string]float64{"main": 0, "a": 0.9375, "b": 0.0625, "c": 0.125})
	kit.Equal(t, "filtered", shares(view.State{}.TypeFilters("HS: /^a$/")), map[string]float64{"main": 0, "b": 0.0625, "c": 0.125})
}

func TestSampleTypesHaveDistinctNames(t *testing.T) {
	folder := t.TempDir()
	for i, unit := range []string{"bytes", "count", "nanoseconds"} {
		p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "work", Unit: unit}}, Sample: []*profile.Sample{{Value: []int64{int64(i + 5)}}}}
		kit.WriteFile(t, folder, unit, kit.Encode(t, p))
	}
	c := load.Paths(t, folder)
	path := kit.WriteFile(t, t.TempDir(), "all.pb.gz", written(t, "pprof", c, view.State{}))
	for name, want := range map[string]string{"work": "of 5B total", "work:count": "of 6 total", "work:nanoseconds": "of 7ns total"} {
		if top := goTool(t, "pprof", "-top", "-sample_index="+name, path); !strings.Contains(top, want) {
			t.Errorf("%s: %q is missing from: %s", name, want, top)
		}
	}
	alone := asPprof(t, c, view.State{Rows: view.Rows{Where: "file=count"}})
	kit.Equal(t, "the name where it is free", alone.SampleType[0].Type, "work")
}
