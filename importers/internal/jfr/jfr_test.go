package jfr

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// The fixture was recorded by Bakery.java beside it, without the events of sleeping and files.
const fixture = "jfr/bakery.jfr.gz"

func FuzzRead(f *testing.F)   { formattest.Fuzz(f, Format, fixture) }
func TestGolden(t *testing.T) { formattest.Golden(t, Format, fixture) }

func TestDamaged(t *testing.T) {
	formattest.Damaged(t, Format, formattest.Unpacked(t, kit.Fixture(fixture)))
}

var measureOf = map[string]string{
	"jdk.ExecutionSample": "samples", "jdk.NativeMethodSample": "native_samples", "profiler.WallClockSample": "wall_samples",
	"jdk.ObjectAllocationSample": "alloc_space", "jdk.ObjectAllocationInNewTLAB": "tlab_space", "jdk.ObjectAllocationOutsideTLAB": "tlab_space",
	"jdk.JavaMonitorEnter": "lock_wait", "jdk.JavaMonitorWait": "monitor_wait", "jdk.ThreadPark": "park_wait",
	"jdk.ThreadSleep": "sleep_wait", "jdk.SocketRead": "io_wait", "jdk.SocketWrite": "io_wait", "jdk.FileRead": "io_wait", "jdk.FileWrite": "io_wait",
}

func TestSamples(t *testing.T) {
	paths := kit.Samples(t, "jfr/*.expected.json")
	kit.Equal(t, "samples", len(paths), 4)
	for _, path := range paths {
		file := formattest.Decoded[struct {
			formattest.Counted
			File string
		}](t, path)
		t.Run(file.File, func(t *testing.T) {
			c := formattest.File(t, Format, kit.Sample(t, "jfr/"+file.File))
			kit.Equal(t, "warnings", c.Warnings, nil)
			tlabSpace := map[*model.Entry]float64{} // which two types of event share
			seen := map[*model.Entry]bool{}
			for _, measure := range file.Measures {
				for _, want := range measure.Threads {
					want.Name = cmp.Or(want.Name, "unknown thread")
					e, name, allowed := want.Find(t, c), measureOf[measure.Name], 0.0
					seen[e] = true
					if measure.Unit == "nanoseconds" {
						allowed = want.Samples
					}
					if name == "tlab_space" {
						tlabSpace[e] += want.Total
					} else {
						want.Check(t, kit.Lens(t, c, name), 1, allowed)
					}
				}
			}
			kit.Equal(t, "entries", len(c.Entries), len(seen))
			for e := range seen {
				kit.Equal(t, e.Key, kit.Total(model.Lens{Collection: c, Measure: c.MeasureNamed("tlab_space")}, e), tlabSpace[e])
			}
		})
	}
}

func TestChunksAddUpAndACutKeepsTheEarlierOnes(t *testing.T) {
	one := formattest.Unpacked(t, kit.Fixture(fixture))
	total := func(data []byte, partial bool) float64 {
		c := formattest.Bytes(t, Format, "input", data)
		kit.Equal(t, "partial", c.Entries[0].Partial, partial)
		return kit.Total(kit.Lens(t, c, "samples"), c.Entries...)
	}
	single := total(one, false)
	kit.Equal(t, "two chunks", total(slices.Concat(one, one), false), 2*single)
	kit.Equal(t, "cut in a header", total(slices.Concat(one, one[:30]), true), single)
	kit.Equal(t, "cut before the metadata", total(slices.Concat(one, one[:1000]), true), single)
	formattest.CutShort(t, Format, slices.Concat(one, one), "samples")
}

func TestUnfinishedChunk(t *testing.T) {
	data := formattest.Unpacked(t, kit.Fixture(fixture))
	whole := formattest.Bytes(t, Format, "input", data)
	binary.BigEndian.PutUint64(data[8:], 1<<60)
	c := formattest.Bytes(t, Format, "input", data)
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), kit.Stacks(t, kit.Lens(t, whole, "samples"), whole.Entries...))
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestOracleFormatIsRefused(t *testing.T) {
	data := formattest.Unpacked(t, kit.Fixture(fixture))
	data[5] = 0
	_, err := formattest.Read(Format, formattest.Member("input", data))
	kit.Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "version 0"), true)
}

func TestPrimitives(t *testing.T) {
	r := cursorAt([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff"+"\x85\x80\x80\x00"+"\x05\x01\xe8"+"\x04\x02\xbd\xb0\x03\x80\xbc\x03"+"\x03\x09ab"), 0)
	kit.Equal(t, "nine bytes", r.varint(), -1)
	kit.Equal(t, "padded", r.varint(), 5)
	kit.Equal(t, "Latin-1", r.string(), "è")
	kit.Equal(t, "a surrogate pair", r.string(), "😀")
	kit.Must(t, r.Err())
	kit.Equal(t, "too long", r.string(), "")
	kit.Equal(t, "failed", r.Err() != nil, true)
}

func TestTicksDoNotOverflow(t *testing.T) {
	c := chunk{ticksPerSecond: 2_400_000_000}
	kit.Equal(t, "a day", c.nanoseconds(86_400*c.ticksPerSecond), 86_400e9)
	kit.Equal(t, "before the chunk", c.nanoseconds(-12), -5)
}

func TestAClassThatContainsItself(t *testing.T) {
	loop := &class{}
	loop.fields = []field{{class: loop}, {class: loop}}
	r := cursorAt([]byte{1}, 0)
	loop.skip(&r, 0)
	kit.Equal(t, "failed", r.Err() != nil, true)
}
