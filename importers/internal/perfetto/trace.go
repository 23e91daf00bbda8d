package perfetto

import (
	"cmp"
	"io"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/wire"
)

// trace holds what the packets say until the end: names, symbols and clocks can all follow
// the samples that need them.
type trace struct {
	container container
	sequences map[sequenceKey]*sequence
	order     []*sequence
	stacks    *sampled.Stacks[place]

	clocks  clocks
	names   names
	symbols symbolTable
	classes obfuscation
	samples samples
	heaps   heaps
	graphs  []*graph
	stats   importStats
}

func newTrace(limits limit.Limits) *trace {
	return &trace{
		container: container{limits: limits}, sequences: map[sequenceKey]*sequence{}, stacks: sampled.NewStacks[place](limits),
		clocks: newClocks(), names: newNames(), symbols: symbolTable{}, classes: obfuscation{},
		samples: newSamples(), heaps: newHeaps(), stats: importStats{},
	}
}

func (t *trace) read(r io.Reader) error {
	err := t.container.each(r, t.packet)
	for _, s := range t.order {
		if len(s.heap.waiting) > 0 {
			t.stats[unfinishedDump]++
			t.endDump(s)
		}
	}
	return cmp.Or(t.stacks.Err(), err)
}

// The fields of the TracePacket message.
const (
	processTreeField   = 2
	clockSnapshotField = 6
	timestampField     = 8
	sequenceField      = 10
	internedField      = 12
	flagsField         = 13
	traceStatsField    = 35
	heapProfileField   = 37
	clearedField       = 41
	droppedField       = 42
	processField       = 43
	threadField        = 44
	zlibField          = 50
	chromeSamplesField = 54
	heapGraphField     = 56
	clockField         = 58
	defaultsField      = 59
	trackField         = 60
	symbolsField       = 61
	obfuscationField   = 64
	perfSampleField    = 66
	machineField       = 98
	zstdField          = 133
	stackSampleField   = 135
)

const clearedFlag, needsStateFlag = 1, 2

// packet is the fields that can accompany any payload, in whatever order they came.
type packet struct {
	key              sequenceKey
	flags            uint64
	dropped, hasTime bool
	timestamp        int64
	clock            uint64
	defaults         []byte
	interned         [][]byte

	kind    int
	payload []byte
}

func parsePacket(data []byte) (p packet, err error) {
	m := wire.Read(data)
	for m.Next() {
		switch m.Number {
		case timestampField:
			p.timestamp, p.hasTime = m.Int(), true
		case clockField:
			p.clock = m.Uint()
		case sequenceField:
			p.key.id = m.Uint()
		case machineField:
			p.key.machine = m.Uint()
		case flagsField:
			p.flags |= m.Uint()
		case clearedField:
			p.flags |= min(m.Uint(), clearedFlag)
		case droppedField:
			p.dropped = m.Bool()
		case defaultsField:
			p.defaults = m.Bytes()
		case internedField:
			p.interned = append(p.interned, m.Bytes())
		case processTreeField, clockSnapshotField, heapProfileField, processField, threadField, zlibField, chromeSamplesField,
			heapGraphField, trackField, symbolsField, obfuscationField, perfSampleField, zstdField, stackSampleField, traceStatsField:
			p.kind, p.payload = m.Number, m.Bytes()
		}
	}
	return p, m.Err()
}

func (t *trace) packet(data []byte) error {
	p, err := parsePacket(data)
	if err != nil {
		return err
	}
	if p.kind == zlibField || p.kind == zstdField {
		return t.container.inflate(p.kind, p.payload, t.packet)
	}
	s := t.sequences[p.key]
	if s == nil {
		s = &sequence{key: p.key}
		t.sequences[p.key], t.order = s, append(t.order, s)
	} else if p.dropped { // on a sequence's first packet, it means nothing
		s.lose()
	}
	if err := s.update(&p); err != nil {
		return err
	}
	at := t.clocks.moment(s, &p)
	if p.flags&needsStateFlag != 0 && !s.valid {
		s.lose()
		switch p.kind {
		case perfSampleField, chromeSamplesField, stackSampleField, heapProfileField, heapGraphField:
			t.stats[skippedPacket]++
		}
		return nil
	}
	return cmp.Or(t.payload(s, &p, at), t.stacks.Err())
}

func (t *trace) payload(s *sequence, p *packet, at moment) error {
	switch p.kind {
	case clockSnapshotField:
		return t.clocks.snapshot(s, p.payload)
	case traceStatsField:
		return t.stats.readTraceStats(p.payload)
	case processTreeField:
		return t.names.processTree(s.key.machine, p.payload)
	case trackField:
		return t.names.track(s, p.payload)
	case processField:
		_, err := t.names.process(s.key.machine, p.payload)
		return err
	case threadField:
		_, err := t.names.thread(s, p.payload)
		return err
	case symbolsField:
		return t.symbols.add(p.payload)
	case obfuscationField:
		return t.classes.add(p.payload)
	case perfSampleField:
		return t.perfSample(s, at, p.payload)
	case chromeSamplesField:
		return t.chromeSamples(s, p.payload)
	case stackSampleField:
		return t.stackSample(s, at, p.payload)
	case heapProfileField:
		return t.heapProfile(s, p.payload)
	case heapGraphField:
		return t.heapGraph(s, at, p.payload)
	}
	return nil
}
