// Package compare says which rows are unusual, and which differences between two sets of
// rows are more than noise. docs/comparing.md gives the methods and their limits.
//
// Start with a Setting, which is a lens and a frame filter, and call Outliers or Compare. A
// query.Answer does both for a view state.
package compare

import (
	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/observe"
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
		if row.Has(s.Lens.Measure) {
			having = append(having, row)
		}
	}
	return having
}

func (s Setting) observer() observe.Observer { return observe.Observer(s) }
