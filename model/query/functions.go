package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// bySelf returns functions with the largest self value first.
func bySelf(c *model.Collection, unsorted []flame.Function) []flame.Function {
	// Sorting small keys is several times as quick as moving the functions about.
	type key struct {
		self, total int64
		name        string
		place       int32
	}
	keys, functions := make([]key, len(unsorted)), make([]flame.Function, len(unsorted))
	for i, f := range unsorted {
		keys[i] = key{max(f.Self, -f.Self), max(f.Total, -f.Total), c.Name(f.ID), int32(i)}
	}
	slices.SortFunc(keys, func(x, y key) int {
		switch {
		case x.self != y.self:
			return cmp.Compare(y.self, x.self)
		case x.total != y.total:
			return cmp.Compare(y.total, x.total)
		}
		if order := strings.Compare(x.name, y.name); order != 0 {
			return order
		}
		return c.CompareFunctions(unsorted[x.place].ID, unsorted[y.place].ID)
	})
	for i, k := range keys {
		functions[i] = unsorted[k.place]
	}
	return functions
}

func larger(x, y int64) int { return cmp.Compare(max(y, -y), max(x, -x)) }

// The columns of the functions panel.
const (
	nameColumn       = "function"
	selfColumn       = "self"
	totalColumn      = "total"
	shareColumn      = "share"
	baseColumn       = "base"
	newColumn        = "new"
	changeColumn     = "change"
	growthColumn     = "%"
	selfChangeColumn = "self ±"
	verdictColumn    = "verdict"
)

// Functions is the functions panel. During a search it holds only those that match. In a
// comparison the causes come first.
type Functions struct {
	Headings []Heading

	collection *model.Collection
	scale      flame.Scale
	unit       string
	order      string
	shares     bool
	causes     []model.FunctionID
	rows       []compare.Change // outside a comparison, only their functions are set
}

type functionsInput struct {
	collection *model.Collection
	tree       *flame.Tree
	diff       *compare.Diff // nil outside a comparison
	found      []bool        // nil without a search
	unit       string
	order      string
	causes     []model.FunctionID

	shares, onlyRegressions bool
}

func functionsOf(a *Answer, tree *flame.Tree, scene *paint.Scene, causes []model.FunctionID) functionsInput {
	return functionsInput{a.Lens.Collection, tree, scene.Diff, scene.Found, a.ChangeUnit(), a.State.FunctionSort, causes, a.State.Shares, a.State.OnlyRegressions}
}

func (in functionsInput) compute() *Functions {
	f := &Functions{collection: in.collection, scale: in.tree.Scale, unit: in.unit, shares: in.shares, causes: in.causes}
	var columns []string
	if in.diff != nil {
		columns, f.order = []string{baseColumn, newColumn, changeColumn, growthColumn, selfChangeColumn, verdictColumn, nameColumn}, verdictColumn
		f.rows = in.changes()
	} else {
		columns, f.order = []string{selfColumn, totalColumn, shareColumn, nameColumn}, "-"+selfColumn
		functions := bySelf(in.collection, in.tree.Functions())
		f.rows = make([]compare.Change, len(functions))
		for i, function := range functions {
			f.rows[i].Function = function
		}
	}
	if in.found != nil {
		f.rows = slices.DeleteFunc(f.rows, func(row compare.Change) bool { return !in.found[row.ID] })
	}
	if column, _ := view.SortColumn(in.order); slices.Contains(columns, column) && column != shareColumn && in.order != f.order {
		f.order = in.order
		f.sort()
	}
	for _, name := range columns {
		if name == shareColumn {
			name = f.shared() + " %"
		}
		f.Headings = append(f.Headings, Heading{Name: name, Numeric: name != nameColumn && name != verdictColumn, Order: orderOf(f.order, name)})
	}
	return f
}

func (in functionsInput) changes() []compare.Change {
	changes := slices.Clone(in.diff.Changes)
	rank := func(c compare.Change) uint { return uint(slices.Index(in.causes, c.ID)) } // -1 comes last
	slices.SortStableFunc(changes, func(a, b compare.Change) int { return cmp.Compare(rank(a), rank(b)) })
	return slices.DeleteFunc(changes, func(c compare.Change) bool {
		rose := c.Verdict == compare.Up || !in.diff.Tested && c.New > c.Base
		return in.onlyRegressions && !rose
	})
}

// IsMinor is true of the columns that a narrow panel does without, unless it is sorted by them.
func (f *Functions) IsMinor(column int) bool {
	heading := f.Headings[column]
	if heading.Name == verdictColumn {
		return true // the change's colour says the same
	}
	return heading.Order == 0 && (heading.Name == baseColumn || heading.Name == newColumn || heading.Name == selfChangeColumn)
}

