package traceevent

import (
	"cmp"

	"flamebook/model"
)

// span is a duration event with both its ends.
type span struct {
	start, end int64
	// rank orders spans that have the same ends: the outer one is first.
	rank int64
	name model.TextID
}

// edge is an event that begins or ends a span.
type edge struct {
	time   int64
	name   model.TextID
	begins bool
}

// addEdge keeps an edge as a span of no length, with an odd rank if it begins one.
func (th *traceThread) addEdge(e edge) {
	rank := 2 * int64(th.edges.count)
	if e.begins {
		rank++
	}
	th.edges.add(span{e.time, e.time, rank, e.name})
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
		th.addEdge(edge{start, name, e.phase == 'B' || e.phase == 'b'})
		return
	}
	duration := cmp.Or(e.duration, e.cpuTime)
	end := start + duration.nanos
	if !duration.known || end < start {
		end = start
		t.faults.negative++
	}
	th.spans.add(span{start, end, int64(th.spans.count), name})
}

// isClangSource tells the async events in which clang 19 and later write the time in a header.
// They are work of their thread, like its duration events.
func (e *event) isClangSource() bool {
	return (e.phase == 'b' || e.phase == 'e') && string(e.name) == "Source" && string(e.id) == "0"
}

// pairEdges turns edges into spans. An end closes the innermost open span of its name,
// or without a name the innermost of all.
func (th *traceThread) pairEdges(faults *faults) {
	p := pairing{spans: &th.spans, rank: int64(th.spans.count), named: map[model.TextID][]int{}, early: map[edge]int{}}
	last := th.edges.latest
	if th.spans.count > 0 {
		last = max(last, th.spans.latest)
	}
	for s := range th.edges.drain() {
		if e := (edge{s.start, s.name, s.rank%2 == 1}); e.begins {
			p.begin(e)
		} else {
			p.end(e)
		}
	}
	for at, s := range p.open {
		if !s.closed {
			p.close(at, last)
			faults.unended++
		}
	}
	for _, count := range p.early {
		faults.unbegun += count
	}
}

type pairing struct {
	spans *timeline
	rank  int64                  // of the next span
	open  []begunSpan            // innermost last; some have since been closed by name
	named map[model.TextID][]int // the positions of each name's open spans
	early map[edge]int           // ends without a span, whose beginning may still follow at the same time
}

type begunSpan struct {
	span
	closed bool
}

func (p *pairing) begin(e edge) {
	if end := (edge{time: e.time, name: e.name}); p.early[end] > 0 {
		p.early[end]--
		return
	}
	p.named[e.name] = append(p.named[e.name], len(p.open))
	p.open = append(p.open, begunSpan{span: span{start: e.time, rank: p.rank, name: e.name}})
	p.rank++
}

func (p *pairing) end(e edge) {
	name := e.name
	if name == 0 && len(p.open) > 0 {
		name = p.open[len(p.open)-1].name
	}
	candidates := p.named[name]
	if len(candidates) == 0 {
		p.early[e]++
		return
	}
	p.named[name] = candidates[:len(candidates)-1]
	p.close(candidates[len(candidates)-1], e.time)
	for len(p.open) > 0 && p.open[len(p.open)-1].closed {
		p.open = p.open[:len(p.open)-1]
	}
}

func (p *pairing) close(at int, time int64) {
	p.open[at].end, p.open[at].closed = time, true
	p.spans.add(p.open[at].span)
}
