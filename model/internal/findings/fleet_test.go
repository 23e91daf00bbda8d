package findings_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/sim"
)

func find(t *testing.T, c *model.Collection) []query.Finding {
	t.Helper()
	report, err := load.Ask(t, c, view.State{}).Findings("")
	kit.Must(t, err)
	return report.Findings
}

// brief is each finding's type, measure and function, in alphabetical order.
func brief(findings []query.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(f.Type, " ", f.Shape, " ", f.Measure, " ", f.Function)), " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

// hostsOf returns the folders or files named host-N among a finding's rows.
func hostsOf(f query.Finding) string {
	var hosts []string
	for _, key := range f.Rows {
		_, rest, _ := strings.Cut(key, "host-")
		number, _, _ := strings.Cut(rest, "/")
		hosts = append(hosts, number)
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), " ")
}

// A plant changes the rates of one profile.
type plant func(profiler sim.Profiler, version, host int, rates sim.Samples) sim.Samples

func nothing(_ sim.Profiler, _, _ int, rates sim.Samples) sim.Samples { return rates }

// fleet has CPU, heap and goroutine profiles of each host in two versions. Hosts differ in load by 30 %.
func fleet(t *testing.T, p *sim.Program, hosts int, change plant) *model.Collection {
	var files []sim.File
	for host := range hosts {
		load := p.Noise(0.3)
		for version := 1; version <= 2; version++ {
			for i, profiler := range []sim.Profiler{sim.CPU, sim.Heap, sim.Goroutines} {
				rates := change(profiler, version, host, p.Shares.Times([]float64{2000, 400, 200}[i]*load))
				files = append(files, sim.File{Path: fmt.Sprintf("%s/v%d/host-%d", profiler.Kind, version, host), Profiler: profiler, Samples: p.Run(rates)})
			}
		}
	}
	return sim.Collect(t, files...)
}

func inCPUOfV2(change func(sim.Samples) sim.Samples) plant {
	return func(profiler sim.Profiler, version, _ int, rates sim.Samples) sim.Samples {
		if profiler.Kind == "cpu" && version == 2 {
			return change(rates)
		}
		return rates
	}
}

func TestAFleetWithNothingPlantedHasNoFindings(t *testing.T) {
	for _, hosts := range []int{3, 8, 30} {
		sim.Rate(t, fmt.Sprintf("%d hosts, an empty report", hosts), 90, func(p *sim.Program) bool { return len(find(t, fleet(t, p, hosts, nothing))) == 0 })
	}
	sim.Rate(t, "8 hosts whose load doubles in v2, an empty report", 90, func(p *sim.Program) bool {
		return len(find(t, fleet(t, p, 8, inCPUOfV2(func(rates sim.Samples) sim.Samples { return rates.Times(2) })))) == 0
	})
}

func TestEachChangeIsOneFinding(t *testing.T) {
	three := inCPUOfV2(func(rates sim.Samples) sim.Samples { return rates.With("leaf0", 3).With("leaf8", 3).With("leaf3", 0.3) })
	sim.Rate(t, "8 hosts, three changes and no more", 90, func(p *sim.Program) bool {
		return brief(find(t, fleet(t, p, 8, three))) == "change cpu leaf0, change cpu leaf3, change cpu leaf8"
	})
	tenfold := inCPUOfV2(func(rates sim.Samples) sim.Samples { return rates.With("handler0", 10) })
	sim.Rate(t, "8 hosts, a handler that crowds out all others, and no more", 90, func(p *sim.Program) bool {
		return brief(find(t, fleet(t, p, 8, tenfold))) == "change cpu handler0"
	})
}

func TestATinyFunctionThatDoublesIsFoundInAThousand(t *testing.T) {
	for seed := range 5 {
		p := sim.NewProgram(seed)
		var files []sim.File
		for i := range 1000 {
			version := 1 + i%2
			rates := p.Shares.Plus(sim.Samples{"main;handler2;tiny": 0.001 * float64(version)}).Times(1000)
			files = append(files, sim.File{Path: fmt.Sprintf("v%d/host-%d", version, i), Profiler: sim.CPU, Samples: p.Run(rates)})
		}
		kit.Equal(t, "findings", brief(find(t, sim.Collect(t, files...))), "change cpu tiny")
	}
}

func TestAnOddHostIsOneStory(t *testing.T) {
	sick := func(profiler sim.Profiler, _, host int, rates sim.Samples) sim.Samples {
		if host != 3 {
			return rates
		}
		where := map[string]string{"cpu": "retry", "heap": "buffer", "goroutine": "wait"}[profiler.Kind]
		return rates.Plus(sim.Samples{"main;handler1;" + where + ";runtime.work": 5 * rates["main;handler0;work0;leaf0"]})
	}
	sim.Rate(t, "8 hosts, one odd in three kinds, one story and no more", 90, func(p *sim.Program) bool {
		found := find(t, fleet(t, p, 8, sick))
		return brief(found) == "outlier cpu retry, outlier goroutine wait, outlier inuse_space buffer" &&
			!slices.ContainsFunc(found, func(f query.Finding) bool { return f.Story != "host-3" || hostsOf(f) != "3" })
	})
}

