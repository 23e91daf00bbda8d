package paint

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"unicode/utf8"

	"github.com/go-text/typesetting/font"
)

// Rect is an area in units.
type Rect struct{ X, Y, Width, Height float64 }

// Ink is the colour, weight and alignment of text.
type Ink struct {
	Color color.RGBA
	Bold  bool
	// Right aligns the text with the end of its area.
	Right bool
}

// Pen is what a picture is drawn with.
type Pen interface {
	Fill(area Rect, c color.RGBA)
	// Text centres one line of text in the height of an area.
	Text(area Rect, text string, ink Ink)
}

// Surface is a Pen on pixels. One goroutine at a time may use it.
type Surface struct {
	Image *image.RGBA

	// Font, if set before the first use, stands in for the usual ones.
	Font *font.Font

	scale         float64
	regular, bold *typeface
}

// Reset sets the size in pixels, and the scale in pixels per unit. It reuses the image if the size is unchanged.
func (s *Surface) Reset(width, height int, scale float64) {
	if s.Image == nil || s.Image.Rect != image.Rect(0, 0, width, height) {
		s.Image = image.NewRGBA(image.Rect(0, 0, width, height))
	}
	if s.scale != scale {
		s.scale, s.regular, s.bold = scale, newTypeface(cmp.Or(s.Font, regularFont()), scale), newTypeface(cmp.Or(s.Font, boldFont()), scale)
	}
}

func (s *Surface) pixels(area Rect) image.Rectangle {
	edge := func(at float64) int { return int(math.Floor(at*s.scale + 0.5)) }
	left, top := edge(area.X), edge(area.Y)
	return image.Rect(left, top, max(left+1, edge(area.X+area.Width)), max(top+1, edge(area.Y+area.Height))).Intersect(s.Image.Rect)
}

// Fill colours an area, which gets one pixel at least unless it is empty.
func (s *Surface) Fill(area Rect, c color.RGBA) {
	r := s.pixels(area)
	if r.Empty() || area.Width <= 0 || area.Height <= 0 {
		return
	}
	start := s.Image.PixOffset(r.Min.X, r.Min.Y)
	const narrow = 4 // pixels, up to which a copy costs more than it saves
	if r.Dx() <= narrow {
		for y := range r.Dy() {
			setPixels(s.Image.Pix[start+y*s.Image.Stride:][:4*r.Dx()], c)
		}
		return
	}
	first := s.Image.Pix[start : start+4*r.Dx()]
	for done := copy(first, []byte{c.R, c.G, c.B, 0xff}); done < len(first); {
		done += copy(first[done:], first[:done])
	}
	for y := 1; y < r.Dy(); y++ {
		copy(s.Image.Pix[start+y*s.Image.Stride:], first)
	}
}

// fillTop colours the first line of pixels of an area that is not left of the surface or above it.
func (s *Surface) fillTop(area Rect, c color.RGBA) {
	size := s.Image.Rect.Max
	left, top := int(area.X*s.scale+0.5), int(area.Y*s.scale+0.5)
	right := min(size.X, max(left+1, int((area.X+area.Width)*s.scale+0.5)))
	if left >= right || top >= size.Y {
		return
	}
	setPixels(s.Image.Pix[top*s.Image.Stride:][4*left:4*right], c)
}

func setPixels(line []byte, c color.RGBA) {
	for pixel := uint32(c.R) | uint32(c.G)<<8 | uint32(c.B)<<16 | 0xff<<24; len(line) >= 4; line = line[4:] {
		binary.LittleEndian.PutUint32(line, pixel)
	}
}

// repeatTop copies the first line of pixels of an area to the rest of it.
func (s *Surface) repeatTop(area Rect) {
	r := s.pixels(area)
	start := s.Image.PixOffset(r.Min.X, r.Min.Y)
	for y := 1; y < r.Dy(); y++ {
		copy(s.Image.Pix[start+y*s.Image.Stride:], s.Image.Pix[start:start+4*r.Dx()])
	}
}

// Outline draws a line of the given thickness just inside an area.
func Outline(pen Pen, area Rect, thickness float64, c color.RGBA) {
	across := min(thickness, area.Width)
	pen.Fill(Rect{area.X, area.Y, area.Width, thickness}, c)
	pen.Fill(Rect{area.X, area.Y + area.Height - thickness, area.Width, thickness}, c)
	pen.Fill(Rect{area.X, area.Y, across, area.Height}, c)
	pen.Fill(Rect{area.X + area.Width - across, area.Y, across, area.Height}, c)
}

func (s *Surface) typeface(bold bool) *typeface {
	if s.regular == nil {
		s.Reset(0, 0, 1)
	}
	if bold {
		return s.bold
	}
	return s.regular
}

// longestDrawn is the most bytes of a text that are measured or drawn. No screen is that wide.
const longestDrawn = 16 << 10

