package perfetto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/objects"
	"flamebook/model"
	"flamebook/model/heap"
)

// recordGraphs gives each Java heap dump a row.
func (t *trace) recordGraphs(m *member.Member, b *model.Builder) error {
	dumps := map[task]int{}
	for i, g := range t.graphs {
		if len(g.roots) == 0 {
			t.stats[rootless]++
			continue
		}
		analysed, unreachable, err := t.analyse(m.Context, g)
		if err != nil {
			return fmt.Errorf("the Java heap of process %d: %w", g.process.pid, err)
		}
		dumps[g.process]++
		kind := fmt.Sprint("java-heap-", dumps[g.process])
		entry := objects.Entry(m, b, t.names.part(g.process, kind), analysed, rereader(m.Limits, i))
		t.names.describe(entry, g.process, kind)
		entry.Run, entry.Target = t.names.part(g.process, kind), t.names.target(g.process)
		entry.Sequence = t.clocks.traceTime(g.at.clock, g.at.time)
		entry.Set("dump_time", model.NumberValue(model.Whole(entry.Sequence), model.Nanoseconds))
		entry.Set("unreachable_size", model.NumberValue(model.Whole(unreachable), model.Bytes))
		entry.Partial = !g.whole
		if entry.Partial {
			b.Warnf("the Java heap dump of process %d lacks some of its packets; record with a larger buffer", g.process.pid)
		}
		t.graphs[i] = nil
	}
	return nil
}

func rereader(limits limit.Limits, position int) objects.Reread {
	return func(ctx context.Context, content io.Reader) (*heap.Graph, error) {
		t := newTrace(limits)
		if err := t.read(content); ctx.Err() != nil || position >= len(t.graphs) {
			return nil, cmp.Or(ctx.Err(), err, errors.New("the trace no longer holds this heap dump"))
		}
		analysed, _, err := t.analyse(ctx, t.graphs[position])
		return analysed, err
	}
}

// analyse makes a graph of what the roots keep alive. A dump holds garbage too, which it only adds up.
func (t *trace) analyse(ctx context.Context, g *graph) (analysed *heap.Graph, unreachable int64, err error) {
	j := newJavaHeap(g, t.classes)
	alive := j.reachable()
	var b heap.Builder
	added := make([]heap.Object, len(g.objects))
	for i, o := range g.objects {
		class := j.class(o.kind)
		if size := cmp.Or(o.size, class.size); alive[i] {
			added[i] = b.Add(heap.Facts{ID: o.id, Class: class.name, Size: size})
		} else {
			unreachable += size
		}
	}
	for i := range g.objects {
		if !alive[i] {
			continue
		}
		for r := range j.references(i) {
			switch {
			case !alive[r.target]:
			case r.link == heap.Element:
				b.ReferAt(added[i], added[r.target], r.link.Type(), r.index)
			default:
				b.Refer(added[i], added[r.target], r.link.Type(), r.name)
			}
		}
	}
	rooted := map[uint64]bool{}
	for _, root := range g.roots {
		if at, known := j.positions[root]; known && !rooted[root] {
			rooted[root] = true
			b.Root(added[at], heap.GCRoots)
		}
	}
	analysed, err = b.Graph(ctx)
	return analysed, unreachable, err
}
