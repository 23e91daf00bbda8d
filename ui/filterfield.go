package ui

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"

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
	// grid checks what is typed. It is nil while nothing is open.
	grid    *query.Grid
	inForce string
}

func newFilterField(l link) *filterField {
	f := &filterField{Field: widgets.NewField("Filter entries, such as  dir1=v2 cpu>2s  or  has(gcDrain)"), link: l, fault: widgets.NewTip()}
	f.OnChanged = f.applyAfterPause
	f.OnKey = func(key fyne.KeyName) {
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
		if f.Text == text {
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
		below := fyne.CurrentApp().Driver().AbsolutePositionForObject(f.Field).AddXY(-12, f.Size().Height-16)
		f.fault.Say(below, query.Cell{Text: widgets.Sentence(strings.TrimPrefix(err.Error(), "filter, ")), Tone: query.More})
		return
	}
	f.fault.Hide()
	f.inForce = text
	f.link.run(editInGesture("filter", func(s *view.State) { s.Where = text }))
}

func (f *filterField) show(where string) {
	f.inForce = where
	f.SetSilently(where)
	f.fault.Hide()
}

// render leaves what is being typed alone, unless the filter was changed elsewhere.
func (f *filterField) render(g *query.Grid, where string) {
	f.grid = g
	if where != f.inForce {
		f.show(where)
	}
}

func (f *filterField) clear() {
	f.grid = nil
	f.show("")
}
