package widgets

import (
	"math"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Tip is a tooltip. It floats in a layer over the whole window, and takes no input.
type Tip struct {
	picture
	// Layer goes on top of the window's content.
	Layer *fyne.Container

	lines []query.Cell
	away  bool
}

const (
	tipLine   = 18
	widestTip = 640
)

// NewTip returns a hidden tooltip.
func NewTip() *Tip {
	t := &Tip{}
	t.init(t, fyne.Size{}, func(all paint.Rect) {
		t.Fill(all, paint.Mix(t.palette.Background, t.palette.Panel, 0.7))
		paint.Outline(t, all, 1, paint.Mix(t.palette.Line, t.palette.Faint, 0.5))
		for i, line := range t.lines {
			t.Text(paint.Rect{X: margin + 1, Y: 4 + float64(i)*tipLine, Width: all.Width, Height: tipLine}, line.Text, inkOf(line.Tone, t.palette))
		}
	})
	t.Hide()
	t.Layer = container.NewWithoutLayout(t)
	return t
}

// Say shows lines of text beside a point of the window, inside its edges.
func (t *Tip) Say(at fyne.Position, lines ...query.Cell) {
	if t.away {
		return
	}
	lines = t.wrap(lines)
	if !slices.Equal(lines, t.lines) {
		var width float64
		for _, line := range lines {
			width = max(width, t.Width(line.Text, line.Tone == query.Strong))
		}
		t.lines = lines
		t.Resize(fyne.NewSize(float32(math.Ceil(width))+2*margin+3, float32(len(lines))*tipLine+8))
		t.redraw()
	}
	at = at.Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(t.Layer))
	room, size := t.Layer.Size(), t.Size()
	x, y := max(0, min(at.X+12, room.Width-size.Width-2)), at.Y+18
	if y+size.Height > room.Height {
		y = at.Y - size.Height - 8
	}
	t.Move(fyne.NewPos(float32(int(x)&^3), float32(int(y)&^3))) // whole pixels at the usual scales
	t.Show()
}

// SetPointerInside hides the tooltip for as long as the pointer is outside the window.
func (t *Tip) SetPointerInside(inside bool) {
	t.away = !inside
	if t.away {
		t.Hide()
	}
}

func (t *Tip) wrap(lines []query.Cell) (wrapped []query.Cell) {
	const mostParts = 5
	for _, line := range lines {
		bold := line.Tone == query.Strong
		for part, rest := 1, line.Text; rest != ""; part++ {
			end := max(1, t.Fitting(rest, widestTip, bold))
			if space := strings.LastIndexByte(rest[:end], ' '); end < len(rest) && space > end/2 {
				end = space + 1
			}
			line.Text = rest[:end]
			if part == mostParts {
				line.Text, end = t.Fit(rest, widestTip, bold), len(rest)
			}
			wrapped, rest = append(wrapped, line), rest[end:]
		}
	}
	return wrapped
}
