package paint

import (
	"slices"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

// needsShaping is true of scripts whose letters join, change places or run from right to left.
// Others are drawn letter by letter, which is far quicker.
func needsShaping(text string) bool {
	for i := range len(text) {
		if text[i] > unicode.MaxASCII {
			return strings.ContainsFunc(text[i:], func(r rune) bool {
				return r >= 0x0590 && r < 0x1d00 || r >= 0xfb1d && r < 0xff00 || unicode.Is(unicode.Mn, r)
			})
		}
	}
	return false
}

// shapedText is a line of glyphs from left to right. Its lengths are in pixels.
type shapedText struct {
	glyphs []placedGlyph
	width  float64
	// advances has what each rune of the text adds to the width.
	advances []float64
}

type placedGlyph struct {
	*glyph
	x, rise float64
}

type glyphKey struct {
	face *font.Face
	id   font.GID
}

// shaper is the part of a typeface that shapes.
type shaper struct {
	segmenter shaping.Segmenter
	harfbuzz  shaping.HarfbuzzShaper
	faces     map[*font.Font]*font.Face
	glyphs    map[glyphKey]*glyph
	texts     map[string]*shapedText
}

// ResolveFace implements shaping.Fontmap.
func (t *typeface) ResolveFace(r rune) *font.Face {
	if _, known := t.face.NominalGlyph(r); known {
		return t.face
	}
	other := systemFace(r)
	if other == nil {
		return t.face
	}
	if t.shaper.faces[other.Font] == nil {
		t.shaper.faces[other.Font] = other // a run goes on for as long as its face is the same
	}
	return t.shaper.faces[other.Font]
}

func (t *typeface) shape(text string) *shapedText {
	if t.shaper == nil || len(t.shaper.texts)+len(t.shaper.glyphs) >= maxCachedGlyphs {
		t.shaper = &shaper{faces: map[*font.Font]*font.Face{}, glyphs: map[glyphKey]*glyph{}, texts: map[string]*shapedText{}}
	}
	if shaped := t.shaper.texts[text]; shaped != nil {
		return shaped
	}
	// Sizes are whole numbers to the shaper, so it works at a large one.
	const large = 1024
	pixels := func(length fixed.Int26_6) float64 { return float64(length) / 64 * t.size / large }
	runes := []rune(strings.Map(printable, text))
	shaped := &shapedText{advances: make([]float64, len(runes))}
	for _, run := range leftToRight(t.shaper.segmenter.Split(shaping.Input{Text: runes, RunEnd: len(runes), Size: fixed.I(large)}, t)) {
		for _, g := range t.shaper.harfbuzz.Shape(run).Glyphs {
			key := glyphKey{run.Face, g.GlyphID}
			if t.shaper.glyphs[key] == nil {
				t.shaper.glyphs[key] = t.outline(run.Face, g.GlyphID)
			}
			shaped.glyphs = append(shaped.glyphs, placedGlyph{t.shaper.glyphs[key], shaped.width + pixels(g.XOffset), pixels(g.YOffset)})
			shaped.width += pixels(g.XAdvance)
			shaped.advances[g.ClusterIndex] += pixels(g.XAdvance)
		}
	}
	t.shaper.texts[text] = shaped
	return shaped
}

// leftToRight reverses each sequence of runs that read from the right.
func leftToRight(runs []shaping.Input) []shaping.Input {
	for start := 0; start < len(runs); start++ {
		end := start
		for end < len(runs) && runs[end].Direction.Progression() == di.TowardTopLeft {
			end++
		}
		slices.Reverse(runs[start:end])
		start = end
	}
	return runs
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
