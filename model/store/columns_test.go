package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/model/grid"
	"flamebook/model/store"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func TestBookkeepingIsNotShownUnasked(t *testing.T) {
	data := kit.Encode(t, &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}, Sample: []*profile.Sample{{Value: []int64{1}}},
	})
	folder := t.TempDir()
	for day, kind := range []string{"cpu", "heap"} {
		report := store.NewReport(kind, data)
		report.Label, report.StoredAt = "shop", time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC)
		kit.Must(t, report.Save(folder))
	}
	shown := func(state view.State) (names []string) {
		sheet, err := grid.NewSheet(kit.Lens(t, load.Paths(t, folder), "cpu"), view.Rows{})
		kit.Must(t, err)
		table, err := sheet.Select(view.Rows{})
		kit.Must(t, err)
		for _, column := range table.Shown(state) {
			names = append(names, column.Name)
		}
		slices.Sort(names)
		return names
	}
	kit.Equal(t, "by default", shown(view.State{}), []string{"cpu", "entry", "stored", "type"})

	choice := view.State{}.Column(store.UIDColumn)
	choice.Shown = true
	kit.Equal(t, "when asked", shown(view.State{}.SetColumn(choice)), []string{"cpu", "entry", "stored", "type", "uid"})

	kit.WriteFile(t, folder, "loose/by-hand.pb", data)
	mixed := shown(view.State{})
	kit.Equal(t, "a folder that tells something", slices.Contains(mixed, "dir1"), true)
	kit.Equal(t, "ids beside a loose file", slices.Contains(mixed, store.StorageIDColumn), false)
}
