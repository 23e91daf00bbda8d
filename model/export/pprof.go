package export

import (
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// pprofWriter gathers the samples of some entries, under all their measures.
type pprofWriter struct {
	*job
	*pprofTables
	measures []model.MeasureID
	samples  map[pprofKey]*profile.Sample
	frames   []model.FrameID
}

type pprofKey struct {
	stack  model.StackID
	labels model.LabelsID
	base   bool
}

// pprofSide is some entries whose values are multiplied by times/per.
type pprofSide struct {
	entries    []*model.Entry
	times, per int64
	base       bool
}

// duration counts a split entry once, and is scaled as the values are.
func (s pprofSide) duration() (nanos int64) {
	counted := map[*model.Entry]bool{}
	for _, e := range s.entries {
		if duration := e.Value(model.DurationColumn); duration.Unit() == model.Nanoseconds && !counted[e.Whole()] {
			whole, _ := duration.Amount().Int()
			nanos, counted[e.Whole()] = nanos+whole, true
		}
	}
	return nanos / s.per * s.times
}

// writePprof keeps stacks top down whatever the view, since every reader takes them so.
func writePprof(w io.Writer, j *job) error {
	sides, comment := j.pprofSides()
	return j.writeSides(w, sides, comment)
}

func (j *job) writeSides(w io.Writer, sides []pprofSide, comment string) error {
	var entries []*model.Entry
	for _, side := range sides {
		entries = append(entries, side.entries...)
	}
	p := &pprofWriter{job: j, pprofTables: newPprofTables(j.Lens.Collection, entries), samples: map[pprofKey]*profile.Sample{}}
	p.describe(entries, comment)
	if j.Lens.Window == (model.Window{}) {
		p.profile.DurationNanos = sides[0].duration()
	}
	for _, side := range sides {
		if err := p.add(side); err != nil {
			return err
		}
	}
	return p.profile.Write(w)
}

func (j *job) pprofSides() (sides []pprofSide, comment string) {
	if !j.Comparing() {
		if j.State.Mean && j.State.Mode == view.Merge {
			return []pprofSide{{grid.Entries(j.Shown()), 1, int64(len(j.Shown())), false}}, ""
		}
		return []pprofSide{{grid.Entries(j.Subject()), 1, 1, false}}, ""
	}
	j.noteSharesIgnored()
	// Means are seldom whole, so both sides are brought to the same number of rows.
	baseRows, shownRows := int64(max(1, len(j.Base()))), int64(max(1, len(j.Shown()))) // a process may be on one side only
	ratio := big.NewRat(baseRows, shownRows)
	if rows := ratio.Num().Int64() * shownRows; rows > 1 {
		comment = fmt.Sprintf("pprof holds whole numbers, so each side is its mean times %d", rows)
		j.notef("%s", comment)
	}
	return []pprofSide{{grid.Entries(j.Shown()), ratio.Num().Int64(), 1, false}, {grid.Entries(j.Base()), -ratio.Denom().Int64(), 1, true}}, comment
}

// describe fills in the header as profile.Merge does: the earliest time, the longest period
// and every distinct comment.
func (p *pprofWriter) describe(entries []*model.Entry, comment string) {
	out, comments := p.profile, map[string]bool{"": true}
	out.PeriodType = &profile.ValueType{}
	for _, e := range entries {
		for _, id := range e.Measures() {
			if !slices.Contains(p.measures, id) {
				p.measures = append(p.measures, id)
			}
		}
		if taken := e.Value(model.TimeColumn); taken.Kind() == model.Time && (out.TimeNanos == 0 || taken.Amount().Units < out.TimeNanos) {
			out.TimeNanos = taken.Amount().Units
		}
		period := profile.ValueType{Type: e.Origin.PeriodType.Name, Unit: e.Origin.PeriodType.Unit}
		if out.PeriodType.Type == "" && out.Period == 0 || out.PeriodType.Type == period.Type && out.PeriodType.Unit == period.Unit {
			out.PeriodType, out.Period = &period, max(out.Period, e.Origin.Period)
		}
		for _, text := range append(slices.Clip(e.Origin.Comments), comment) {
			if !comments[text] {
				comments[text], out.Comments = true, append(out.Comments, text)
			}
		}
		if out.DocURL == "" {
			out.DocURL = e.Origin.DocURL
		}
	}
	out.SampleType = p.sampleTypes()
	if at := slices.Index(p.measures, p.Lens.Measure); at >= 0 {
		out.DefaultSampleType = out.SampleType[at].Type
	}
}

// sampleTypes drops the unit that the collection adds to a name that is taken, unless it is
// taken in this file too: the pprof tool drops all sample types that share a name.
func (p *pprofWriter) sampleTypes() (types []*profile.ValueType) {
	measures := p.Lens.Collection.Measures
	plainName := func(id model.MeasureID) string { return strings.TrimSuffix(measures[id].Name, ":"+measures[id].Unit) }
	for _, id := range p.measures {
		name := plainName(id)
		clashes := func(other model.MeasureID) bool {
			return other != id && (plainName(other) == name || measures[other].Name == name)
		}
		if slices.ContainsFunc(p.measures, clashes) {
			name = measures[id].Name
		}
		types = append(types, &profile.ValueType{Type: name, Unit: measures[id].Unit})
	}
	return types
}

func (p *pprofWriter) add(side pprofSide) error {
	first := len(p.profile.Sample)
	for column, measure := range p.measures {
		lens := p.Lens.With(measure)
		per, err := lens.Per(side.entries)
		if err != nil {
			return err
		}
		for _, e := range side.entries {
			lens.Each(e, per, func(stack model.StackID, labels model.LabelsID, value int64) {
				if value != 0 && p.Filter.Keeps(stack) {
					p.sample(pprofKey{stack, labels, side.base}).Value[column] += value
				}
			})
		}
		if err := p.scale(p.profile.Sample[first:], column, side.times, per*side.per); err != nil {
			return err
		}
	}
	return p.ctx.Err()
}

func (p *pprofWriter) scale(samples []*profile.Sample, column int, times, per int64) error {
	name := p.profile.SampleType[column].Type
	for _, sample := range samples {
		value := sample.Value[column]
		if value%per != 0 {
			return fmt.Errorf("pprof holds only whole numbers, and %s has the value %s; folded stacks can hold that", name, model.Amount{Units: value, Per: per})
		}
		sample.Value[column] = value / per * times
		if sample.Value[column]/times != value/per {
			return fmt.Errorf("%s: %w", name, model.ErrOverflow)
		}
	}
	return nil
}

func (p *pprofWriter) sample(key pprofKey) *profile.Sample {
	if sample := p.samples[key]; sample != nil {
		return sample
	}
	p.frames = p.Filter.Frames(key.stack, p.frames)
	sample := &profile.Sample{Value: make([]int64, len(p.measures)), Location: p.locations(p.frames)}
	labels := slices.DeleteFunc(p.Lens.Collection.Labels(key.labels), model.Label.Private)
	if key.base {
		labels = append(labels, model.Label{Key: "pprof::base", Text: "true"})
	}
	if len(labels) > 0 {
		sample.Label, sample.NumLabel, sample.NumUnit = map[string][]string{}, map[string][]int64{}, map[string][]string{}
	}
	for _, label := range labels {
		if label.Numeric {
			sample.NumLabel[label.Key] = append(sample.NumLabel[label.Key], label.Number)
			sample.NumUnit[label.Key] = append(sample.NumUnit[label.Key], label.Unit)
		} else {
			sample.Label[label.Key] = append(sample.Label[label.Key], label.Text)
		}
	}
	p.samples[key], p.profile.Sample = sample, append(p.profile.Sample, sample)
	return sample
}
