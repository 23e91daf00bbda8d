package cluster

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
)

const (
	// smallestGap is by how much the two sides of a split must differ in a function's share,
	// and separation is how many times the spread within them that must be.
	smallestGap = 0.15
	separation  = 6
	// A side lacks a function if it has less than this part of what the other has.
	lacking = 0.05
	// fewestSamples is what a row needs to have a say in where the splits are.
	fewestSamples = 10
	mostTried     = 40
)

// A split divides rows by their share of one function.
type split struct {
	function  model.FunctionID
	threshold float64
	// between is the variance between the two sides, which orders the splits.
	between float64
}

// splitOf finds the threshold that leaves the least variance within the sides, by Otsu's method.
func splitOf(column observe.Column, rows int) (best split, clean bool) {
	shares := slices.Sorted(slices.Values(column.Shares))
	var sum, squares, below, gap float64
	for _, share := range shares {
		sum, squares = sum+float64(share), squares+float64(share)*float64(share)
	}
	n := float64(rows)
	for i, share := range shares {
		if lower := float64(rows - len(shares) + i); lower > 0 {
			low, high := below/lower, (sum-below)/(n-lower)
			if between := lower * (n - lower) / n * (high - low) * (high - low); between > best.between {
				best, gap = split{column.Function, (low + high) / 2, between}, high-low
			}
		}
		below += float64(share)
	}
	within := math.Sqrt(max(0, squares-sum*sum/n-best.between) / max(1, n-2))
	return best, gap >= max(smallestGap, separation*within)
}

func (s split) apply(rows []*observe.Row) (sides [2][]*observe.Row) {
	for _, row := range rows {
		if row.Share(s.function) > s.threshold {
			sides[0] = append(sides[0], row)
		} else {
			sides[1] = append(sides[1], row)
		}
	}
	return sides
}

func withEnoughSamples(rows []*observe.Row) []*observe.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r *observe.Row) bool { return r.Samples() < fewestSamples })
}

// divide returns the best split of some rows into two roles.
func (f *finder) divide(rows []*observe.Row) (split, bool) {
	rows = withEnoughSamples(rows)
	var splits []split
	for _, column := range observe.Columns(rows, smallestGap) {
		if found, clean := splitOf(column, len(rows)); clean {
			splits = append(splits, found)
		}
	}
	slices.SortStableFunc(splits, func(a, b split) int { return cmp.Compare(b.between, a.between) })
	for _, candidate := range splits[:min(len(splits), mostTried)] {
		if f.areRoles(candidate.apply(rows)) {
			return candidate, true
		}
	}
	return split{}, false
}

// areRoles tells roles from what is better said otherwise: a few rows that do the usual work
// and something more are outliers, and a split that follows version or time is a change.
func (f *finder) areRoles(sides [2][]*observe.Row) bool {
	few, many := sides[0], sides[1]
	if len(few) > len(many) {
		few, many = many, few
	}
	switch {
	case len(few) == 0, len(few) == 1 && !f.isPart(few[0]), f.followsVersion(sides), f.dividesSeries(sides):
		return false
	case len(few) > 1 && 2*len(few) > len(many):
		return true
	}
	return hasOwnWork(few, many) && hasOwnWork(many, few)
}

// isPart is true of a thread or process, which may well be the only one in its role.
func (f *finder) isPart(row *observe.Row) bool {
	return len(f.collection.RunOf(row.Entries[0]).Entries) > 1
}

// hasOwnWork reports whether most rows of a side have a large function that the other side lacks.
func hasOwnWork(side, other []*observe.Row) bool {
	side, elsewhere := lists.Spread(side, sampled), meanShares(lists.Spread(other, sampled))
	count := 0
	for _, row := range side {
		for i, function := range row.Functions {
			if row.Shares[i] >= smallestGap && elsewhere[function] < lacking*float64(row.Shares[i]) {
				count++
				break
			}
		}
	}
	return 2*count >= len(side)
}

// followsVersion is true if some version nearly lacks a side. A role is in every version.
func (f *finder) followsVersion(sides [2][]*observe.Row) bool {
	counts := map[string][2]int{}
	for side, rows := range sides {
		for _, row := range rows {
			version := f.layout.Version.Of(f.collection.RunOf(row.Entries[0]))
			count := counts[version]
			count[side]++
			counts[version] = count
		}
	}
	for _, count := range counts {
		for side := range sides {
			expected := float64(count[0]+count[1]) * float64(len(sides[side])) / float64(len(sides[0])+len(sides[1]))
			if expected >= 1 && float64(count[side]) < expected/4 {
				return true
			}
		}
	}
	return false
}

// dividesSeries is true if much of the smaller side is targets that are on the other side at other times.
func (f *finder) dividesSeries(sides [2][]*observe.Row) bool {
	type target struct {
		series   *factor.Series
		namesake [2]string
	}
	counts := map[target][2]int{}
	for side, rows := range sides {
		for _, row := range rows {
			key := target{series: f.layout.MomentOf(row.Entries[0]).Series}
			if f.isPart(row) {
				key.namesake = factor.Namesake(row.Entries[0])
			}
			count := counts[key]
			count[side]++
			counts[key] = count
		}
	}
	divided := 0
	for key, count := range counts {
		if key.series != nil && count[0]+count[1] <= len(key.series.Runs) {
			divided += min(count[0], count[1])
		}
	}
	return 5*divided > min(len(sides[0]), len(sides[1]))
}
