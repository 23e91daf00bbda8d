package pstats

import (
	"regexp"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

const fixture = "pstats/mill.prof"

func TestRecording(t *testing.T) {
	c, want := formattest.Recorded(t, Format, "pstats", "bakery.prof")
	bare := func(name string) string { return regexp.MustCompile(` \(\S+:\d+\)$`).ReplaceAllString(name, "") }
	want.Check(t, c, formattest.Reading{Measure: "wall", Factor: 1e9, Allowed: 2e-5, Name: bare})
	formattest.Figures{Total: 385, Self: want.Calls}.Check(t, c, formattest.Reading{Measure: "calls", Name: bare})
	kit.Equal(t, "stacks", c.Entries[0].Value("stacks").String(), "estimated")
}

func TestFixture(t *testing.T) { formattest.Binary(t, Format, fixture) }

// An edit moves the lines below it, and what is there must still compare with what it was.
func TestALineIsNoPartOfAFunctionsName(t *testing.T) {
	const one = "i\x01\x00\x00\x00"
	atLine := func(line string) string {
		return ")\x03z\x06app.pyi" + line + "\x00\x00\x00z\x08<lambda>" + ")\x05" + one + one + one + one + "{0"
	}
	c := formattest.Bytes(t, Format, "input", []byte("{"+atLine("\x02")+atLine("\x07")+"0"))
	kit.Equal(t, "qualifiers and lines", formattest.LeafPlaces(t, kit.Lens(t, c, "calls")), []string{" 0", " 0"})
}

func TestOnlyPlainDataIsRead(t *testing.T) {
	const key = "{)\x03z\x01ai\x01\x00\x00\x00z\x01f"
	for rest, want := range map[string]string{"c": "no plain data", "r\x07\x00\x00\x00": "lacks", "N0": "not that of a function", strings.Repeat(")\x01", 99): "nested"} {
		_, err := formattest.Read(Format, formattest.Member("input", []byte(key+rest)))
		formattest.Mentions(t, err.Error(), want)
	}
}

func TestATupleIsNoProfile(t *testing.T) { formattest.Survives(t, Format, []byte(")\x01N")) }

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Format, fixture) }
