package widgets

import (
	"image/color"
	"math"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// History shows one line for each series over time.
type History struct {
	picture
	OnStep func(key string)
	// OnStretch gets the stretch that was dragged over, and OnBaseline does if Shift was held.
	OnStretch, OnBaseline func(view.Stretch)

	history *query.History
	spans   query.HistorySpans
	current *query.HistoryPoint // nil unless stepping
	tip     *Tip

	// pressedAt and draggedTo are places on the axis.
	pressedAt, draggedTo float64
	dragging, shifted    bool
}

const (
	// mostNamed is how many hosts get a colour of their own.
	mostNamed = 8
	// mostLines are drawn, the highest first.
	mostLines = 200
)

// NewHistory returns an empty history.
func NewHistory(tip *Tip) *History {
	h := &History{tip: tip}
	h.init(h, fyne.NewSize(2*captionWidth, 92), h.paint)
	return h
}

// Set shows a history.
func (h *History) Set(history *query.History, spans query.HistorySpans, current *query.HistoryPoint) {
	if history != h.history || spans != h.spans || current != h.current {
		h.history, h.spans, h.current = history, spans, current
		h.dragging = h.dragging && history != nil
		h.redraw()
	}
}

func (h *History) plot() paint.Rect {
	return paint.Rect{X: valueAxis, Y: textLine + 3, Width: max(1, h.width()-valueAxis-3*margin), Height: h.height() - 2*textLine - 6}
}

func (h *History) spotOf(point query.HistoryPoint) spot {
	plot := h.plot()
	height := flame.Share(point.Value-h.history.Lowest, h.history.Highest-h.history.Lowest)
	return spot{plot.X + point.Place*plot.Width, plot.Y + (1-height)*plot.Height}
}

func (h *History) colorOf(name int) color.RGBA {
	if len(h.history.Names) > mostNamed {
		return paint.Mix(h.palette.Accent, h.palette.Background, 0.6)
	}
	return h.palette.Series(name)
}

func (h *History) paint(all paint.Rect) {
	h.Fill(all, h.palette.Background)
	if h.history == nil {
		return
	}
	history, plot := h.history, h.plot()
	h.paintSpans(plot)
	h.paintValueAxis(plot, model.HumanFloat(history.Highest, history.Unit), model.HumanFloat(history.Lowest, history.Unit))
	for _, tick := range history.Ticks(int(plot.Width / 80)) {
		x, width := plot.X+tick.Place*plot.Width, h.Width(tick.Text, false)
		h.Fill(paint.Rect{X: x, Y: plot.Y + plot.Height, Width: 1, Height: 4}, h.palette.Faint)
		h.Text(paint.Rect{X: min(x-width/2, all.Width-width-2), Y: all.Height - textLine, Width: width, Height: textLine}, tick.Text, paint.Ink{Color: h.palette.Faint})
	}
	for _, mark := range history.Marks {
		x := plot.X + mark.Place*plot.Width
		h.Fill(paint.Rect{X: x, Y: plot.Y, Width: 1, Height: plot.Height}, h.palette.More)
		for step := range 4 {
			h.Fill(paint.Rect{X: x - float64(3-step), Y: plot.Y + float64(step), Width: float64(7 - 2*step), Height: 1}, h.palette.More)
		}
	}
	h.paintLines(plot)
	h.paintLegend(paint.Rect{X: plot.X, Y: 1, Width: plot.Width, Height: textLine})
}

func (h *History) paintSpans(plot paint.Rect) {
	shade := func(span query.HistorySpan, c color.RGBA, label string) {
		const slack = 3
		if span.Exists {
			area := paint.Rect{X: plot.X + span.From*plot.Width - slack, Y: plot.Y, Width: (span.Until-span.From)*plot.Width + 2*slack, Height: plot.Height}
			h.Fill(area, paint.Mix(h.palette.Background, c, 0.15))
			h.Text(paint.Rect{X: area.X + margin, Y: area.Y, Width: area.Width, Height: textLine}, h.Fit(label, area.Width-margin, false), paint.Ink{Color: h.palette.Faint})
		}
	}
	spans := h.spans
	if dragged := (query.HistorySpan{From: min(h.pressedAt, h.draggedTo), Until: max(h.pressedAt, h.draggedTo), Exists: true}); h.dragging && h.shifted {
		spans.Baseline = dragged
	} else if h.dragging {
		spans.Stretch = dragged
	}
	shade(spans.Baseline, h.palette.Faint, "baseline")
	shade(spans.Stretch, h.palette.Accent, "")
}

func (h *History) paintLines(plot paint.Rect) {
	byColor := map[color.RGBA][][]spot{}
	var colors []color.RGBA
	var current []spot
	for i, line := range h.history.Lines {
		spots, isCurrent := make([]spot, len(line.Points)), false
		for j := range line.Points {
			spots[j], isCurrent = h.spotOf(line.Points[j]), isCurrent || &line.Points[j] == h.current
		}
		c := h.colorOf(line.Name)
		if isCurrent {
			current = spots
		}
		if byColor[c] == nil {
			colors = append(colors, c)
		}
		if i < mostLines {
			byColor[c] = append(byColor[c], spots)
		}
	}
	for _, c := range colors {
		h.stroke(plot, 1.5, c, byColor[c]...)
	}
	if h.current == nil {
		return
	}
	if len(h.history.Names) > mostNamed {
		h.stroke(plot, 1.5, h.palette.Accent, current)
	}
	at := h.spotOf(*h.current)
	h.Fill(paint.Rect{X: at.x, Y: plot.Y, Width: 1, Height: plot.Height}, h.palette.Faint)
	h.Fill(paint.Rect{X: at.x - 3, Y: at.y - 3, Width: 7, Height: 7}, h.palette.Text)
}

// paintLegend has the names at the right, and the subject in what they leave.
func (h *History) paintLegend(band paint.Rect) {
	const swatch = 12
	names, right, ink := h.history.Names, band.X+band.Width, paint.Ink{Color: h.palette.Faint}
	word := func(text string) {
		text = h.FitEnd(text, band.Width*0.7/float64(min(len(names), mostNamed))-swatch-2*margin, false)
		right -= h.Width(text, false)
		h.Text(paint.Rect{X: right, Y: band.Y, Width: band.Width, Height: band.Height}, text, ink)
	}
	if lines := len(h.history.Lines); len(names) > mostNamed {
		text := query.Counted(lines, "series", "series")
		if lines > mostLines {
			text = "the highest " + strconv.Itoa(mostLines) + " of " + text
		}
		h.Text(band, text, paint.Ink{Color: h.palette.Faint, Right: true})
		right, names = right-h.Width(text, false), nil
	}
	for i := len(names) - 1; i >= 0 && names[i] != ""; i-- {
		word(names[i])
		h.Fill(paint.Rect{X: right - swatch - 3, Y: band.Y + band.Height/2 - 1, Width: swatch, Height: 2.5}, h.colorOf(i))
		right -= swatch + 2*margin
	}
	band.Width = right - band.X - margin
	h.Text(band, h.Fit(h.history.Subject, band.Width, false), ink)
}

func (h *History) placeAt(at fyne.Position) float64 {
	plot := h.plot()
	return min(1, max(0, (float64(at.X)-plot.X)/plot.Width))
}

// nearest returns the point that is nearest to the pointer, and its line.
func (h *History) nearest(at fyne.Position) (found query.HistoryPoint, on query.HistoryLine) {
	x, y := point(at)
	least := math.Inf(1)
	for _, line := range h.history.Lines {
		for _, candidate := range line.Points {
			s := h.spotOf(candidate)
			if distance := math.Hypot(s.x-x, s.y-y); distance < least {
				found, on, least = candidate, line, distance
			}
		}
	}
	return found, on
}

// MouseIn implements desktop.Hoverable.
func (h *History) MouseIn(e *desktop.MouseEvent) { h.MouseMoved(e) }

// MouseOut implements desktop.Hoverable.
func (h *History) MouseOut() { h.tip.Hide() }

// MouseMoved implements desktop.Hoverable.
func (h *History) MouseMoved(e *desktop.MouseEvent) {
	if h.history == nil || h.dragging {
		return
	}
	found, line := h.nearest(e.Position)
	value := model.HumanFloat(found.Value, h.history.Unit)
	if name := h.history.Names[line.Name]; name != "" {
		value = name + ": " + value
	}
	lines := []query.Cell{{Text: found.Row.Label, Tone: query.Strong}, {Text: value}}
	for _, mark := range h.history.Marks {
		if math.Abs(mark.Place-h.placeAt(e.Position))*h.plot().Width <= 2*grip {
			lines = append(lines, query.Cell{Text: mark.Text, Tone: query.More})
		}
	}
	if h.history.Timed() {
		lines = append(lines, query.Cell{Text: "Drag to select a stretch; with Shift, as the baseline", Tone: query.Faint})
	}
	h.tip.Say(e.AbsolutePosition, lines...)
}

// MouseDown implements desktop.Mouseable.
func (h *History) MouseDown(e *desktop.MouseEvent) {
	h.pressedAt, h.shifted = h.placeAt(e.Position), e.Modifier&fyne.KeyModifierShift != 0
}

// MouseUp implements desktop.Mouseable.
func (h *History) MouseUp(*desktop.MouseEvent) {}

// Tapped steps to the nearest run.
func (h *History) Tapped(e *fyne.PointEvent) {
	if h.history != nil {
		found, _ := h.nearest(e.Position)
		h.OnStep(found.Row.Key)
	}
}

// Dragged selects a stretch of time. Runs without times are scrubbed through.
func (h *History) Dragged(e *fyne.DragEvent) {
	h.tip.Hide()
	if h.history == nil || !h.history.Timed() {
		h.Tapped(&e.PointEvent)
		return
	}
	h.dragging, h.draggedTo = true, h.placeAt(e.Position)
	h.redraw()
}

// DragEnd implements fyne.Draggable.
func (h *History) DragEnd() {
	if !h.dragging {
		return
	}
	h.dragging = false
	h.redraw()
	stretch := h.history.Stretch(min(h.pressedAt, h.draggedTo), max(h.pressedAt, h.draggedTo))
	if h.shifted {
		h.OnBaseline(stretch)
	} else {
		h.OnStretch(stretch)
	}
}
