package findings_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/sim"
)

const round = 10 * time.Minute

// series has CPU and heap profiles of three hosts. The load swings by a quarter and drifts up by
// a third, and a sampled object stays in the heap for five rounds on average. A plant gets the round for its version.
func series(t *testing.T, p *sim.Program, rounds int, change plant) *model.Collection {
	const freed = 0.2
	var files []sim.File
	for host := range 3 {
		held := p.Sample(p.Shares.Times(400))
		for i := range rounds {
			load := (1 + 0.25*math.Sin(float64(i)/4)) * (1 + float64(i)/float64(3*rounds))
			held = held.Map(func(_ string, samples float64) float64 {
				for range int(samples) {
					if p.Float64() < freed {
						samples--
					}
				}
				return samples
			}).Plus(p.Sample(p.Shares.Times(400 * freed)))
			began := sim.Start.Add(time.Duration(i)*round + time.Duration(host)*time.Second)
			cpu := p.Run(change(sim.CPU, i, host, p.Shares.Times(1000*load)))
			files = append(files,
				sim.File{Path: fmt.Sprintf("host-%d/cpu-%03d", host, i), Profiler: sim.CPU, Time: began, Samples: cpu},
				sim.File{Path: fmt.Sprintf("host-%d/heap-%03d", host, i), Profiler: sim.Heap, Time: began, Samples: change(sim.Heap, i, host, held)})
		}
	}
	return sim.Collect(t, files...)
}

func isNear(f query.Finding, wanted int) bool {
	return f.Since.Sub(sim.Start.Add(time.Duration(wanted)*round)).Abs() <= 3*round+time.Minute
}

func TestASeriesWithNothingPlantedHasNoFindings(t *testing.T) {
	for _, rounds := range []int{6, 30, 60} {
		sim.Rate(t, fmt.Sprintf("3 hosts, %d rounds under a moving load, an empty report", rounds), 90,
			func(p *sim.Program) bool { return len(find(t, series(t, p, rounds, nothing))) == 0 })
	}
}

func TestStepsAreFoundWithTheirHostsAndTime(t *testing.T) {
	for _, c := range []struct {
		function, hosts string
		factor          float64
	}{{"leaf2", "0 1 2", 2.5}, {"leaf2", "1", 3}, {"leaf9", "0 1 2", 2}, {"handler0", "0 1 2", 8}, {"leaf0", "0 1 2", 0.4}} {
		sim.Rate(t, fmt.Sprintf("%s times %g on hosts %s, that and no more", c.function, c.factor, c.hosts), 90, func(p *sim.Program) bool {
			found := find(t, series(t, p, 30, func(profiler sim.Profiler, i, host int, rates sim.Samples) sim.Samples {
				if profiler.Kind == "cpu" && i >= 12 && strings.Contains(c.hosts, fmt.Sprint(host)) {
					return rates.With(c.function, c.factor)
				}
				return rates
			}))
			return brief(found) == "trend step cpu "+c.function && hostsOf(found[0]) == c.hosts && isNear(found[0], 12)
		})
	}
}

func TestTwoStepsAtDifferentTimesAreTwoFindings(t *testing.T) {
	sim.Rate(t, "two steps, each with its own time and no more", 90, func(p *sim.Program) bool {
		found := find(t, series(t, p, 30, func(profiler sim.Profiler, i, _ int, rates sim.Samples) sim.Samples {
			for function, since := range map[string]int{"leaf0": 8, "leaf8": 21} {
				if profiler.Kind == "cpu" && i >= since {
					rates = rates.With(function, 3)
				}
			}
			return rates
		}))
		return brief(found) == "trend step cpu leaf0, trend step cpu leaf8" && isNear(found[0], 8) && isNear(found[1], 21)
	})
}

func TestALeakComesBeforeALargerCache(t *testing.T) {
	sim.Rate(t, "a leak on one host and a cache on all, in that order and no more", 90, func(p *sim.Program) bool {
		var leaked float64
		found := find(t, series(t, p, 30, func(profiler sim.Profiler, i, host int, held sim.Samples) sim.Samples {
			if profiler.Kind != "heap" {
				return held
			}
			held = held.Plus(sim.Samples{"main;cache": 100 * float64(min(i+1, 5))})
			if host == 1 && i >= 16 {
				leaked += p.Sample(sim.Samples{"new": 10})["new"]
				held["main;handler1;leak"] = leaked
			}
			return held
		}))
		return brief(found) == "trend levelled inuse_space cache, trend ramp inuse_space leak" && found[0].Function == "leak" &&
			hostsOf(found[0]) == "1" && isNear(found[0], 16)
	})
}

