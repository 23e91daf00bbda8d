package factor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flamebook/model"
	"flamebook/model/internal/factor"
	"flamebook/testdata/kit"
	"flamebook/testdata/sim"
)

// expand makes a path for each choice in each pair of braces, as a shell does.
func expand(pattern string) (paths []string) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		paths = append(paths, expand(before+choice+after)...)
	}
	return paths
}

// describe lists the versions, the number of hosts, and the length of each series.
func describe(c *model.Collection) string {
	layout, hosts := factor.Guess(c, nil), map[string]bool{}
	for _, run := range c.Runs() {
		hosts[layout.Host.Of(run)] = true
	}
	delete(hosts, "")
	var lengths []int
	for _, series := range layout.Series() {
		lengths = append(lengths, len(series.Runs))
	}
	return fmt.Sprintf("versions %v, %d hosts, series %v", layout.Versions(c.Entries), len(hosts), lengths)
}

func TestRolesAreGuessedFromPaths(t *testing.T) {
	for pattern, want := range map[string]string{
		"{v10,v9}/host-{1,2,3}.pb.gz":                        "versions [v9 v10], 3 hosts, series []",
		"{after,before}/run{1,2,3}.pprof":                    "versions [before after], 0 hosts, series []",
		"{1.4.2,1.10.0}/web-{a,b}/cpu-{0,1,2}.pb.gz":         "versions [1.4.2 1.10.0], 2 hosts, series [3 3 3 3]",
		"cpu-{3fa9c21,9be0d44}-10.0.0.{7,8}.pprof":           "versions [3fa9c21 9be0d44], 2 hosts, series []",
		"depot-{a,b}/cpu-20260302T09{00,10,20}04.pb.gz":      "versions [], 2 hosts, series [3 3]",
		"api-7d9f8b6c5d-{x2k4p,q8w7z}/1772442{000,600}.prof": "versions [], 2 hosts, series [2 2]",
		"{parse,render,encode}.pprof":                        "versions [], 0 hosts, series []",
		"{search,checkout}/profile{1,2}.pb.gz":               "versions [], 0 hosts, series [2 2]",
		"2026-03-0{1,2,3}/node{1,2}.folded":                  "versions [], 2 hosts, series [3 3]",
	} {
		var files []sim.File
		for _, path := range expand(pattern) {
			files = append(files, sim.File{Path: path, Profiler: sim.CPU, Samples: sim.Samples{"a": 1}})
		}
		kit.Equal(t, pattern, describe(sim.Collect(t, files...)), want)
	}
}

func TestAnUnknownWordsNumberIsAHostUnlessItCountsMoments(t *testing.T) {
	collect := func(gap time.Duration, allocated func(i int) float64) *model.Collection {
		var files []sim.File
		for i := range 5 {
			files = append(files, sim.File{Path: fmt.Sprint("kiln-", i), Profiler: sim.Allocs, Time: sim.Start.Add(time.Duration(i) * gap), Samples: sim.Samples{"a": allocated(i)}})
		}
		return sim.Collect(t, files...)
	}
	rising, uneven := func(i int) float64 { return float64(100 + 10*i) }, func(i int) float64 { return float64(100 + 30*(i%2)) }
	kit.Equal(t, "running totals that rise", describe(collect(time.Minute, rising)), "versions [], 0 hosts, series [5]")
	kit.Equal(t, "running totals that fall", describe(collect(time.Minute, uneven)), "versions [], 5 hosts, series []")
	kit.Equal(t, "all at once", describe(collect(0, rising)), "versions [], 5 hosts, series []")
}

func TestSnapshotsOfOneSeriesAreNotHosts(t *testing.T) {
	exact := sim.Profiler{Kind: "memory", Measure: model.Measure{Name: "explicit", Unit: model.Bytes}, Traits: model.Traits{Nature: model.Level, Sampling: model.Exact}}
	for pattern, want := range map[string]string{
		"memory-report-{Start,TabsOpen}-{0,1}.json.gz":     "versions [], 0 hosts, series [4]",
		"depot-{a,b}/memory-report-TabsOpen-{0,1}.json.gz": "versions [], 2 hosts, series [2 2]",
		"web-{1,2}-tabs{1,2,3}.json.gz":                    "versions [], 2 hosts, series [3 3]",
	} {
		var files []sim.File
		for _, path := range expand(pattern) {
			files = append(files, sim.File{Path: path, Profiler: exact, Samples: sim.Samples{"a": 1}})
		}
		kit.Equal(t, pattern, describe(sim.Collect(t, files...)), want)
	}
}