// beginning returns up to so many bytes of a text, without cutting a letter.
func beginning(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	for bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:bytes]
}

// inReach leaves out what lies far beyond a width, since shaping a text costs its whole length.
func inReach(text string, width float64) string {
	const usual, bytesPerUnit = 1 << 10, 4
	return beginning(text, int(min(longestDrawn, max(usual, bytesPerUnit*width))))
}

// Width returns how much room a text takes, or its first 16 KiB.
func (s *Surface) Width(text string, bold bool) (width float64) {
	face, text := s.typeface(bold), beginning(text, longestDrawn)
	if needsShaping(text) {
		return face.shape(text).width / s.scale
	}
	for _, r := range text {
		width += face.glyph(r).advance
	}
	return width / s.scale
}

const ellipsis = "…"

// Fitting returns the length of the longest beginning of a text that fits a width.
func (s *Surface) Fitting(text string, width float64, bold bool) int {
	const slack = 1e-6
	face, text := s.typeface(bold), inReach(text, width)
	room := width*s.scale + slack
	var shaped []float64
	if needsShaping(text) {
		shaped = face.shape(text).advances
	}
	for at, r := range text {
		if shaped == nil {
			room -= face.glyph(r).advance
		} else {
			room, shaped = room-shaped[0], shaped[1:]
		}
		if room < 0 {
			return at
		}
	}
	return len(text)
}

// Fit cuts the end off a text that is too wide.
func (s *Surface) Fit(text string, width float64, bold bool) string {
	if s.Fitting(text, width, bold) == len(text) {
		return text
	}
	if end := s.Fitting(text, width-s.Width(ellipsis, bold), bold); end > 0 {
		return text[:end] + ellipsis
	}
	return ""
}

// FitEnd cuts the beginning off a text that is too wide, which suits paths.
func (s *Surface) FitEnd(text string, width float64, bold bool) string {
	if s.Fitting(text, width, bold) == len(text) {
		return text
	}
	start, room := len(text), width-s.Width(ellipsis, bold)
	for start > 0 {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		room -= s.Width(text[start-size:start], bold)
		if room < 0 {
			break
		}
		start -= size
	}
	return ellipsis + text[start:]
}

// FitName shortens a function's name so that the most telling part is left.
func (s *Surface) FitName(name string, width float64, bold bool) string {
	if s.Fitting(name, width, bold) == len(name) {
		return name
	}
	return s.fitForms(Shortenings(name), width, bold)
}

func (s *Surface) fitForms(forms []string, width float64, bold bool) string {
	for _, form := range forms[:len(forms)-1] {
		if s.Fitting(form, width, bold) == len(form) {
			return form
		}
	}
	return s.Fit(forms[len(forms)-1], width, bold)
}

// Text draws text, and clips it to the area.
func (s *Surface) Text(area Rect, text string, ink Ink) {
	const capHeight = 0.714
	face, clip := s.typeface(ink.Bold), s.pixels(Rect{area.X - 1, area.Y, area.Width + 2, area.Height})
	x := math.Round(area.X * s.scale)
	if !ink.Right {
		text = inReach(text, area.Width)
	} else {
		x = (area.X + area.Width - s.Width(text, ink.Bold)) * s.scale
	}
	baseline := int(math.Round((area.Y+area.Height/2)*s.scale + face.size*capHeight/2))
	if needsShaping(text) {
		for _, g := range face.shape(text).glyphs {
			whole := math.Floor(x + g.x)
			s.blend(g.mask(int((x+g.x-whole)*phases)), image.Pt(int(whole), baseline-int(math.Round(g.rise))), clip, ink.Color)
		}
		return
	}
	for _, r := range text {
		if x > float64(clip.Max.X) {
			break
		}
		g, whole := face.glyph(r), math.Floor(x)
		s.blend(g.mask(int((x-whole)*phases)), image.Pt(int(whole), baseline), clip, ink.Color)
		x += g.advance
	}
}

func (s *Surface) blend(mask *image.Alpha, origin image.Point, clip image.Rectangle, c color.RGBA) {
	r := mask.Rect.Add(origin).Intersect(clip)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		to := s.Image.Pix[s.Image.PixOffset(r.Min.X, y):]
		for x, coverage := range mask.Pix[mask.PixOffset(r.Min.X-origin.X, y-origin.Y):][:r.Dx()] {
			if coverage == 0 {
				continue
			}
			p, a := to[4*x:4*x+3], int32(coverage)+1
			p[0] += uint8((int32(c.R) - int32(p[0])) * a >> 8)
			p[1] += uint8((int32(c.G) - int32(p[1])) * a >> 8)
			p[2] += uint8((int32(c.B) - int32(p[2])) * a >> 8)
		}
	}
}