func TestALeakIsShownFromWhenItBegan(t *testing.T) {
	c := series(t, sim.NewProgram(1), 30, func(profiler sim.Profiler, i, _ int, held sim.Samples) sim.Samples {
		if profiler.Kind != "heap" {
			return held
		}
		return held.Plus(sim.Samples{"main;cache": 100 * float64(min(i+1, 5)), "main;handler1;leak": 20 * float64(max(0, i-15))})
	})
	leak := find(t, c)[0]
	tree, err := load.Ask(t, c, leak.View).Tree()
	kit.Must(t, err)
	growth := func(name string) float64 {
		base, shown := tree.Sides(tree.Matching(func(id model.FunctionID) bool { return c.Name(id) == name }), false)
		return shown / max(base, 1)
	}
	kit.Equal(t, "the first finding", leak.Function, "leak")
	kit.Equal(t, "the growth of the cache, which was full by then", growth("cache"), 1)
	kit.Equal(t, "the end, which later runs must not lie beyond", leak.View.Stretch.Until, "")
	checkView(t, c, leak)
}

func TestTheRecordedSeries(t *testing.T) {
	var expected struct {
		Trends []struct {
			Measure, Function, Shape string
			Since                    time.Time
			Hosts                    []string
		}
		LevelsOff []string `json:"levels_off"`
	}
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Shared(t, "recordings/series/expected.json")), &expected))
	c := load.Paths(t, kit.Shared(t, "recordings/series/depot.tar.gz"))
	found, allowed := find(t, c), expected.LevelsOff
	for _, want := range expected.Trends {
		allowed = append(allowed, want.Function)
		at := slices.IndexFunc(found, func(f query.Finding) bool { return f.Measure == want.Measure && f.Function == want.Function })
		if at < 0 {
			t.Fatalf("%s is not among %s", want.Function, brief(found))
		}
		var hosts []string
		for _, key := range found[at].Rows {
			hosts = append(hosts, strings.Split(key, "/")[1])
		}
		kit.Equal(t, "hosts", slices.Compact(hosts), want.Hosts)
		kit.Equal(t, "shape", string(found[at].Shape), want.Shape)
		if found[at].Since.Sub(want.Since).Abs() > 3*round {
			t.Errorf("%s is since %s, not %s", want.Function, found[at].Since, want.Since)
		}
	}
	for _, f := range found {
		if !slices.Contains(allowed, f.Function) {
			t.Errorf("this was not planted: %s", f.Text)
		}
		checkView(t, c, f)
	}
	kit.Equal(t, "the last finding", brief(found[len(found)-1:]), "trend levelled inuse_space "+expected.LevelsOff[0])
}

// checkView wants a finding's view to draw its function, and in a comparison to agree in direction.
func checkView(t *testing.T, c *model.Collection, f query.Finding) {
	t.Helper()
	answer := load.Ask(t, c, f.View)
	tree, err := answer.Tree()
	kit.Must(t, err)
	id := c.FunctionNamed(f.Function, f.Qualifier)
	figures := tree.Matching(func(other model.FunctionID) bool { return other == id })
	if figures.Weight == 0 || answer.State.Measure != f.Measure {
		t.Errorf("its view does not show it: %s", f.Text)
	}
	if f.View.Mode != view.Compare {
		return
	}
	if base, shown := tree.Sides(figures, f.View.Shares); shown > base != (f.After > f.Before) {
		t.Errorf("its view goes from %v to %v: %s", base, shown, f.Text)
	}
}

func TestALevelThatGrowsAlikeEverywhereIsLoad(t *testing.T) {
	sim.Rate(t, "all of a heap doubles over time, an empty report", 90, func(p *sim.Program) bool {
		grown := [3]sim.Samples{{}, {}, {}}
		return len(find(t, series(t, p, 20, func(profiler sim.Profiler, _, host int, held sim.Samples) sim.Samples {
			if profiler.Kind != "heap" {
				return held
			}
			grown[host] = grown[host].Plus(p.Sample(p.Shares.Times(20)))
			return held.Plus(grown[host])
		}))) == 0
	})
}

func TestALeakThatIsAllOfAHeapIsNoLoad(t *testing.T) {
	var files []sim.File
	for i := range 6 {
		held := sim.Samples{"main;keep;bytes.Repeat": 40, "main;keep;runtime.mapassign": 30, "main;keep;fmt.Sprint": 30, "main;keep;strings.Join": 30, "main;keep": 30}
		files = append(files, sim.File{Path: fmt.Sprint("heap-", i), Profiler: sim.Heap, Samples: held.Times(float64(i + 1))})
	}
	kit.Equal(t, "findings", brief(find(t, sim.Collect(t, files...))), "trend ramp inuse_space keep")
}

