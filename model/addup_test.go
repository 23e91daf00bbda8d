package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestAddingUpKeepsTotalsAndTheSamplePeriod(t *testing.T) {
	const samples = 700_000 // enough to be added up twice
	want := map[string]float64{}
	var squares, magnitude float64
	c := collect(t, func(b *model.Builder) {
		entry, random := b.Entry(""), rand.New(rand.NewPCG(1, 2))
		entry.Describe("change", model.Traits{Sampling: model.EachRecord})
		track := entry.Track(model.Measure{Name: "samples"}, model.Measure{Name: "change", Unit: "kilobytes"})
		for range samples {
			name, kilobytes := fmt.Sprint("f", random.IntN(50)), random.Int64N(100)-20
			track.Label(b.Labels(model.Label{Key: "pool", Text: name[:2]}))
			track.Add(kit.Push(b, name), 1, kilobytes)
			bytes := float64(kilobytes * 1024)
			want[name] += bytes
			squares, magnitude = squares+bytes*bytes, magnitude+math.Abs(bytes)
		}
	})
	change := kit.Lens(t, c, "change")
	kit.Equal(t, "stacks", kit.Stacks(t, change, c.Entries...), want)
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), samples)
	if got := change.SamplePeriod(c.Entries[0]); math.Abs(got/(squares/magnitude)-1) > 1e-9 {
		t.Errorf("a sample weighs %v, not %v", got, squares/magnitude)
	}
}
