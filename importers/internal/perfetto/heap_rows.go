package perfetto

import (
	"cmp"
	"fmt"
	"slices"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/model"
)

// mallocHeap is the heap whose measures have no prefix.
const mallocHeap = "libc.malloc"

// usualInterval is the bytes for each sample that Perfetto's heap_profile asks for.
const usualInterval = 4096

// heaps is what changed in each heap of each process, dump by dump.
type heaps struct {
	order     []heapKey
	changes   map[heapKey][]heapChange
	intervals map[heapKey]int64
	faults    map[task][]string
	faulty    []task
}

type heapChange struct {
	time  int64 // on the coarse clock
	stack sampled.Stack
	account
}

func newHeaps() heaps {
	return heaps{changes: map[heapKey][]heapChange{}, intervals: map[heapKey]int64{}, faults: map[task][]string{}}
}

func (h *heaps) add(key heapKey, change heapChange) {
	if h.changes[key] == nil {
		h.order = append(h.order, key)
	}
	h.changes[key] = append(h.changes[key], change)
}

func (h *heaps) noteFaults(d *dump) {
	for _, fault := range d.faults {
		if h.faults[d.process] == nil {
			h.faulty = append(h.faulty, d.process)
		}
		if !slices.Contains(h.faults[d.process], fault) {
			h.faults[d.process] = append(h.faults[d.process], fault)
		}
	}
}

// recordHeaps gives each process a row, and in it each heap a track with dumps of its own.
func (t *trace) recordHeaps(b *model.Builder) {
	entries := map[task]*model.Draft{}
	for _, key := range t.heaps.order {
		entry := entries[key.process]
		if entry == nil {
			entry = b.Entry(t.names.part(key.process, "heap"))
			entries[key.process] = entry
			t.names.describe(entry, key.process, "")
			entry.Partial = len(t.heaps.faults[key.process]) > 0
		}
		track, preferred := heapTrack(entry, key.name, cmp.Or(t.heaps.intervals[key], usualInterval))
		if entry.Default == "" || key.name == mallocHeap {
			entry.Default = preferred
		}
		coarse := clock{machine: key.process.machine, id: coarseClock}
		for _, c := range t.heaps.changes[key] {
			track.AddAt(t.clocks.traceTime(coarse, c.time), t.stacks.Resolved(c.stack), c.allocated, c.allocations, c.allocated-c.freed, c.allocations-c.frees)
		}
	}
	for _, fault := range t.heaps.describeFaults() {
		b.Warnf("%s", fault)
	}
}

func (h *heaps) describeFaults() (texts []string) {
	for _, process := range h.faulty {
		for _, fault := range h.faults[process] {
			texts = append(texts, fmt.Sprintf("the heap profile of process %d is incomplete: %s", process.pid, fault))
		}
	}
	return texts
}

// heapTrack also returns the name of the measure to open on.
func heapTrack(entry *model.Draft, heap string, interval int64) (*model.Recorder, string) {
	const totalSize, unreleasedSize, unreleasedCount = 0, 2, 3
	prefix := heap + ":"
	if heap == mallocHeap {
		prefix = ""
	}
	measures := []model.Measure{
		{Name: prefix + "total_size", Unit: model.Bytes}, {Name: prefix + "total_count", Unit: model.Count},
		{Name: prefix + "unreleased_size", Unit: model.Bytes}, {Name: prefix + "unreleased_count", Unit: model.Count},
	}
	// The counts are of samples, and are not scaled up as the sizes are.
	entry.Describe(measures[totalSize].Name, model.Traits{Sampling: model.Periodic, Period: float64(interval)})
	entry.Describe(measures[unreleasedSize].Name, model.Traits{Nature: model.Level, Sampling: model.Periodic, Period: float64(interval)})
	if heap == artHeap {
		track := entry.Track(measures[:unreleasedSize]...)
		track.Dumps()
		return track, measures[totalSize].Name
	}
	track := entry.Track(measures...)
	track.Dumps()
	track.Unreleased(unreleasedSize, unreleasedCount)
	track.Unreleased(unreleasedCount, unreleasedCount)
	return track, measures[unreleasedSize].Name
}
