package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"flamebook/model"
	"flamebook/model/view"
	"flamebook/testdata/large"
	"flamebook/testdata/load"
)

// extremes measures inputs that are very large in one respect.
func (b *bench) extremes() {
	b.peakAgainstSize("trace JSON with `args`", b.recordingFile(recording{name: "trace", write: large.Trace}, 430), 0.333)
	b.peakAgainstSize("cpuprofile", b.recordingFile(recording{name: "cpuprofile", write: large.CPUProfile}, 200), 1)
	b.bottomUpOfDifferentPrograms()
	b.longNames()
	b.interruptions()
}

func (b *bench) peakAgainstSize(format, path string, allowed float64) {
	bytes, peak := float64(must(os.Stat(path)).Size()), costs(1, b.top(path))[0].memory
	b.within(fmt.Sprintf("peak memory of `top` on a %s of %s, against its size", format, size(bytes)), size(peak), peak/bytes, allowed)
}

func (b *bench) bottomUpOfDifferentPrograms() {
	different := b.differentPrograms()
	var c *model.Collection
	opening := seconds(func() { c = load.Paths(fatal{}, different) })
	v := newViewer(c)
	turning := medians(5, func(int) { v.show(view.State{}) }, func(int) { v.show(view.State{}.SetView(view.BottomUp)) })[1]
	b.within("bottom up on 10,000 different programs, against opening them", duration(turning), turning/opening, 0.1)
}

func (b *bench) longNames() {
	picture := func(bytes int) func(int) {
		path := b.workload(fmt.Sprintf("names-%d.folded", bytes), func(path string) error {
			var folded strings.Builder
			for i, part := range []string{"a", "word.", "space::", "list<int>::", "ünï.", "مرحبا."} {
				fmt.Fprintf(&folded, "main;f%d%send 1\n", i, strings.Repeat(part, bytes/len(part)))
			}
			return os.WriteFile(path, []byte(folded.String()), 0o644)
		})
		return func(int) {
			for _, format := range []string{"svg", "png"} {
				output(b.path("flamebook"), "export", path, "--to", format, "-o", os.DevNull)
			}
		}
	}
	times := medians(3, picture(1e6), picture(1e5))
	b.within("SVG and PNG of functions with names of 1 MB, against names of 100 kB", duration(times[0]), times[0]/times[1], 12)
}

// interruptions sends each signal when the profiles are read, and the command's own work has begun.
func (b *bench) interruptions() {
	archive, slowest := b.fleet(10_000), 0.0
	reading := costs(1, b.top(archive))[0].seconds
	for _, args := range [][]string{{"outliers"}, {"findings"}, {"diff", "--base", "dir1=v1"}, {"export", "--each", "-o", b.path("interrupted.zip")}} {
		command := exec.Command(b.path("flamebook"), append(args, archive)...)
		check(command.Start())
		time.Sleep(time.Duration(1.1 * reading * float64(time.Second)))
		check(command.Process.Signal(os.Interrupt))
		slowest = max(slowest, seconds(func() { _ = command.Wait() })) // it fails, as it should
	}
	b.row("the longest that `outliers`, `findings`, `diff` or `export` on 10,000 profiles goes on after an interrupt", duration(slowest), "500 ms or less", slowest <= 0.5)
}
