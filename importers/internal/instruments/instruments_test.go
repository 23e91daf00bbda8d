package instruments

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const (
	xmlFixture  = "instruments/bakery.xml"
	copyFixture = "instruments/bakery.deep-copy.txt"
)

type stacks = map[string]float64

func FuzzXML(f *testing.F)      { formattest.Fuzz(f, XML, xmlFixture) }
func FuzzDeepCopy(f *testing.F) { formattest.Fuzz(f, DeepCopy, copyFixture) }

func TestFixtures(t *testing.T) {
	for name, format := range map[string]member.Format{xmlFixture: XML, copyFixture: DeepCopy} {
		t.Run(name, func(t *testing.T) {
			formattest.Golden(t, format, name)
			formattest.AsSaved(t, format, name)
			formattest.Damaged(t, format, kit.ReadFile(t, kit.Fixture(name)))
		})
	}
	formattest.CutShort(t, XML, kit.ReadFile(t, kit.Fixture(xmlFixture)), "cpu")
}

func TestSamples(t *testing.T) {
	paths := kit.Samples(t, "instruments/*.expected.json")
	kit.Equal(t, "samples", len(paths), 8)
	names := map[string]string{"nanoseconds": "cpu", "cycles": "cycles", "count": "pmc-event", "bytes": "bytes"}
	for _, path := range paths {
		file := formattest.Decoded[struct {
			formattest.Counted
			File, Format string
		}](t, path)
		t.Run(file.File, func(t *testing.T) {
			format, allowed := XML, 0.0
			if file.Format == "instruments-deep-copy" {
				format, allowed = DeepCopy, 4 // each figure is rounded to a whole byte
			}
			c, measure := formattest.File(t, format, kit.Sample(t, "instruments/"+file.File)), file.Measures[0]
			lens := kit.Lens(t, c, names[measure.Unit])
			kit.Equal(t, "entries", len(c.Entries), len(measure.Threads))
			for _, want := range measure.Threads {
				if file.File == "rust-time-profile.xml.gz" {
					want.TopSelf = nil // they are mangled; TestRustAgreesWithInferno has all its stacks
				}
				want.Check(t, lens, 1, allowed)
				e := want.Find(t, c)
				kit.Equal(t, "default", e.Default, lens.Measure)
				kit.Equal(t, "partial", e.Partial, false)
				kit.Equal(t, "samples", kit.Total(lens.With(c.MeasureNamed("samples")), e), want.Samples)
			}
		})
	}
}

func TestRustAgreesWithInferno(t *testing.T) {
	// inferno keeps the underscore that the compiler puts before an escape, absolute addresses and parameters.
	tidy := strings.NewReplacer("::_{", "::{", "::_<", "::<", "0x18d3df0f1", "dyld+0x710f1", "(dyld4::APIs&, dyld3::MachOAnalyzer const*)", "")
	want := stacks{}
	for line := range strings.Lines(string(kit.ReadFile(t, kit.Sample(t, "instruments/rust-time-profile.folded")))) {
		at := strings.LastIndexByte(line, ' ')
		count, err := strconv.ParseFloat(strings.TrimSpace(line[at+1:]), 64)
		kit.Must(t, err)
		want[tidy.Replace(line[:at])] = count
	}
	c := formattest.File(t, XML, kit.Sample(t, "instruments/rust-time-profile.xml.gz"))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), want)
}

func TestExportsWithoutSamplesGetAdvice(t *testing.T) {
	check := func(data []byte) {
		_, err := formattest.Read(XML, formattest.Member("input", data))
		kit.Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "xctrace export"), true)
	}
	check([]byte(`<trace-query-result><node><schema><col><mnemonic>time</mnemonic></col></schema><row><t>1</t></row></node></trace-query-result>`))
	check(kit.ReadFile(t, kit.Sample(t, "instruments/time-toc.xml")))
}

