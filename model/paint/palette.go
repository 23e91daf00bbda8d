package paint

import (
	"fmt"
	"hash/fnv"
	"image/color"
	"math"
	"strings"

	"flamebook/model"
	"flamebook/model/internal/code"
)

// Palette is the colours of one theme.
type Palette struct {
	Background, Panel, Line color.RGBA
	Text, Faint             color.RGBA
	Accent, Warning         color.RGBA
	// More and less are the ends of the scale of change: orange and blue, which stay apart
	// in every common kind of colour blindness.
	More, less color.RGBA
	// plain fills boxes that have no colour of their own, and noise those whose change is noise.
	plain, noise color.RGBA
	// mark is for what happened at a time and is no sample.
	mark color.RGBA

	// These are of libraries, and recede is how much nearer to the background a runtime is.
	lightness, chroma, recede float64
	// The program's own hues leave out yellow on a dark background, where it would be olive.
	ownLightness, ownChroma, firstOwnHue float64
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// The two themes.
var (
	Light = &Palette{
		Background: rgb(0xffffff), Panel: rgb(0xf4f5f7), Line: rgb(0xdcdfe4), Text: rgb(0x1b1f27), Faint: rgb(0x646c7a),
		Accent: rgb(0x2563d9), Warning: rgb(0xb4480a), More: rgb(0xf58224), less: rgb(0x58a2f0),
		plain: rgb(0xdfe2e7), noise: rgb(0xe3e4e6), mark: rgb(0x9333b8),
		lightness: 0.875, chroma: 0.05, recede: 0.015, ownLightness: 0.83, ownChroma: 0.105, firstOwnHue: 0,
	}
	Dark = &Palette{
		Background: rgb(0x16181d), Panel: rgb(0x1f2229), Line: rgb(0x333843), Text: rgb(0xeceef2), Faint: rgb(0x9aa2b1),
		Accent: rgb(0x6ea4ff), Warning: rgb(0xffa861), More: rgb(0xb04c06), less: rgb(0x2269bd),
		plain: rgb(0x383d48), noise: rgb(0x363940), mark: rgb(0xd98cf5),
		lightness: 0.41, chroma: 0.055, recede: -0.04, ownLightness: 0.51, ownChroma: 0.115, firstOwnHue: 315,
	}
)

// Mix returns the colour that lies a part of the way from a to b.
func Mix(a, b color.RGBA, part float64) color.RGBA {
	channel := func(x, y uint8) uint8 { return uint8(float64(x) + (float64(y)-float64(x))*part + 0.5) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 0xff}
}

// Hex writes a colour for SVG and HTML.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// Change returns the colour of a change from -1, for gone, to 1, for new.
func (p *Palette) Change(change float64) color.RGBA {
	end := p.More
	if change < 0 {
		end = p.less
	}
	return Mix(p.noise, end, math.Pow(min(1, math.Abs(change)), 0.6))
}

// libraryHues are in degrees: cool ones, far enough apart to be told from each other.
var libraryHues = [...]float64{150, 175, 200, 225, 250, 275}

const runtimeHue = 255

// Frame returns a function's colour, which is the same in every entry. The program's own code is
// warm and strong, a library cool and soft with a hue for its package, and a runtime nearly grey.
func (p *Palette) Frame(function model.Function) color.RGBA {
	own := hash(function.Name + function.Qualifier)
	shade := p.lightness + 0.018*(float64(own%3)-1)
	switch origin := code.OriginOf(function); {
	case function.IsIdle():
		return Mix(p.plain, p.Background, 0.55)
	case function.Unsymbolized && function.Module == "", function.Name == model.NoStack:
		return p.plain
	case origin == code.Runtime, strings.HasPrefix(function.File, "node:internal/"):
		return oklch(shade+p.recede, p.chroma/3.5, runtimeHue)
	case function.Unsymbolized:
		return oklch(shade+p.recede, p.chroma/2, libraryHues[hash(model.BaseName(function.Module))%uint32(len(libraryHues))])
	case origin == code.Library:
		return oklch(shade, p.chroma, libraryHues[hash(packageOf(function))%uint32(len(libraryHues))])
	}
	// One package is often the whole program, so here each function has a hue of its own.
	const steps, degrees = 7, 17
	return oklch(p.ownLightness+0.025*(float64(own%3)-1), p.ownChroma, p.firstOwnHue+degrees*float64(own/3%steps))
}

// Series returns the colour of one of a chart's few lines. None is the orange of an increase.
func (p *Palette) Series(index int) color.RGBA {
	seriesHues := [...]float64{258, 155, 330, 100, 205, 295, 15, 130}
	lightness := 0.56
	if p.lightness < 0.5 {
		lightness = 0.72 // on a dark background
	}
	// Neighbours differ in lightness too, for those who cannot tell their hues apart.
	return oklch(lightness+0.1*float64(index%2), 0.14, seriesHues[index%len(seriesHues)])
}

func hash(text string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text))
	return h.Sum32()
}

// oklch converts from a space in which equal lightness looks equal, so that text is as
// legible on one hue as on any other.
func oklch(lightness, chroma, hue float64) color.RGBA {
	b, a := math.Sincos(hue * math.Pi / 180)
	cube := func(x, y float64) float64 {
		root := lightness + chroma*(x*a+y*b)
		return root * root * root
	}
	l, m, s := cube(0.3963377774, 0.2158037573), cube(-0.1055613458, -0.0638541728), cube(-0.0894841775, -1.2914855480)
	channel := func(linear float64) uint8 {
		return uint8(255 * min(1, max(0, 1.055*math.Pow(max(linear, 0), 1/2.4)-0.055)))
	}
	return color.RGBA{
		channel(4.0767416621*l - 3.3077115913*m + 0.2309699292*s),
		channel(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s),
		channel(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s), 0xff,
	}
}
