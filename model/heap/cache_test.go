package heap_test

import (
	"context"
	"strings"
	"testing"

	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

// thousand returns a graph that takes about 73 kB.
func thousand(ctx context.Context, size int64) (*heap.Graph, error) {
	var b heap.Builder
	for id := range uint64(1000) {
		b.Add(heap.Facts{ID: id, Class: "A", Size: size})
	}
	return b.Graph(ctx)
}

func TestTheLeastRecentlyUsedGraphIsReadAgain(t *testing.T) {
	cache := heap.NewCache(150_000)
	var handles []*heap.Handle
	var rereads []int64
	for size := range int64(3) {
		g, err := thousand(t.Context(), size)
		kit.Must(t, err)
		handles = append(handles, cache.Keep(g, func(ctx context.Context) (*heap.Graph, error) {
			rereads = append(rereads, size)
			return thousand(ctx, size)
		}))
	}
	for _, size := range []int64{2, 1, 0, 1, 2, 1} {
		g, err := handles[size].Graph(t.Context())
		kit.Must(t, err)
		kit.Equal(t, "size", g.Totals().Size, 1000*size)
	}
	kit.Equal(t, "graphs read again", rereads, []int64{0, 2})
}

func TestAChangedFileIsRefused(t *testing.T) {
	cache := heap.NewCache(0)
	g, err := thousand(t.Context(), 1)
	kit.Must(t, err)
	changed := func(ctx context.Context) (*heap.Graph, error) { return thousand(ctx, 2) }
	dropped, kept := cache.Keep(g, changed), cache.Keep(g, changed)
	if _, err := dropped.Graph(t.Context()); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("a changed file gave %v", err)
	}
	_, err = kept.Graph(t.Context())
	kit.Must(t, err)
}
