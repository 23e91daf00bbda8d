package perfetto

import (
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

type sequenceKey struct{ machine, id uint64 }

// sequence is the packets of one writer, which lean on what its earlier packets defined.
type sequence struct {
	key sequenceKey

	// A clear empties the tables and the defaults, and makes the sequence valid.
	valid    bool
	tables   *tables // nil while empty
	defaults defaults

	// readings are the running totals of perf's counters. After a gap, a first reading
	// no longer counts from 0.
	readings map[readingKey]uint64
	gap      bool
	perfRun  *run

	// The thread that Chrome's samples belong to, and the time of the last one.
	thread     *task
	threadTime int64

	heap  heapState
	graph *graph // nil between two dumps
}

type defaults struct {
	clock uint64
	// The counters of perf samples and of stack samples, the leading one first.
	perf   []model.Measure
	stack  []counter
	source string
}

func (s *sequence) lose() { s.readings, s.gap = nil, true }

func (s *sequence) update(p *packet) error {
	if p.flags&clearedFlag != 0 {
		s.valid, s.tables, s.defaults = true, nil, defaults{}
	} else if p.dropped {
		s.valid = false
	}
	if p.defaults != nil {
		s.defaults = defaults{}
		if err := eachIn(p.defaults, s.defaults.read); err != nil {
			return err
		}
	}
	for _, data := range p.interned {
		if err := eachIn(data, s.interned().read); err != nil {
			return err
		}
	}
	return nil
}

func (s *sequence) interned() *tables {
	if s.tables == nil {
		s.tables = newTables()
	}
	return s.tables
}

func (d *defaults) read(m *wire.Message) {
	const perfDefaults, stackDefaults = 12, 100
	switch m.Number {
	case clockField:
		d.clock = m.Uint()
	case perfDefaults:
		d.perf = perfCounters(m)
	case stackDefaults:
		d.source, d.stack = stackCounters(m)
	}
}
