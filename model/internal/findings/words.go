package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"flamebook/model"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/words"
)

// roughPercent has fewer digits than a table's figures, since it stands in a sentence.
func roughPercent(share float64) string {
	share *= 100
	switch {
	case share == 0 || share >= 9.95:
		return model.HumanFloat(math.Round(share), model.Count) + " %"
	case share < 0.095:
		return fmt.Sprintf("%.2f %%", share)
	}
	return fmt.Sprintf("%.1f %%", share)
}

// someOf lists a few names, and counts many.
func someOf(names []string, all int, one, many string) string {
	const few = 3
	switch {
	case len(names) == all && all > 2:
		return "all " + words.Counted(all, one, many)
	case len(names) <= few:
		return words.Listed(names)
	}
	return words.Count(len(names)) + " of " + words.Counted(all, one, many)
}

// amount rounds a mean of counts to what is worth reading.
func amount(value float64, unit string) string {
	if unit == model.Count && math.Abs(value) >= 10 {
		value = math.Round(value)
	}
	return model.HumanFloat(value, unit)
}

// noun is the measure's name, which for a count is that of the things counted.
func (f Finding) noun() string {
	if f.Unit == model.Count && (f.Measure == "goroutine" || f.Measure == "thread") {
		return f.Measure + "s"
	}
	return f.Measure
}

// quantity writes "3 s of cpu", or "40 goroutines".
func (f Finding) quantity(value float64) string {
	return amount(value, f.Unit) + either(f.Unit == model.Count, " ", " of ") + f.noun()
}

// fromTo writes "from 2 s to 3 s of cpu a run (+50 %)".
func (f Finding) fromTo(each string) string {
	text := fmt.Sprintf("from %s to %s%s", amount(f.Before, f.Unit), f.quantity(f.After), each)
	switch ratio := f.After / f.Before; {
	case f.Before <= 0 || f.After <= 0 || ratio >= 100:
		return text
	case ratio >= 2:
		return fmt.Sprintf("%s (%.1f times)", text, ratio)
	case ratio >= 1:
		return fmt.Sprintf("%s (+%s)", text, roughPercent(ratio-1))
	default:
		return fmt.Sprintf("%s (-%s)", text, roughPercent(1-ratio))
	}
}

func (v *survey) each() string {
	if v.nature == model.Flow {
		return " a run"
	}
	return ""
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// clockOf returns the shortest way to write times that tells those of a series apart.
func clockOf(first, last time.Time, moments int) func(time.Time) string {
	layout := "15:04"
	if last.Sub(first) < time.Duration(moments-1)*time.Minute {
		layout = time.TimeOnly
	}
	if first.UTC().YearDay() != last.UTC().YearDay() || first.Year() != last.Year() {
		layout = "Jan 2 " + layout
	}
	return func(t time.Time) string { return t.UTC().Format(layout) }
}

// targetOf names the series that an entry would be in: by its host, or by the chosen columns.
func (x *searcher) targetOf(e *model.Entry) string {
	var cells []string
	for _, column := range x.targets {
		cells = append(cells, x.Table.CellOf(column, e).String())
	}
	return strings.Join(cells, " ")
}

func distinct(rows []*observe.Row, nameOf func(*observe.Row) string) []string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = nameOf(row)
	}
	slices.SortFunc(names, model.CompareNatural)
	return slices.Compact(names)
}

func (x *searcher) labelOf(row *observe.Row) string {
	if len(row.Entries) == 1 {
		return row.Entries[0].Label
	}
	return x.runOf(row).Label
}
