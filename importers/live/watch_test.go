package live

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// following is a watch whose looks the test makes.
type following struct {
	watcher
	*model.Collection
	t *testing.T
}

func follow(t *testing.T, folder string) *following {
	loader := importers.NewLoader(importers.DefaultOptions())
	return &following{watcher{loader: loader, folder: folder}, loader.Open(t.Context(), folder), t}
}

func (f *following) after(looks int, want string) {
	f.t.Helper()
	for range looks {
		if files := f.look(f.t.Context()); len(files) > 0 {
			f.Collection = f.loader.Update(f.t.Context(), f.folder, files)
		}
	}
	kit.Equal(f.t, "state", fmt.Sprintf("%d rows, %d skipped", len(f.Entries), len(f.Skipped)), want)
}

func (f *following) isAsReopened() {
	f.t.Helper()
	kit.Equal(f.t, "the collection", dump(f.t, f.Collection), dump(f.t, load.Paths(f.t, f.folder)))
}

func TestWatchWaitsForAFile(t *testing.T) {
	folder := t.TempDir()
	kit.WriteFile(t, folder, "a.folded", []byte("main;a 1\n"))
	f, text := follow(t, folder), ""
	for range 2 * settledPolls {
		text += "main;b 1\n"
		kit.WriteFile(t, folder, "new/b.folded", []byte(text))
		f.after(settledPolls-1, "1 rows, 0 skipped")
	}
	f.after(1, "2 rows, 0 skipped")

	temporary := kit.WriteFile(t, folder, "c.folded.tmp", []byte("main;c 1\n"))
	kit.WriteFile(t, folder, "c.folded", nil)
	f.after(2*settledPolls, "2 rows, 0 skipped")
	kit.Must(t, os.Rename(temporary, filepath.Join(folder, "c.folded")))
	f.after(settledPolls, "3 rows, 0 skipped")
	f.isAsReopened()
}

func TestWatchWaitsForAPausedWriter(t *testing.T) {
	if runtime.GOOS != "linux" {
		kit.Unavailable(t, "only Linux tells that a file is open for writing")
	}
	f := follow(t, t.TempDir())
	file, err := os.Create(filepath.Join(f.folder, "a.folded"))
	kit.Must(t, err)
	fmt.Fprintln(file, "main;a 1")
	f.after(2*settledPolls, "0 rows, 0 skipped")
	kit.Must(t, file.Close())
	f.after(1, "1 rows, 0 skipped")
}

func TestWatchReplacesWhatWasReadTooEarly(t *testing.T) {
	folder, profile := t.TempDir(), kit.ReadFile(t, reportFile(t, "pprof-cpu.pb.gz"))
	kit.WriteFile(t, folder, "a.folded", []byte("main;a 1\n"))
	kit.WriteFile(t, folder, "b.pb.gz", profile[:30])
	f := follow(t, folder)
	before := f.Collection
	kit.WriteFile(t, folder, "a.folded", []byte("main;a 1\nmain;b 2\n"))
	kit.WriteFile(t, folder, "b.pb.gz", profile)
	f.after(settledPolls, "2 rows, 0 skipped")
	f.isAsReopened()
	kit.Equal(t, "the earlier snapshot", []float64{kit.Total(kit.Lens(t, before, "samples"), before.Entries...), float64(len(before.Skipped))}, []float64{1, 1})
}

func reportFile(t *testing.T, name string) string {
	found, err := filepath.Glob(kit.Fixture("store/v1/pprof-cpu/*/*/" + name))
	kit.Must(t, err)
	return found[0]
}

func TestWatchTakesAReportOnceComplete(t *testing.T) {
	const data, meta = "pprof-cpu.pb.gz", "meta.json"
	type write struct {
		name string
		cut  bool
	}
	for how, writes := range map[string][]write{
		"in order":          {{data, false}, {meta, false}},
		"meta.json in two":  {{data, false}, {meta, true}, {meta, false}},
		"copied in reverse": {{meta, false}, {data, true}, {data, false}},
	} {
		t.Run(how, func(t *testing.T) {
			folder := t.TempDir()
			report := filepath.Join(folder, "pprof-cpu", "2026-03-01", "20260301T090000Z-0000abcd")
			kit.Must(t, os.MkdirAll(report, 0o755))
			f := follow(t, folder)
			for _, w := range writes {
				f.after(settledPolls, "0 rows, 1 skipped")
				content := kit.ReadFile(t, reportFile(t, w.name))
				if w.cut {
					content = content[:30]
				}
				kit.WriteFile(t, report, w.name, content)
			}
			f.after(settledPolls, "1 rows, 0 skipped")
			f.isAsReopened()
		})
	}
}
