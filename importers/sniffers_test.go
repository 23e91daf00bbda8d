package importers

import (
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// claimants returns the names of all formats that take a file for theirs.
func claimants(t *testing.T, f kit.File) (names []string) {
	l := limited(func(*Limits) {})
	l.formats = []*member.Format{{Name: "none", Sniff: func(m *member.Member) bool {
		names = nil
		for _, format := range formats {
			if !format.Archive && format.Sniff(m) {
				names = append(names, format.Name)
			}
		}
		return false
	}}}
	l.OpenBytes(t.Context(), "in", f.Data)
	return names
}

func TestTheOrderOfSniffersDecidesNothing(t *testing.T) {
	overFixturesAndSamples(t, func(t *testing.T, folder string) {
		for _, f := range profilesUnder(t, folder) {
			want := expectedFormat(f.Name)
			got := claimants(t, f)
			if len(got) > 1 || len(got) == 1 && got[0] != want {
				t.Errorf("%s is %s, but is claimed by %v", f.Name, want, got)
			}
		}
	})
}

func TestADumpDeepInALog(t *testing.T) {
	chatter := []byte(strings.Repeat("[main] INFO took an order; all is well\n", 3*headSize/30))
	dump := fixture(t, "threaddump/mill.jstack.txt")
	c := openBytes(t, slices.Concat(chatter, dump, chatter))
	kit.Equal(t, "result", kit.Dump(t, c), kit.Dump(t, openBytes(t, dump)))
	kit.Equal(t, "formats", formattest.Counts(c.Entries, model.FormatColumn), map[string]int{"java-threads": len(c.Entries)})
}
