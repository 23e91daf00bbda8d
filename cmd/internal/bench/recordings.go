package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/model"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/large"
	"flamebook/testdata/load"
)

func scanLines(r io.Reader) {
	lines := bufio.NewScanner(r)
	for lines.Buffer(make([]byte, 256<<10), 1<<30); lines.Scan(); {
		continue
	}
	check(lines.Err())
}

func scanTokens(r io.Reader) {
	tokens := jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var err error
	for err == nil {
		_, err = tokens.ReadToken()
	}
	if !errors.Is(err, io.EOF) {
		check(err)
	}
}

type recording struct {
	name, floor string
	write       func(io.Writer, int64) (int, error)
	scan        func(io.Reader)
	allowed     float64
}

func (b *bench) recordings() {
	b.recording(recording{"perf text", "lines", large.PerfText, scanLines, 10})
	b.recording(recording{"cpuprofile", "tokens", large.CPUProfile, scanTokens, 3})
	b.recording(recording{"Gecko JSON", "tokens", large.Gecko, scanTokens, 3})
}

func (b *bench) recordingFile(r recording, mebibytes int64) string {
	return b.workload(fmt.Sprintf("%s %d", r.name, mebibytes), func(path string) error {
		file := must(os.Create(path))
		buffered := bufio.NewWriter(file)
		_, err := r.write(buffered, mebibytes*mebibyte)
		return cmp.Or(err, buffered.Flush(), file.Close())
	})
}

func (b *bench) recording(r recording) {
	path, tenth := b.recordingFile(r, 100), b.recordingFile(r, 10)
	times := medians(7, func(int) {
		file := must(os.Open(path))
		defer file.Close()
		r.scan(file)
	}, func(int) { load.Paths(fatal{}, path) }, func(int) { load.Paths(fatal{}, tenth) })
	floor, opening := times[0], times[1]
	b.within(fmt.Sprintf("opening 100 MiB of %s, against scanning its %s", r.name, r.floor), duration(opening), opening/floor, r.allowed)
	b.within("opening 100 MiB of "+r.name+", against 10 MiB", duration(opening), opening/times[2], 12)

	moving := moveWindow(load.Paths(fatal{}, path))
	b.row("moving a time window over a tenth of 100 MiB of "+r.name, fmt.Sprintf("%s, %.1f %% of opening", duration(moving), 100*moving/opening), "under 2 %", moving < 0.02*opening)

	c := load.Paths(fatal{}, path) // anew, since a query leaves an index that holds on to the entries
	samples, tables := kit.Total(kit.Lens(fatal{}, c, "samples"), c.Entries...), *c
	tables.Entries = nil
	whole := liveHeap()
	runtime.KeepAlive(c)
	each := (whole - liveHeap()) / samples
	runtime.KeepAlive(&tables)
	b.row("memory for each sample of "+r.name+", beyond the stack tables", fmt.Sprintf("%.0f B", each), "32 B or less", each > 1 && each <= 32)
}

func moveWindow(c *model.Collection) float64 {
	const rounds = 45
	v := newViewer(c)
	return median(rounds, func(round int) {
		tenth := v.Tracks.Axis.Length / 10
		from := 9 * tenth * int64(round) / rounds
		v.show(v.Tracks.Select(v.State, view.Range{From: from, Until: from + tenth}))
	})
}
