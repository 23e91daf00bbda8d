package document

import (
	"context"
	"slices"

	"flamebook/model/query"
)

// A Task is work in the background that the user can cancel.
type Task struct {
	// Title is shown while it runs. Change it with Document.Retitle.
	Title string
	// Writes is set if it writes files that the user asked for.
	Writes bool
	// Run does the work on a goroutine of its own. The function that it returns is then
	// called on the UI goroutine, unless the document has been closed.
	Run func(context.Context) (finish func())

	cancel context.CancelFunc
}

// Start starts a task.
func (d *Document) Start(t *Task) {
	ctx, cancel := context.WithCancel(d.ctx)
	t.cancel = cancel
	d.tasks = append(d.tasks, t)
	d.config.OnStatus()

	post := d.Poster()
	work := func() {
		finish := t.Run(ctx)
		post(func() {
			d.tasks = slices.DeleteFunc(d.tasks, func(other *Task) bool { return other == t })
			finish()
			cancel()
			d.config.OnStatus()
		})
	}
	if t.Writes {
		d.writers.Go(work)
	} else {
		go work()
	}
}

// Retitle changes what is shown for a running task.
func (d *Document) Retitle(t *Task, title string) {
	t.Title = title
	d.config.OnStatus()
}

// Busy reports whether any task is running.
func (d *Document) Busy() bool { return len(d.tasks) > 0 }

// Writer returns a running task that writes files, or nil.
func (d *Document) Writer() *Task {
	for _, t := range d.tasks {
		if t.Writes {
			return t
		}
	}
	return nil
}

// Status is what a document has to say beside its screen.
type Status struct {
	// Message is the last thing said since the view changed.
	Message query.Cell
	// Progress names the work that Cancel would stop. It is empty if there is none.
	Progress string
}

// Status returns the present status.
func (d *Document) Status() Status {
	progress, _ := d.foremost()
	return Status{Message: d.message, Progress: progress}
}

// Say sets the status's message, until the view next changes.
func (d *Document) Say(message string, tone query.Tone) {
	d.message = query.Cell{Text: message, Tone: tone}
	d.config.OnStatus()
}

// Cancel stops the work that the status names.
func (d *Document) Cancel() {
	_, cancel := d.foremost()
	cancel()
}

// foremost picks the work that the status names: a slow request, or else the latest task.
// A watch comes last, since it never ends by itself.
func (d *Document) foremost() (title string, cancel func()) {
	if d.waitingLong() && !d.Loading() {
		return "Working…", d.abandonRequest
	}
	for _, t := range slices.Backward(d.tasks) {
		if t != d.watch {
			return t.Title, t.cancel
		}
	}
	if d.watch != nil {
		return d.watch.Title, d.watch.cancel
	}
	return "", func() {}
}
