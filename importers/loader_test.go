package importers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func folderOf(t testing.TB, name string, files ...kit.File) string {
	folder := filepath.Join(t.TempDir(), name)
	for _, f := range files {
		kit.WriteFile(t, folder, f.Name, f.Data)
	}
	return folder
}

// places has a line for each entry, with its key and its columns.
func places(c *model.Collection) (lines []string) {
	for _, e := range c.Entries {
		line := e.Key
		for _, cell := range e.Cells() {
			if cell.Column != model.FormatColumn {
				line += fmt.Sprintf(" %s=%s", cell.Column, cell.Value)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestKeysAndColumns(t *testing.T) {
	profile := []byte("main;a 1\n")
	inner := gzipOf(t, tarOf(t, kit.File{Name: "./host=h1/cpu.gz", Data: gzipOf(t, profile)}))
	root := folderOf(t, "root",
		kit.File{Name: "v1/cpu", Data: profile}, kit.File{Name: "v2/cpu", Data: profile}, file("pair", "main;a 1 2\n"),
		kit.File{Name: "packed/fleet.zip", Data: zipOf(t, kit.File{Name: "v1/in.tgz", Data: inner})},
		kit.File{Name: "copy/v1/cpu", Data: profile}, kit.File{Name: "taken/file=x/cpu", Data: profile})
	for paths, want := range map[string][]string{
		"v1/cpu":        {"cpu source=cpu path=cpu file=cpu"},
		"v1":            {"v1/cpu source=v1 path=cpu file=cpu"},
		"v1/cpu v2/cpu": {"v1/cpu source=v1/cpu path=v1/cpu file=cpu dir1=v1", "v2/cpu source=v2/cpu path=v2/cpu file=cpu dir1=v2"},
		"pair":          {"pair#before source=pair path=pair file=pair side=before", "pair#after source=pair path=pair file=pair side=after"},
		"taken":         {"taken/file=x/cpu source=taken path=file=x/cpu file=cpu dir1=file=x label.file=x"},
		"copy/v1 v1":    {"v1/cpu source=copy/v1 path=cpu file=cpu", "v1/cpu~2 source=v1 path=cpu file=cpu"},
		"packed": {
			"packed/fleet.zip/v1/in.tgz/host=h1/cpu.gz source=packed path=fleet.zip/v1/in.tgz/host=h1/cpu.gz file=cpu.gz " +
				"dir1=fleet.zip dir2=v1 dir3=in.tgz dir4=host=h1 host=h1",
		},
		"packed/fleet.zip v1/cpu": {
			"fleet.zip/v1/in.tgz/host=h1/cpu.gz source=fleet.zip path=v1/in.tgz/host=h1/cpu.gz file=cpu.gz dir1=v1 dir2=in.tgz dir3=host=h1 host=h1",
			"cpu source=cpu path=cpu file=cpu",
		},
	} {
		t.Run(paths, func(t *testing.T) {
			t.Chdir(root)
			kit.Equal(t, "places", places(openPaths(t, strings.Fields(paths)...)), want)
		})
	}
}

func TestStandardInput(t *testing.T) {
	open := func(r io.Reader) *model.Collection {
		l := NewLoader(DefaultOptions())
		l.Stdin = r
		return l.Open(t.Context(), StdinPath)
	}
	kit.Equal(t, "a file", places(open(strings.NewReader("a;b 1\n"))), []string{"stdin source=stdin path=stdin file=stdin"})
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		c := open(iotest.OneByteReader(bytes.NewReader(pack(t, file("d/a", "a;b 1\n")))))
		kit.Equal(t, "an archive", places(c), []string{"stdin/d/a source=stdin path=d/a file=a dir1=d"})
	})
	gives(t, open(strings.NewReader("")), "stdin: the file is empty")
	gives(t, open(iotest.ErrReader(errors.New("the pipe broke"))), "stdin: the pipe broke")
	gives(t, open(nil), "stdin: standard input cannot be read here")
}

func TestAMissingPathCostsNoOther(t *testing.T) {
	t.Chdir(folderOf(t, "root", threeFiles...))
	c := openPaths(t, "absent", "a")
	kit.Equal(t, "entries", outcome(c)[0], "a 1")
	kit.Equal(t, "skipped", c.Skipped[0].Path, "absent")
}

func TestOpeningAgainAddsNothing(t *testing.T) {
	t.Chdir(folderOf(t, "root", file("d/a", "a;b 1\n"), file("d/bad", ""), kit.File{Name: "d/t", Data: tarOf(t, threeFiles[2])}, file("e/a", "a;b 8\n")))
	l := NewLoader(DefaultOptions())
	first := l.Open(t.Context(), "d", "d")
	want := []string{"d/a 1", "d/t/c 4", "d/bad: the file is empty"}
	gives(t, first, want...)
	for _, path := range []string{"d", "d/a", "./d/../d/t"} {
		gives(t, l.Open(t.Context(), path), want...)
	}
	l.OpenBytes(t.Context(), "m", []byte("a;b 2\n"))
	l.OpenBytes(t.Context(), "m", []byte("a;b 2\n"))
	l.Open(t.Context(), "e/a")
	kit.Must(t, os.WriteFile("e/a", []byte("a;b 16\n"), 0o644))
	gives(t, l.Open(t.Context(), "e/a"), "d/a 1", "d/t/c 4", "m 2", "a 8", "a~2 16", want[2])
	gives(t, first, want...)
}

func exported(t testing.TB, c *model.Collection, format string) []byte {
	t.Helper()
	var out bytes.Buffer
	_, err := export.Write(t.Context(), &out, c, view.State{}, export.Options{Format: export.Named(format)})
	kit.Must(t, err)
	return out.Bytes()
}

func TestAnyNumberOfWorkersGivesTheSameBytes(t *testing.T) {
	var files []kit.File
	for i := range 60 {
		files = append(files, kit.File{Name: fmt.Sprint("f", i%50), Data: noisyLines(i * 37 % 400)})
	}
	folder := folderOf(t, "in", kit.File{Name: "tar", Data: tarOf(t, files...)}, kit.File{Name: "zip", Data: zipOf(t, files...)})
	results := func(workers int) []string {
		l := NewLoader(DefaultOptions())
		l.workers = make(chan struct{}, workers)
		c := l.Open(t.Context(), folder, kit.Fixture("v8"), kit.Fixture("gecko"), kit.Fixture("pprof"), kit.Fixture("perfetto"))
		all := append(outcome(c), kit.Dump(t, c))
		for _, format := range []string{"pprof", "folded", "speedscope", "svg", "grid-csv"} {
			all = append(all, string(exported(t, c, format)))
		}
		return all
	}
	want := results(1)
	for _, workers := range []int{2, 3, 16} {
		kit.Equal(t, fmt.Sprint(workers, " workers"), results(workers), want)
	}
}

// tripwire is a format that calls trip on meeting a member with the text "trip;wire 100".
func tripwire(l *Loader, trip func()) {
	sniff := func(m *member.Member) bool {
		if bytes.HasPrefix(m.Head, []byte("trip;wire")) {
			trip()
		}
		return false
	}
	l.formats = slices.Concat([]*member.Format{{Sniff: sniff}}, l.formats)
}

func TestCancelKeepsTheRowsSoFar(t *testing.T) {
	var files []kit.File
	for i := range 100 {
		files = append(files, file(fmt.Sprintf("f%02d", i), fmt.Sprintf("a;b %d\n", i+1)))
	}
	files[50].Data = []byte("trip;wire 100\n")
	check := func(t *testing.T, path string) {
		whole := outcome(openPaths(t, path))
		ctx, cancel := context.WithCancel(t.Context())
		l := NewLoader(DefaultOptions())
		l.workers = make(chan struct{}, 2) // which bounds how far reading is ahead of the rows
		tripwire(l, cancel)
		c := l.Open(ctx, path)
		if kept := len(c.Entries); !c.Cancelled || kept < 40 || kept > 50 {
			t.Fatalf("cancelled is %v, with %d entries", c.Cancelled, kept)
		}
		gives(t, c, whole[:len(c.Entries)]...)
		kit.Equal(t, "cancelled after opening more", l.Open(t.Context()).Cancelled, true)
		c = l.Open(t.Context(), path)
		gives(t, c, whole...)
		kit.Equal(t, "cancelled after opening the rest", c.Cancelled, false)
	}
	check(t, folderOf(t, "in", files...))
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		check(t, kit.WriteFile(t, t.TempDir(), "in", pack(t, kit.File{Name: "inner", Data: pack(t, files...)})))
	})
}

func TestAPanicCostsOneMember(t *testing.T) {
	l := NewLoader(DefaultOptions())
	tripwire(l, func() { panic("oops") })
	gives(t, l.OpenBytes(t.Context(), "in", tarOf(t, file("bad", "trip;wire 100\n"), threeFiles[0])),
		"in/a 1", "in/bad: a fault in Flamebook stopped the reading; please report it: oops")
}
