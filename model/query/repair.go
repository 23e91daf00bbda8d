package query

import (
	"context"
	"errors"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// UsageError says that one of the user's choices does not fit the collection.
type UsageError struct {
	err  error
	drop func(*view.State)
}

func (e *UsageError) Error() string { return e.err.Error() }
func (e *UsageError) Unwrap() error { return e.err }

func asUsage(err error) error {
	var choice *grid.ChoiceError
	if _, is := errors.AsType[*UsageError](err); is || !errors.As(err, &choice) {
		return err
	}
	return &UsageError{err, map[grid.Choice]func(*view.State){
		grid.ExtractChoice: func(s *view.State) { s.Extract = "" },
		grid.SplitChoice:   func(s *view.State) { s.Split = "" },
		grid.PinsChoice:    func(s *view.State) { s.Pins = nil },
		grid.WhereChoice:   func(s *view.State) { s.Where = "" },
		grid.EntriesChoice: func(s *view.State) {
			s.Entries = slices.DeleteFunc(slices.Clone(s.Entries), func(key string) bool { return key == choice.Name })
		},
		grid.GroupChoice: func(s *view.State) { *s = s.ToggleGroup(choice.Name) },
		grid.KindChoice:  func(s *view.State) { *s = s.SetKind("") },
		grid.SortChoice:  func(s *view.State) { s.Sort = "" },
	}[choice.Choice]}
}

// AskRepaired is Ask for a state that was made for another collection, as a saved view may
// have been. It leaves out each choice that does not fit, and says which.
func (e *Engine) AskRepaired(ctx context.Context, c *model.Collection, state view.State) (a *Answer, notes []string, err error) {
	return e.askRepaired(ctx, c, state, nil)
}

func (e *Engine) askRepaired(ctx context.Context, c *model.Collection, state view.State, slow *background) (a *Answer, notes []string, err error) {
	for {
		a, err = e.ask(ctx, c, state, slow)
		usage, is := errors.AsType[*UsageError](err)
		if !is {
			return a, notes, err
		}
		before := state
		usage.drop(&state)
		if state.Equal(before) {
			return nil, notes, err
		}
		notes = append(notes, "left out of the view: "+usage.Error())
		if state.Where != before.Where {
			notes = append(notes, "the filter was: "+before.Where)
		}
	}
}
