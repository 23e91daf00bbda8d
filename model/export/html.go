package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/intern"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// page is the data that page.js draws. Values are in units of 1/Per. Numbers that mostly
// rise by one are written as steps from the one before, which pack to almost nothing.
type page struct {
	Measure   string `json:"measure"`
	Unit      string `json:"unit"`
	Per       int64  `json:"per"`
	PerSecond bool   `json:"perSecond"`
	// Noun is what a frame stands for: a function, a class or a reporter.
	Noun string `json:"noun"`
	// Filtered is set if the frame filters can drop stacks.
	Filtered bool `json:"filtered"`
	// Headline is that of the first view.
	Headline  string         `json:"headline"`
	State     view.State     `json:"state"`
	Functions *pageFunctions `json:"functions"`
	// Halves holds, for each node but the root, the step back to its parent and the step to its
	// function. A sandwich has its callers second.
	Halves [][]int   `json:"halves"`
	Rows   []pageRow `json:"rows"`
	// Whole is the weight of all rows together, before frame filters.
	Whole float64 `json:"whole"`
	// Start is the row to open on, or -1 for the merge.
	Start int `json:"start"`
	// Base is the sum of BaseRows rows, and Ramp the colours from gone to new in both themes.
	Base     *pageRow     `json:"base,omitempty"`
	BaseRows int          `json:"baseRows,omitempty"`
	Ramp     [][2]string  `json:"ramp,omitempty"`
	Tested   bool         `json:"tested"`
	Changes  []pageChange `json:"changes,omitempty"`
	// Verdicts has one for each function. Unlike Changes, they are of a sandwich's callers too.
	Verdicts []compare.Verdict `json:"verdicts,omitempty"`
	// Points is the unit of a difference between two percentages.
	Points string `json:"points,omitempty"`
}

type pageRow struct {
	Key   string `json:"key"`
	Label string `json:"label"`
	// Whole is its weight before frame filters.
	Whole float64 `json:"whole"`
	// Values holds for each half the steps to its nodes and their self values, in turn.
	Values [][]int64 `json:"values"`
}

// A pageChange is a row of flamebook diff.
type pageChange struct {
	Function int             `json:"f"`
	Base     float64         `json:"base"`
	New      float64         `json:"new"`
	P        string          `json:"p,omitempty"`
	Verdict  compare.Verdict `json:"verdict"`
}

type pageWriter struct {
	*job
	page  page
	trees []intern.Tree
	nodes map[model.StackID][2]uint32
}

// writeHTML writes a page with every row of the working set.
func writeHTML(w io.Writer, j *job) error {
	chart, err := j.inTimeOrder()
	if err != nil {
		return err
	}
	if chart != nil {
		return writeChartPage(w, j, chart)
	}
	rows := j.Shown()
	if j.State.Mode == view.Step && !j.Each && !j.Table.TickedOff(j.Current) {
		rows = j.Having(j.Table.Working)
	}
	p := &pageWriter{job: j, trees: make([]intern.Tree, 1, 2), nodes: map[model.StackID][2]uint32{}}
	if err := p.fill(rows); err != nil {
		return err
	}
	terms := j.Terms()
	text := pageText{Purpose: terms.Reword("A flamegraph: the wider a function's box, the more it costs."), Terms: terms, Direction: direction(j.State, terms), Compares: j.Comparing()}
	if j.Comparing() {
		text.Purpose = "A flamegraph of what changed: orange costs more than in the baseline, and blue less."
	}
	text.Findings, text.Checked, err = p.findings(rows)
	if err != nil {
		return err
	}
	return writePage(w, j, text, p.page, "page.html", "tree.js", "view.js", "functions.js", "graph.js", "page.js")
}

// direction says how the rows of a flamegraph are read.
func direction(state view.State, terms query.Terms) string {
	away, towards := "Below", "above"
	if state.Flame {
		away, towards = "Above", "below"
	}
	verb, above := "call", "callers"
	if !terms.AreFunctions() {
		verb, above = "hold", "holders"
	}
	switch state.View {
	case view.BottomUp:
		return fmt.Sprintf("%s a %s are those that %s it.", away, terms.One, verb)
	case view.Sandwich:
		return fmt.Sprintf("%s the pivot is what it %ss, and %s it are its %s.", away, verb, towards, above)
	}
	return fmt.Sprintf("%s a %s are those that it %ss.", away, terms.One, verb)
}

