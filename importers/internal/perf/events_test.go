package perf

import (
	"encoding/binary"
	"slices"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// pipeOf begins a recording of named events, whose ids count from 1 and lead their samples.
func pipeOf(fields []uint64, names ...string) *pipe {
	const nameUpdate = 2
	p := &pipe{bytes: append([]byte(magic), words(pipeHeaderSize)...)}
	for i, name := range names {
		id := uint64(i + 1)
		p.record(attributeRecord, words(smallestAttribute<<32, 0, 0, identifierField|fields[i], 0, 0, 0, 0), words(id))
		p.record(eventUpdateRecord, words(nameUpdate, id), padded(name))
	}
	p.record(mmapRecord, words(both(7), 0x1000, 0x1000, 0), padded("/missing/mill"))
	return p
}

const usualFields = tidField | timeField | periodField | chainField

func totals(c *model.Collection, in model.Window) map[string]float64 {
	byName := map[string]float64{}
	for id, measure := range c.Measures {
		byName[measure.Name] = kit.Total(model.Lens{Collection: c, Measure: model.MeasureID(id), Window: in}, c.Entries...)
	}
	return byName
}

func TestAllKindsOfCoreAddUp(t *testing.T) {
	p := pipeOf(slices.Repeat([]uint64{usualFields}, 4), "cpu_atom/cycles:u/", "cpu_core/cycles:u/", "cpu_atom/instructions/u", "cpu_core/instructions/u")
	for i, period := range []uint64{1, 20, 300, 4000} {
		p.record(sampleRecord, words(uint64(i+1), uint64(10+i%2)<<32|7, 50, period, 1, 0x1010))
	}
	c := open(t, p.bytes, t.TempDir())
	kit.Equal(t, "totals", totals(c, model.Window{}), stacks{
		"samples": 2, "cycles": 21, "cpu_atom/cycles/": 1, "cpu_core/cycles/": 20,
		"instructions:samples": 2, "instructions": 4300, "cpu_atom/instructions/": 300, "cpu_core/instructions/": 4000,
	})
	for _, e := range c.Entries {
		kit.Equal(t, e.Key+" opens on", c.Measures[e.Default].Name, "cycles")
	}
}

func TestCoresInText(t *testing.T) {
	for events, want := range map[[2]string]stacks{
		{"armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"}: {"samples": 2, "cycles": 21, "armv8_cortex_a53/cycles/": 1, "armv8_cortex_a72/cycles/": 20},
		{"cpu_core/cycles/u", "cpu_core/cycles/k"}: {
			"samples": 1, "cycles:u": 1, "cpu_core/cycles/u": 1, "cycles:k:samples": 1, "cycles:k": 20, "cpu_core/cycles/k": 20,
		},
		{"cpu_atom/r1a/", "cpu_core/r1a/"}: {"samples": 1, "cpu_atom/r1a/": 1, "cpu_core/r1a/:samples": 1, "cpu_core/r1a/": 20},
	} {
		const frame = ": \n\t            1010 grind+0x1 (/bin/mill)\n\n"
		text := "mill 7 1.000001:          1 " + events[0] + frame + "mill 7 1.000002:         20 " + events[1] + frame
		kit.Equal(t, events[0], totals(formattest.Bytes(t, Script, "input", []byte(text)), model.Window{}), want)
	}
}

func TestOffCPUWaits(t *testing.T) {
	const madeUpTime = 1<<64 - 1<<32
	p := pipeOf([]uint64{usualFields, tidField | timeField | periodField | rawField}, "cpu-clock", "offcpu-time")
	wait := func(time, ids, nanos uint64) {
		raw := append(words(ids, nanos, 3, userMarker, 0x1020, 0x1030, 0), 0, 0, 0, 0)
		p.record(sampleRecord, words(2, 0, time, 1), binary.LittleEndian.AppendUint32(nil, uint32(len(raw))), raw)
	}
	p.record(sampleRecord, words(1, 8<<32|7, 100, 5, 1, 0x1010))
	wait(150, 8<<32|7, 1)
	wait(900, 7<<32|8, 20) // with its ids swapped
	wait(madeUpTime, 8<<32|7, 300)
	c := open(t, p.bytes, t.TempDir())
	kit.Equal(t, "threads", len(c.Entries), 1)
	kit.Equal(t, "waits", kit.Stacks(t, kit.Lens(t, c, "offcpu-time"), c.Entries...), stacks{"mill+0x30;mill+0x20": 321})
	early := model.Window{Until: model.Edge{Set: true, Nanos: 100}}
	kit.Equal(t, "the early wait and the sum", totals(c, early)["offcpu-time"], 301)

	const frame = "\n\t            1010 grind+0x1 (/bin/mill)\n\n"
	text := "mill 8 1.000001:          5 cpu-clock: " + frame + "mill 8 18446744069.414584:        300 offcpu-time: " + frame
	kit.Equal(t, "in text", totals(formattest.Bytes(t, Script, "input", []byte(text)), early)["offcpu-time"], 300)
}

func TestThrottlingIsALossAndFilteringIsNone(t *testing.T) {
	p := pipeOf([]uint64{usualFields}, "cycles")
	p.record(sampleRecord, words(1, both(7), 50, 1, 0))
	p.record(throttleRecord, words(60, 1, 1))
	p.record(lostSamplesRecord|0x8000<<32, words(9))
	c := open(t, p.bytes, t.TempDir())
	kit.Equal(t, "warnings", len(c.Warnings), 1)
	formattest.Mentions(t, formattest.Warnings(c), "paused the sampling 1 times")
}
