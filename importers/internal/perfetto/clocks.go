package perfetto

import (
	"cmp"
	"slices"
	"sort"

	"flamebook/importers/internal/shared/wire"
)

// The clocks that every machine has. Those from firstPrivate to lastPrivate belong to one sequence.
const (
	monotonicClock = 3
	coarseClock    = 4
	bootClock      = 6
	firstPrivate   = 64
	lastPrivate    = 127
)

// clock's id is 0 for the trace's own clock, whichever that turns out to be.
type clock struct{ machine, sequence, id uint64 }

func (s *sequence) clock(id uint64) clock {
	if firstPrivate <= id && id <= lastPrivate {
		return clock{s.key.machine, s.key.id, id}
	}
	return clock{machine: s.key.machine, id: id}
}

// moment is nanoseconds on some clock.
type moment struct {
	clock clock
	time  int64
}

// clocks converts moments to the trace's own clock, through snapshots that read several at once.
type clocks struct {
	primary   uint64
	snapshots map[clock][]map[clock]int64 // those in which each clock was read
	scales    map[clock]*scale
	offsets   map[clock][]offset
}

// scale is how the timestamps of a clock become nanoseconds.
type scale struct {
	unit, last  int64
	incremental bool
}

// offset is what must be added to a clock from one of its readings on.
type offset struct{ from, add int64 }

func newClocks() clocks {
	return clocks{snapshots: map[clock][]map[clock]int64{}, scales: map[clock]*scale{}, offsets: map[clock][]offset{}}
}

func (c *clocks) snapshot(s *sequence, data []byte) error {
	readings := map[clock]int64{}
	return eachIn(data, func(m *wire.Message) {
		if m.Number == 2 && s.key.machine == 0 {
			c.primary = cmp.Or(c.primary, m.Uint())
		}
		if m.Number != 1 {
			return
		}
		fields := numbers(m)
		read, own := s.clock(fields[1]), &scale{last: int64(fields[2]), incremental: fields[3] != 0, unit: max(1, int64(fields[4]))}
		c.scales[read], readings[read] = own, own.last*own.unit
		c.snapshots[read] = append(c.snapshots[read], readings)
	})
}

// moment must see every packet, since each can be a step of an incremental clock.
func (c *clocks) moment(s *sequence, p *packet) moment {
	at := moment{s.clock(cmp.Or(p.clock, s.defaults.clock)), p.timestamp}
	if own := c.scales[at.clock]; own != nil && p.hasTime {
		if own.incremental {
			own.last += at.time
			at.time = own.last
		}
		at.time *= own.unit
	}
	return at
}

// traceTime leaves a time as it is if no snapshot ties its clock to the trace's.
func (c *clocks) traceTime(on clock, time int64) int64 {
	offsets, known := c.offsets[on]
	if !known {
		offsets = c.offsetsOf(on, true)
		c.offsets[on] = offsets
	}
	return shifted(offsets, time)
}

func shifted(offsets []offset, time int64) int64 {
	if len(offsets) == 0 {
		return time
	}
	after := sort.Search(len(offsets), func(i int) bool { return offsets[i].from > time })
	return time + offsets[max(after-1, 0)].add
}

// offsetsOf goes by way of the monotonic clock, if allowed, where no snapshot has both clocks.
func (c *clocks) offsetsOf(on clock, indirect bool) (offsets []offset) {
	primary, between := clock{machine: on.machine, id: cmp.Or(c.primary, bootClock)}, clock{machine: on.machine, id: monotonicClock}
	for _, readings := range c.snapshots[on] {
		if time, has := readings[primary]; has {
			offsets = append(offsets, offset{readings[on], time - readings[on]})
		}
	}
	if len(offsets) == 0 && indirect {
		onward := c.offsetsOf(between, false)
		for _, readings := range c.snapshots[on] {
			if time, has := readings[between]; has {
				offsets = append(offsets, offset{readings[on], shifted(onward, time) - readings[on]})
			}
		}
	}
	slices.SortStableFunc(offsets, func(a, b offset) int { return cmp.Compare(a.from, b.from) })
	return offsets
}
