package folded

import (
	"errors"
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
		"every line has two counts": {"a;b 1 2\na 3 4\na;b 1 0\n", []stacks{{"a;b": 2, "a": 3}, {"a;b": 2, "a": 4}}},
		"only the last has one":     {"a;b 1 2\na;b 1 3\na 4\n", []stacks{{"a;b 1": 5, "a": 4}}},
		"a leaf that is a number":   {"a;12 5\n", []stacks{{"a;12": 5}}},
		"exponents":                 {"a;b 1.5e3\na;c 25e-3\n", []stacks{{"a;b": 1500, "a;c": 0.025}}},
		"old line endings":          {"a;b 1\ra;c 2\r", []stacks{{"a;b": 1, "a;c": 2}}},
		"a private method":          {"#tick;a 1\n# a note; 2\n", []stacks{{"#tick;a": 1}}},
		"invalid UTF-8":             {"a;b\xff 1\n", []stacks{{"a;b\uFFFD": 1}}},
		"a long line":               {long + " 2\n", []stacks{{long: 2}}},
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
	} {
		if Format.Sniff(formattest.Member("notes.txt", []byte(text))) {
			t.Errorf("%q was taken for folded stacks", text)
		}
	}
}
