package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
	"flamebook/model/view"
)

const day = 24 * time.Hour

// History is what the strip shows of series: one line for each over time, of its total or of the selected function.
type History struct {
	// Lines has the highest first.
	Lines []HistoryLine
	// Names are those of the lines, each once and in order. A host has one line for each version.
	Names []string
	// Subject says what the values are of. Lowest and Highest are the ends of their axis.
	Subject, Unit   string
	Lowest, Highest float64
	// Marks are the moments of the findings in this measure.
	Marks []HistoryMark

	// from and until are in seconds of Unix time, or count the moments if timed is not set.
	from, until float64
	timed       bool
}

// A HistoryLine is one series.
type HistoryLine struct {
	// Name is an index of the history's Names.
	Name   int
	Points []HistoryPoint
}

// A HistoryPoint is one run.
type HistoryPoint struct {
	// Place is along the axis of time, from 0 to 1.
	Place, Value float64
	// Row is the run's first.
	Row *grid.Row
}

// A HistoryMark is a place on the axis of time, with what is said of it.
type HistoryMark struct {
	Place float64
	Text  string
}

type historyInput struct {
	table    *grid.Table
	lens     model.Lens
	filter   *flame.Filter
	function model.FunctionID
	shares   bool
	findings *Findings // nil until they are there
}

// compute returns nil unless most rows are moments of series that are long enough for a line.
func (in historyInput) compute(ctx context.Context) (*History, error) {
	series, names := in.series()
	if series == nil {
		return nil, nil
	}
	c, stacks, began := in.lens.Collection, in.filter.Kept(), in.table.Column(model.TimeColumn)
	h := &History{Subject: c.Measures[in.lens.Measure].Name, Unit: in.lens.Unit(), from: math.Inf(1), until: math.Inf(-1)}
	h.Names = slices.Compact(slices.SortedFunc(slices.Values(names), model.CompareNatural))
	h.timed = began != nil && !slices.ContainsFunc(slices.Concat(series...), func(r *grid.Row) bool { return began.Value(r).Kind() != model.Time })
	if in.function != 0 {
		stacks, h.Subject = in.filter.Holding(in.function), h.Subject+" in "+c.Name(in.function)
	}
	if in.shares {
		h.Unit = model.Percent
	}
	for i, rows := range series {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		name, _ := slices.BinarySearchFunc(h.Names, names[i], model.CompareNatural)
		line := HistoryLine{Name: name, Points: in.points(rows, stacks)}
		for j := range line.Points {
			p := &line.Points[j]
			if h.timed {
				p.Place = seconds(began.Value(p.Row).Time())
			}
			h.from, h.until, h.Lowest, h.Highest = min(h.from, p.Place), max(h.until, p.Place), min(h.Lowest, p.Value), max(h.Highest, p.Value)
		}
		h.Lines = append(h.Lines, line)
	}
	if h.from == h.until {
		return nil, nil
	}
	h.finish(in.findings, c.Measures[in.lens.Measure].Name)
	return h, nil
}

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// series returns the rows of each in order of time, and its name.
func (in historyInput) series() (series [][]*grid.Row, names []string) {
	const shortestLine = 3
	layout, places, having, longest := in.table.Layout(), map[*factor.Series]int{}, 0, 0
	momentOf := func(r *grid.Row) factor.Moment { return layout.MomentOf(r.Entries[0]) }
	for _, row := range in.table.Working {
		if in.table.Grouped || !row.Entries[0].Has(in.lens.Measure) {
			continue
		}
		having++
		of := momentOf(row).Series
		if of == nil || !of.Ordered {
			continue
		}
		if _, known := places[of]; !known {
			places[of], series, names = len(series), append(series, nil), append(names, seriesName(in.table, row))
		}
		series[places[of]] = append(series[places[of]], row)
	}
	inSeries := 0
	for _, rows := range series {
		slices.SortStableFunc(rows, func(a, b *grid.Row) int { return momentOf(a).Index - momentOf(b).Index })
		runs := slices.CompactFunc(slices.Clone(rows), func(a, b *grid.Row) bool { return momentOf(a) == momentOf(b) })
		inSeries, longest = inSeries+len(rows), max(longest, len(runs))
	}
	if longest < shortestLine || 5*inSeries < 4*having {
		return nil, nil
	}
	return series, names
}

// seriesName is its host, or else its version or its folder.
func seriesName(table *grid.Table, row *grid.Row) string {
	for _, column := range []*grid.Column{table.Host(), table.Version(), table.Column(model.DirColumnPrefix + "1")} {
		if column != nil && column.Value(row).Kind() != model.Empty {
			return column.Value(row).String()
		}
	}
	return ""
}

// points adds up the rows of each run. A point's place is its moment's index.
func (in historyInput) points(rows []*grid.Row, stacks model.StackSet) (points []HistoryPoint) {
	var wholes []float64
	for _, row := range rows {
		index := float64(in.table.Layout().MomentOf(row.Entries[0]).Index)
		if len(points) == 0 || points[len(points)-1].Place != index {
			points, wholes = append(points, HistoryPoint{Place: index, Row: row}), append(wholes, 0)
		}
		value, weight := valueIn(in.lens, row, stacks)
		if in.shares {
			_, whole := valueIn(in.lens, row, nil)
			value, wholes[len(points)-1] = weight, wholes[len(points)-1]+whole
		}
		points[len(points)-1].Value += value
	}
	for i := 0; in.shares && i < len(points); i++ {
		points[i].Value = 100 * flame.Share(points[i].Value, wholes[i])
	}
	return points
}

