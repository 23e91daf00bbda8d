package perf

import (
	"fmt"
	"math/bits"

	"flamebook/importers/internal/shared/sampled"
)

// attribute is how one event was recorded, which decides the layout of its records.
type attribute struct {
	name                   string
	period                 uint64
	fields, reading, flags uint64
	branches               uint64
	// These are set once all names are known.
	event                 *sampled.Event
	rawWaits, rawSwitches bool
}

const smallestAttribute = 64

// The fields that a sample can have.
const (
	ipField = 1 << iota
	tidField
	timeField
	addressField
	readField
	chainField
	idField
	cpuField
	periodField
	streamField
	rawField
	branchField
	_
	userStackField
	_
	_
	identifierField
)

// The parts of a counter's reading.
const (
	enabledPart = 1 << iota
	runningPart
	idPart
	groupPart
	lostPart
)

const (
	inheritFlag   = 1 << 1
	frequencyFlag = 1 << 10
	trailerFlag   = 1 << 18

	callStackBranches = 1 << 11
)

// standardEvents names hardware and software events by their number.
var standardEvents = [][]string{
	{
		"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
		"bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
	},
	{
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
		"major-faults", "alignment-faults", "emulation-faults", "dummy", "bpf-output",
	},
}

func parseAttribute(data []byte) *attribute {
	c := cursorOver(data)
	kind, _, config := c.Uint32(), c.Uint32(), c.Uint64()
	a := &attribute{period: c.Uint64(), fields: c.Uint64(), reading: c.Uint64(), flags: c.Uint64()}
	c.words(3, 1)
	a.branches, a.name = c.Uint64(), fmt.Sprintf("event-%d-%#x", kind, config)
	if uint64(kind) < uint64(len(standardEvents)) && config < uint64(len(standardEvents[kind])) {
		a.name = standardEvents[kind][config]
	}
	return a
}

// needsPerf reports whether the callers must be worked out from a copy of the stack, or
// from the processor's record of branches.
func (a *attribute) needsPerf() bool {
	return a.fields&userStackField != 0 || a.fields&branchField != 0 && a.branches&callStackBranches != 0
}

// weighted reports whether samples say how many events each stands for.
func (a *attribute) weighted() bool {
	return a.fields&(periodField|readField) != 0 || a.holdsWaits() || a.flags&frequencyFlag == 0
}

// holdsWaits reports whether samples keep their thread, period and stack in their raw field,
// as those of --off-cpu do since perf 6.16.
func (a *attribute) holdsWaits() bool {
	return a.fields&rawField != 0 && sampled.Counter(a.name).Name == sampled.PerfOffCPU
}

// count returns how many of the given fields its records have.
func (a *attribute) count(fields uint64) uint64 { return uint64(bits.OnesCount64(a.fields & fields)) }

// attributeOf finds the event of a sample by its id, which all events put in the same place.
func (f *dataFile) attributeOf(body []byte) *attribute {
	if len(f.attributes) == 0 {
		return nil
	}
	first := f.attributes[0]
	if len(f.attributes) == 1 || first.fields&(identifierField|idField) == 0 {
		return first
	}
	c := cursorOver(body)
	if first.fields&identifierField == 0 {
		c.words(first.count(ipField|tidField|timeField|addressField), 1)
	}
	return f.byID[c.Uint64()]
}

// timeOf returns the time in the trailer of a record that is no sample, or 0.
func (f *dataFile) timeOf(body []byte) uint64 {
	wordFromEnd := func(n uint64) uint64 {
		if n*8 > uint64(len(body)) {
			return 0
		}
		return cursorOver(body[uint64(len(body))-n*8:]).Uint64()
	}
	if len(f.attributes) == 0 {
		return 0
	}
	a := f.attributes[0]
	if own := f.byID[wordFromEnd(1)]; own != nil && a.fields&identifierField != 0 {
		a = own
	}
	if a.flags&trailerFlag == 0 || a.fields&timeField == 0 {
		return 0
	}
	return wordFromEnd(1 + a.count(idField|streamField|cpuField|identifierField))
}
