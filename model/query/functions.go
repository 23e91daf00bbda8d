package query

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Top returns every function of the shown tree, the largest self value first.
func (a *Answer) Top() ([]flame.Function, *flame.Tree, error) {
	tree, err := a.Tree()
	if err != nil {
		return nil, nil, err
	}
	// Sorting small keys is several times as quick as moving the functions about.
	type key struct {
		self, total int64
		place       int32
	}
	unsorted := tree.Functions()
	keys, functions := make([]key, len(unsorted)), make([]flame.Function, len(unsorted))
	for i, f := range unsorted {
		keys[i] = key{max(f.Self, -f.Self), max(f.Total, -f.Total), int32(i)}
	}
	slices.SortFunc(keys, func(x, y key) int {
		switch {
		case x.self != y.self:
			return cmp.Compare(y.self, x.self)
		case x.total != y.total:
			return cmp.Compare(y.total, x.total)
		}
		return a.Lens.Collection.CompareFunctions(unsorted[x.place].ID, unsorted[y.place].ID)
	})
	for i, k := range keys {
		functions[i] = unsorted[k.place]
	}
	return functions, tree, nil
}

func larger(x, y int64) int { return cmp.Compare(max(y, -y), max(x, -x)) }

// The columns of the functions panel.
const (
	nameColumn    = "function"
	selfColumn    = "self"
	totalColumn   = "total"
	baseColumn    = "base"
	newColumn     = "new"
	changeColumn  = "change"
	verdictColumn = "verdict"
)

// Functions is the functions panel. During a search it holds only those that match.
type Functions struct {
	Headings []Heading

	collection *model.Collection
	scale      flame.Scale
	unit       string
	order      string
	rows       []compare.Change // outside a comparison, only their functions are set
}

func (a *Answer) functions() *Functions {
	tree, err := a.Tree()
	if err != nil {
		return nil
	}
	key := madeFrom[*flame.Tree]{tree, a.State.FunctionSort + "\x00" + a.State.Find}
	f, _ := a.engine.screen.functions.try(key, func() (*Functions, error) {
		f := &Functions{collection: a.Lens.Collection, scale: tree.Scale, unit: a.Lens.Unit()}
		columns, usual, err := f.fill(a)
		if found := a.found(); found != nil {
			f.rows = slices.DeleteFunc(f.rows, func(row compare.Change) bool { return !found[row.ID] })
		}
		column, _ := view.SortColumn(a.State.FunctionSort)
		if f.order = usual; slices.Contains(columns, column) && a.State.FunctionSort != usual {
			f.order = a.State.FunctionSort
			f.sort()
		}
		for _, name := range columns {
			f.Headings = append(f.Headings, Heading{Name: name, Numeric: name != nameColumn && name != verdictColumn, Order: orderOf(f.order, name)})
		}
		return f, err
	})
	return f
}

// fill returns the columns, and the order that the rows come in.
func (f *Functions) fill(a *Answer) (columns []string, order string, err error) {
	if !a.Comparing() {
		functions, _, err := a.Top()
		f.rows = make([]compare.Change, len(functions))
		for i, function := range functions {
			f.rows[i].Function = function
		}
		return []string{selfColumn, totalColumn, nameColumn}, "-" + selfColumn, err
	}
	diff, err := a.Diff()
	if err != nil {
		return nil, "", err
	}
	if f.rows = slices.Clone(diff.Changes); a.State.Shares {
		f.unit = model.Percent
	}
	return []string{baseColumn, newColumn, changeColumn, verdictColumn, nameColumn}, verdictColumn, nil
}

func (f *Functions) sort() {
	column, falling := view.SortColumn(f.order)
	rising := map[string]func(x, y *compare.Change) int{
		nameColumn:    func(x, y *compare.Change) int { return f.collection.CompareFunctions(x.ID, y.ID) },
		selfColumn:    func(x, y *compare.Change) int { return larger(y.Self, x.Self) },
		totalColumn:   func(x, y *compare.Change) int { return larger(y.Total, x.Total) },
		baseColumn:    func(x, y *compare.Change) int { return cmp.Compare(x.Base, y.Base) },
		newColumn:     func(x, y *compare.Change) int { return cmp.Compare(x.New, y.New) },
		changeColumn:  func(x, y *compare.Change) int { return cmp.Compare(x.New-x.Base, y.New-y.Base) },
		verdictColumn: func(x, y *compare.Change) int { return cmp.Compare(y.Verdict, x.Verdict) },
	}[column]
	slices.SortStableFunc(f.rows, func(x, y compare.Change) int {
		if falling {
			return rising(&y, &x)
		}
		return rising(&x, &y)
	})
}

// SortedBy returns the state after a click on a heading.
func (f *Functions) SortedBy(state view.State, column int) view.State {
	state.FunctionSort = view.NextSort(f.order, f.Headings[column].Name, f.Headings[column].Numeric)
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
	amount := func(units int64) Cell {
		value := f.scale.Amount(units)
		return Cell{Text: value.Human(f.unit), Bar: flame.Share(math.Abs(value.Float()), f.scale.Whole)}
	}
	tone := map[compare.Verdict]Tone{compare.Up: More, compare.Down: Less, compare.Noise: Faint}[r.Verdict]
	switch f.Headings[column].Name {
	case selfColumn:
		return amount(r.Self)
	case totalColumn:
		return amount(r.Total)
	case baseColumn:
		return Cell{Text: model.HumanFloat(r.Base, f.unit)}
	case newColumn:
		return Cell{Text: model.HumanFloat(r.New, f.unit)}
	case changeColumn:
		return Cell{Text: paint.Signed(r.New-r.Base, f.unit), Tone: tone}
	case verdictColumn:
		return Cell{Text: string(r.Verdict), Tone: cmp.Or(tone, Faint)}
	}
	return Cell{Text: f.collection.Name(r.ID)}
}
