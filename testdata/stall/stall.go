// Package stall records a program in which one thread stalls three others four times.
package stall

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

// Flush has the program's own times of one stall, on the clock of the recording.
type Flush struct{ Resting, Rested, Began, Ended int64 }

// Record runs the program under perf record with some more options, and returns the path of
// perf.data. The program lies beside it, as "stall".
func Record(t *testing.T, options ...string) (path string, flushes []Flush) {
	t.Helper()
	perf, folder := kit.Perf(t), t.TempDir()
	program, path := filepath.Join(folder, "stall"), filepath.Join(folder, "perf.data")
	compile := exec.Command(kit.Program(t, "gcc"), "-O0", "-fno-omit-frame-pointer", "-pthread", "-o", program, kit.Fixture("perf/stall.c"))
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	record := func(command string) *exec.Cmd {
		return exec.Command(perf, slices.Concat([]string{"record", "--no-buildid-cache", "-k", "monotonic", "-g", "-o", path}, options, []string{command})...)
	}
	if out, err := record("true").CombinedOutput(); err != nil {
		kit.Unavailable(t, fmt.Sprintf("perf may not record %v here: %s", options, out))
	}
	out, err := record(program).Output()
	kit.Must(t, err)
	for line := range strings.Lines(string(out)) {
		var f Flush
		_, err := fmt.Sscan(line, &f.Resting, &f.Rested, &f.Began, &f.Ended)
		kit.Must(t, err)
		flushes = append(flushes, f)
	}
	kit.Equal(t, "flushes", len(flushes), 4)
	return path, flushes
}
