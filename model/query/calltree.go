package query

import (
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// CallTree is the flamegraph as a table, with the rows that are unfolded. In a sandwich it is the lower half.
type CallTree struct {
	Headings []Heading
	Rows     []TreeRow
	// Selected is a position in Rows, or -1.
	Selected int

	collection *model.Collection
	scale      flame.Scale
	unit       string
	shares     bool
}

// TreeRow is one frame of a CallTree.
type TreeRow struct {
	Depth                 int
	HasChildren, Unfolded bool

	function model.FunctionID
	figures  flame.Figures
	parent   int // -1 at the top
}

func callTreeOf(subject paint.Subject, state view.State) *CallTree {
	g := subject.Below.Graph
	t := &CallTree{Selected: -1, collection: g.Collection(), scale: g.Scale, unit: subject.Unit, shares: state.Shares}
	columns := []string{selfColumn, totalColumn, shareColumn}
	if subject.Diff != nil {
		columns = []string{changeColumn, growthColumn}
		if state.Shares {
			t.unit = model.Percent
		}
	}
	for _, name := range columns {
		t.Headings = append(t.Headings, Heading{Name: name, Numeric: true})
	}
	t.Headings = append(t.Headings, Heading{Name: nameColumn})

	open, selected := map[flame.Node]bool{}, flame.NoNode
	paths := state.Unfolded
	if path := state.Selected; !path.Anywhere && !path.Callers {
		if nodes := g.Follow(path); len(nodes) > len(path.Functions) {
			selected = nodes[len(nodes)-1]
		}
		paths = append(slices.Clip(paths), path.Prefix(len(path.Functions)-1))
	}
	for _, path := range paths {
		for _, node := range g.Follow(path) {
			open[node] = true
		}
	}
	t.list(g, open, selected)
	return t
}

func (t *CallTree) list(g *flame.Graph, open map[flame.Node]bool, selected flame.Node) {
	type waiting struct {
		node          flame.Node
		parent, depth int
	}
	var stack []waiting
	pushChildren := func(node flame.Node, row, depth int) {
		for first, child := g.Children(node); child > first; child-- {
			stack = append(stack, waiting{child - 1, row, depth})
		}
	}
	pushChildren(flame.Root, -1, 0)
	for len(stack) > 0 {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		first, end := g.Children(next.node)
		if next.node == selected {
			t.Selected = len(t.Rows)
		}
		t.Rows = append(t.Rows, TreeRow{next.depth, first < end, open[next.node], g.Function(next.node), g.Figures(next.node), next.parent})
		if open[next.node] {
			pushChildren(next.node, len(t.Rows)-1, next.depth+1)
		}
	}
}

// Path returns the functions that lead to a row.
func (t *CallTree) Path(row int) (path view.Path) {
	for ; row >= 0; row = t.Rows[row].parent {
		path.Functions = append(path.Functions, view.FunctionOf(t.collection, t.Rows[row].function))
	}
	slices.Reverse(path.Functions)
	return path
}

// Cell returns what stands in a row under one of the headings.
func (t *CallTree) Cell(row, column int) Cell {
	r := &t.Rows[row]
	selfShare, totalShare := t.scale.Shares(r.figures)
	switch t.Headings[column].Name {
	case selfColumn:
		return Cell{Text: t.scale.Amount(r.figures.Self).Human(t.unit), Bar: selfShare}
	case totalColumn:
		return Cell{Text: t.scale.Amount(r.figures.Total).Human(t.unit), Bar: totalShare}
	case shareColumn:
		return Cell{Text: paint.Percent(totalShare, 1), Tone: Faint}
	case changeColumn:
		base, shown := t.scale.Sides(r.figures, t.shares)
		return Cell{Text: paint.Signed(shown-base, t.unit)}
	case growthColumn:
		return Cell{Text: paint.Growth(t.scale.Sides(r.figures, t.shares)), Tone: Faint}
	}
	return nameCell(t.collection, r.function)
}
