package ui

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"

	"flamebook/assets"
	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// load adds something to the collection. Loads take turns.
type load struct {
	read func(context.Context, *importers.Loader) *model.Collection
	task *task
}

func (w *window) drop(items []fyne.URI) {
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = item.Path()
	}
	w.open(paths...)
}

// open adds to what is open. The first thing to be opened brings back its last view.
func (w *window) open(paths ...string) {
	if len(paths) == 0 {
		return
	}
	opening := view.Expand(paths)
	if w.isEmpty() && !opening.HasState && w.launch.Adjust == nil {
		state, notes, found := w.shelf.Recall(onDisk(opening.Paths))
		opening.State, opening.HasState, opening.Notes = state, found, append(opening.Notes, notes...)
	}
	if w.remember(); opening.HasState {
		w.history.Leave(w.state, "")
		w.state = opening.State
	}
	if len(opening.Notes) > 0 {
		w.tell("Saved view", opening.Notes...)
	}
	w.changeSettings(func(s *view.Settings) { *s = s.Opened(onDisk(paths)) })
	w.enqueue(func(ctx context.Context, l *importers.Loader) *model.Collection { return l.Open(ctx, opening.Paths...) })
}

func (w *window) openDemo() {
	w.enqueue(func(ctx context.Context, l *importers.Loader) *model.Collection {
		return l.OpenBytes(ctx, assets.DemoName, assets.Demo)
	})
}

func (w *window) isEmpty() bool { return w.screen == nil && len(w.loads) == 0 && w.asked == nil }

// onDisk returns the absolute paths of those that are neither standard input nor URLs.
func onDisk(paths []string) (absolute []string) {
	for _, path := range paths {
		if full, err := filepath.Abs(path); err == nil && importers.IsLocal(path) {
			absolute = append(absolute, full)
		}
	}
	return absolute
}

func (w *window) enqueue(read func(context.Context, *importers.Loader) *model.Collection) {
	if w.loads = append(w.loads, load{read: read}); len(w.loads) == 1 {
		w.startLoad()
	}
}

func (w *window) startLoad() {
	next, loader := w.loads[0], w.loader
	w.loads[0].task = w.start("Opening", func(ctx context.Context) func() {
		c := next.read(ctx, loader)
		return func() { w.loaded(c, ctx.Err() != nil) }
	})
}

func (w *window) progress(p importers.Progress) {
	if len(w.loads) == 0 {
		return
	}
	w.loads[0].task.title = fmt.Sprintf("Opening: %.0f %%, %s", 100*p.Fraction, query.Counted(len(p.Collection.Entries), "entry", "entries"))
	w.status.render()
	// Replacing a question that is still open would leave every one unanswered.
	if w.asked == nil && (w.collection == nil || len(p.Collection.Entries) > len(w.collection.Entries)) {
		w.collection = p.Collection
		w.ask(query.Stay)
	}
}

func (w *window) loaded(c *model.Collection, cancelled bool) {
	if w.collection, w.loads = c, w.loads[1:]; cancelled {
		w.loads = nil
	}
	if len(w.loads) > 0 {
		w.startLoad()
	}
	w.askAgain()
	switch {
	case len(c.Entries) == 0 && w.watching != nil:
		w.status.say("No profile could be read yet.", query.More)
	case len(c.Entries) == 0 && len(w.loads) == 0:
		if len(w.tasks) == 0 { // a recording must go on
			w.closeDocument()
		}
		if !cancelled {
			w.showProblems("No profile could be read", c)
		}
	case w.launch.Strict && len(problemsOf(c)) > 0:
		w.showProblems("Not everything could be read", c)
	}
}

func (w *window) saved() view.Saved {
	saved := view.Saved{State: w.state}
	for _, source := range w.collection.Sources {
		if source.Location != "" && !slices.Contains(saved.Sources, source.Location) {
			saved.Sources = append(saved.Sources, source.Location)
		}
	}
	return saved
}

func (w *window) remember() {
	if w.screen == nil {
		return
	}
	if err := w.shelf.Remember(w.saved()); err != nil {
		w.status.say("The view was not remembered: "+err.Error(), query.More)
	}
}

func (w *window) closeDocument() {
	w.remember()
	w.cancel()
	w.document, w.tasks = w.newDocument(), nil
	w.grid.clear()
	w.flame.clear()
	w.showWelcome()
	w.refreshMenus()
}

func (w *window) saveView() {
	saved := w.saved()
	if len(saved.Sources) == 0 {
		w.tell("The view cannot be saved", "A saved view refers to files on disk, and what is open has none.")
		return
	}
	w.pickOutput(filepath.Base(saved.Sources[0])+view.Extension, func(string) string { return view.Extension }, func(path string) {
		if err := saved.Save(path); err != nil {
			w.tell("The view was not saved", err.Error())
		} else if left := len(w.collection.Sources) - len(saved.Sources); left > 0 {
			w.tell("The view was saved", fmt.Sprintf("It leaves out %s on disk.", query.Counted(left, "source that is not", "sources that are not")))
		} else {
			w.status.say("Saved "+path, query.Plain)
		}
	})
}
