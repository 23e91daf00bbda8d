package ui

import (
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/view"
	"flamebook/testdata/kit"
)

type draggable interface {
	desktop.Mouseable
	fyne.Draggable
}

// drag presses, moves and lets go. Without a move it is a whole click.
func (tr *trial) drag(target draggable, from, to fyne.Position) {
	tr.click(target, from.X, from.Y)
	if from != to {
		target.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: to}})
	}
	target.MouseUp(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: to}, Button: desktop.MouseButtonPrimary})
	target.DragEnd()
	tr.settle()
}

// onTrack returns the point of a row's track at a time in seconds.
func (tr *trial) onTrack(row int, seconds float64) fyne.Position {
	area := tr.grid.table.TrackArea(row)
	return fyne.NewPos(float32(tr.screen().Tracks.Axis.X(int64(seconds*1e9), area)), float32(area.Y+area.Height/2))
}

// inChart returns the point of the chart at a time in seconds, in a row under its axis.
func (tr *trial) inChart(row int, seconds float64) fyne.Position {
	chart := tr.screen().Chart
	return fyne.NewPos(float32(chart.Axis.X(int64(seconds*1e9), chart.Across())), float32(chart.AxisArea().Height*(float64(row)+2.5)))
}

// stalling lasts ten seconds. The worker serves but for the third and the seventh, in which the flusher flushes.
func stalling(t *testing.T) string {
	var text strings.Builder
	for tenth := range 100 {
		thread, function := "worker 1/2", "serve"
		if second := tenth / 10; second == 2 || second == 6 {
			thread, function = "flusher 1/3", "flush"
		}
		fmt.Fprintf(&text, "%s %d.%d00000: 100000000 cpu-clock:\n\t1 %s (/app)\n\t2 main (/app)\n\n", thread, 100+tenth/10, tenth%10, function)
	}
	return kit.WriteFile(t, t.TempDir(), "perf.txt", []byte(text.String()))
}

func TestAClickOnATrackStepsAndADragDoesNot(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{stalling(t)}})
	tr.drag(tr.grid.table, tr.onTrack(1, 1.95), tr.onTrack(1, 2.95))
	tr.expect("perf.txt · merged 2 of 2")
	kit.Equal(t, "the function of that second", tr.screen().Functions.Function(0).Name, "flush")
	tr.drag(tr.grid.table, tr.onTrack(1, 5), tr.onTrack(1, 5))
	tr.expect("flusher 3 · 2 of 2")
	label := fyne.NewPos(tr.onTrack(1, 2.45).X, 10)
	tr.drag(tr.grid.table, label, label)
	kit.Equal(t, "the window after a click on its length", tr.state().From+tr.state().Until, "")
}

func TestTheWheelAndKeysMoveTracksAndChartTogether(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{stalling(t)}}).letters("4+")
	kit.Equal(t, "zoomed in", tr.screen().Chart.Axis.Range, view.Range{From: 2.5e9, Until: 7.5e9})
	tr.letters("ddd").key(fyne.KeyRight).key(fyne.KeyRight)
	kit.Equal(t, "panned to the end, and stepped", tr.screen().Tracks.Axis.Range, view.Range{From: 5e9, Until: 10e9})

	at := tr.onTrack(0, 6)
	tr.grid.table.Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: at}, Scrolled: fyne.NewDelta(0, 50)})
	tr.settle()
	if moved := tr.onTrack(0, 6).X - at.X; tr.screen().Chart.Axis.Range.Length() > 3e9 || max(moved, -moved) > 0.01 {
		t.Errorf("the wheel led to %v, and moved what was under the pointer by %v", tr.state().Range, moved)
	}
	kit.Equal(t, "all of it", tr.letters("0").state().Range, view.Range{})
}

func TestAStretchOfTheChartBecomesAFlamegraph(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{stalling(t)}}).letters("4")
	tr.drag(tr.flame.chart, tr.inChart(2, 4), tr.inChart(2, 4))
	kit.Equal(t, "the clicked call", tr.screen().Status, "serve   cpu-clock 3.00 s   from 3.00 s for about 3.00 s   app")
	kit.Equal(t, "its next call", tr.letters("n").screen().Chart.Selected.From, 7e9)
	kit.Equal(t, "zoomed to it", tr.key(fyne.KeyReturn).state().Range, view.Range{From: 6.7e9, Until: 10e9})

	tr.key(fyne.KeyEscape)
	tr.drag(tr.flame.chart, tr.inChart(2, 5.45), tr.inChart(2, 6.95))
	tr.letters("1")
	kit.Equal(t, "the stretch", tr.screen().Scene.Boxes[0].Total, 1.5e9)
	kit.Equal(t, "the selection", tr.screen().Scene.Selected.Total, 0.5e9)
}

func TestOneProfileHasItsAxisOverTheFlamegraph(t *testing.T) {
	const text = "app 1/1 100.000000: 1 cycles:\n\t1 a (/app)\n\napp 1/1 101.000000: 1 cycles:\n\t1 b (/app)\n\n"
	tr := newTrial(t, Launch{Paths: []string{kit.WriteFile(t, t.TempDir(), "perf.txt", []byte(text))}})
	timeline := bandOf[timelineBand](tr)
	kit.Equal(t, "the axis is shown", timeline.Visible(), true)
	tr.drag(timeline, fyne.NewPos(timeline.Size().Width/4, 30), fyne.NewPos(timeline.Size().Width, 30))
	kit.Equal(t, "the functions of the window", []any{tr.screen().Functions.Len(), tr.screen().Functions.Function(0).Name}, []any{1, "b"})
}

func TestRowsWithoutTimestampsKeepTheirFlamegraph(t *testing.T) {
	tr := newShopTrial(t).letters("4+dz")
	kit.Equal(t, "the notice", tr.screen().Notices, []string{"these samples have no timestamps, so this is the flamegraph"})
	kit.Equal(t, "flamegraph and chart", []bool{tr.flame.graph.Visible(), tr.flame.chart.Visible()}, []bool{true, false})
}

func TestTheMeasuresColumnStaysBesideTheTracks(t *testing.T) {
	wide := func(s view.State) view.State { return s.SetColumn(view.Column{Name: "entry", Width: 2000}) }
	tr := newTrial(t, Launch{Paths: []string{stalling(t)}, Adjust: wide})
	tr.click(tr.grid.table, float32(tr.grid.table.TrackArea(0).X)-30, 10)
	kit.Equal(t, "the order after a click on the heading there", tr.state().Sort, "-cpu-clock")
}
