package model_test

import (
	"errors"
	"maps"
	"math"
	"testing"

	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/testdata/kit"
)

// collect makes one member of each function.
func collect(t kit.Failer, members ...func(*model.Builder)) *model.Collection {
	collector := model.NewCollector()
	source := collector.AddSource(model.Source{Name: "made-up"})
	for _, fill := range members {
		b := model.NewBuilder(1000, 1e6)
		fill(b)
		kit.Must(t, b.Finish())
		collector.Commit(model.Member{Source: source, Key: "same", Path: "env=prod/same"}, b)
	}
	return collector.Snapshot()
}

func single(measure model.Measure, value int64) func(*model.Builder) {
	return func(b *model.Builder) { b.Entry("").Track(measure).Add(kit.Push(b, "main"), value) }
}

func TestMeasuresMatchByNameAndUnit(t *testing.T) {
	c := collect(t, single(model.Measure{Name: "cpu", Unit: "ms"}, 2), single(model.Measure{Name: "cpu", Unit: "nanoseconds"}, 5),
		single(model.Measure{Name: "cpu", Unit: "cycles"}, 7))
	kit.Equal(t, "measures", c.Measures, []model.Measure{{Name: "cpu", Unit: "nanoseconds"}, {Name: "cpu:cycles", Unit: "cycles"}})
	kit.Equal(t, "cpu", kit.Total(kit.Lens(t, c, "cpu"), c.Entries...), 2_000_005)
	if _, has := kit.Lens(t, c, "cpu").Total(c.Entries[2]); has {
		t.Error("an entry without the measure has a total")
	}
	kit.Equal(t, "keys", []string{c.Entries[0].Key, c.Entries[1].Key, c.Entries[2].Key}, []string{"same", "same~2", "same~3"})
	kit.Equal(t, "a named folder", c.Entries[0].Value("env").String(), "prod")
}

func TestAMergeThatOverflowsIsAnError(t *testing.T) {
	huge := single(model.Measure{Name: "samples"}, math.MaxInt64)
	c := collect(t, huge, huge)
	if _, err := kit.Lens(t, c, "samples").Sum(c.Entries); !errors.Is(err, model.ErrOverflow) {
		t.Errorf("got %v", err)
	}
}

type timedSample struct {
	time, value int64
	stack       string
}

func TestATimeWindowKeepsWhatANaiveFilterKeeps(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		lasting := rapid.Bool().Draw(t, "lasting")
		var samples []timedSample
		now := int64(1000)
		for range rapid.SampledFrom([]int{1, 5, 600}).Draw(t, "count") {
			s := timedSample{now, rapid.Int64Range(1, 9).Draw(t, "value"), rapid.SampledFrom([]string{"a", "a;b", "c"}).Draw(t, "stack")}
			samples, now = append(samples, s), now+s.value+int64(len(samples)%3)
		}
		c := collect(t, func(b *model.Builder) {
			track := b.Entry("").Track(model.Measure{Name: "wall", Unit: "ns"})
			if lasting {
				track.Lasting()
			}
			for i := range samples {
				s := samples[(i*7+3)%len(samples)] // out of order; 7 shares no factor with any count
				track.AddAt(s.time, kit.Push(b, s.stack), s.value)
			}
		})
		from := rapid.Int64Range(990, now).Draw(t, "from")
		until := rapid.Int64Range(from, now+10).Draw(t, "until")
		want, total := map[string]float64{}, 0.0
		for _, s := range samples {
			value := s.value
			if lasting {
				value = max(0, min(s.time+s.value, until)-max(s.time, from))
			} else if s.time < from || s.time > until {
				value = 0
			}
			want[s.stack], total = want[s.stack]+float64(value), total+float64(value)
		}
		maps.DeleteFunc(want, func(_ string, value float64) bool { return value == 0 })
		lens := kit.Lens(t, c, "wall")
		lens.Window = model.Window{From: model.Edge{Set: true, Nanos: from - 1000}, Until: model.Edge{Set: true, OwnClock: true, Nanos: until}}
		kit.Equal(t, "stacks", kit.Stacks(t, lens, c.Entries...), want)
		kit.Equal(t, "total", kit.Total(lens, c.Entries...), total)
	})
}

func TestSplitPartsAnEntryByLabel(t *testing.T) {
	c := collect(t, func(b *model.Builder) {
		track := b.Entry("").Track(model.Measure{Name: "samples"})
		track.Add(kit.Push(b, "idle"), 1)
		for value, route := range []string{"get", "put", "get"} {
			track.Label(b.Labels(model.Label{Key: "route", Text: route}))
			track.Add(kit.Push(b, "serve"), int64(10<<value))
		}
	})
	totals := map[string]float64{}
	for _, part := range c.Split(c.Entries[0], "route") {
		totals[part.Key] = kit.Total(kit.Lens(t, c, "samples"), part)
	}
	kit.Equal(t, "parts", totals, map[string]float64{"same#route=": 1, "same#route=get": 50, "same#route=put": 20})
}
