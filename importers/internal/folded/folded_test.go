package folded

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "folded/mixed.folded"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestAsSaved(t *testing.T) { formattest.AsSaved(t, Format, fixture) }

func TestDamaged(t *testing.T) {
	formattest.Damaged(t, Format, kit.ReadFile(t, kit.Fixture(fixture)))
}

type stacks = map[string]float64

func TestStacks(t *testing.T) {
	long := strings.Repeat("frame;", 60_000) + "leaf"
	for name, test := range map[string]struct {
		text string
		want []stacks
	}{
		"every line has two counts":  {"a;b 1 2\na 3 4\na;b 1 0\n", []stacks{{"a;b": 2, "a": 3}, {"a;b": 2, "a": 4}}},
		"only the last has one":      {"a;b 1 2\na;b 1 3\na 4\n", []stacks{{"a;b 1": 5, "a": 4}}},
		"a leaf that is a number":    {"a;12 5\n", []stacks{{"a;12": 5}}},
		"exponents":                  {"a;b 1.5e3\na;c 25e-3\n", []stacks{{"a;b": 1500, "a;c": 0.025}}},
		"old line endings":           {"a;b 1\ra;c 2\r", []stacks{{"a;b": 1, "a;c": 2}}},
		"a private method":           {"#tick;a 1\n# a note; 2\n", []stacks{{"#tick;a": 1}}},
		"invalid UTF-8":              {"a;b\xff 1\n", []stacks{{"a;b\uFFFD": 1}}},
		"Rust arrays":                {"a;<[[u8; 4]; N] as Eq>::eq;b 1\n<[u8; 4]>::f 2\n", []stacks{{"a;<[[u8; 4]; N] as Eq>::eq;b": 1, "<[u8; 4]>::f": 2}}},
		"indented frames":            {"\ta;\tb 1\n  a;  c 2\n", []stacks{{"a;b": 1, "a;c": 2}}},
		"names that end in numbers":  {"a;worker 1 200\na;worker 2 7\na 3\n", []stacks{{"a;worker 1": 200, "a;worker 2": 7, "a": 3}}},
		"a pair of hundreds":         {"a;b 100 200\na;c 300 150\n", []stacks{{"a;b": 100, "a;c": 300}, {"a;b": 200, "a;c": 150}}},
		"grouped counts":             {"a;b 1,200,300\na;c 4'000\na;d 5\u202f000.5\n", []stacks{{"a;b": 1200300, "a;c": 4000, "a;d": 5000.5}}},
		"roots that read like prose": {"Total 1\nTotal;a 2\nRun task;b 3\nSweep heap 4\n", []stacks{{"Total": 1, "Total;a": 2, "Run task;b": 3, "Sweep heap": 4}}},
		"functions without callers":  {"main 1\nOven::heat 2\n", []stacks{{"main": 1, "Oven::heat": 2}}},
		"a long line":                {long + " 2\n", []stacks{{long: 2}}},
	} {
		t.Run(name, func(t *testing.T) {
			c := formattest.Bytes(t, Format, "input", []byte(test.text))
			var got []stacks
			for _, e := range c.Entries {
				got = append(got, kit.Stacks(t, kit.Lens(t, c, "samples"), e))
			}
			kit.Equal(t, "stacks", got, test.want)
			kit.Equal(t, "warnings", c.Warnings, nil)
		})
	}
}

func TestBadLinesAreCounted(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte("a;b 1\na;c 2\na;d x\na;e 3\na;f NaN\n"))
	kit.Equal(t, "warnings", c.Warnings, []model.Problem{{Path: "input", Reason: "2 lines were skipped, the first at line 3: count is not a number"}})
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 6)
}

