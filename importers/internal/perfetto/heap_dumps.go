package perfetto

import (
	"cmp"

	"flamebook/importers/internal/shared/wire"
)

// artHeap's allocations are reported, but never their release.
const artHeap = "com.android.art"

// heapState is what a sequence of heapprofd carries from packet to packet.
type heapState struct {
	packets packetCount
	// A dump defines its stacks after its samples, so these wait for its last packet.
	waiting []*dump
	tables  *tables // those that Android 10 puts into the packets themselves
	totals  map[totalsKey]account
}

// packetCount notices a packet that is missing from a numbered series.
type packetCount struct{ next uint64 }

func (c *packetCount) follows(index uint64) bool {
	expected := c.next
	c.next = index + 1
	return index == expected || index == 0
}

type totalsKey struct {
	heap      heapKey
	callstack uint64
}

type heapKey struct {
	process task
	name    string
}

// account is bytes and allocations: running totals in a packet, and changes in a heap.
type account struct{ allocated, freed, allocations, frees int64 }

type dump struct {
	heapKey
	time     int64
	interval int64 // the bytes for each sample, or 0 if the recorder is too old to say
	samples  []heapSample
	faults   []string
	hasCount bool // old recorders got the count at the peak wrong
}

type heapSample struct {
	callstack uint64
	account
	peak      bool
	peakCount int64
}

func (t *trace) heapProfile(s *sequence, data []byte) error {
	state, continued := &s.heap, false
	var index uint64
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			state.own().functions.add(m)
		case 2:
			state.own().addFrame(m)
		case 3:
			state.own().addCallstack(m)
		case 4:
			state.own().addMapping(m)
		case 5:
			state.waiting = append(state.waiting, readDump(m, s.key.machine))
		case 6:
			continued = m.Bool()
		case 7:
			index = m.Uint()
		}
	})
	if err != nil {
		return err
	}
	if !state.packets.follows(index) {
		t.stats[missingPackets]++
	}
	if !continued {
		t.endDump(s)
	}
	return nil
}

// own returns tables with one list of strings for names, paths and build ids.
func (h *heapState) own() *tables {
	if h.tables == nil {
		h.tables = newTables()
		h.tables.paths, h.tables.buildIDs = h.tables.functions, h.tables.functions
	}
	return h.tables
}

// dumpFaults leaves out field 6, disconnected, which is also set for a process that simply exited.
var dumpFaults = map[int]string{
	4: "another session was profiling it", 7: "its buffer overran",
	8: "its buffer was corrupted", 10: "heapprofd hit its own limit", 14: "its client failed",
}

func readDump(parent *wire.Message, machine uint64) *dump {
	d := &dump{heapKey: heapKey{process: processTask(machine, 0)}}
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			d.process.pid = id(m)
		case 2:
			d.samples = append(d.samples, readHeapSample(m))
		case 9:
			d.time = m.Int()
		case 11:
			d.name = text(m)
		case 12:
			d.interval = m.Int()
		case 13:
			d.hasCount = m.Bool()
		default:
			if fault, known := dumpFaults[m.Number]; known && m.Bool() {
				d.faults = append(d.faults, fault)
			}
		}
	})
	d.name = cmp.Or(d.name, "unknown")
	return d
}

func readHeapSample(parent *wire.Message) (s heapSample) {
	var peak int64
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			s.callstack = m.Uint()
		case 2:
			s.allocated = m.Int()
		case 3:
			s.freed = m.Int()
		case 5:
			s.allocations = m.Int()
		case 6:
			s.frees = m.Int()
		case 8:
			s.peak, peak = true, m.Int()
		case 9:
			s.peakCount = m.Int()
		}
	})
	if s.peak {
		s.account = account{allocated: peak}
	}
	return s
}

// endDump turns the running totals of the waiting samples into changes.
func (t *trace) endDump(s *sequence) {
	state := &s.heap
	if state.totals == nil {
		state.totals = map[totalsKey]account{}
	}
	for _, d := range state.waiting {
		t.heaps.noteFaults(d)
		t.heaps.intervals[d.heapKey] = max(t.heaps.intervals[d.heapKey], d.interval)
		for _, sample := range d.samples {
			now, key := d.totalsOf(sample), totalsKey{d.heapKey, sample.callstack}
			before := state.totals[key]
			change := account{now.allocated - before.allocated, now.freed - before.freed, now.allocations - before.allocations, now.frees - before.frees}
			stack := cmp.Or(state.tables.stack(t.stacks, sample.callstack), s.tables.stack(t.stacks, sample.callstack))
			switch {
			case now.allocated < before.allocated, now.freed < before.freed, now.allocations < before.allocations, now.frees < before.frees:
				t.stats[fallingTotals]++
			case change == account{}:
			case stack == 0:
				t.stats[stacklessHeap]++
			default:
				state.totals[key] = now
				t.heaps.add(d.heapKey, heapChange{d.time, stack, change})
			}
		}
	}
	state.waiting, state.tables = nil, nil
}

func (d *dump) totalsOf(s heapSample) account {
	if s.peak && d.hasCount {
		s.allocations = s.peakCount
	}
	if d.name == artHeap {
		s.freed, s.frees = 0, 0
	}
	return s.account
}