func (h *History) placeOf(at float64) float64 { return (at - h.from) / (h.until - h.from) }

func (h *History) finish(findings *Findings, measure string) {
	for _, line := range h.Lines {
		for i := range line.Points {
			line.Points[i].Place = h.placeOf(line.Points[i].Place)
		}
	}
	peak := func(line HistoryLine) float64 {
		return slices.MaxFunc(line.Points, func(a, b HistoryPoint) int { return cmp.Compare(a.Value, b.Value) }).Value
	}
	slices.SortStableFunc(h.Lines, func(a, b HistoryLine) int { return cmp.Compare(peak(b), peak(a)) })
	if findings == nil || !h.timed {
		return
	}
	for _, f := range findings.Findings {
		if place := h.placeOf(seconds(f.Since)); f.Measure == measure && !f.Since.IsZero() && place > 0 && place <= 1 {
			h.Marks = append(h.Marks, HistoryMark{place, f.Text})
		}
	}
}

// CurrentPoint returns the point of the run that stepping is at, or nil.
func (s *Screen) CurrentPoint() *HistoryPoint {
	if s.History == nil || s.Current < 0 || !s.State.Stepping() {
		return nil
	}
	run := s.Collection.RunOf(s.Grid.Rows[s.Current].Entries[0])
	for _, line := range s.History.Lines {
		if at := slices.IndexFunc(line.Points, func(p HistoryPoint) bool { return s.Collection.RunOf(p.Row.Entries[0]) == run }); at >= 0 {
			return &line.Points[at]
		}
	}
	return nil
}

// Timed reports whether the runs have times, so that a stretch can be selected.
func (h *History) Timed() bool { return h.timed }

func (h *History) timeAt(place float64) time.Time {
	return time.UnixMicro(int64(math.Round(1e6 * (h.from + place*(h.until-h.from))))).UTC()
}

// Stretch returns the time between two places, from the first run in it to the last. It is zero if there is none.
func (h *History) Stretch(from, until float64) view.Stretch {
	first, last := math.Inf(1), math.Inf(-1)
	for _, line := range h.Lines {
		for _, p := range line.Points {
			if p.Place >= from && p.Place <= until {
				first, last = min(first, p.Place), max(last, p.Place)
			}
		}
	}
	if first > last || !h.timed {
		return view.Stretch{}
	}
	return view.Stretch{From: h.timeAt(first).Format(time.RFC3339), Until: h.timeAt(last).Format(time.RFC3339)}
}

// Ticks returns at most so many round times, or numbers of moments.
func (h *History) Ticks(most int) (ticks []HistoryMark) {
	steps := []float64{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000}
	if h.timed {
		const minute, hour, day = 60, 3600, 86400
		steps = []float64{1, 2, 5, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 30 * minute, hour, 2 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 28 * day}
	}
	wanted := (h.until - h.from) / float64(max(1, most))
	step := math.Ceil(wanted/steps[len(steps)-1]) * steps[len(steps)-1]
	if at, _ := slices.BinarySearch(steps, wanted); at < len(steps) {
		step = steps[at]
	}
	for at := math.Ceil(h.from/step) * step; at <= h.until; at += step {
		text := "run " + strconv.Itoa(int(at)+1)
		if h.timed {
			text = tickText(time.Unix(int64(at), 0).UTC(), step)
		}
		ticks = append(ticks, HistoryMark{h.placeOf(at), text})
	}
	return ticks
}

func tickText(at time.Time, step float64) string {
	switch {
	case at.Equal(at.Truncate(day)):
		return at.Format("Jan 2")
	case step < 60:
		return at.Format(time.TimeOnly)
	}
	return at.Format("15:04")
}

// A HistorySpan is the places from one to another.
type HistorySpan struct {
	From, Until float64
	Exists      bool
}

func (s *HistorySpan) include(place float64) {
	if !s.Exists {
		*s = HistorySpan{place, place, true}
	}
	s.From, s.Until = min(s.From, place), max(s.Until, place)
}

// HistorySpans are the parts of a history that a view has picked out.
type HistorySpans struct {
	// Baseline only exists if it is all the runs of some stretch.
	Stretch, Baseline HistorySpan
}

type historySpansInput struct {
	history *History
	stretch view.Stretch
	base    *rowSet // nil outside a comparison
}

func (in historySpansInput) compute() (spans HistorySpans) {
	h := in.history
	if h == nil {
		return spans
	}
	for _, edge := range []string{in.stretch.From, in.stretch.Until} {
		if at, err := time.Parse(time.RFC3339, edge); err == nil && h.timed {
			spans.Stretch.include(min(1, max(0, h.placeOf(seconds(at)))))
		}
	}
	inBase := map[*model.Entry]bool{}
	for i := 0; in.base != nil && i < len(in.base.entries); i++ {
		inBase[in.base.entries[i]] = true
	}
	var others []float64
	for _, line := range h.Lines {
		for _, p := range line.Points {
			if inBase[p.Row.Entries[0]] {
				spans.Baseline.include(p.Place)
			} else {
				others = append(others, p.Place)
			}
		}
	}
	if slices.ContainsFunc(others, func(place float64) bool { return place >= spans.Baseline.From && place <= spans.Baseline.Until }) {
		spans.Baseline = HistorySpan{}
	}
	return spans
}
