package findings_test

import (
	"slices"
	"testing"

	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// What was planted is in the comment of cmd/internal/demo.
func TestTheDemoShowsAllThatWasPlanted(t *testing.T) {
	c := load.Demo(t)
	found := find(t, c)
	kit.Equal(t, "findings", brief(found), "change alloc_space main.sortKey, change cpu main.sortKey, groups cpu main.(*shop).runJobs, "+
		"outlier cpu main.verifyPassword, trend ramp goroutine main.notifyWarehouse")
	for _, f := range found {
		checkView(t, c, f)
	}
	for function, key := range map[string]string{"main.verifyPassword": "demo/cpu/v1/host-5.pb.gz", "main.(*shop).runJobs": "demo/cpu/v2/host-11.pb.gz"} {
		for _, f := range found {
			if f.Function == function && !slices.Contains(f.Rows, key) {
				t.Errorf("%s is not among the rows of: %s", key, f.Text)
			}
		}
	}
}
