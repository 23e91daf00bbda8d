package perf

import (
	"bytes"
	"errors"
	"math"

	"flamebook/importers/internal/shared/sampled"
)

// summedTime stands for the time of the waits that --off-cpu added up over the whole recording.
// perf makes one up, just under 2^64 ns, to put them last.
const summedTime = math.MaxInt64

// recordedTime returns a sample's time as a Recording takes it.
func recordedTime(time int64) int64 {
	if time == summedTime {
		return sampled.Unknown
	}
	return time
}

// sample is a sample record up to its raw field. What follows that is not needed.
type sample struct {
	attribute      *attribute
	pid, tid, time int64
	ip, period     uint64
	kernel         bool
	readings       []reading
	chain          []byte // addresses from the leaf up
	raw            []byte // only of a switch
}

// reading is the running total of one counter.
type reading struct{ id, value uint64 }

func (f *dataFile) parseSample(r record) (*sample, error) {
	const modeMask, kernelMode = 7, 1
	a := f.attributeOf(r.body)
	if a == nil {
		return nil, errors.New("a sample belongs to no event")
	}
	s := &sample{attribute: a, pid: sampled.Unknown, tid: sampled.Unknown, time: sampled.Unknown, period: a.period}
	s.kernel = r.misc&modeMask == kernelMode
	c := cursorOver(r.body)
	c.words(a.count(identifierField), 1)
	if a.fields&ipField != 0 {
		s.ip = c.Uint64()
	}
	if a.fields&tidField != 0 {
		s.pid, s.tid = c.id(), c.id()
	}
	if a.fields&timeField != 0 {
		s.time = int64(min(c.Uint64(), summedTime))
	}
	c.words(a.count(addressField|idField|streamField|cpuField), 1)
	if a.fields&periodField != 0 {
		s.period = c.Uint64()
	} else if !a.weighted() {
		s.period = 1
	}
	if a.fields&readField != 0 {
		s.readings = parseReadings(c, a.reading)
	}
	if a.fields&chainField != 0 {
		s.chain = bytes.Clone(c.words(c.Uint64(), 1))
	}
	if a.rawWaits {
		s.readWait(c)
	} else if a.rawSwitches {
		s.raw = bytes.Clone(c.Take(uint64(c.Uint32())))
	}
	if c.Err() != nil {
		return nil, errors.New("a sample is shorter than its fields")
	}
	return s, nil
}

// readWait takes the raw field of an off-CPU sample.
func (s *sample) readWait(c *cursor) {
	raw := cursorOver(c.Take(uint64(c.Uint32())))
	s.pid, s.tid, s.period = raw.id(), raw.id(), raw.Uint64()
	s.chain, s.kernel = bytes.Clone(raw.words(raw.Uint64(), 1)), false
	if raw.Err() != nil {
		c.Fail(raw.Err())
	}
}

func parseReadings(c *cursor, parts uint64) (readings []reading) {
	optional := func(part uint64) uint64 {
		if parts&part == 0 {
			return 0
		}
		return c.Uint64()
	}
	first, _, _ := c.Uint64(), optional(enabledPart), optional(runningPart)
	if parts&groupPart == 0 {
		id, _ := optional(idPart), optional(lostPart)
		return []reading{{id, first}}
	}
	for count := first; count > 0 && c.Err() == nil; count-- {
		value, id, _ := c.Uint64(), optional(idPart), optional(lostPart)
		readings = append(readings, reading{id, value})
	}
	return readings
}

// Values from lowestMarker up in a call chain say whose addresses follow.
const (
	lowestMarker   = 1<<64 - 4095
	kernelMarker   = 1<<64 - 128
	userMarker     = 1<<64 - 512
	deferredMarker = 1<<64 - 640
)

// cookie returns what ties a sample to the record that holds the user half of its chain.
func (s *sample) cookie() (cookie uint64, deferred bool) {
	if len(s.chain) < 16 {
		return 0, false
	}
	end := cursorOver(s.chain[len(s.chain)-16:])
	deferred = end.Uint64() == deferredMarker
	return end.Uint64(), deferred
}
