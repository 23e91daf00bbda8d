package ui

import (
	"context"
	"time"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// document is all that File > Close lets go of.
type document struct {
	ctx    context.Context
	cancel context.CancelFunc
	loader *importers.Loader
	// loads has the running one first.
	loads      []load
	collection *model.Collection
	// watching is the task that follows folders, or nil.
	watching *task

	state   view.State
	history view.History
	// screen is nil until something was read.
	screen *query.Screen
	// settled is set once a screen of a whole load was shown.
	settled bool

	requests chan request
	// asked is the request whose answer is awaited, or nil.
	asked *request
}

type request struct {
	query.Request
	ctx    context.Context
	cancel context.CancelFunc
	// slow is set once it has taken long enough to say so.
	slow bool
}

func (w *window) newDocument() *document {
	d := &document{loader: importers.NewLoader(w.launch.Options), requests: make(chan request, 1)}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	d.loader.Stdin = w.launch.Stdin
	d.loader.OnProgress = func(p importers.Progress) { w.later(d, func() { w.progress(p) }) }
	go func() {
		var engine query.Engine
		for {
			select {
			case <-d.ctx.Done():
				return
			case r := <-d.requests:
				screen, err := engine.Show(r.ctx, r.Request)
				w.later(d, func() { w.answered(r, screen, err) })
			}
		}
	}()
	return d
}

// later runs a function on the UI goroutine, unless the document has been closed by then.
func (w *window) later(d *document, run func()) {
	w.do(func() {
		if d.ctx.Err() == nil {
			run()
		}
	})
}

// change makes a state the present one. Changes of one run, such as the letters of a
// filter, are gone back over together; an empty run stands alone.
func (w *window) change(state view.State, run string) {
	if w.screen != nil && !state.Equal(w.state) {
		w.history.Leave(w.state, run)
		w.adjust(state)
	}
}

// act is change for a click, which also takes the keys back from a text field.
func (w *window) act(state view.State) {
	w.Canvas().Unfocus()
	w.change(state, "")
}

// adjust is change for what is not worth going back to, such as a scroll.
func (w *window) adjust(state view.State) {
	w.state = state
	w.status.say("", query.Plain)
	w.ask(query.Stay)
}

func (w *window) seek(seek query.Seek) {
	w.history.Leave(w.state, "")
	w.ask(seek)
}

// askAgain asks for the same view of another collection, or in another size.
func (w *window) askAgain() {
	if w.asked != nil {
		w.ask(w.asked.Seek)
	} else {
		w.ask(query.Stay)
	}
}

// ask replaces whatever the engine was working on, so that a held key builds no backlog.
func (w *window) ask(seek query.Seek) {
	const patience = 400 * time.Millisecond
	if w.collection == nil || len(w.collection.Entries) == 0 {
		return
	}
	if w.asked != nil {
		w.asked.cancel()
	}
	d := w.document
	r := &request{Request: query.Request{
		Collection: w.collection, State: w.state, Seek: seek, Viewport: w.flame.graph.Viewport(), SourcePaths: w.settings.SourcePaths,
	}}
	r.ctx, r.cancel = context.WithCancel(d.ctx)
	timer := time.AfterFunc(patience, func() {
		w.later(d, func() { r.slow = true; w.status.render() })
	})
	context.AfterFunc(r.ctx, func() { timer.Stop() })
	select {
	case <-d.requests:
	default:
	}
	w.asked = r
	d.requests <- *r
}

func (w *window) answered(r request, screen *query.Screen, err error) {
	if r.ctx.Err() != nil {
		return // it was replaced
	}
	r.cancel()
	if w.asked = nil; err != nil {
		w.giveUp()
		w.tell("This view cannot be shown", err.Error())
		return
	}
	// While rows are still arriving, a default or a misfit may not be one for long.
	loading := len(w.loads) > 0
	if w.screen = screen; !loading || r.Seek != query.Stay && len(screen.Repairs) == 0 {
		w.state = screen.State
	}
	w.render()
	if w.settled = w.settled || !loading; !loading && len(screen.Repairs) > 0 {
		w.tell("Part of the view does not fit", screen.Repairs...)
	}
}

// giveUp goes back to the view that is on the screen.
func (w *window) giveUp() {
	if w.asked != nil {
		w.asked.cancel()
	}
	if w.asked = nil; w.screen != nil {
		w.state = w.screen.State
		w.render()
	}
}
