package instruments

import (
	"cmp"
	"time"

	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// owner is the process or thread that a line belongs to.
type owner struct {
	id    thread.ID
	track *model.Recorder
}

// place is where a line's own values go.
type place struct {
	owner *owner
	stack model.StackID
}

// record gives a row to each process and thread that the top lines name.
func (t *callTree) record(b *model.Builder) {
	measures := []model.Measure{cmp.Or(t.measure, standard.Samples)}
	if t.count >= 0 && measures[0] != standard.Samples {
		measures = append(measures, standard.Samples)
	}
	places, unowned := make([]place, len(t.calls)), &owner{}
	for at, c := range t.calls {
		above := place{owner: unowned}
		if c.parent >= 0 {
			above = places[c.parent]
		}
		p := place{owner: above.ownerNamed(c)}
		if p.owner == nil {
			p = place{above.owner, b.Push(above.stack, c.frame(b))}
		}
		places[at] = p
		// Without a column of self values, what a process has beyond its threads is rounding.
		isRounding := t.self < 0 && p.stack == 0 && p.owner.id.TID == "" && c.hasCallees
		if c.self == 0 && c.count == 0 || isRounding {
			continue
		}
		if p.owner.track == nil {
			entry := thread.Entry(b, p.owner.id)
			entry.Default, p.owner.track = measures[0].Name, entry.Track(measures...)
			describe(entry, measures)
		}
		p.owner.track.Add(p.stack, []int64{c.self, c.count}[:len(measures)]...)
	}
}

// describe takes bytes for those that Allocations found in use. Time without a count of samples
// has the Time Profiler's usual interval.
func describe(entry *model.Draft, measures []model.Measure) {
	switch {
	case measures[0] == standard.Bytes:
		for _, measure := range measures {
			entry.Describe(measure.Name, standard.ExactLevel)
		}
	case measures[0] == standard.CPU && len(measures) == 1:
		entry.Describe(standard.CPU.Name, model.Traits{Sampling: model.Periodic, Period: float64(time.Millisecond)})
	}
}

// ownerNamed returns the process or thread that a line below this place names, if it does.
func (p place) ownerNamed(c call) *owner {
	if p.stack != 0 || p.owner.id.TID != "" {
		return nil
	}
	if id, ok := parseThread(c.name); ok {
		id.Process, id.PID = cmp.Or(id.Process, p.owner.id.Process), cmp.Or(id.PID, p.owner.id.PID)
		return &owner{id: id}
	}
	if id, ok := parseProcess(c.name); ok && c.parent < 0 {
		return &owner{id: id}
	}
	return nil
}

func (c call) frame(b *model.Builder) model.FrameID {
	if address, isBare := symbols.ParseAddress(c.name); isBare {
		return b.Frame(model.Frame{Address: address})
	}
	return named(b, c.name, c.source, model.Frame{})
}
