package query

import (
	"math"
	"slices"
	"time"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
)

// seriesOfRows is a working set laid out in time, without any values.
type seriesOfRows struct {
	lines []seriesLine
	// names has each once, in order.
	names []string
	// from and until are in seconds of Unix time, or count the moments if timed is not set.
	from, until float64
	timed       bool
}

type seriesLine struct {
	name int
	runs []runOfRows
}

type runOfRows struct {
	at   float64
	rows []*grid.Row
}

type seriesInput struct {
	table   *grid.Table
	measure model.MeasureID
}

// compute returns nil unless most rows are moments of series, and some series is long enough for a line.
func (in seriesInput) compute() *seriesOfRows {
	const shortestLine = 3
	lines, inSeries, having := in.lines()
	if 5*len(inSeries) < 4*having || !slices.ContainsFunc(lines, func(l seriesLine) bool { return len(l.runs) >= shortestLine }) {
		return nil
	}
	s, began := &seriesOfRows{lines: lines, from: math.Inf(1), until: math.Inf(-1)}, in.table.Column(model.TimeColumn)
	s.timed = began != nil && !slices.ContainsFunc(inSeries, func(r *grid.Row) bool { return began.Value(r).Kind() != model.Time })
	names := make([]string, len(lines))
	for i, line := range lines {
		names[i] = seriesName(in.table, line.runs[0].rows[0])
		for j := range line.runs {
			run := &line.runs[j]
			if s.timed {
				run.at = seconds(began.Value(run.rows[0]).Time())
			}
			s.from, s.until = min(s.from, run.at), max(s.until, run.at)
		}
	}
	if s.from == s.until {
		return nil
	}
	s.names = slices.Compact(slices.SortedFunc(slices.Values(names), model.CompareNatural))
	for i := range lines {
		lines[i].name, _ = slices.BinarySearchFunc(s.names, names[i], model.CompareNatural)
	}
	return s
}

// lines has each run at its moment's index. It also returns the rows in them, and how many have the measure at all.
func (in seriesInput) lines() (lines []seriesLine, inSeries []*grid.Row, having int) {
	places := map[*factor.Series]int{}
	for _, row := range in.table.Working {
		if in.table.Grouped || !row.Entries[0].Has(in.measure) {
			continue
		}
		having++
		moment := row.Moment(0)
		if moment.Series == nil || !moment.Series.Ordered {
			continue
		}
		place, known := places[moment.Series]
		if !known {
			place = len(lines)
			places[moment.Series], lines = place, append(lines, seriesLine{runs: make([]runOfRows, len(moment.Series.Runs))})
		}
		run := &lines[place].runs[moment.Index]
		run.at, run.rows, inSeries = float64(moment.Index), append(run.rows, row), append(inSeries, row)
	}
	for i := range lines {
		lines[i].runs = slices.DeleteFunc(lines[i].runs, func(run runOfRows) bool { return run.rows == nil })
	}
	return lines, inSeries, having
}

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// seriesName is its host, or else its version or its folder.
func seriesName(table *grid.Table, row *grid.Row) string {
	for _, column := range []*grid.Column{table.Host(), table.Version(), table.Column(model.DirColumnPrefix + "1")} {
		if column != nil && column.Value(row).Kind() != model.Empty {
			return column.Value(row).String()
		}
	}
	return ""
}
