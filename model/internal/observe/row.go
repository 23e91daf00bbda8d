package observe

import (
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/intern"
)

// floorFor returns the share of a row below which a function counts as absent from it. It rises
// with the number of rows, so that they take less memory than the collection does.
func floorFor(rows int) float64 { return min(0.005, max(0.00005, float64(rows)/1e6)) }

// A Row is what is kept of an observation when there are thousands: its larger functions.
type Row struct {
	Entries []*model.Entry
	// Total is the sum of absolute values, of which the shares are taken.
	Total float64
	// Period is what one sample weighs, or 0 if the values are exact. Of an exact count it is 1,
	// since one goroutine more or less is always chance.
	Period float64

	Functions []model.FunctionID
	Shares    []float32
	// coarseness is, for each function, how many times the row's period its own is. It is nil if none differs.
	coarseness []float32
}

// Samples returns how many the row has: 0 if it is empty, and infinitely many if its values are exact.
func (r *Row) Samples() float64 {
	if r.Total == 0 {
		return 0
	}
	return r.Total / r.Period
}

// Share returns a function's part of the row.
func (r *Row) Share(function model.FunctionID) float64 {
	if at := slices.Index(r.Functions, function); at >= 0 {
		return float64(r.Shares[at])
	}
	return 0
}

// Rows observes each set of entries.
func (o Observer) Rows(ctx context.Context, sets [][]*model.Entry) ([]*Row, error) {
	rows := make([]*Row, len(sets))
	err := o.Each(ctx, sets, func(i int, p *Profile) { rows[i] = p.row(sets[i], floorFor(len(sets))) })
	return rows, err
}

func (p *Profile) row(entries []*model.Entry, floor float64) *Row {
	r := &Row{Entries: entries, Total: p.Tree.Kept, Period: p.Period}
	if p.exactCounts {
		r.Period = 1
	}
	kept := slices.DeleteFunc(p.Functions, func(f flame.Function) bool { return f.Weight < floor*r.Total })
	r.Functions, r.Shares = make([]model.FunctionID, len(kept)), make([]float32, len(kept))
	for i, f := range kept {
		r.Functions[i], r.Shares[i] = f.ID, float32(f.Weight/r.Total)
		if p.variances != nil {
			r.coarseness = append(r.coarseness, float32(flame.Share(p.variances[f.ID], f.Weight*p.Period)))
		}
	}
	return r
}

// A Column is one function's shares in the rows that have it.
type Column struct {
	Function model.FunctionID
	// Rows rise.
	Rows   []int32
	Shares []float32
	// Coarseness is how many times its rows' period a sample of this function weighs, and at least 1.
	Coarseness float64
}

// Dense returns the column's share in every row, in the memory of buffer.
func (c *Column) Dense(buffer []float64) []float64 {
	clear(buffer)
	for i, row := range c.Rows {
		buffer[row] = float64(c.Shares[i])
	}
	return buffer
}

// Columns returns the functions that reach a share in some row, in the order in which the rows
// bring them. Its memory follows the cells that are filled, not rows times functions.
func Columns(rows []*Row, least float64) []Column {
	places := placesFor(rows)
	var columns []Column
	defer func() {
		for _, column := range columns {
			places[column.Function] = 0
		}
		intern.ReturnSlots(places)
	}()
	for _, row := range rows {
		for i, function := range row.Functions {
			if float64(row.Shares[i]) >= least && places[function] == 0 {
				columns = append(columns, Column{Function: function})
				places[function] = uint32(len(columns))
			}
		}
	}
	eachCell := func(visit func(column uint32, row, cell int)) {
		for r, row := range rows {
			for i, function := range row.Functions {
				if place := places[function]; place != 0 {
					visit(place-1, r, i)
				}
			}
		}
	}
	starts := make([]int, len(columns)+1)
	eachCell(func(column uint32, _, _ int) { starts[column+1]++ })
	for i := range columns {
		starts[i+1] += starts[i]
	}
	indexes, shares := make([]int32, starts[len(columns)]), make([]float32, starts[len(columns)])
	for i := range columns {
		columns[i].Rows, columns[i].Shares = indexes[starts[i]:starts[i]], shares[starts[i]:starts[i]]
	}
	eachCell(func(column uint32, row, cell int) {
		c, from := &columns[column], rows[row]
		c.Rows, c.Shares = append(c.Rows, int32(row)), append(c.Shares, from.Shares[cell])
		if from.coarseness != nil {
			c.Coarseness += float64(from.coarseness[cell])
		}
	})
	for i := range columns {
		columns[i].Coarseness = math.Max(1, columns[i].Coarseness/float64(len(columns[i].Rows)))
	}
	return columns
}

// placesFor returns a cleared table with a slot for each function of the rows.
func placesFor(rows []*Row) []uint32 {
	var highest model.FunctionID
	for _, row := range rows {
		for _, function := range row.Functions {
			highest = max(highest, function)
		}
	}
	return intern.TakeSlots(int(highest) + 1)
}

// Sum returns the row of several rows together.
func Sum(rows []*Row) *Row {
	sum := &Row{Entries: EntriesOf(rows)}
	for _, row := range rows {
		sum.Total += row.Total
		sum.Period += row.Total * row.Period
	}
	sum.Period = flame.Share(sum.Period, sum.Total)
	const smallest = 0.005 // of some row
	for _, column := range Columns(rows, smallest) {
		var value float64
		for i, row := range column.Rows {
			value += float64(column.Shares[i]) * rows[row].Total
		}
		sum.Functions, sum.Shares = append(sum.Functions, column.Function), append(sum.Shares, float32(value/sum.Total))
		sum.coarseness = append(sum.coarseness, float32(column.Coarseness))
	}
	return sum
}

// Compared returns the tree of the means of two sets of rows.
func (o Observer) Compared(ctx context.Context, before, after []*Row) (*flame.Tree, error) {
	base, err := o.Mean(ctx, before)
	if err != nil {
		return nil, err
	}
	shown, err := o.Mean(ctx, after)
	if err != nil {
		return nil, err
	}
	return o.Filter.TreeContext(ctx, flame.Input{Base: base, Shown: shown})
}

// Mean returns the stacks of the mean of some rows.
func (o Observer) Mean(ctx context.Context, rows []*Row) (flame.Side, error) {
	sum, err := o.Lens.SumContext(ctx, EntriesOf(rows))
	return flame.Side{Sum: sum, Rows: len(rows)}, err
}

// EntriesOf returns the entries of some rows.
func EntriesOf(rows []*Row) (entries []*model.Entry) {
	for _, row := range rows {
		entries = append(entries, row.Entries...)
	}
	return entries
}
