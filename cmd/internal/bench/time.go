package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

const timedThreads = 200

// threads returns one run whose threads wander through a call tree, with a sample each millisecond and a pause now and then.
func threads(samples int) *model.Collection {
	const depth, callees, period = 24, 3, 1_000_000
	b, random := model.NewBuilder(depth, math.MaxInt32), rand.New(rand.NewPCG(1, 2))
	stacks, callers := []model.StackID{0}, map[model.StackID]model.StackID{}
	calls := map[model.StackID][]model.StackID{}
	for level, first := 0, 0; level < depth; level++ {
		end := len(stacks)
		for _, caller := range stacks[first:end] {
			for range 1 + random.IntN(callees)*random.IntN(2) {
				name := b.Text(fmt.Sprintf("package%d.function%d", random.IntN(12), random.IntN(400)))
				stack := b.Push(caller, b.Named(name))
				stacks, calls[caller], callers[stack] = append(stacks, stack), append(calls[caller], stack), caller
			}
		}
		first = end
	}
	for thread := range timedThreads {
		track := b.Entry(fmt.Sprint("thread ", thread)).Track(model.Measure{Name: "cpu", Unit: model.Nanoseconds})
		stack, now := model.StackID(0), int64(0)
		for range samples / timedThreads {
			for random.IntN(4) > 0 && stack != 0 {
				stack = callers[stack]
			}
			for stack == 0 || random.IntN(6) > 0 && calls[stack] != nil {
				stack = calls[stack][random.IntN(len(calls[stack]))]
			}
			track.AddAt(now, stack, period)
			now += period
			if random.IntN(200) == 0 {
				now += period * random.Int64N(40)
			}
		}
	}
	check(b.Finish())
	collector := model.NewCollector()
	collector.Commit(model.Member{Source: collector.AddSource(model.Source{Name: "threads"}), Key: "threads", Path: "threads"}, b)
	return collector.Snapshot()
}

// paintTime paints what the window does after a pan or zoom: the grid with its tracks, the overview and the chart.
func (v *viewer) paintTime(state view.State) {
	const tracksInView, trackWidth, trackHeight = 10, 900, 21
	v.show(state)
	pen, area := &v.painter.Surface, paint.Rect{X: viewport.Width - trackWidth, Width: trackWidth, Height: trackHeight}
	v.painter.DrawChart(pen, v.Chart, paint.Light)
	v.painter.DrawAxis(pen, v.Tracks.Axis, area, paint.Light)
	for row := query.TotalRow; row < tracksInView; row++ {
		track, _ := v.Tracks.Row(row, area.Width)
		area.Y += trackHeight
		v.paintCells(row, area)
		track.Draw(pen, area, paint.Light.Background, paint.Light)
	}
	area.X, area.Width = 0, viewport.Width
	v.Tracks.Shown(area.Width, true).DrawOverview(pen, v.Tracks.Axis, area, paint.Light)
}

func (v *viewer) paintCells(row int, track paint.Rect) {
	v.painter.Fill(paint.Rect{Y: track.Y, Width: viewport.Width, Height: track.Height}, paint.Light.Background)
	width := track.X / float64(len(v.Grid.Headings))
	for column := range v.Grid.Headings {
		cell := v.Grid.Total(column)
		if row != query.TotalRow {
			cell = v.Grid.Cell(row, column)
		}
		v.painter.Text(paint.Rect{X: float64(column) * width, Y: track.Y, Width: width, Height: track.Height}, cell.Text, paint.Ink{Color: paint.Light.Text})
	}
}

// time zooms both recordings to the same parts of their lengths, so the large one always has a hundred times the samples in view.
func (b *bench) time() {
	const rounds = 120
	small, large := newViewer(threads(100_000)), newViewer(threads(10_000_000))
	inOrder := view.State{}.SetView(view.TimeOrder)
	small.paintTime(inOrder)
	b.row("the first flame chart of 10 million samples in 200 threads", duration(seconds(func() { large.paintTime(inOrder) })), "", true)
	compare := func(work string, move func(round int, length int64) view.State) {
		moving := func(v *viewer) func(int) {
			return func(round int) { v.paintTime(move(round, v.Tracks.Axis.Length)) }
		}
		times := medians(rounds, moving(small), moving(large))
		b.within(work+" in a flame chart of 10 million samples, against 100,000", duration(times[1]), times[1]/times[0], 2)
	}
	compare("a zoom", func(round int, length int64) view.State {
		return inOrder.ZoomTime(math.Pow(100, float64(round)/rounds), 0.4, length)
	})
	for _, factor := range []float64{2, 20} {
		compare(fmt.Sprintf("a pan with 1/%g in view", factor), func(round int, length int64) view.State {
			return inOrder.ZoomTime(factor, float64(round)/rounds, length)
		})
	}
}
