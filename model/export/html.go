package export

import (
	"cmp"
	_ "embed" // for the page
	"encoding/json"
	"html"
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

var (
	//go:embed page.html
	pageMarkup string
	//go:embed page.js
	pageScript string
	//go:embed common.js
	commonScript string
)

// page is the data that page.js draws. Values are in units of 1/Per.
type page struct {
	Measure   string         `json:"measure"`
	Unit      string         `json:"unit"`
	Per       int64          `json:"per"`
	Heading   string         `json:"heading"`
	State     view.State     `json:"state"`
	Functions []pageFunction `json:"functions"`
	// Halves holds, for each node but the root, its parent and its function. A sandwich has its callers second.
	Halves [][]uint32 `json:"halves"`
	Rows   []pageRow  `json:"rows"`
	// Start is the row to open on, or -1 for the merge.
	Start int `json:"start"`
	// Base is the sum of BaseRows rows, and Ramp the colours from gone to new in both themes.
	Base     *pageRow    `json:"base,omitempty"`
	BaseRows int         `json:"baseRows,omitempty"`
	Ramp     [][2]string `json:"ramp,omitempty"`
	Tested   bool        `json:"tested"`
}

type pageFunction struct {
	view.Function
	Shorter []string        `json:"shorter"`
	Place   string          `json:"place,omitempty"`
	Colors  [2]string       `json:"colors"`
	Verdict compare.Verdict `json:"verdict,omitempty"`
}

func newPageFunction(c *model.Collection, id model.FunctionID) pageFunction {
	f := c.Function(id)
	return pageFunction{
		Function: view.FunctionOf(c, id), Place: cmp.Or(f.Qualifier, f.File, f.Module),
		Shorter: paint.Shortenings(f.Name)[1:],
		Colors:  [2]string{paint.Hex(paint.Light.Frame(f)), paint.Hex(paint.Dark.Frame(f))},
	}
}

type pageRow struct {
	Label string `json:"label"`
	// Whole is its weight before frame filters.
	Whole float64 `json:"whole"`
	// Values holds for each half its nodes and their self values, in turn.
	Values [][]int64 `json:"values"`
}

type pageWriter struct {
	*job
	page    page
	diff    *compare.Diff
	trees   []intern.Tree
	nodes   map[model.StackID][2]uint32
	indexes map[model.FunctionID]uint32
}

// writeHTML writes a page that needs nothing else, with every row of the working set.
func writeHTML(w io.Writer, j *job) error {
	chart, err := j.inTimeOrder()
	if err != nil {
		return err
	}
	if chart != nil {
		return writeChartPage(w, j, chart)
	}
	p := &pageWriter{job: j, trees: make([]intern.Tree, 1, 2), nodes: map[model.StackID][2]uint32{}, indexes: map[model.FunctionID]uint32{}}
	if err := p.fill(); err != nil {
		return err
	}
	return writePage(w, j, pageMarkup, pageScript, p.page)
}

func writePage[Page page | chartPage](w io.Writer, j *job, markup, script string, content Page) error {
	data, err := json.Marshal(content) // which escapes <, so that no name can end the script
	if err != nil {
		return err
	}
	title := html.EscapeString(OneLine(query.Name(j.Lens.Collection)))
	_, err = strings.NewReplacer("{{title}}", title, "{{data}}", string(data), "{{script}}", commonScript+script).WriteString(w, markup)
	return err
}

func (p *pageWriter) fill() (err error) {
	state, rows := p.State, p.Shown()
	if state.Mode == view.Step && !p.Each && !p.Table.TickedOff(p.Current) {
		rows = p.Having(p.Table.Working)
	}
	if state.View == view.Sandwich {
		p.trees = p.trees[:2]
	}
	p.page = page{Measure: state.Measure, Unit: p.Lens.Unit(), Heading: p.Heading(), Start: -1, Functions: []pageFunction{}}
	p.page.State = view.State{Frames: state.Frames, Zoom: state.Zoom, Find: state.Find, Flame: state.Flame, Mean: state.Mean, Shares: state.Shares}
	if state.Mode == view.Step {
		p.page.Start = slices.Index(rows, p.Current)
	}
	p.page.Per, err = p.Lens.Per(grid.Entries(slices.Concat(rows, p.Base())))
	if err != nil {
		return err
	}
	if p.Comparing() {
		if err := p.addBaseline(); err != nil {
			return err
		}
	}
	for _, row := range rows {
		p.page.Rows = append(p.page.Rows, p.row(row.Label, row.Entries))
	}
	for i := range p.trees {
		flat := []uint32{}
		for _, node := range p.trees[i].Nodes()[1:] {
			flat = append(flat, node.Parent, node.Key)
		}
		p.page.Halves = append(p.page.Halves, flat)
	}
	return nil
}

func (p *pageWriter) addBaseline() (err error) {
	p.diff, err = p.Unpivoted().Diff()
	if err != nil {
		return err
	}
	base := p.row("baseline", grid.Entries(p.Base()))
	p.page.Base, p.page.BaseRows, p.page.Tested = &base, len(p.Base()), p.diff.Tested
	const steps = 20
	for step := -steps; step <= steps; step++ {
		change := float64(step) / steps
		p.page.Ramp = append(p.page.Ramp, [2]string{paint.Hex(paint.Light.Change(change)), paint.Hex(paint.Dark.Change(change))})
	}
	return nil
}

func (p *pageWriter) row(label string, entries []*model.Entry) pageRow {
	sum, _ := p.Lens.Sum(entries) // Per found that all of them together fit
	row := pageRow{label, flame.Whole(p.Lens.Collection, flame.Side{Sum: sum}), slices.Repeat([][]int64{{}}, len(p.trees))}
	for i, stack := range sum.Stacks {
		if sum.Values[i] != 0 && p.Filter.Keeps(stack) {
			for half, node := range p.nodesOf(stack) {
				row.Values[half] = append(row.Values[half], int64(node), sum.Values[i]*(p.page.Per/sum.Per))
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
			nodes[half], _ = p.trees[half].Child(nodes[half], p.index(function))
		}
	}
	p.nodes[stack] = nodes
	return nodes[:len(p.trees)]
}

func (p *pageWriter) index(id model.FunctionID) uint32 {
	if _, known := p.indexes[id]; !known {
		function := newPageFunction(p.Lens.Collection, id)
		if p.diff != nil {
			function.Verdict = p.diff.Verdict(id)
		}
		p.indexes[id], p.page.Functions = uint32(len(p.page.Functions)), append(p.page.Functions, function)
	}
	return p.indexes[id]
}
