package query

import (
	"context"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
)

// moments says how the working set lies in series. A series counts only with two runs or more in it.
type moments struct {
	layout *factor.Layout
	// present has the rising indexes of each series' runs that are in the working set.
	present map[*factor.Series][]int
	// mostSummed is the greatest number of moments of one series over which a merge would
	// add up levels or running totals, or 0.
	mostSummed int
	unordered  bool
}

type momentsInput struct {
	layout  *factor.Layout
	working *rowSet
}

func (in momentsInput) compute() *moments {
	m, lens := &moments{layout: in.layout, present: map[*factor.Series][]int{}}, in.working.lens
	isSummed := map[*factor.Series]bool{}
	for _, row := range in.working.rows {
		for i, e := range row.Entries {
			moment := row.Moment(i)
			if moment.Series == nil || row.IsGroup() && !e.Has(lens.Measure) {
				continue
			}
			indexes := m.present[moment.Series]
			if indexes == nil {
				isSummed[moment.Series] = lens.Nature(e) != model.Flow
			}
			m.present[moment.Series] = append(indexes, moment.Index)
		}
	}
	for series, indexes := range m.present {
		slices.Sort(indexes)
		indexes = slices.Compact(indexes)
		if len(indexes) < 2 {
			delete(m.present, series)
			continue
		}
		m.present[series], m.unordered = indexes, m.unordered || !series.Ordered
		if isSummed[series] {
			m.mostSummed = max(m.mostSummed, len(indexes))
		}
	}
	return m
}

// place returns an entry's position among the moments of its series, and their number. That is 0 outside a series.
func (m *moments) place(e *model.Entry) (position, count int) {
	moment := m.layout.MomentOf(e)
	position, _ = slices.BinarySearch(m.present[moment.Series], moment.Index)
	return position, len(m.present[moment.Series])
}

// isLast is true of the entries of each series' last moment.
func (m *moments) isLast(e *model.Entry) bool {
	position, count := m.place(e)
	return position == count-1
}

// lastWord does not claim an order of time where only the alphabet gave one.
func (m *moments) lastWord() string {
	if m.unordered {
		return "last"
	}
	return "latest"
}

// latestInput leaves out the earlier moments of whatever does not add up over time.
type latestInput struct {
	table   *grid.Table
	lens    model.Lens
	moments *moments
	changes *redrawn // nil unless only some objects of snapshots are drawn
}

func (in latestInput) compute() *rowSet {
	return newRowSet(in.lens, in.table.Keep(in.table.Working, func(e *model.Entry) bool {
		if in.changes != nil && isSnapshot(e) {
			return !in.changes.compared[e.Key]
		}
		position, count := in.moments.place(e)
		return position >= count-1 || e.Has(in.lens.Measure) && in.lens.Nature(e) == model.Flow
	}))
}

// meanMomentInput asks what there was at one time: the sum of each series' mean over its moments.
type meanMomentInput struct {
	working *rowSet
	moments *moments
	filter  *flame.Filter
}

func (in meanMomentInput) compute(ctx context.Context) (mean float64, err error) {
	for _, e := range in.working.entries {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		_, count := in.moments.place(e)
		mean += in.working.lens.Part(e, in.filter.Kept()).Amount.Float() / float64(max(1, count))
	}
	return mean, nil
}
