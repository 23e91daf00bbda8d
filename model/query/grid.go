package query

import (
	"math"
	"strconv"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// Grid is the table with the columns that are shown.
type Grid struct {
	*grid.Table
	Visible  []*grid.Column
	Headings []Heading

	summaries []grid.Summary
}

// Grid returns the rows and the columns that the window shows.
func (a *Answer) Grid() *Grid { return gridOf(a).compute() }

type gridInput struct {
	table *grid.Table
	// unsorted has the same rows in the order of memory, in which they add up sooner.
	unsorted      *grid.Table
	measure, sort string
	groupBy       []string
	columns       []view.Column
}

func gridOf(a *Answer) gridInput {
	in := gridInput{table: a.Table, unsorted: a.selected, measure: a.State.Measure, sort: a.State.Sort, groupBy: a.State.GroupBy}
	for _, column := range a.State.Columns {
		if column.Hidden || column.Shown {
			column.Width = 0 // so that dragging one costs nothing here
			in.columns = append(in.columns, column)
		}
	}
	return in
}

func (in gridInput) compute() *Grid {
	state := view.State{Rows: view.Rows{Sort: in.sort, GroupBy: in.groupBy}, Measure: in.measure, Columns: in.columns}
	g := &Grid{Table: in.table, Visible: in.table.Shown(state)}
	for _, column := range g.Visible {
		g.summaries = append(g.summaries, in.unsorted.Summarize(column))
		g.Headings = append(g.Headings, Heading{
			Name: column.Title(), Numeric: column.Kind == model.Number, Order: orderOf(in.sort, nameInOrder(in.table, in.sort, column)),
			Strong: column.Role == grid.Total && column.Measure == in.measure,
		})
	}
	return g
}

// nameInOrder returns the name by which an order knows a column, which may be its heading.
func nameInOrder(table *grid.Table, order string, column *grid.Column) string {
	if name, _ := view.SortColumn(order); table.SortColumn(order) == column {
		return name
	}
	return column.Name
}

// SortedBy returns the state after a click on a column's heading.
func (g *Grid) SortedBy(state view.State, column int) view.State {
	return state.SortBy(nameInOrder(g.Table, state.Sort, g.Visible[column]), g.Headings[column].Numeric)
}

func orderOf(order, column string) int {
	switch sorted, falling := view.SortColumn(order); {
	case sorted != column:
		return 0
	case falling:
		return -1
	}
	return 1
}

// Cell returns what stands in a row of the grid under one of the visible columns.
func (g *Grid) Cell(row, column int) Cell {
	r, c := g.Rows[row], g.Visible[column]
	value := c.Value(r)
	cell := Cell{Text: value.Human(), Bar: flame.Share(math.Abs(value.Amount().Float()), g.summaries[column].Largest)}
	if c.Role == grid.Score && value.Kind() == model.Number {
		score := value.Amount().Float()
		cell.Text, cell.Bar = strconv.FormatFloat(score, 'f', 1, 64), score/max(g.summaries[column].Largest, compare.Threshold)
		if score >= compare.Threshold {
			cell.Tone = More
		}
	}
	if column == 0 && r.Partial {
		cell.Text, cell.Tone = cell.Text+" (partial)", More
	}
	if g.TickedOff(r) {
		cell.Tone, cell.Bar = Faint, 0
	}
	return cell
}

// Total returns what stands in the totals row.
func (g *Grid) Total(column int) Cell {
	switch summary := g.summaries[column]; {
	case column == 0:
		return Cell{Text: "Total", Tone: Strong}
	case summary.Overflow:
		return Cell{Text: "overflow", Tone: More}
	default:
		return Cell{Text: summary.Total.Human(), Tone: Strong}
	}
}
