package query

import (
	"context"

	"flamebook/model"
)

// unnamedInput is of the whole collection, so that no filter or time window has to walk its stacks again.
type unnamedInput struct {
	collection *model.Collection
	measure    model.MeasureID
}

func (in unnamedInput) compute(ctx context.Context) ([]model.UnnamedModule, error) {
	if in.measure == model.NoMeasure || !lacksNames(in.collection) {
		return nil, nil
	}
	sum, err := model.Lens{Collection: in.collection, Measure: in.measure}.SumContext(ctx, in.collection.Entries)
	if err != nil {
		return nil, err
	}
	return in.collection.UnnamedModules(sum), nil
}

// lacksNames spares most collections a walk through every stack.
func lacksNames(c *model.Collection) bool {
	for id := 1; id < c.Sizes().Functions; id++ {
		if c.Function(model.FunctionID(id)).Unsymbolized {
			return true
		}
	}
	return false
}
