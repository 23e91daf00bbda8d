package document

import (
	"context"

	"flamebook/model/query"
)

// engine is what a document needs of a query.Engine.
type engine interface {
	Show(context.Context, query.Request) (*query.Screen, error)
}

// newEngine returns one that calls onAnalysis, on any goroutine, when a screen can be more complete.
func newEngine(ctx context.Context, onAnalysis func()) engine {
	e := new(query.Engine)
	e.AnalyzeInBackground(ctx, onAnalysis)
	return e
}

// A worker owns an engine, and runs it on a goroutine of its own.
type worker struct {
	// next holds the one request that has not been started.
	next chan *request
}

// startWorker returns a worker that runs until ctx is done, and calls answer on its own goroutine.
func startWorker(ctx context.Context, e engine, answer func(*request, *query.Screen, error)) *worker {
	w := &worker{next: make(chan *request, 1)}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case r := <-w.next:
				screen, err := e.Show(r.ctx, r.Request)
				answer(r, screen, err)
			}
		}
	}()
	return w
}

// submit replaces the request that has not been started, so that a held key builds no backlog.
func (w *worker) submit(r *request) {
	select {
	case <-w.next:
	default:
	}
	w.next <- r
}
