// Package sim makes up collections with known causes, for the tests of statistical methods.
package sim

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"flamebook/model"
	"flamebook/testdata/kit"
)

// Samples are the number of samples in each stack, whose names are joined by ";".
type Samples map[string]float64

// A Program is a made-up call tree: eight handlers of five leaves each, some far hotter than others.
type Program struct {
	*rand.Rand
	// Shares add up to 1.
	Shares Samples
}

// NewProgram returns the same call tree for every seed, with noise of its own.
func NewProgram(seed int) *Program {
	p := &Program{Rand: rand.New(rand.NewPCG(uint64(seed), 7)), Shares: Samples{}}
	var sum float64
	for i := range 40 {
		sum += 1 / float64(i+3)
	}
	for i := range 40 {
		p.Shares[fmt.Sprintf("main;handler%d;work%d;leaf%d", i%8, i, i)] = 1 / float64(i+3) / sum
	}
	return p
}

// Noise returns a factor near 1, whose logarithm has the given standard deviation.
func (p *Program) Noise(deviation float64) float64 { return math.Exp(deviation * p.NormFloat64()) }

// Vary returns rates of which each is off by noise of its own.
func (p *Program) Vary(rates Samples, deviation float64) Samples {
	return rates.Map(func(_ string, rate float64) float64 { return rate * p.Noise(deviation) })
}

// Sample draws whole numbers of samples at some rates.
func (p *Program) Sample(rates Samples) Samples {
	return rates.Map(func(_ string, rate float64) float64 {
		if rate <= 0 {
			return 0
		}
		return distuv.Poisson{Lambda: rate, Src: p}.Rand()
	})
}

// Run draws one run. Beside sampling error, its load differs by 10 % and each of its stacks by another 15 %.
func (p *Program) Run(rates Samples) Samples {
	return p.Sample(p.Vary(rates.Times(p.Noise(0.1)), 0.15))
}

// Map goes through the stacks in order, so that a seed always gives the same result.
func (s Samples) Map(change func(stack string, value float64) float64) Samples {
	changed := make(Samples, len(s))
	for _, stack := range slices.Sorted(maps.Keys(s)) {
		changed[stack] = change(stack, s[stack])
	}
	return changed
}

// Times multiplies every stack.
func (s Samples) Times(factor float64) Samples {
	return s.Map(func(_ string, value float64) float64 { return value * factor })
}

// With multiplies the stacks that pass through a function.
func (s Samples) With(function string, factor float64) Samples {
	return s.Map(func(stack string, value float64) float64 {
		if slices.Contains(strings.Split(stack, ";"), function) {
			return value * factor
		}
		return value
	})
}

// Plus adds up two sets of samples.
func (s Samples) Plus(other Samples) Samples {
	sum := maps.Clone(s)
	for stack, value := range other {
		sum[stack] += value
	}
	return sum
}

// A Profiler is a sort of profile with one measure.
type Profiler struct {
	Kind    string
	Measure model.Measure
	Traits  model.Traits
}

// HeapPeriod is what a sample of Heap and Allocs weighs.
const HeapPeriod = 512 << 10

// The profilers. Cycles gives each sample a weight of its own, between a half and one and a half periods.
var (
	CPU        = Profiler{"cpu", model.Measure{Name: "cpu", Unit: model.Nanoseconds}, model.Traits{Sampling: model.Periodic, Period: 1e7}}
	Cycles     = Profiler{"cpu", model.Measure{Name: "cycles", Unit: model.Count}, model.Traits{Sampling: model.EachRecord, Period: 1e6}}
	Heap       = Profiler{"heap", model.Measure{Name: "inuse_space", Unit: model.Bytes}, model.Traits{Nature: model.Level, Sampling: model.Periodic, Period: HeapPeriod}}
	Allocs     = Profiler{"heap", model.Measure{Name: "alloc_space", Unit: model.Bytes}, model.Traits{Nature: model.RunningTotal, Sampling: model.Periodic, Period: HeapPeriod}}
	Goroutines = Profiler{"goroutine", model.Measure{Name: "goroutine", Unit: model.Count}, model.Traits{Nature: model.Level, Sampling: model.Exact, Period: 1}}
)

// A File is one run.
type File struct {
	Path string
	Profiler
	// Time and Duration may be zero.
	Time     time.Time
	Duration time.Duration
	// Asked says that the duration was chosen.
	Asked bool
	// A file has either Samples, or Threads by name.
	Samples Samples
	Threads map[string]Samples
}

// Start is a time for series to begin at.
var Start = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// Collect makes a collection without any importer.
func Collect(t kit.Failer, files ...File) *model.Collection {
	t.Helper()
	collector, b := model.NewCollector(), model.NewBuilder(1<<20, 1<<24)
	source, random := collector.AddSource(model.Source{Name: "made-up"}), rand.New(rand.NewPCG(1, 1))
	for _, file := range files {
		b.Reset()
		if file.Threads == nil {
			file.record(b, "", file.Samples, random)
		}
		for _, name := range slices.Sorted(maps.Keys(file.Threads)) {
			file.record(b, name, file.Threads[name], random)
		}
		kit.Must(t, b.Finish())
		collector.Commit(model.Member{Source: source, Key: file.Path, Path: file.Path, Format: "pprof"}, b)
	}
	return collector.Snapshot()
}

func (f File) record(b *model.Builder, thread string, samples Samples, random *rand.Rand) {
	draft := b.Entry(thread)
	draft.Kind, draft.AskedDuration = f.Kind, f.Asked
	draft.Describe(f.Measure.Name, f.Traits)
	draft.Set(model.ThreadColumn, model.TextValue(strings.TrimRight(thread, " 0123456789")))
	draft.Set(model.TimeColumn, model.TimeValue(f.Time))
	if f.Duration > 0 {
		draft.Set(model.DurationColumn, model.NumberValue(model.Whole(f.Duration.Nanoseconds()), model.Nanoseconds))
	}
	track := draft.Track(f.Measure)
	for _, names := range slices.Sorted(maps.Keys(samples)) {
		stack := kit.Push(b, names)
		if f.Traits.Sampling != model.EachRecord {
			track.Add(stack, int64(math.Round(samples[names]*f.Traits.Period)))
			continue
		}
		for range int(samples[names]) {
			track.Add(stack, int64((0.5+random.Float64())*f.Traits.Period))
		}
	}
}

// Rate logs in how many of 100 seeded runs something held, and fails below the given number.
func Rate(t *testing.T, what string, least int, holds func(p *Program) bool) {
	t.Helper()
	const runs = 100
	count := 0
	for seed := range runs {
		if holds(NewProgram(seed)) {
			count++
		}
	}
	t.Logf("%s: %d of %d runs", what, count, runs)
	if count < least {
		t.Errorf("%s: that is below %d", what, least)
	}
}
