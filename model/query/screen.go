package query

import (
	"context"
	"errors"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Request is all that a screen depends on.
type Request struct {
	Collection *model.Collection
	State      view.State
	Seek       Seek
	Viewport   paint.Viewport
	// SourcePaths say where source files are on this machine.
	SourcePaths []view.PathMapping
	// SourceFolders are searched for them too.
	SourceFolders []string
	// Findings asks for them. They are of the whole collection, so that is best done once it is read.
	Findings bool
}

// Screen is what the window shows. It never changes, so the window can read it while the
// engine works on the next.
type Screen struct {
	Collection *model.Collection
	// State is the request's, with defaults filled in, searches done and misfits left out.
	State view.State
	// Repairs name the choices that were left out.
	Repairs []string
	// Pending says what is still being analysed in the background, or is empty.
	Pending string
	Words
	Terms Terms

	Grid *Grid
	// Current is the current row's place in the grid, or -1.
	Current int
	// Measures are those that some row of the working set has, and the chosen one.
	Measures []string
	// Kinds is nil for a collection of one kind.
	Kinds []KindCount
	// HasSeries is true if the working set holds several moments of some series, and SumsMoments
	// if they are of a measure that does not add up over time.
	HasSeries, SumsMoments bool
	// PerSecond is true if flows are divided by the durations of their runs.
	PerSecond bool
	// Labels are those that entries can be split by.
	Labels []string
	// Scene is nil if there is no flamegraph to show.
	Scene *paint.Scene
	// Chart, unless nil, is shown in place of the Scene.
	Chart *paint.Chart
	Strip *Strip
	// History, unless nil, is shown in place of the Strip.
	History      *History
	HistorySpans HistorySpans
	// Tracks is nil if no row has timestamps for the measure, and Timeline if no entry has any.
	Tracks   *Tracks
	Timeline *Timeline
	// Findings is nil until they are there.
	Findings *Findings
	// Only the open panel is filled.
	Functions *Functions
	Details   []Detail
	CallTree  *CallTree
	Source    *Source

	// Unnamed has the modules of the collection that lack names, the largest share first.
	Unnamed []model.UnnamedModule
}

// screenStages lead from an answer to the parts of a screen.
type screenStages struct {
	chosen                    memo[chosenInput, model.FunctionID]
	found                     memo[foundInput, []bool]
	matched                   memo[matchedInput, flame.Figures]
	negative                  memo[negativeInput, bool]
	grid                      memo[gridInput, *Grid]
	measures                  memo[measuresInput, []string]
	labels                    memo[labelsInput, []string]
	activity, currentActivity memo[activityInput, model.Activity]
	untestedDiff              cache[diffInput, *compare.Diff]
	strip                     cache[stripInput, *Strip]
	history                   historyStages
	causes                    cache[causesInput, []model.FunctionID]
	functions                 memo[functionsInput, *Functions]
	details                   detailStages
	sources                   memo[sourcePlacesInput, *Sources]
	unnamed                   cache[unnamedInput, []model.UnnamedModule]
}

// Show works out a screen. Short of cancellation it does not fail: what stands in the way
// of a flamegraph is said in its place.
func (e *Engine) Show(ctx context.Context, request Request) (*Screen, error) {
	s, err := e.show(ctx, request)
	if _, refused := errors.AsType[*model.MemoryError](err); refused {
		*e = Engine{background: e.background} // the next request gets the memory of these results
	}
	return s, err
}

func (e *Engine) show(ctx context.Context, request Request) (*Screen, error) {
	a, repairs, err := e.askForScreen(ctx, request)
	if err != nil {
		return nil, err
	}
	s := &Screen{Collection: a.Lens.Collection, State: a.State, Repairs: repairs, Current: -1, Words: gridWords(a), Terms: a.Terms()}
	if a.scoresPending {
		s.Pending = "Scoring the rows…"
	}
	e.screen.showRows(s, a)
	if obstacle := e.showFlamegraph(s, a, request); obstacle != nil {
		s.Instead = obstacle.Error()
	}
	if err := e.showTracks(s, a); err != nil {
		return nil, err
	}
	if err := e.showFindings(ctx, s, request); err != nil {
		return nil, err
	}
	if err := e.screen.showPanels(s, a.Unpivoted(), request); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.background.cancelUnwanted()
	return s, nil
}

func (e *Engine) askForScreen(ctx context.Context, request Request) (*Answer, []string, error) {
	c, state := request.Collection, request.State
	a, repairs, err := e.askRepaired(ctx, c, state, e.background)
	if err == nil && request.Seek == FirstView && len(repairs) == 0 {
		a, repairs, err = e.askRepaired(ctx, c, firstView(a, state), e.background)
	}
	for range 2 { // the kind may move, and then the measure
		if err != nil {
			break
		}
		if nearer, moved := towardData(a); moved {
			var more []string
			a, more, err = e.askRepaired(ctx, c, nearer, e.background)
			repairs = append(repairs, more...)
		}
	}
	if err == nil && request.Seek == MostUnusual {
		a, err = e.askMostUnusual(a)
	}
	if errors.Is(err, model.ErrOverflow) {
		repairs = append(repairs, "left out of the view: groups and scores, since "+err.Error())
		state.GroupBy, state.Unusual, state.Sort = nil, false, ""
		a, _, err = e.askRepaired(ctx, c, state, e.background)
	}
	return a, repairs, err
}

func (st *screenStages) showRows(s *Screen, a *Answer) {
	s.Grid = st.grid.get(gridOf(a))
	s.Measures = st.measures.get(measuresInput{a.selected, a.Lens})
	s.Kinds = kindSwitch(a.Table)
	s.HasSeries, s.SumsMoments, s.PerSecond = len(a.moments.present) > 0, a.moments.mostSummed > 0, a.rate == view.PerSecond
	s.Labels = st.labels.get(labelsInput{s.Collection})
	s.Timeline = st.timeline(a)
	s.Unnamed, _ = st.unnamed.get(a.ctx, unnamedInput{s.Collection, a.Lens.Measure}) // rows that cannot be added up have no shares
	if a.Current != nil {
		s.Current = a.Table.Index(a.Current.Key)
	}
}

// showFlamegraph returns what stands in the way of one.
func (e *Engine) showFlamegraph(s *Screen, a *Answer, request Request) error {
	diff, pending, err := e.diffSoFar(a.Unpivoted())
	if err != nil {
		return err
	}
	if pending {
		s.Pending = "Testing the changes…"
	}
	subject, err := subjectOf(a, diff)
	if err != nil {
		return err
	}
	st := &e.screen
	subject.Found = st.found.get(foundInput{s.Collection, s.State.Find})
	subject.Chosen = st.chosen.get(chosenIn(s.Collection, s.State))
	if s.State.View == view.TimeOrder {
		err = e.showInTimeOrder(s, a, subject, request)
	} else {
		st.showScene(s, a, subject, request)
	}
	if s.State.Panel == view.TreePanel {
		s.CallTree = callTreeOf(subject, s.State)
	}
	return err
}

func (st *screenStages) showScene(s *Screen, a *Answer, subject paint.Subject, request Request) {
	if path, found := sought(subject, request.Seek); found {
		s.State = revealing(subject, path, request.Viewport)
		subject.State, subject.Chosen = s.State, st.chosen.get(chosenIn(s.Collection, s.State))
	}
	s.Scene = paint.Lay(subject, request.Viewport)
	notes, frames := st.details.notes.get(notesInput{a.shown, a.base}), s.State.Frames
	s.Scene.Noun = s.Terms.One
	s.Scene.Note = func(path view.Path) string { return notes().tip(path, frames) }
	st.wordScene(s, a, subject.Below.Graph.Tree)
}

// diffSoFar returns nil outside compare mode, and the changes without verdicts while they are being tested.
func (e *Engine) diffSoFar(a *Answer) (diff *compare.Diff, pending bool, err error) {
	if !a.Comparing() || a.Vacancy() != nil {
		return nil, false, nil
	}
	if !a.needsTest() || e.background.available(a.ctx, a.results.diff, firstWaitIn(a.State)) {
		diff, err = a.Diff()
		return diff, false, err
	}
	diff, err = e.screen.untestedDiff.get(a.ctx, diffInput{a.Setting, a.results.below.tree, noPlan, a.State.Shares, false})
	return diff, true, err
}

var noPlan = &plan{}

func (a *Answer) needsTest() bool {
	return !a.State.AssumeExact && compare.Design{Strata: a.plan.strata}.Testable()
}

// showPanels fills the strip and the open panel, neither of which heeds a pivot.
func (st *screenStages) showPanels(s *Screen, a *Answer, request Request) (err error) {
	a.State.Selected, a.State.Object = s.State.Selected, s.State.Object // a search may have moved them
	chosen := st.chosen.get(chosenIn(s.Collection, s.State))
	s.Strip, err = st.strip.get(a.ctx, stripOf(a, chosen))
	if err != nil {
		return err
	}
	err = st.history.show(s, a, chosen)
	switch {
	case err != nil:
		return err
	case s.State.Panel == view.DetailsPanel:
		s.Details, err = st.details.show(a, chosen, s, request.SourcePaths)
	case s.State.Panel == view.SourcePanel:
		s.Source, err = sourceOf(a, chosen, st.sources.get(sourcePlacesInput{request.SourceFolders, request.SourcePaths}))
	case s.State.Panel == view.FunctionsPanel && s.Scene != nil:
		tree, err := a.Tree()
		if err != nil {
			return err
		}
		causes, err := st.causes.get(a.ctx, causesInput{a.Lens, tree, s.Scene.Diff, a.State.Shares, a.State.AssumeExact})
		if err != nil {
			return err
		}
		s.Functions = st.functions.get(functionsOf(a, tree, s.Scene, causes))
	}
	return err
}

type labelsInput struct{ collection *model.Collection }

func (in labelsInput) compute() []string { return in.collection.LabelKeys() }

type measuresInput struct {
	table *grid.Table
	lens  model.Lens
}

func (in measuresInput) compute() (names []string) {
	for id, measure := range in.lens.Collection.Measures {
		has := func(row *grid.Row) bool { return row.Has(model.MeasureID(id)) }
		if model.MeasureID(id) == in.lens.Measure || slices.ContainsFunc(in.table.Working, has) {
			names = append(names, measure.Name)
		}
	}
	return names
}
