package ui

import (
	"errors"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// filterField edits the grid's filter. While its text is invalid it says why, and the last
// valid filter stays in force.
type filterField struct {
	*widgets.Field
	link  link
	fault *widgets.Tip
	// offers lists what Tab would complete.
	offers *widgets.Tip
	// grid checks what is typed. It is nil while nothing is open.
	grid    *query.Grid
	inForce string
	// labels are those of samples, which become columns only by a split.
	labels []string
}

func newFilterField(l link) *filterField {
	f := &filterField{Field: widgets.NewField("Filter entries, such as  dir1=v2 cpu>2s  or  has(gcDrain)"), link: l, fault: widgets.NewTip(), offers: widgets.NewTip()}
	f.OnChanged = func(text string) {
		f.offer(text)
		f.applyAfterPause(text)
	}
	f.OnKey = func(key fyne.KeyName) {
		f.offer("")
		if label, text := f.sampleLabel(), f.Text; label != "" && key == fyne.KeyReturn {
			f.show(text)
			l.run(edit(func(s *view.State) { s.Split, s.Where = label, text }))
			return
		}
		f.apply()
		if key != fyne.KeyReturn || !f.fault.Visible() {
			l.unfocus()
		}
	}
	// What is in force must be what the field says, once the user has left it.
	f.OnFocusLost = func() {
		f.apply()
		f.show(f.inForce)
	}
	return f
}

// applyAfterPause waits, since half a column's name is a valid filter that empties the grid.
func (f *filterField) applyAfterPause(text string) {
	f.link.after(250*time.Millisecond, func() {
		// What can still be completed is no fault yet.
		if f.Text == text && (f.OnTab == nil || f.grid != nil && f.grid.Check(text) == nil) {
			f.apply()
		}
	})
}

func (f *filterField) apply() {
	text := f.Text
	if f.grid == nil || text == f.inForce {
		f.fault.Hide()
		return
	}
	if err := f.grid.Check(text); err != nil {
		message := widgets.Sentence(strings.TrimPrefix(err.Error(), "filter, "))
		if label := f.sampleLabel(); label != "" {
			message = label + " is a label of samples. Enter splits the rows by it, and then filters them."
		}
		f.fault.Say(f.below(), query.Cell{Text: message, Tone: query.More})
		return
	}
	f.fault.Hide()
	f.inForce = text
	f.link.run(editInGesture("filter", func(s *view.State) { s.Where = text }))
}

func (f *filterField) below() fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(f.Field).AddXY(-12, f.Size().Height-16)
}

// sampleLabel returns the label that stands where the text has a column that does not exist, or "".
func (f *filterField) sampleLabel() string {
	var fault *grid.SyntaxError
	if f.grid == nil || !errors.As(f.grid.Check(f.Text), &fault) {
		return ""
	}
	rest := string([]rune(f.Text)[fault.At:])
	name := strings.Trim(rest[:max(0, strings.IndexAny(rest, "=!~<>"))], "` ")
	if slices.Contains(f.labels, name) && f.grid.Column(name) == nil {
		return name
	}
	return ""
}

// offer lists the completions of a text, and lets Tab take them one after another.
func (f *filterField) offer(text string) {
	const mostShown = 8
	f.OnTab = nil
	f.offers.Hide()
	if f.grid == nil {
		return
	}
	kept, words := f.grid.Complete(text)
	if len(words) == 0 || len(words) == 1 && kept+words[0] == text {
		return
	}
	list := func(first int) {
		shown := words[first:min(len(words), first+mostShown)]
		line := "Tab:  " + clipped(strings.Join(shown, "   "), 100)
		if first+len(shown) < len(words) {
			line += "   …"
		}
		f.fault.Hide()
		f.offers.Say(f.below(), query.Cell{Text: line, Tone: query.Faint})
	}
	next := 0
	list(next)
	f.OnTab = func() {
		f.SetSilently(kept + words[next])
		f.applyAfterPause(f.Text)
		next = (next + 1) % len(words)
		list(next)
		if len(words) == 1 {
			f.offer("")
		}
	}
}

func (f *filterField) show(where string) {
	f.offer("")
	f.inForce = where
	f.SetSilently(where)
	f.fault.Hide()
}

// render leaves what is being typed alone, unless the filter was changed elsewhere.
func (f *filterField) render(screen *query.Screen, where string) {
	f.grid, f.labels = screen.Grid, screen.Labels
	if where != f.inForce {
		f.show(where)
	}
}

func (f *filterField) clear() {
	f.grid = nil
	f.show("")
}
