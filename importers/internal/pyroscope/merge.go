package pyroscope

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/google/pprof/profile"
	"google.golang.org/protobuf/encoding/protowire"
)

// A merge is one request's worth of a row. Its point has the total to expect of the family's lead.
type merge struct {
	matchers string
	point
	// scale is 1, or -1 for what another merge has too much, or else an estimate.
	scale float64
}

// mergeProfile returns the sum of the profiles from start to end, both included. It is asked for in
// protobuf, since the reply is then a pprof file.
func (c *client) mergeProfile(ctx context.Context, t profileType, matchers string, start, end int64) (*profile.Profile, error) {
	var request []byte
	for i, text := range []string{t.id, selector(matchers)} {
		request = protowire.AppendString(protowire.AppendTag(request, protowire.Number(1+i), protowire.BytesType), text)
	}
	for i, at := range []int64{start, end} {
		request = protowire.AppendVarint(protowire.AppendTag(request, protowire.Number(3+i), protowire.VarintType), uint64(at))
	}
	reply, err := c.call(ctx, "SelectMergeProfile", "application/proto", request)
	if err != nil {
		return nil, err
	}
	p := &profile.Profile{}
	if len(reply) > 0 { // no match is no bytes
		p, err = profile.ParseUncompressed(reply)
	}
	if err == nil {
		p.SampleType = []*profile.ValueType{{Type: t.sampleType, Unit: t.sampleUnit}}
		err = p.CheckValid()
	}
	if err != nil {
		return nil, errors.New("the reply is not a pprof profile")
	}
	return p, nil
}

func totalOf(p *profile.Profile) (total float64) {
	for _, sample := range p.Sample {
		total += float64(sample.Value[0])
	}
	return total
}

// isShort allows for the rounding of a total that came as a float.
func (m merge) isShort(p *profile.Profile) bool {
	return m.shiftedTo == 0 && totalOf(p) < m.total-1e-9*math.Abs(m.total)
}

// fetch returns a profile for each of the family's types, and whether it holds less than it should.
func (m merge) fetch(ctx context.Context, c *client, f *family) (profiles []*profile.Profile, short bool, err error) {
	start, end := m.from+1, m.until // a profile on the edge belongs to the span before
	lead, err := c.mergeProfile(ctx, f.lead(), m.matchers, start, end)
	if err != nil {
		return nil, false, err
	}
	if m.isShort(lead) {
		// A point cuts a profile's time to milliseconds, and a merge does not. So one from just after
		// the end is in this point, but in neither this merge nor the next.
		longer, err := c.mergeProfile(ctx, f.lead(), m.matchers, start, end+1)
		if err != nil {
			return nil, false, err
		}
		if math.Abs(totalOf(longer)-m.total) <= 1e-9*math.Abs(m.total) {
			lead, end = longer, end+1
		}
	}
	profiles, short = []*profile.Profile{lead}, m.isShort(lead)
	for _, t := range f.types[1:] {
		p, err := c.mergeProfile(ctx, t, m.matchers, start, end)
		if err != nil {
			return nil, false, err
		}
		profiles = append(profiles, p)
	}
	for i, p := range profiles {
		f.widen(p, i, m.scale)
	}
	return profiles, short, nil
}

// widen gives a profile of one type a value for each of the family's, so that it merges with those of the others.
func (f *family) widen(p *profile.Profile, index int, scale float64) {
	for _, sample := range p.Sample {
		value := sample.Value[0]
		if math.Abs(scale) == 1 {
			value *= int64(scale)
		} else {
			value = int64(math.Round(float64(value) * scale))
		}
		sample.Value = make([]int64, len(f.types))
		sample.Value[index] = value
	}
	p.SampleType = nil
	for _, t := range f.types {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: t.sampleType, Unit: t.sampleUnit})
	}
	p.PeriodType = &profile.ValueType{Type: f.lead().periodType, Unit: f.lead().periodUnit}
}

// period returns what one sample weighs, which tells a change from noise. The server does not
// keep it: it states a second for all CPU time, and Go's usual rate for every heap.
func (f *family) period(p *profile.Profile) int64 {
	var values []int64
	for column, t := range f.types {
		for _, sample := range p.Sample {
			if t.sampleUnit == t.periodUnit && sample.Value[column] > 0 {
				values = append(values, sample.Value[column])
			}
		}
	}
	switch f.lead().periodUnit {
	case "bytes":
		const usual = 512 << 10
		return slices.Min(append(values, usual)) // a stack that was sampled at all has at least the period
	case "nanoseconds":
		return timePeriod(values)
	}
	return 1
}

// timePeriod finds the period of which each value is a multiple. A few round values have a divisor that no profiler would use.
func timePeriod(values []int64) (period int64) {
	const usual, longest = int64(10 * time.Millisecond), int64(100 * time.Millisecond)
	for _, value := range values {
		for value != 0 {
			period, value = value, period%value
		}
	}
	if period > longest && period%usual == 0 {
		return usual
	}
	return period
}

// isTruncated reports whether the server has folded small frames into one.
func isTruncated(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return f.Name == "other" && f.Filename == "" })
}
