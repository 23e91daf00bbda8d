// Package stats holds the textbook methods that comparisons and trends share.
package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// FalseDiscoveries is the expected share of false verdicts among those that are given.
const FalseDiscoveries = 0.05

// MADToDeviation turns a median absolute deviation into a standard one.
const MADToDeviation = 1.48

// TwoSided returns the chance of a t at least this far from 0. Infinite freedom gives the normal distribution.
func TwoSided(t, freedom float64) float64 {
	const asGoodAsNormal = 1e6
	switch {
	case math.IsNaN(t):
		return 1
	case math.IsInf(t, 0):
		return 0
	case freedom > asGoodAsNormal:
		return math.Erfc(math.Abs(t) / math.Sqrt2)
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.CDF(-math.Abs(t))
}

// Critical returns the t whose two-sided p is as given.
func Critical(p, freedom float64) float64 {
	return -distuv.StudentsT{Sigma: 1, Nu: min(freedom, 1000)}.Quantile(p / 2)
}

// Cutoff returns the largest p that the Benjamini-Hochberg procedure accepts at a rate of false
// discoveries, or -1 if it accepts none.
func Cutoff(ps []float64, rate float64) float64 {
	sorted := slices.Sorted(slices.Values(ps))
	for n := len(sorted); n > 0; n-- {
		if sorted[n-1] <= rate*float64(n)/float64(len(sorted)) {
			return sorted[n-1]
		}
	}
	return -1
}

// Median sorts the values, of which there must be one at least, and returns their middle.
func Median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// A Variance is an estimate from few observations, of one among many like things.
type Variance struct {
	Value, Freedom float64
	// Expected is a rough guess at it, above 0. Only its proportions between the things matter.
	Expected float64
	// Size orders the things, so that each is held against those nearest to it.
	Size float64
}

const (
	// neighbours is how many things on each side of one set its prior.
	neighbours = 20
	// mostBorrowed bounds the borrowed degrees of freedom. Functions are nested in each other,
	// and so agree more than independent things would.
	mostBorrowed = 10
)

// Moderate lets variances borrow from each other, by the empirical Bayes method of Smyth (2004):
// a variance that is low by luck is raised toward those of its neighbours, and gains degrees of
// freedom by how well they agree. Unlike there, none is lowered, and one that lies far above
// its neighbours gains little.
func Moderate(variances []*Variance) {
	const fewest = 8
	variances = slices.DeleteFunc(slices.Clone(variances), func(v *Variance) bool { return v.Value <= 0 })
	if len(variances) < fewest {
		return
	}
	slices.SortStableFunc(variances, func(a, b *Variance) int { return cmp.Compare(a.Size, b.Size) })
	logs, before := make([]float64, len(variances)), make([]float64, len(variances)+1)
	for i, v := range variances {
		logs[i] = math.Log(v.Value/v.Expected) - logBias(v.Freedom)
		before[i+1] = before[i] + logs[i]
	}
	localMean := func(i int) float64 {
		from, to := max(0, i-neighbours), min(len(logs), i+neighbours+1)
		return (before[to] - before[from]) / float64(to-from)
	}
	var disagreement float64 // beyond what chance explains
	for i, v := range variances {
		disagreement += (math.Pow(logs[i]-localMean(i), 2) - logVariance(v.Freedom)) / float64(len(variances))
	}
	borrowed := min(mostBorrowed, float64(len(variances))/4)
	for borrowed > 0.5 && logVariance(borrowed) < disagreement {
		borrowed *= 0.9
	}
	for i, v := range variances {
		prior := v.Expected * math.Exp(localMean(i)+logBias(borrowed))
		gained := borrowed * min(1, 2*prior/v.Value)
		v.Value = max(v.Value, (gained*prior+v.Freedom*v.Value)/(gained+v.Freedom))
		v.Freedom += gained
	}
}

// logBias is the mean of the logarithm of a variance estimate whose true value is 1.
func logBias(freedom float64) float64 { return mathext.Digamma(freedom/2) - math.Log(freedom/2) }

// logVariance is the variance of that logarithm: the trigamma function of half the freedom.
func logVariance(freedom float64) float64 { return mathext.Zeta(2, freedom/2) }
