package perfetto

import (
	"cmp"
	"fmt"
	"math"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// counterNames is by Perfetto's numbers.
var counterNames = []string{
	1: "cpu-clock", "page-faults", "task-clock", "context-switches", "cpu-migrations", "minor-faults", "major-faults",
	"alignment-faults", "emulation-faults", "cpu-cycles", "instructions", "cache-references", "cache-misses", "branch-instructions",
	"branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles", "dummy",
}

// eventFields is where a message has each fact: a timebase and a follower number them differently.
type eventFields struct{ name, counter, tracepoint, raw, modifiers int }

var timebaseFields, followerFields = eventFields{10, 4, 3, 5, 12}, eventFields{4, 1, 2, 3, 5}

var defaultTimebase = sampled.Counter("cpu-clock")

// perfCounters reads PerfSampleDefaults. Counters keep their modifiers only where they
// differ in nothing else.
func perfCounters(parent *wire.Message) []model.Measure {
	counters, modifiers := []model.Measure{defaultTimebase}, []string{""}
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			counters[0], modifiers[0] = readEvent(m, timebaseFields)
		case 4:
			counter, letters := readEvent(m, followerFields)
			counters, modifiers = append(counters, counter), append(modifiers, letters)
		}
	})
	uses := map[string]int{}
	for _, counter := range counters {
		uses[counter.Name]++
	}
	for i := range counters {
		if uses[counters[i].Name] > 1 && modifiers[i] != "" {
			counters[i].Name += ":" + modifiers[i]
		}
	}
	return counters
}

func readEvent(parent *wire.Message, fields eventFields) (counter model.Measure, modifiers string) {
	var name, kind string
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case fields.name:
			name = text(m)
		case fields.counter:
			kind = fmt.Sprint("counter-", m.Uint())
			if m.Uint() < uint64(len(counterNames)) {
				kind = counterNames[m.Uint()]
			}
		case fields.tracepoint:
			each(m, func(m *wire.Message) {
				if m.Number == 1 {
					kind = text(m)
				}
			})
		case fields.raw:
			raw := numbers(m)
			kind = fmt.Sprintf("raw.%#x.%#x.%#x.%#x", raw[1], raw[2], raw[3], raw[4])
		case fields.modifiers:
			for _, modifier := range m.Uints(nil) {
				modifiers += map[uint64]string{1: "u", 2: "k", 3: "h"}[modifier]
			}
		}
	})
	kind = cmp.Or(kind, defaultTimebase.Name)
	return model.Measure{Name: cmp.Or(name, kind), Unit: sampled.Counter(kind).Unit}, modifiers
}

type readingKey struct {
	cpu     uint64
	counter int
}

func (t *trace) perfSample(s *sequence, at moment, data []byte) error {
	const noUnwindError, stoppedAtLimit = 1, 1
	var cpu, callstack, lost uint64
	var timebase, followers []uint64
	whose, notice := task{machine: s.key.machine}, false
	m := wire.Read(data)
	for m.Next() {
		switch m.Number {
		case 1:
			cpu = m.Uint()
		case 2:
			whose.pid = id(&m)
		case 3:
			whose.tid = id(&m)
		case 4:
			callstack = m.Uint()
		case 6:
			timebase = append(timebase[:0], m.Uint())
		case 7:
			followers = m.Uints(followers)
		case 16:
			if m.Uint() > noUnwindError {
				t.stats[notUnwound]++
			}
		case 17:
			lost = m.Uint()
		case 19:
			notice = true
			if numbers(&m)[1] == stoppedAtLimit {
				t.stats[stopped]++
			}
		}
	}
	t.stats[lostSamples] += lost
	if m.Err() != nil || notice || lost > 0 {
		return m.Err()
	}
	// Every reading counts as the start of the next, even that of a sample without a stack.
	t.samples.begin()
	known := true
	for _, reading := range timebase {
		known = t.weighReading(s, readingKey{cpu, 0}, reading) && known
	}
	for i, reading := range followers {
		known = t.weighReading(s, readingKey{cpu, i + 1}, reading) && known
	}
	stack := s.tables.stack(t.stacks, callstack)
	if !known && stack != 0 {
		t.stats[baselineOnly]++
	}
	if s.perfRun == nil {
		s.perfRun = t.samples.newRun("linux.perf")
	}
	t.addSample(whose, s.perfRun, at, stack)
	return nil
}

// weighReading gives the sample what a counter gained on its CPU, and reports whether that is known.
func (t *trace) weighReading(s *sequence, key readingKey, reading uint64) bool {
	counter := defaultTimebase
	if key.counter < len(s.defaults.perf) {
		counter = s.defaults.perf[key.counter]
	} else if key.counter > 0 {
		counter = model.Measure{Name: fmt.Sprint("follower-", key.counter), Unit: model.Count}
	}
	if s.readings == nil {
		s.readings = map[readingKey]uint64{}
	}
	previous, seen := s.readings[key]
	s.readings[key] = reading
	if !seen && s.gap || reading < previous || reading-previous > math.MaxInt64 {
		t.samples.weigh(counter, 0)
		return false
	}
	t.samples.weigh(counter, int64(reading-previous))
	return true
}
