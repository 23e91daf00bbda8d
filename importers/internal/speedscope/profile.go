package speedscope

import (
	"math"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/model"
)

// profile is one element of "profiles", as it was written.
type profile struct {
	name, kind, unit string
	start, end       float64
	frames           []int32 // the stacks of the samples end to end, each from its root
	ends             []int   // where each of those stacks ends
	weights          []model.Amount
	events           []event
	rounded          bool
	cutShort         bool
}

type event struct {
	at    model.Amount
	frame int32
	opens bool
}

func (p *profile) hasStacks() bool { return len(p.ends)+len(p.events) > 0 }

func readProfile(r *jsonread.Reader) *profile {
	p := &profile{}
	for key := range r.Object() {
		switch key {
		case "name":
			p.name = string(r.ID())
		case "type":
			p.kind = r.String()
		case "unit":
			p.unit = r.String()
		case "startValue":
			p.start = r.Cell()
		case "endValue":
			p.end = r.Cell()
		case "samples":
			p.frames = nil
			p.ends = jsonread.Append(r, nil, func() int {
				p.frames = jsonread.Append(r, p.frames, func() int32 { return readIndex(r) })
				return len(p.frames)
			})
		case "weights":
			p.weights = jsonread.Append(r, nil, func() model.Amount { return p.readAmount(r) })
		case "events":
			p.events = jsonread.Append(r, nil, func() event { return p.readEvent(r) })
		}
	}
	p.cutShort = r.Err() != nil
	return p
}

func (p *profile) readAmount(r *jsonread.Reader) model.Amount {
	amount, rounded := r.Amount()
	p.rounded = p.rounded || rounded
	return amount
}

func (p *profile) readEvent(r *jsonread.Reader) (e event) {
	var kind string
	for key := range r.Object() {
		switch key {
		case "type":
			kind = r.String()
		case "frame":
			e.frame = readIndex(r)
		case "at":
			e.at = p.readAmount(r)
		}
	}
	e.opens = kind == "O"
	if !e.opens && kind != "C" {
		r.Failf(`an event's type must be "O" or "C"`)
	}
	return e
}

func readIndex(r *jsonread.Reader) int32 {
	index := r.Int()
	if index < 0 || index > math.MaxInt32 {
		r.Failf("%d is not the index of a frame", index)
	}
	return int32(index)
}
