package export

import (
	"io"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// mostPageCalls bounds the calls of a page, which a browser must draw for every move.
const mostPageCalls = 300_000

// chartPage is the data that chart.js draws.
type chartPage struct {
	Title   string `json:"title"`
	Measure string `json:"measure"`
	Unit    string `json:"unit"`
	// Extent is all that the page holds, and Range what it opens on.
	Extent    view.Range      `json:"extent"`
	Range     view.Range      `json:"range"`
	State     view.State      `json:"state"`
	Functions *pageFunctions  `json:"functions"`
	Lanes     []chartPageLane `json:"lanes"`
}

type chartPageLane struct {
	Heading string `json:"heading"`
	Total   string `json:"total"`
	// Rows holds for each depth its calls in order of time: start, length, function and value of
	// each in turn. The function of fused calls is -1.
	Rows [][]float64 `json:"rows"`
}

// writeChartPage writes the calls of the time window.
func writeChartPage(w io.Writer, j *job, chart *paint.ChartSubject) error {
	page := chartPage{
		Title: chart.Title, Measure: j.State.Measure, Unit: chart.Unit, Extent: chart.Axis.Window.On(chart.Axis.Length), Range: chart.Axis.Range,
		State: view.State{Find: j.State.Find, Flame: j.State.Flame}, Functions: newPageFunctions(chart.Collection), Lanes: []chartPageLane{},
	}
	lanes, resolution, err := j.callsThatFit(chart)
	if err != nil {
		return err
	}
	if resolution > 0 {
		j.notef("calls shorter than %s are fused, to keep the page quick; a time window has more detail", model.HumanFloat(float64(resolution), model.Nanoseconds))
	}
	for i, lane := range chart.Lanes {
		written := chartPageLane{Heading: lane.Heading, Total: lane.Sequence.Total(chart.Window).Human(chart.Unit), Rows: [][]float64{}}
		for _, call := range lanes[i] {
			function := -1
			if call.Function != 0 {
				function = page.Functions.index(call.Function)
			}
			if call.Depth > len(written.Rows) {
				written.Rows = append(written.Rows, nil)
			}
			from, until := max(call.From, lane.Window.From), min(call.Until, lane.Window.Until)
			row := &written.Rows[call.Depth-1]
			*row = append(*row, float64(from), float64(until-from), float64(function), lane.Sequence.Value(call, chart.Window).Float())
		}
		page.Lanes = append(page.Lanes, written)
	}
	text := pageText{Purpose: "A flame chart: calls in the order of time, from left to right."}
	return writePage(w, j, text, page, "chart.html", "chart.js")
}

// callsThatFit returns each lane's calls at the finest resolution at which a page can hold them. At 0 none is fused.
func (j *job) callsThatFit(chart *paint.ChartSubject) (lanes [][]flame.Call, resolution int64, err error) {
	for {
		lanes = lanes[:0]
		calls := 0
		for i := 0; i < len(chart.Lanes) && (calls <= mostPageCalls || resolution > chart.Axis.Length); i++ {
			lane := chart.Lanes[i]
			lanes = append(lanes, slices.Collect(lane.Sequence.Calls(lane.Window.From, lane.Window.Until+1, resolution, math.MaxInt)))
			calls += len(lanes[i])
		}
		if calls <= mostPageCalls || resolution > chart.Axis.Length || j.ctx.Err() != nil {
			return lanes, resolution, j.ctx.Err()
		}
		resolution = max(2*resolution, 1+chart.Axis.Window.Length()/mostPageCalls)
	}
}
