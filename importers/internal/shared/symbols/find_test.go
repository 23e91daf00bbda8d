package symbols_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"flamebook/importers"
	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const recordedPath = "/srv/shop/bin/oven"

// build is one program as it was built, and split as a distribution splits it.
type build struct {
	kit.Code
	whole, stripped, debug []byte
	profile, withoutID     []byte
	offsets                []uint64
	want                   map[uint64][]call
}

func newBuild(t *testing.T, flags ...string) build {
	binary := kit.BuildCPlusPlus(t, flags...)
	folder := filepath.Dir(binary)
	kit.Run(t, folder, "objcopy", "--only-keep-debug", "--compress-debug-sections", "oven", "oven-1.dbg")
	kit.Run(t, folder, "objcopy", "--strip-all", "--add-gnu-debuglink=oven-1.dbg", "oven", "stripped")
	b := build{Code: kit.CodeOf(t, binary), whole: kit.ReadFile(t, binary)}
	b.stripped, b.debug = kit.ReadFile(t, filepath.Join(folder, "stripped")), kit.ReadFile(t, filepath.Join(folder, "oven-1.dbg"))
	for i, offset := range instructions(t, binary) {
		if i%9 == 0 {
			b.offsets = append(b.offsets, offset)
		}
	}
	b.want = addr2line(t, binary, b.offsets)
	b.profile, b.withoutID = kit.Unsymbolized(t, recordedPath, b.BuildID, b.offsets), kit.Unsymbolized(t, recordedPath, "", b.offsets)
	return b
}

type tree map[string][]byte

func (files tree) write(t *testing.T, folder string) string {
	for name, data := range files {
		kit.WriteFile(t, folder, name, data)
	}
	return folder
}

func (files tree) tarball(t *testing.T) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	kit.Must(t, archive.AddFS(os.DirFS(files.write(t, t.TempDir()))))
	kit.Must(t, archive.Close())
	kit.Must(t, compressor.Close())
	return packed.Bytes()
}

func (files tree) zip(t *testing.T) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	kit.Must(t, archive.AddFS(os.DirFS(files.write(t, t.TempDir()))))
	kit.Must(t, archive.Close())
	return packed.Bytes()
}

// openIn opens "in", with "given" as the user's folder, "symfs" as --symfs and "home" as the home folder.
func (files tree) openIn(t *testing.T, path string) *model.Collection {
	root := files.write(t, t.TempDir())
	kit.Must(t, os.MkdirAll(filepath.Join(root, "given"), 0o755))
	emptyHome(t)
	t.Setenv("HOME", filepath.Join(root, "home"))
	options := importers.DefaultOptions().WithSymbols(filepath.Join(root, "given"))
	options.SymFS = filepath.Join(root, "symfs")
	return open(t, options, filepath.Join(root, path))
}

