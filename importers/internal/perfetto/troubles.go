package perfetto

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"flamebook/model"
)

// troubles counts what was left out of a trace, or of its reading.
type troubles map[trouble]uint64

// trouble's text has a verb for its count.
type trouble struct {
	text string
	// partial marks what spoils the figures that remain.
	partial bool
}

var (
	skippedPacket  = trouble{text: "packets left out because the trace lost the tables they refer to: %d; record with a larger buffer"}
	stackless      = trouble{text: "samples left out because they have no stack: %d"}
	threadless     = trouble{text: "samples left out because the trace does not say whose they are: %d"}
	lostSamples    = trouble{text: "samples that the kernel lost while recording: %d; record at a lower frequency or with a larger buffer"}
	baselineOnly   = trouble{text: "samples that add nothing to a counter because its previous reading is unknown: %d"}
	fallingTotals  = trouble{text: "heap samples left out because their running totals fell: %d"}
	stacklessHeap  = trouble{"heap samples left out because their stack is not in the trace: %d", true}
	missingPackets = trouble{"gaps among the packets of heap dumps: %d; record with a larger buffer", true}
	unfinishedDump = trouble{"heap dumps that the trace ends in the middle of: %d", true}
	rootless       = trouble{"Java heap dumps left out because they have no roots: %d", true}
)

func (t troubles) list() (said []trouble) {
	for _, kind := range slices.SortedFunc(maps.Keys(t), func(a, b trouble) int { return cmp.Compare(a.text, b.text) }) {
		if t[kind] > 0 {
			said = append(said, trouble{fmt.Sprintf(kind.text, t[kind]), kind.partial})
		}
	}
	return said
}

func (t troubles) report(b *model.Builder) {
	for _, said := range t.list() {
		if said.partial {
			b.Partialf("%s", said.text)
		} else {
			b.Warnf("%s", said.text)
		}
	}
}
