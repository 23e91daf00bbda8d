package compare

import (
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
)

const (
	mostCauses = 5
	// lesserThreshold is the score that makes a function a further cause of a known outlier.
	lesserThreshold = 4.0
	// nearly is the part of a figure that counts as all of it.
	nearly = 0.88
)

// explainer names the functions in which an outlier's differences begin.
type explainer struct {
	Setting
	ctx   context.Context
	rows  []*grid.Row
	norms []norm

	merged *flame.Tree // of all rows; it shows what usually goes with a function that a row lacks
}

// causes takes the largest difference, finds where it begins, and takes that out of the
// row. Its callers and callees, and all that it crowded out, then look usual again; what
// still does not is the next cause.
func (x *explainer) causes(row int, samples float64) ([]Cause, error) {
	own, err := x.observer().Tree(x.ctx, x.rows[row].Entries)
	if err != nil {
		return nil, err
	}
	shares := make([]float64, len(x.norms))
	for i := range x.norms {
		shares[i] = float64(x.norms[i].shares[row])
	}
	var causes []Cause
	for len(causes) < mostCauses {
		largest := x.largest(shares, samples, causes)
		if largest < 0 {
			break
		}
		tree := own
		if shares[largest] < x.norms[largest].median {
			tree, err = x.mergedTree()
			if err != nil {
				return nil, err
			}
		}
		origin := x.origin(largest, shares, overlaps(tree, x.norms[largest].function))
		n := &x.norms[origin]
		if slices.ContainsFunc(causes, func(c Cause) bool { return c.Function == n.function }) {
			break
		}
		causes = append(causes, Cause{n.function, float64(n.shares[row]), n.median})
		if !x.takeOut(origin, shares, overlaps(tree, n.function)) {
			break
		}
	}
	return causes, nil
}

func (x *explainer) mergedTree() (tree *flame.Tree, err error) {
	if x.merged == nil {
		x.merged, err = x.observer().Tree(x.ctx, grid.Entries(x.rows))
	}
	return x.merged, err
}

// largest returns the unusual function with the greatest difference in share, or -1.
// Where a gain and a loss mirror each other, the gain is the cause.
func (x *explainer) largest(shares []float64, samples float64, known []Cause) int {
	best, greatest := -1, 0.0
	for i := range x.norms {
		n := &x.norms[i]
		difference := shares[i] - n.median
		if difference < 0 {
			difference *= -nearly
		}
		if difference > greatest && n.score(shares[i], samples) >= lesserThreshold &&
			!slices.ContainsFunc(known, func(c Cause) bool { return c.Function == n.function }) {
			best, greatest = i, difference
		}
	}
	return best
}

// overlap is how much of a function's stacks another function is in, and how deep.
type overlap struct {
	part  float64
	depth int
}

func overlaps(tree *flame.Tree, function model.FunctionID) map[model.FunctionID]overlap {
	functions := tree.Beside(function)
	var whole float64
	for _, f := range functions {
		whole = max(whole, f.Weight)
	}
	found := make(map[model.FunctionID]overlap, len(functions))
	for _, f := range functions {
		found[f.ID] = overlap{f.Weight / whole, f.Depth}
	}
	return found
}

// origin looks among the callers and callees that carry nearly the same difference. Of
// those that it changes most for their size, it returns the outermost.
func (x *explainer) origin(largest int, shares []float64, with map[model.FunctionID]overlap) int {
	difference := func(i int) float64 { return shares[i] - x.norms[i].median }
	change := func(i int) float64 { return angle(shares[i], x.norms[i].median) }
	carriers, greatest := []int{largest}, change(largest)
	for i := range x.norms {
		if difference(i)/difference(largest) >= nearly && with[x.norms[i].function].part*shares[largest] >= nearly*min(difference(i), shares[largest]) &&
			with[x.norms[i].function].part > 0 {
			carriers, greatest = append(carriers, i), max(greatest, change(i))
		}
	}
	carriers = slices.DeleteFunc(carriers, func(i int) bool { return change(i) < nearly*greatest })
	return slices.MinFunc(carriers, func(a, b int) int { return with[x.norms[a].function].depth - with[x.norms[b].function].depth })
}

// takeOut removes, or puts back, as many of a function's samples as make its share usual.
// It reports false if nothing of the row would be left.
func (x *explainer) takeOut(cause int, shares []float64, with map[model.FunctionID]overlap) bool {
	usual := x.norms[cause].median
	surplus := (shares[cause] - usual) / (1 - usual)
	if math.IsNaN(surplus) || math.IsInf(surplus, 0) || surplus > 0.99 {
		return false
	}
	for i := range shares {
		shares[i] = (shares[i] - surplus*with[x.norms[i].function].part) / (1 - surplus)
	}
	return true
}
