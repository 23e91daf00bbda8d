package formattest

import (
	"strings"
	"testing"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// Figures are what a recording's own tool, or a count, says of one of its measures.
type Figures struct {
	Rows            int
	Total           float64
	Self, Inclusive map[string]float64
	States          map[string]int
	Calls           map[string]float64
	Also            map[string]Figures
}

// Recorded reads a file under shared/recordings, and its figures from the expected.json beside it.
func Recorded(t *testing.T, format member.Format, folder, name string) (*model.Collection, Figures) {
	t.Helper()
	want, listed := Decoded[map[string]Figures](t, kit.Shared(t, "recordings/"+folder+"/expected.json"))[name]
	kit.Equal(t, name+" is listed", listed, true)
	return File(t, format, kit.Shared(t, "recordings/"+folder+"/"+name)), want
}

// A Reading says how a collection's figures answer to the wanted ones.
type Reading struct {
	Measure string
	// Factor is how many of the measure's units a wanted unit has. 0 stands for 1.
	Factor float64
	// Allowed is how far off a figure may be, in wanted units.
	Allowed float64
	// Name, if set, turns a wanted function's name into ours.
	Name func(string) string
}

// Check compares the merge of some entries, or of all, with the figures.
func (want Figures) Check(t *testing.T, c *model.Collection, how Reading, entries ...*model.Entry) {
	t.Helper()
	if entries == nil {
		entries = c.Entries
	}
	if want.Rows > 0 {
		kit.Equal(t, "rows", len(entries), want.Rows)
	}
	lens, factor := kit.Lens(t, c, how.Measure), max(1, how.Factor)
	Near(t, "total", kit.Total(lens, entries...)/factor, want.Total, how.Allowed)
	self, inclusive := ByFunction(t, lens, entries...)
	compare := func(what string, got, want map[string]float64) {
		for name, value := range want {
			if how.Name != nil {
				name = how.Name(name)
			}
			Near(t, what+name, got[name]/factor, value, how.Allowed)
		}
	}
	compare("self of ", self, want.Self)
	compare("inclusive of ", inclusive, want.Inclusive)
	if want.States != nil {
		kit.Equal(t, "states", Counts(entries, "state"), want.States)
	}
}

// ByFunction returns the self and inclusive values of some entries by function name.
func ByFunction(t *testing.T, lens model.Lens, entries ...*model.Entry) (self, inclusive map[string]float64) {
	t.Helper()
	self, inclusive = map[string]float64{}, map[string]float64{}
	for stack, value := range kit.Stacks(t, lens, entries...) {
		names, seen := strings.Split(stack, ";"), map[string]bool{}
		self[names[len(names)-1]] += value
		for _, name := range names {
			if !seen[name] {
				inclusive[name] += value
			}
			seen[name] = true
		}
	}
	return self, inclusive
}

// Counts returns how many entries have each value of a column.
func Counts(entries []*model.Entry, column string) map[string]int {
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.Value(column).String()]++
	}
	return counts
}

// Binary checks a fixture's golden result, and that damaged copies do no harm.
func Binary(t *testing.T, format member.Format, name string) {
	t.Helper()
	Golden(t, format, name)
	Damaged(t, format, Unpacked(t, kit.Fixture(name)))
}

// Text is Binary for a fixture that must also give the same however it was saved.
func Text(t *testing.T, format member.Format, name string) {
	t.Helper()
	Binary(t, format, name)
	AsSaved(t, format, name)
}

// Stacks returns the merged stacks that a text gives under a measure.
func Stacks(t *testing.T, format member.Format, measure, text string) map[string]float64 {
	t.Helper()
	c := Bytes(t, format, "input", []byte(text))
	return kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...)
}
