package traceevent

import (
	"cmp"
	"math"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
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

func (t *trace) addDuration(e *event) {
	if !e.time.known {
		t.faults.unreadable++
		return
	}
	if e.time.inComma || e.duration.inComma {
		t.faults.decimalCommas++
	}
	th, name, start := t.thread(e.pid, e.tid), t.detailedName(e), e.time.nanos
	if e.phase != 'X' {
		th.edges = append(jsonread.Grow(th.edges), edge{start, name, e.phase == 'B' || e.phase == 'b'})
		return
	}
	duration := cmp.Or(e.duration, e.cpuTime)
	end := start + duration.nanos
	if !duration.known || end < start {
		end = start
		t.faults.negative++
	}
	th.spans = append(jsonread.Grow(th.spans), span{start, end, name})
}

// isClangSource tells the async events in which clang 19 and later write the time in a header.
// They are work of their thread, like its duration events.
func (e *event) isClangSource() bool {
	return (e.phase == 'b' || e.phase == 'e') && string(e.name) == "Source" && string(e.id) == "0"
}

// pairEdges turns edges into spans. An end closes the innermost open span of its name,
// or without a name the innermost of all.
func (th *traceThread) pairEdges(faults *faults) {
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
