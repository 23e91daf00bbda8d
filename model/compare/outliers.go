package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/observe"
)

const (
	// Threshold is the score from which a row is an outlier.
	Threshold = 6.0
	// madToDeviation turns a median absolute deviation into a standard one.
	madToDeviation = 1.48
	// smallestSpread keeps a function on which all rows agree from making much of a trifle.
	smallestSpread = 0.01
	// notableShare is what a function must reach in some row to be looked at.
	notableShare = 0.02
)

// Oddity is how far one row's shape lies from the others'.
type Oddity struct {
	Row     *grid.Row
	Score   float64
	Because []Cause
}

// Outlier reports whether the row stands out beyond chance.
func (o Oddity) Outlier() bool { return o.Score >= Threshold }

// Cause is a function in which a row differs. Both shares are from 0 to 1.
type Cause struct {
	Function       model.FunctionID
	Share, Typical float64
}

// shape is the share of each function in one row.
type shape struct {
	functions []model.FunctionID
	shares    []float32
	samples   float64 // 0 for an empty row, infinite for exact values
}

// norm is what is usual for one function.
type norm struct {
	function       model.FunctionID
	shares         []float32 // by row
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
	return min(robust, 2*math.Sqrt(samples)*min(angle(share, n.median), angle(share, n.pooled)))
}

// angle is the distance of two shares on the scale where sampling error is the same for all.
func angle(a, b float64) float64 {
	arc := func(share float64) float64 { return math.Asin(math.Sqrt(min(1, max(0, share)))) }
	return math.Abs(arc(a) - arc(b))
}

// Outliers ranks the rows that have the measure, the most unusual first.
func (s Setting) Outliers(ctx context.Context, rows []*grid.Row) ([]Oddity, error) {
	rows = s.Having(rows)
	shapes := make([]shape, len(rows))
	sets := make([][]*model.Entry, len(rows))
	for i, row := range rows {
		sets[i] = row.Entries
	}
	if err := s.observer().Each(ctx, sets, func(i int, p *observe.Profile) { shapes[i] = shapeOf(p) }); err != nil {
		return nil, err
	}
	norms := s.norms(shapes)
	oddities := make([]Oddity, len(rows))
	why := explainer{Setting: s, ctx: ctx, rows: rows, norms: norms}
	for i, row := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		oddities[i] = oddity(norms, i, shapes[i].samples)
		oddities[i].Row = row
		if oddities[i].Outlier() {
			causes, err := why.causes(i, shapes[i].samples)
			if err != nil {
				return nil, err
			}
			oddities[i].Because = causes
		}
	}
	slices.SortFunc(oddities, func(a, b Oddity) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), model.CompareNatural(a.Row.Key, b.Row.Key))
	})
	return oddities, nil
}

// oddity gives a row the score of its most unusual function.
func oddity(norms []norm, row int, samples float64) (o Oddity) {
	var worst *norm
	for i := range norms {
		n := &norms[i]
		if share := float64(n.shares[row]); math.Abs(share-n.median) > o.Score*n.spread {
			if score := n.score(share, samples); score > o.Score && samples > 0 {
				o.Score, worst = score, n
			}
		}
	}
	if worst != nil {
		o.Because = []Cause{{worst.function, float64(worst.shares[row]), worst.median}}
	}
	return o
}

func shapeOf(p *observe.Profile) shape {
	tree, functions := p.Tree, p.Functions
	if tree.Kept == 0 {
		return shape{}
	}
	found := shape{make([]model.FunctionID, len(functions)), make([]float32, len(functions)), tree.Kept / p.Period}
	for i, function := range functions {
		found.functions[i], found.shares[i] = function.ID, float32(function.Weight/tree.Kept)
	}
	return found
}

// norms returns nil if too few rows have samples to weight what is usual.
func (s Setting) norms(shapes []shape) []norm {
	c := s.Lens.Collection
	slots := make([]int32, c.Sizes().Functions) // by function: its norm, plus one
	var norms []norm
	for _, found := range shapes {
		for i, function := range found.functions {
			if found.shares[i] >= notableShare && slots[function] == 0 {
				slots[function] = 1
				norms = append(norms, norm{function: function, shares: make([]float32, len(shapes))})
			}
		}
	}
	slices.SortFunc(norms, func(a, b norm) int { return c.CompareFunctions(a.function, b.function) })
	for i := range norms {
		slots[norms[i].function] = int32(i + 1)
	}
	var filled []int
	for row, found := range shapes {
		if found.samples > 0 {
			filled = append(filled, row)
		}
		for i, function := range found.functions {
			if slot := slots[function]; slot != 0 {
				norms[slot-1].shares[row] = found.shares[i]
			}
		}
	}
	if len(filled) < FewestRows {
		return nil
	}
	values := make([]float64, len(filled))
	for i := range norms {
		norms[i].estimate(shapes, filled, values)
	}
	floorSpreads(norms, len(filled))
	return norms
}

func (n *norm) estimate(shapes []shape, rows []int, values []float64) {
	// Beyond this many samples a row gets no more weight, so that one large row cannot set the norm.
	const plenty = 1000
	var samples float64
	for i, row := range rows {
		values[i] = float64(n.shares[row])
		weight := min(shapes[row].samples, plenty)
		n.pooled, samples = n.pooled+weight*values[i], samples+weight
	}
	n.pooled, n.median = n.pooled/samples, Median(values)
	for i := range values {
		values[i] = math.Abs(values[i] - n.median)
	}
	n.spread = madToDeviation * Median(values)
}

// floorSpreads guards against a spread that is small by luck, which among few rows some function's
// always is. No function gets less than is usual for functions of its size.
func floorSpreads(norms []norm, rows int) {
	size := func(n *norm) float64 { return math.Sqrt(max(0, n.median*(1-n.median))) }
	relative := []float64{0}
	for i := range norms {
		if n := &norms[i]; n.median >= notableShare && n.median <= 1-notableShare {
			relative = append(relative, n.spread/size(n))
		}
	}
	usual, few := Median(relative), float64(rows)/(float64(rows)-1)
	for i := range norms {
		n := &norms[i]
		n.spread = few*max(n.spread, usual*size(n)) + smallestSpread
	}
}

// Median sorts the values, of which there must be one at least, and returns their middle.
func Median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
