package paint

import "flamebook/model/view"

// A crumb is one step of the way out of a zoom.
type crumb struct {
	area Rect
	path view.Path
}

// drawCrumbs fills the end of the root bar from the right, and returns how much it took.
func (p *Painter) drawCrumbs(pen Pen, s *Scene, bar Rect) float64 {
	const arrow, widest = "  ›  ", 140
	zoom := s.state.Zoom
	if len(zoom.Functions) == 0 && s.state.Magnified == (view.Part{}) {
		return 0
	}
	x := bar.X + bar.Width
	word := func(text string, ink Ink) Rect {
		width := p.Width(text, false)
		x -= width
		area := Rect{x, bar.Y, width, bar.Height}
		pen.Text(area, text, ink)
		return area
	}
	plain, link := Ink{Color: p.palette.Text}, Ink{Color: p.palette.Accent}
	ink := plain
	if part := s.state.Magnified; part != (view.Part{}) {
		word(arrow+Percent(part.Width(), 1)+" of it", plain)
		ink = link
	}
	leftmost := bar.X + min(p.Width(s.Title, true), 0.4*bar.Width) + p.Width(arrow+"all"+arrow+ellipsis+arrow, false)
	for n := len(zoom.Functions); n > 0; n-- {
		forms := Shortenings(zoom.Functions[n-1].Name)
		name := p.Fit(forms[len(forms)-1], widest, false)
		if x-p.Width(name, false) < leftmost {
			name = ellipsis
		}
		p.crumbs = append(p.crumbs, crumb{word(name, ink), zoom.Prefix(n)})
		word(arrow, plain)
		ink = link
		if name == ellipsis {
			break
		}
	}
	p.crumbs = append(p.crumbs, crumb{area: word("all", link)})
	return bar.X + bar.Width - x + 2*padding
}

// CrumbAt returns the zoom that a point of the last picture's breadcrumb leads to.
func (p *Painter) CrumbAt(x, y float64) (zoom view.Path, found bool) {
	for _, c := range p.crumbs {
		if x >= c.area.X-padding && x < c.area.X+c.area.Width+padding && y >= c.area.Y && y < c.area.Y+c.area.Height {
			return c.path, true
		}
	}
	return view.Path{}, false
}
