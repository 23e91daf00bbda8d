package kit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"flamebook/model"
)

// DrawPprof draws a small profile with inlining, recursion, sparse ids, unsymbolized
// frames, labels and negative values.
func DrawPprof(t *rapid.T) *profile.Profile {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}, Period: 10,
	}
	stride := rapid.SampledFrom([]uint64{1, 1 << 40}).Draw(t, "id stride")
	shift := rapid.Uint64Range(1, 3).Draw(t, "load address") << 28
	for i := range uint64(rapid.IntRange(0, 2).Draw(t, "mappings")) {
		p.Mapping = append(p.Mapping, &profile.Mapping{
			ID: (i + 1) * stride, Start: shift + i<<20, Limit: shift + i<<20 + 0x1000, Offset: 0x100, File: fmt.Sprintf("/lib/m%d.so", i),
		})
	}
	for i, name := range []string{"main", "a", "b c", "é.(*T).M", "a"} {
		p.Function = append(p.Function, &profile.Function{
			ID: uint64(i+1) * stride, Name: name, SystemName: "_" + name, Filename: fmt.Sprintf("f%d.go", i), StartLine: int64(10 * i),
		})
	}
	for i := range uint64(rapid.IntRange(1, 8).Draw(t, "locations")) {
		location := &profile.Location{ID: (i + 1) * stride, Address: 0x10 + i}
		if m := rapid.IntRange(-1, len(p.Mapping)-1).Draw(t, "mapping"); m >= 0 {
			location.Mapping = p.Mapping[m]
			location.Address += location.Mapping.Start
		}
		for _, function := range rapid.SliceOfN(rapid.SampledFrom(p.Function), 0, 3).Draw(t, "lines") {
			location.Line = append(location.Line, profile.Line{Function: function, Line: rapid.Int64Range(0, 3).Draw(t, "line"), Column: int64(i % 2)})
		}
		p.Location = append(p.Location, location)
	}
	for range rapid.IntRange(0, 10).Draw(t, "samples") {
		p.Sample = append(p.Sample, drawSample(t, p))
	}
	return p
}

func drawSample(t *rapid.T, p *profile.Profile) *profile.Sample {
	s := &profile.Sample{
		Location: rapid.SliceOfN(rapid.SampledFrom(p.Location), 0, 6).Draw(t, "stack"),
		Value:    []int64{rapid.Int64Range(0, 3).Draw(t, "count"), rapid.Int64Range(-1<<40, 1<<40).Draw(t, "cpu")},
	}
	if values := rapid.SliceOfN(rapid.SampledFrom([]string{"get", "put"}), 0, 2).Draw(t, "route"); len(values) > 0 {
		s.Label = map[string][]string{"route": values}
	}
	if rapid.Bool().Draw(t, "sized") {
		s.NumLabel = map[string][]int64{"size": {rapid.Int64Range(0, 2).Draw(t, "size")}}
		s.NumUnit = map[string][]string{"size": {"bytes"}}
	}
	return s
}

// Encode returns a profile as a gzipped file.
func Encode(t Failer, p *profile.Profile) []byte {
	t.Helper()
	var file bytes.Buffer
	Must(t, p.Write(&file))
	return file.Bytes()
}

func offset(l *profile.Location) (module string, address uint64) {
	if m := l.Mapping; m != nil && l.Address != 0 {
		return m.File, l.Address - m.Start + m.Offset
	}
	return "", l.Address
}

// PprofStacks is Stacks for one sample type of a profile as google/pprof holds it.
func PprofStacks(p *profile.Profile, sampleType int) map[string]float64 {
	return sumSamples(p, sampleType, func(s *profile.Sample) string {
		var names []string
		for _, l := range slices.Backward(s.Location) {
			if module, address := offset(l); len(l.Line) == 0 {
				names = append(names, strings.TrimPrefix(fmt.Sprintf("%s+%#x", model.BaseName(module), address), "+"))
			}
			for _, line := range slices.Backward(l.Line) {
				names = append(names, line.Function.Name)
			}
		}
		if len(names) == 0 {
			return model.NoStack
		}
		return strings.Join(names, ";")
	})
}

// PprofSamples sums one sample type by all that a sample says: locations, lines and labels.
func PprofSamples(p *profile.Profile, sampleType int) map[string]float64 {
	return sumSamples(p, sampleType, func(s *profile.Sample) string {
		var key strings.Builder
		for _, l := range s.Location {
			module, address := offset(l)
			fmt.Fprintf(&key, "[%s %#x", module, address)
			for _, line := range l.Line {
				f := line.Function
				fmt.Fprintf(&key, " (%s %s %s %d %d:%d)", f.Name, f.SystemName, f.Filename, f.StartLine, line.Line, line.Column)
			}
			key.WriteString("]")
		}
		for _, name := range slices.Sorted(maps.Keys(s.Label)) {
			fmt.Fprint(&key, name, s.Label[name])
		}
		for _, name := range slices.Sorted(maps.Keys(s.NumLabel)) {
			fmt.Fprint(&key, name, s.NumLabel[name], strings.Join(s.NumUnit[name], ""))
		}
		return key.String()
	})
}

func sumSamples(p *profile.Profile, sampleType int, key func(*profile.Sample) string) map[string]float64 {
	sums := map[string]float64{}
	for _, s := range p.Sample {
		sums[key(s)] += float64(s.Value[sampleType])
	}
	maps.DeleteFunc(sums, func(_ string, sum float64) bool { return sum == 0 })
	return sums
}
