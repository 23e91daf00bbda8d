package export

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"image/png"
	"io"
	"strings"

	"flamebook/model/paint"
)

const defaultWidth = 1400

func (j *job) palette() *paint.Palette {
	if j.Dark {
		return paint.Dark
	}
	return paint.Light
}

// scene has every row of the zoomed flamegraph, wherever the window is scrolled to.
func (j *job) scene() (*paint.Scene, error) {
	scene, err := j.Scene(paint.Viewport{Width: float64(cmp.Or(j.Width, defaultWidth))})
	if err == nil && scene.Cut {
		j.notef("the picture ends after %d rows, and the stacks go deeper", int(scene.Height/paint.RowHeight))
	}
	return scene, err
}

func writePNG(w io.Writer, j *job) error {
	scene, err := j.scene()
	if err != nil {
		return err
	}
	// Twice the pixels keep text sharp on dense screens, unless that makes the file huge.
	const maxPixels = 40e6
	scale := 2.0
	if scale*scale*scene.Width*scene.Height > maxPixels {
		scale = 1
	}
	var painter paint.Painter
	painter.Reset(int(scale*scene.Width), int(scale*scene.Height), scale)
	painter.Draw(&painter.Surface, scene, j.palette())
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
	scene, err := j.scene()
	if err != nil {
		return err
	}
	var pen svgPen
	fmt.Fprintf(&pen, `<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g" `+
		`font-family="'Noto Sans', Arial, sans-serif" font-size="12">`+"\n<title>%s</title>\n", scene.Width, scene.Height, svgText(scene.Title))
	new(paint.Painter).Draw(&pen, scene, j.palette())
	pen.WriteString("<g fill-opacity=\"0\">\n")
	for i := range scene.Boxes {
		area, _ := scene.Area(&scene.Boxes[i])
		d := scene.Describe(&scene.Boxes[i])
		fmt.Fprintf(&pen, "<rect %s><title>%s\n%s</title></rect>\n", svgArea(area), svgText(d.Name), svgText(strings.Join(d.Figures, "; ")))
	}
	_, err = io.WriteString(w, pen.String()+"</g>\n</svg>\n")
	return err
}
