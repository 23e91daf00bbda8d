package compare_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"flamebook/model/compare"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/sim"
)

var againstOld = view.State{}.CompareWith(view.Baseline{Where: "dir1=old"})

// reported returns the real changes, with the total under "".
func reported(t *testing.T, state view.State, files []sim.File) map[string]compare.Verdict {
	c := sim.Collect(t, files...)
	d, err := load.Ask(t, c, state).Diff()
	kit.Must(t, err)
	found := map[string]compare.Verdict{}
	for _, change := range append(d.Changes, d.Total) {
		if change.Verdict.Real() {
			found[c.Function(change.ID).Name] = change.Verdict
		}
	}
	return found
}

// A design makes both sides' files. On the new side, work2 is multiplied by a factor.
type design func(p *sim.Program, factor float64) []sim.File

func sidesOf(rates sim.Samples, factor float64, visit func(side string, rates sim.Samples)) {
	visit("old", rates)
	visit("new", rates.With("work2", factor))
}

// hosts differ in speed by up to four times, and each has a mix of work of its own.
func hosts(count, repeats int, profiler sim.Profiler) design {
	return func(p *sim.Program, factor float64) (files []sim.File) {
		for host := range count {
			own := p.Vary(p.Shares.Times(1000*math.Pow(4, p.Float64())), 0.3)
			sidesOf(own, factor, func(side string, rates sim.Samples) {
				for i := range repeats {
					files = append(files, sim.File{Path: fmt.Sprintf("%s/host-%d/cpu-%d", side, host, i), Profiler: profiler, Samples: p.Run(rates)})
				}
			})
		}
		return files
	}
}

// threads gives each run between 4 and 12 workers, which share its work and its noise.
func threads(p *sim.Program, factor float64) (files []sim.File) {
	sidesOf(p.Shares.Times(2000), factor, func(side string, rates sim.Samples) {
		for i := range 5 {
			file := sim.File{Path: fmt.Sprintf("%s/%[1]s-%d", side, i), Profiler: sim.CPU, Threads: map[string]sim.Samples{"main": p.Run(sim.Samples{"main;wait": 20})}}
			ofRun, workers := p.Vary(rates.Times(p.Noise(0.1)), 0.15), 4+p.IntN(9)
			for worker := range workers {
				file.Threads[fmt.Sprint("worker ", worker)] = p.Sample(ofRun.Times(1 / float64(workers)))
			}
			files = append(files, file)
		}
	})
	return files
}

// fewCycles has runs of 150 samples, each of which weighs about a million.
func fewCycles(p *sim.Program, factor float64) (files []sim.File) {
	sidesOf(p.Shares.Times(150), factor, func(side string, rates sim.Samples) {
		for i := range 8 {
			files = append(files, sim.File{Path: fmt.Sprintf("%s/%[1]s-%d", side, i), Profiler: sim.Cycles, Samples: p.Run(rates)})
		}
	})
	return files
}

// heapSnapshots has five of one process on each side. Nine tenths of its samples stay alive throughout.
func heapSnapshots(p *sim.Program, factor float64) (files []sim.File) {
	sidesOf(p.Shares.Times(400), factor, func(side string, rates sim.Samples) {
		lasting := p.Sample(rates.Times(0.9))
		for i := range 5 {
			files = append(files, sim.File{
				Path: fmt.Sprintf("%s/heap-%d", side, i), Profiler: sim.Heap, Time: sim.Start.Add(time.Duration(i) * time.Minute),
				Samples: lasting.Plus(p.Sample(rates.Times(0.1))),
			})
		}
	})
	return files
}

func TestEachDesignFindsWhatWasPlantedAndNothingElse(t *testing.T) {
	for _, c := range []struct {
		name   string
		design design
		factor float64
		least  int
	}{
		{"5 paired hosts of unequal speed", hosts(5, 1, sim.CPU), 3, 95},
		{"3 such hosts with 4 runs each", hosts(3, 4, sim.CPU), 2, 90},
		{"5 runs of 5 to 13 threads", threads, 3, 95},
		{"8 runs of 150 weighted samples", fewCycles, 3, 90},
		{"5 heap profiles of one process", heapSnapshots, 3, 90},
	} {
		sim.Rate(t, c.name+", nothing planted, nothing reported", 90, func(p *sim.Program) bool {
			return len(reported(t, againstOld, c.design(p, 1))) == 0
		})
		sim.Rate(t, fmt.Sprintf("%s, a function times %g found", c.name, c.factor), c.least, func(p *sim.Program) bool {
			return reported(t, againstOld, c.design(p, c.factor))["work2"] == compare.Up
		})
	}
}

func TestASmallFunctionInALargeFleetIsTested(t *testing.T) {
	p := sim.NewProgram(1)
	var files []sim.File
	for host := range 500 {
		for side, tiny := range map[string]float64{"old": 1, "new": 2} {
			rates := p.Shares.Times(1000).Plus(sim.Samples{"main;tiny": tiny})
			files = append(files, sim.File{Path: fmt.Sprintf("%s/host-%d", side, host), Profiler: sim.CPU, Samples: sim.NewProgram(2*host + int(tiny)).Run(rates)})
		}
	}
	kit.Equal(t, "verdicts", reported(t, againstOld, files), map[string]compare.Verdict{"tiny": compare.Up})
}

func TestThePairedTestMatchesADerivation(t *testing.T) {
	var files []sim.File
	exact := sim.Goroutines
	for host, change := range []float64{10, 20, 30} {
		// Every host has the same size on the two sides together, so none is scaled.
		files = append(files,
			sim.File{Path: fmt.Sprint("old/host-", host), Profiler: exact, Samples: sim.Samples{"f": 100 - change/2}},
			sim.File{Path: fmt.Sprint("new/host-", host), Profiler: exact, Samples: sim.Samples{"f": 100 + change/2}})
	}
	d, err := load.Ask(t, sim.Collect(t, files...), againstOld).Diff()
	kit.Must(t, err)
	// The differences have mean 20 and variance 100, so t² = 12 with 2 degrees of freedom.
	kit.Equal(t, "p", d.Changes[0].P, 1-math.Sqrt(12.0/14), cmpopts.EquateApprox(1e-9, 0))
}

func TestOneHeapSampleSeenFiveTimesHasNoVerdict(t *testing.T) {
	var files []sim.File
	for i := range 5 {
		files = append(files,
			sim.File{Path: fmt.Sprint("old/heap-", i), Profiler: sim.Heap, Samples: sim.Samples{"main;cache": 20}},
			sim.File{Path: fmt.Sprint("new/heap-", i), Profiler: sim.Heap, Samples: sim.Samples{"main;cache": 20, "main;lucky": 1}})
	}
	kit.Equal(t, "verdicts", reported(t, againstOld, files), map[string]compare.Verdict{})
}

func TestAThreadOfTwoWeightedSamplesIsNoOutlier(t *testing.T) {
	p := sim.NewProgram(1)
	file := sim.File{Path: "perf.data", Profiler: sim.Cycles, Threads: map[string]sim.Samples{"brief": {"main;handler3;work3;leaf3": 2}}}
	for worker := range 8 {
		file.Threads[fmt.Sprint("worker ", worker)] = p.Run(p.Shares.Times(1000))
	}
	oddities, err := load.Ask(t, sim.Collect(t, file), view.State{}).Outliers()
	kit.Must(t, err)
	kit.Equal(t, "whether the oddest is an outlier", oddities[0].Outlier(), false)
}
