package perf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

// pipe writes a recording of cycles as perf record -o - would.
type pipe struct {
	bytes []byte
	plain int // where what can be compressed begins
}

func words(values ...uint64) (data []byte) {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(data, value)
	}
	return data
}

func padded(name string) []byte { return append([]byte(name), make([]byte, 8-len(name)%8)...) }

func both(pid uint64) uint64 { return pid<<32 | pid }

func (p *pipe) record(kind uint64, parts ...[]byte) {
	body := slices.Concat(parts...)
	p.bytes = slices.Concat(p.bytes, words(kind|uint64(recordHeaderSize+len(body))<<48), body)
}

func (p *pipe) mmap(time, pid, start, length, offset uint64, path string) {
	p.record(mmapRecord, words(both(pid), start, length, offset), padded(path), words(both(pid), time))
}

func (p *pipe) sample(time, pid, period uint64, chain ...uint64) {
	p.record(sampleRecord, words(both(pid), time, period, uint64(len(chain))), words(chain...))
}

const kernelStart = 0xffffffff90000000

func madeUp() *pipe {
	p := &pipe{bytes: append([]byte(magic), words(pipeHeaderSize)...)}
	p.record(attributeRecord, words(smallestAttribute<<32, 0, 0, tidField|timeField|periodField|chainField, 0, trailerFlag, 0, 0))
	p.plain = len(p.bytes)
	p.mmap(0, 1<<32-1, kernelStart, 0x10000, kernelStart, kernelName+"_text")
	p.record(commRecord, words(both(7)), padded("node"), words(both(7), 1))
	p.sample(20, 7, 1, userMarker, 0x5010, 0x1020) // before its mappings in the file, after them in time
	p.record(roundRecord)
	p.mmap(10, 7, 0x1000, 0x1000, 0x3000, "/missing/node")
	p.mmap(11, 7, 0x5000, 0x1000, 0, "//anon")
	p.record(roundRecord)
	p.record(forkRecord, words(7<<32|8, 7<<32|8, 30), words(both(8), 30))
	p.mmap(31, 7, 0x1000, 0x100, 0, "/missing/plugin")
	p.sample(40, 7, 2, userMarker, 0x1020, 0x1120)
	p.sample(41, 8, 4, userMarker, 0x1020)
	p.sample(42, 7, 8, kernelMarker, kernelStart+0x200, kernelStart+0x200, deferredMarker, 99)
	p.record(deferredChainRecord, words(99, 1, 0x5020), words(both(7), 43))
	p.record(lostRecord, words(0, 5), words(both(7), 44))
	return p
}

// compressed cuts one unclosed zstd stream into records that its own records straddle.
func (p *pipe) compressed(t *testing.T) []byte {
	var stream bytes.Buffer
	encoder, err := zstd.NewWriter(&stream)
	kit.Must(t, err)
	out := &pipe{bytes: slices.Clone(p.bytes[:p.plain])}
	for chunk := range slices.Chunk(p.bytes[p.plain:], 100) {
		_, err = encoder.Write(chunk)
		kit.Must(t, errors.Join(err, encoder.Flush()))
		out.record(compressed2Record, words(uint64(stream.Len())), stream.Bytes(), make([]byte, 3))
		stream.Reset()
	}
	return out.bytes
}

func TestReplay(t *testing.T) {
	folder := t.TempDir()
	kit.WriteFile(t, folder, "perf-7.map", []byte("5000 20 stale\n5000 20 JS:*sell shop.js:3\n0x5020 0x20 LShop;::sell->LTill;::add\n"))
	// From another boot. A return address at the start of vfs_read belongs to do_syscall.
	kit.WriteFile(t, folder, "proc/kallsyms", []byte("ffffffff81000000 T _text\nffffffff81000100 t do_syscall\nffffffff81000200 T vfs_read\n"))
	for name, data := range map[string][]byte{"plain": madeUp().bytes, "compressed": madeUp().compressed(t)} {
		t.Run(name, func(t *testing.T) {
			m := formattest.Member("perf.data", data)
			m.SymFS, m.Folder = folder, member.DiskFolder(folder)
			c, err := formattest.Read(Data, m)
			kit.Must(t, err)
			kit.Equal(t, "labels", []string{c.Entries[0].Label, c.Entries[1].Label}, []string{"node 7", "node 8"})
			kit.Equal(t, "parent", kit.Stacks(t, kit.Lens(t, c, "cycles"), c.Entries[0]), stacks{
				"node+0x3020;sell": 1, "node+0x3120;plugin+0x20": 2, "Shop.sell;Till.add;do_syscall;vfs_read": 8,
			})
			kit.Equal(t, "child", kit.Stacks(t, kit.Lens(t, c, "cycles"), c.Entries[1]), stacks{"node+0x3020": 4})
			formattest.Mentions(t, formattest.Warnings(c), "lost 5 samples")
			kit.Equal(t, "partial", c.Entries[0].Partial, false)
		})
	}
}

func TestAdviceForKernelAndJIT(t *testing.T) {
	c := open(t, madeUp().bytes, t.TempDir())
	formattest.Mentions(t, kit.Dump(t, c), "perf-7.map+0x5020;[kernel.kallsyms]+0x200")
	formattest.Mentions(t, formattest.Warnings(c), "copy /proc/kallsyms")
	formattest.Mentions(t, formattest.Warnings(c), "--perf-basic-prof")
}

func TestMappingsAgainstBytes(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		var space addressSpace
		var want, got [64]uint64 // the offset of each byte, or 0
		for i := range uint64(rapid.IntRange(1, 12).Draw(t, "mappings")) {
			start := rapid.Uint64Range(0, 63).Draw(t, "start")
			added := mapping{start: start, end: rapid.Uint64Range(start, 64).Draw(t, "end"), offset: 100 * (i + 1)}
			space.add(added)
			for at := added.start; at < added.end; at++ {
				want[at] = added.offset + at - start
			}
		}
		for at := range uint64(len(got)) {
			if i := space.endingAfter(at); i < len(space.mappings) && space.mappings[i].start <= at {
				got[at] = space.mappings[i].offset + at - space.mappings[i].start
			}
		}
		kit.Equal(t, "offsets", got, want)
	})
}
