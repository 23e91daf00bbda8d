package perf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const dataFixture = "perf/bakery.perf.data"

func FuzzData(f *testing.F) {
	f.Setenv("PATH", "") // perf is not under test
	f.Add(madeUp().bytes)
	formattest.Fuzz(f, Data, dataFixture)
}

func TestDataDamaged(t *testing.T) {
	t.Setenv("PATH", "")
	formattest.Damaged(t, Data, kit.ReadFile(t, kit.Fixture(dataFixture)))
	formattest.Damaged(t, Data, madeUp().compressed(t))
}

// open reads a recording without the symbols that perf keeps in the user's home.
func open(t *testing.T, data []byte, symFS string) *model.Collection {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	m := formattest.Member("perf.data", data)
	m.SymFS = symFS
	c, err := formattest.Read(Data, m)
	kit.Must(t, err)
	return c
}

func bakery(t *testing.T) []byte { return kit.ReadFile(t, kit.Fixture(dataFixture)) }

func TestDataGolden(t *testing.T) {
	kit.Golden(t, dataFixture+".golden", kit.Dump(t, open(t, bakery(t), kit.Fixture("perf/symfs"))))
}

func sameStacks(t *testing.T, got, want *model.Collection, measure string) {
	t.Helper()
	byRow := func(c *model.Collection) map[string]stacks {
		rows := map[string]stacks{}
		for _, e := range c.Entries {
			rows[e.Value(model.ThreadColumn).String()+" "+e.Value(model.TIDColumn).String()] = kit.Stacks(t, kit.Lens(t, c, measure), e)
		}
		return rows
	}
	kit.Equal(t, measure, byRow(got), byRow(want))
}

func TestDataAgreesWithPerfScript(t *testing.T) {
	printed := formattest.File(t, Script, kit.Fixture("perf/bakery.perf.txt"))
	sameStacks(t, open(t, bakery(t), kit.Fixture("perf/symfs")), printed, "cpu-clock")
}

func TestDataSamples(t *testing.T) {
	t.Setenv("PATH", "") // the figures credit inlined code to its host, as a reading without perf does
	paths := kit.Samples(t, "perf/*.perf.data")
	kit.Equal(t, "samples", len(paths), 7)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			c := open(t, kit.ReadFile(t, path), kit.Sample(t, "perf/symfs"))
			formattest.CheckEvents(t, path, c, func(leaf formattest.Leaf) (string, string) {
				if leaf.Module != "shop" && leaf.Module != "reporter" {
					return "", "" // no other symbols come with the samples
				}
				return leaf.Function, "" // the two are one build, and so one module
			})
			needsPerf := strings.Contains(path, "dwarf")
			kit.Equal(t, "partial", c.Entries[0].Partial, needsPerf)
			if needsPerf {
				formattest.Mentions(t, formattest.Warnings(c), "only perf can unwind this recording, and perf is not installed")
			}
		})
	}
}

func TestDWARFThroughPerf(t *testing.T) {
	kit.Perf(t)
	path := kit.Sample(t, "perf/shop-dwarf.perf.data")
	c := open(t, kit.ReadFile(t, path), kit.Sample(t, "perf/symfs"))
	formattest.CheckEvents(t, path, c, func(formattest.Leaf) (string, string) { return "", "" })
	var parsing float64
	for stack, count := range kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...) {
		if strings.HasSuffix(stack, "pool_main;handle_request;parse_request") {
			parsing += count
		}
	}
	kit.Equal(t, "samples under parse_request's callers", parsing, 6)
	// The main thread has no samples, and still names its process.
	formattest.Mentions(t, kit.Dump(t, c), "label shop · pool worker 1 19542")
	kit.Equal(t, "partial", c.Entries[0].Partial, false)
}

func TestPerfThatSaysLittle(t *testing.T) {
	const sample = "node 7/7 0.000000020: 1 cycles: \n\t            1020 main (/missing/node)\n\n"
	p := madeUp()
	p.bytes[pipeHeaderSize+recordHeaderSize+25] |= userStackField >> 8
	for script, warning := range map[string]string{
		"printf '" + sample + "'":      "perf printed only 1 of the 4 samples",
		"echo 'not yours' >&2; exit 1": "only perf can unwind this recording, and perf gave no samples: not yours",
	} {
		folder := t.TempDir()
		kit.Must(t, os.WriteFile(filepath.Join(folder, "perf"), []byte("#!"+kit.Program(t, "/bin/sh")+"\n"+script), 0o755))
		t.Setenv("PATH", folder)
		c := open(t, p.bytes, "")
		formattest.Mentions(t, formattest.Warnings(c), warning)
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
	}
}

func TestMissingAndWrongBinaries(t *testing.T) {
	symFS := t.TempDir()
	c := open(t, bakery(t), symFS)
	formattest.Mentions(t, formattest.Warnings(c), "frames in /tmp/bakery/bakery have no name and show an offset; install their debug symbols, or give --symbols")
	formattest.Mentions(t, kit.Dump(t, c), "0x1;bakery+0x338;bakery+0x2")

	binary := kit.ReadFile(t, kit.Fixture("perf/symfs/tmp/bakery/bakery"))
	binary[bytes.Index(binary, []byte("GNU\x00"))+4]++
	kit.WriteFile(t, symFS, "tmp/bakery/bakery", binary)
	other := open(t, bakery(t), symFS)
	formattest.Mentions(t, formattest.Warnings(other), "was not used: it is not the recorded build")
	sameStacks(t, other, c, "samples")
}

func TestDataCutShort(t *testing.T) {
	data := bakery(t)
	whole := open(t, data, "")
	all, before := kit.Total(kit.Lens(t, whole, "samples"), whole.Entries...), 0.0
	for end := 8; end < len(data); end += 13 {
		c, err := formattest.Read(Data, formattest.Member("perf.data", data[:end]))
		if err != nil && before == 0 {
			formattest.Mentions(t, err.Error(), "cut short after")
			continue
		}
		kit.Must(t, err)
		count := kit.Total(kit.Lens(t, c, "samples"), c.Entries...)
		if !c.Entries[0].Partial || count < before || count > before+1 {
			t.Fatalf("cut at %d: %v samples after %v, partial %v", end, count, before, c.Entries[0].Partial)
		}
		before = count
	}
	kit.Equal(t, "samples before the features", before, all)
}

func TestASecondRecordingIsNotDroppedInSilence(t *testing.T) {
	c := open(t, append(bakery(t), bakery(t)...), "")
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
	formattest.Mentions(t, formattest.Warnings(c), "a second recording")
}

func TestKilledRecorder(t *testing.T) {
	const dataOffset, dataSize = 40, 48
	data := bakery(t)
	whole := open(t, data, kit.Fixture("perf/symfs"))
	data = data[:binary.LittleEndian.Uint64(data[dataOffset:])+binary.LittleEndian.Uint64(data[dataSize:])]
	clear(data[dataSize : dataSize+8])
	c := open(t, data, kit.Fixture("perf/symfs"))
	sameStacks(t, c, whole, "cpu-clock")
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestRecordingsThatNeedAnotherTool(t *testing.T) {
	const features = 72
	for advice, change := range map[string]func([]byte){
		"big-endian":               func(data []byte) { copy(data, swappedMagic) },
		"simpleperf report-sample": func(data []byte) { data[features+16] = 1 },
		"--threads":                func(data []byte) { data[features+3] |= 1 },
	} {
		data := bakery(t)
		change(data)
		_, err := formattest.Read(Data, formattest.Member("perf.data", data))
		formattest.Mentions(t, fmt.Sprint(err), advice)
	}
}
