package traceevent

import (
	"cmp"
	"math"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// span is a duration event with both its ends.
type span struct {
	start, end int64
	name       model.TextID
}

// edge is an event that begins or ends a span.
type edge struct {
	time   int64
	name   model.TextID
	begins bool
}

// spanFaults counts the events that had to be mended.
type spanFaults struct{ unbegun, unended, crossing int }

func (f spanFaults) report(b *model.Builder) {
	if f.unbegun > 0 {
		b.Warnf("duration events that end but never began were left out: %d", f.unbegun)
	}
	if f.unended > 0 {
		b.Warnf("duration events that never end last until their thread's last event: %d", f.unended)
	}
	if f.crossing > 0 {
		b.Warnf("duration events that outlast the one they began in make that one longer: %d", f.crossing)
	}
}

func (th *traceThread) addDuration(name model.TextID, e *event) {
	if e.phase != 'X' {
		th.edges = append(jsonread.Grow(th.edges), edge{e.time, name, e.phase == 'B'})
		return
	}
	length := e.cpuTime
	if e.hasLength {
		length = e.length
	}
	th.spans = append(jsonread.Grow(th.spans), span{e.time, max(e.time, e.time+max(length, 0)), name})
}

// pairEdges turns edges into spans. An end closes the innermost open span of its name,
// or without a name the innermost of all.
func (th *traceThread) pairEdges(faults *spanFaults) {
	slices.SortStableFunc(th.edges, func(a, b edge) int { return cmp.Compare(a.time, b.time) })
	p := pairing{spans: th.spans, named: map[model.TextID][]int{}, early: map[edge]int{}}
	for _, e := range th.edges {
		if e.begins {
			p.begin(e)
		} else {
			p.end(e)
		}
	}
	last := int64(math.MinInt64)
	if len(th.edges) > 0 {
		last = th.edges[len(th.edges)-1].time
	}
	for _, s := range th.spans {
		last = max(last, s.end)
	}
	for _, at := range p.open {
		if p.spans[at].end == stillOpen {
			p.spans[at].end = last
			faults.unended++
		}
	}
	for _, count := range p.early {
		faults.unbegun += count
	}
	th.spans, th.edges = p.spans, nil
}

const stillOpen = math.MinInt64

type pairing struct {
	spans []span
	open  []int                  // positions in spans, innermost last; some have since been closed by name
	named map[model.TextID][]int // the same for each name
	early map[edge]int           // ends without a span, whose beginning may still follow at the same time
}

func (p *pairing) begin(e edge) {
	if end := (edge{time: e.time, name: e.name}); p.early[end] > 0 {
		p.early[end]--
		return
	}
	p.open, p.named[e.name] = append(p.open, len(p.spans)), append(p.named[e.name], len(p.spans))
	p.spans = append(jsonread.Grow(p.spans), span{e.time, stillOpen, e.name})
}

func (p *pairing) end(e edge) {
	for len(p.open) > 0 && p.spans[p.open[len(p.open)-1]].end != stillOpen {
		p.open = p.open[:len(p.open)-1]
	}
	name := e.name
	if name == 0 && len(p.open) > 0 {
		name = p.spans[p.open[len(p.open)-1]].name
	}
	candidates := p.named[name]
	if len(candidates) == 0 {
		p.early[e]++
		return
	}
	p.spans[candidates[len(candidates)-1]].end, p.named[name] = e.time, candidates[:len(candidates)-1]
}

// rounding is by how much spans may overlap because their writer rounded to microseconds.
const rounding = 1000

// recordSpans gives each moment to the innermost span that covers it.
func (th *traceThread) recordSpans(b *model.Builder, entry *model.Draft, faults *spanFaults) {
	if len(th.spans) == 0 {
		return
	}
	slices.SortStableFunc(th.spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	n := nesting{track: entry.Track(standard.Span), now: th.spans[0].start}
	n.track.Lasting()
	unnamed := b.Text("(unnamed)")
	for _, s := range th.spans {
		if s.end <= s.start {
			continue
		}
		caller := n.advance(s)
		if caller.stack != 0 && s.end-caller.end > rounding {
			faults.crossing++
		}
		n.open = append(n.open, openSpan{b.Push(caller.stack, b.Named(cmp.Or(s.name, unnamed))), s.end})
	}
	n.advance(span{start: math.MaxInt64})
}

type nesting struct {
	track *model.Recorder
	open  []openSpan
	now   int64
}

type openSpan struct {
	stack model.StackID
	end   int64
}

// advance records the time up to the start of a span, and returns the span that it lies in.
func (n *nesting) advance(next span) (caller openSpan) {
	for ; len(n.open) > 0; n.open = n.open[:len(n.open)-1] {
		top := n.open[len(n.open)-1]
		if until := min(top.end, next.start); until > n.now {
			n.track.AddAt(n.now, top.stack, until-n.now)
			n.now = until
		}
		if top.end > next.start && (top.end >= next.end || top.end-next.start > rounding) {
			caller = top
			break
		}
	}
	n.now = next.start
	return caller
}