func (p *pageWriter) fill(rows []*grid.Row) error {
	state := p.State
	if state.View == view.Sandwich {
		p.trees = p.trees[:2]
	}
	tree, err := p.Tree()
	if err != nil {
		return err
	}
	p.page = page{
		Measure: state.Measure, Unit: p.Lens.Unit(), PerSecond: p.PerSecond(), Noun: p.Terms().One, Filtered: p.Filter.Kept() != nil,
		Headline: p.RootTitle(tree), Rows: []pageRow{}, Start: -1, Functions: newPageFunctions(p.Lens.Collection),
		State: view.State{Frames: state.Frames, Zoom: state.Zoom, Find: state.Find, Flame: state.Flame, Mean: state.Mean, Shares: state.Shares},
	}
	if state.Mode == view.Step {
		p.page.Start = slices.Index(rows, p.Current)
	}
	p.page.Per, err = p.Lens.Per(grid.Entries(slices.Concat(rows, p.Base())))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		written := p.row(row.Entries)
		written.Key, written.Label = row.Key, row.Label
		p.page.Rows = append(p.page.Rows, written)
	}
	if p.Comparing() {
		if err := p.addBaseline(); err != nil {
			return err
		}
	}
	all, _ := p.Lens.Sum(grid.Entries(rows)) // Per found that they fit
	p.page.Whole = flame.Whole(p.Lens.Collection, flame.Side{Sum: all})
	p.noteRounding()
	for i := range p.trees {
		p.page.Halves = append(p.page.Halves, steps(&p.trees[i]))
	}
	return nil
}

// noteRounding is for counts, since only they are written with all their digits.
func (p *pageWriter) noteRounding() {
	const largestExact = 1 << 53
	if unit := p.page.Unit; unit != model.Nanoseconds && unit != model.Bytes && p.page.Whole*float64(p.page.Per) > largestExact {
		p.notef("a browser keeps about 15 digits, so the last digits of the page's largest figures are not exact")
	}
}

func steps(tree *intern.Tree) []int {
	flat, function := []int{}, 0
	for i, node := range tree.Nodes()[1:] {
		flat = append(flat, i+1-int(node.Parent), int(node.Key)-function)
		function = int(node.Key)
	}
	return flat
}

func (p *pageWriter) addBaseline() error {
	diff, err := p.Diff()
	if err != nil {
		return err
	}
	base := p.row(grid.Entries(p.Base()))
	p.page.Base, p.page.BaseRows, p.page.Tested = &base, max(1, len(p.Base())), diff.Tested
	_, p.page.Points, _ = strings.Cut(paint.Signed(1, model.Percent), " ")
	for _, change := range diff.Changes {
		pValue := newDiffFunction(model.Function{}, change).p(2)
		p.page.Changes = append(p.page.Changes, pageChange{p.page.Functions.index(change.ID), change.Base, change.New, pValue, change.Verdict})
	}
	unpivoted, err := p.Unpivoted().Diff()
	if err != nil {
		return err
	}
	p.page.Verdicts = make([]compare.Verdict, len(p.page.Functions.Names))
	for id, index := range p.page.Functions.indexes {
		p.page.Verdicts[index] = unpivoted.Verdict(id)
	}
	const shades = 20
	for shade := -shades; shade <= shades; shade++ {
		change := float64(shade) / shades
		p.page.Ramp = append(p.page.Ramp, [2]string{paint.Hex(paint.Light.Change(change)), paint.Hex(paint.Dark.Change(change))})
	}
	return nil
}

func (p *pageWriter) row(entries []*model.Entry) pageRow {
	sum, _ := p.Lens.Sum(entries) // Per found that all of them together fit
	row := pageRow{Whole: flame.Whole(p.Lens.Collection, flame.Side{Sum: sum}), Values: slices.Repeat([][]int64{{}}, len(p.trees))}
	var last [2]int64
	for i, stack := range sum.Stacks {
		if sum.Values[i] != 0 && p.Filter.Keeps(stack) {
			for half, node := range p.nodesOf(stack) {
				row.Values[half] = append(row.Values[half], int64(node)-last[half], sum.Values[i]*(p.page.Per/sum.Per))
				last[half] = int64(node)
			}
		}
	}
	return row
}

func (p *pageWriter) nodesOf(stack model.StackID) []uint32 {
	nodes, known := p.nodes[stack]
	for half := 0; half < len(p.trees) && !known; half++ {
		frames := p.frames(stack, nil)
		if half == 1 {
			frames = p.Filter.CallerFrames(stack, nil)
		}
		for _, function := range p.functions(frames, nil) {
			nodes[half], _ = p.trees[half].Child(nodes[half], uint32(p.page.Functions.index(function)))
		}
	}
	p.nodes[stack] = nodes
	return nodes[:len(p.trees)]
}