func TestAnOutlierShowsFromWhereCheckedSays(t *testing.T) {
	figures := regexp.MustCompile(`lack would show from about ([\d.]+) % of a run, and one that has 10 % in others from ([\d.]+) %`)
	for i, typical := range []float64{0, 0.1} {
		for factor, wanted := range map[float64]bool{0.6: false, 1.4: true} {
			sim.Rate(t, fmt.Sprintf("8 short runs, %v in all and %v times the stated share in one, found: %v", typical, factor, wanted), 80, func(p *sim.Program) bool {
				run := func(host int, share float64) sim.File {
					rates := p.Shares.Times(1 - share).Plus(sim.Samples{"main;sign": share}).Times(300)
					return sim.File{Path: fmt.Sprint("host-", host), Profiler: sim.CPU, Samples: p.Sample(rates)}
				}
				var files []sim.File
				for host := range 8 {
					files = append(files, run(host, typical))
				}
				report, err := load.Ask(t, sim.Collect(t, files...), view.State{}).Findings("")
				kit.Must(t, err)
				stated, err := strconv.ParseFloat(figures.FindStringSubmatch(strings.Join(report.Checked, " "))[1+i], 64)
				kit.Must(t, err)
				files[7] = run(7, factor*stated/100)
				return strings.Contains(brief(find(t, sim.Collect(t, files...))), "outlier cpu sign") == wanted
			})
		}
	}
}

func TestAHostThatHoldsFarMoreOfTheSameIsAnOutlier(t *testing.T) {
	sim.Rate(t, "12 heaps, one ten times as large in the function that is most of each", 90, func(p *sim.Program) bool {
		var files []sim.File
		for host := range 12 {
			rates := sim.Samples{"main;cache": 950, "main;other": 50}
			if host == 5 {
				rates = rates.With("cache", 10)
			}
			files = append(files, sim.File{Path: fmt.Sprint("host-", host), Profiler: sim.Heap, Samples: p.Run(rates)})
		}
		found := find(t, sim.Collect(t, files...))
		return brief(found) == "outlier inuse_space cache" && hostsOf(found[0]) == "5"
	})
}

// batch is what a second role does: some of the usual work, and much of its own.
func batch(rates sim.Samples) sim.Samples {
	size := rates["main;handler0;work0;leaf0"]
	return sim.Samples{"main;batch;read": 3 * size, "main;batch;write": 3 * size, "main;handler0;work0;leaf0": size}
}

func TestRolesAreGroupsAndOutliersAreFoundWithinThem(t *testing.T) {
	roles := func(profiler sim.Profiler, _, host int, rates sim.Samples) sim.Samples {
		if host >= 5 {
			return rates
		}
		rates = batch(rates)
		if host == 2 && profiler.Kind == "cpu" {
			rates["main;batch;spin"] = rates["main;batch;read"]
		}
		return rates
	}
	sim.Rate(t, "15 web and 5 batch hosts of which one is odd, the groups, that host and no more", 90, func(p *sim.Program) bool {
		found := find(t, fleet(t, p, 20, roles))
		return brief(found) == "groups cpu batch, outlier cpu spin" && hostsOf(found[0]) == "2" && hostsOf(found[1]) == "0 1 2 3 4"
	})
}

func TestThreadPoolsAreClusters(t *testing.T) {
	p := sim.NewProgram(1)
	threads := map[string]sim.Samples{"flusher": p.Run(sim.Samples{"start;flush;runtime.write": 300})}
	want := map[string]string{"flusher": "flush"}
	for i := range 6 {
		threads[fmt.Sprint("web ", i)], want[fmt.Sprint("web ", i)] = p.Run(sim.Samples{"start;serve;parse": 200, "start;serve;render": 300}), "serve"
		threads[fmt.Sprint("db ", i)], want[fmt.Sprint("db ", i)] = p.Run(sim.Samples{"start;query;parse": 200, "start;query;scan": 300}), "query"
	}
	c := sim.Collect(t, sim.File{Path: "perf", Profiler: sim.CPU, Threads: threads})
	table, got := load.Ask(t, c, view.State{Rows: view.Rows{Cluster: true}}).Table, map[string]string{}
	for _, row := range table.Rows {
		got[strings.TrimPrefix(row.Key, "perf#")] = table.Column("cluster").Value(row).String()
	}
	kit.Equal(t, "clusters", got, want)
	kit.Equal(t, "findings", brief(find(t, c)), "groups cpu serve")
}

func TestAVersionThatDoesOtherWorkIsAChangeAndNoGroup(t *testing.T) {
	rewritten := inCPUOfV2(func(rates sim.Samples) sim.Samples {
		return rates.Plus(sim.Samples{"main;audit": 8 * rates["main;handler0;work0;leaf0"]})
	})
	kit.Equal(t, "findings", brief(find(t, fleet(t, sim.NewProgram(1), 8, rewritten))), "change cpu audit")
}

func TestAThreadIsOnlyOddAmongThoseOfItsName(t *testing.T) {
	p := sim.NewProgram(1)
	threads := map[string]sim.Samples{"leader": p.Run(p.Shares.Times(2000).Plus(sim.Samples{"main;elect": 900}))}
	for i := range 8 {
		threads[fmt.Sprint("worker ", i)] = p.Run(p.Shares.Times(2000))
	}
	threads["worker 3"]["main;handler1;retry"] = 900
	found := find(t, sim.Collect(t, sim.File{Path: "perf", Profiler: sim.CPU, Threads: threads}))
	kit.Equal(t, "findings", brief(found), "outlier cpu retry")
	kit.Equal(t, "its rows", found[0].Rows, []string{"perf#worker 3"})
}

func TestAnOutlierIsNamedByWhatDiffers(t *testing.T) {
	var files []sim.File
	for host := range 8 {
		caller := map[bool]string{true: "fold", false: "knead"}[host == 2]
		files = append(files, sim.File{Path: fmt.Sprint("host-", host), Profiler: sim.CPU, Samples: sim.Samples{"main;" + caller + ";tray": 1000}})
	}
	kit.Equal(t, "findings", brief(find(t, sim.Collect(t, files...))), "outlier cpu fold")
}
