package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"flamebook/model"
	"flamebook/model/grid"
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

type historyStages struct {
	series  memo[seriesInput, *seriesOfRows]
	history memo[historyInput, *History]
	spans   memo[historySpansInput, HistorySpans]
	// With a stretch, the strip has too few rows, and these make one that has all.
	allRows memo[workingSetInput, *rowSet]
	strip   cache[stripInput, *Strip]
}

// show takes the values from the screen's strip.
func (st *historyStages) show(s *Screen, a *Answer, chosen model.FunctionID) (err error) {
	series, strip := st.series.get(seriesInput{a.unstretched, a.Lens.Measure}), s.Strip
	if series == nil {
		return nil
	}
	if a.unstretched != a.selected {
		all := stripOf(a, chosen)
		all.table, all.working, all.base = a.unstretched, st.allRows.get(workingSetInput{a.unstretched, a.Lens}), nil
		strip, err = st.strip.get(a.ctx, all)
		if err != nil {
			return err
		}
	}
	s.History = st.history.get(historyInput{series, strip, a.State.Measure, s.Findings})
	s.HistorySpans = st.spans.get(historySpansInput{s.History, a.State.Stretch, a.base})
	return nil
}

type historyInput struct {
	series   *seriesOfRows
	strip    *Strip
	measure  string
	findings *Findings // nil until they are there
}

func (in historyInput) compute() *History {
	h := &History{Names: in.series.names, Subject: in.measure, Unit: in.strip.unit, from: in.series.from, until: in.series.until, timed: in.series.timed}
	if in.strip.Subject != in.measure {
		h.Subject += " in " + in.strip.Subject
	}
	for _, series := range in.series.lines {
		line := HistoryLine{Name: series.name, Points: make([]HistoryPoint, len(series.runs))}
		for i, run := range series.runs {
			value := in.strip.sum(run.rows)
			line.Points[i], h.Lowest, h.Highest = HistoryPoint{h.placeOf(run.at), value, run.rows[0]}, min(h.Lowest, value), max(h.Highest, value)
		}
		h.Lines = append(h.Lines, line)
	}
	h.finish(in.findings, in.measure)
	return h
}

func (h *History) placeOf(at float64) float64 { return (at - h.from) / (h.until - h.from) }

func (h *History) finish(findings *Findings, measure string) {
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
	if spans.Stretch.Exists && in.stretch.Until == "" {
		spans.Stretch.include(1)
	}
	if in.base == nil {
		return spans
	}
	inBase := map[*model.Entry]bool{}
	for _, e := range in.base.entries {
		inBase[e] = true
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
