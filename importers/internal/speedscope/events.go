package speedscope

import (
	"fmt"
	"slices"

	"flamebook/model"
)

// rounding is by how many nanoseconds times may be off because their writer added up floats.
const rounding = 1000

// replay turns the events of a profile into the stretches of time between them.
type replay struct {
	*file
	open    []int32
	stacks  []model.StackID // of each open frame, after the empty one
	scratch []int32
}

func (f *file) replayEvents(p *profile, s scale) (samples []sample, err error) {
	if err := p.convertTimes(s); err != nil {
		return nil, err
	}
	r := replay{file: f, stacks: []model.StackID{0}}
	for first := 0; first < len(p.events); {
		now, end := p.events[first].at, instantEnd(p.events, first, 0)
		fits := r.inOrder(p.events[first:end]) || r.inAnyOrder(p.events[first:end])
		if !fits && s.nanos != 0 {
			end = instantEnd(p.events, first, rounding)
			fits = r.inAnyOrder(p.events[first:end])
		}
		switch {
		case end == len(p.events) && p.cutShort:
			return samples, nil
		case !fits:
			return nil, fmt.Errorf("from event %d on, a frame closes that is not the innermost open one", first+1)
		case end < len(p.events) && len(r.open) > 0:
			length, err := p.events[end].at.Plus(model.Amount{Units: -now.Units, Per: now.Per})
			if err != nil {
				return nil, err
			}
			samples = append(samples, sample{now.Units, r.stacks[len(r.open)], length})
		}
		first = end
	}
	if len(r.open) > 0 {
		return nil, fmt.Errorf("frame %d is opened and never closed", r.open[len(r.open)-1])
	}
	return samples, nil
}

// convertTimes also makes sure that they never fall.
func (p *profile) convertTimes(s scale) (err error) {
	for i := range p.events {
		at := &p.events[i].at
		*at, err = s.convert(*at)
		if err != nil {
			return err
		}
		if i == 0 || at.Compare(p.events[i-1].at) >= 0 {
			continue
		}
		if s.nanos == 0 || p.events[i-1].at.Units > at.Units+rounding {
			return fmt.Errorf("event %d is earlier than the one before it", i+1)
		}
		*at = p.events[i-1].at
	}
	return nil
}

// instantEnd returns the position after the events that are at most some units later than the first.
func instantEnd(events []event, first int, units int64) int {
	last, end := events[first].at, first+1
	last.Units += units
	for end < len(events) && events[end].at.Compare(last) <= 0 {
		end++
	}
	return end
}

// inOrder applies the events of one instant, if each closing names the innermost frame.
func (r *replay) inOrder(events []event) bool {
	kept, opened := len(r.open), r.scratch[:0]
	for _, e := range events {
		switch {
		case e.opens:
			opened = append(opened, e.frame)
		case len(opened) > 0 && opened[len(opened)-1] == e.frame:
			opened = opened[:len(opened)-1]
		case len(opened) == 0 && kept > 0 && r.open[kept-1] == e.frame:
			kept--
		default:
			return false
		}
	}
	r.scratch = opened
	r.apply(kept, opened)
	return true
}

// inAnyOrder applies the events of one instant as dotnet-trace meant them, which sorted them by
// time alone: first the closings from the inside out, and then the openings that are not closed too.
func (r *replay) inAnyOrder(events []event) bool {
	closings, unmatched := map[int32]int{}, 0
	for _, e := range events {
		if !e.opens {
			closings[e.frame]++
			unmatched++
		}
	}
	kept := len(r.open)
	for ; kept > 0 && closings[r.open[kept-1]] > 0; kept-- {
		closings[r.open[kept-1]]--
		unmatched--
	}
	var opened []int32
	for _, e := range slices.Backward(events) {
		switch {
		case !e.opens:
		case closings[e.frame] > 0:
			closings[e.frame]--
			unmatched--
		default:
			opened = append(opened, e.frame)
		}
	}
	if unmatched > 0 {
		return false
	}
	slices.Reverse(opened)
	r.apply(kept, opened)
	return true
}

func (r *replay) apply(kept int, opened []int32) {
	r.open, r.stacks = append(r.open[:kept], opened...), r.stacks[:kept+1]
	for _, index := range opened {
		r.stacks = append(r.stacks, r.builder.Push(r.stacks[len(r.stacks)-1], r.frame(index)))
	}
}