func TestUnknownReference(t *testing.T) {
	text := strings.Replace(string(kit.ReadFile(t, kit.Fixture(xmlFixture))), `<thread ref="17"/>`, `<thread ref="99"/>`, 1)
	c := formattest.Bytes(t, XML, "input", []byte(text))
	kit.Equal(t, "warnings", c.Warnings, []model.Problem{{Path: "input", Reason: "line 10: <thread> refers to the id 99, which was never defined"}})
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 3)
}

func TestQuantities(t *testing.T) {
	for cell, want := range map[string]string{
		"4273.0ms   99.9%": "4273000000 cpu", "1,50 min \u2007 5,0 %": "90000000000 cpu", "96.08 Gc  100.0%": "96080000000 cycles",
		" 1.50 KB     100.0%": "1536 bytes", "1,008 Bytes": "1008 bytes", "1.234,5 ms": "1234500000 cpu", "0.125 s": "125000000 cpu",
		"84\u202f671": "84671 samples", "693 100.0%": "693 samples", "-": "0 samples",
		"3 furlongs": "refused", "many": "refused", "99999999999 h": "refused",
	} {
		got := "refused"
		if value, measure, err := parseQuantity(cell, ""); err == nil {
			got = fmt.Sprint(value, " ", measure.Name)
		}
		kit.Equal(t, cell, got, want)
	}
}

func TestDeepCopies(t *testing.T) {
	for name, test := range map[string]struct {
		text, measure string
		want          stacks
		partial       bool
	}{
		"a unit in the heading": {
			"Running Time\tSelf (ms)\t\tSymbol Name\n5.0ms  100.0%\t2\t \tmain\n3.0ms  60.0%\t3\t \t f\n", "cpu", stacks{"main": 2e6, "main;f": 3e6}, false,
		},
		"counts include callees": {
			"Bytes Used\tCount\t\tSymbol Name\n2 KB\t9\t\tmain\n1 KB\t4\t\t f\n1 KB\t1\t\tother\n", "samples", stacks{"main": 5, "main;f": 4, "other": 1}, false,
		},
		"callees above their caller": {
			"Weight\tSymbol Name\n1.00 s\tmain\n503.00 ms\t f\n501.00 ms\t g\n", "cpu", stacks{"main;f": 503e6, "main;g": 501e6}, false,
		},
		"no-break spaces": {
			"Weight\tSymbol Name\n3 s\tapp\u00a0(7)\n3 s\t\u00a0main\n1 s\t\u00a0\u00a0f\n", "cpu", stacks{"main": 2e9, "main;f": 1e9}, false,
		},
		"lines are missing": {"Weight\tSelf Weight\tSymbol Name\n1.00 s\t0 s\tmain\n400.00 ms\t400.00 ms\t f\n", "cpu", stacks{"main;f": 400e6}, true},
		"cut in a line":     {"Weight\tSymbol Name\n1.00 s\tmain\n400.0", "cpu", stacks{"main": 1e9}, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := formattest.Bytes(t, DeepCopy, "input", []byte(test.text))
			kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, test.measure), c.Entries...), test.want)
			kit.Equal(t, "partial", c.Entries[0].Partial, test.partial)
		})
	}
}

func TestAnotherTableWithStacksIsNotDroppedInSilence(t *testing.T) {
	const end = "</trace-query-result>"
	const calls = `<node><schema name="syscall"><col><mnemonic>backtrace</mnemonic></col></schema><row><backtrace ref="7"/></row></node>`
	export := string(kit.ReadFile(t, kit.Fixture("instruments/bakery.xml")))
	whole := formattest.Bytes(t, XML, "input", []byte(export))
	c := formattest.Bytes(t, XML, "input", []byte(strings.Replace(export, end, calls+end, 1)))
	kit.Equal(t, "further warnings", len(c.Warnings)-len(whole.Warnings), 1)
	formattest.Mentions(t, formattest.Warnings(c), "has stacks but is no profile")
}
