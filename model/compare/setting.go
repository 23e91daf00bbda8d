// Package compare says which rows are unusual, and which differences between two sets of
// rows are more than noise. docs/comparing.md gives the methods and their limits.
//
// Start with a Setting, which is a lens and a frame filter, and call Outliers or Diff. A
// query.Answer does both for a view state.
package compare

import (
	"context"
	"math"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
)

// Setting is how rows are looked at.
type Setting struct {
	Lens   model.Lens
	Filter *flame.Filter
}

// Having returns the rows that have the measure.
func (s Setting) Having(rows []*grid.Row) []*grid.Row {
	having := make([]*grid.Row, 0, len(rows))
	for _, row := range rows {
		for _, e := range row.Entries {
			if e.Has(s.Lens.Measure) {
				having = append(having, row)
				break
			}
		}
	}
	return having
}

func (s Setting) tree(entries []*model.Entry) (*flame.Tree, error) {
	sum, err := s.Lens.Sum(entries)
	if err != nil {
		return nil, err
	}
	return s.Filter.Tree(flame.Input{Shown: flame.Side{Sum: sum}}), nil
}

// eachTree visits the tree of every row, on all cores.
func (s Setting) eachTree(ctx context.Context, rows []*grid.Row, visit func(i int, tree *flame.Tree)) error {
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), 4) // as many as there are spare slot tables
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(rows) && ctx.Err() == nil; i += workers {
				tree, err := s.tree(rows[i].Entries)
				if err != nil {
					return err
				}
				visit(i, tree)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// samplePeriod returns how much of the measure one sample stands for in a row, or 0 where the
// values are exact and not sampled.
func (s Setting) samplePeriod(row *grid.Row) float64 {
	var weight, samples float64
	for _, e := range row.Entries {
		if whole := s.Lens.Part(e, nil).Weight; whole > 0 {
			weight, samples = weight+whole, samples+s.samples(e, whole)
		}
	}
	return flame.Share(weight, samples)
}

func (s Setting) samples(e *model.Entry, whole float64) float64 {
	c, unit := s.Lens.Collection, s.Lens.Unit()
	counted := s.Lens.With(c.MeasureNamed("samples"))
	switch count := counted.Part(e, nil).Weight; {
	case unit == model.Count:
		total, _ := s.Lens.Total(e)
		return whole * float64(total.Per) // fractional counts are as fine as their last digit
	case count > 0 && unit != model.Bytes:
		return count
	case e.Origin.Period > 0 && strings.EqualFold(e.Origin.PeriodType.Unit, unit):
		return max(1, whole/float64(e.Origin.Period))
	}
	return math.Inf(1)
}
