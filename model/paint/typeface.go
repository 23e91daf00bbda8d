package paint

import (
	"bytes"
	"image"
	"io"
	"log"
	"math"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/vector"

	"flamebook/assets"
)

const (
	// textSize is the size of all painted text, in units.
	textSize = 12
	// phases is how many positions within a pixel a glyph is drawn at, which keeps spacing even.
	phases = 4
	// maxCachedGlyphs bounds the cache of glyphs beyond ASCII.
	maxCachedGlyphs = 4096
)

var (
	regularFont = sync.OnceValue(func() *font.Font { return mustParse(assets.RegularFont) })
	boldFont    = sync.OnceValue(func() *font.Font { return mustParse(assets.BoldFont) })
)

func mustParse(data []byte) *font.Font {
	face, err := font.ParseTTF(bytes.NewReader(data))
	if err != nil {
		panic(err) // the font is part of the program
	}
	return face.Font
}

// systemFonts is scanned only when a name has a letter that the embedded font lacks.
var systemFonts struct {
	sync.Mutex
	*fontscan.FontMap
}

func systemFace(r rune) *font.Face {
	systemFonts.Lock()
	defer systemFonts.Unlock()
	if systemFonts.FontMap == nil {
		systemFonts.FontMap = fontscan.NewFontMap(log.New(io.Discard, "", 0))
		_ = systemFonts.UseSystemFonts("") // without any, the letter is drawn as a box
		systemFonts.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	}
	if face := systemFonts.ResolveFace(r); face != nil {
		return font.NewFace(face.Font)
	}
	return nil
}

// typeface draws one font at one scale from cached masks.
type typeface struct {
	face  *font.Face
	size  float64 // in pixels
	ascii [128]*glyph
	other map[rune]*glyph
	// shaper is nil until a text needs it.
	shaper *shaper
}

type glyph struct {
	advance float64
	outline []font.Segment
	scale   float32
	masks   [phases]*image.Alpha // their origin is on the baseline
}

func newTypeface(f *font.Font, scale float64) *typeface {
	return &typeface{face: font.NewFace(f), size: textSize * scale, other: map[rune]*glyph{}}
}

func (t *typeface) glyph(r rune) *glyph {
	if int(r) < len(t.ascii) {
		if t.ascii[r] == nil {
			t.ascii[r] = t.load(r)
		}
		return t.ascii[r]
	}
	if t.other[r] == nil {
		if len(t.other) >= maxCachedGlyphs {
			clear(t.other)
		}
		t.other[r] = t.load(r)
	}
	return t.other[r]
}

func (t *typeface) load(r rune) *glyph {
	r = printable(r)
	face := t.face
	id, known := face.NominalGlyph(r)
	if !known {
		if other := systemFace(r); other != nil {
			if otherID, has := other.NominalGlyph(r); has {
				face, id = other, otherID
			}
		}
	}
	return t.outline(face, id)
}

func (t *typeface) outline(face *font.Face, id font.GID) *glyph {
	g := &glyph{scale: float32(t.size) / float32(face.Upem())}
	g.advance = float64(face.HorizontalAdvance(id) * g.scale)
	switch data := face.GlyphData(id).(type) {
	case font.GlyphOutline:
		g.outline = data.Segments
	case font.GlyphSVG:
		g.outline = data.Outline.Segments
	}
	return g
}

func (g *glyph) mask(phase int) *image.Alpha {
	if g.masks[phase] == nil {
		g.masks[phase] = g.rasterize(float32(phase) / phases)
	}
	return g.masks[phase]
}

func (g *glyph) rasterize(shift float32) *image.Alpha {
	var bounds image.Rectangle
	for _, segment := range g.outline {
		for _, p := range segment.ArgsSlice() {
			x, y := int(math.Floor(float64(p.X*g.scale+shift))), int(math.Floor(float64(-p.Y*g.scale)))
			bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	mask, pen := image.NewAlpha(bounds), vector.NewRasterizer(bounds.Dx(), bounds.Dy())
	for _, segment := range g.outline {
		var x, y [3]float32
		for i, p := range segment.ArgsSlice() {
			x[i], y[i] = p.X*g.scale+shift-float32(bounds.Min.X), -p.Y*g.scale-float32(bounds.Min.Y)
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			pen.ClosePath()
			pen.MoveTo(x[0], y[0])
		case opentype.SegmentOpLineTo:
			pen.LineTo(x[0], y[0])
		case opentype.SegmentOpQuadTo:
			pen.QuadTo(x[0], y[0], x[1], y[1])
		case opentype.SegmentOpCubeTo:
			pen.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
	pen.ClosePath()
	pen.Draw(mask, bounds, image.Opaque, image.Point{})
	for i, coverage := range mask.Pix {
		mask.Pix[i] = uint8(255 * math.Pow(float64(coverage)/255, 0.8)) // unhinted small text looks thin otherwise
	}
	return mask
}
