package gecko

import (
	"math"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

var perCPUThread = lazy.Regexp(`^CPU( \d+)?$`)

// isPerCPU tells the threads that samply's --per-cpu-threads makes up: one for each processor and
// one for all, with copies of the real threads' samples.
func (t *profiledThread) isPerCPU() bool {
	pid, _, _ := strings.Cut(t.id.PID, ".")
	return t.id.Process == "CPU" && pid == "0" && perCPUThread().MatchString(t.id.Thread)
}

// dropPerCPU leaves those threads out, unless the file has no others.
func (p *process) dropPerCPU(b *model.Builder) {
	threads := slices.DeleteFunc(slices.Clone(p.threads), (*profiledThread).isPerCPU)
	if len(threads) < len(p.threads) && slices.ContainsFunc(threads, (*profiledThread).hasSamples) {
		p.threads = threads
		b.Warnf("the rows for each CPU are left out, because they repeat the threads' samples")
	}
}

// countsFirstDelta reports whether a thread's first value of CPU use, in milliseconds, is part of
// the recording. In Firefox it covers the time before. In samply it does so only where that
// attached to a running thread on macOS, and is then more than the thread had time for.
func (m meta) countsFirstDelta(used, sinceRegistered float64) bool {
	return m.bySamply && (used <= 2*m.interval || used <= sinceRegistered+2*m.interval)
}

// eventPeriod returns the milliseconds between the samples of a busy thread if the file's CPU use
// is no time, and otherwise 0. On Linux samply takes the period of any perf event for nanoseconds,
// so that 3.5 million cycles in a millisecond become 3.5 ms. No thread is that busy.
func (p *process) eventPeriod() float64 {
	m := p.meta
	if !m.bySamply || strings.HasPrefix(m.system, "macOS") || strings.HasPrefix(m.system, "Windows") {
		return 0
	}
	const jitter = 1.25
	isNear := func(value, wanted float64) bool { return math.Abs(value-wanted) <= wanted/20 }
	var all, impossible float64
	var gaps []float64
	for _, t := range p.threads {
		for row := 1; row < t.samples.rows; row++ {
			used, gap := t.samples.columns["threadCPUDelta"].at(row)*cpuUnits[m.cpuUnit].factor/millisecond, t.samples.gapBefore(row)
			if used > 0 {
				all += used
			}
			// A clock's period is the interval, however early its sample comes.
			if gap > 0 && used > jitter*gap && !isNear(used, m.interval) {
				impossible, gaps = impossible+used, append(gaps, gap)
			}
		}
	}
	if impossible <= all/4 {
		return 0
	}
	slices.Sort(gaps)
	if median := gaps[len(gaps)/2]; !isNear(median, m.interval) {
		return median // the event had a fixed period, and the interval is made up
	}
	return m.interval
}

// gapBefore returns the milliseconds since the row before.
func (t table) gapBefore(row int) float64 {
	if times := t.columns["time"]; times != nil {
		return times.at(row) - times.at(row-1)
	}
	return t.columns["timeDeltas"].at(row)
}
