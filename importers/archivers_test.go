package importers

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

// madeBy runs a shell script beside the folder d, which holds the profiles a and b, and
// returns the file "in" that it writes.
func madeBy(t *testing.T, script string) []byte {
	folder := folderOf(t, "work", file("d/a", "main;a 1\n"), file("d/b", "main;b 2\n"))
	command := exec.CommandContext(t.Context(), kit.Program(t, "sh"), "-ec", script)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return kit.ReadFile(t, filepath.Join(folder, "in"))
}

func TestRealArchivers(t *testing.T) {
	if runtime.GOOS != "linux" {
		kit.Unavailable(t, "the scripts need GNU tar")
	}
	kit.Program(t, "zip")
	both := []string{"in/d/a 1", "in/d/b 2"}
	const change = "echo 'main;a 8' >d/a; "
	for name, test := range map[string]struct {
		script  string
		want    []string
		warning string
	}{
		"incremental":    {script: "tar -cf in -g state d", want: both},
		"labelled":       {script: "tar -cf in --label backup d/a d/b", want: both},
		"oldest format":  {script: "tar -cf in --format v7 --sort name d", want: both},
		"joined tars":    {script: "(tar -c d/a; echo; tar -c d/b) >in", want: both},
		"joined zstd":    {script: "(tar -c d/a | zstd; tar -c d/b | zstd) >in", want: both},
		"joined zips":    {script: "zip 1.zip d/a; zip 2.zip d/b; cat 1.zip 2.zip >in", want: both},
		"joined Zip64":   {script: "zip -fz 1.zip d/a; zip -fz 2.zip d/b; cat 1.zip 2.zip >in", want: both},
		"zip to a pipe":  {script: "zip - d/a d/b | cat >in", want: both},
		"zip of a pipe":  {script: "cat d/b | zip | cat >in", want: []string{"in/- 2"}},
		"zip with bzip2": {script: "yes 'main;a 1' | head -99 >d/a; zip -Z bzip2 - d/a >in", want: []string{"in/d/a 99"}},
		"appended to":    {"tar -cf x d/a d/b; " + change + "tar -rf x d/a; gzip <x >in", []string{"in/d/b 2", "in/d/a 8"}, "only the last copy counts: d/a"},
		"named twice":    {"tar -cf in d/a d/b d/b", both, "only the last copy counts: d/b"},
		"mended":         {"echo no >d/a; tar -cf in d/a; " + change + "tar -rf in d/a", []string{"in/d/a 8"}, "only the last copy counts: d/a"},
		"one name in joined tars": {
			"(tar -cz d/a; " + change + "tar -cz d/a) >in", []string{"in/d/a 1", "in/d/a~2 8"}, "each copy counts: d/a",
		},
		"a tar and something else": {script: "(tar -c d/a; tar -cz d/b) >in", want: []string{"in/d/a 1", "in: damaged tar data: " + errOtherData.Error()}},
	} {
		t.Run(name, func(t *testing.T) {
			c := openBytes(t, madeBy(t, test.script))
			gives(t, c, test.want...)
			if test.warning == "" {
				kit.Equal(t, "warnings", c.Warnings, nil)
			}
			formattest.Mentions(t, formattest.Warnings(c), test.warning)
		})
	}
}

func TestTheLastCopyCounts(t *testing.T) {
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		inner := func(text string) kit.File { return kit.File{Name: "inner", Data: pack(t, file("x", text))} }
		data := pack(t, file("a", "m;a 1\n"), inner("m;x 2\n"), file("./a", "m;a 4\n"), file("b", "m;b 8\n"), inner("m;x 16\n"), file("a", "m;a 32\n"))
		gives(t, openBytes(t, data), "in/b 8", "in/a 32", "in/inner/x 16")
	})
}

// cancelledAfter is done once it has been asked so many times.
type cancelledAfter struct {
	context.Context
	left *atomic.Int64
}

func (c cancelledAfter) Err() error {
	left := c.left.Add(-1)
	if left < 0 {
		return context.Canceled
	}
	return nil
}

func TestReplacingCanBeResumed(t *testing.T) {
	data := tarOf(t, file("a", "m;a 1\n"), file("b", "m;b 2\n"), file("a", "m;a 4\n"), file("b", "m;b 8\n"))
	path := kit.WriteFile(t, t.TempDir(), "in", data)
	for checks := range int64(60) {
		ctx, l := cancelledAfter{t.Context(), new(atomic.Int64)}, NewLoader(DefaultOptions())
		ctx.left.Store(checks)
		l.Open(ctx, path)
		gives(t, l.Open(t.Context(), path), "in/a 4", "in/b 8")
	}
}

func TestSiblingsInAJoinedTar(t *testing.T) {
	snapshot := kit.File{Name: "stopwatch.bin", Data: fixture(t, "jerryscript/stopwatch.bin")}
	app := kit.File{Name: "stopwatch.fba", Data: fixture(t, "jerryscript/stopwatch.fba")}
	want := kit.Dump(t, openBytes(t, tarOf(t, snapshot, app)))
	kit.Equal(t, "entries", kit.Dump(t, openBytes(t, slices.Concat(tarOf(t, snapshot), tarOf(t, app)))), want)
}

func TestACutZipDoesNotPassForTheZipInsideIt(t *testing.T) {
	data := zipWith(t, zip.Store, threeFiles[0], kit.File{Name: "inner", Data: zipOf(t, threeFiles[2])})
	c := openBytes(t, data[:bytes.LastIndex(data, []byte("PK\x01\x02"))])
	formattest.Mentions(t, c.Skipped[0].Reason, "cut short")
}

func TestNamesFromWindows(t *testing.T) {
	files := []kit.File{file(`M\x84rz\`, ""), file("M\x84rz\\a", "m;a 1\n"), file("M\x94rz\\a", "m;a 2\n"), file("M\x84rz\\desktop.ini", "[.ShellClassInfo]")}
	gives(t, openBytes(t, zipOf(t, files...)), "in/März/a 1", "in/Mörz/a 2")
	gives(t, openBytes(t, tarOf(t, files...)), "in/M%84rz/a 1", "in/M%94rz/a 2")
}

func TestAFileContinuedFromAnotherVolume(t *testing.T) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	kit.Must(t, w.WriteHeader(&tar.Header{Name: "a", Typeflag: typeContinued, Size: 6}))
	_, err := w.Write([]byte("a;b 5\n"))
	kit.Must(t, errors.Join(err, w.Close()))
	refuses(t, openBytes(t, out.Bytes()), "another volume")
}
