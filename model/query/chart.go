package query

import (
	"context"
	"errors"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// sequences has the calls of each entry's lanes. They are indexed only when they are looked at.
type sequences struct {
	byEntry map[*model.Entry][]*flame.Sequence
}

type sequencesInput struct {
	times  *timedRows
	filter *flame.Filter
}

func (in sequencesInput) compute() *sequences {
	all := map[*model.Entry][]*flame.Sequence{}
	for e, lanes := range in.times.lanes {
		for _, lane := range lanes {
			if lane.Ordered() {
				all[e] = append(all[e], in.filter.Sequence(lane))
			}
		}
	}
	return &sequences{all}
}

// chartLanes are those of the shown rows in the grid's order.
type chartLanes struct {
	lanes []paint.ChartLane
	marks []model.Mark
	// ordered counts the entries that can be in a chart, unordered those with the measure that cannot, and
	// partly those of the former with some samples that lack a time.
	ordered, unordered, partly int
	dumps                      bool
}

type chartLanesInput struct {
	lens  model.Lens
	rows  []*grid.Row
	times *timedRows
	calls *sequences
}

func (in chartLanesInput) compute(ctx context.Context) (*chartLanes, error) {
	entries := grid.Entries(in.rows)
	chart := &chartLanes{marks: in.lens.Collection.Marks(entries)}
	for _, e := range entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		sequences := in.calls.byEntry[e]
		switch {
		case len(sequences) > 0:
			chart.ordered++
			if !e.Timed() {
				chart.partly++
			}
		case e.Has(in.lens.Measure) && (!e.Timed() || len(in.times.lanes[e]) > 0):
			chart.unordered, chart.dumps = chart.unordered+1, chart.dumps || e.Timed()
		}
		for i, sequence := range sequences {
			lane := paint.ChartLane{Sequence: sequence, Heading: e.Label, Entry: e.Key, Lane: i, Window: windowIn(in.lens, e, in.times.length)}
			if i > 0 {
				lane.Heading += " · at the same time"
			}
			if sequence.Depth() > 0 {
				chart.lanes = append(chart.lanes, lane)
			}
		}
	}
	return chart, nil
}

// ErrNoTimeOrder is in the error of a flame chart that the shown rows cannot have.
var ErrNoTimeOrder = errors.New("no order of time")

type noTimeOrder string

func (why noTimeOrder) Error() string { return string(why) }
func (noTimeOrder) Unwrap() error     { return ErrNoTimeOrder }

// chartSubject returns what a flame chart is laid out from, but for its caption, and what a reader must know of it.
func (st *timeStages) chartSubject(a *Answer) (subject paint.ChartSubject, caveats []string, err error) {
	if err := a.Vacancy(); err != nil {
		return subject, nil, err
	}
	const untimed = noTimeOrder("these samples have no timestamps")
	times := st.timedRows(a)
	switch {
	case a.Comparing():
		return subject, nil, noTimeOrder("a comparison has no order of time")
	case times == nil:
		return subject, nil, untimed
	}
	calls := st.sequences.get(sequencesInput{times, a.plain.filter})
	chart, err := st.lanes.get(a.ctx, chartLanesInput{a.Lens, a.Subject(), times, calls})
	switch {
	case err != nil:
		return subject, nil, err
	case chart.ordered == 0 && chart.dumps:
		return subject, nil, noTimeOrder("the samples of a heap dump have no order of time")
	case chart.ordered == 0 && chart.unordered > 0:
		return subject, nil, untimed
	}
	if chart.unordered > 0 {
		caveats = append(caveats, Counted(chart.unordered, "entry has", "entries have")+" no timestamps: in the total, and not in the chart")
	}
	if chart.partly > 0 {
		caveats = append(caveats, Counted(chart.partly, "entry has", "entries have")+" samples without a time, which the chart leaves out")
	}
	return paint.ChartSubject{
		Collection: a.Lens.Collection, Axis: axisOf(a, times), Lanes: chart.lanes, Marks: chart.marks, Window: a.Lens.Window, State: a.State,
	}, caveats, nil
}

