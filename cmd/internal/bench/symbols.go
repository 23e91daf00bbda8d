package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// recordedProgram is the static Flamebook, which is large and has DWARF and frame pointers throughout.
// The folder keeps the build that ran.
func (b *bench) recordedProgram() (program, recording string) {
	folder := b.workload("perf-static-40", func(path string) error {
		kit.WriteFile(fatal{}, path, "program", must(os.ReadFile(b.buildStatic())))
		check(os.Chmod(filepath.Join(path, "program"), 0o755))
		record := exec.Command("perf", "record", "-q", "-N", "-g", "-e", "cpu-clock:u", "-F", "20000", "--max-size", "40M", "-o", "perf.data", "--",
			"sh", "-c", `while ./program diff --base dir1=v1 "$0" >/dev/null 2>&1; do :; done`, b.fleet(1000))
		record.Dir, record.Stderr = path, os.Stderr
		_ = record.Run() // perf ends the loop with a signal, and then itself
		if info, err := os.Stat(filepath.Join(path, "perf.data")); err != nil || info.Size() < 40e6 {
			return fmt.Errorf("perf did not record 40 MB in %s", path)
		}
		// The recording names the folder as it is called now, so both readers go by build id.
		output("perf", "--buildid-dir", filepath.Join(path, ".debug"), "buildid-cache", "--add", filepath.Join(path, "program"))
		return nil
	})
	return filepath.Join(folder, "program"), filepath.Join(folder, "perf.data")
}

func bytesRead() float64 {
	counts := must(os.ReadFile("/proc/self/io"))
	return must(strconv.ParseFloat(string(regexp.MustCompile(`rchar: (\d+)`).FindSubmatch(counts)[1]), 64))
}

func (b *bench) symbols() {
	program, recording := b.recordedProgram()
	c := load.Paths(fatal{}, recording)
	withLines := 0
	for id := range c.Sizes().Frames {
		if c.Frame(model.FrameID(id)).Line > 0 {
			withLines++
		}
	}
	report := []string{"perf", "--buildid-dir", filepath.Join(filepath.Dir(program), ".debug"), "report", "-i", recording, "--children", "--stdio", "--no-inline", "-g", "none"}
	all := costs(5, report, b.top(recording), b.top(recording, "--inline"))
	b.row("`perf report --children` on a `perf.data` of "+size(float64(must(os.Stat(recording)).Size()))+", without lines", all[0].String(), "", true)
	b.faster("`top` on that `perf.data`, with lines, against `perf report`", all[1].seconds, all[0].seconds, 1)
	b.faster("`top --inline` on that `perf.data`, against `perf report`", all[2].seconds, all[0].seconds, 1)
	share := float64(withLines) / float64(c.Sizes().Frames)
	b.row("the frames of that `perf.data` that get a line", fmt.Sprintf("%.0f %%", 100*share), "90 % or more", share >= 0.9)

	code := kit.CodeOf(fatal{}, program)
	offsets := code.Offsets(code.Size / 20_000)
	read := func(profiles int) float64 {
		folder, own := must(os.MkdirTemp("", "bench")), 0
		defer os.RemoveAll(folder)
		for i := range profiles {
			profile := kit.Unsymbolized(fatal{}, program, code.BuildID, offsets[19*i:][:300])
			own += len(profile)
			kit.WriteFile(fatal{}, folder, strconv.Itoa(i), profile)
		}
		before := bytesRead()
		elapsed := seconds(func() { c = load.Paths(fatal{}, folder) })
		if len(c.Entries) != profiles {
			log.Fatalf("%d of %d profiles were read", len(c.Entries), profiles)
		}
		b.row("naming 300 addresses each in "+query.Counted(profiles, "profile", "profiles"), duration(elapsed), "", true)
		return bytesRead() - before - float64(own)
	}
	one, thousand := read(1), read(1000)
	b.within("what 1,000 profiles read of their binary, against one", size(thousand), thousand/one, 1.1)
}
