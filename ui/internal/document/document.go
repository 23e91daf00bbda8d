// Package document is what a window has open: the collection, the view state and its
// history, and the work that is being done for them in the background. It does not use Fyne.
//
// A Document belongs to one goroutine, the UI goroutine. Background work hands its results
// to that goroutine through Config.Post, and every event is reported there.
package document

import (
	"context"
	"io"
	"slices"
	"sync"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// Config is what a document needs from its owner.
type Config struct {
	Options importers.Options
	Stdin   io.Reader
	// Strict reports every problem of a load at once.
	Strict bool
	// Shelf keeps the last view of each input.
	Shelf view.Shelf
	// Post queues a function for the UI goroutine. It is called from any goroutine.
	Post func(func())
	Events
}

// Events tell the owner what to show. All of them must be set.
type Events struct {
	// OnScreen is called when Screen, which is nil after Close, and Status should be drawn.
	OnScreen func()
	// OnStatus is called when Status may have changed.
	OnStatus func()
	// OnNotice gets what the user must be told.
	OnNotice func(title string, messages ...string)
	// OnProblems gets a collection whose skipped files and warnings the user must see.
	OnProblems func(title string, c *model.Collection)
}

// Document is the contents of a window. It starts empty, and is empty again after Close.
type Document struct {
	config Config
	// newEngine is replaced in tests.
	newEngine func(ctx context.Context, onAnalysis func()) engine

	viewport      paint.Viewport
	sourcePaths   []view.PathMapping
	sourceFolders []string
	message       query.Cell
	// writers counts the running tasks that write files, even those from before a Close.
	writers sync.WaitGroup

	*contents
}

// contents is all that Close lets go of.
type contents struct {
	ctx    context.Context
	cancel context.CancelFunc

	loader *importers.Loader
	// options are the loader's.
	options importers.Options
	// replays read all that is open once more, unless some of it is unrepeatable.
	replays      []readFunc
	unrepeatable bool
	// reloaded is set from a reload until its first screen.
	reloaded bool
	// loads has the running one first.
	loads      []load
	collection *model.Collection
	tasks      []*Task
	// watch is the task that follows folders, or nil.
	watch   *Task
	watched []string

	state   view.State
	history view.History
	screen  *query.Screen
	settled bool
	// unchosen is the state that the first view is made from, until the user changes it or the
	// first load ends. It is nil after that, and for a saved or remembered view.
	unchosen *view.State
	// findingsOffered is set once their panel was opened unasked, or a saved view has chosen its own.
	findingsOffered bool

	// worker is nil until the first request.
	worker *worker
	// pending is the request whose answer is awaited, or nil.
	pending *request
	// askedViewport is that of the latest request.
	askedViewport paint.Viewport
}

// New returns an empty document.
func New(config Config) *Document {
	d := &Document{config: config, newEngine: newEngine}
	d.reset()
	return d
}

func (d *Document) reset() {
	c := &contents{options: d.config.Options, unchosen: &view.State{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	d.contents = c
	c.loader = d.newLoader(c.options)
}

func (d *Document) newLoader(options importers.Options) *importers.Loader {
	loader, post := importers.NewLoader(options), d.Poster()
	loader.Stdin = d.config.Stdin
	loader.OnProgress = func(p importers.Progress) { post(func() { d.progressed(p) }) }
	return loader
}

// Poster returns a function that any goroutine may call to run something on the UI
// goroutine. It drops what comes after the next Close.
func (d *Document) Poster() func(func()) {
	ctx := d.ctx
	return func(run func()) {
		d.config.Post(func() {
			if ctx.Err() == nil {
				run()
			}
		})
	}
}

// Context is done once the document is closed.
func (d *Document) Context() context.Context { return d.ctx }

// Collection returns all that was read so far, or nil.
func (d *Document) Collection() *model.Collection { return d.collection }

// Screen returns what is to be shown, which is nil until something was read.
func (d *Document) Screen() *query.Screen { return d.screen }

// Settled reports whether the screen of a finished load was drawn before the present one.
func (d *Document) Settled() bool { return d.settled }

// Saved returns the view with those of its sources that are on disk.
func (d *Document) Saved() view.Saved {
	saved := view.Saved{State: d.state}
	if d.collection == nil {
		return saved
	}
	for _, source := range d.collection.Sources {
		if source.Location != "" && !slices.Contains(saved.Sources, source.Location) {
			saved.Sources = append(saved.Sources, source.Location)
		}
	}
	return saved
}

// remember puts the view on the shelf, for the next time that the same files are opened.
func (d *Document) remember() error {
	if d.screen == nil {
		return nil
	}
	return d.config.Shelf.Remember(d.Saved())
}

func (d *Document) rememberOrSay() {
	if err := d.remember(); err != nil {
		d.Say("The view was not remembered: "+err.Error(), query.More)
	}
}

// Close remembers the view, cancels all work and empties the document.
func (d *Document) Close() {
	d.rememberOrSay()
	d.cancel()
	d.reset()
	d.config.OnScreen()
}

// Shutdown is Close for a program that is about to end. It reports no event, and returns
// once the tasks that write files have stopped, so that none is left half written. The
// error says why the view was not remembered.
func (d *Document) Shutdown() error {
	d.cancel()
	err := d.remember()
	d.writers.Wait()
	return err
}
