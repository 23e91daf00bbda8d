package formattest

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// Survives reads any bytes, whether the format claims them or not. They must give an
// error with a reason, or entries whose totals are the sums of their stacks.
func Survives(t *testing.T, format member.Format, data []byte) {
	t.Helper()
	m := Member("input", data)
	m.Limits.Stacks, m.Limits.Buffer = 1<<21, 64<<20
	format.Sniff(m)
	c, err := decode(format, m)
	if err != nil {
		if err.Error() == "" {
			t.Fatal("refused without a reason")
		}
		return
	}
	AddsUp(t, c)
}

// AddsUp checks that each entry's totals are the sums of its stacks.
func AddsUp(t *testing.T, c *model.Collection) {
	t.Helper()
	for _, e := range c.Entries {
		for _, measure := range e.Measures() {
			lens := model.Lens{Collection: c, Measure: measure}
			sum, err := lens.Sum([]*model.Entry{e})
			kit.Must(t, err)
			byStack := model.Amount{Per: sum.Per}
			for _, value := range sum.Values {
				byStack.Units += value
			}
			if total, _ := lens.Total(e); total.Compare(byStack) != 0 {
				t.Fatalf("%s: the total is %s, but its stacks add up to %s", e.Key, total, byStack)
			}
		}
	}
}

// Damaged checks that a file survives being cut at many lengths, and having bytes changed.
func Damaged(t *testing.T, format member.Format, data []byte) {
	t.Helper()
	const budget = 8 << 20 // bytes read in all, which keeps a large file quick
	rounds := min(150, max(4, budget/(2*len(data)+1)))
	if os.Getenv("THOROUGH") != "" {
		rounds *= 20
	}
	random := rand.New(rand.NewPCG(1, uint64(len(data))))
	for round := range rounds {
		Survives(t, format, data[:len(data)*round/rounds])
		changed := bytes.Clone(data)
		for range 1 + round%4 {
			changed[random.IntN(len(data))] ^= 1 << random.IntN(8)
		}
		Survives(t, format, changed)
	}
}

// CutShort checks that a file which ends early is refused or says so, and never has
// more of a measure than the whole file. Some cut must give a part of it.
func CutShort(t *testing.T, format member.Format, data []byte, measure string) {
	t.Helper()
	whole := Bytes(t, format, "input", data)
	all, salvaged := kit.Total(kit.Lens(t, whole, measure), whole.Entries...), false
	end := len(bytes.TrimSpace(data))
	for length := 1; length < end; length += 1 + end/400 {
		c, err := Read(format, Member("input", data[:length]))
		if err != nil {
			continue
		}
		if slices.ContainsFunc(c.Entries, func(e *model.Entry) bool { return !e.Partial }) {
			t.Fatalf("cut after %d bytes, an entry is not marked as partial", length)
		}
		if c.MeasureNamed(measure) != model.NoMeasure {
			total := kit.Total(kit.Lens(t, c, measure), c.Entries...)
			salvaged = salvaged || total > 0
			if total > all {
				t.Fatalf("cut after %d bytes, it has %v of %v", length, total, all)
			}
		}
	}
	if !salvaged {
		t.Fatal("no cut gave anything")
	}
}
