package document

import (
	"context"
	"errors"
	"time"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// slowAfter is how long a request may take before the status says so.
const slowAfter = 400 * time.Millisecond

// A request asks for one screen. A newer one cancels it, and its answer is then never shown.
type request struct {
	query.Request
	ctx    context.Context
	cancel context.CancelFunc
	// slow is set once the user has waited long enough to be told so.
	slow bool
}

// Pending reports whether a screen is being worked out.
func (d *Document) Pending() bool { return d.pending != nil }

// AskAgain asks for the same view anew, because something else that it depends on has changed.
func (d *Document) AskAgain() {
	if d.pending != nil {
		d.ask(d.pending.Seek)
	} else {
		d.ask(query.Stay)
	}
}

// SetSourcePaths says where source files are on this machine.
func (d *Document) SetSourcePaths(paths []view.PathMapping, folders ...string) {
	d.sourcePaths, d.sourceFolders = paths, folders
	d.AskAgain()
}

// Viewport returns the room for the flamegraph.
func (d *Document) Viewport() paint.Viewport { return d.viewport }

// SetViewport sets the room for the flamegraph. A new size never cancels a pending request,
// and the request that it causes never shows in the status. So even a status that moves the
// layout cannot make resizing and asking go round for ever.
func (d *Document) SetViewport(viewport paint.Viewport) {
	d.viewport = viewport
	d.askIfResized()
}

func (d *Document) askIfResized() {
	if d.hasEntries() && d.pending == nil && d.viewport != d.askedViewport {
		d.submit(query.Stay)
	}
}

func (d *Document) hasEntries() bool { return d.collection != nil && len(d.collection.Entries) > 0 }

// ask submits a request, and has the status say so if it takes long.
func (d *Document) ask(seek query.Seek) {
	if !d.hasEntries() {
		return
	}
	r, post := d.submit(seek), d.Poster()
	timer := time.AfterFunc(slowAfter, func() {
		post(func() {
			r.slow = true
			d.config.OnStatus()
		})
	})
	context.AfterFunc(r.ctx, func() { timer.Stop() })
}

// submit replaces the pending request with one for the present state.
func (d *Document) submit(seek query.Seek) *request {
	if d.worker == nil {
		post := d.Poster()
		e := d.newEngine(d.ctx, func() { post(d.AskAgain) })
		d.worker = startWorker(d.ctx, e, func(r *request, screen *query.Screen, err error) {
			post(func() { d.answered(r, screen, err) })
		})
	}
	r := &request{slow: d.waitingLong(), Request: query.Request{
		Collection: d.collection, State: d.state, Seek: seek, Viewport: d.viewport, SourcePaths: d.sourcePaths,
		SourceFolders: d.sourceFolders, Findings: !d.opening(),
	}}
	if d.unchosen != nil {
		r.State, r.Seek = *d.unchosen, query.FirstView
	}
	r.ctx, r.cancel = context.WithCancel(d.ctx)
	d.dropPending()
	d.pending, d.askedViewport = r, d.viewport
	d.worker.submit(r)
	return r
}

func (d *Document) waitingLong() bool { return d.pending != nil && d.pending.slow }

func (d *Document) dropPending() {
	if d.pending != nil {
		d.pending.cancel()
		d.pending = nil
	}
}

func (d *Document) answered(r *request, screen *query.Screen, err error) {
	if r != d.pending {
		return // it was replaced or abandoned
	}
	if err != nil {
		d.abandonRequest()
		// While rows arrive, the memory may be a member's, which is then refused itself.
		if _, outOfMemory := errors.AsType[*model.MemoryError](err); !outOfMemory || !d.Loading() {
			d.config.OnNotice("This view cannot be shown", err.Error())
		}
		return
	}
	d.dropPending()
	if d.screen != nil && d.screen.State.Finding == screen.State.Finding {
		screen = screen.WithFindingFrom(d.screen.Findings)
	}
	d.screen = screen
	// While rows are still arriving, the screen's defaults and repairs may soon be wrong, so
	// the state takes over only what a seek has found.
	loading, repaired := d.opening(), len(screen.Repairs) > 0
	if !loading || r.Seek != query.Stay && !repaired {
		d.state = screen.State
	}
	d.config.OnScreen()
	if !loading {
		d.settled, d.unchosen = true, nil
		if repaired {
			d.config.OnNotice("Part of the view does not fit", screen.Repairs...)
		}
		d.offerFindings()
		d.refindFrames()
	}
	if !loading && d.pending == nil && r.Collection != d.collection {
		d.ask(query.Stay)
	}
	d.askIfResized()
}

// offerFindings opens their panel when the first ones arrive, unless the user is at work in another.
func (d *Document) offerFindings() {
	if report := d.screen.Findings; d.findingsOffered || report == nil || len(report.Findings) == 0 {
		return
	}
	d.findingsOffered = true
	if _, selected := d.state.Selected.Last(); d.state.Panel == view.FunctionsPanel && !selected && d.state.Mode != view.Compare && d.state.Find == "" {
		d.state.Panel = view.FindingsPanel
		d.ask(query.Stay)
	}
}

// abandonRequest goes back to the view that is on the screen.
func (d *Document) abandonRequest() {
	d.dropPending()
	if d.screen == nil {
		d.config.OnStatus()
		return
	}
	d.state = d.screen.State
	d.config.OnScreen()
	d.askIfResized()
}