func TestASlowRiseInCPUIsARamp(t *testing.T) {
	sim.Rate(t, "a function that grows fourfold from the tenth round, that and no more", 90, func(p *sim.Program) bool {
		found := find(t, series(t, p, 30, func(profiler sim.Profiler, i, _ int, rates sim.Samples) sim.Samples {
			if profiler.Kind == "cpu" {
				return rates.With("leaf2", 1+0.15*float64(max(0, i-9)))
			}
			return rates
		}))
		return brief(found) == "trend ramp cpu leaf2" && hostsOf(found[0]) == "0 1 2" && isNear(found[0], 10)
	})
}

// Rows that are empty, tiny, huge or all the same must give figures that JSON can hold, and views that open.
func TestAnyCollectionGivesASoundReport(t *testing.T) {
	for seed := range 300 {
		p := sim.NewProgram(seed)
		var files []sim.File
		profiler := []sim.Profiler{sim.CPU, sim.Heap, sim.Allocs, sim.Goroutines}[seed%4]
		stacks, rounds, turn := []string{"a", "a;b", "a;b;a", "c;runtime.gc", "c;sort.Slice;d"}, 1+p.IntN(9), p.IntN(9)
		for version := range 1 + p.IntN(2) {
			for host := range 1 + p.IntN(5) {
				for i := range rounds {
					samples := sim.Samples{}
					for j, stack := range stacks {
						sizes := []float64{0, 1, 500, 1e6}
						samples[stack] = sizes[(seed/4+j*(seed/16)+version*j+min(i/(turn+1), 1)*(j%2)+host/4*j)%len(sizes)]
					}
					if p.IntN(10) == 0 {
						samples = sim.Samples{}
					}
					files = append(files, sim.File{
						Path: fmt.Sprintf("v%d/host-%d/round-%d", version, host, i), Profiler: profiler, Samples: samples, Time: sim.Start.Add(time.Duration(i) * round),
					})
				}
			}
		}
		c := sim.Collect(t, files...)
		for _, f := range find(t, c) {
			if _, err := json.Marshal(f); err != nil || strings.Contains(f.Text, "NaN") || strings.Contains(f.Text, "Inf") {
				t.Errorf("seed %d: %v: %s", seed, err, f.Text)
			}
			_, err := load.Ask(t, c, f.View).Tree()
			kit.Must(t, err)
		}
	}
}

func TestALeakShowsInAFewSnapshots(t *testing.T) {
	for _, snapshots := range []int{5, 8} {
		sim.Rate(t, fmt.Sprintf("a leak in %d heap profiles of one process, that and no more", snapshots), 90, func(p *sim.Program) bool {
			var files []sim.File
			held := p.Sample(p.Shares.Times(200))
			for i := range snapshots {
				held = held.Plus(p.Sample(sim.Samples{"main;leak": 40}))
				files = append(files, sim.File{Path: fmt.Sprint("heap-", i), Profiler: sim.Heap, Samples: held.Plus(p.Sample(p.Shares.Times(30)))})
			}
			return brief(find(t, sim.Collect(t, files...))) == "trend ramp inuse_space leak"
		})
	}
}

// Go's heap?seconds=N and allocs have the measures of its heap snapshots, and may lie in one store with them.
func TestDifferencesAreNotTakenForSnapshots(t *testing.T) {
	const rounds = 12
	difference := sim.Heap
	difference.Traits.Nature = model.Flow
	for _, leak := range []float64{0, 40} {
		var files []sim.File
		for i := range 2 * rounds {
			file := sim.File{Path: fmt.Sprintf("heap-%03d", i), Profiler: sim.Heap, Time: sim.Start.Add(time.Duration(i) * round)}
			if i < rounds {
				file.Profiler, file.Duration, file.Samples = difference, time.Minute, sim.Samples{"main;cache": 60, "main;queue": 40}
			} else {
				file.Samples = sim.Samples{"main;catalogue": 900, "main;cache": 300, "main;queue": 100 + leak*float64(i-rounds)}
			}
			files = append(files, file)
		}
		var found, want []string
		for _, f := range find(t, sim.Collect(t, files...)) {
			found = append(found, f.Function)
		}
		if leak > 0 {
			want = []string{"queue"}
		}
		kit.Equal(t, fmt.Sprint("findings with a leak of ", leak), found, want)
	}
}
