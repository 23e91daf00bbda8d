package paint

import (
	"image/color"
	"math"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
)

// Painter draws scenes. One goroutine at a time may use it.
type Painter struct {
	// Surface measures text, and is the usual pen.
	Surface

	// styles is a cache, valid for this palette and collection. Each function has one place in it.
	styles     []functionStyle
	palette    *Palette
	collection *model.Collection

	// claimed has the function in view that each shortest label is of, or 0 if it is of several.
	claimed map[string]model.FunctionID
	crumbs  []crumb
}

type functionStyle struct {
	function              model.FunctionID
	fill, sketched, faded color.RGBA
	idle                  bool
	labels                // empty until a box is wide enough for a label
}

const (
	cachedStyles = 8192
	// fading is how far what is not looked for goes toward the background.
	fading  = 0.68
	padding = 4
	// minLabelWidth leaves room for about three letters.
	minLabelWidth = 26
)

// Draw draws a scene with its upper left corner at the origin.
func (p *Painter) Draw(pen Pen, s *Scene, palette *Palette) {
	p.use(palette, s.collection)
	pen.Fill(Rect{0, 0, s.Width, s.Height}, palette.Background)
	for i := range s.Boxes {
		if area, visible := s.Area(&s.Boxes[i]); visible && area.Width >= minLabelWidth && s.Boxes[i].Function != 0 {
			p.claimLabel(s.Boxes[i].Function)
		}
	}
	for i := 1; i < len(s.Boxes); i++ {
		if area, visible := s.Area(&s.Boxes[i]); visible {
			p.drawBox(pen, s, &s.Boxes[i], area)
		}
	}
	if area, visible := s.Area(&s.Boxes[0]); visible {
		p.drawRoot(pen, s, area)
	}
}

func (p *Painter) use(palette *Palette, c *model.Collection) {
	p.claimed, p.crumbs = map[string]model.FunctionID{}, nil
	if p.palette != palette || p.collection != c {
		p.styles, p.palette, p.collection = make([]functionStyle, cachedStyles), palette, c
	}
}

// Area returns what is coloured of a box, and whether it is in view.
func (s *Scene) Area(box *Box) (Rect, bool) {
	y, visible := s.y(box)
	return Rect{box.X, y, max(box.Width-1, 1), RowHeight - 1}, visible
}

// styleOf returns a style that is valid until the next call.
func (p *Painter) styleOf(function model.FunctionID, labelled bool) *functionStyle {
	style := &p.styles[function%cachedStyles]
	if style.function != function {
		described := p.collection.Function(function)
		fill, back := p.palette.Frame(described), p.palette.Background
		*style = functionStyle{function: function, fill: fill, sketched: Mix(fill, back, 0.2), faded: Mix(fill, back, fading), idle: described.IsIdle()}
	}
	if labelled && style.usual == nil {
		style.labels = labelsOf(p.collection.Function(function))
	}
	return style
}

func (p *Painter) claimLabel(function model.FunctionID) {
	forms := p.styleOf(function, true).usual
	shortest := forms[len(forms)-1]
	if other, taken := p.claimed[shortest]; taken && other != function {
		function = 0
	}
	p.claimed[shortest] = function
}

func (p *Painter) label(style *functionStyle, width float64) string {
	if p.claimed[style.usual[len(style.usual)-1]] == 0 {
		return p.fitForms(style.distinct, width, false)
	}
	return p.fitForms(style.usual, width, false)
}

func (p *Painter) drawBox(pen Pen, s *Scene, box *Box, area Rect) {
	palette := p.palette
	if box.Function == 0 {
		pen.Fill(area, Mix(palette.plain, palette.Background, 0.4))
		return
	}
	style := p.styleOf(box.Function, area.Width >= minLabelWidth)
	fill, ink := style.fill, Ink{Color: palette.Text}
	if s.Diff != nil {
		fill = s.changeColor(box, palette)
	} else if style.idle {
		ink.Color = palette.Faint
	}
	matches := s.Found != nil && s.Found[box.Function]
	if !matches && (box.ancestor || s.Found != nil) {
		fill, ink.Color = Mix(fill, palette.Background, fading), palette.Faint
	}
	pen.Fill(area, fill)
	if negative := box.Total < 0 || box.Self < 0; negative && s.Diff == nil {
		pen.Fill(Rect{area.X, area.Y + area.Height - 3, area.Width, 3}, palette.Accent)
	}
	if area.Width >= minLabelWidth {
		room := Rect{area.X + padding, area.Y, area.Width - 2*padding + 1, area.Height}
		if box.Total < 0 {
			pen.Text(room, "–", Ink{Color: palette.Accent, Bold: true})
			room.X, room.Width = room.X+2*padding, room.Width-2*padding
		}
		pen.Text(room, p.label(style, room.Width), ink)
	}
	switch {
	case box == s.Selected:
		Outline(pen, area, 2, palette.Text)
	case box.Function == s.Chosen:
		Outline(pen, area, 1, palette.Text)
	case matches:
		Outline(pen, area, 1, palette.Accent)
	}
}

// relativeChange runs from -1, for gone, to 1, for new.
func relativeChange(base, shown float64) float64 {
	return flame.Share(shown-base, max(math.Abs(base), math.Abs(shown)))
}

func (s *Scene) changeColor(box *Box, palette *Palette) color.RGBA {
	if s.Diff.Tested && !s.goesWithVerdict(box) {
		return palette.noise
	}
	return palette.Change(relativeChange(s.scale.Sides(box.Figures, s.state.Shares)))
}

// goesWithVerdict reports whether a box moved the way that its function really did. The test is
// of the function, so it says nothing for a box that went the other way.
func (s *Scene) goesWithVerdict(box *Box) bool {
	base, shown := s.scale.Sides(box.Figures, s.state.Shares)
	verdict := s.Diff.Verdict(box.Function)
	return verdict == compare.Up && shown > base || verdict == compare.Down && shown < base
}

func (p *Painter) drawRoot(pen Pen, s *Scene, area Rect) {
	pen.Fill(Rect{0, area.Y, s.Width - 1, area.Height}, p.palette.Panel)
	room := Rect{padding, area.Y, s.Width - 2*padding, area.Height}
	if s.Diff != nil {
		room.Width -= p.drawLegend(pen, room, s.Diff.Tested)
	} else {
		pen.Fill(area, p.palette.plain)
	}
	room.Width -= p.drawCrumbs(pen, s, room)
	pen.Text(room, p.Fit(s.Title, room.Width, true), Ink{Color: p.palette.Text, Bold: true})
}

// drawLegend fills the end of an area from the right, and returns how much it took.
func (p *Painter) drawLegend(pen Pen, area Rect, tested bool) float64 {
	const swatch, steps = 9, 5
	x := area.X + area.Width
	word := func(text string) {
		width := p.Width(text, false)
		x -= width + padding
		pen.Text(Rect{x, area.Y, width, area.Height}, text, Ink{Color: p.palette.Faint})
		x -= padding
	}
	patch := func(c color.RGBA, width float64) {
		x -= width
		pen.Fill(Rect{x, area.Y + 4, width, area.Height - 8}, c)
	}
	if tested {
		word("noise")
		patch(p.palette.noise, 2*swatch)
		x -= 3 * padding
	}
	word("more")
	for step := steps; step >= -steps; step-- {
		patch(p.palette.Change(float64(step)/steps), swatch)
	}
	word("less")
	return area.X + area.Width - x + padding
}
