package paint

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"testing"

	"flamebook/model"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func linear(c color.RGBA) (rgb [3]float64) {
	for i, channel := range []uint8{c.R, c.G, c.B} {
		rgb[i] = math.Pow((float64(channel)/255+0.055)/1.055, 2.4)
	}
	return rgb
}

// contrast is WCAG's ratio.
func contrast(a, b color.RGBA) float64 {
	luminance := func(c [3]float64) float64 { return 0.2126*c[0] + 0.7152*c[1] + 0.0722*c[2] + 0.05 }
	x, y := luminance(linear(a)), luminance(linear(b))
	return max(x, y) / min(x, y)
}

func TestOwnCodeStandsOutAndEveryLabelIsLegible(t *testing.T) {
	spread := func(c color.RGBA) uint8 { return max(c.R, c.G, c.B) - min(c.R, c.G, c.B) }
	for _, p := range []*Palette{Light, Dark} {
		fills, own := []color.RGBA{p.Change(-1), p.Change(1), p.noise}, map[color.RGBA]bool{}
		for i := range 200 {
			frame := func(format string) color.RGBA {
				return p.Frame(model.Function{Name: fmt.Sprintf(format, i), Module: "/srv/oven"})
			}
			mine, library := frame("Oven::Heat%d"), frame("java.p%d.List.get")
			node := p.Frame(model.Function{Name: fmt.Sprint("load", i), File: "node:internal/modules/cjs/loader"})
			for _, runtime := range []color.RGBA{frame("runtime.f%d"), frame("v8::F%d"), frame("jdk.internal.F%d"), node} {
				if spread(runtime) > 24 || spread(mine) < 48 || mine.R <= mine.G || library.R >= library.G && library.R >= library.B {
					t.Fatalf("own code is %v, a library %v and a runtime %v", mine, library, runtime)
				}
				fills = append(fills, runtime)
			}
			fills, own[mine] = append(fills, mine, library), true
		}
		if len(own) < 20 {
			t.Errorf("one class has only %d colours", len(own))
		}
		for _, fill := range fills {
			if ratio := contrast(p.Text, fill); ratio < 4.5 {
				t.Fatalf("text on %s has a contrast of %.2f", Hex(fill), ratio)
			}
		}
	}
}

func TestChangesStayApartInColourBlindness(t *testing.T) {
	// Machado, Oliveira and Fernandes (2009), at full severity.
	for name, matrix := range map[string][3][3]float64{
		"protanopia":   {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
		"deuteranopia": {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
		"tritanopia":   {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}},
	} {
		distance := func(a, b color.RGBA) (sum float64) {
			for _, row := range matrix {
				seen := func(c [3]float64) float64 { return 255 * math.Pow(max(0, row[0]*c[0]+row[1]*c[1]+row[2]*c[2]), 1/2.2) }
				sum = math.Hypot(sum, seen(linear(a))-seen(linear(b)))
			}
			return sum
		}
		for _, p := range []*Palette{Light, Dark} {
			more, less := p.Change(0.3), p.Change(-0.3)
			if least := min(distance(more, less), distance(more, p.noise), distance(less, p.noise)); least < 30 {
				t.Errorf("in %s, two of %v, %v and %v are only %.0f of 255 apart", name, more, less, p.noise, least)
			}
		}
	}
}

// textPen notes what is written.
type textPen []string

func (*textPen) Fill(Rect, color.RGBA)             {}
func (p *textPen) Text(_ Rect, text string, _ Ink) { *p = append(*p, text) }

func TestNamesakesInViewKeepWhatTellsThemApart(t *testing.T) {
	for folded, want := range map[string]string{
		"net/http.(*mux).Get 1\nnet/http.(*log).Run 1": "Run Get",
		"net/http.(*mux).Run 1\nnet/http.(*log).Run 1": "log mux",
	} {
		var pen textPen
		new(Painter).Draw(&pen, lay(t, folded, view.State{}), Light)
		kit.Equal(t, folded, pen[0][:3]+" "+pen[1][:3], want)
	}
	anonymous := labelsOf(model.Function{Name: "(anonymous)", Qualifier: "src/cart.js:12:3"})
	kit.Equal(t, "an anonymous function", anonymous.usual, []string{"(anonymous) cart.js:12:3", "cart.js:12:3"})
}

func TestMagnifyingKeepsThePointUnderThePointer(t *testing.T) {
	const folded = "a;x 40\na;y 20\nb 30\nc 10"
	boxes := func(part view.Part) (all []string) {
		s := lay(t, folded, view.State{Magnified: part})
		for i := 1; i < len(s.Boxes); i++ {
			all = append(all, fmt.Sprintf("%s %.0f+%.0f", s.nameOf(&s.Boxes[i]), s.Boxes[i].X, s.Boxes[i].Width))
		}
		return all
	}
	part := view.Part{}.Magnify(2, 0.6)
	kit.Equal(t, "30 to 80", boxes(part), []string{"a 0+60", "b 60+40", "x 0+20", "y 20+40"})
	kit.Equal(t, "50 to 100", boxes(part.Pan(5)), []string{"a 0+20", "b 20+60", "c 80+20", "y 0+20"})
	kit.Equal(t, "back out", part.Magnify(0.4, 0), view.Part{})
}

func TestRightToLeftTextIsTurnedAndJoined(t *testing.T) {
	face := new(Surface).typeface(false)
	glyphs := func(text string) (all []*glyph) {
		for _, g := range face.shape(text).glyphs {
			all = append(all, g.glyph)
		}
		return all
	}
	alef, bet, beh := glyphs("א"), glyphs("ב"), glyphs("ب")
	if alef[0] == bet[0] {
		kit.Unavailable(t, "a font with Hebrew and Arabic")
	}
	kit.Equal(t, "Hebrew", slices.Equal(glyphs("fאבg"), slices.Concat(glyphs("f"), bet, alef, glyphs("g"))), true)
	kit.Equal(t, "a joined letter has the form of a lone one", slices.Contains(glyphs("ببب"), beh[0]), false)
}
