package v8

import (
	"cmp"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

func sniffCPUProfile(m *member.Member) bool {
	return m.HasJSON("nodes[].callFrame") || m.HasJSON("head.hitCount") || m.HasJSON("head", "startTime")
}

func readCPUProfile(m *member.Member, b *model.Builder) error {
	r, p := m.JSON(), cpuProfile{tree: tree{frames: newFrameTable(b)}}
	p.read(r)
	p.cutShort = r.Err() != nil
	r.End()
	if err := m.Salvage(b, r.Err(), len(p.nodes) > 1); err != nil {
		return err
	}
	entry := fileEntry(m, b)
	if p.end > p.start {
		entry.Set(model.DurationColumn, model.NumberValue(model.Whole(p.end-p.start), model.Nanoseconds))
	}
	p.record(entry, 0)
	return nil
}

// cpuProfile is one run of the profiler on one thread, or a chunk of it. Times are nanoseconds.
type cpuProfile struct {
	tree
	start, end int64
	samples    []nodeID // the id of each sample's node
	deltas     []int64  // the gap before each sample
	times      []int64  // what the old form has in place of deltas
	cutShort   bool
}

func (p *cpuProfile) read(r *jsonread.Reader) {
	var start, end float64
	unit := 1e3
	for key := range r.Object() {
		switch key {
		case "nodes":
			p.readList(r)
		case "head":
			p.readNested(r)
			unit = 1e9 // the old form gives its start and end in seconds
		case "startTime":
			start = r.Float()
		case "endTime":
			end = r.Float()
		case "samples":
			p.samples = jsonread.AppendNumbers(r, make([]nodeID, 0, len(p.deltas)), 1, func() nodeID { return p.frames.readID(r) })
		case "timeDeltas":
			p.deltas = readTimes(r, len(p.samples))
		case "timestamps":
			p.times = readTimes(r, len(p.samples))
		}
	}
	p.start, p.end = nanoseconds(start, unit), nanoseconds(cmp.Or(end, start), unit)
}

func readTimes(r *jsonread.Reader, room int) []int64 {
	return jsonread.AppendNumbers(r, make([]int64, 0, room), 1e3, func() int64 { return r.Scaled(microseconds) })
}

// nanoseconds scales the whole part alone, which a float of that size could not hold exactly.
func nanoseconds(time, unit float64) int64 {
	whole := int64(time)
	return whole*int64(unit) + int64((time-float64(whole))*unit+0.5)
}

// join adds a later chunk.
func (p *cpuProfile) join(chunk *cpuProfile) {
	p.nodes, p.calls = append(p.nodes, chunk.nodes...), append(p.calls, chunk.calls...)
	p.samples, p.deltas = append(p.samples, chunk.samples...), append(p.deltas, chunk.deltas...)
}
