package traceevent

import (
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"iter"
	"slices"

	"flamebook/model"
)

// A timeline takes spans in any order, and gives them back by their start, the longer first. It
// sorts each few thousand into a run of varints, which takes a quarter of the room, and merges
// the runs in the end.
type timeline struct {
	runs     []*run
	unsorted []span
	count    int
	latest   int64 // the last end, if there is a span
}

const spansInRun = 4096

func earlierFirst(a, b span) int {
	switch {
	case a.start != b.start:
		return cmp.Compare(a.start, b.start)
	case a.end != b.end:
		return cmp.Compare(b.end, a.end)
	}
	return cmp.Compare(a.rank, b.rank)
}

func (t *timeline) add(s span) {
	if t.count == 0 || s.end > t.latest {
		t.latest = s.end
	}
	t.unsorted, t.count = append(t.unsorted, s), t.count+1
	if len(t.unsorted) == spansInRun {
		t.runs, t.unsorted = append(t.runs, newRun(t.unsorted)), t.unsorted[:0]
	}
}

// drain yields the spans in order, and leaves the timeline empty.
func (t *timeline) drain() iter.Seq[span] {
	runs := runHeap(t.runs)
	if len(t.unsorted) > 0 {
		runs = append(runs, newRun(t.unsorted))
	}
	*t = timeline{}
	heap.Init(&runs)
	return func(yield func(span) bool) {
		for len(runs) > 0 && yield(runs[0].first) {
			if len(runs[0].rest) == 0 {
				heap.Pop(&runs)
			} else {
				runs[0].advance()
				heap.Fix(&runs, 0)
			}
		}
	}
}

// A run is spans in order. Each of the rest is told by how it differs from the one before.
type run struct {
	first span
	rest  []byte
}

func newRun(spans []span) *run {
	slices.SortFunc(spans, earlierFirst)
	var room [12 * spansInRun]byte
	rest := room[:0]
	for i, s := range spans[1:] {
		rest = binary.AppendUvarint(rest, uint64(s.start-spans[i].start))
		rest = binary.AppendUvarint(rest, uint64(s.end-s.start))
		rest = binary.AppendUvarint(rest, uint64(s.name))
		rest = binary.AppendVarint(rest, s.rank-spans[i].rank)
	}
	return &run{spans[0], bytes.Clone(rest)}
}

func (r *run) advance() {
	next := func() int64 {
		value, n := binary.Uvarint(r.rest)
		r.rest = r.rest[n:]
		return int64(value)
	}
	r.first.start += next()
	r.first.end = r.first.start + next()
	r.first.name = model.TextID(next())
	step, n := binary.Varint(r.rest)
	r.first.rank, r.rest = r.first.rank+step, r.rest[n:]
}

// runHeap implements heap.Interface.
type runHeap []*run

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return earlierFirst(h[i].first, h[j].first) < 0 }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	last := len(*h) - 1
	r := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return r
}