func TestSearch(t *testing.T) {
	b, other, noID := newBuild(t), newBuild(t, "-O1"), newBuild(t, "-Wl,--build-id=none")
	byID := b.BuildID[:2] + "/" + b.BuildID[2:]
	t.Run("finds", func(t *testing.T) {
		for name, files := range map[string]tree{
			"beside the profile":       {"in/oven": b.whole},
			"below the profile":        {"in/bin/oven": b.whole},
			"under --symfs":            {"symfs" + recordedPath: b.whole},
			"in a given folder":        {"given/x/y/oven": b.whole},
			"under another name":       {"given/oven-linux.v2": b.whole},
			"past another build":       {"given/oven": other.whole, "in/oven": b.whole},
			"past a cut copy":          {"given/oven": b.whole[:len(b.whole)/2], "in/oven": b.whole},
			"in perf's cache":          {"home/.debug/.build-id/" + byID + "/elf": b.whole},
			"in debuginfod's cache":    {"home/.cache/debuginfod_client/" + b.BuildID + "/debuginfo": b.debug, "in/oven": b.stripped},
			"a debug file by build id": {"symfs" + recordedPath: b.stripped, "symfs/usr/lib/debug/.build-id/" + byID + ".debug": b.debug},
			"a debug file by its link": {"in/oven": b.stripped, "in/.debug/oven-1.dbg": b.debug},
			"a debug file alone":       {"in/oven.debug": b.debug},
		} {
			t.Run(name, func(t *testing.T) {
				files["in/cpu.pb.gz"] = b.profile
				c := files.openIn(t, "in/cpu.pb.gz")
				agree(t, callsByOffset(t, c), b.want, 20)
				kit.Equal(t, "warnings", formattest.Warnings(c), "")
			})
		}
	})
	t.Run("in the same archive or folder", func(t *testing.T) {
		bundle := tree{"profiles/cpu.pb.gz": b.profile, "z/oven": b.stripped, "symbols/oven-1.dbg": b.debug}
		nested := tree{"inner.zip": tree{"cpu.pb.gz": b.profile}.zip(t), "oven": b.whole}
		for _, archive := range [][]byte{bundle.tarball(t), bundle.zip(t), nested.tarball(t)} {
			agree(t, callsByOffset(t, tree{"in": archive}.openIn(t, "in")), b.want, 20)
		}
		agree(t, callsByOffset(t, bundle.openIn(t, "")), b.want, 20)
	})
	t.Run("among the opened files", func(t *testing.T) {
		profile, binary := kit.WriteFile(t, t.TempDir(), "cpu", b.profile), kit.WriteFile(t, t.TempDir(), "new", b.whole)
		agree(t, callsByOffset(t, open(t, importers.DefaultOptions(), profile, binary)), b.want, 20)
		kit.Equal(t, "symbol files", []bool{importers.IsSymbolFile(profile), importers.IsSymbolFile(binary)}, []bool{false, true})
		alone := importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), binary)
		formattest.Mentions(t, alone.Skipped[0].Reason, "not a profile but an executable")
	})
	t.Run("without an id", func(t *testing.T) {
		c := tree{"in/cpu": noID.withoutID, "in/oven": noID.stripped, "in/oven.debug": other.debug, "in/oven-1.dbg": noID.debug}.openIn(t, "in/cpu")
		agree(t, callsByOffset(t, c), noID.want, 20)
		formattest.Mentions(t, formattest.Warnings(c), "oven, which may not be what ran: the profile has no build id to check")
	})
	t.Run("each version takes its own", func(t *testing.T) {
		for _, files := range []tree{
			{"v1/oven": other.whole, "v2/oven": b.whole, "v2/host/cpu": b.withoutID},
			{"bin/v1/oven": other.whole, "bin/v2/oven": b.whole, "profiles/v2/cpu": b.withoutID},
		} {
			agree(t, callsByOffset(t, tree{"in": files.zip(t)}.openIn(t, "in")), b.want, 20)
		}
	})
	t.Run("refuses", func(t *testing.T) {
		for warning, files := range map[string]tree{
			"oven was not used: it is not the recorded build " + b.BuildID:         {"in/cpu": b.profile, "in/oven": other.whole},
			"oven was not used: it is not the recorded build":                      {"in/cpu": b.profile, "in/oven": noID.whole},
			fmt.Sprintf("oven was not used: it is cut short after %d bytes", 9000): {"in/cpu": b.profile, "in/oven": b.whole[:9000]},
			"fits as well, and the profile has no build id":                        {"in/cpu": b.withoutID, "given/a/oven": b.whole, "given/b/oven": other.whole},
		} {
			c := files.openIn(t, "in/cpu")
			formattest.Mentions(t, formattest.Warnings(c), warning)
			kit.Equal(t, "named addresses", len(callsByOffset(t, c)), 0)
			sum, err := kit.Lens(t, c, "samples").Sum(c.Entries)
			kit.Must(t, err)
			unnamed := c.UnnamedModules(sum)
			kit.Equal(t, "unnamed modules", len(unnamed), 1)
			kit.Equal(t, "their share", unnamed[0].Share, 1)
			kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(len(b.offsets)))
		}
	})
	t.Run("a bad debug file beside a good binary", func(t *testing.T) {
		for warning, debug := range map[string][]byte{"it is cut short": b.debug[:5000], "it is not the recorded build": other.debug} {
			c := tree{"in/cpu": b.profile, "in/oven": b.stripped, "in/oven-1.dbg": debug}.openIn(t, "in/cpu")
			formattest.Mentions(t, formattest.Warnings(c), "oven-1.dbg was not used: "+warning)
		}
	})
	t.Run("a damaged binary loses no sample", func(t *testing.T) {
		for at := 0; at < len(b.whole); at += len(b.whole)/150 + 1 {
			damaged := slices.Clone(b.whole)
			copy(damaged[at:], "\xff\xff\xff\x7f\x00\x01\xff\xff\xff\xff\xff\xff")
			c := tree{"in/cpu": b.profile, "in/oven": damaged}.openIn(t, "in/cpu")
			kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(len(b.offsets)))
		}
	})
	t.Run("a view made without the binary finds its functions", func(t *testing.T) {
		c := tree{"in/cpu": b.profile, "in/oven": b.whole}.openIn(t, "in/cpu")
		for offset, calls := range b.want {
			name := c.Name(c.FunctionNamed(fmt.Sprintf("oven+%#x", offset), "oven"))
			kit.Equal(t, name, bare(name), bare(calls[len(calls)-1].Name))
		}
	})
	t.Run("debuginfod", func(t *testing.T) { testDebuginfod(t, b, other) })
}

