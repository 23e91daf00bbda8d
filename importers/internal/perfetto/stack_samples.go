package perfetto

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// chromeSamples reads a StreamingProfilePacket, whose times are steps from the sequence's last.
func (t *trace) chromeSamples(s *sequence, data []byte) error {
	var callstacks, steps []uint64
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			callstacks = m.Uints(callstacks)
		case 2:
			steps = m.Uints(steps)
		}
	})
	switch {
	case err != nil:
		return err
	case len(steps) < len(callstacks):
		return errors.New("some of Chrome's samples have no time")
	case s.thread == nil:
		t.stats[threadless] += uint64(len(callstacks))
		return nil
	}
	t.samples.begin()
	for i, callstack := range callstacks {
		s.threadTime += int64(steps[i]) * 1000
		t.addSample(*s.thread, t.samples.runOf("chrome"), moment{s.clock(monotonicClock), s.threadTime}, s.tables.stack(t.stacks, callstack))
	}
	return nil
}

// counter is what a StackSample's weight is in.
type counter struct {
	model.Measure
	multiplier uint64
}

func readCounter(parent *wire.Message) (iid uint64, c counter) {
	const nanoseconds, bytes = 1, 4
	var unit uint64
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			iid = m.Uint()
		case 2:
			c.Name = text(m)
		case 3:
			unit = m.Uint()
		case 4:
			c.Unit = text(m)
		case 5:
			c.multiplier = m.Uint()
		}
	})
	switch {
	case unit == nanoseconds:
		c.Unit = model.Nanoseconds
	case unit == bytes:
		c.Unit = model.Bytes
	case unit != 0:
		c.Unit = model.Count
	}
	return iid, c
}

// stackCounters reads StackSampleDefaults.
func stackCounters(parent *wire.Message) (source string, counters []counter) {
	counters = make([]counter, 1)
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			source = text(m)
		case 2:
			_, counters[0] = readCounter(m)
		case 3:
			_, follower := readCounter(m)
			counters = append(counters, follower)
		}
	})
	return source, counters
}

var noTask = task{pid: sampled.Unknown, tid: sampled.Unknown}

func readTask(parent *wire.Message) (iid uint64, whose task) {
	whose = noTask
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			iid = m.Uint()
		case 2:
			whose.pid = id(m)
		case 3:
			whose.tid = id(m)
		}
	})
	return iid, whose
}

// stackSample is a StackSample message. Its weights are its own, not running totals.
type stackSample struct {
	task      task
	stack     sampled.Stack
	primary   counter
	followers []counter
	weight    []uint64 // empty if it has none
	weights   []uint64 // of the followers
}

func (t *trace) stackSample(s *sequence, at moment, data []byte) error {
	sample := stackSample{task: noTask}
	if err := eachIn(data, func(m *wire.Message) { sample.read(m, s.interned(), t.stacks) }); err != nil {
		return err
	}
	if declared := s.defaults.stack; len(declared) > 0 {
		sample.primary = cmp.Or(sample.primary, declared[0])
		if len(sample.followers) == 0 {
			sample.followers = declared[1:]
		}
	}
	t.samples.begin()
	var err error
	for _, weight := range sample.weight {
		err = t.weighCounter(sample.primary, "weight", weight)
	}
	for i, weight := range sample.weights {
		var follower counter
		if i < len(sample.followers) {
			follower = sample.followers[i]
		}
		err = cmp.Or(err, t.weighCounter(follower, fmt.Sprint("follower-", i+1), weight))
	}
	sample.task.machine = s.key.machine
	if err == nil {
		t.addSample(sample.task, t.samples.runOf(cmp.Or(s.defaults.source, "stack-samples")), at, sample.stack)
	}
	return err
}

func (t *trace) weighCounter(c counter, unnamed string, weight uint64) error {
	c.Name = cmp.Or(c.Name, unnamed)
	high, weight := bits.Mul64(weight, max(1, c.multiplier))
	if high != 0 || weight > math.MaxInt64 {
		return fmt.Errorf("%s: %w", c.Name, model.ErrOverflow)
	}
	if c.Name == standard.Samples.Name {
		c.Name = "weight" // or it would be added to the count
	}
	t.samples.weigh(c.Measure, int64(weight))
	return nil
}

func (s *stackSample) read(m *wire.Message, interned *tables, stacks *sampled.Stacks[place]) {
	switch m.Number {
	case 1:
		_, s.task = readTask(m)
	case 2:
		if whose, known := interned.tasks[m.Uint()]; known {
			s.task = whose
		}
	case 5:
		each(m, func(m *wire.Message) {
			if m.Number == 1 {
				c := readCall(m)
				s.stack = stacks.Push(s.stack, place{name: c.name, file: c.file, line: c.line})
			}
		})
	case 6:
		s.stack = interned.stack(stacks, m.Uint())
	case 9:
		_, s.primary = readCounter(m)
	case 10:
		s.primary = interned.counters[m.Uint()]
	case 11:
		s.weight = []uint64{m.Uint()}
	case 12:
		_, follower := readCounter(m)
		s.followers = append(s.followers, follower)
	case 13:
		for _, iid := range m.Uints(nil) {
			s.followers = append(s.followers, interned.counters[iid])
		}
	case 14:
		s.weights = m.Uints(s.weights)
	}
}
