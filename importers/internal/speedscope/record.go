package speedscope

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// scale is what a profile's unit means.
type scale struct {
	measure model.Measure
	nanos   int64 // in one unit; 0 if it is no time
}

var counts = scale{measure: standard.Samples}

// scaleOf takes any usual spelling of a time, since writers use more than the format's own.
func scaleOf(unit string) (s scale, known bool) {
	switch strings.ToLower(unit) {
	case "none", "count", "samples":
		return counts, true
	case "bytes":
		return scale{measure: standard.Bytes}, true
	}
	if one, err := model.ParseQuantity("1"+unit, model.Nanoseconds); err == nil && isWord(unit) && one.Units <= 1e9 {
		return scale{standard.Wall, one.Units}, true
	}
	return scale{measure: model.Measure{Name: cmp.Or(unit, "weight"), Unit: unit}}, false
}

func isWord(text string) bool { return text != "" && strings.TrimFunc(text, unicode.IsLetter) == "" }

// convert turns a time into whole nanoseconds, and leaves other amounts as they are.
func (s scale) convert(a model.Amount) (model.Amount, error) {
	per := max(a.Per, 1)
	switch {
	case s.nanos == 0:
		return a, nil
	case per > s.nanos:
		divisor := per / s.nanos
		return model.Whole(a.Units/divisor + a.Units%divisor*2/divisor), nil
	case math.Abs(a.Float())*float64(s.nanos) >= math.MaxInt64:
		return a, model.ErrOverflow
	}
	return model.Whole(a.Units * (s.nanos / per)), nil
}

// sample is a stack with its weight. One between two events has a start, if the unit is a time.
type sample struct {
	start  int64
	stack  model.StackID
	weight model.Amount
}

// record gives a profile its entry, unless the profile contradicts itself.
func (f *file) record(name string, p *profile) error {
	if !p.hasStacks() && p.kind != "" && p.kind != "sampled" && p.kind != "evented" {
		return fmt.Errorf("its type %.40q is neither sampled nor evented", p.kind)
	}
	s, known := scaleOf(p.unit)
	if !known {
		f.builder.Warnf("a profile's unit is missing or unknown, so its values are kept as the measure %.40q", s.measure.Name)
	}
	if p.rounded && s.nanos == 0 {
		f.builder.Warnf("values were rounded to %d decimal places", model.MaxDecimals)
	}
	if err := f.checkIndexes(p); err != nil {
		return err
	}
	if len(p.events) > 0 {
		return f.recordEvents(name, p, s)
	}
	switch missing := len(p.ends) - len(p.weights); {
	case missing == 0:
	case !p.cutShort:
		return fmt.Errorf("it has %d samples but %d weights", len(p.ends), len(p.weights))
	case len(p.weights) == 0:
		f.builder.Warnf("the weights of a profile are lost, so each of its stacks counts as one sample")
		s = counts
		for len(p.weights) < len(p.ends) {
			p.weights = append(p.weights, model.Whole(1))
		}
	case missing > 0:
		f.builder.Warnf("%d stacks were left out because their weights are lost", missing)
	}
	return f.recordSamples(name, p, s)
}

func (f *file) checkIndexes(p *profile) error {
	highest := int32(-1)
	for _, index := range p.frames {
		highest = max(highest, index)
	}
	for _, e := range p.events {
		highest = max(highest, e.frame)
	}
	if int(highest) >= len(f.frames) && !f.damaged {
		return fmt.Errorf("there is no frame %d among the %d shared frames", highest, len(f.frames))
	}
	return nil
}

// medianWeight stands in for the sampling interval, which the file does not state. It is near
// that even where a writer adds up equal stacks, since most stacks are rare.
func medianWeight(weights []model.Amount) float64 {
	sizes := make([]float64, 0, len(weights))
	for _, weight := range weights {
		if weight.Units != 0 {
			sizes = append(sizes, math.Abs(weight.Float()))
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[(len(sizes)-1)/2]
}

// recordSamples gives them no times: many writers add up equal stacks, or leave out waiting.
func (f *file) recordSamples(name string, p *profile, s scale) (err error) {
	weights := p.weights[:min(len(p.ends), len(p.weights))]
	for i := range weights {
		weights[i], err = s.convert(weights[i])
		if err != nil {
			return err
		}
	}
	entry := f.entry(name)
	if s != counts {
		entry.Describe(s.measure.Name, model.Traits{Sampling: model.Periodic, Period: medianWeight(weights)})
	}
	track, start := entry.Track(s.measure), 0
	for i, weight := range weights {
		var stack model.StackID
		for _, index := range p.frames[start:p.ends[i]] {
			stack = f.builder.Push(stack, f.frame(index))
		}
		track.Add(stack, track.Units(0, weight))
		start = p.ends[i]
	}
	if s.nanos != 0 {
		f.checkTimes(name, weights, (p.end-p.start)*float64(s.nanos))
	}
	return nil
}

// checkTimes warns of weights that cannot be times of the profile. They may well add up to less
// than its duration, since the rest is idle.
func (f *file) checkTimes(name string, weights []model.Amount, duration float64) {
	var total float64
	for _, weight := range weights {
		total += weight.Float()
	}
	if slices.ContainsFunc(weights, func(weight model.Amount) bool { return weight.Units < 0 }) {
		f.builder.Warnf("profile %.60q has samples of negative time, which lower its total", name)
	}
	if duration > 0 && total > 1.1*duration {
		human := func(nanos float64) string { return model.Whole(int64(nanos)).Human(model.Nanoseconds) }
		f.builder.Warnf("the samples of profile %.60q add up to %s, but it says that it ran for %s", name, human(total), human(duration))
	}
}

func (f *file) recordEvents(name string, p *profile, s scale) error {
	samples, err := f.replayEvents(p, s)
	if err != nil {
		return err
	}
	entry := f.entry(name)
	entry.Describe(s.measure.Name, standard.Exact)
	track := entry.Track(s.measure)
	if s.nanos != 0 {
		track.Lasting()
	}
	for _, sample := range samples {
		if s.nanos != 0 {
			track.AddAt(sample.start, sample.stack, sample.weight.Units)
		} else {
			track.Add(sample.stack, track.Units(0, sample.weight))
		}
	}
	return nil
}
