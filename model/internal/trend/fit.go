// Package trend finds the functions that step, ramp or level off in a series of profiles.
package trend

import (
	"math"

	"flamebook/model/flame"
)

// Shape is how a value moved over time.
type Shape string

// The shapes.
const (
	Step Shape = "step"
	// Ramp is still rising or falling at the last moment.
	Ramp     Shape = "ramp"
	Levelled Shape = "levelled"
)

// FewestMoments is how long a series must be to have a trend.
const FewestMoments = 5

// A Fit is a line that stays at one level, moves straight to another, and stays there.
type Fit struct {
	Shape Shape
	// From is the last moment at the old level, and To the first at the new one.
	From, To      int
	Before, After float64

	// residual is the sum of squares that it leaves, and leverage that of its shape from 0 to 1.
	residual, leverage float64
}

// Since returns the first moment that shows the change.
func (f Fit) Since() int {
	if f.From == 0 && f.Shape != Step {
		return 0
	}
	return f.From + 1
}

// Difference returns the change from the old level to the new.
func (f Fit) Difference() float64 { return f.After - f.Before }

// progress returns how far the line has moved at a moment, from 0 to 1.
func (f Fit) progress(moment int) float64 {
	return min(1, max(0, float64(moment-f.From)/float64(f.To-f.From)))
}

// sums lets any line be fitted in constant time.
type sums struct {
	// values and timed have, for each moment, the sums before it of the values, and of those times their index.
	values, timed []float64
	squares       float64
}

func sumsOf(values []float64) sums {
	s := sums{values: make([]float64, len(values)+1), timed: make([]float64, len(values)+1)}
	for i, value := range values {
		s.values[i+1], s.timed[i+1] = s.values[i]+value, s.timed[i]+float64(i)*value
		s.squares += value * value
	}
	return s
}

// fit is least squares of the values on the line's progress.
func (s sums) fit(shape Shape, from, to int) Fit {
	last := len(s.values) - 1
	n, span, total := float64(last), float64(to-from), s.values[last]
	progress := (span-1)/2 + float64(last-to)
	leverage := (span-1)*(2*span-1)/(6*span) + float64(last-to) - progress*progress/n
	moving := (s.timed[to] - s.timed[from+1] - float64(from)*(s.values[to]-s.values[from+1])) / span
	difference := (moving + total - s.values[to] - progress*total/n) / leverage
	before := (total - difference*progress) / n
	return Fit{shape, from, to, before, before + difference, max(0, s.squares-total*total/n-difference*difference*leverage), leverage}
}

func better(a, b Fit) Fit {
	if b.residual < a.residual {
		return b
	}
	return a
}

// simplest returns the best step or ramp. A step has two moments or more on each side, and may
// have one between them, in which it happened. A ramp has four steps or more.
func (s sums) simplest() Fit {
	n := len(s.values) - 1
	best := s.fit(Ramp, 0, n-1)
	for from := 1; from+2 < n; from++ {
		best = better(best, s.fit(Step, from, from+1))
		if from+4 < n {
			best = better(better(best, s.fit(Step, from, from+2)), s.fit(Ramp, from, n-1))
		}
	}
	return best
}

// levelled returns the best line that moves for three steps or more, and then stays for a fifth of the series.
func (s sums) levelled() Fit {
	const places = 100 // tried for each end
	n := len(s.values) - 1
	best, stride := Fit{residual: math.Inf(1)}, n/places+1
	for from := 0; from < n; from += stride {
		for to := from + 3; to+max(3, n/5) <= n; to += stride {
			best = better(best, s.fit(Levelled, from, to))
		}
	}
	return best
}

// Best returns the line that fits some values, of which there must be FewestMoments. It says
// that they levelled off only if that fits clearly better than a step or a ramp.
func Best(values []float64) Fit {
	const clearly = 10 // as an F statistic
	s := sumsOf(values)
	simple, levelled := s.simplest(), s.levelled()
	if levelled.residual >= simple.residual || simple.Shape == Ramp && levelled.residual > simple.residual/2 {
		return simple
	}
	if simple.residual-levelled.residual < clearly*levelled.variance(values) {
		return simple
	}
	return levelled
}

// inflation returns how many moments count as one, since neighbours err alike.
func (f Fit) inflation(values []float64) float64 {
	const highest = 0.9
	var products, previous float64
	for i, value := range values {
		residual := value - f.Before - f.Difference()*f.progress(i)
		products, previous = products+residual*previous, residual
	}
	// What a fitted line leaves looks less correlated than it is.
	correlation := flame.Share(products, f.residual)
	correlation = min(highest, max(0, correlation+(2+4*max(0, correlation))/float64(len(values))))
	return (1 + correlation) / (1 - correlation)
}

// fitted is how many parameters a line has: two levels, and a time.
const fitted = 3

// variance returns the noise of one moment, as if the moments were independent.
func (f Fit) variance(values []float64) float64 {
	return f.residual / float64(len(values)-fitted) * f.inflation(values)
}
