// Package pairing sorts the observations of two sides into strata of like with like.
package pairing

import (
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/grid"
	"flamebook/model/internal/factor"
	"flamebook/model/view"
)

// A Pairing is the strata, and how they came about.
type Pairing struct {
	Strata []compare.Stratum
	// By has the headings of the columns that tell the strata apart.
	By []string
	// Unmatched counts the observations that have nothing like them on the other side. They
	// are in the means, and not in the test.
	Unmatched int
}

// A pairKey is a column's cell in each observation, those of the baseline first.
type pairKey struct {
	title string
	cells []string
}

// observed is both sides' observations in one list.
type observed struct {
	table        *grid.Table
	observations []compare.Observation
	inBase       int
}

// Pair takes the columns that were chosen, or else guesses them. Each row is an observation, and has the measure.
func Pair(table *grid.Table, lens model.Lens, base, shown []*grid.Row, columns []string) (Pairing, error) {
	o := observed{table: table, inBase: len(base)}
	seriesIDs := map[*factor.Series]int{nil: 0}
	for _, row := range slices.Concat(base, shown) {
		observation := compare.Observation{Entries: row.Entries}
		e := row.Entries[slices.IndexFunc(row.Entries, func(e *model.Entry) bool { return e.Has(lens.Measure) })]
		if lens.Nature(e) != model.Flow {
			series := table.Layout().MomentOf(e).Series
			if _, known := seriesIDs[series]; !known {
				seriesIDs[series] = len(seriesIDs)
			}
			observation.Series = seriesIDs[series]
		}
		o.observations = append(o.observations, observation)
	}
	switch {
	case len(columns) == 0:
		return o.guess(), nil
	case slices.Equal(columns, []string{view.Unpaired}):
		return o.stratify(nil), nil
	}
	keys := make([]pairKey, len(columns))
	for i, name := range columns {
		column, err := table.Fact(name)
		if err != nil {
			return Pairing{}, err
		}
		keys[i] = o.keyOf(column)
	}
	return o.stratify(keys), nil
}

// keyOf leaves the cell empty where an observation's entries differ in it.
func (o observed) keyOf(column *grid.Column) pairKey {
	key := pairKey{column.Title(), make([]string, len(o.observations))}
	for i, observation := range o.observations {
		cell := o.table.CellOf(column, observation.Entries[0])
		if !slices.ContainsFunc(observation.Entries[1:], func(e *model.Entry) bool { return o.table.CellOf(column, e) != cell }) {
			key.cells[i] = cell.String()
		}
	}
	return key
}

func (o observed) stratify(keys []pairKey) (p Pairing) {
	positions := map[string]int{}
	cells := make([]string, len(keys))
	for i, observation := range o.observations {
		for k, key := range keys {
			cells[k] = key.cells[i]
		}
		name := strings.Join(cells, "\x00")
		if _, known := positions[name]; !known {
			positions[name], p.Strata = len(p.Strata), append(p.Strata, compare.Stratum{})
		}
		stratum := &p.Strata[positions[name]]
		if i < o.inBase {
			stratum.Base = append(stratum.Base, observation)
		} else {
			stratum.New = append(stratum.New, observation)
		}
	}
	p.Strata = slices.DeleteFunc(p.Strata, func(s compare.Stratum) bool { return len(s.Base) == 0 || len(s.New) == 0 })
	for _, key := range keys {
		p.By = append(p.By, key.title)
	}
	if len(keys) > 0 {
		base, shown := compare.Design{Strata: p.Strata}.Counts()
		p.Unmatched = len(o.observations) - base - shown
	}
	return p
}

// guess takes each likely column that makes more strata.
func (o observed) guess() Pairing {
	best := o.stratify(nil)
	if !(compare.Design{Strata: best.Strata}).Testable() {
		return best
	}
	var keys []pairKey
	for _, column := range o.table.Pairable() {
		// Beside a host, a file's number or time would pair runs that have nothing in common.
		if len(keys) > 0 && column.Name == model.FileColumn && !o.table.Layout().Names(column.Name) {
			continue
		}
		more := append(slices.Clip(keys), o.keyOf(column))
		tried := o.stratify(more)
		if len(tried.Strata) > len(best.Strata) && o.isSound(tried) {
			best, keys = tried, more
		}
	}
	return best
}

// isSound wants half of each side or more matched. It also keeps each series of levels in one
// stratum: their moments hold the same samples, and are no independent pairs.
func (o observed) isSound(p Pairing) bool {
	stratumOf := map[int]int{}
	for i, stratum := range p.Strata {
		for _, observation := range slices.Concat(stratum.Base, stratum.New) {
			if first, seen := stratumOf[observation.Series]; seen && first != i && observation.Series != 0 {
				return false
			}
			stratumOf[observation.Series] = i
		}
	}
	design := compare.Design{Strata: p.Strata}
	base, shown := design.Counts()
	return design.Testable() && 2*base >= o.inBase && 2*shown >= len(o.observations)-o.inBase
}
