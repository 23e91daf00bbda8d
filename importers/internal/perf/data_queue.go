package perf

import (
	"cmp"
	"slices"
)

// queue puts records in order of time. perf writes each CPU's buffer in turn, so a sample
// can stand before the mapping that it needs.
type queue struct {
	waiting []queued
	bytes   int64
	// No record to come is earlier than the latest at the end of the round before the last.
	latest, settled uint64
}

type queued struct {
	time   uint64
	sample *sample
	record // of anything else, with a body of its own
}

func (q queued) size() int64 {
	const overhead = 150
	if q.sample != nil {
		return overhead + int64(len(q.sample.chain)+len(q.sample.raw)+16*len(q.sample.readings))
	}
	return overhead + int64(len(q.body))
}

func (q *queue) add(item queued) {
	q.waiting, q.bytes, q.latest = append(q.waiting, item), q.bytes+item.size(), max(q.latest, item.time)
}

func (q *queue) endRound(apply func(queued)) {
	q.release(q.settled, apply)
	q.settled = q.latest
}

// release applies the records up to a time.
func (q *queue) release(until uint64, apply func(queued)) {
	slices.SortStableFunc(q.waiting, func(a, b queued) int { return cmp.Compare(a.time, b.time) })
	done := 0
	for ; done < len(q.waiting) && q.waiting[done].time <= until; done++ {
		q.bytes -= q.waiting[done].size()
		apply(q.waiting[done])
	}
	q.waiting = slices.Delete(q.waiting, 0, done)
}
