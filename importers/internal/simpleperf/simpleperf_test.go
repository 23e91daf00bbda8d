package simpleperf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

const fixture = "simpleperf/bakery.trace"

func FuzzRead(f *testing.F)    { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T)  { formattest.Golden(t, Format, fixture) }
func TestDamaged(t *testing.T) { formattest.Damaged(t, Format, bakery()) }

// The fixture is what bakery writes.
func TestFixture(t *testing.T) { kit.Golden(t, fixture, string(bakery())) }

func bakery() []byte {
	number, text, message := formattest.ProtoNumber, formattest.ProtoText, formattest.ProtoMessage
	frame := func(address, file, symbol int64) []byte {
		return message(3, number(1, address), number(2, file), number(3, symbol))
	}
	sample := func(time, tid, count, event int64, chain ...[]byte) []byte {
		return message(1, number(1, time), number(2, tid), slices.Concat(chain...), number(4, count), number(5, event))
	}
	switched := func(on, time, tid int64) []byte { return message(6, number(1, on), number(2, time), number(3, tid)) }
	bake, heat, unnamed := frame(0x10, 0, 0), frame(0x20, 1, 0), frame(0x90, 1, -1)
	report := []byte("SIMPLEPERF\x01\x00")
	for _, record := range [][]byte{
		message(5, text(1, "cpu-clock:u"), text(1, "sched:sched_switch"), text(2, "com.example.bakery"), text(4, "34"), number(6, 1)),
		sample(1000, 41, 250, 0, heat, bake),
		sample(500, 41, 250, 0, unnamed, bake),
		switched(1, 400, 41),
		sample(1100, 41, 1, 1, bake), switched(0, 1101, 41), switched(1, 1200, 42), switched(1, 1800, 41),
		sample(1900, 41, 1, 1, heat, bake), // the thread never runs again
		sample(1300, 42, 250, 0),           // without a stack, or a thread record
		message(2, number(1, 5), number(2, 2)),
		message(3, number(1, 0), text(2, "/data/app/base.apk"), text(3, "com.example.Bakery.bake")),
		message(3, number(1, 1), text(2, "/data/app/liboven.so"), text(3, "Oven::Heat(int)"), text(4, "_ZN4Oven4HeatEi")),
		message(4, number(1, 41), number(2, 40), text(3, "Oven thread")),
		nil,
	} {
		report = append(binary.LittleEndian.AppendUint32(report, uint32(len(record))), record...)
	}
	return report
}

func TestSample(t *testing.T) {
	path := kit.Sample(t, "simpleperf/simpleperf-cpu-clock.trace.gz")
	c := formattest.File(t, Format, path)
	formattest.CheckEvents(t, path, c, func(leaf formattest.Leaf) (string, string) {
		if strings.HasPrefix(leaf.Function, "[linker]") { // its mangled name has a prefix too
			leaf.Function, _, _ = strings.Cut(leaf.Function, "(")
		}
		return leaf.Function, leaf.Module
	})
	kit.Equal(t, "partial", c.Entries[0].Partial, false)
}

func TestCutBeforeTheNames(t *testing.T) {
	report := bakery()
	c := formattest.Bytes(t, Format, "input", report[:bytes.Index(report, []byte("base.apk"))])
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "cpu-clock"), c.Entries...), map[string]float64{
		"[file 0]+0x10;[file 1]+0x20": 250, "[file 0]+0x10;[file 1]+0x90": 250, "[no stack]": 250,
	})
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
	formattest.Mentions(t, formattest.Warnings(c), "cut short after 5 samples")
}

func TestMissingSamplesAreSaid(t *testing.T) {
	joined := formattest.Bytes(t, Format, "input", slices.Concat(bakery(), bakery()))
	formattest.Mentions(t, formattest.Warnings(joined), "a second report follows")
	kit.Equal(t, "partial", joined.Entries[0].Partial, true)

	tally := func(samples int64) []byte {
		return formattest.ProtoMessage(2, formattest.ProtoNumber(1, samples), formattest.ProtoNumber(2, 2))
	}
	short := formattest.Bytes(t, Format, "input", bytes.Replace(bakery(), tally(5), tally(9), 1))
	formattest.Mentions(t, formattest.Warnings(short), "counts 9 samples, but holds 5")
}

func TestLaterVersionIsRefused(t *testing.T) {
	_, err := formattest.Read(Format, formattest.Member("input", []byte("SIMPLEPERF\x02\x00\x00\x00\x00\x00")))
	formattest.Mentions(t, fmt.Sprint(err), "version 2")
}
