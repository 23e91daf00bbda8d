package export

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"image/png"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"flamebook/model/paint"
)

const defaultWidth = 1400

func (j *job) palette() *paint.Palette {
	if j.Dark {
		return paint.Dark
	}
	return paint.Light
}

// A picture is a flamegraph or a flame chart, with all its rows.
type picture struct {
	paint.Viewport
	title string
	draw  func(*paint.Painter, paint.Pen)
	// boxes yields what each box's tooltip says.
	boxes func(yield func(paint.Rect, paint.Description) bool)
}

func (j *job) picture() (picture, error) {
	port := paint.Viewport{Width: float64(cmp.Or(j.Width, defaultWidth))}
	subject, err := j.inTimeOrder()
	if err != nil {
		return picture{}, err
	}
	if subject == nil {
		return j.flamegraph(port)
	}
	return j.flameChart(*subject, port), nil
}

// captioned adds rows below a picture that say what it shows.
func (j *job) captioned(pic picture) picture {
	const margin, letterWidth = 4, 7
	var facts []string
	for _, f := range newCaption(j.Answer).facts() {
		facts = append(facts, f.Name+": "+sentence(f.Text))
	}
	if j.State.Find != "" {
		facts = append(facts, "Highlighted: "+sentence(j.State.Find))
	}
	lines := packLines(facts, int(pic.Width-2*margin)/letterWidth)
	top, drawGraph := pic.Height, pic.draw
	pic.Height += float64(len(lines)) * paint.RowHeight
	pic.draw = func(painter *paint.Painter, pen paint.Pen) {
		drawGraph(painter, pen)
		pen.Fill(paint.Rect{Y: top, Width: pic.Width, Height: pic.Height - top}, j.palette().Background)
		for i, line := range lines {
			area := paint.Rect{X: margin, Y: top + float64(i)*paint.RowHeight, Width: pic.Width - margin, Height: paint.RowHeight}
			pen.Text(area, line, paint.Ink{Color: j.palette().Faint})
		}
	}
	return pic
}

// packLines puts as many texts on each line as fit a width in letters, and breaks those that fit none.
func packLines(texts []string, width int) (lines []string) {
	const separator = "  ·  "
	for _, text := range texts {
		last := len(lines) - 1
		if last >= 0 && runewidth.StringWidth(lines[last]+separator+text) <= width {
			lines[last] += separator + text
		} else {
			lines = append(lines, strings.Split(runewidth.Wrap(text, max(width, 2)), "\n")...)
		}
	}
	return lines
}

// flamegraph has every row of the zoomed flamegraph, wherever the window is scrolled to.
func (j *job) flamegraph(port paint.Viewport) (picture, error) {
	scene, err := j.Scene(port)
	if err != nil {
		return picture{}, err
	}
	if scene.Cut {
		j.notef("the picture ends after %d rows, and the stacks go deeper", int(scene.Height/paint.RowHeight))
	}
	return picture{
		Viewport: scene.Viewport, title: scene.Title,
		draw: func(painter *paint.Painter, pen paint.Pen) { painter.Draw(pen, scene, j.palette()) },
		boxes: func(yield func(paint.Rect, paint.Description) bool) {
			for i := range scene.Boxes {
				area, _ := scene.Area(&scene.Boxes[i])
				if !yield(area, scene.Describe(&scene.Boxes[i])) {
					return
				}
			}
		},
	}, nil
}

func writePNG(w io.Writer, j *job) error {
	pic, err := j.picture()
	if err != nil {
		return err
	}
	pic = j.captioned(pic)
	// Twice the pixels keep text sharp on dense screens, unless that makes the file huge.
	const maxPixels = 40e6
	scale := 2.0
	if scale*scale*pic.Width*pic.Height > maxPixels {
		scale = 1
	}
	var painter paint.Painter
	painter.Reset(int(scale*pic.Width), int(scale*pic.Height), scale)
	pic.draw(&painter, &painter.Surface)
	return png.Encode(w, painter.Image)
}

// svgPen draws as SVG elements.
type svgPen struct{ strings.Builder }

func svgText(text string) string { return html.EscapeString(OneLine(text)) }

func svgArea(a paint.Rect) string {
	return fmt.Sprintf(`x="%.1f" y="%.1f" width="%.1f" height="%.1f"`, a.X, a.Y, a.Width, a.Height)
}

func (p *svgPen) Fill(area paint.Rect, c color.RGBA) {
	fmt.Fprintf(p, "<rect %s fill=%q/>\n", svgArea(area), paint.Hex(c))
}

// Text nests each text in a viewport of its own, which clips it if the viewer's font is wider than ours.
func (p *svgPen) Text(area paint.Rect, text string, ink paint.Ink) {
	weight := ""
	if ink.Bold {
		weight = ` font-weight="bold"`
	}
	area.Width += 2
	fmt.Fprintf(p, "<svg %s><text y=\"%.1f\" fill=%q%s>%s</text></svg>\n", svgArea(area), area.Height/2+4.3, paint.Hex(ink.Color), weight, svgText(text))
}

func writeSVG(w io.Writer, j *job) error {
	pic, err := j.picture()
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, j.captioned(pic).svg(true))
	return err
}

func (pic picture) svg(withTooltips bool) string {
	var pen svgPen
	fmt.Fprintf(&pen, `<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g" `+
		`font-family="'Noto Sans', Arial, sans-serif" font-size="12">`+"\n<title>%s</title>\n", pic.Width, pic.Height, svgText(pic.title))
	pic.draw(new(paint.Painter), &pen)
	if !withTooltips {
		return pen.String() + "</svg>\n"
	}
	pen.WriteString("<g fill-opacity=\"0\">\n")
	for area, d := range pic.boxes {
		fmt.Fprintf(&pen, "<rect %s><title>%s\n%s</title></rect>\n", svgArea(area), svgText(d.Name), svgText(strings.Join(d.Figures, "; ")))
	}
	return pen.String() + "</g>\n</svg>\n"
}
