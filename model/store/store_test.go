package store_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/internal/atomicfile"
	"flamebook/model/store"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func open(paths ...string) *model.Collection {
	return importers.NewLoader(importers.DefaultOptions()).Open(context.Background(), paths...)
}

func newReport(t *testing.T) *store.Report {
	var data bytes.Buffer
	c := kit.Collect(t, kit.Profile{Path: "a", Folded: "main;a 5\nmain;b 2"})
	_, err := export.Write(t.Context(), &data, c, view.State{}, export.Options{Format: export.Named("pprof")})
	kit.Must(t, err)
	return store.NewReport("cpu", data.Bytes())
}

// Stores that were written as version 1 must always open as they did.
func TestVersion1(t *testing.T) {
	kit.Golden(t, "store/v1.golden", kit.Dump(t, load.Paths(t, kit.Fixture("store/v1"))))
}

// What is on disk between two steps is what a crash there would leave.
func TestInterruptedWriter(t *testing.T) {
	folder, looks := t.TempDir(), 0
	following := importers.NewLoader(importers.DefaultOptions())
	look := func() {
		looks++
		for _, c := range []*model.Collection{open(folder), following.Open(t.Context(), folder)} {
			if len(c.Entries) > 0 || len(c.Skipped) != 1 || !strings.Contains(c.Skipped[0].Reason, "incomplete") {
				t.Fatalf("look %d found %d entries, and skipped %v", looks, len(c.Entries), c.Skipped)
			}
		}
	}
	kit.Must(t, store.SaveWith(newReport(t), folder, func(path string, fill func(io.Writer) error) error {
		var content bytes.Buffer
		kit.Must(t, fill(&content))
		look()
		return atomicfile.Write(path, func(w io.Writer) error {
			for _, length := range []int{0, content.Len() / 2, content.Len()} {
				_, err := w.Write(content.Next(length))
				kit.Must(t, errors.Join(err, w.(interface{ Flush() error }).Flush()))
				look()
			}
			return nil
		})
	}))
	kit.Equal(t, "looks", looks, 8)
	for _, c := range []*model.Collection{load.Paths(t, folder), following.Open(t.Context(), folder)} {
		kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 7)
		kit.Equal(t, "problems", len(c.Skipped)+len(c.Warnings), 0)
	}
}

// Other writers, and copying, do not put meta.json in place all at once.
func TestEveryCutOfAReport(t *testing.T) {
	folder, report := t.TempDir(), newReport(t)
	kit.Must(t, report.Save(folder))
	for _, name := range []string{store.MetaName, report.Files[0].Name} {
		path := filepath.Join(folder, report.Folder(), name)
		whole := kit.ReadFile(t, path)
		for length := range len(bytes.TrimSuffix(whole, []byte("\n"))) {
			kit.Must(t, os.WriteFile(path, whole[:length], 0o644))
			if c := open(folder); len(c.Entries) > 0 && !c.Entries[0].Partial || len(c.Entries)+len(c.Skipped) != 1 {
				t.Fatalf("%s cut to %d bytes gave %d entries, and skipped %v", name, length, len(c.Entries), c.Skipped)
			}
		}
		kit.Must(t, os.WriteFile(path, whole, 0o644))
	}
}

func TestFailedWriteLeavesNoReport(t *testing.T) {
	folder, full := t.TempDir(), errors.New("no space left")
	err := store.SaveWith(newReport(t), folder, func(path string, fill func(io.Writer) error) error {
		if filepath.Base(path) == store.MetaName {
			return full
		}
		return atomicfile.Write(path, fill)
	})
	c := open(folder)
	kit.Equal(t, "failed", errors.Is(err, full), true)
	kit.Equal(t, "left behind", len(c.Entries)+len(c.Skipped), 0)
}

// facts is what saving must keep of each entry.
func facts(t *testing.T, c *model.Collection) map[string]map[string]float64 {
	all := map[string]map[string]float64{}
	for _, e := range c.Entries {
		name := strings.Join([]string{e.Label, e.Value("id").String(), e.Value("priority").String(), e.Value("time").String(), c.Measures[e.Default].Name}, " ")
		for _, id := range e.Measures() {
			all[name+" "+c.Measures[id].Name+" "+c.Measures[id].Unit] = kit.Stacks(t, model.Lens{Collection: c, Measure: id}, e)
		}
	}
	return all
}

func save(t *testing.T, folder string, c *model.Collection, state view.State) int {
	saved, refused, err := export.Store(t.Context(), folder, c, state)
	kit.Must(t, err)
	kit.Equal(t, "refused", refused, nil)
	return saved
}

func TestSavingKeepsEntries(t *testing.T) {
	for name, c := range map[string]*model.Collection{
		"demo":    load.Shop(t),
		"reports": load.Paths(t, kit.Fixture("store/v1"), kit.Fixture("gt/processes.json"), kit.Fixture("gt/tally.txt"), kit.Fixture("gt/space-tally.ston")),
	} {
		first, second := t.TempDir(), t.TempDir()
		kit.Equal(t, name+" saved", save(t, first, c, view.State{}), len(c.Entries))
		save(t, first, c, view.State{})
		reopened := load.Paths(t, first)
		kit.Equal(t, name+" saved twice", len(reopened.Entries), len(c.Entries))
		kit.Equal(t, name, facts(t, reopened), facts(t, c))

		save(t, second, reopened, view.State{})
		kit.Equal(t, name+" saved again", facts(t, load.Paths(t, second)), facts(t, c))
		kit.Equal(t, name+" in both stores", len(load.Paths(t, first, second).Entries), len(c.Entries))
	}
}

func TestSavingKeepsTheUID(t *testing.T) {
	folder, originals := t.TempDir(), []string{kit.Fixture("store/v1"), kit.Fixture("gt/processes.json")}
	c := load.Paths(t, originals...)
	save(t, folder, c, view.State{})
	count := func(c *model.Collection) map[string]int {
		uids := map[string]int{}
		for _, e := range c.Entries {
			uids[e.Value(store.UIDColumn).String()+" "+e.Value(store.MachineColumn).String()]++
		}
		return uids
	}
	kit.Equal(t, "alone", count(load.Paths(t, folder)), count(c))
	kit.Equal(t, "with the originals", count(load.Paths(t, append(originals, folder)...)), count(c))
}

func TestSavingTakesTheWorkingSetWhole(t *testing.T) {
	folder := t.TempDir()
	c := kit.Collect(t, kit.Profile{Path: "a", Folded: "main;x 5\nmain;y 2"}, kit.Profile{Path: "b", Folded: "main 1"}, kit.Profile{Path: "c", Folded: "main 0.5"})
	var state view.State
	state.Where = "file!=b"
	saved, refused, err := export.Store(t.Context(), folder, c, state.TypeFilters("HS: x"))
	kit.Must(t, err)
	kit.Equal(t, "saved", saved, 1)
	kit.Equal(t, "refused for its fraction", refused[0].Path, "c")
	reopened := load.Paths(t, folder)
	kit.Equal(t, "total", kit.Total(kit.Lens(t, reopened, "samples"), reopened.Entries...), 7)
}

func TestSavingAPartSavesItsWholeEntry(t *testing.T) {
	folder, c := t.TempDir(), load.Shop(t)
	save(t, folder, c, view.State{Rows: view.Rows{Split: "route", Where: `path=cpu/v1/host-1* route=""`}})
	reopened := load.Paths(t, folder)
	kit.Equal(t, "entries", len(reopened.Entries), 1)
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, reopened, "cpu"), reopened.Entries...), kit.Stacks(t, kit.Lens(t, c, "cpu"), c.Entries[0]))
}
