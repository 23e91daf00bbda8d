package query

import (
	"context"
	"time"
)

// AnalyzeInBackground keeps Show from waiting for slow analysis, such as outlier scores and the
// tests of a comparison. A screen that lacks some says so in Pending. When a result is there,
// ready is called from another goroutine, and the same request then gives the whole screen.
// The analysis ends with ctx.
func (e *Engine) AnalyzeInBackground(ctx context.Context, ready func()) {
	e.background = &background{ctx: ctx, ready: ready, jobs: map[analysis]*job{}}
}

// firstWait is how long a request that starts an analysis waits for it, so that a small
// collection is drawn once and not twice. A step never waits.
const firstWait = 100 * time.Millisecond

// An analysis is a lazy result of any type.
type analysis interface {
	finished() bool
	run(context.Context)
}

func (l *lazy[Out]) finished() bool          { return l.done.Load() }
func (l *lazy[Out]) run(ctx context.Context) { _, _ = l.get(ctx) } // the lazy keeps both

// background runs each slow analysis on a goroutine of its own, for as long as screens want it.
type background struct {
	ctx   context.Context
	ready func()
	jobs  map[analysis]*job
}

type job struct {
	cancel context.CancelFunc
	wanted bool
}

// available reports whether asking for a result is in order now. If not, it is on its way.
// Without a background, the caller always waits.
func (b *background) available(ctx context.Context, result analysis, wait time.Duration) bool {
	if b == nil || result.finished() {
		return true
	}
	if running := b.jobs[result]; running != nil {
		running.wanted = true
		return false
	}
	jobCtx, cancel := context.WithCancel(b.ctx)
	b.jobs[result] = &job{cancel: cancel, wanted: true}
	ended, missed := make(chan struct{}), make(chan bool, 1)
	go func() {
		result.run(jobCtx)
		close(ended)
		if <-missed && result.finished() {
			b.ready()
		}
	}()
	select {
	case <-ended:
	case <-time.After(wait):
	case <-ctx.Done():
	}
	finished := result.finished()
	missed <- !finished
	return finished
}

// cancelUnwanted stops what no one has asked for since the last call.
func (b *background) cancelUnwanted() {
	if b == nil {
		return
	}
	for result, running := range b.jobs {
		if !running.wanted {
			running.cancel()
			delete(b.jobs, result)
		}
		running.wanted = false
	}
}
