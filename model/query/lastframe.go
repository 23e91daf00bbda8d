package query

import (
	"context"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// withLastFrame returns the collection that all further stages work on.
func (e *Engine) withLastFrame(ctx context.Context, c *model.Collection, label string) (*model.Collection, error) {
	if label == "" {
		e.lastFrame.clear()
		return c, nil
	}
	return e.lastFrame.get(ctx, lastFrameInput{c, label})
}

type lastFrameInput struct {
	collection *model.Collection
	label      string
}

func (in lastFrameInput) compute(context.Context) (*model.Collection, error) {
	if keys := in.collection.LabelKeys(); !slices.Contains(keys, in.label) {
		err := fmt.Errorf("no sample has the label %q%s", in.label, grid.Suggestion(in.label, keys))
		return nil, &UsageError{err, func(s *view.State) { s.LastFrame = "" }}
	}
	return in.collection.WithLastFrame(in.label), nil
}
