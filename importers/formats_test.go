package importers

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// formatByPath says what the samples and fixtures are. The first match holds, and a file
// that matches nothing is no profile.
var formatByPath = []struct {
	pattern *regexp.Regexp
	format  string
}{
	{regexp.MustCompile(`expected|\.(md|golden|go|textproto)$|^mill/|/symfs/|/invalid/|time-toc|interrupted|no_stack`), ""},
	{regexp.MustCompile(`^threaddump/.*\.(goroutines|faulthandler|gdb)\.`), "$1"},
	{regexp.MustCompile(`^threaddump/.*\.(jstack|threads)\.`), "java-threads"},
	{regexp.MustCompile(`^threaddump/.*\.pyspy\.`), "py-spy"},
	{regexp.MustCompile(`^threaddump/.*\.eustack\.`), "eu-stack"},
	{regexp.MustCompile(`^otlp/`), "otlp"},
	{regexp.MustCompile(`^gotrace/`), "go-trace"},
	{regexp.MustCompile(`^(pstats|callgrind|pyinstrument|austin|stackprof)/`), "$1"},
	{regexp.MustCompile(`^(?:nativeheap|stackcount)/mill\.(\w+)$`), "$1"},
	{regexp.MustCompile(`^clang/`), "trace"},
	{regexp.MustCompile(`^picture/.*\.svg$`), "flamegraph-svg"},
	{regexp.MustCompile(`^picture/.*\.html$`), "async-profiler-html"},
	{regexp.MustCompile(`process(es|-snapshots)\.json$`), "gt-processes"},
	{regexp.MustCompile(`(garbage-collector|collections)\.json$`), "gt-garbage-collections"},
	{regexp.MustCompile(`\.ston`), "gt-space-tally"},
	{regexp.MustCompile(`(message-?tally|^gt/).*\.txt$`), "message-tally"},
	{regexp.MustCompile(`\.folded$|-collapsed-|/stackcollapse/`), "folded"},
	{regexp.MustCompile(`\.cpuprofile$`), "cpuprofile"},
	{regexp.MustCompile(`\.heapprofile`), "heapprofile"},
	{regexp.MustCompile(`\.heapsnapshot`), "heapsnapshot"},
	{regexp.MustCompile(`\.speedscope\.json$`), "speedscope"},
	{regexp.MustCompile(`\.trace\.json|/Chrome/|/trace-event/`), "trace"},
	{regexp.MustCompile(`\.perf\.data$`), "perf.data"},
	{regexp.MustCompile(`\.perf\.txt$|^perf/.*\.(txt|gz|perf)$`), "perf-script"},
	{regexp.MustCompile(`\.deep-copy\.txt$`), "deep-copy"},
	{regexp.MustCompile(`\.jfr`), "jfr"},
	{regexp.MustCompile(`^instruments/`), "xctrace"},
	{regexp.MustCompile(`^jerryscript/.*\.bin$`), "jerryscript"},
	{regexp.MustCompile(`^(pprof|awkward)/|\.pb\.gz$`), "pprof"},
	{regexp.MustCompile(`^(aboutmemory|awsy|gecko|perfetto|simpleperf)/`), "$1"},
}

func expectedFormat(path string) string {
	for _, rule := range formatByPath {
		if match := rule.pattern.FindStringSubmatchIndex(path); match != nil {
			return string(rule.pattern.ExpandString(nil, rule.format, path, match))
		}
	}
	return ""
}

// filesUnder returns the files in a folder and below it.
func filesUnder(t testing.TB, folder string) (files []kit.File) {
	kit.Must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, kit.File{Name: relative(folder, path), Data: kit.ReadFile(t, path)})
		}
		return err
	}))
	return files
}

// profilesUnder leaves out of filesUnder what is no profile by itself.
func profilesUnder(t testing.TB, folder string) (profiles []kit.File) {
	for _, f := range filesUnder(t, folder) {
		if expectedFormat(f.Name) != "" {
			profiles = append(profiles, f)
		}
	}
	return profiles
}

// overFixturesAndSamples runs a test on the project's own files, and on those beside the checkout.
func overFixturesAndSamples(t *testing.T, test func(t *testing.T, folder string)) {
	t.Run("fixtures", func(t *testing.T) { test(t, kit.Fixture("")) })
	t.Run("samples", func(t *testing.T) { test(t, kit.SampleFolder(t, "")) })
}

func TestEveryFileIsToldByContentAlone(t *testing.T) {
	overFixturesAndSamples(t, func(t *testing.T, folder string) {
		for _, f := range filesUnder(t, folder) {
			c, want := openBytes(t, f.Data), expectedFormat(f.Name)
			if want != "" && len(c.Entries) == 0 {
				t.Errorf("%s is %s, but: %v", f.Name, want, c.Skipped)
			}
			for _, e := range c.Entries {
				if got := e.Value(model.FormatColumn).String(); got != want {
					t.Errorf("%s was read as %q, not %q", f.Name, got, want)
					break
				}
			}
		}
	})
}

