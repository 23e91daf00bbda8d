// Package stackprof reads the profiles of Ruby's stackprof, in Marshal's encoding or as JSON.
package stackprof

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/callgraph"
	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// Format gives one entry.
var Format = member.Format{Name: "stackprof", Sniff: sniff, Read: read}

const microsecond = 1000

var errRaw = errors.New("its raw stacks do not fit its frames and its count of samples")

func sniff(m *member.Member) bool {
	if bytes.HasPrefix(m.Head, []byte(marshalMagic)) {
		start := m.Head[:min(len(m.Head), 200)]
		return bytes.Contains(start, []byte("mode")) && bytes.Contains(start, []byte("interval"))
	}
	return m.HasJSON("mode", "interval", "frames") || m.HasJSON("mode", "interval", "gc_samples")
}

type profile struct {
	*jsonread.Reader
	mode              string
	interval, samples int64
	numbers           map[string]int
	places            []calltree.Place
	calls             []callgraph.Call
	costs             callgraph.Costs
	// raw has, for each stack, its depth, its frames' ids from the root, and its count.
	raw []int64
	// gaps has the microseconds before each sample.
	gaps []int64
}

func read(m *member.Member, b *model.Builder) error {
	p := profile{numbers: map[string]int{}, costs: callgraph.Costs{Measure: standard.Samples, Inclusive: true}}
	if bytes.HasPrefix(m.Head, []byte(marshalMagic)) {
		data, err := m.Bytes()
		if err == nil {
			data, err = toJSON(data, m.Limits)
		}
		if err != nil {
			return err
		}
		p.Reader = jsonread.FromBytes(data)
	} else {
		p.Reader = m.JSON()
	}
	p.readFields()
	if err := m.Salvage(b, p.Err(), false); err != nil || len(p.places) == 0 {
		return err
	}
	if float64(p.samples)*float64(p.interval)*microsecond > math.MaxInt64 {
		return model.ErrOverflow
	}
	entry, frames := b.Entry(""), calltree.Frames(b, p.places)
	entry.Set("mode", model.TextValue(p.mode))
	if p.mode == "object" {
		entry.Kind = "heap"
		entry.Describe(standard.AllocObjects.Name, model.Traits{Sampling: model.Periodic, Period: float64(p.interval)})
	}
	if len(p.raw) > 0 {
		return p.recordStacks(b, entry, frames)
	}
	weighed, costs := p.costs, []callgraph.Costs{p.costs}
	if measure, each := p.weight(); each > 0 {
		weighed.Measure, weighed.Self, weighed.Calls = measure, times(p.costs.Self, each), times(p.costs.Calls, each)
		costs = append(costs, weighed)
	}
	entry.Default = standard.Samples.Name // the interval is only what was asked for
	callgraph.Graph{Frames: frames, Calls: p.calls}.Record(b, entry, costs...)
	return nil
}

func times(counts []int64, factor int64) (products []int64) {
	for _, count := range counts {
		products = append(products, count*factor)
	}
	return products
}

// weight returns the mode's measure, and how much of it a sample was meant to stand for.
func (p *profile) weight() (measure model.Measure, each int64) {
	switch p.mode {
	case "wall":
		return standard.Wall, p.interval * microsecond
	case "cpu":
		return standard.CPU, p.interval * microsecond
	case "object":
		return standard.AllocObjects, p.interval
	}
	return measure, 0
}

func (p *profile) readFields() {
	for key := range p.Object() {
		switch key {
		case "mode":
			p.mode = p.String()
		case "interval":
			p.interval = p.Int()
		case "samples":
			p.samples = p.Int()
		case "frames":
			for id := range p.Object() {
				p.readFrame(p.number(id))
			}
		case "raw":
			p.raw = jsonread.Append(p.Reader, nil, p.Int)
		case "raw_timestamp_deltas":
			p.gaps = jsonread.Append(p.Reader, nil, p.Int)
		}
	}
	p.End()
}

func (p *profile) number(id string) int {
	if _, known := p.numbers[id]; !known {
		p.numbers[id], p.places, p.costs.Self = len(p.places), append(p.places, calltree.Place{}), append(p.costs.Self, 0)
	}
	return p.numbers[id]
}

func (p *profile) readFrame(f int) {
	for key := range p.Object() {
		switch key {
		case "name":
			p.places[f].Name = cmp.Or(p.String(), "unknown")
		case "file":
			p.places[f].File = p.String()
		case "line":
			p.places[f].StartLine = p.Int()
		case "samples":
			p.costs.Self[f] = p.Int()
		case "edges":
			for callee := range p.Object() {
				p.calls, p.costs.Calls = append(p.calls, callgraph.Call{Caller: f, Callee: p.number(callee)}), append(p.costs.Calls, p.Int())
			}
		}
	}
}

func (p *profile) recordStacks(b *model.Builder, entry *model.Draft, frames []model.FrameID) error {
	add, counted := p.recorder(entry), int64(0)
	for raw := p.raw; len(raw) > 0; {
		depth := raw[0]
		if depth < 0 || depth > int64(len(raw))-2 {
			return errRaw
		}
		var stack model.StackID
		for _, id := range raw[1 : 1+depth] {
			f, known := p.numbers[strconv.FormatInt(id, 10)]
			if !known {
				return errRaw
			}
			stack = b.Push(stack, frames[f])
		}
		count := raw[1+depth]
		if count < 0 || count > p.samples-counted {
			return errRaw
		}
		add(stack, count)
		raw, counted = raw[2+depth:], counted+count
	}
	if counted < p.samples {
		b.Partialf("its raw stacks hold %d of its %d samples", counted, p.samples)
	}
	return nil
}

// recorder returns a function that adds the next samples. Where their gaps are known, those weigh them.
func (p *profile) recorder(entry *model.Draft) func(stack model.StackID, count int64) {
	measure, each := p.weight()
	if each <= 0 {
		track := entry.Track(standard.Samples)
		return func(stack model.StackID, count int64) { track.Add(stack, count) }
	}
	track := entry.Track(standard.Samples, measure)
	if measure == standard.AllocObjects || int64(len(p.gaps)) != p.samples || p.samples == 0 {
		return func(stack model.StackID, count int64) { track.Add(stack, count, count*each) }
	}
	gaps, longest, now := p.gaps, int64(math.MaxInt64/microsecond), int64(0)
	if measure == standard.CPU {
		// The gaps are on the wall clock, so a long one is a wait and not work.
		const usual = 4
		longest = max(p.interval, usual*slices.Sorted(slices.Values(gaps))[len(gaps)/2])
	}
	return func(stack model.StackID, count int64) {
		for _, gap := range gaps[:count] {
			now += gap * microsecond
			track.AddAt(now, stack, 1, max(0, min(gap, longest))*microsecond)
		}
		gaps = gaps[count:]
	}
}
