package speedscope

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// scale is what a profile's unit means.
type scale struct {
	measure model.Measure
	nanos   int64 // in one unit; 0 if it is no time
}

var (
	counts = scale{measure: standard.Samples}
	scales = map[string]scale{
		"none":         counts,
		"bytes":        {measure: standard.Bytes},
		"nanoseconds":  {standard.Wall, 1},
		"microseconds": {standard.Wall, 1e3},
		"milliseconds": {standard.Wall, 1e6},
		"seconds":      {standard.Wall, 1e9},
	}
)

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

func (f *file) record(entry *model.Draft, p *profile) error {
	s, known := scales[p.unit]
	if !known {
		name := cmp.Or(p.unit, "weight")
		f.builder.Warnf("a profile's unit is missing or unknown, so its values are kept as the measure %.40q", name)
		s = scale{measure: model.Measure{Name: name, Unit: p.unit}}
	}
	if p.rounded && s.nanos == 0 {
		f.builder.Warnf("values were rounded to %d decimal places", model.MaxDecimals)
	}
	if len(p.events) > 0 {
		entry.Describe(s.measure.Name, standard.Exact)
		return f.recordEvents(entry.Track(s.measure), p, s)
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
	if s != counts {
		entry.Describe(s.measure.Name, model.Traits{Sampling: model.Periodic, Period: medianWeight(p.weights) * float64(max(1, s.nanos))})
	}
	return f.recordSamples(entry.Track(s.measure), p, s)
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
func (f *file) recordSamples(track *model.Recorder, p *profile, s scale) error {
	start := 0
	for i, end := range p.ends[:min(len(p.ends), len(p.weights))] {
		var stack model.StackID
		for _, index := range p.frames[start:end] {
			frame, err := f.frame(index)
			if err != nil {
				return err
			}
			stack = f.builder.Push(stack, frame)
		}
		weight, err := s.convert(p.weights[i])
		if err != nil {
			return err
		}
		track.Add(stack, track.Units(0, weight))
		start = end
	}
	return nil
}

type openFrame struct {
	index int32
	stack model.StackID
}

func (f *file) recordEvents(track *model.Recorder, p *profile, s scale) error {
	if s.nanos != 0 {
		track.Lasting()
	}
	open := []openFrame{{index: -1}}
	var before model.Amount
	for i, e := range p.events {
		at, err := s.convert(e.at)
		if err != nil {
			return err
		}
		length, err := at.Plus(model.Amount{Units: -before.Units, Per: before.Per})
		top := open[len(open)-1]
		switch {
		case err != nil:
			return err
		case i > 0 && length.Units < 0:
			return fmt.Errorf("event %d is earlier than the one before it", i+1)
		case len(open) == 1 || length.Units == 0:
		case s.nanos != 0:
			track.AddAt(before.Units, top.stack, length.Units)
		default:
			track.Add(top.stack, track.Units(0, length))
		}
		before = at
		if !e.opens {
			if e.frame != top.index {
				return fmt.Errorf("event %d closes frame %d, which is not the innermost open one", i+1, e.frame)
			}
			open = open[:len(open)-1]
			continue
		}
		frame, err := f.frame(e.frame)
		if err != nil {
			return err
		}
		open = append(open, openFrame{e.frame, f.builder.Push(top.stack, frame)})
	}
	if len(open) > 1 && !p.cutShort {
		return fmt.Errorf("frame %d is opened and never closed", open[len(open)-1].index)
	}
	return nil
}
