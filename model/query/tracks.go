package query

import (
	"cmp"
	"math"
	"sort"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/activity"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Tracks is the work of each row of the grid over time, under one axis. Like a grid's cells, a track
// is made when it is asked for, at a cost that follows its width.
type Tracks struct {
	Axis paint.Axis

	lens        model.Lens
	table       *grid.Table
	times       *timedRows
	work, lit   *rowActivity // lit is nil if no frame is selected or found
	sum, litSum *sumActivity
	// shown is the row that is stepped to, or TotalRow.
	shown int
}

// TotalRow stands for the working set in the methods of Tracks.
const TotalRow = -1

func (e *Engine) showTracks(s *Screen, a *Answer) (err error) {
	chosen, found := e.screen.chosen.get(chosenIn(s.Collection, s.State)), e.screen.found.get(foundInput{s.Collection, s.State.Find})
	s.Tracks, err = e.time.tracks(a, chosen, found)
	if s.Tracks == nil {
		return err
	}
	s.Tracks.Axis.Range = s.State.Range.On(s.Tracks.Axis.Length) // a search may have moved it
	if notice := s.Tracks.extensionNotice(); notice != "" {
		s.Notices = append(s.Notices, notice)
	}
	return nil
}

// tracks returns nil if nothing has timestamps. Like the panels, tracks do not heed a pivot.
func (st *timeStages) tracks(a *Answer, chosen model.FunctionID, found []bool) (t *Tracks, err error) {
	times, c, filter := st.timedRows(a), a.Lens.Collection, a.plain.filter
	if times == nil {
		return nil, nil
	}
	t = &Tracks{Axis: axisOf(a, times), lens: a.Lens, table: a.Table, times: times, shown: TotalRow}
	if a.State.Stepping() && a.Current != nil {
		t.shown = a.Table.Index(a.Current.Key)
	}
	work := st.workStacks.get(workStacksInput{c, filter})
	t.work, err = st.work.get(a.ctx, rowActivityInput{times, work})
	if err != nil {
		return nil, err
	}
	t.sum = st.sum.get(sumActivityInput{c, times, a.working.entries, work})
	if chosen == 0 && found == nil {
		return t, nil
	}
	lit := st.litStacks.get(litStacksInput{c, filter, chosen, found})
	t.lit, err = st.lit.get(a.ctx, rowActivityInput{times, lit})
	if err != nil {
		return nil, err
	}
	t.litSum = st.litSum.get(sumActivityInput{c, times, a.working.entries, lit})
	return t, nil
}

func axisOf(a *Answer, times *timedRows) paint.Axis {
	return paint.Axis{
		Length: times.length, Range: a.State.Range.On(times.length),
		Window: windowIn(a.Lens, times.rows[0][0], times.length), Windowed: a.Lens.Window != model.Window{}, Clearable: true,
	}
}

// windowIn returns where the window lies for an entry. Edges on the runs' own clocks differ between runs.
func windowIn(lens model.Lens, e *model.Entry, length int64) view.Range {
	from, until := lens.Edges(e)
	return view.Range{From: min(from, length), Until: min(until, length)}
}

// Row returns the track of a row of the grid, or of TotalRow, for a width in units. It reports
// false if the row has no timestamps. All rows but the total have the same scale.
func (t *Tracks) Row(row int, width float64) (paint.Track, bool) { return t.track(row, t.Axis, width) }

// Shown returns the track of what the flamegraph is drawn from. With whole, it spans all of the axis.
func (t *Tracks) Shown(width float64, whole bool) paint.Track {
	axis := t.Axis
	if whole {
		axis = axis.Whole()
	}
	track, _ := t.track(t.shown, axis, width)
	return track
}

// trackSource is what one track is made from. Its work is nil if the row has no timestamps.
type trackSource struct {
	work, lit *activity.Index
	peak      float64
	marks     []model.Mark
}

func (t *Tracks) source(row int) (s trackSource) {
	if row == TotalRow {
		s = trackSource{work: t.sum.index, peak: t.sum.peak, marks: t.sum.marks}
		if t.litSum != nil {
			s.lit, s.peak = t.litSum.index, cmp.Or(s.peak, t.litSum.peak)
		}
		return s
	}
	first := t.table.Rows[row].Entries[0]
	s = trackSource{work: t.work.indexes[first], peak: t.work.peak, marks: t.times.marks[first]}
	if t.lit != nil {
		s.lit, s.peak = t.lit.indexes[first], cmp.Or(s.peak, t.lit.peak)
	}
	return s
}

func binsOf(axis paint.Axis, width float64) activity.Bins {
	const narrowestBar = 1.5
	return activity.Cover(axis.Range.From, axis.Range.Until, int(width/narrowestBar))
}

func (t *Tracks) track(row int, axis paint.Axis, width float64) (paint.Track, bool) {
	source, bins := t.source(row), binsOf(axis, width)
	track := paint.Track{Axis: axis, Start: bins.From(), Pitch: bins.Width()}
	if source.work == nil {
		return track, false
	}
	heights := func(index *activity.Index) []float64 {
		bars := index.Rates(bins)
		for i, rate := range bars {
			bars[i] = min(1, flame.Share(rate, source.peak))
		}
		return bars
	}
	track.Bars, track.Marks = heights(source.work), marksIn(source.marks, axis.Range, bins.Width())
	if source.lit != nil {
		track.Lit = heights(source.lit)
	}
	if row != TotalRow {
		track.Axis.Window = windowIn(t.lens, t.table.Rows[row].Entries[0], t.Axis.Length)
	}
	track.Extended = t.extension(source.marks, track.Axis.Window)
	return track, true
}

// extension returns the dump to which a window is extended, or 0.
func (t *Tracks) extension(marks []model.Mark, window view.Range) int64 {
	next := sort.Search(len(marks), func(i int) bool { return marks[i].From >= window.Until })
	if t.Axis.Windowed && next < len(marks) && marks[next].Name == model.DumpMark && marks[next].From > window.Until {
		return marks[next].From
	}
	return 0
}

// marksIn returns those that reach into a range, and of those that are near each other, the first and the last.
func marksIn(marks []model.Mark, r view.Range, near int64) (shown []model.Mark) {
	after := func(time int64) int {
		return sort.Search(len(marks), func(i int) bool { return marks[i].From > time })
	}
	for at := max(0, after(r.From-1)-1); at < len(marks) && marks[at].From <= r.Until; {
		if marks[at].Until >= r.From {
			shown = append(shown, marks[at])
		}
		at = max(at+1, after(marks[at].From+near)-1)
	}
	return shown
}

// Describe says what a row's track shows at a time, when it has a width in units.
func (t *Tracks) Describe(row int, time int64, width float64) []Cell {
	return t.describe(row, t.Axis, time, width)
}

// DescribeShown is Describe for the track of Shown.
func (t *Tracks) DescribeShown(time int64, width float64, whole bool) []Cell {
	if whole {
		return t.describe(t.shown, t.Axis.Whole(), time, width)
	}
	return t.describe(t.shown, t.Axis, time, width)
}

func (t *Tracks) describe(row int, axis paint.Axis, time int64, width float64) []Cell {
	lines, source := []Cell{{Text: axis.Format(time), Tone: Strong}}, t.source(row)
	if source.work == nil {
		return lines
	}
	pitch := binsOf(axis, width).Width()
	bin := activity.Cover(time/pitch*pitch, time/pitch*pitch+pitch, 1)
	measure := t.lens.Collection.Measures[t.lens.Measure].Name
	say := func(index *activity.Index, before, after string) {
		if rate := index.Rates(bin)[0]; rate > 0 {
			lines = append(lines, Cell{Text: before + "about " + model.HumanFloat(1e9*rate, t.lens.Unit()) + " per second" + after})
		}
	}
	say(source.work, measure+" ", "")
	if source.lit != nil {
		say(source.lit, "", " in the highlighted frames")
	}
	const mostMarks = 3
	near := marksIn(source.marks, view.Range{From: time - 2*pitch, Until: time + 2*pitch}, 0)
	for _, mark := range near[:min(len(near), mostMarks)] {
		lines = append(lines, Cell{Text: describeMark(axis, mark)})
	}
	if track, _ := t.track(row, axis, 1); track.Extended > 0 {
		lines = append(lines, Cell{Text: "the window is extended to the dump at " + axis.Format(track.Extended)})
	}
	return lines
}

func describeMark(axis paint.Axis, mark model.Mark) string {
	text := mark.Name + " at " + axis.Format(mark.From)
	if mark.Until > mark.From {
		text += " for " + model.HumanFloat(float64(mark.Until-mark.From), model.Nanoseconds)
	}
	return text
}

// extensionNotice says how far the window counts beyond its end, or is empty.
func (t *Tracks) extensionNotice() string {
	if !t.Axis.Windowed {
		return ""
	}
	var earliest, latest int64
	for _, row := range t.times.rows {
		if dump := t.extension(t.times.marks[row[0]], windowIn(t.lens, row[0], t.Axis.Length)); dump > 0 {
			earliest, latest = min(cmp.Or(earliest, dump), dump), max(latest, dump)
		}
	}
	switch {
	case latest == 0:
		return ""
	case t.Axis.Format(earliest) == t.Axis.Format(latest):
		return "the window is extended to the next heap dump, at " + t.Axis.Format(latest)
	}
	return "the window is extended to each row's next heap dump, at " + t.Axis.Format(latest) + " at the latest"
}

// Select returns the state with a stretch as its time window. An edge at either end of the axis
// stays open. The others are rounded to about a ten-thousandth of the range, which keeps saved views readable.
func (t *Tracks) Select(state view.State, window view.Range) view.State {
	step := int64(math.Pow10(max(0, int(math.Log10(float64(t.Axis.Range.Length())))-4)))
	rounded := func(time int64) int64 { return (time + step/2) / step * step }
	state.From = model.Edge{Set: window.From > 0, Nanos: rounded(window.From)}.String()
	state.Until = model.Edge{Set: window.Until < t.Axis.Length, Nanos: rounded(window.Until)}.String()
	return state
}

// ZoomToWindow returns the state with the time window in view, if there is one.
func (t *Tracks) ZoomToWindow(state view.State) view.State {
	if !t.Axis.Windowed {
		return state
	}
	margin := t.Axis.Window.Length() / 20 // so that its edges can be dragged
	return state.ShowRange(view.Range{From: t.Axis.Window.From - margin, Until: t.Axis.Window.Until + margin}, t.Axis.Length)
}
