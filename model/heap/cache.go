package heap

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A Handle refers to a graph in a [Cache], and reads it again if the cache has dropped it.
type Handle struct {
	cache  *Cache
	slot   *slot
	totals Totals
	census *Census
	// byProperty is nil until it is asked for.
	byProperty atomic.Pointer[Census]
	reread     func(context.Context) (*Graph, error)
	// reading is a lock, so that only one caller rereads. It is a channel so that a wait can be cancelled.
	reading chan struct{}
}

// Cache keeps the most recently used graphs. It always keeps the last one, whatever its size.
type Cache struct {
	budget int64

	mutex sync.Mutex
	slots []*slot // those that hold a graph, the oldest first
}

// A slot holds a handle's graph. It is separate so that the cache does not keep a closed collection's handles alive.
type slot struct{ graph *Graph }

// NewCache returns a cache for graphs of about the given number of bytes in all.
func NewCache(budget int64) *Cache { return &Cache{budget: budget} }

// Keep returns a handle on a graph that reread can make again.
func (c *Cache) Keep(g *Graph, reread func(context.Context) (*Graph, error)) *Handle {
	h := &Handle{cache: c, slot: &slot{}, totals: g.Totals(), census: g.census(g.tree()), reread: reread, reading: make(chan struct{}, 1)}
	c.use(h.slot, g)
	runtime.AddCleanup(h, c.drop, h.slot)
	return h
}

// use stores g in a slot, unless g is nil, and returns the slot's graph. It marks the slot as
// the most recently used, and evicts older ones until the cache is within its budget.
func (c *Cache) use(s *slot, g *Graph) *Graph {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if g != nil {
		s.graph = g
	}
	if s.graph == nil {
		return nil
	}
	c.slots = append(slices.DeleteFunc(c.slots, func(other *slot) bool { return other == s }), s)
	var held int64
	for _, kept := range c.slots {
		held += kept.graph.footprint()
	}
	for held > c.budget && len(c.slots) > 1 {
		held -= c.slots[0].graph.footprint()
		c.slots[0].graph, c.slots = nil, c.slots[1:]
	}
	return s.graph
}

func (c *Cache) drop(s *slot) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	s.graph, c.slots = nil, slices.DeleteFunc(c.slots, func(other *slot) bool { return other == s })
}

// Graph returns the graph, which takes as long as opening it did if it was dropped.
func (h *Handle) Graph(ctx context.Context) (*Graph, error) {
	select {
	case h.reading <- struct{}{}:
		defer func() { <-h.reading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if g := h.cache.use(h.slot, nil); g != nil {
		return g, nil
	}
	g, err := h.reread(ctx)
	if err == nil && g.Totals() != h.totals {
		err = errors.New("the file has changed since it was opened")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the objects again: %w", err)
	}
	return h.cache.use(h.slot, g), nil
}

// Census returns the graph's census, which is always at hand.
func (h *Handle) Census() *Census { return h.census }

// CensusByProperty returns a census whose branches have a Property. The first call needs the graph.
func (h *Handle) CensusByProperty(ctx context.Context) (*Census, error) {
	if h.byProperty.Load() == nil {
		g, err := h.Graph(ctx)
		if err != nil {
			return nil, err
		}
		h.byProperty.CompareAndSwap(nil, g.census(g.mergeTree(g.holdingProperties())))
	}
	return h.byProperty.Load(), nil
}
