package outlier

import (
	"math"
	"slices"

	"flamebook/model/internal/observe"
	"flamebook/model/internal/stats"
)

const (
	// smallestSpread keeps a function on which all rows agree from making much of a trifle.
	smallestSpread = 0.01
	// notableShare is what a function must reach in some row to be looked at.
	notableShare = 0.02
	// Beyond plenty of samples a row gets no more weight, so that one large row cannot set the norm.
	plenty = 1000
)

// norm is what is usual for one function.
type norm struct {
	observe.Column
	median, spread float64
	// pooled is its share of all samples. In rows with few, the median is a poor guess at that.
	pooled float64
}

// score is the distance from the usual: in units of the rows' own spread, but never more
// than in units of the row's sampling error.
func (n *norm) score(share, samples float64) float64 {
	robust := math.Abs(share-n.median) / n.spread
	if robust < 1 || math.IsInf(samples, 1) {
		return robust
	}
	return min(robust, 2*math.Sqrt(samples/n.Coarseness)*min(angle(share, n.median), angle(share, n.pooled)))
}

// angle is the distance of two shares on the scale where sampling error is the same for all.
func angle(a, b float64) float64 {
	arc := func(share float64) float64 { return math.Asin(math.Sqrt(min(1, max(0, share)))) }
	return math.Abs(arc(a) - arc(b))
}

// normsOf takes rows that have samples. Its spreads have no floor yet.
func normsOf(rows []*observe.Row) []norm {
	var weights float64
	for _, row := range rows {
		weights += min(row.Samples(), plenty)
	}
	columns, buffer := observe.Columns(rows, notableShare), make([]float64, len(rows))
	norms := make([]norm, len(columns))
	for i, column := range columns {
		n := &norms[i]
		n.Column = column
		for j, row := range column.Rows {
			n.pooled += min(rows[row].Samples(), plenty) * float64(column.Shares[j]) / weights
		}
		if 2*len(column.Rows) < len(rows) {
			continue // most rows lack it, so median and spread are 0
		}
		values := column.Dense(buffer)
		n.median = stats.Median(values)
		for j := range values {
			values[j] = math.Abs(values[j] - n.median)
		}
		n.spread = stats.MADToDeviation * stats.Median(values)
	}
	return norms
}

// A spreadFloor guards against a spread that is small by luck, which among few rows some function's
// always is. No function gets less than is usual for functions of its size.
type spreadFloor struct {
	// usual is the median spread for a size of 1, and few makes up for having few rows.
	usual, few float64
}

func floorOf(norms []norm, rows int) spreadFloor {
	relative := []float64{0}
	for i := range norms {
		if n := &norms[i]; n.median >= notableShare && n.median <= 1-notableShare {
			relative = append(relative, n.spread/n.size())
		}
	}
	return spreadFloor{stats.Median(relative), float64(rows) / (float64(rows) - 1)}
}

func (f spreadFloor) raise(n *norm) {
	n.spread = f.few*max(n.spread, f.usual*n.size()) + smallestSpread
}

func (n *norm) size() float64 { return math.Sqrt(max(0, n.median*(1-n.median))) }

func (n *norm) shareIn(row int) float64 {
	if at, found := slices.BinarySearch(n.Rows, int32(row)); found {
		return float64(n.Shares[at])
	}
	return 0
}
