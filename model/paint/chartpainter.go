package paint

// DrawChart draws a flame chart with its upper left corner at the origin.
func (p *Painter) DrawChart(pen Pen, c *Chart, palette *Palette) {
	p.use(palette, c.Collection)
	pen.Fill(c.Across(), palette.Background)
	p.fillCalls(pen, c)
	for i := range c.Boxes {
		if _, width := c.span(&c.Boxes[i]); width >= minLabelWidth {
			p.claimLabel(c.Boxes[i].Function)
		}
	}
	for i := range c.Boxes {
		p.labelCall(pen, c, &c.Boxes[i])
	}
	if c.Selected != nil {
		if area, visible := c.Area(c.Selected); visible {
			area.Width = max(area.Width, 2)
			Outline(pen, area, 2, palette.Text)
		}
	}
	for _, heading := range c.headings {
		p.drawHeading(pen, heading, c.rowArea(heading.row))
	}
	title, axis := Rect{0, 0, c.Width - 1, RowHeight - 1}, c.AxisArea()
	pen.Fill(title, palette.plain)
	title.X, title.Width = padding, title.Width-2*padding
	pen.Text(title, p.Fit(c.Title, title.Width, true), Ink{Color: palette.Text, Bold: true})
	pen.Fill(Rect{0, axis.Y, axis.Width, axis.Height - 1}, palette.Panel)
	axis.Height--
	p.labelAxis(pen, c.Axis, axis, palette)
	c.Axis.drawMarks(pen, c.Marks, axis, palette)
	c.Axis.drawWindowEdges(pen, Rect{0, axis.Y + RowHeight, c.Width, c.Height - axis.Y - RowHeight}, palette.Accent)
}

// fillCalls colours only the top pixels of each box on a surface, and then repeats those down
// their row. That costs little more for thousands of boxes than for ten.
func (p *Painter) fillCalls(pen Pen, c *Chart) {
	surface, isSurface := pen.(*Surface)
	draw := pen.Fill
	if isSurface {
		draw = surface.fillTop
	}
	for i := range c.Boxes {
		box := &c.Boxes[i]
		area, style := c.rowArea(int(box.row)), p.styleOf(box.Function, false)
		area.X, area.Width = c.span(box)
		fill := style.fill
		switch {
		case c.Found != nil && !c.Found[box.Function]:
			fill = style.faded
		case area.Width < minMarkedWidth && (c.Found != nil || box.Function == c.Chosen):
			fill = p.palette.Accent // there is no room for an outline
		case box.Sketch:
			fill = style.sketched
		}
		if window := &c.Lanes[box.lane].Window; c.Axis.Windowed && (box.From < window.From || box.Until > window.Until) {
			draw(area, style.faded)
			left := max(area.X, c.Axis.X(window.From, c.Across()))
			area.X, area.Width = left, min(area.X+area.Width, c.Axis.X(window.Until, c.Across()))-left
		}
		if area.Width > 0 {
			draw(area, fill)
		}
	}
	for row := c.top; isSurface && row <= c.top+c.rows(); row++ {
		surface.repeatTop(c.rowArea(row))
	}
}

const minMarkedWidth = 4

func (p *Painter) labelCall(pen Pen, c *Chart, box *CallBox) {
	matches := c.Found != nil && c.Found[box.Function]
	if _, width := c.span(box); width < minMarkedWidth || width < minLabelWidth && !matches && box.Function != c.Chosen {
		return
	}
	area, _ := c.Area(box)
	if area.Width >= minLabelWidth {
		window, ink := c.Lanes[box.lane].Window, Ink{Color: p.palette.Text}
		outside := c.Axis.Windowed && (box.Until < window.From || box.From > window.Until)
		style := p.styleOf(box.Function, true)
		if box.Sketch || outside || style.idle || c.Found != nil && !matches {
			ink.Color = Mix(p.palette.Faint, p.palette.Text, 0.25)
		}
		room := Rect{area.X + padding, area.Y, area.Width - 2*padding + 1, area.Height}
		pen.Text(room, p.label(style, room.Width), ink)
	}
	switch {
	case box.Function == c.Chosen:
		Outline(pen, area, 1, p.palette.Text)
	case matches:
		Outline(pen, area, 1, p.palette.Accent)
	}
}

func (p *Painter) drawHeading(pen Pen, heading chartHeading, area Rect) {
	pen.Fill(area, p.palette.Panel)
	text := p.FitEnd(heading.text, 0.7*area.Width, true)
	area.X, area.Width = padding, p.Width(text, true)+1
	pen.Text(area, text, Ink{Color: p.palette.Text, Bold: true})
	area.X, area.Width = area.X+area.Width+2*padding, p.Width(heading.note, false)+1
	pen.Text(area, heading.note, Ink{Color: p.palette.Faint})
}
