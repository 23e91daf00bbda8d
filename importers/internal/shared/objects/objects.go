// Package objects makes an entry of an object graph, whatever format it came in.
package objects

import (
	"context"
	"io"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/heap"
)

// cacheBudget holds one graph of two million objects, or forty of a small Node program.
const cacheBudget = 256 << 20

var graphs = heap.NewCache(cacheBudget)

// Reread makes a graph again from its member's bytes. It is kept for as long as the entry,
// so it must not hold on to the member, the builder or the first graph.
type Reread func(ctx context.Context, content io.Reader) (*heap.Graph, error)

// Entry begins an entry whose flamegraph is the graph's dominator tree, so that a frame is
// as wide as what it retains.
func Entry(m *member.Member, b *model.Builder, part string, g *heap.Graph, reread Reread) *model.Draft {
	draft, totals := b.Entry(part), g.Totals()
	draft.Default = heap.SizeMeasure
	if totals.Size == 0 {
		draft.Default = heap.ObjectsMeasure
	}
	draft.Set("references", model.NumberValue(model.Whole(int64(totals.References)), model.Count))
	reopen := m.Reopen
	draft.Heap = graphs.Keep(g, func(ctx context.Context) (*heap.Graph, error) {
		content, err := reopen()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return reread(ctx, member.Cancellable(ctx, content))
	})
	record(b, draft, draft.Heap.Census().All().Branches)
	return draft
}

func record(b *model.Builder, draft *model.Draft, branches []heap.Branch) {
	track := draft.Track(
		model.Measure{Name: heap.SizeMeasure, Unit: model.Bytes},
		model.Measure{Name: heap.ObjectsMeasure, Unit: model.Count},
	)
	stacks := make([]model.StackID, len(branches))
	for i := 1; i < len(branches); i++ {
		branch := branches[i]
		stacks[i] = b.Push(stacks[branch.Parent], b.Named(b.Text(branch.Class)))
		if branch.Size != 0 || branch.Objects != 0 {
			track.Add(stacks[i], branch.Size, branch.Objects)
		}
	}
}