func TestOverflowIsRefused(t *testing.T) {
	for _, text := range []string{
		"a;b 9223372036854775807\na;b 1\n", "a;b 9223372036854775807\na;c -1\n",
		"a;b 99999999999999999999\n", "a;b 9223372036854775807\na;c 0.5\n",
	} {
		if _, err := formattest.Read(Format, formattest.Member("input", []byte(text))); !errors.Is(err, model.ErrOverflow) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestOtherTextIsNoProfile(t *testing.T) {
	for _, text := range []string{
		"# Notes\n\nThese profiles were taken in 2026\nfrom host 3\n",
		"2026-01-05 10:00:01 GET /a;b 200\n2026-01-05 10:00:02 GET /b 404\n",
		"12345\n",
		"{\"a;b\":\n 1\n}",
		"host: 3\nport: 8080\n",
		"name,count\na,3\n",
		"# TYPE go_threads gauge\ngo_threads 9\nprocess_open_fds 12\n",
		"# TYPE calls counter\ncalls{method=\"Oven::heat\"} 9\ncalls{type=\"text/html;q=1\"} 12\n",
		"nr_free_pages 1204\nnr_mlock 0\n",
		"Forbidden 403\n",
		strings.Repeat("retry number 4\n", 20) + "sent a;b 1\n",
	} {
		if Format.Sniff(formattest.Member("notes.txt", []byte(text))) {
			t.Errorf("%q was taken for folded stacks", text)
		}
	}
}

func TestFramesWithSemicolons(t *testing.T) {
	for stack, want := range map[string][]string{
		"a;f::<[u8; 4]>;b":                  {"a", "f::<[u8; 4]>", "b"},
		`python -c "import a; a.b()";run`:   {`python -c "import a; a.b()"`, "run"},
		"put([Ljava/lang/String;ILa/B;)V;b": {"put([Ljava/lang/String;ILa/B;)V", "b"},
		"cut(int;b(c);d":                    {"cut(int", "b(c)", "d"},
		"cut[; b;c]":                        {"cut[", "b", "c]"},
		"a(); b[0]; c":                      {"a()", "b[0]", "c"},
	} {
		var got []string
		for rest, more := []byte(stack), true; more; {
			var name []byte
			name, rest, more = cutFrame(rest)
			got = append(got, string(name))
		}
		kit.Equal(t, stack, got, want)
	}
}

func TestCaptionsAreNoData(t *testing.T) {
	const body = "a;b 10\nidle 5\na;c 20\n"
	for caption, text := range map[string]string{
		"Flame graph for build 4711": "%s\n" + body,
		"Samples: 900":               "%s\n" + body,
		"me@oven:~$ cat a;head -n 3": "%s\n" + body,
		`PS C:\> collapse 2`:         "%s\n" + body,
		"Sampling at 49 Hertz...":    "%s\n-----\nHit Ctrl-C.\n\n^C\n" + body,
		"TOTAL 900":                  body + "%s\n",
		"Gesamt 35":                  body + "%s",
		"35":                         body + "%s\n",
		"3 stacks, total samples 35": body + "%s\n",
		"stack count":                "%s\n" + body,
		"real\t0m1.204s":             body + "\n%s\nuser\t0m1.0s\nsys\t0m0,1s\n",
		"Done.":                      body + "%s",
		"Subtotal 10":                "a;b 10\n%s\na;c 25\n",
		"total 35":                   "a;b 0\n" + strings.Repeat("idle 0.35\n", 100) + "%s\n",
	} {
		c := formattest.Bytes(t, Format, "input", fmt.Appendf(nil, text, caption))
		kit.Equal(t, caption, kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 35)
		kit.Equal(t, "partial", c.Entries[0].Partial, false)
		formattest.Mentions(t, formattest.Warnings(c), strconv.Quote(caption))
	}
	pair := formattest.Bytes(t, Format, "input", []byte("a;b 1 2\na;c 3 4\nTotal 4 6\n"))
	kit.Equal(t, "after", kit.Total(kit.Lens(t, pair, "samples"), pair.Entries[1]), 6)
}

func TestDoubtsAreTold(t *testing.T) {
	for _, test := range []struct {
		text, says string
		total      float64
	}{
		{"a;b 1 200\na;c 4\n", `line 1 ("1 200"): read as separate numbers`, 204},
		{"a;b 1 200\na;c 12 500\n", `line 1 ("1 200") and 1 more: read as separate numbers`, 713},
		{"a;b 4\na;c 1.250\n", `line 2 ("1.250"): read as a fraction`, 5.25},
		{"a;b 4\na;c 1,250\n", `line 2 ("1,250"): read as thousands`, 1254},
		{"a;b 4\nWeb Content 3\n", `line 2 ("Web Content 3"): counted as a stack`, 7},
		{"a;b 4\n2 stacks from host 3\n", `line 2 ("2 stacks from host 3"): counted as a stack`, 7},
		{"a;b 1\na;c 2\na;d 3\nidle 6\n", `line 4 ("idle 6"): counted as a stack`, 12},
		{"Main;b 1\nMain;c 2\nMa", "1 line was skipped: line 3", 3},
		{"main;b 1\nmain;c 2\nidle\n", "1 line was skipped: line 3", 3},
	} {
		c := formattest.Bytes(t, Format, "input", []byte(test.text))
		kit.Equal(t, test.text, kit.Total(kit.Lens(t, c, "samples"), c.Entries...), test.total)
		formattest.Mentions(t, formattest.Warnings(c), test.says)
	}
}

func TestCountsThatWouldBeCutAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a;b 7\na;c 12 050\n":        `line 2 ("12 050")`,
		"a;b 1.200\na;c 3.400.000\n": `line 2 ("3.400.000")`,
		"a;b 10 0 64\na 7 1 -8\n":    "three or more counts",
	} {
		_, err := formattest.Read(Format, formattest.Member("input", []byte(text)))
		formattest.Mentions(t, fmt.Sprint(err), want)
	}
}

func TestAPlainListNeedsAHint(t *testing.T) {
	for name, want := range map[string]bool{"cpu.txt": false, "cpu.folded": true, "out.perf-folded.gz": true, "stdin": true} {
		kit.Equal(t, name, Format.Sniff(formattest.Member(name, []byte("knead 3\nbake 4\n"))), want)
	}
}

func BenchmarkRead(b *testing.B) {
	var text []byte
	for i := range 50_000 {
		text = fmt.Appendf(text, "shop;_start;main;Oven::heat(int) const;serve (shop.py:%d);parse%d;malloc %d\n", i%50, i%1000, i%900)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		formattest.Bytes(b, Format, "input", text)
	}
}
