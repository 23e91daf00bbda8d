package importers

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

var threeFiles = []kit.File{file("a", "main;a 1\n"), file("deep/er/b", "main;b 2\n"), file("c", "main;c 4\n")}

// noisyLines returns folded stacks that compress badly, and count 1 each.
func noisyLines(n int) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		text = fmt.Appendf(text, "main;f%016x 1\n", random.Uint64())
	}
	return text
}

func TestCompressionIsToldByContent(t *testing.T) {
	large := noisyLines(20_000) // more than a head
	eachOf(t, compressors, func(t *testing.T, pack func(testing.TB, []byte) []byte) {
		small := pack(t, []byte("main;a 3\n"))
		gives(t, openBytes(t, small), "in 3")
		gives(t, openBytes(t, slices.Concat(small, small)), "in 6")
		gives(t, openBytes(t, pack(t, large)), "in 20000")
		gives(t, openBytes(t, pack(t, tarOf(t, threeFiles...))), "in/a 1", "in/deep/er/b 2", "in/c 4")
		eachOf(t, compressors, func(t *testing.T, again func(testing.TB, []byte) []byte) {
			gives(t, openBytes(t, again(t, small)), "in 3")
		})
	})
}

func TestRealCompressors(t *testing.T) {
	random := make([]byte, 200_000) // which xz stores as it is
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	archive := tarOf(t, kit.File{Name: "._noise", Data: append([]byte(appleDoubleMagic), random...)}, kit.File{Name: "a", Data: noisyLines(9000)})
	for _, line := range []string{
		"gzip -9", "zstd --long=27", "xz", "xz -T2 --block-size=50000", "xz --check=none", "xz --check=crc32", "xz --check=sha256",
	} {
		t.Run(line, func(t *testing.T) {
			words := strings.Fields(line)
			gives(t, openBytes(t, through(t, archive, words[0], words[1:]...)), "in/a 9000")
		})
	}
}

func TestWhatFollowsCompressedData(t *testing.T) {
	eachOf(t, compressors, func(t *testing.T, pack func(testing.TB, []byte) []byte) {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			c := openBytes(t, append(pack(t, fixture(t, "pprof/contention.txt")), lineEnd...))
			gives(t, c, "in 3500")
			kit.Equal(t, "warnings", c.Warnings, nil)
		}
		gives(t, openBytes(t, append(pack(t, []byte("a;b 1\n")), "\x01\x02\x03\x04\x05"...)), "in 1 partial")
		gives(t, openBytes(t, append(pack(t, tarOf(t, threeFiles[0])), make([]byte, 10240)...)), "in/a 1")
		for want, content := range map[string][]byte{"in 1": threeFiles[0].Data, "in/a 1": tarOf(t, threeFiles[0])} {
			c := openBytes(t, append(pack(t, content), "pod deleted\n"...))
			gives(t, c, want)
			formattest.Mentions(t, formattest.Warnings(c), `left out: "pod deleted"`)
		}
	})
}

func TestTextThatBeginsLikeAContainer(t *testing.T) {
	gives(t, openBytes(t, []byte("BZh9;a 1\n")), "in 1")
	gives(t, openBytes(t, []byte("PK;a 1\n")), "in 1")
}

func TestArchivesNest(t *testing.T) {
	eachOf(t, archivers, func(t *testing.T, outer func(testing.TB, ...kit.File) []byte) {
		eachOf(t, archivers, func(t *testing.T, inner func(testing.TB, ...kit.File) []byte) {
			data := outer(t, file("first", "a;b 8\n"), kit.File{Name: "x/inner", Data: inner(t, threeFiles...)}, file("last", "a;b 16\n"))
			want := []string{"in/first 8", "in/x/inner/a 1", "in/x/inner/deep/er/b 2", "in/x/inner/c 4", "in/last 16"}
			gives(t, openBytes(t, data), want...)
			gives(t, openPaths(t, kit.WriteFile(t, t.TempDir(), "in", data)), want...)
		})
	})
}

func TestMembersTooLargeToBuffer(t *testing.T) {
	const line = "main;a rather long name, so that few lines fill the file 1\n"
	n := largestBuffered/len(line) + 1
	large := kit.File{Name: "large", Data: bytes.Repeat([]byte(line), n)}
	data := tarOf(t, large, kit.File{Name: "tar", Data: tarOf(t, large)}, kit.File{Name: "zip", Data: archivers["stored zip"](t, large)}, threeFiles[0])
	gives(t, openBytes(t, zstdOf(t, data)), fmt.Sprint("in/large ", n), fmt.Sprint("in/tar/large ", n), fmt.Sprint("in/zip/large ", n), "in/a 1")
}