func (f *Functions) selfChange(c *compare.Change) float64 {
	base, shown := f.scale.SelfSides(c.Figures, f.shares)
	return shown - base
}

// growth is infinite for a new function.
func growth(c *compare.Change) float64 {
	if c.New == c.Base {
		return 0
	}
	return (c.New - c.Base) / math.Abs(c.Base)
}

func (f *Functions) sort() {
	column, falling := view.SortColumn(f.order)
	rising := map[string]func(x, y *compare.Change) int{
		nameColumn:       func(x, y *compare.Change) int { return f.collection.CompareFunctions(x.ID, y.ID) },
		selfColumn:       func(x, y *compare.Change) int { return larger(y.Self, x.Self) },
		totalColumn:      func(x, y *compare.Change) int { return larger(y.Total, x.Total) },
		baseColumn:       func(x, y *compare.Change) int { return cmp.Compare(x.Base, y.Base) },
		newColumn:        func(x, y *compare.Change) int { return cmp.Compare(x.New, y.New) },
		changeColumn:     func(x, y *compare.Change) int { return cmp.Compare(x.New-x.Base, y.New-y.Base) },
		growthColumn:     func(x, y *compare.Change) int { return cmp.Compare(growth(x), growth(y)) },
		selfChangeColumn: func(x, y *compare.Change) int { return cmp.Compare(f.selfChange(x), f.selfChange(y)) },
		verdictColumn:    func(x, y *compare.Change) int { return cmp.Compare(y.Verdict, x.Verdict) },
	}[column]
	slices.SortStableFunc(f.rows, func(x, y compare.Change) int {
		if falling {
			return rising(&y, &x)
		}
		return rising(&x, &y)
	})
}

// shared returns the column that the shares are of: self while the list is sorted by it, and else total.
func (f *Functions) shared() string {
	if column, _ := view.SortColumn(f.order); column == selfColumn {
		return selfColumn
	}
	return totalColumn
}

// SortedBy returns the state after a click on a heading.
func (f *Functions) SortedBy(state view.State, column int) view.State {
	name := f.Headings[column].Name
	if name == f.shared()+" %" {
		name = f.shared()
	}
	state.FunctionSort = view.NextSort(f.order, name, f.Headings[column].Numeric)
	return state
}

// Len counts the rows.
func (f *Functions) Len() int { return len(f.rows) }

// Function returns the function of a row.
func (f *Functions) Function(row int) view.Function {
	return view.FunctionOf(f.collection, f.rows[row].ID)
}

// Index returns the row of a function, or -1.
func (f *Functions) Index(function model.FunctionID) int {
	return slices.IndexFunc(f.rows, func(row compare.Change) bool { return row.ID == function })
}

// Cell returns what stands in a row under one of the headings.
func (f *Functions) Cell(row, column int) Cell {
	r := &f.rows[row]
	selfShare, totalShare := f.scale.Shares(r.Figures)
	tone := map[compare.Verdict]Tone{compare.Up: More, compare.Down: Less, compare.Noise: Faint}[r.Verdict]
	switch f.Headings[column].Name {
	case selfColumn:
		return Cell{Text: f.scale.Amount(r.Self).Human(f.unit), Bar: selfShare}
	case totalColumn:
		return Cell{Text: f.scale.Amount(r.Total).Human(f.unit), Bar: totalShare}
	case selfColumn + " %":
		return Cell{Text: paint.Percent(selfShare, 1), Tone: Faint}
	case totalColumn + " %":
		return Cell{Text: paint.Percent(totalShare, 1), Tone: Faint}
	case baseColumn:
		return Cell{Text: model.HumanFloat(r.Base, f.unit)}
	case newColumn:
		return Cell{Text: model.HumanFloat(r.New, f.unit)}
	case changeColumn:
		return Cell{Text: paint.Signed(r.New-r.Base, f.unit), Tone: tone}
	case growthColumn:
		return Cell{Text: paint.Growth(r.Base, r.New), Tone: tone}
	case selfChangeColumn:
		return Cell{Text: paint.Signed(f.selfChange(r), f.unit), Tone: Faint} // it is not tested
	case verdictColumn:
		return Cell{Text: string(r.Verdict), Tone: cmp.Or(tone, Faint)}
	}
	cell := nameCell(f.collection, r.ID)
	if slices.Contains(f.causes, r.ID) {
		cell.Tone = Strong
	}
	return cell
}
