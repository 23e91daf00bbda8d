package query

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// stretchTerms returns the filter expression for the runs within a stretch.
func stretchTerms(stretch view.Stretch) (expression string, err error) {
	for _, edge := range [][2]string{{">=", stretch.From}, {"<=", stretch.Until}} {
		if edge[1] == "" {
			continue
		}
		at, err := time.Parse(time.RFC3339, edge[1])
		if err != nil {
			return "", err
		}
		expression = grid.And(expression, grid.Term(model.TimeColumn, edge[0], model.TimeValue(at)))
	}
	return expression, nil
}

// whereWithinStretch adds the state's stretch to its filter. A baseline outside it stays, so that two stretches can be compared.
func whereWithinStretch(state view.State) (string, error) {
	terms, err := stretchTerms(state.Stretch)
	if err != nil || terms == "" {
		return state.Where, err
	}
	if state.Mode == view.Compare && state.Baseline.Where != "" {
		terms = "(" + terms + " or (" + state.Baseline.Where + "))"
	}
	return grid.And(state.Where, terms), nil
}

// withinStretch narrows the rows to the state's stretch.
func (r *rowStages) withinStretch(ctx context.Context, sheet *grid.Sheet, all *grid.Table, choices view.Rows, state view.State) (*grid.Table, error) {
	if state.Stretch == (view.Stretch{}) {
		r.stretched.clear()
		return all, nil
	}
	misfit := func(err error) error {
		return &UsageError{fmt.Errorf("stretch of time: %w", err), func(s *view.State) { s.Stretch = view.Stretch{} }}
	}
	where, err := whereWithinStretch(state)
	if err != nil {
		return nil, misfit(err)
	}
	choices.Where, choices.Sort, choices.Unusual = where, "", false
	table, err := r.stretched.get(ctx, selectInput{sheet, choices})
	if err != nil && ctx.Err() == nil {
		return nil, misfit(err)
	}
	return table, err
}

// CompareWithStretch makes a stretch of time the baseline. The selected one, if it is another, is held against it.
func CompareWithStretch(state view.State, stretch view.Stretch) view.State {
	terms, err := stretchTerms(stretch)
	if err != nil || terms == "" {
		return state
	}
	if state.Stretch == stretch {
		state.Stretch = view.Stretch{}
	}
	return state.CompareWith(view.Baseline{Where: terms})
}

func stretchTitle(stretch view.Stretch) string {
	from, _ := time.Parse(time.RFC3339, stretch.From) // a stretch that does not parse was left out of the view
	if stretch.Until == "" {
		return "Since " + from.Format(time.DateTime)
	}
	until, _ := time.Parse(time.RFC3339, stretch.Until)
	layout := time.DateTime
	if from.Truncate(day).Equal(until.Truncate(day)) {
		layout = time.TimeOnly
	}
	return from.Format(time.DateTime) + " to " + until.Format(layout)
}

var (
	stretchTerm = regexp.MustCompile(`^time>=([\d-]+T[\d:]+Z) time<=([\d-]+T[\d:]+Z)$`)
	beforeTerm  = regexp.MustCompile(`^time<([\d-]+)T([\d:]+)(\.\d+)?Z$`)
)

// inWords writes the expressions that we make for times as a person would, and leaves all others.
func inWords(expression string) string {
	if edges := stretchTerm.FindStringSubmatch(expression); edges != nil {
		return stretchTitle(view.Stretch{From: edges[1], Until: edges[2]})
	}
	return beforeTerm.ReplaceAllString(expression, "before $1 $2")
}
