package query_test

import (
	"fmt"
	"testing"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// versions has five entries on each side. In a, they go from about 13 units to about 153.
func versions(t *testing.T, unit float64) *model.Collection {
	var profiles []kit.Profile
	for i := range 10 {
		profiles = append(profiles, kit.Profile{
			Path: fmt.Sprintf("v%d/%d", 1+i/5, i%5), Folded: fmt.Sprintf("main;a %.3f\nmain;b %.3f", unit*float64(11+i%5+i/5*140), unit*200),
		})
	}
	return kit.Collect(t, profiles...)
}

func changeOfA(t *testing.T, c *model.Collection, state view.State) string {
	answer := load.Ask(t, c, state)
	diff, err := answer.Diff()
	kit.Must(t, err)
	for _, change := range diff.Changes {
		if c.Name(change.ID) == "a" {
			return fmt.Sprintf("%d to %d: %.4g to %.4g, %s", len(answer.Base()), len(answer.Shown()), change.Base, change.New, change.Verdict)
		}
	}
	return "absent"
}

func TestWhatIsOnEachSide(t *testing.T) {
	c, againstV1 := versions(t, 1), view.State{}.CompareWith(view.Baseline{Where: "dir1=v1"})
	kit.Equal(t, "whole counts", changeOfA(t, c, againstV1), "5 to 5: 13 to 153, up")
	kit.Equal(t, "fractions", changeOfA(t, versions(t, 0.001), againstV1), "5 to 5: 0.013 to 0.153, up")
	kit.Equal(t, "single groups", changeOfA(t, c, againstV1.ToggleGroup("dir1")), "5 to 5: 13 to 153, up")
	kit.Equal(t, "a row of the baseline", changeOfA(t, c, againstV1.Show("v1/0", 0)), "4 to 1: 13.5 to 11, untested")
	kit.Equal(t, "a pinned row within a group", changeOfA(t, c, view.State{}.ToggleGroup("dir1").CompareWith(view.Baseline{Row: "v1/0"})), "1 to 9: 11 to 91, untested")

	againstV1.Shares = true
	kit.Equal(t, "shares are of all, whatever the filter", changeOfA(t, c, againstV1.TypeFilters("SS: /^a$/")), "5 to 5: 6.103 to 43.34, up")
}

func TestGroupsOfUnequalSizeAreNamed(t *testing.T) {
	var profiles []kit.Profile
	for _, path := range []string{"v1/a/1", "v1/b/1", "v2/a/1", "v2/a/2", "v2/b/1"} {
		profiles = append(profiles, kit.Profile{Path: path, Folded: "a 100"})
	}
	caveats := load.Ask(t, kit.Collect(t, profiles...), view.State{}.ToggleGroup("dir2").CompareWith(view.Baseline{Where: "dir1=v1"})).Caveats()
	kit.Equal(t, "the first caveat", caveats[0], "groups are compared by their sums, and those of the two sides differ in size")
}

func TestSplittingChangesNoTotal(t *testing.T) {
	c := load.Shop(t)
	state := view.State{Measure: "cpu", Rows: view.Rows{TickedOff: []string{"demo/cpu/v1/host-1.pb.gz"}}}
	for _, state := range []view.State{state, state.CompareWith(view.Baseline{Where: "dir2=v1"})} {
		totals := func() string {
			tree, err := load.Ask(t, c, state).Tree()
			kit.Must(t, err)
			return fmt.Sprint(tree.Sides(tree.Root(), false))
		}
		want := totals()
		state.Split = "route"
		kit.Equal(t, "totals", totals(), want)
	}
}

func TestTicksOutOfSightStayAndAreShown(t *testing.T) {
	w := newWatcher(t, three(t), view.State{Rows: view.Rows{Where: "dir1=x", TickedOff: []string{"y/3", "gone"}}})
	kit.Equal(t, "notices", w.Notices, []string{"1 ticked-off key matches no row"})
	kit.Equal(t, "the chip", w.Chips()[0].Title, "2 ticked off")
	allOff := grid.Tick(w.State, w.Grid.Rows...)
	kit.Equal(t, "all off", allOff.TickedOff, []string{"y/3", "gone", "x/1", "x/2"})
	kit.Equal(t, "all on", grid.Tick(allOff, w.Grid.Rows...).TickedOff, []string{"y/3", "gone"})
}

func TestEntriesThatATimeWindowPassesOverAreNamed(t *testing.T) {
	kit.Equal(t, "caveats", load.Ask(t, three(t), view.State{From: "1s"}).Caveats(), []string{"3 entries have no timestamps, so the time window does not apply there"})
}
