package gt

import (
	"fmt"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

var fixtures = map[string]member.Format{
	"gt/processes.json": Processes, "gt/collections.json": Collections,
	"gt/tally.txt": Tally, "gt/andreas.txt": Tally, "gt/space-tally.ston": SpaceTally,
}

func TestFixtures(t *testing.T) {
	for name, format := range fixtures {
		t.Run(name, func(t *testing.T) {
			formattest.Golden(t, format, name)
			formattest.AsSaved(t, format, name)
			formattest.Damaged(t, format, kit.ReadFile(t, kit.Fixture(name)))
			if strings.HasSuffix(name, ".json") {
				formattest.KeysSorted(t, format, name)
			}
		})
	}
}

func FuzzProcesses(f *testing.F)   { formattest.Fuzz(f, Processes, "gt/processes.json") }
func FuzzCollections(f *testing.F) { formattest.Fuzz(f, Collections, "gt/collections.json") }
func FuzzTally(f *testing.F)       { formattest.Fuzz(f, Tally, "gt/tally.txt", "gt/andreas.txt") }
func FuzzSTON(f *testing.F)        { formattest.Fuzz(f, SpaceTally, "gt/space-tally.ston") }

func TestRealTallies(t *testing.T) {
	type figures struct {
		Label          string
		Ms             float64
		Stacks, Depth  int
		Tallies, Taken string
	}
	for name, want := range map[string]figures{
		"md5.txt":           {"Morphic UI Process", 187084, 27, 16, "280645", "280647000000"},
		"md5-no-leaves.txt": {"Morphic UI Process", 178592, 25, 16, "267909", "267909000000"},
		"string-append.txt": {"535298048", 9911, 3, 2, "24038", "24081000000"},
		"empty-tree.txt":    {"535298048", 0, 0, 0, "807", "807000000"},
	} {
		c := formattest.File(t, Tally, kit.Sample(t, "messagetally/"+name))
		kit.Equal(t, "rows", len(c.Entries), 1)
		e, lens := c.Entries[0], kit.Lens(t, c, "wall")
		got := figures{Label: e.Label, Ms: kit.Total(lens, e) / 1e6, Tallies: e.Value("tallies").String(), Taken: e.Value("duration").String()}
		for stack := range kit.Stacks(t, lens, e) {
			got.Stacks, got.Depth = got.Stacks+1, max(got.Depth, strings.Count(stack, ";")+1)
		}
		kit.Equal(t, name, got, want)
	}
}

func TestTallyTexts(t *testing.T) {
	whole := string(kit.ReadFile(t, kit.Fixture("gt/tally.txt")))
	read := func(text string) string { return kit.Dump(t, formattest.Bytes(t, Tally, "input", []byte(text))) }
	kit.Equal(t, "with CR endings and one LF", read(strings.Replace(strings.ReplaceAll(whole, "\n", "\r"), "run.\r", "run.\n", 1)), read(whole))

	twice := formattest.Bytes(t, Tally, "input", []byte(whole+whole))
	kit.Equal(t, "two in one transcript", kit.Total(kit.Lens(t, twice, "wall"), twice.Entries...), 2*950e6)

	for how, text := range map[string]string{
		"cut short":  whole[:strings.Index(whole, ">>paint")],
		"a bad line": strings.Replace(whole, "{120ms}", "{12Oms}", 1),
	} {
		kit.Equal(t, how+" is partial", formattest.Bytes(t, Tally, "input", []byte(text)).Entries[0].Partial, true)
	}
	for text, reason := range map[string]string{
		" - no tallies obtained\n":                              "no tallies",
		"This simulation took 0.0 seconds.\n**Tree**\n2 A>>b\n": "counts of sends",
	} {
		if _, err := formattest.Read(Tally, formattest.Member("input", []byte(text))); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestReportWithoutCollections(t *testing.T) {
	for _, events := range []string{``, `,"events":null`, `,"events":[]`, `,"events":{"__type":"group"}`} {
		c := formattest.Bytes(t, Collections, "input", []byte(`{"__type":"gtGarbageCollectsReport"`+events+`}`))
		kit.Equal(t, events, c.Entries[0].Label, "(no recorded collections)")
		kit.Equal(t, events, kit.Total(kit.Lens(t, c, "collections"), c.Entries...), 0)
	}
}

// written shows a value, with each object in full where it is first met.
func written(d *stonDocument, v stonValue, met map[int64]bool) string {
	slots, isObject := d.elements(v)
	if !isObject {
		return []string{"nil", fmt.Sprint(v.n), d.text(v), "skipped", "other"}[v.kind]
	}
	if met[v.n] {
		return fmt.Sprint("@", v.n)
	}
	met[v.n] = true
	var parts []string
	for _, slot := range slots {
		parts = append(parts, strings.TrimPrefix(written(d, slot.key, met)+"="+written(d, slot.value, met), "nil="))
	}
	return fmt.Sprintf("%d(%s)", v.n, strings.Join(parts, " "))
}

func TestSTON(t *testing.T) {
	for text, want := range map[string]string{
		`[[7],'x',{#k:@2},@3]`:                    "1(2(7) x 3(k=@2) @3)",
		`A{#t:DateAndTime['now'],#l:[],#m:@3}`:    "1(t=2(now) l=3() m=@3)",
		`[16:[],24:@2]`:                           "1(16=2() 24=@2)",
		`N{#me:@1}`:                               "1(me=@1)",
		`{#a-b/c.d:#e,#'f g':1/4}`:                "1(a-b/c.d=e f g=other)",
		`'it\'s \uD83D\uDD25'`:                    "it's \U0001F525",
		" [ -12 ,\r2e-3,157/50s2,\fnull,1:2:3 ] ": "1(-12 other other nil 1=other)",
		`[99999999999999999999,true,"a\tb"]`:      "1(other other a\tb)",
		`{#skip:A[B{},'[',[]],#next:[],#last:@5}`: "1(skip=skipped next=5() last=@5)",
	} {
		d, err := parseSTON(strings.NewReader(text), limit.Default(), "skip")
		kit.Must(t, err)
		kit.Equal(t, text, written(d, d.root, map[int64]bool{}), want)
	}
	for _, text := range []string{``, `[1,`, `[@5]`, `Foo`, `'abc`, `{1}`, `[1}`, `[1 2]`, `[]x`, `[1,]`, `1..2`, `{#skip:[[]`, strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)} {
		if _, err := parseSTON(strings.NewReader(text), limit.Default(), "skip"); err == nil {
			t.Errorf("%.20q was accepted", text)
		}
	}
}

func TestSizeThatIsNoWholeNumber(t *testing.T) {
	text := strings.Replace(string(kit.ReadFile(t, kit.Fixture("gt/space-tally.ston"))), "5000000000", "99999999999999999999", 1)
	kit.Equal(t, "partial", formattest.Bytes(t, SpaceTally, "input", []byte(text)).Entries[0].Partial, true)
}
