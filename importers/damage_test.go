package importers

import (
	"archive/zip"
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// survive opens any bytes. They must give entries that add up, or reasons.
func survive(t *testing.T, data []byte) *model.Collection {
	t.Helper()
	l := limited(func(l *Limits) { l.Expanded, l.Buffer, l.Stacks = 16<<20, 64<<20, 1<<21 })
	c := l.OpenBytes(t.Context(), "in", data)
	for _, problem := range c.Skipped {
		if reason := problem.Reason; reason == "" || strings.Contains(reason, "a fault in Flamebook") || strings.HasSuffix(reason, "EOF") {
			t.Errorf("%d bytes: the reason is %q", len(data), reason)
		}
	}
	formattest.AddsUp(t, c)
	return c
}

func FuzzLoader(f *testing.F) {
	var small []kit.File
	for _, p := range profilesUnder(f, kit.Fixture("")) {
		if len(p.Data) < 4<<10 {
			small = append(small, p)
			f.Add(p.Data)
		}
	}
	for _, pack := range archivers {
		f.Add(pack(f, small[0], kit.File{Name: "k=v/inner", Data: pack(f, threeFiles...)}))
	}
	f.Add(xzOf(f, tarOf(f, threeFiles...)))
	f.Add([]byte("BZh91AY&SY"))
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, data) })
}

func saysSo(c *model.Collection) bool {
	return len(c.Skipped) > 0 || slices.ContainsFunc(c.Entries, func(e *model.Entry) bool { return e.Partial })
}

func TestEveryCutOfAContainerShows(t *testing.T) {
	check := func(t *testing.T, data []byte, padding int) {
		for length := range len(data) - padding {
			if c := survive(t, data[:length]); !saysSo(c) {
				t.Fatalf("cut after %d of %d bytes, it gives %q", length, len(data), outcome(c))
			}
		}
	}
	eachOf(t, compressors, func(t *testing.T, pack func(testing.TB, []byte) []byte) { check(t, pack(t, noisyLines(20)), 0) })
	for name, pack := range archivers {
		padding := map[string]int{"tar": tarBlock}[name] // one block of zeros is enough to end a tar
		t.Run(name, func(t *testing.T) { check(t, pack(t, threeFiles[:2]...), padding) })
	}
}

func TestACutArchiveKeepsWhatCameBefore(t *testing.T) {
	data := tarOf(t, threeFiles[0], file("b", "a;b 10\na;c 20\n"))
	gives(t, openBytes(t, data[:2*tarBlock]), "in/a 1", "in: cut short after 1024 bytes")
	gives(t, openBytes(t, data[:3*tarBlock+len("a;b 10\na;c 2")]), "in/a 1", "in/b 10 partial", "in: cut short after 1548 bytes")

	packed := gzipOf(t, tarOf(t, threeFiles[0], kit.File{Name: "b", Data: noisyLines(5000)}, threeFiles[2]))
	c := openBytes(t, packed[:len(packed)/2])
	kit.Equal(t, "partial", []bool{c.Entries[0].Partial, c.Entries[1].Partial}, []bool{false, true})
	kit.Equal(t, "skipped", c.Skipped[0].Path, "in")
}

func TestChecksumsAreRead(t *testing.T) {
	// The JSON ends long before the member does.
	profile := append(fixture(t, "v8/bakery.cpuprofile"), bytes.Repeat([]byte(" "), 2*headSize)...)
	stored := zipWith(t, zip.Store, kit.File{Name: "a", Data: profile})
	packed := gzipOf(t, profile)
	stored[len(stored)/2], packed[len(packed)-8] = '\n', ^packed[len(packed)-8]
	for _, data := range [][]byte{stored, packed} {
		c := openBytes(t, data)
		formattest.Mentions(t, formattest.Warnings(c), "checksum")
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
	}
}

// rounds is how many damaged copies of a file are tried. THOROUGH=1 asks for more.
func rounds(data []byte) int {
	n := min(12, 1+(128<<10)/(len(data)+1))
	if os.Getenv("THOROUGH") != "" {
		n *= 25
	}
	return n
}

// canEndAt reports whether a cut leaves what could be a whole, shorter file.
func canEndAt(f kit.File, data []byte, length int) bool {
	switch expectedFormat(f.Name) {
	case "folded", "perf-script", "deep-copy":
		return true
	case "goroutines", "java-threads", "py-spy", "faulthandler", "gdb", "eu-stack":
		return true
	case "massif", "jemalloc", "bpftrace", "dtrace":
		return true
	case "callgrind":
		return strings.HasSuffix(f.Name, ".rubyprof")
	case "otlp":
		return data[length] == '\n' || data[max(0, length-1)] == '\n'
	case "perfetto":
		const packetTag = 0x0a
		return data[length] == packetTag
	case "pprof":
		_, err := profile.ParseData(data[:length])
		return err == nil
	}
	return false
}

func TestDamagedProfiles(t *testing.T) {
	overFixturesAndSamples(t, func(t *testing.T, folder string) {
		for _, f := range profilesUnder(t, folder) {
			t.Run(f.Name, func(t *testing.T) { damage(t, f, formattest.Unpacked(t, filepath.Join(folder, f.Name))) })
		}
	})
}

func damage(t *testing.T, f kit.File, data []byte) {
	whole := survive(t, data)
	random := rand.New(rand.NewPCG(1, uint64(len(data))))
	n := rounds(data)
	if expectedFormat(f.Name) == "perf.data" {
		n = 1 + n/12 // each opening can read the running kernel's symbols, or start perf
	}
	for round := range n {
		length := random.IntN(len(data))
		cut := survive(t, data[:length])
		shows := saysSo(cut) || strings.Contains(formattest.Warnings(cut), "stopped early")
		if !shows && !slices.Equal(outcome(cut), outcome(whole)) && !canEndAt(f, data, length) {
			t.Errorf("cut after %d of %d bytes, it gives %.200q and says nothing", length, len(data), outcome(cut))
		}
		changed := bytes.Clone(data)
		for range 1 + round%4 {
			changed[random.IntN(len(data))] ^= 1 << random.IntN(8)
		}
		survive(t, changed)
	}
}

func TestCutsThatTextCanShow(t *testing.T) {
	for text, want := range map[string]string{
		"a;b 1 2\na;c 3 4\na;d 5":                                                      "line 3",
		"a 1 1.0: 1 cycles:\n\t1 f (/a)\n\na 1 2.0: 1 cycles:\n":                       "before the stack of the last sample",
		"heap profile: 3: 30 [5: 50] @ heap/2\n1: 10 [2: 20] @ 0x1 0x2\n":              "the header counts 5",
		"Weight\tSelf Weight\t\tSymbol Name\n100 ms\t99 ms\t \tmain\n1 ms\t1 ms\t \t ": "line 3",
	} {
		c := survive(t, []byte(text))
		formattest.Mentions(t, formattest.Warnings(c), want)
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
	}
}
