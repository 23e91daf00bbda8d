package model

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// MemoryError refuses work that would take the program past its memory limit.
type MemoryError struct {
	work  string
	limit int64
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("%s needs more than the memory limit of %s; raise the limit with --max-memory", e.work, Whole(e.limit).Human(Bytes))
}

var memoryLimit atomic.Int64

// SetMemoryLimit bounds the bytes that the whole program keeps in use. With 0, as at the start, there is no bound.
// Work is stopped a moment after it passes the limit, so leave room between that and what the system allows.
func SetMemoryLimit(bytes int64) { memoryLimit.Store(bytes) }

// MemoryLimit returns what SetMemoryLimit set.
func MemoryLimit() int64 { return memoryLimit.Load() }

// WithinMemory runs some work, and cancels its context if the program passes the memory limit
// meanwhile. It then returns a *MemoryError that names the work, such as "the export".
func WithinMemory(ctx context.Context, name string, work func(context.Context) error) error {
	limit := memoryLimit.Load()
	if limit == 0 {
		return work(ctx)
	}
	if usesMoreThan(limit) {
		return &MemoryError{name, limit}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watched := &watchedWork{cancel: cancel}
	memoryWatch.add(watched)
	defer memoryWatch.remove(watched)
	err := work(ctx)
	if watched.refused.Load() {
		return &MemoryError{name, limit}
	}
	return err
}

type watchedWork struct {
	cancel  context.CancelFunc
	refused atomic.Bool
}

// watch looks at the heap for as long as any work is running. Go cannot say whose memory it is, so all work is stopped.
type watch struct {
	mutex      sync.Mutex
	running    map[*watchedWork]bool // nil while nothing looks
	collecting sync.Mutex
}

var memoryWatch watch

func (w *watch) add(work *watchedWork) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.running == nil {
		w.running = map[*watchedWork]bool{}
		go w.run()
	}
	w.running[work] = true
}

func (w *watch) remove(work *watchedWork) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.running, work)
}

func (w *watch) run() {
	const interval = 10 * time.Millisecond
	for goesOn := true; goesOn; {
		time.Sleep(interval)
		if limit := memoryLimit.Load(); limit > 0 && w.isPast(limit) {
			w.refuseAll()
		}
		goesOn = w.endIfIdle()
	}
}

func (w *watch) refuseAll() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for work := range w.running {
		work.refused.Store(true)
		work.cancel()
	}
	clear(w.running)
}

func (w *watch) endIfIdle() (goesOn bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.running) == 0 {
		w.running = nil
	}
	return w.running != nil
}

// The runtime's metrics of all objects, garbage too, and of those that the last collection found in use.
const allObjects, liveObjects = "/memory/classes/heap/objects:bytes", "/gc/heap/live:bytes"

// isPast does not wait for a collection, since the work goes on meanwhile.
func (w *watch) isPast(limit int64) bool {
	heap := heapMetric(allObjects)
	if heap <= limit {
		return false
	}
	if w.collecting.TryLock() {
		go func() {
			defer w.collecting.Unlock()
			runtime.GC()
		}()
	}
	return heapMetric(liveObjects) > limit || heap > limit+limit/2
}

// usesMoreThan collects the garbage before it says yes.
func usesMoreThan(limit int64) bool {
	if heapMetric(allObjects) <= limit {
		return false
	}
	runtime.GC()
	return heapMetric(liveObjects) > limit
}

func heapMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