// ChartSubject returns what the flame chart is laid out from, and what a reader must know of it.
// Unless the state has a range, the time window is what is in view.
func (a *Answer) ChartSubject() (subject paint.ChartSubject, caveats []string, err error) {
	subject, caveats, err = a.time.chartSubject(a)
	if err != nil {
		return subject, nil, err
	}
	tree, err := a.Tree()
	if err != nil {
		return subject, nil, err
	}
	c := a.Lens.Collection
	subject.Caption = paint.Caption{
		Title: a.RootTitle(tree), Unit: a.Lens.Unit(), Found: foundInput{c, a.State.Find}.compute(), Chosen: chosenIn(c, a.State).compute(),
	}
	subject.Axis.Clearable = false
	if axis := &subject.Axis; axis.Windowed && a.State.Range == (view.Range{}) {
		axis.Range = axis.Window.On(axis.Length)
		// A window that is the whole picture needs no marking.
		axis.Windowed = slices.ContainsFunc(subject.Lanes, func(lane paint.ChartLane) bool { return lane.Window != axis.Range })
	}
	return subject, caveats, nil
}

// showInTimeOrder shows a flame chart, or else the flamegraph and why.
func (e *Engine) showInTimeOrder(s *Screen, a *Answer, graph paint.Subject, request Request) error {
	subject, caveats, err := e.time.chartSubject(a)
	if errors.Is(err, ErrNoTimeOrder) {
		e.screen.showScene(s, a, graph, request)
		s.Notices = slices.Insert(s.Notices, 0, err.Error()+", so this is the flamegraph")
		return nil
	}
	if err != nil {
		return err
	}
	// The panels and the words are those of the flamegraph, whose boxes are not needed.
	const smallest = 100
	graph.State.Zoom = view.Path{}
	s.Scene = paint.Lay(graph, paint.Viewport{Width: smallest, Height: smallest})
	e.screen.wordScene(s, a, graph.Below.Graph.Tree)
	subject.Caption, s.Notices = s.Scene.Caption, append(s.Notices, caveats...)
	s.Chart = paint.LayChart(subject, request.Viewport)
	if box := soughtCall(s.Chart, a.Filter, request.Seek); box != nil {
		s.State = s.Chart.Reveal(s.State, box)
		subject.State, subject.Chosen, subject.Axis.Range = s.State, box.Function, s.State.Range.On(subject.Axis.Length)
		s.Chart = paint.LayChart(subject, request.Viewport)
		if s.Chart.Selected != nil { // at the new zoom its row may be another
			s.State = s.Chart.Select(s.State, s.Chart.Selected)
			subject.State = s.State
			s.Chart = paint.LayChart(subject, request.Viewport)
		}
	}
	if len(subject.Lanes) > 0 {
		s.Instead = "" // an empty window must leave something to select another in
	}
	s.Status = chartStatus(s.Chart)
	return nil
}

// soughtCall returns the call that a search leads to, or nil.
func soughtCall(chart *paint.Chart, filter *flame.Filter, seek Seek) *paint.CallBox {
	direction := map[Seek]int{NextMatch: 1, PreviousMatch: -1}[seek]
	matches := chart.Found
	if direction == 0 || matches == nil && chart.Chosen == 0 {
		return nil
	}
	if matches == nil { // without a search, the calls of the selected function are walked through
		matches = make([]bool, chart.Collection.Sizes().Functions)
		matches[chart.Chosen] = true
	}
	return chart.NextMatch(direction, filter.HoldingAny(matches), matches)
}

func chartStatus(chart *paint.Chart) string {
	function, selected := chart.State.Selected.Last()
	switch {
	case !selected:
		return ""
	case chart.Selected == nil:
		return function.Name + "   n goes to its next call"
	}
	return statusLine(chart.Describe(chart.Selected))
}
