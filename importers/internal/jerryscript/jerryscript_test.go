package jerryscript

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

const fixture, fixtureApp = "jerryscript/stopwatch.bin", "jerryscript/stopwatch.fba"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestDamaged(t *testing.T) { formattest.Damaged(t, Format, kit.ReadFile(t, kit.Fixture(fixture))) }

func FuzzSourceMap(f *testing.F) {
	f.Add("AAAA,wCCoBA;KDfA,C", 1, 5)
	f.Fuzz(func(t *testing.T, mappings string, line, column int) {
		quoted, _ := json.Marshal(mappings)
		var m sourceMap
		if json.Unmarshal([]byte(`{"sources":["a","b"],"mappings":`+string(quoted)+"}"), &m) != nil {
			return
		}
		if source, at, mapped := m.original(line, column); mapped && (source == "" || at < 0) {
			t.Errorf("mapped to %q, line %d", source, at)
		}
	})
}

func TestSample(t *testing.T) {
	type tally struct{ Count, Size int64 }
	var want struct {
		NodeCount, EdgeCount, TotalSize float64
		ByType                          map[string]tally
		Functions                       []struct {
			ID                   uint64
			Name, NameWithoutFba string
		}
		WithSyntheticRoot struct {
			kit.HeapSummary
			RootIDs []uint64
		}
	}
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Sample(t, "jerryscript/clockface.expected.json")), &want))
	path := kit.Sample(t, "jerryscript/clockface.bin")
	c := formattest.File(t, Format, path)
	e := c.Entries[0]
	kit.Equal(t, "warnings", c.Warnings, nil)
	kit.Equal(t, "totals", []float64{kit.Total(kit.Lens(t, c, "size"), e), kit.Total(kit.Lens(t, c, "objects"), e), e.Value("references").Amount().Float()},
		[]float64{want.TotalSize, want.NodeCount, want.EdgeCount})

	g, byType := formattest.Graph(t, e), map[string]tally{}
	for o := range g.Where(func(o heap.Object) bool { return !g.Added(o) }) {
		sum := byType[g.Type(o).Name]
		byType[g.Type(o).Name] = tally{sum.Count + 1, sum.Size + g.Size(o)}
	}
	kit.Equal(t, "by type", byType, want.ByType)
	formattest.SameObjects(t, g, want.WithSyntheticRoot.Objects)
	var roots []uint64
	group, _ := g.WithID(3)
	for r := range g.References(group) {
		roots = append(roots, g.ID(r.To))
	}
	kit.Equal(t, "roots", roots, want.WithSyntheticRoot.RootIDs)

	alone := formattest.Graph(t, formattest.Bytes(t, Format, "input", kit.ReadFile(t, path)).Entries[0])
	for _, function := range want.Functions {
		o, _ := g.WithID(function.ID)
		kit.Equal(t, "names", []string{g.Name(o), alone.Name(o)}, []string{function.Name, function.NameWithoutFba})
	}
}

// twoBuilds is a package that puts onLap on line 1 for one device and on line 2 for another.
func twoBuilds(t *testing.T) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range map[string]string{
		"manifest.json": `{"sourceMaps":{"device":{"atlas":{"app/index.js":"a"},"vulcan":{"app/index.js":"v"}}}}`,
		"a":             `{"sourceRoot":"src","sources":["a.js"],"mappings":"AAAA"}`,
		"v":             `{"sources":["v.js"],"mappings":"AACA"}`,
	} {
		w, err := archive.Create(name)
		kit.Must(t, err)
		_, err = w.Write([]byte(text))
		kit.Must(t, err)
	}
	kit.Must(t, archive.Close())
	return out.Bytes()
}

func TestChoosingTheApp(t *testing.T) {
	folder := t.TempDir()
	two, broken := kit.WriteFile(t, folder, "two.fba", twoBuilds(t)), kit.WriteFile(t, folder, "broken.fba", []byte("PK"))
	for _, test := range []struct{ file, fba, device, want string }{
		{"x.bin", two, "atlas", "onLap - src/a.js:1"},
		{"two.bin", "", "vulcan", "onLap - v.js:2"},
		{"x.bin", two, "", "onLap; functions keep their bundled names: two.fba: choose among its builds for atlas, vulcan with --device, or in File > Symbols"},
		{"x.bin", "", "", "onLap; functions keep their bundled names: choose among broken.fba, two.fba with --fba"},
		{"broken.bin", "", "", "onLap; functions keep their bundled names: broken.fba: zip: not a valid zip file"},
		{"x.bin", two, "mira", "--fba " + two + `: it has no build for "mira", only for atlas, vulcan`},
		{"x.bin", broken, "", "--fba " + broken + ": zip: not a valid zip file"},
	} {
		m := formattest.Member(test.file, kit.ReadFile(t, kit.Fixture(fixture)))
		m.Folder, m.FBA, m.Device = member.DiskFolder(folder), test.fba, test.device
		c, err := formattest.Read(Format, m)
		if err != nil {
			kit.Equal(t, "error", err.Error(), test.want)
			continue
		}
		g := formattest.Graph(t, c.Entries[0])
		o, _ := g.WithID(0x90000009)
		got := []string{g.Name(o)}
		for _, warning := range c.Warnings {
			got = append(got, warning.Reason)
		}
		kit.Equal(t, "name and warnings", strings.Join(got, "; "), test.want)
	}
}

func TestAnAppFromAnotherFolder(t *testing.T) {
	m := formattest.Member("x.bin", kit.ReadFile(t, kit.Fixture(fixture)))
	m.Opened = []string{"x.bin", kit.Fixture(fixtureApp)}
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	kit.Equal(t, "mapped", kit.Stacks(t, kit.Lens(t, c, "size"), c.Entries...)["(GC roots);global;onLap - app/laps.js:21"], 320)
}

func TestAnAppIsPassedOverOnlyBesideASnapshot(t *testing.T) {
	m := formattest.Member("stopwatch.fba", kit.ReadFile(t, kit.Fixture(fixtureApp)))
	if _, err := formattest.Read(App, m); err == nil || !strings.Contains(err.Error(), "--fba") {
		t.Errorf("alone it gave %v", err)
	}
	m.Folder = member.DiskFolder(kit.Fixture("jerryscript"))
	if _, err := formattest.Read(App, m); !errors.Is(err, member.ErrCompanion) {
		t.Errorf("beside a snapshot it gave %v", err)
	}
}

func TestAReferenceToNothingIsLeftOut(t *testing.T) {
	const lastString = "\x1a\x90\x00\x00\x0f"
	data := slices.Clone(kit.ReadFile(t, kit.Fixture(fixture)))
	data[bytes.LastIndex(data, []byte(lastString))+len(lastString)-1] = 0xee
	c := formattest.Bytes(t, Format, "js-heap. 2026-01-05.9.05.07.bin", data)
	e := c.Entries[0]
	kit.Equal(t, "warning", c.Warnings[0].Reason, "references left out because one of their objects is missing: 1")
	kit.Equal(t, "partial", e.Partial, true)
	kit.Equal(t, "time", e.Value("time").String(), "2026-01-05T09:05:07Z")
	kit.Equal(t, "the string is a root now", kit.Stacks(t, kit.Lens(t, c, "size"), e)["(GC roots);(string)"], 32)
}