// dwz moves what two debug files share, names included, into a third.
func TestSharedDebugFile(t *testing.T) {
	binary := kit.BuildCPlusPlus(t)
	offsets := instructions(t, binary)
	want := addr2line(t, binary, offsets)
	kit.WriteFile(t, filepath.Dir(binary), "twin", kit.ReadFile(t, binary))
	kit.Run(t, filepath.Dir(binary), "dwz", "-m", "shared.debug", "oven", "twin")
	agree(t, symbolize(t, binary, offsets), want, 300)
}

func testDebuginfod(t *testing.T, b, other build) {
	profiles := tree{}
	for i := range 20 {
		profiles[fmt.Sprint("cpu-", i)] = b.profile
	}
	folder, options := profiles.write(t, t.TempDir()), importers.DefaultOptions()
	var requests atomic.Int64
	serve := func(handle http.HandlerFunc) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			handle(w, r)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	having := func(files tree) string {
		return serve(func(w http.ResponseWriter, r *http.Request) {
			data, has := files[strings.TrimPrefix(r.URL.Path, "/buildid/"+b.BuildID+"/")]
			if !has {
				http.NotFound(w, r)
			}
			_, _ = w.Write(data)
		})
	}
	ask := func(urls string) (*model.Collection, int64) {
		t.Setenv("DEBUGINFOD_URLS", urls)
		requests.Store(0)
		return open(t, options, folder), requests.Load()
	}
	good := having(tree{"debuginfo": b.debug, "executable": b.stripped})

	emptyHome(t)
	c, asked := ask(good)
	kit.Equal(t, "requests and names unless told to", []int{int(asked), len(callsByOffset(t, c))}, []int{0, 0})
	options.Debuginfod = true
	c, asked = ask(having(nil) + " " + good + "/")
	agree(t, callsByOffset(t, c), b.want, 20)
	kit.Equal(t, "requests: two files of two servers", asked, 4)
	kit.Equal(t, "warnings", formattest.Warnings(c), "")
	c, asked = ask(good)
	agree(t, callsByOffset(t, c), b.want, 20)
	kit.Equal(t, "requests once it is in the cache", asked, 0)

	home := emptyHome(t)
	for warning, urls := range map[string]string{
		"it is not the recorded build": having(tree{"debuginfo": other.debug}),
		"it is cut short":              having(tree{"debuginfo": b.debug[:5000]}),
		"the server answered 503":      strings.Replace(serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(503) }), "//", "//me:hush@", 1),
		"DEBUGINFOD_URLS names none":   "",
	} {
		c, asked = ask(urls)
		formattest.Mentions(t, formattest.Warnings(c), warning)
		kit.Equal(t, warning, asked <= 2 && len(callsByOffset(t, c)) == 0 && !strings.Contains(formattest.Warnings(c), "hush"), true)
	}

	t.Setenv("DEBUGINFOD_URLS", serve(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(b.debug[:2048])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	loader := importers.NewLoader(options)
	loader.OnProgress = func(p importers.Progress) {
		if strings.HasPrefix(p.Downloading, "oven from 127.0.0.1") && strings.HasSuffix(p.Downloading, model.Whole(2048).Human(model.Bytes)) {
			cancel()
		}
	}
	kit.Equal(t, "cancelled", loader.Open(ctx, folder).Cancelled, true)
	left, _ := os.ReadDir(filepath.Join(home, ".cache/debuginfod_client", b.BuildID))
	kit.Equal(t, "files left in the cache", len(left), 0)
	t.Setenv("DEBUGINFOD_URLS", good)
	agree(t, callsByOffset(t, loader.Open(t.Context(), folder)), b.want, 20)
}
