package widgets

import (
	"image/color"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// sortMark is the room for the arrow beside a heading.
const sortMark = 12

// leastPlace is the room in which the end of a function's place still says something.
const leastPlace = 76

func (t *Table) paint(all paint.Rect) {
	c, p, body, edges := t.content, t.palette, t.body(), t.edges()
	t.Fill(all, p.Background)
	if len(c.Headings) == 0 {
		return
	}
	for row := t.top; row < min(c.Rows, t.top+t.Page()+1); row++ {
		t.paintRow(row, paint.Rect{Y: body.Y + float64(row-t.top)*tableRow, Width: all.Width, Height: tableRow}, edges)
	}
	if c.Style == nil {
		t.paintHeadings(paint.Rect{Width: all.Width, Height: tableRow}, edges)
		t.paintHeld(paint.Rect{Height: tableRow - 1}, edges, p.Panel, t.paintHeading)
		if c.Ticked != nil {
			t.paintTick(0, c.Ticked(HeadingRow))
		}
		t.paintAxis(paint.Rect{Width: all.Width, Height: tableRow})
	}
	if c.Total != nil {
		band := paint.Rect{Y: body.Y + body.Height, Width: all.Width, Height: all.Height}
		t.Fill(band, p.Panel)
		t.Fill(paint.Rect{Y: band.Y, Width: all.Width, Height: 1}, p.Line)
		band.Height = tableRow
		for column := range c.Headings {
			t.paintCell(t.cellArea(band, edges, column), column, c.Total(column), RowStyle{}, p.Panel)
		}
		band.Y, band.Height = band.Y+1, band.Height-1
		t.paintHeld(band, edges, p.Panel, func(area paint.Rect, column int) {
			area.Y, area.Height = area.Y-1, tableRow
			t.paintCell(area, column, c.Total(column), RowStyle{}, p.Panel)
		})
		t.paintTrack(query.TotalRow, band, p.Panel)
	}
	from, to := t.rowsInView()
	t.drawThumb(paint.Rect{X: all.Width - scrollbarWidth, Y: body.Y, Width: scrollbarWidth, Height: body.Height}, from, to)
	from, to = t.columnsInView() // this one lies under the totals' text
	t.drawThumb(paint.Rect{Y: all.Height - 6.5, Width: t.columnsWidth(), Height: 9}, from, to)
}

func (t *Table) cellArea(band paint.Rect, edges []float64, column int) paint.Rect {
	return paint.Rect{X: edges[column] - t.left, Y: band.Y, Width: edges[column+1] - edges[column], Height: band.Height}
}

func (t *Table) paintRow(row int, band paint.Rect, edges []float64) {
	c, p, style := t.content, t.palette, t.style(row)
	back := p.Background
	switch {
	case row == c.Current && c.Active:
		back = paint.Mix(back, p.Accent, 0.2)
	case row == t.mouse.row && (c.Style == nil || style.Link):
		back = paint.Mix(back, p.Line, 0.55)
	case row%2 == 1 && c.Style == nil && !c.Code:
		back = paint.Mix(back, p.Panel, 0.55)
	}
	t.Fill(band, back)
	if row == c.Current {
		defer t.Fill(paint.Rect{Y: band.Y, Width: 3, Height: band.Height}, p.Accent) // over a held column
	}
	if style.Spans {
		last := len(c.Headings) - 1
		cell := c.Cell(row, last)
		band.Width -= scrollbarWidth
		if cell.Tone == query.Strong && row > 0 {
			t.Fill(paint.Rect{X: margin, Y: band.Y, Width: band.Width - margin, Height: 1}, p.Line)
		}
		t.paintCell(band, last, cell, style, back)
		return
	}
	for column := range c.Headings {
		switch area, last := t.cellArea(band, edges, column), column == len(c.Headings)-1; {
		case area.X >= band.Width || area.X+area.Width <= 0:
		case last && c.Code:
			t.paintCode(area, c.Cell(row, column))
		case last && t.inTree(row):
			t.paintCell(t.paintBranch(area, row), column, c.Cell(row, column), style, back)
		default:
			t.paintCell(area, column, c.Cell(row, column), style, back)
		}
	}
	t.paintHeld(band, edges, back, func(area paint.Rect, column int) { t.paintCell(area, column, c.Cell(row, column), style, back) })
	if c.Ticked != nil {
		t.paintTick(band.Y, c.Ticked(row))
	}
	t.paintTrack(row, band, back)
}

func (t *Table) paintCell(area paint.Rect, column int, cell query.Cell, style RowStyle, back color.RGBA) {
	if cell.Bar > 0 {
		tint := t.palette.Accent
		if cell.Tone == query.More {
			tint = t.palette.More
		}
		t.Fill(paint.Rect{X: area.X + 3, Y: area.Y + 3, Width: (area.Width - 5) * min(1, cell.Bar), Height: area.Height - 6}, paint.Mix(back, tint, 0.22))
	}
	ink := inkOf(cell.Tone, t.palette)
	ink.Right = t.content.Headings[column].Numeric
	if style.Link && !ink.Right && cell.Tone == query.Plain {
		ink.Color = t.palette.Accent
	}
	area.X, area.Width = area.X+margin, area.Width-2*margin
	text := t.shortened(column, cell, style, area.Width)
	t.Text(area, text, ink)
	if room := area.Width - t.Width(text, ink.Bold) - 2*margin; cell.Place != "" && room >= min(leastPlace, t.Width(cell.Place, false)) {
		t.Text(area, t.FitEnd(cell.Place, room, false), paint.Ink{Color: t.palette.Faint, Right: true})
	}
}

func (t *Table) shortened(column int, cell query.Cell, style RowStyle, width float64) string {
	bold := cell.Tone == query.Strong
	switch {
	case t.isPanel && column == len(t.content.Headings)-1 && !style.Prose:
		return t.FitName(cell.Text, width, bold)
	case !t.isPanel && column == 0:
		return t.FitEnd(cell.Text, width, bold)
	}
	return t.Fit(cell.Text, width, bold)
}

func (t *Table) paintHeadings(band paint.Rect, edges []float64) {
	p := t.palette
	t.Fill(band, p.Panel)
	t.Fill(paint.Rect{Y: band.Height - 1, Width: band.Width, Height: 1}, p.Line)
	for column := range t.content.Headings {
		area := t.cellArea(band, edges, column)
		if t.OnResize != nil {
			t.Fill(paint.Rect{X: area.X + area.Width - 1, Y: 4, Width: 1, Height: area.Height - 9}, p.Line)
		}
		t.paintHeading(area, column)
	}
}

func (t *Table) paintHeading(area paint.Rect, column int) {
	p, heading := t.palette, t.content.Headings[column]
	area.Height = tableRow
	ink := paint.Ink{Color: p.Faint, Bold: true, Right: heading.Numeric}
	if heading.Strong {
		ink.Color = p.Accent
	}
	area.X, area.Width = area.X+margin, area.Width-2*margin
	text := t.Fit(heading.Name, area.Width-sortMark, true)
	t.Text(area, text, ink)
	x := area.X + t.Width(text, true) + 4
	if heading.Numeric {
		x = area.X + area.Width - t.Width(text, true) - sortMark + 1
	}
	t.paintArrow(float64(int(x)), heading.Order, ink.Color)
}

func (t *Table) paintArrow(x float64, order int, c color.RGBA) {
	for step := 0.0; step < 4 && order != 0; step += 0.5 {
		t.Fill(paint.Rect{X: x + step, Y: tableRow/2 + float64(order)*(1.5-step), Width: 8 - 2*step, Height: 0.5}, c)
	}
}

func (t *Table) paintTick(y float64, ticked bool) {
	const side = 12
	p, box := t.palette, paint.Rect{X: 9, Y: y + 4, Width: side, Height: side}
	if !ticked {
		paint.Outline(t, box, 1, p.Faint)
		return
	}
	t.Fill(box, paint.Mix(p.Accent, p.Background, 0.25))
	for along := 0.0; along <= 7; along += 0.5 {
		t.Fill(paint.Rect{X: box.X + 2 + along, Y: box.Y + 7.5 - max(2.5-along, along-2.5), Width: 1, Height: 2}, p.Background)
	}
}
