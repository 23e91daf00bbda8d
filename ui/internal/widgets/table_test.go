package widgets

import (
	"fmt"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// gridOf returns a table of made-up entries, and counts the cells that it asks for.
func gridOf(t testing.TB, rows int, asked *int) *Table {
	test.NewTempApp(t)
	profiles := make([]kit.Profile, rows)
	for i := range profiles {
		profiles[i] = kit.Profile{Path: fmt.Sprintf("host-%02d/%06d", i%50, i), Folded: fmt.Sprint("main ", 1000+i%9000)}
	}
	screen, err := new(query.Engine).Show(t.Context(), query.Request{Collection: kit.Collect(t, profiles...), State: view.State{}})
	kit.Must(t, err)
	table := NewGrid(NewTip())
	table.Resize(fyne.NewSize(1600, 500))
	table.Set(Content{Headings: screen.Grid.Headings, Rows: rows, Total: screen.Grid.Total, Cell: func(row, column int) query.Cell {
		*asked++
		return screen.Grid.Cell(row, column)
	}})
	return table
}

func at(x, y float32) fyne.PointEvent { return fyne.PointEvent{Position: fyne.NewPos(x, y)} }

func drag(t *Table, from, to fyne.PointEvent) {
	t.MouseDown(&desktop.MouseEvent{PointEvent: from, Button: desktop.MouseButtonPrimary})
	t.Dragged(&fyne.DragEvent{PointEvent: to})
	t.DragEnd()
}

func TestOnlyTheRowsInViewAreAskedFor(t *testing.T) {
	var few, many int
	for rows, asked := range map[int]*int{100: &few, 20_000: &many} {
		table := gridOf(t, rows, asked)
		*asked = 0
		table.scrollTo(rows/2, 0)
		table.generate(1600, 500)
	}
	if few == 0 || many != few {
		t.Errorf("%d cells among 100 rows, and %d among 20,000", few, many)
	}
}

func TestDraggingTheThumbAndAnEdge(t *testing.T) {
	table := gridOf(t, 1000, new(int))
	drag(table, at(1595, 30), at(1595, 900))
	kit.Equal(t, "the last row in view", table.top+table.Page(), 1000)

	var resized string
	table.OnResize = func(column int, width float64) { resized = fmt.Sprint(column, width) }
	edges := table.edges()
	drag(table, at(float32(edges[2]), 10), at(float32(edges[1])+150, 10))
	kit.Equal(t, "column and width", resized, "1 150")
}

func BenchmarkScroll(b *testing.B) {
	for _, rows := range []int{1000, 100_000} {
		table := gridOf(b, rows, new(int))
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				table.scrollTo(rows/2+3*i%400, 0)
				table.generate(1600, 500)
			}
		})
	}
}

func TestTheLabelsStayWhileTheColumnsScroll(t *testing.T) {
	table := gridOf(t, 100, new(int))
	table.Resize(fyne.NewSize(230, 200))
	labels := func() (pixels []uint8) {
		table.generate(230, 200)
		for y := tableRow; y < 8*tableRow; y++ {
			pixels = append(pixels, table.Image.Pix[y*table.Image.Stride:][:4*(int(table.edges()[1])-1)]...)
		}
		return pixels
	}
	before := labels()
	drag(table, at(10, 197), at(229, 197))
	_, column := table.cellAt(fyne.NewPos(float32(table.edges()[1])-2, 40))
	kit.Equal(t, "scrolled, the same labels, and their column", fmt.Sprint(table.left > 0, string(labels()) == string(before), column), "true true 0")
}
