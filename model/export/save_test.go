package export_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

var asFolded = export.Options{Format: export.Named("folded")}

func TestEachGivesOneFileForEachRow(t *testing.T) {
	demo := load.Shop(t)
	totals := func(paths ...string) (all []string) {
		c := demo
		if len(paths) > 0 {
			c = load.Paths(t, paths...)
		}
		for _, e := range c.Entries {
			all = append(all, fmt.Sprint(e.Label, kit.Total(kit.Lens(t, c, "cpu"), e), kit.Total(kit.Lens(t, c, "alloc_space"), e)))
		}
		return slices.Sorted(slices.Values(all))
	}
	for _, name := range []string{"folder", "all.zip", "all.tar", "all.tgz", "all.tar.zst"} {
		path := filepath.Join(t.TempDir(), name)
		_, err := export.Save(t.Context(), path, demo, view.State{}, export.Options{Format: export.Named("pprof"), Each: true})
		kit.Must(t, err)
		kit.Equal(t, name, totals(path), totals())
	}
}

func TestNamesFromKeysStayInsideAndApart(t *testing.T) {
	var profiles []kit.Profile
	for i, key := range []string{"../../up", "a/..", "/root", `C:\x`, "CON", "Same.txt", "same.folded", "nul\x00\n", strings.Repeat("é", 400)} {
		profiles = append(profiles, kit.Profile{Path: key, Folded: fmt.Sprint("main ", 1<<i)})
	}
	root := t.TempDir()
	folder := filepath.Join(root, "deep", "down", "out")
	_, err := export.Save(t.Context(), folder, kit.Collect(t, profiles...), view.State{}, export.Options{Format: asFolded.Format, Each: true})
	kit.Must(t, err)
	seen := map[string]bool{}
	kit.Must(t, filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
		if name, inside := strings.CutPrefix(path, folder); err == nil && !file.IsDir() {
			seen[strings.ToLower(name)] = true
			if !inside || strings.Contains(name, "..") || strings.ContainsAny(name, ":\n") {
				t.Errorf("wrote %q", path)
			}
		}
		return err
	}))
	c := load.Paths(t, folder)
	kit.Equal(t, "files", len(seen), len(profiles))
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(int(1)<<len(profiles)-1))
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	folder := t.TempDir()
	input, link := kit.WriteFile(t, folder, "in/a.folded", []byte("main 1\n")), filepath.Join(folder, "link")
	kit.Must(t, os.Symlink(input, link))
	each := export.Options{Format: asFolded.Format, Each: true}
	for _, c := range []struct {
		opened, target string
		options        export.Options
	}{{input, input, asFolded}, {input, link, asFolded}, {filepath.Dir(input), input, asFolded}, {filepath.Dir(input), filepath.Dir(input), each}} {
		_, err := export.Save(t.Context(), c.target, load.Paths(t, c.opened), view.State{}.TypeFilters("HF: main"), c.options)
		if err == nil || !strings.Contains(err.Error(), "one of the inputs") {
			t.Errorf("%s into %s gave %v", c.opened, c.target, err)
		}
	}
	kit.Equal(t, "the input", string(kit.ReadFile(t, input)), "main 1\n")
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	c, folder := load.Shop(t), t.TempDir()
	path := kit.WriteFile(t, folder, "out.zip", []byte("old"))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range export.Formats {
		for _, each := range []bool{false, true} {
			if _, err := export.Save(cancelled, path, c, view.State{}, export.Options{Format: format, Each: each}); err == nil {
				t.Errorf("a cancelled %s export succeeded", format.Name)
			}
		}
	}
	_, err := export.Save(t.Context(), filepath.Join(path, "beneath a file"), c, view.State{}, asFolded)
	if err == nil || !strings.Contains(err.Error(), "cannot write") || errors.Is(err, context.Canceled) {
		t.Errorf("an unwritable place gave %v", err)
	}
	left, err := os.ReadDir(folder)
	kit.Must(t, err)
	kit.Equal(t, "files", len(left), 1)
	kit.Equal(t, "the old file", string(kit.ReadFile(t, path)), "old")
}
