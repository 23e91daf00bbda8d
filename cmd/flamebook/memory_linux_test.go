package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

// capped runs the program in a folder, under one of prlimit's caps.
func capped(t *testing.T, program, limit, folder string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	child := exec.Command(kit.Program(t, "prlimit"), append([]string{limit, program}, args...)...)
	child.Dir, child.Stdout, child.Stderr = folder, &stdout, &stderr
	_ = child.Run() // the status says it
	if strings.Contains(stderr.String(), "goroutine ") {
		t.Fatalf("%v died:\n%.1000s", args, stderr.String())
	}
	return outcome{child.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func TestTheMemoryLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills the memory several times")
	}
	home := t.TempDir()
	program := filepath.Join(home, "flamebook")
	kit.Run(t, ".", "go", "build", "-o", program, ".")
	const twoGiB, refusal = "--data=2147483648", "; raise the limit with --max-memory"
	good := []byte("main;work 7\n")

	t.Run("equal samples are added up", func(t *testing.T) {
		for i := range 4 {
			kit.WriteFile(t, home, fmt.Sprint("equal/", i), large.EqualSamples(60))
		}
		kit.WriteFile(t, home, "equal/lines", large.EqualLines(6))
		got := capped(t, program, twoGiB, home, "top", "equal", "--format", "csv", "--max-memory", "48MiB")
		kit.Equal(t, "remarks", got.stderr, "")
		if !strings.Contains(got.stdout, "spin,,246000000,246000000") {
			t.Errorf("got\n%s", got.stdout)
		}
	})

	for name, data := range map[string][]byte{
		"deep stacks": large.DeepStacks(590), "cpuprofile": large.EndlessCPUProfile(200), "strings": large.EmptyStrings(25),
	} {
		t.Run(name+" cost no other member", func(t *testing.T) {
			folder := t.TempDir()
			for file, content := range map[string][]byte{"1": good, "2": data, "3": good, "4": data, "5": good} {
				kit.WriteFile(t, folder, "in/"+file, content)
			}
			kit.Run(t, folder, "tar", "--sort=name", "-cf", "in.tar", "-C", "in", ".")
			got := capped(t, program, twoGiB, folder, "top", "in.tar", "--format", "csv")
			skipped := strings.Split(strings.TrimSpace(got.stderr), "\n")
			kit.Equal(t, "refusals in "+got.stderr, len(skipped), 2)
			for i, line := range skipped {
				if !strings.HasPrefix(line, fmt.Sprintf("flamebook: skipped in.tar/%d: ", 2+2*i)) || !strings.HasSuffix(line, refusal) {
					t.Errorf("got %q", line)
				}
			}
			if got.status != exitDone || !strings.Contains(got.stdout, "work,,21,21") {
				t.Errorf("status %d:\n%s", got.status, got.stdout)
			}
		})
	}

	t.Run("members that do not fit beside the others are refused", func(t *testing.T) {
		for i := range 3 {
			kit.WriteFile(t, home, fmt.Sprint("full/", i), large.DeepStacks(10))
		}
		got := capped(t, program, twoGiB, home, "top", "full", "--format", "csv", "--max-memory", "100MiB")
		kit.Equal(t, "refusals in "+got.stderr, strings.Count(got.stderr, refusal), 2)
		if !strings.Contains(got.stdout, "b,,10,10") {
			t.Errorf("got\n%s", got.stdout)
		}
	})

	t.Run("a cap on the address space is heeded", func(t *testing.T) {
		kit.WriteFile(t, home, "deepest", large.DeepStacks(590))
		if got := capped(t, program, "--as=4000000000", home, "top", "deepest"); !strings.Contains(got.stderr, refusal) {
			t.Errorf("got %q", got.stderr)
		}
	})

	t.Run("an export is refused", func(t *testing.T) {
		kit.WriteFile(t, home, "export/deep", large.DeepStacks(60))
		got := capped(t, program, twoGiB, home, "export", "export/deep", "-o", "export/page.html", "--max-memory", "400MiB")
		kit.Equal(t, "outcome", []string{fmt.Sprint(got.status), got.stderr},
			[]string{"1", "flamebook: the export needs more than the memory limit of 400 MiB" + refusal + "\n"})
		files, err := filepath.Glob(filepath.Join(home, "export", "*"))
		kit.Must(t, err)
		kit.Equal(t, "files", len(files), 1)
	})
}
