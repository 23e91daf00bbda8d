package widgets

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Strip shows one bar for each row of the working set.
type Strip struct {
	picture
	OnStep func(position int)

	strip *query.Strip
	// current is the marked position, or -1.
	current int
	bars    []query.Bar
	tip     *Tip
}

const (
	captionWidth = 150
	widestBar    = 76
)

// NewStrip returns an empty strip.
func NewStrip(tip *Tip) *Strip {
	s := &Strip{tip: tip}
	s.init(s, fyne.NewSize(2*captionWidth, 52), s.paint)
	return s
}

// Set shows a strip with one position marked, or with -1, none.
func (s *Strip) Set(strip *query.Strip, current int) {
	if strip != s.strip {
		s.bars = nil
	}
	if strip != s.strip || current != s.current {
		s.strip, s.current = strip, current
		s.redraw()
	}
}

// layout returns the bars, and the room that each has.
func (s *Strip) layout() (bars []query.Bar, pitch float64) {
	if s.strip == nil || len(s.strip.Rows) == 0 {
		return nil, 0
	}
	room := max(1, s.width()-valueAxis-captionWidth)
	if len(s.bars) != min(int(room), len(s.strip.Rows)) {
		s.bars = s.strip.Bars(int(room))
	}
	return s.bars, min(widestBar, room/float64(len(s.bars)))
}

func (s *Strip) paint(all paint.Rect) {
	const top, bottom = 5, textLine + 3
	p := s.palette
	s.Fill(all, p.Background)
	bars, pitch := s.layout()
	if len(bars) == 0 {
		return
	}
	tall, width := all.Height-top-bottom, pitch
	if pitch >= 3 {
		width -= min(3, float64(int(pitch/3)))
	}
	area := func(i int) paint.Rect {
		height := max(1, bars[i].Height*tall)
		return paint.Rect{X: valueAxis + float64(i)*pitch, Y: top + tall - height, Width: width, Height: height}
	}
	plot := paint.Rect{X: valueAxis, Y: top, Width: float64(len(bars)) * pitch, Height: tall}
	s.paintValueAxis(plot, s.strip.Top(), "0")
	hue := p.Accent
	comparing := slices.ContainsFunc(bars, func(bar query.Bar) bool { return bar.Baseline })
	if comparing {
		hue = p.Text // there, blue means less
	}
	for i, bar := range bars {
		fill := paint.Mix(hue, p.Background, 0.45)
		if bar.Lacking {
			fill = p.Line
		} else if bar.Baseline {
			fill = paint.Mix(p.Faint, p.Background, 0.65)
		}
		s.Fill(area(i), fill)
	}
	if s.current >= 0 && s.current < len(s.strip.Rows) {
		marked := area(s.strip.BarOf(s.current, len(bars)))
		s.Fill(marked, hue)
		reach := max(0, 7-width) / 2
		s.Fill(paint.Rect{X: marked.X - reach, Y: all.Height - bottom + 1, Width: width + 2*reach, Height: 3}, p.Text)
	}
	s.paintNames(paint.Rect{X: plot.X, Y: all.Height - textLine, Width: plot.Width + captionWidth, Height: textLine}, bars, pitch)
	caption := paint.Rect{X: plot.X + plot.Width + margin, Y: top, Height: tall}
	caption.Width = all.Width - caption.X - margin
	if comparing {
		caption.Y, caption.Height = tall-textLine+top+2, textLine
		s.Text(caption, "faint bars: baseline", paint.Ink{Color: p.Faint})
		caption.Y -= textLine - 2
	}
	s.Text(caption, s.FitName(s.strip.Subject, caption.Width, false), paint.Ink{Color: p.Faint})
}

// paintNames names as many bars as there is room for, each from its left edge.
func (s *Strip) paintNames(band paint.Rect, bars []query.Bar, pitch float64) {
	const longest, gap = 130, 8
	var widest float64
	for i := 0; i < len(bars); i += len(bars)/8 + 1 {
		widest = max(widest, s.Width(s.strip.Name(bars[i].Position), false))
	}
	every := int(math.Ceil((min(widest, longest) + gap) / pitch))
	for i := 0; i < len(bars); i += every {
		room := paint.Rect{X: band.X + float64(i)*pitch, Y: band.Y, Width: min(float64(every)*pitch-gap/2, longest), Height: band.Height}
		if every > 1 {
			s.Fill(paint.Rect{X: room.X, Y: band.Y - 2, Width: 1, Height: 4}, s.palette.Faint)
		}
		s.Text(room, s.FitEnd(s.strip.Name(bars[i].Position), room.Width, false), paint.Ink{Color: s.palette.Faint})
	}
}

// positionAt returns the row under a point, or -1.
func (s *Strip) positionAt(at fyne.Position) int {
	bars, pitch := s.layout()
	at.X -= valueAxis
	if at.X < 0 || float64(at.X) >= pitch*float64(len(bars)) {
		return -1
	}
	return bars[min(int(float64(at.X)/pitch), len(bars)-1)].Position
}

// MouseIn implements desktop.Hoverable.
func (s *Strip) MouseIn(e *desktop.MouseEvent) { s.MouseMoved(e) }

// MouseOut implements desktop.Hoverable.
func (s *Strip) MouseOut() { s.tip.Hide() }

// MouseMoved implements desktop.Hoverable.
func (s *Strip) MouseMoved(e *desktop.MouseEvent) {
	position := s.positionAt(e.Position)
	if position < 0 {
		s.tip.Hide()
		return
	}
	s.tip.Say(e.AbsolutePosition, query.Cell{Text: s.strip.Rows[position].Label, Tone: query.Strong}, query.Cell{Text: s.strip.Describe(position)})
}

// MouseDown implements desktop.Mouseable.
func (s *Strip) MouseDown(e *desktop.MouseEvent) { s.stepTo(e.Position) }

// MouseUp implements desktop.Mouseable.
func (s *Strip) MouseUp(*desktop.MouseEvent) {}

// Dragged scrubs through the rows.
func (s *Strip) Dragged(e *fyne.DragEvent) {
	s.tip.Hide()
	s.stepTo(e.Position)
}

// DragEnd implements fyne.Draggable.
func (s *Strip) DragEnd() {}

func (s *Strip) stepTo(at fyne.Position) {
	if position := s.positionAt(at); position >= 0 {
		s.OnStep(position)
	}
}
