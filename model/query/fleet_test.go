package query_test

import (
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/fleet"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// equalsPprof compares every entry's totals, and the merged stacks, with google/pprof's.
func equalsPprof(t *testing.T, archive string) *model.Collection {
	c, files := load.Paths(t, archive), kit.Members(t, archive)
	kit.Equal(t, "entries", len(c.Entries), len(files))
	var profiles []*profile.Profile
	for i, file := range files {
		p, err := profile.ParseData(file.Data)
		kit.Must(t, err)
		for column, sampleType := range p.SampleType {
			var total float64
			for _, sample := range p.Sample {
				total += float64(sample.Value[column])
			}
			kit.Equal(t, file.Name+" "+sampleType.Type, kit.Total(kit.Lens(t, c, sampleType.Type), c.Entries[i]), total)
		}
		if p.PeriodType.Type == "cpu" {
			profiles = append(profiles, p)
		}
	}
	merged, err := profile.Merge(profiles)
	kit.Must(t, err)
	for column, sampleType := range merged.SampleType {
		kit.Equal(t, "merged "+sampleType.Type, kit.Stacks(t, kit.Lens(t, c, sampleType.Type), c.Entries...), kit.PprofStacks(merged, column))
	}
	return c
}

func TestTheCompilerSampleEqualsPprof(t *testing.T) {
	equalsPprof(t, kit.Sample(t, "pprof/go-std-compile.tar.zst"))
}

func TestTheFleet(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "fleet.tar")
	kit.Must(t, fleet.Write(archive, 1000))
	c := equalsPprof(t, archive)

	t.Run("its two versions do not differ", func(t *testing.T) {
		for _, shares := range []bool{false, true} {
			diff, err := load.Ask(t, c, view.State{Shares: shares}.CompareWith(view.Baseline{Where: "dir1=v1"})).Diff()
			kit.Must(t, err)
			if first := diff.Changes[0]; !diff.Tested || first.Verdict.Real() {
				t.Errorf("tested: %t; %s is %s", diff.Tested, c.Name(first.ID), first.Verdict)
			}
		}
	})
	t.Run("none of it is unusual", func(t *testing.T) {
		oddities, err := load.Ask(t, c, view.State{}).Outliers()
		kit.Must(t, err)
		if oddities[0].Outlier() {
			t.Errorf("%s scores %.1f", oddities[0].Row.Key, oddities[0].Score)
		}
	})
	t.Run("a step allocates as often among 1,000 as among 20", func(t *testing.T) {
		allocations := func(where string) float64 {
			w := newWatcher(t, c, view.State{Rows: view.Rows{Where: where}, Mode: view.Step})
			return testing.AllocsPerRun(200, func() { w.show(w.Step(w.State, 1), query.Stay) })
		}
		const most = 200
		if few, all := allocations("dir2=host-07"), allocations(""); all > most || all > 1.2*few {
			t.Errorf("%.0f allocations among 1,000, and %.0f among 20", all, few)
		}
	})
}