func TestOtherFilesGiveNoRows(t *testing.T) {
	files := []kit.File{
		file("server.log", "2026-01-02 10:00:00 GET /a;jsessionid=1 200 512\n2026-01-02 10:00:01 GET /b 404 0\n"),
		file("access.log", `10.0.0.1 - - [02/Jan/2026:10:00:00 +0000] "GET /a;v=1 HTTP/1.1" 200 512`+"\n"),
		file("syslog", "Jan  2 10:00:00 host cron[12]: done; exit status 0\nJan  2 10:00:01 host cron[13]: done; exit status 1\n"),
		file("dmesg", "[    0.000000] Linux version 6.1\n[    0.120000] pci 0000:00:01.0: irq 9\n"),
		file("go-test.log", "ok  \tshop/cart\t0.012s\nBenchmarkAdd-8 \t 1000000\t 1052 ns/op\nPASS\n"),
		file("cover.out", "mode: set\nshop/cart.go:10.10,12.2 1 0\nshop/cart.go:15.10,17.2 3 1\n"),
		file("git.log", "e626925c cart: fix the total\n3c4a0fbf Release (tag: v1.2.3)\n56a480e8 Add a till\n"),
		file("changelog", "  Types added:\n  44e3270 a new type (file ext. ELN)\n"),
		file("meminfo", "MemTotal: 24102\nMemFree: 379\n"),
		file("table.csv", "host,cpu\na,1\nb,2\n"),
		file("semicolons.csv", "host;cpu;count\na;1;2\nb;3;4\n"),
		file("spaced.csv", "host; cpu\na; 1\nb; 3\n"),
		file("numbers", "1\n2\n3\n"),
		file("pairs", "1 2\n3 4\n"),
		file("list.yaml", "- 1\n- 2\n"),
		file("pid", "4711\n"),
		file("config.yaml", "port: 80\nworkers: 4\n"),
		file("config.ini", "; settings\nport = 80\nworkers = 4\n"),
		file("loop.c", "int main() {\n  for (int i = 0;i < 3;i++) f(i);\n  return 0;\n}\n"),
		file("package.json", `{"name": "shop", "version": "1.0.0", "meta": {"version": 3}, "nodes": [{"id": 1}], "profiles": ["dev"]}`),
		file("graph.json", `{"nodes": [{"id": 1, "children": [2]}], "edges": [[1, 2]], "samples": [1, 2]}`),
		file("array.json", `[{"name": "a", "ts": 1}, {"name": "b", "ts": 2}]`),
		file("lines.json", "{\"level\": \"info\", \"n\": 1}\n{\"level\": \"warn\", \"n\": 2}\n"),
		file("pom.xml", `<?xml version="1.0"?><project><node><row>1</row></node></project>`),
		file("page.html", "<!doctype html>\n<p>a&nbsp;b 1\n"),
		file("blank", "\n\n \n"),
		{Name: "zeros", Data: make([]byte, 4096)},
	}
	picture := image.NewGray(image.Rect(0, 0, 40, 40))
	var images [3]bytes.Buffer
	kit.Must(t, png.Encode(&images[0], picture))
	kit.Must(t, jpeg.Encode(&images[1], picture, nil))
	kit.Must(t, gif.Encode(&images[2], picture, nil))
	for i, name := range []string{"png", "jpeg", "gif"} {
		files = append(files, kit.File{Name: name, Data: images[i].Bytes()})
	}
	for _, folder := range []string{"model", "docs", ".ci"} {
		files = append(files, filesUnder(t, kit.Fixture("../"+folder))...)
	}
	for _, name := range []string{"go.mod", "go.sum", "Makefile"} {
		files = append(files, kit.File{Name: name, Data: fixture(t, "../"+name)})
	}
	for _, f := range files {
		if got := outcome(openBytes(t, f.Data)); len(got) != 1 || !strings.Contains(got[0], "not a profile in a known format") {
			t.Errorf("%s: %q", f.Name, got)
		}
	}
}

func TestAwkwardSamples(t *testing.T) {
	type expected struct {
		File, Measure string
		Entries       int
		Total         float64
		Stacks        map[string]float64
		Error         bool
	}
	all := formattest.Decoded[[]expected](t, kit.Sample(t, "awkward/expected.json"))
	kit.Equal(t, "cases", len(all), len(kit.Samples(t, "awkward/*"))-len([]string{"SOURCES.md", "expected.json"}))
	for _, want := range all {
		t.Run(want.File, func(t *testing.T) {
			c := openPaths(t, kit.Sample(t, "awkward/"+want.File))
			if want.Error {
				refuses(t, c, "cut short")
				kit.Equal(t, "path", c.Skipped[0].Path, want.File)
				return
			}
			kit.Equal(t, "skipped", c.Skipped, nil)
			kit.Equal(t, "entries", len(c.Entries), want.Entries)
			lens := kit.Lens(t, c, want.Measure)
			kit.Equal(t, "total", kit.Total(lens, c.Entries...), want.Total)
			if want.File == "spaces.perf.txt" {
				want.Stacks = formattest.WithoutParameters(want.Stacks)
			}
			if want.Stacks != nil {
				kit.Equal(t, "stacks", kit.Stacks(t, lens, c.Entries...), want.Stacks)
			}
			if want.File == "default-sample-type.pb.gz" {
				kit.Equal(t, "default", c.Entries[0].Default, lens.Measure)
			}
		})
	}
}
