package document

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/store"
	"flamebook/model/view"
)

// A load adds something to the collection. Loads take turns, since they share the loader.
type load struct {
	read readFunc
	// paths are those that it opens, if any.
	paths []string
	// options, if set, make it a reload: it reads with a new loader, which then takes over.
	options *importers.Options
	// live is set for the few rows that a recording or a watch adds while the user looks on.
	live bool
	// task is nil until its turn comes.
	task *Task
	// reported and previewed are when its progress was last shown, and when with the rows so far.
	reported, previewed time.Time
}

type readFunc func(context.Context, *importers.Loader) *model.Collection

// Loading reports whether more entries may still arrive from a load.
func (d *Document) Loading() bool { return len(d.loads) > 0 }

// opening is Loading, but for live rows. The view and the findings do not wait for those.
func (d *Document) opening() bool {
	return slices.ContainsFunc(d.loads, func(l load) bool { return !l.live })
}

// Open adds files, folders, archives, URLs and saved views to what is open. The first thing
// to be opened brings back its last view.
func (d *Document) Open(paths ...string) {
	isEmpty := d.screen == nil && !d.Loading() && !d.Pending()
	isProfile := func(path string) bool { return !importers.IsSymbolFile(path) }
	if !isEmpty && len(paths) > 0 && !slices.ContainsFunc(paths, isProfile) {
		d.Reload(d.Options().WithSymbols(paths...))
		return
	}
	d.open(paths, isEmpty)
}

// OpenAdjusted is Open with a change to the first view, which stands in for the remembered one.
func (d *Document) OpenAdjusted(adjust func(view.State) view.State, paths ...string) {
	d.open(paths, false)
	d.state = adjust(d.state)
	if d.unchosen != nil {
		*d.unchosen = d.state
	}
}

func (d *Document) open(paths []string, recall bool) {
	if len(paths) == 0 {
		return
	}
	opening := view.Expand(paths)
	if recall && !opening.HasState {
		state, notes, found := d.config.Shelf.Recall(OnDisk(opening.Paths))
		opening.State, opening.HasState = state, found
		opening.Notes = append(opening.Notes, notes...)
	}
	d.message = query.Cell{}
	d.rememberOrSay()
	if opening.HasState {
		d.history.Leave(d.state, "")
		d.state, d.unchosen, d.findingsOffered = opening.State, nil, true
	}
	if len(opening.Notes) > 0 {
		d.config.OnNotice("Saved view", opening.Notes...)
	}
	d.unrepeatable = d.unrepeatable || len(OnDisk(opening.Paths)) < len(opening.Paths)
	d.enqueueRepeatable(func(ctx context.Context, l *importers.Loader) *model.Collection { return l.Open(ctx, opening.Paths...) })
	d.loads[len(d.loads)-1].paths = opening.Paths
}

// Paths returns those that are open or on their way.
func (d *Document) Paths() []string {
	paths := d.Saved().Sources
	for _, l := range d.loads {
		paths = append(paths, l.paths...)
	}
	return paths
}

// OnDisk returns the absolute paths of those that are neither standard input nor URLs.
func OnDisk(paths []string) (absolute []string) {
	for _, path := range paths {
		if full, err := filepath.Abs(path); err == nil && importers.IsLocal(path) {
			absolute = append(absolute, full)
		}
	}
	return absolute
}

// OpenBytes adds a file that is in memory.
func (d *Document) OpenBytes(name string, data []byte) {
	d.message = query.Cell{}
	d.enqueueRepeatable(func(ctx context.Context, l *importers.Loader) *model.Collection { return l.OpenBytes(ctx, name, data) })
}

// OpenReport adds a report that was just recorded. The folder is its store, or empty.
func (d *Document) OpenReport(folder string, report *store.Report) {
	d.unrepeatable = true // keeping the reports would double what a long recording takes
	d.enqueueLoad(load{live: d.screen != nil, read: func(ctx context.Context, l *importers.Loader) *model.Collection {
		return l.OpenReport(ctx, folder, report)
	}})
}

func (d *Document) enqueueRepeatable(read readFunc) {
	d.replays = append(d.replays, read)
	d.enqueue(read)
}

func (d *Document) enqueue(read readFunc) { d.enqueueLoad(load{read: read}) }

func (d *Document) enqueueLoad(l load) {
	d.loads = append(d.loads, l)
	if len(d.loads) == 1 {
		d.startLoad()
	}
}

func (d *Document) startLoad() {
	if d.loads[0].options != nil {
		d.startReload()
		return
	}
	read, loader := d.loads[0].read, d.loader
	d.loads[0].task = &Task{Title: "Opening", Run: func(ctx context.Context) func() {
		c := read(ctx, loader)
		return func() { d.loaded(c, ctx.Err() != nil) }
	}}
	d.Start(d.loads[0].task)
}

// Drawing the window takes the cores from the loader, the more so without a graphics card. So
// progress is shown only now and then, and the rows so far more seldom still.
const (
	reportInterval  = time.Second
	previewInterval = 4 * time.Second
)

// progressed shows the entries that the running load has read so far.
func (d *Document) progressed(p importers.Progress) {
	if !d.Loading() {
		return
	}
	l, entries := &d.loads[0], len(p.Collection.Entries)
	hasNewRows := entries > 0 && (d.collection == nil || entries > len(d.collection.Entries))
	// A reload leaves the old rows in view. And if each report of progress replaced the pending
	// request, none might ever be answered.
	if hasNewRows && l.options == nil && !d.Pending() && time.Since(l.previewed) >= previewInterval {
		d.collection, l.previewed = p.Collection, time.Now()
		d.ask(query.Stay)
	}
	if time.Since(l.reported) < reportInterval {
		return
	}
	title := fmt.Sprintf("Opening: %.0f %%, %s", 100*p.Fraction, query.Counted(entries, "entry", "entries"))
	if p.Downloading != "" {
		title = "Downloading " + p.Downloading
	}
	l.reported = time.Now()
	d.Retitle(l.task, title)
}

// loaded ends the running load. Cancelling it drops those that were waiting, too.
func (d *Document) loaded(c *model.Collection, cancelled bool) {
	live := d.loads[0].live
	d.collection, d.loads = c, d.loads[1:]
	if cancelled {
		d.loads = nil
	}
	if d.Loading() {
		d.startLoad()
	}
	if !live || !d.Pending() { // live rows wait for the answer, which might otherwise never come
		d.AskAgain()
	}
	switch isEmpty := len(c.Entries) == 0; {
	case isEmpty && d.Watching():
		d.Say("No profile could be read yet.", query.More)
	case isEmpty && !d.Loading():
		if !d.Busy() { // a recording must go on
			d.Close()
		}
		if !cancelled {
			d.config.OnProblems("No profile could be read", c)
		}
	case d.config.Strict && (c.Cancelled || len(c.Skipped)+len(c.Warnings) > 0):
		d.config.OnProblems("Not everything could be read", c)
	}
}
