package importers

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/testdata/kit"
)

// allocates fails the test if a function allocates more than so many MiB in all.
func allocates(t *testing.T, what string, most uint64, run func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > most {
		t.Errorf("%s took %d MiB", what, used)
	}
}

const smallAllowance = 32 << 20

func stingy() *Loader { return limited(func(l *Limits) { l.Expanded = smallAllowance }) }

// endless is a start, then one piece until the whole is past smallAllowance.
func endless(t testing.TB, pack func(testing.TB, []byte) []byte, start, piece string) []byte {
	const part = 1 << 20
	return slices.Concat(pack(t, []byte(start)), bytes.Repeat(pack(t, bytes.Repeat([]byte(piece), part/len(piece))), 2*smallAllowance/part))
}

func TestEndlessFilesAreRefusedBeforeTheyAreDecoded(t *testing.T) {
	for start, piece := range map[string]string{
		"a;b 1\n": "a;b 1\n", "# perf\n": "a 1 1.0: 1 cycles:\n\t1 f (/a)\n\n", `{"a": "`: "x", `{"b":`: " ",
		`{"nodes": [{"id": 1, "callFrame": {}}], "startTime": 0, "endTime": 1, "samples": [`: "1,",
	} {
		data := endless(t, zstdOf, start, piece)
		allocates(t, start, smallAllowance>>20, func() { refuses(t, stingy().OpenBytes(t.Context(), "in", data), "--max-expanded") })
	}
	eachOf(t, compressors, func(t *testing.T, pack func(testing.TB, []byte) []byte) {
		refuses(t, stingy().OpenBytes(t.Context(), "in", endless(t, pack, "a;b 1\n", "a;b 1\n")), "--max-expanded")
	})
}

func TestAnEndlessMemberCostsNoOther(t *testing.T) {
	bomb := kit.File{Name: "bomb", Data: endless(t, zstdOf, "a;b 1\n", "a;b 1\n")}
	const refusal = "in/bomb: unpacks to more than 32.0 MiB; raise the limit with --max-expanded"
	eachOf(t, archivers, func(t *testing.T, pack func(testing.TB, ...kit.File) []byte) {
		gives(t, stingy().OpenBytes(t.Context(), "in", pack(t, bomb, threeFiles[0])), "in/a 1", refusal)
	})
	bomb.Data = bytes.Repeat([]byte("a;b 1\n"), smallAllowance/5)
	gives(t, stingy().OpenBytes(t.Context(), "in", zipOf(t, bomb, threeFiles[0])), "in/a 1", refusal)
}

func TestAnEndlessArchiveIsRefusedEarly(t *testing.T) {
	c := stingy().OpenBytes(t.Context(), "in", endless(t, zstdOf, "", string(tarOf(t, threeFiles[0])[:2*tarBlock])))
	formattest.Mentions(t, c.Skipped[len(c.Skipped)-1].Reason, "--max-expanded")
	if untilTheLimit := smallAllowance / (2 * tarBlock); len(c.Entries) > untilTheLimit/10 {
		t.Errorf("it went on for %d entries", len(c.Entries))
	}
}

func TestWhatPacksWellIsStillRead(t *testing.T) {
	const n = 400_000
	well := kit.File{Name: "w", Data: zstdOf(t, bytes.Repeat([]byte("a;b 1\n"), n))}
	gives(t, stingy().OpenBytes(t.Context(), "in", tarOf(t, well, kit.File{Name: "x", Data: well.Data})), fmt.Sprint("in/w ", n), fmt.Sprint("in/x ", n))
}

