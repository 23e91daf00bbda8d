package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"

	"flamebook/model/paint"
	"flamebook/model/query"
)

const margin = 6

// Label is one line of text that changes often.
type Label struct {
	picture
	// Centred also keeps the room that the longest text so far took, so that its neighbours stay put.
	Centred bool

	cell  query.Cell
	aside string
}

// NewLabel returns a label that is at least so wide.
func NewLabel(width float32) *Label {
	l := &Label{}
	l.init(l, fyne.NewSize(width, 22), func(all paint.Rect) {
		l.Fill(all, l.palette.Panel)
		room := paint.Rect{X: margin, Width: all.Width - 2*margin, Height: all.Height}
		if aside := l.Fit(l.aside, room.Width*2/3, false); aside != "" {
			l.Text(room, aside, paint.Ink{Color: l.palette.Warning, Right: true})
			room.Width -= l.Width(aside, false) + 3*margin
		}
		text := l.Fit(l.cell.Text, room.Width, false)
		if l.Centred {
			room.X = (all.Width - l.Width(text, false)) / 2
		}
		l.Text(room, text, inkOf(l.cell.Tone, l.palette))
	})
	return l
}

// Set changes the text, and reports whether the label now needs more room.
func (l *Label) Set(text string, tone query.Tone) (grown bool) {
	if cell := (query.Cell{Text: text, Tone: tone}); cell != l.cell {
		l.cell = cell
		l.redraw()
	}
	if need := float32(int(l.Width(text, false))) + 2*margin + 2; l.Centred && need > l.minSize.Width {
		l.minSize.Width = need
		return true
	}
	return false
}

// SetAside puts a notice at the label's far end.
func (l *Label) SetAside(notice string) {
	if notice != l.aside {
		l.aside = notice
		l.redraw()
	}
}

func (l *Label) String() string { return l.cell.Text + l.aside }

func inkOf(tone query.Tone, p *paint.Palette) paint.Ink {
	colors := [...]color.RGBA{query.Plain: p.Text, query.Faint: p.Faint, query.Strong: p.Text, query.More: p.Warning, query.Less: p.Accent}
	return paint.Ink{Color: colors[tone], Bold: tone == query.Strong}
}
