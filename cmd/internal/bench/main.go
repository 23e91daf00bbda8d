// Bench measures Flamebook beside its peers and floors in one run, and prints the table
// of docs/performance.md. It is run from the root of the checkout, on Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// bench holds what the parts share. Workloads are kept in its folder from run to run.
type bench struct {
	folder string
	missed int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == launchFlag {
		launch(os.Args[2:])
		return
	}
	folder := flag.String("folder", "build/bench", "where workloads and programs are kept")
	only := flag.String("run", "", "run only the parts that match: processes, window, queries, findings, grid, recordings, time, heap, leak, tally, symbols, formats, extremes")
	flag.Parse()
	b := &bench{folder: must(filepath.Abs(*folder))}
	check(os.MkdirAll(b.folder, 0o755))
	b.build("flamebook", "./cmd/flamebook")
	fmt.Println("| Work | Measured | Target | |\n|---|---|---|---|")
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"processes", b.processes}, {"window", b.window}, {"queries", b.queries}, {"findings", b.findings}, {"grid", b.grid},
		{"recordings", b.recordings}, {"time", b.time}, {"heap", b.heap}, {"leak", b.leak}, {"tally", b.tally}, {"symbols", b.symbols},
		{"formats", b.formats}, {"extremes", b.extremes},
	} {
		if regexp.MustCompile(*only).MatchString(part.name) {
			part.run()
		}
	}
	fmt.Printf("\n%d targets missed.\n", b.missed)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// fatal stands in for a test, so that the tests' helpers can be used here.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

func output(program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	return string(must(command.Output()))
}

func (b *bench) build(name, from string) string {
	output("go", "build", "-o", b.path(name), from)
	return b.path(name)
}

func (b *bench) buildStatic() string {
	output("env", "CGO_ENABLED=0", "go", "build", "-o", b.path("flamebook-static"), "./cmd/flamebook")
	return b.path("flamebook-static")
}

// workload returns a file or folder, which it makes if an earlier run has not.
func (b *bench) workload(name string, write func(path string) error) string {
	path := b.path(name)
	if _, err := os.Stat(path); err != nil {
		unfinished := b.path("unfinished-" + name)
		check(os.RemoveAll(unfinished))
		check(write(unfinished))
		check(os.Rename(unfinished, path))
	}
	return path
}

// row prints one line of the table. One without a target is only for reference.
func (b *bench) row(work, measured, target string, met bool) {
	verdict := ""
	switch {
	case target == "":
	case met:
		verdict = "met"
	default:
		verdict = "**missed**"
		b.missed++
	}
	fmt.Println("|", strings.Join([]string{work, measured, target, verdict}, " | "), "|")
}

func (b *bench) faster(work string, seconds, peerSeconds, wanted float64) {
	ratio := peerSeconds / seconds
	b.row(work, duration(seconds)+", "+rounded(ratio)+"× as fast", fmt.Sprintf("%g× or more", wanted), ratio >= wanted)
}

func (b *bench) within(work, figure string, ratio, allowed float64) {
	b.row(work, figure+", "+rounded(ratio)+"×", fmt.Sprintf("%.3g× or less", allowed), ratio <= allowed)
}

func (b *bench) atMost(work string, bytes, allowed float64) {
	b.row(work, size(bytes), size(allowed)+" or less", bytes <= allowed)
}

// rounded keeps two digits, since runs differ in the third.
func rounded(value float64) string {
	return strconv.FormatFloat(must(strconv.ParseFloat(fmt.Sprintf("%.2g", value), 64)), 'f', -1, 64)
}

func duration(seconds float64) string {
	if seconds < 1 {
		return rounded(1000*seconds) + " ms"
	}
	return rounded(seconds) + " s"
}

func size(bytes float64) string { return fmt.Sprintf("%.0f MiB", bytes/mebibyte) }
