package perfetto

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// importStats counts what was left out of a trace, or of its reading.
type importStats map[loss]uint64

// loss is one reason for leaving something out. Its text has a %d for the count.
type loss struct {
	text string
	// partial marks what spoils the figures that remain.
	partial bool
}

var (
	skippedPacket  = loss{text: "packets left out because the trace lost the tables they refer to: %d; record with a larger buffer"}
	stackless      = loss{text: "samples left out because they have no stack: %d"}
	threadless     = loss{text: "samples left out because the trace does not say whose they are: %d"}
	lostSamples    = loss{text: "samples that the kernel lost while recording: %d; record at a lower frequency or with a larger buffer"}
	stopped        = loss{text: "profilers that stopped themselves at their memory or CPU limit, so that later samples are missing: %d"}
	notUnwound     = loss{text: "stacks that the profiler could not unwind to their root: %d"}
	overwritten    = loss{text: "chunks of the trace's start that its ring buffer overwrote: %d; record with a larger buffer"}
	discarded      = loss{text: "chunks of the trace's end that its full buffer discarded: %d; record with a larger buffer"}
	writerLoss     = loss{text: "times that a data source lost packets: %d; record with a larger shared buffer"}
	baselineOnly   = loss{text: "samples that add nothing to a counter because its previous reading is unknown: %d"}
	fallingTotals  = loss{text: "heap samples left out because their running totals fell: %d"}
	stacklessHeap  = loss{"heap samples left out because their stack is not in the trace: %d", true}
	missingPackets = loss{"gaps among the packets of heap dumps: %d; record with a larger buffer", true}
	unfinishedDump = loss{"heap dumps that the trace ends in the middle of: %d", true}
	rootless       = loss{"Java heap dumps left out because they have no roots: %d", true}
)

// readTraceStats takes what the tracing service says of its buffers. Each such packet has the totals so far.
func (t importStats) readTraceStats(data []byte) error {
	const bufferField = 1
	kinds, totals := map[int]loss{3: overwritten, 18: discarded, 19: writerLoss}, importStats{}
	err := eachIn(data, func(m *wire.Message) {
		if m.Number != bufferField {
			return
		}
		each(m, func(m *wire.Message) {
			if kind, isLoss := kinds[m.Number]; isLoss {
				totals[kind] += m.Uint()
			}
		})
	})
	for kind, total := range totals {
		t[kind] = max(t[kind], total)
	}
	return err
}

func (t importStats) list() (messages []loss) {
	for _, kind := range slices.SortedFunc(maps.Keys(t), func(a, b loss) int { return cmp.Compare(a.text, b.text) }) {
		if t[kind] > 0 {
			messages = append(messages, loss{fmt.Sprintf(kind.text, t[kind]), kind.partial})
		}
	}
	return messages
}

func (t importStats) report(b *model.Builder) {
	for _, message := range t.list() {
		if message.partial {
			b.Partialf("%s", message.text)
		} else {
			b.Warnf("%s", message.text)
		}
	}
}
