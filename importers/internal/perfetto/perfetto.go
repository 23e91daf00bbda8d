// Package perfetto reads the stacks and heaps in Perfetto's protobuf traces: perf samples,
// Chrome's stack samples, heapprofd's dumps and Java heap graphs.
package perfetto

import (
	"cmp"
	"errors"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// Format begins as many pprof files do, so it must be tried before them.
var Format = member.Format{Name: "perfetto", Sniff: sniff, Read: read}

// packetTag is field 1 of the Trace message, its only one. It is also a newline.
const packetTag = 0x0a

// sniff wants nothing but packets, and in one of them a field that pprof's first messages lack.
func sniff(m *member.Member) bool {
	const enough, enoughForText = 16, 3
	packets, telling := 0, false
	rest := m.Head
	for ; len(rest) > 0 && packets < enough; packets++ {
		packet, after, whole := cutPacket(rest)
		fields := wire.Read(packet)
		for fields.Next() {
			telling = telling || fields.Number > 3 || fields.IsBytes()
		}
		if !whole {
			// A packet that is cut shows nothing but its first fields.
			telling = telling || packets == 0 && !m.Whole && fields.Number > 0
			if rest[0] != packetTag || fields.Err() != nil && !errors.Is(fields.Err(), wire.ErrCutShort) {
				return false
			}
			break
		}
		rest = after
		if fields.Err() != nil {
			return false
		}
	}
	return telling && (m.TextHead() == nil || packets >= enoughForText)
}

func read(m *member.Member, b *model.Builder) error {
	t := newTrace(m.Limits)
	fault := t.read(m)
	found := len(t.samples.series) > 0 || len(t.heaps.order) > 0 || len(t.graphs) > 0
	if err := m.Salvage(b, fault, found); err != nil {
		return err
	}
	if !found {
		return t.emptiness()
	}
	t.nameFrames(b, m.Namer(b))
	t.recordSamples(b)
	t.recordHeaps(b)
	if err := t.recordGraphs(m, b); err != nil {
		return err
	}
	t.stats.report(b)
	if b.Entries() == 0 {
		return cmp.Or(fault, t.emptiness())
	}
	return nil
}

func (t *trace) emptiness() error {
	const reason = "a Perfetto trace without stack samples or heap dumps"
	if faults := t.heaps.describeFaults(); len(faults) > 0 {
		return errors.New(reason + ": " + faults[0])
	}
	if said := t.stats.list(); len(said) > 0 {
		return errors.New(reason + ": " + said[0].text)
	}
	return errors.New(reason + "; record with the linux.perf, android.heapprofd or android.java_hprof data source")
}
