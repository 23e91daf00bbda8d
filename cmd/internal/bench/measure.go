package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"flamebook/model/compare"
)

const mebibyte = 1 << 20

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// median times some work, which is told the number of its round.
func median(rounds int, work func(round int)) float64 {
	return medians(rounds, work)[0]
}

// medians times several functions in turns, so that a slow moment of the machine affects all alike.
func medians(rounds int, works ...func(round int)) []float64 {
	times := make([][]float64, len(works))
	runtime.GC()
	for round := range rounds {
		for i, work := range works {
			times[i] = append(times[i], seconds(func() { work(round) }))
		}
	}
	middles := make([]float64, len(works))
	for i := range works {
		middles[i] = compare.Median(times[i])
	}
	return middles
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// cost is the wall time and peak resident memory of a process.
type cost struct{ seconds, memory float64 }

func (c cost) String() string { return duration(c.seconds) + ", " + size(c.memory) }

// launchFlag makes the program a small parent for one command. Linux counts a parent's
// memory into its child's peak, and ours may be large.
const launchFlag = "-launch"

func launch(command []string) {
	child := exec.Command(command[0], command[1:]...)
	elapsed := seconds(func() { check(child.Run()) })
	fmt.Println(elapsed, peakMemory(child.ProcessState))
}

// costs runs some commands in turns, and returns the medians of each.
func costs(rounds int, commands ...[]string) []cost {
	times, peaks := make([][]float64, len(commands)), make([][]float64, len(commands))
	for range rounds {
		for i, command := range commands {
			var c cost
			must(fmt.Sscan(output(must(os.Executable()), append([]string{launchFlag}, command...)...), &c.seconds, &c.memory))
			times[i], peaks[i] = append(times[i], c.seconds), append(peaks[i], c.memory)
		}
	}
	middles := make([]cost, len(commands))
	for i := range commands {
		middles[i] = cost{compare.Median(times[i]), compare.Median(peaks[i])}
	}
	return middles
}