func TestArchivesThatMultiply(t *testing.T) {
	multiply := func(data []byte, levels int) []byte {
		for range levels {
			data = zstdOf(t, tarOf(t, []kit.File{{Name: "w", Data: data}, {Name: "x", Data: data}, {Name: "y", Data: data}, {Name: "z", Data: data}}...))
		}
		return data
	}
	for flag, data := range map[string][]byte{
		"--max-expanded": multiply(bytes.Repeat([]byte("a;b 1\n"), 100_000), 7),
		"--max-nesting":  multiply([]byte("a;b 1\n"), 30),
	} {
		c := stingy().OpenBytes(t.Context(), "in", data)
		formattest.Mentions(t, c.Skipped[0].Reason, flag)
		if len(c.Entries) > 20 || len(c.Skipped) > 200 {
			t.Errorf("%s: it went on for %d entries and %d refusals", flag, len(c.Entries), len(c.Skipped))
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for name, wrap := range map[string]func(testing.TB, []byte) []byte{
		"gzip": gzipOf,
		"zip":  func(t testing.TB, data []byte) []byte { return zipOf(t, kit.File{Name: "x", Data: data}) },
	} {
		data := []byte("a;b 1\n")
		for range DefaultOptions().Limits.Nesting {
			data = wrap(t, data)
		}
		kit.Equal(t, name, len(openBytes(t, data).Entries), 1)
		refuses(t, openBytes(t, wrap(t, data)), "packed in more than 16 layers; raise the limit with --max-nesting")
	}
}

func TestTooManyMembersCostOnlyTheirSource(t *testing.T) {
	for _, crowded := range []string{folderOf(t, "in", threeFiles...), kit.WriteFile(t, t.TempDir(), "in", zipOf(t, threeFiles...))} {
		c := limited(func(l *Limits) { l.Members = 2 }).Open(t.Context(), crowded, folderOf(t, "other", threeFiles[:2]...))
		kit.Equal(t, "refusals", len(c.Skipped), 1)
		formattest.Mentions(t, c.Skipped[0].Reason, "--max-members")
		kit.Equal(t, "the last entry", c.Entries[len(c.Entries)-1].Key, "other/deep/er/b")
	}
}

func TestEachLimitNamesItsFlag(t *testing.T) {
	for flag, data := range map[string][]byte{
		"max-line": []byte("a;b;c;d 1\n"), "max-depth": []byte("a;b;c;d 1\n"), "max-stacks": []byte("a;b;c;d 1\n"),
		"max-buffer": fixture(t, "pprof/bakery.pb.gz"),
	} {
		l := limited(func(l *Limits) {
			for _, limit := range l.Flags() {
				if limit.Name == flag {
					*limit.Value = 3
				}
			}
		})
		refuses(t, l.OpenBytes(t.Context(), "in", data), "--"+flag)
	}
}

func TestHugeWindows(t *testing.T) {
	wideXz := xzOf(t, []byte("a;b 1\n"))
	header := wideXz[xzHeaderSize:][:12]
	kit.Equal(t, "a block header with one LZMA2 filter", header[:4], []byte{2, 0, 0x21, 1})
	header[4] = 40 // 4 GiB
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	const zstdMagic, emptyBlock = "\x28\xb5\x2f\xfd", "\x01\x00\x00"
	for name, data := range map[string][]byte{
		"xz":               wideXz,
		"a later xz":       slices.Concat(xzOf(t, []byte("a;b 1\n")), wideXz),
		"zstd":             []byte(zstdMagic + "\x00\xb0" + emptyBlock),
		"zstd by its size": []byte(zstdMagic + "\xe0\x00\x00\x00\x00\x02\x00\x00\x00" + emptyBlock),
	} {
		allocates(t, name, 8, func() { refuses(t, openBytes(t, data), "--max-buffer") })
	}
}

// TestLengthsThatLie writes a large number at every place of each binary fixture.
func TestLengthsThatLie(t *testing.T) {
	lies := []string{"\xff\xff\xff\x1f", "\x1f\xff\xff\xff", "\xff\xff\xff\xff\x01", "\x9a\x00\xa0\x00\x00", "\xff\xff\xff\xff\xff\xff\xff\xff\x7f"}
	files := []kit.File{{Name: "zip", Data: zipOf(t, threeFiles[0])}, {Name: "zstd", Data: zstdOf(t, noisyLines(3))}}
	for _, f := range profilesUnder(t, kit.Fixture("")) {
		f.Data = formattest.Unpacked(t, kit.Fixture(f.Name))
		if member.FromBytes(t.Context(), "", f.Data, Options{}).TextHead() == nil {
			files = append(files, f)
		}
	}
	for _, f := range files {
		stride := 1 + len(f.Data)/(30*rounds(f.Data))
		for i, at := 0, 0; at < len(f.Data); i, at = i+1, at+stride {
			data := bytes.Clone(f.Data)
			copy(data[at:], lies[i%len(lies)])
			allocates(t, fmt.Sprint(f.Name, " at ", at), 100, func() { survive(t, data) })
		}
	}
}

func TestNestedAMillionDeep(t *testing.T) {
	const deep = 1_000_000
	snapshot, _, _ := strings.Cut(string(fixture(t, "jerryscript/stopwatch.bin")), "items")
	documents := map[string]string{
		"[" + strings.Repeat("[", deep):                               "10,000 levels",
		"<trace-query-result>" + strings.Repeat("<node>", deep):       "100 levels",
		"GtSpaceTallyReport{#spaceTally:" + strings.Repeat("[", deep): "10,000 levels",
		snapshot + "items" + strings.Repeat("\x81", deep):             "level",
	}
	for _, f := range profilesUnder(t, kit.Fixture("")) {
		if text := strings.TrimSpace(string(f.Data)); text[0] == '{' {
			words := "10,000 levels"
			if expectedFormat(f.Name) == "heapsnapshot" {
				words = "cut short" // its own scanner passes over any depth
			}
			documents[text[:len(text)-1]+`, "more": `+strings.Repeat(`{"a":`, deep)] = words
		}
	}
	for text, words := range documents {
		allocates(t, text[:40], 64, func() {
			c := survive(t, []byte(text))
			if said := fmt.Sprint(c.Skipped, c.Warnings); !saysSo(c) || !strings.Contains(said, words) {
				t.Errorf("%.40q: %s", text, said)
			}
		})
	}
}

func TestCyclicCallTrees(t *testing.T) {
	const frame = `"callFrame": {"functionName": "f"}`
	const times = `"startTime": 0, "endTime": 2, "samples": [2], "timeDeltas": [1]`
	for _, text := range []string{
		`{"nodes": [{"id": 1, ` + frame + `, "children": [2]}, {"id": 2, ` + frame + `, "children": [1]}], ` + times + `}`,
		`{"nodes": [{"id": 1, ` + frame + `}, {"id": 2, ` + frame + `, "parent": 2}], ` + times + `}`,
		`{"traceEvents": [], "stackFrames": {"1": {"name": "f", "parent": "1"}}, "samples": [{"tid": 1, "ts": 1, "sf": "1", "weight": 1}]}`,
	} {
		c := survive(t, []byte(text))
		formattest.Mentions(t, formattest.Warnings(c), "circle")
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
	}
}

func exportsAll(t *testing.T, c *model.Collection) {
	for _, format := range export.Formats {
		needsObjects := format.Name == "heapsnapshot" || format.Name == "gexf"
		if (c.Entries[0].Heap != nil || !needsObjects) && len(exported(t, c, format.Name)) == 0 {
			t.Errorf("%s is empty", format.Name)
		}
	}
}

func TestADeepStackOpensAndExports(t *testing.T) {
	frames := make([]string, 20_000)
	for i := range frames {
		frames[i] = fmt.Sprint("f", i)
	}
	stack := strings.Join(frames, ";")
	c := openBytes(t, []byte(stack+" 7\n"))
	exportsAll(t, c)
	for _, format := range []string{"folded", "pprof", "speedscope"} {
		again := openBytes(t, exported(t, c, format))
		kit.Equal(t, format, kit.Stacks(t, kit.Lens(t, again, "samples"), again.Entries...), map[string]float64{stack: 7})
	}
}

func TestALongChainOfObjectsOpensAndExports(t *testing.T) {
	const n, nodeFields = 20_000, 5
	var nodes, edges, names []string
	for i := range n {
		nodes = append(nodes, fmt.Sprintf("0,%d,%d,8,%d", i, i+1, min(1, n-1-i)))
		edges, names = append(edges, fmt.Sprint("0,0,", (i+1)*nodeFields)), append(names, fmt.Sprintf(`"Class%d"`, i))
	}
	c := openBytes(t, fmt.Appendf(nil, `{"snapshot": {"meta": {
		"node_fields": ["type", "name", "id", "self_size", "edge_count"], "node_types": [["object"]],
		"edge_fields": ["type", "name_or_index", "to_node"], "edge_types": [["property"]]}, "node_count": %d, "edge_count": %d},
		"nodes": [%s], "edges": [%s], "strings": [%s]}`, n, n-1, strings.Join(nodes, ","), strings.Join(edges[:n-1], ","), strings.Join(names, ",")))
	gives(t, c, fmt.Sprint("in ", 8*n))
	exportsAll(t, c)
}

func TestManyMembersOpenAndExport(t *testing.T) {
	files := make([]kit.File, 100_000)
	for i := range files {
		files[i] = file(fmt.Sprint(i%100, "/", i), fmt.Sprintf("main;f%d 1\n", i%1000))
	}
	c := openBytes(t, tarOf(t, files...))
	kit.Equal(t, "entries", len(c.Entries), len(files))
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(len(files)))
	exportsAll(t, c)
}
