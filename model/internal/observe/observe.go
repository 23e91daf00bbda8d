// Package observe turns rows into what statistics needs: each function's total in each row, and
// how uncertain sampling has left it.
package observe

import (
	"context"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"flamebook/model"
	"flamebook/model/flame"
)

// An Observer says how rows are looked at.
type Observer struct {
	Lens   model.Lens
	Filter *flame.Filter
}

// A Profile is one observation: the sum of some entries.
type Profile struct {
	Tree      *flame.Tree
	Functions []flame.Function
	// Period is what one sample weighs, or 0 if the values are exact.
	Period float64

	variances   map[model.FunctionID]float64 // nil if one period holds for all functions
	exactCounts bool
}

// Value returns a total in the measure's base unit.
func (p *Profile) Value(f flame.Figures) float64 { return p.Tree.Amount(f.Total).Float() }

// Variance returns the sampling variance of a function's total. Function 0 stands for the whole tree.
func (p *Profile) Variance(f flame.Function) float64 {
	if p.variances != nil && f.ID != 0 {
		return p.variances[f.ID]
	}
	if p.exactCounts {
		return min(f.Weight, 1) // one more or less, such as a passing goroutine, is always chance
	}
	return f.Weight * p.Period
}

// Tree returns the call tree of some entries' sum.
func (o Observer) Tree(ctx context.Context, entries []*model.Entry) (*flame.Tree, error) {
	sum, err := o.Lens.SumContext(ctx, entries)
	if err != nil {
		return nil, err
	}
	return o.Filter.TreeContext(ctx, flame.Input{Shown: flame.Side{Sum: sum}})
}

// Profile observes some entries together.
func (o Observer) Profile(ctx context.Context, entries []*model.Entry) (*Profile, error) {
	tree, err := o.Tree(ctx, entries)
	if err != nil {
		return nil, err
	}
	p := &Profile{Tree: tree, Functions: tree.Functions(), Period: o.Period(entries)}
	p.exactCounts = p.Period == 0 && o.Lens.Unit() == model.Count
	if variances, scale := o.Lens.SamplingVariance(entries); variances != nil {
		p.variances = map[model.FunctionID]float64{}
		for _, f := range o.Filter.Tree(flame.Input{Shown: flame.Side{Sum: variances}}).Functions() {
			p.variances[f.ID] = f.Weight * scale
		}
	}
	return p, nil
}

// Period returns what one sample weighs in the sum of some entries.
func (o Observer) Period(entries []*model.Entry) float64 {
	var weight, variance, largest float64
	for _, e := range entries {
		own, period := o.Lens.Part(e, nil).Weight, o.Lens.SamplePeriod(e)
		weight += own
		variance += own * period
		largest = math.Max(largest, period)
	}
	if weight == 0 {
		return largest
	}
	return variance / weight
}

// Each observes several sets of entries on all cores. It visits them in order on the calling
// goroutine, so that sums of floats come out the same with any number of cores.
func (o Observer) Each(ctx context.Context, sets [][]*model.Entry, visit func(i int, p *Profile)) error {
	workers := min(runtime.GOMAXPROCS(0), 4) // as many as there are spare slot tables
	group, groupCtx := errgroup.WithContext(ctx)
	results := make([]chan *Profile, workers)
	for worker := range workers {
		const ahead = 4
		results[worker] = make(chan *Profile, ahead)
		group.Go(func() error {
			defer close(results[worker])
			for i := worker; i < len(sets); i += workers {
				p, err := o.Profile(groupCtx, sets[i])
				if err != nil {
					return err
				}
				select {
				case results[worker] <- p:
				case <-groupCtx.Done():
					return groupCtx.Err()
				}
			}
			return nil
		})
	}
	for i := range sets {
		p, ok := <-results[i%workers]
		if !ok {
			break
		}
		visit(i, p)
	}
	return group.Wait()
}
