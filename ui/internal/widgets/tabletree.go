package widgets

import (
	"bytes"
	"math"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-text/typesetting/font"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// The last column of a panel can be a tree, or source text.

const arrowWidth = 12

// indent counts from the outermost row in view, and tightens so that deep stacks leave room for names.
func (t *Table) indent(row int) float64 {
	const widestStep, largestShare = 12, 0.4
	least, most := math.MaxInt, 0
	for other := t.top; other < min(t.content.Rows, t.top+t.Page()+1); other++ {
		depth := t.content.Branch(other).Depth
		least, most = min(least, max(0, depth)), max(most, depth)
	}
	edges := t.edges()
	room := largestShare * (edges[len(edges)-1] - edges[len(edges)-2])
	return math.Floor(float64(t.content.Branch(row).Depth-least) * min(widestStep, room/float64(max(1, most-least))))
}

func (t *Table) inTree(row int) bool {
	return t.content.Branch != nil && t.content.Branch(row).Depth >= 0
}

func (t *Table) onArrow(row int, at fyne.Position) bool {
	if !t.inTree(row) {
		return false
	}
	edges := t.edges()
	x := float64(at.X) + t.left - edges[len(edges)-2] - t.indent(row)
	return x >= 0 && x <= arrowWidth+margin
}

// paintBranch draws a row's arrow, and returns what is left of its cell.
func (t *Table) paintBranch(area paint.Rect, row int) paint.Rect {
	branch, indent := t.content.Branch(row), t.indent(row)
	x, middle := area.X+indent+margin, area.Y+math.Floor(area.Height/2)
	for step := 0.0; step < 4 && branch.HasChildren; step += 0.5 {
		slice := paint.Rect{X: x + 2 + step, Y: middle - 4 + step, Width: 0.5, Height: 8 - 2*step}
		if branch.Unfolded {
			slice = paint.Rect{X: x + step, Y: middle - 2 + step, Width: 8 - 2*step, Height: 0.5}
		}
		t.Fill(slice, t.palette.Faint)
	}
	area.X, area.Width = area.X+indent+arrowWidth, area.Width-indent-arrowWidth
	return area
}

// codeFont is nil, and so the usual font, if Fyne's cannot be read.
var codeFont = sync.OnceValue(func() *font.Font {
	face, err := font.ParseTTF(bytes.NewReader(theme.DefaultTextMonospaceFont().Content()))
	if err != nil {
		return nil
	}
	return face.Font
})

func (t *Table) paintCode(area paint.Rect, cell query.Cell) {
	t.code.Image = t.Image
	t.code.Reset(t.Image.Rect.Dx(), t.Image.Rect.Dy(), t.scale)
	area.X, area.Width = area.X+margin, area.Width-2*margin
	t.code.Text(area, t.code.Fit(cell.Text, area.Width, false), inkOf(cell.Tone, t.palette))
}
