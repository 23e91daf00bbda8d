package perf

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/model"
)

// takeDifferences turns a sample's running totals into what each counter gained.
func (r *replay) takeDifferences(s *sample) {
	for i, reading := range s.readings {
		key := counterKey{id: reading.id}
		if s.attribute.flags&inheritFlag != 0 {
			key.tid = s.tid // each thread then counts for itself
		}
		s.readings[i].value, r.totals[key] = reading.value-min(reading.value, r.totals[key]), reading.value
	}
}

// completeDeferred files the waiting samples that match, with the user half of their chain.
func (r *replay) completeDeferred(matches func(*sample) bool, user []byte) {
	r.deferred = slices.DeleteFunc(r.deferred, func(s *sample) bool {
		if !matches(s) {
			return false
		}
		s.chain = append(binary.LittleEndian.AppendUint64(s.chain[:len(s.chain)-16], userMarker), user...)
		r.add(s)
		return true
	})
}

func (r *replay) add(s *sample) {
	// Some versions of perf swap the two ids in the waits that they record one by one.
	if known := r.machine.processes; s.attribute.rawWaits && known[s.pid] == nil && known[s.tid] != nil {
		s.pid, s.tid = s.tid, s.pid
	}
	thread, stack, time := r.thread(s.pid, s.tid), r.stack(s), recordedTime(s.time)
	if !r.timed {
		time = sampled.Unknown
	}
	if s.raw != nil {
		r.tracedSwitch(thread, time, s.raw)
	}
	add := func(a *attribute, weight uint64) {
		switch {
		case a == nil:
			r.skip(errors.New("a counter belongs to no event"))
		case weight > math.MaxInt64:
			r.skip(errors.New("a period is too large"))
		default:
			r.recording.Add(thread, a.event, time, stack, int64(weight))
		}
	}
	if s.attribute.reading&idPart == 0 || len(s.readings) == 0 {
		add(s.attribute, s.period)
		return
	}
	for _, gained := range s.readings {
		if gained.value > 0 {
			add(r.file.byID[gained.id], gained.value)
		}
	}
}

func (r *replay) stack(s *sample) (stack model.StackID) {
	user := r.machine.process(s.pid)
	own := user
	if s.kernel {
		own = r.machine.kernel
	}
	r.frames = r.frames[:0]
	space, isReturn := own, false
	for chain := cursorOver(s.chain); len(chain.Rest()) > 0; {
		switch address := chain.Uint64(); {
		case address < lowestMarker:
			r.frames, isReturn = append(r.frames, r.machine.frames(space, s.pid, address, isReturn)), true
		case address == kernelMarker:
			space, isReturn = r.machine.kernel, false
		case address == userMarker:
			space, isReturn = user, false
		default:
			space = &addressSpace{} // a guest or the hypervisor
		}
	}
	if len(r.frames) == 0 && s.attribute.fields&ipField != 0 {
		r.frames = append(r.frames, r.machine.frames(own, s.pid, s.ip, false))
	}
	for _, frames := range slices.Backward(r.frames) {
		for _, frame := range frames {
			stack = r.builder.Push(stack, frame)
		}
	}
	return stack
}
