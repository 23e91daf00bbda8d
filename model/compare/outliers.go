package compare

import (
	"cmp"
	"context"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/outlier"
	"flamebook/model/internal/stats"
)

// Threshold is the score from which a row is an outlier.
const Threshold = outlier.Threshold

// mostExplained bounds the outliers whose stacks are searched for causes. Beyond them, and in a
// row that is no outlier, the reason given is the function with the highest score.
const mostExplained = 200

// Oddity is how far one row's shape lies from the others'.
type Oddity struct {
	Row     *grid.Row
	Score   float64
	Because []Cause
	// Chains has, for each cause, the stretch of the stack that carries it, outermost first.
	Chains [][]model.FunctionID
}

// Outlier reports whether the row stands out beyond chance.
func (o Oddity) Outlier() bool { return o.Score >= Threshold }

// Cause is a function in which a row differs. Both shares are from 0 to 1.
type Cause struct {
	Function       model.FunctionID
	Share, Typical float64
}

// Outliers ranks the rows that have the measure, the most unusual first.
func (s Setting) Outliers(ctx context.Context, rows []*grid.Row) ([]Oddity, error) {
	rows = s.Having(rows)
	sets := make([][]*model.Entry, len(rows))
	for i, row := range rows {
		sets[i] = row.Entries
	}
	observed, err := s.observer().Rows(ctx, sets)
	if err != nil {
		return nil, err
	}
	oddities, places := make([]Oddity, len(rows)), make(map[*observe.Row]*Oddity, len(rows))
	for i, row := range rows {
		oddities[i].Row, places[observed[i]] = row, &oddities[i]
	}
	ranking := outlier.Rank(s.observer(), observed)
	for rank, score := range ranking.Scores {
		var causes []cause.Cause
		if score.Value >= Threshold && rank < mostExplained {
			causes, err = ranking.Causes(ctx, score)
			if err != nil {
				return nil, err
			}
		}
		if len(causes) == 0 && score.Function != 0 {
			causes = []cause.Cause{{Function: score.Function, Chain: []model.FunctionID{score.Function}}}
		}
		o := places[score.Row]
		o.Score = score.Value
		for _, c := range causes {
			o.Because = append(o.Because, Cause{c.Function, score.Row.Share(c.Function), ranking.Typical(c.Function)})
			o.Chains = append(o.Chains, c.Chain)
		}
	}
	slices.SortFunc(oddities, func(a, b Oddity) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), model.CompareNatural(a.Row.Key, b.Row.Key))
	})
	return oddities, nil
}

// Median sorts the values, of which there must be one at least, and returns their middle.
func Median(values []float64) float64 { return stats.Median(values) }