func TestMemberNamesStayInside(t *testing.T) {
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		var files []kit.File
		for _, name := range []string{"./a", "/abs/b", "../../c", `win\d`, "x//y/../e", "焼く/f g"} {
			files = append(files, file(name, "main;a 1\n"))
		}
		gives(t, openBytes(t, pack(t, files...)), "in/a 1", "in/abs/b 1", "in/c 1", "in/win/d 1", "in/x/e 1", "in/焼く/f g 1")
	})
}

func TestLitterIsPassedOver(t *testing.T) {
	files := []kit.File{file("._a", appleDoubleMagic), threeFiles[0]}
	for _, name := range []string{".DS_Store", "__MACOSX/._a", "d/Thumbs.db", "d/Desktop.ini", "$RECYCLE.BIN/S-1/x"} {
		files = append(files, file(name, "x"))
	}
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		gives(t, openBytes(t, pack(t, files...)), "in/a 1")
	})
	gives(t, openPaths(t, folderOf(t, "in", files...)), "in/a 1")
}

func TestLinksInATar(t *testing.T) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	kit.Must(t, w.WriteHeader(&tar.Header{Name: "d/", Typeflag: tar.TypeDir}))
	kit.Must(t, w.WriteHeader(&tar.Header{Name: "d/a", Size: 6}))
	write(t, w, []byte("a;b 5\n"))
	kit.Must(t, w.WriteHeader(&tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "d/a"}))
	kit.Must(t, w.WriteHeader(&tar.Header{Name: "soft", Typeflag: tar.TypeSymlink, Linkname: "d/a"}))
	kit.Must(t, w.WriteHeader(&tar.Header{Name: "self", Typeflag: tar.TypeLink, Linkname: "self"}))
	kit.Must(t, w.Close())
	gives(t, openBytes(t, out.Bytes()), "in/d/a 5", "in/hard 5", "in/soft: "+errLink.Error(), "in/self: "+errLink.Error())
}

func TestZipMembersThatCannotBeRead(t *testing.T) {
	const deflate64, encrypted = 9, 1
	for words, header := range map[string]*zip.FileHeader{"method 9": {Name: "a", Method: deflate64}, "password": {Name: "a", Flags: encrypted}} {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		_, err := w.CreateRaw(header)
		kit.Must(t, errors.Join(err, w.Close()))
		refuses(t, openBytes(t, out.Bytes()), words)
	}
}

func TestSiblingsInsideArchives(t *testing.T) {
	files := []kit.File{
		{Name: "d/stopwatch.bin", Data: gzipOf(t, fixture(t, "jerryscript/stopwatch.bin"))},
		{Name: "d/stopwatch.fba", Data: fixture(t, "jerryscript/stopwatch.fba")},
	}
	want := kit.Dump(t, openPaths(t, folderOf(t, "in", files...)))
	if alone := kit.Dump(t, openPaths(t, folderOf(t, "in", files[0]))); alone == want {
		t.Fatal("the app makes no difference")
	}
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		kit.Equal(t, "entries", kit.Dump(t, openBytes(t, pack(t, files...))), want)
	})
}

func TestOneBadMemberCostsNoOther(t *testing.T) {
	files := []kit.File{
		threeFiles[0], file("d1", ""), file("d2", "Read me first.\n"), {Name: "d3", Data: gzipOf(t, nil)[:10]},
		file("d4", "PK\x03\x04 and no more"), file("d5", `{"a": 1}`), file("d6", "a;b 1\na;c 2\na;d x\n"), file("e", "a;b 4\n"),
	}
	want := []string{
		"in/a 1", "in/d6 3 partial", "in/e 4", "in/d1: the file is empty", `in/d2: not a profile in a known format: it begins "Read me first."`,
		"in/d3: cut short after 10 bytes", "in/d4: a zip without its table of contents: damaged, or cut short after 16 bytes",
		`in/d5: JSON, but not a profile in a known format: it begins "{\"a\": 1}"`,
	}
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		gives(t, openBytes(t, pack(t, files...)), want...)
	})
	gives(t, openPaths(t, folderOf(t, "in", files...)), want...)
}
