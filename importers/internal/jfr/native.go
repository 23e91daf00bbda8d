package jfr

import (
	"cmp"
	"slices"

	"flamebook/model"
)

// heapCall is a malloc, or without a thread, a free.
type heapCall struct {
	time, address, size int64
	stack               model.StackID
	thread              *javaThread
}

// recordUnfreed counts the last allocation at each address, unless a free follows it. A
// recording made without frees cannot tell, and does not get the measure.
func (rec *recording) recordUnfreed() {
	isFree := func(call heapCall) bool { return call.thread == nil }
	if !rec.has[mallocSpace] || !slices.ContainsFunc(rec.heapCalls, isFree) {
		return
	}
	rec.has[unfreedSpace] = true
	calls := rec.heapCalls
	slices.SortStableFunc(calls, func(a, b heapCall) int { return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.time, b.time)) })
	for i, call := range calls {
		if isLast := i == len(calls)-1 || calls[i+1].address != call.address; isLast && !isFree(call) {
			rec.track(call.thread, unfreedSpace).AddAt(call.time, call.stack, call.size)
		}
	}
}
