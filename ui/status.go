package ui

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// task is work in the background that the user can cancel.
type task struct {
	title  string
	cancel context.CancelFunc
	// writes is set if stopping it would leave the user without a file that they asked for.
	writes bool
}

// start runs work on a goroutine of its own, and then what it returns on the UI goroutine.
func (w *window) start(title string, work func(context.Context) (finish func())) *task {
	d := w.document
	ctx, cancel := context.WithCancel(d.ctx)
	t := &task{title: title, cancel: cancel}
	w.tasks = append(w.tasks, t)
	w.status.render()
	go func() {
		finish := work(ctx)
		w.later(d, func() {
			w.tasks = slices.DeleteFunc(w.tasks, func(other *task) bool { return other == t })
			finish()
			cancel()
			w.status.render()
		})
	}()
	return t
}

// unlessWriting returns an action that asks first if it would stop a task that writes.
func (w *window) unlessWriting(do func()) func() {
	return func() {
		at := slices.IndexFunc(w.tasks, func(t *task) bool { return t.writes })
		if at < 0 {
			do()
			return
		}
		w.confirm("Stop what is running?", "Stop", prose("This has not finished: "+w.tasks[at].title), nil, func() error { do(); return nil })
	}
}

// statusBar has the selected frame or a message, then notices, progress and problems.
type statusBar struct {
	w       *window
	content *fyne.Container

	message         query.Cell
	text, progress  *widgets.Label
	cancel, skipped *widgets.Button
}

func newStatusBar(w *window) *statusBar {
	s := &statusBar{w: w, text: widgets.NewLabel(100), progress: widgets.NewLabel(230)}
	s.cancel = widgets.NewButton(w, "Cancel", theme.CancelIcon(), s.cancelLast)
	s.skipped = widgets.NewButton(w, "", theme.NewWarningThemedResource(theme.WarningIcon()), func() {
		w.showProblems("Not everything could be read", w.collection)
	})
	s.content = container.NewBorder(widget.NewSeparator(), nil, nil, container.NewHBox(s.progress, s.cancel, s.skipped), s.text)
	return s
}

func (s *statusBar) cancelLast() {
	if tasks := s.w.tasks; s.w.asked != nil && s.w.asked.slow && len(s.w.loads) == 0 {
		s.w.giveUp()
	} else if len(tasks) > 0 {
		tasks[len(tasks)-1].cancel()
	}
}

// say shows a message until the view next changes.
func (s *statusBar) say(message string, tone query.Tone) {
	if s.message = (query.Cell{Text: message, Tone: tone}); message != "" {
		s.render()
	}
}

const hint = "Arrow keys step through the entries. Press ? for all keys."

func (s *statusBar) render() {
	w, progress, problems := s.w, "", ""
	if len(w.tasks) > 0 {
		progress = w.tasks[len(w.tasks)-1].title
	}
	if w.asked != nil && w.asked.slow && len(w.loads) == 0 {
		progress = "Working…"
	}
	switch s.progress.Set(progress, query.Plain); {
	case s.message.Text != "", w.screen == nil:
		s.text.Set(s.message.Text, s.message.Tone)
	case w.screen.Status != "":
		s.text.Set(w.screen.Status, query.Plain)
	default:
		s.text.Set(hint, query.Faint)
	}
	if w.screen != nil {
		s.text.SetAside(strings.Join(w.screen.Notices, "  ·  "))
		problems = summaryOfProblems(w.collection)
	} else {
		s.text.SetAside("")
	}
	s.skipped.Set(problems, false)
	showIf(s.content, map[fyne.CanvasObject]bool{s.progress: progress != "", s.cancel: progress != "", s.skipped: problems != ""})
}

func summaryOfProblems(c *model.Collection) string {
	var parts []string
	if c.Cancelled {
		parts = append(parts, "Cancelled, so entries are missing")
	}
	if len(c.Skipped) > 0 {
		parts = append(parts, query.Counted(len(c.Skipped), "file", "files")+" skipped")
	}
	if len(c.Warnings) > 0 {
		parts = append(parts, query.Counted(len(c.Warnings), "warning", "warnings"))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + ": details"
}

// showIf shows and hides objects, and lays their container out again only if that changed anything.
func showIf(parent *fyne.Container, wanted map[fyne.CanvasObject]bool) {
	changed := false
	for object, visible := range wanted {
		if object.Visible() == visible {
			continue
		}
		if changed = true; visible {
			object.Show()
		} else {
			object.Hide()
		}
	}
	if changed {
		parent.Refresh()
	}
}
