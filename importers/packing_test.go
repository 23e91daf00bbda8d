package importers

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func file(name, text string) kit.File { return kit.File{Name: name, Data: []byte(text)} }

func fixture(t testing.TB, name string) []byte { return kit.ReadFile(t, kit.Fixture(name)) }

func tarOf(t testing.TB, files ...kit.File) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, f := range files {
		kit.Must(t, w.WriteHeader(&tar.Header{Name: f.Name, Size: int64(len(f.Data))}))
		write(t, w, f.Data)
	}
	kit.Must(t, w.Close())
	return out.Bytes()
}

func zipWith(t testing.TB, method uint16, files ...kit.File) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	w.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	for _, f := range files {
		content, err := w.CreateHeader(&zip.FileHeader{Name: f.Name, Method: method})
		kit.Must(t, err)
		write(t, content, f.Data)
	}
	kit.Must(t, w.Close())
	return out.Bytes()
}

func zipOf(t testing.TB, files ...kit.File) []byte { return zipWith(t, zip.Deflate, files...) }

func write(t testing.TB, w io.Writer, data []byte) {
	_, err := w.Write(data)
	kit.Must(t, err)
}

func compress[W io.WriteCloser](t testing.TB, data []byte, open func(io.Writer) (W, error)) []byte {
	var out bytes.Buffer
	w, err := open(&out)
	kit.Must(t, err)
	write(t, w, data)
	kit.Must(t, w.Close())
	return out.Bytes()
}

func gzipOf(t testing.TB, data []byte) []byte {
	return compress(t, data, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) })
}

func zstdOf(t testing.TB, data []byte) []byte {
	return compress(t, data, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) })
}

// xzOf writes small blocks, so that short data has several.
func xzOf(t testing.TB, data []byte) []byte {
	return compress(t, data, xz.WriterConfig{DictCap: 1 << 12, BlockSize: int64(len(data)/3 + 1)}.NewWriter)
}

func bzip2Of(t testing.TB, data []byte) []byte { return through(t, data, "bzip2") }

// through pipes data through a real tool.
func through(t testing.TB, data []byte, program string, arguments ...string) []byte {
	command := exec.CommandContext(t.Context(), kit.Program(t, program), arguments...)
	command.Stdin = bytes.NewReader(data)
	out, err := command.Output()
	kit.Must(t, err)
	return out
}

var compressors = map[string]func(testing.TB, []byte) []byte{"gzip": gzipOf, "zstd": zstdOf, "xz": xzOf, "bzip2": bzip2Of}

var archivers = map[string]func(testing.TB, ...kit.File) []byte{
	"tar":         tarOf,
	"tar.gz":      func(t testing.TB, files ...kit.File) []byte { return gzipOf(t, tarOf(t, files...)) },
	"zip":         zipOf,
	"zip.zst":     func(t testing.TB, files ...kit.File) []byte { return zstdOf(t, zipOf(t, files...)) },
	"stored zip":  func(t testing.TB, files ...kit.File) []byte { return zipWith(t, zip.Store, files...) },
	"zip of zstd": func(t testing.TB, files ...kit.File) []byte { return zipWith(t, zstd.ZipMethodWinZip, files...) },
}

// eachOf runs a subtest for each way of packing.
func eachOf[Pack any](t *testing.T, ways map[string]Pack, test func(*testing.T, Pack)) {
	for name, pack := range ways {
		t.Run(name, func(t *testing.T) { test(t, pack) })
	}
}

func openPaths(t testing.TB, paths ...string) *model.Collection {
	return NewLoader(DefaultOptions()).Open(t.Context(), paths...)
}

// openBytes opens data under a name that says nothing of its kind.
func openBytes(t testing.TB, data []byte) *model.Collection {
	return NewLoader(DefaultOptions()).OpenBytes(t.Context(), "in", data)
}

func limited(change func(*Limits)) *Loader {
	options := DefaultOptions()
	change(&options.Limits)
	return NewLoader(options)
}

// outcome has a line for each entry, with its default total, and one for each skipped member.
func outcome(c *model.Collection) (lines []string) {
	for _, e := range c.Entries {
		total, _ := model.Lens{Collection: c, Measure: e.Default}.Total(e)
		line := e.Key + " " + total.String()
		if e.Partial {
			line += " partial"
		}
		lines = append(lines, line)
	}
	for _, problem := range c.Skipped {
		lines = append(lines, problem.Path+": "+problem.Reason)
	}
	return lines
}

func gives(t testing.TB, c *model.Collection, want ...string) {
	t.Helper()
	kit.Equal(t, "outcome", outcome(c), want)
}

// refuses checks that nothing was read, for a reason that has the given words.
func refuses(t testing.TB, c *model.Collection, words string) {
	t.Helper()
	if len(c.Entries) > 0 || len(c.Skipped) == 0 || !strings.Contains(c.Skipped[0].Reason, words) {
		t.Fatalf("want a refusal with %q, got %.300q", words, outcome(c))
	}
}
