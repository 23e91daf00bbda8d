package pprof

import (
	"bytes"
	"cmp"
	"runtime/pprof"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "pprof/bakery.pb.gz"

func TestGolden(t *testing.T) { formattest.Golden(t, Format, fixture) }
func TestDamaged(t *testing.T) {
	formattest.Damaged(t, Format, formattest.Unpacked(t, kit.Fixture(fixture)))
}

func plain(t kit.Failer, p *profile.Profile) []byte {
	var file bytes.Buffer
	kit.Must(t, p.WriteUncompressed(&file))
	return file.Bytes()
}

func TestAgreesWithGooglePprof(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		p := kit.DrawPprof(t)
		p.DropFrames = rapid.SampledFrom([]string{"", "a"}).Draw(t, "drop")
		c := formattest.Bytes(t, Format, "input", plain(t, p))
		kit.Must(t, p.RemoveUninteresting())
		for i, sampleType := range p.SampleType {
			kit.Equal(t, sampleType.Type, kit.Stacks(t, kit.Lens(t, c, sampleType.Type), c.Entries...), kit.PprofStacks(p, i))
		}
	})
}

// FuzzAgainstGooglePprof holds the decoder to the reference on whatever both accept, and
// lets it accept nothing that the reference finds invalid.
func FuzzAgainstGooglePprof(f *testing.F) {
	f.Add(formattest.Unpacked(f, kit.Fixture(fixture)))
	f.Fuzz(func(t *testing.T, data []byte) {
		formattest.Survives(t, Format, data)
		c, err := formattest.Read(Format, formattest.Member("input", data))
		p, referenceErr := profile.ParseUncompressed(data)
		if err != nil || referenceErr != nil {
			return
		}
		kit.Must(t, p.CheckValid())
		_ = p.RemoveUninteresting() // on a bad expression, neither drops anything
		if !spelledPlainly(p) {
			return
		}
		for i, id := range c.Entries[0].Measures() {
			if c.Measures[id].Unit == p.SampleType[i].Unit {
				kit.Equal(t, "stacks", kit.Stacks(t, model.Lens{Collection: c, Measure: id}, c.Entries...), kit.PprofStacks(p, i))
			}
		}
	})
}

// spelledPlainly leaves out the names that the model deliberately mends, and values that floats cannot add.
func spelledPlainly(p *profile.Profile) bool {
	ok := true
	for _, f := range p.Function {
		ok = ok && f.Name != "" && f.Name[0] != '_' && utf8.ValidString(f.Name)
	}
	for _, l := range p.Location {
		ok = ok && (l.Mapping == nil || l.Address != 0 && l.Mapping.File != "" && utf8.ValidString(l.Mapping.File))
	}
	for _, s := range p.Sample {
		for _, value := range s.Value {
			ok = ok && value < 1<<45 && value > -1<<45
		}
	}
	return ok
}

func TestEveryCutIsRefused(t *testing.T) {
	var file bytes.Buffer
	kit.Must(t, pprof.Lookup("goroutine").WriteTo(&file, 0))
	whole := formattest.Unpacked(t, kit.WriteFile(t, t.TempDir(), "goroutine.pb.gz", file.Bytes()))
	for length := range len(whole) {
		if _, err := formattest.Read(Format, formattest.Member("input", whole[:length])); err == nil {
			t.Fatalf("%d of %d bytes passed for a whole profile", length, len(whole))
		}
	}
}

func TestGoTextHasNames(t *testing.T) {
	var text bytes.Buffer
	kit.Must(t, pprof.Lookup("goroutine").WriteTo(&text, 1))
	reference, err := profile.ParseData(text.Bytes())
	kit.Must(t, err)
	var want float64
	for _, s := range reference.Sample {
		want += float64(s.Value[0])
	}
	c := formattest.Bytes(t, Legacy, "input", bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte("\r\n")))
	lens := kit.Lens(t, c, "goroutine")
	kit.Equal(t, "total", kit.Total(lens, c.Entries...), want)
	if dump := kit.Dump(t, c); !strings.Contains(dump, "testing.tRunner;flamebook/importers/internal/pprof.TestGoTextHasNames;") {
		t.Errorf("the test's own stack is missing from\n%s", dump)
	}
}

const legacyFixture = "pprof/contention.txt"

func FuzzLegacy(f *testing.F)        { formattest.Fuzz(f, Legacy, legacyFixture) }
func TestLegacyGolden(t *testing.T)  { formattest.Golden(t, Legacy, legacyFixture) }
func TestLegacyAsSaved(t *testing.T) { formattest.AsSaved(t, Legacy, legacyFixture) }

func TestUnitsAndDefault(t *testing.T) {
	for _, named := range []string{"", "space"} {
		p := &profile.Profile{
			SampleType: []*profile.ValueType{{Type: "space", Unit: "kilobytes"}, {Type: "wait", Unit: "ms"}},
			Sample:     []*profile.Sample{{Value: []int64{2, 3}}}, DefaultSampleType: named,
		}
		c := formattest.Bytes(t, Format, "input", plain(t, p))
		kit.Equal(t, "default", c.Measures[c.Entries[0].Default].Name, cmp.Or(named, "wait"))
		kit.Equal(t, "space", kit.Stacks(t, kit.Lens(t, c, "space"), c.Entries...), map[string]float64{model.NoStack: 2048})
		kit.Equal(t, "wait", kit.Total(kit.Lens(t, c, "wait"), c.Entries...), 3e6)
	}
}
