package traceevent

import (
	"math"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// rounding is by how much spans may overlap because their writer rounded to microseconds.
const rounding = 1000

// recordSpans gives each moment to the innermost span that covers it. A span that outlasts the
// one it began in is no callee of that, but runs beside it, as kernels on a GPU do.
func (t *trace) recordSpans(entry *model.Draft, spans *timeline, frameOf func(model.TextID) model.FrameID) {
	if spans.count == 0 {
		return
	}
	n := nesting{entry: entry, faults: &t.faults}
	n.addLane()
	for s := range spans.drain() {
		if s.end > s.start {
			caller := n.advance(s)
			n.open = append(n.open, openSpan{t.builder.Push(caller, frameOf(s.name)), s.end})
		}
	}
	n.advance(span{start: math.MaxInt64, end: math.MaxInt64})
}

type nesting struct {
	entry  *model.Draft
	faults *faults
	open   []openSpan
	now    int64
	// The first lane has what happens one after another, and the others what overlaps with that.
	lanes []lane
}

type openSpan struct {
	stack model.StackID
	end   int64
}

// lane is a track, whose samples must not overlap for a time window to cut them.
type lane struct {
	track *model.Recorder
	end   int64
}

// mostLanes bounds the search for a free lane. A time window does not cut the samples of the last.
const mostLanes = 64

func (n *nesting) addLane() {
	track := n.entry.Track(standard.Span)
	n.lanes = append(n.lanes, lane{track, math.MinInt64})
	if len(n.lanes) < mostLanes {
		track.Lasting()
	}
}

// calls reports whether the next span lies in this one, but for rounding.
func (s openSpan) calls(next span) bool {
	inside, outside := s.end-next.start, next.end-s.end
	return s.end > next.start && outside <= rounding && outside < inside
}

// advance records the time up to the start of a span, and returns the stack that it lies in.
func (n *nesting) advance(next span) (caller model.StackID) {
	overlapEnd := next.start
	for ; len(n.open) > 0; n.open = n.open[:len(n.open)-1] {
		top := n.open[len(n.open)-1]
		if until := min(top.end, next.start); until > n.now {
			n.lanes[0].track.AddAt(n.now, top.stack, until-n.now)
			n.now = until
		}
		if top.calls(next) {
			caller = top.stack
			break
		}
		// An overlap of just one microsecond comes from rounding. A shorter one shows finer times, and is real.
		if top.end > overlapEnd && top.end-next.start != rounding {
			n.recordOverlap(top.stack, overlapEnd, top.end)
			overlapEnd = top.end
		}
	}
	if overlap := overlapEnd - next.start; overlap > rounding {
		n.faults.overlapping++
		n.faults.overlap += overlap
	}
	n.now = next.start
	return caller
}

func (n *nesting) recordOverlap(stack model.StackID, from, until int64) {
	at := 1
	for at < len(n.lanes) && at < mostLanes-1 && n.lanes[at].end > from {
		at++
	}
	if at == len(n.lanes) {
		n.addLane()
	}
	n.lanes[at].track.AddAt(from, stack, until-from)
	n.lanes[at].end = until
}
