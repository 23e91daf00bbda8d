package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/findings"
	"flamebook/model/view"
)

type (
	// A Finding is one statement about a collection, with its evidence and a view that shows it.
	Finding = findings.Finding
	// Findings is all of them, the most important first, and what was looked for.
	Findings = findings.Report
	// A FindingChart is a finding's evidence, small enough to take in at a glance.
	FindingChart = findings.Chart
)

// Findings looks for outliers, changes, trends and groups among the entries of the working
// set, in every kind, and in every measure unless one is named.
func (a *Answer) Findings(measure string) (*Findings, error) {
	return newFindingsInput(a.redrawn.recorded, a.State, measure).compute(a.ctx)
}

// Trends is Findings for trends alone, in the answer's measure. Columns override the guess at what tells series apart.
func (a *Answer) Trends(seriesBy []string) (*Findings, error) {
	for _, name := range seriesBy {
		if _, err := a.Table.Fact(name); err != nil {
			return nil, &UsageError{fmt.Errorf("series by: %w", err), func(*view.State) {}}
		}
	}
	in := newFindingsInput(a.redrawn.recorded, a.State, a.State.Measure)
	in.onlyTrends, in.seriesBy = true, seriesBy
	return in.compute(a.ctx)
}

// Causes returns one finding for each cause of a comparison's real changes, the largest first.
func (a *Answer) Causes() ([]Finding, error) {
	diff, err := a.Diff()
	if err != nil {
		return nil, err
	}
	tree, _ := a.Tree() // the comparison was made from it
	entries := a.shown.entries
	if len(entries) == 0 {
		entries = a.base.entries // of a process that is gone
	}
	return findings.Comparison{Lens: a.Lens, State: a.State, Tree: tree, Diff: diff}.Findings(a.ctx, entries)
}

// causesInput asks for the functions of a comparison's causes.
type causesInput struct {
	lens                model.Lens
	tree                *flame.Tree
	diff                *compare.Diff // nil outside a comparison
	shares, assumeExact bool
}

func (in causesInput) compute(ctx context.Context) (functions []model.FunctionID, err error) {
	if in.diff == nil || !in.diff.Tested {
		return nil, nil
	}
	state := view.State{Shares: in.shares, AssumeExact: in.assumeExact}
	causes, _, err := findings.Comparison{Lens: in.lens, State: state, Tree: in.tree, Diff: in.diff}.Causes(ctx)
	for _, cause := range causes {
		// A large function can be within noise, though what it calls is not.
		if verdict := in.diff.Verdict(cause.Function); verdict.Real() && verdict == compare.Up == cause.Rose() {
			functions = append(functions, cause.Function)
		} else {
			functions = append(functions, cause.Tested)
		}
	}
	return functions, err
}

// findingsSearch is the latest search for findings, and the report of the last that ended.
type findingsSearch struct {
	cache[findingsInput, *Findings]
	report *Findings
}

// showFindings never waits for long. Their view of the collection does not follow the user's, so they stay while that changes.
// While rows keep coming, each search runs to its end and stands until the next has, or none might ever be shown.
func (e *Engine) showFindings(ctx context.Context, s *Screen, request Request) error {
	if !request.Findings {
		e.findings = findingsSearch{}
		return nil
	}
	search, input := &e.findings, newFindingsInput(request.Collection, view.State{Rows: view.Rows{Extract: s.State.Extract}}, "")
	if search.result == nil || e.background == nil || !input.follows(search.input) {
		search.report = nil
		search.of(input)
	}
	for e.background.available(ctx, search.result, 0) {
		report, err := search.result.get(ctx)
		if err != nil && ctx.Err() != nil {
			return err
		} else if err != nil {
			report = &Findings{Checked: []string{"Nothing could be looked for: " + err.Error() + "."}}
		}
		search.report, s.Findings = report, report
		if ended := search.result; search.of(input) == ended {
			return nil
		}
	}
	s.Findings, s.Pending = search.report, cmp.Or(s.Pending, "Looking for findings…")
	return nil
}

// follows reports whether an input differs from an earlier one at most by more rows.
func (in findingsInput) follows(earlier findingsInput) bool {
	had, has := earlier.collection.Entries, in.collection.Entries
	return in.state.Extract == earlier.state.Extract && len(had) <= len(has) && (len(had) == 0 || had[len(had)-1] == has[len(had)-1])
}

// WithFindingFrom returns the screen with the finding chosen that had its number in an earlier report, or with none if that is gone.
func (s *Screen) WithFindingFrom(earlier *Findings) *Screen {
	number := s.State.Finding
	if earlier == nil || s.Findings == nil || earlier == s.Findings || number < 1 || number > len(earlier.Findings) {
		return s
	}
	next, was := *s, earlier.Findings[number-1]
	next.State.Finding = 1 + slices.IndexFunc(s.Findings.Findings, func(f Finding) bool {
		sharesRow := len(was.Rows) == 0 || slices.Contains(f.Rows, was.Rows[len(was.Rows)-1])
		return f.Type == was.Type && f.Measure == was.Measure && f.Function == was.Function && sharesRow
	})
	return &next
}

// ShowFinding returns the view of the finding with an index. How the user likes to look at things stays.
func (s *Screen) ShowFinding(state view.State, index int) view.State {
	next := s.Findings.Findings[index].View
	next.Renames, next.Columns, next.Pins, next.Flame, next.Latest = state.Renames, state.Columns, state.Pins, state.Flame, state.Latest
	next.KindMeasures = state.SetKind(next.Kind).KindMeasures
	next.Panel, next.Finding = view.FindingsPanel, index+1
	return next
}

// StepFinding shows the next finding, or with -1, the one before. Without any it opens their panel.
func (s *Screen) StepFinding(state view.State, by int) view.State {
	if s.Findings == nil || len(s.Findings.Findings) == 0 {
		state.Panel = view.FindingsPanel
		return state
	}
	all := len(s.Findings.Findings)
	last := min(max(state.Finding, 0), all) - 1
	if last < 0 && by < 0 {
		last = 0
	}
	return s.ShowFinding(state, (last+by+all)%all)
}

type findingsInput struct {
	collection *model.Collection
	// state has only what picks entries, samples and frames.
	state      view.State
	measure    string
	onlyTrends bool
	seriesBy   []string
}

func newFindingsInput(c *model.Collection, from view.State, measure string) findingsInput {
	where, _ := whereWithinStretch(from) // an answer has no stretch that does not parse
	state := view.State{From: from.From, Until: from.Until, LastFrame: from.LastFrame, Frames: view.Frames{Filters: from.Filters, Collapse: from.Collapse, HideIdle: from.HideIdle}}
	state.Rows = view.Rows{
		Kind: from.Kind, Renames: from.Renames, Cluster: from.Cluster, Extract: from.Extract, Pins: from.Pins,
		Where: where, Entries: from.Entries, TickedOff: from.TickedOff,
	}
	if len(from.Pins) > 0 {
		state.Measure = from.Measure
	}
	return findingsInput{collection: c, state: state, measure: measure}
}

// compute makes a table of its own, since findings take entries as they were recorded.
func (in findingsInput) compute(ctx context.Context) (*Findings, error) {
	c := in.collection
	window, err := model.ParseWindow(in.state.From, in.state.Until)
	if err != nil {
		return nil, err
	}
	lens := model.Lens{Collection: c, Measure: c.MeasureNamed(in.state.Measure), Window: window}
	sheet, err := grid.NewSheetContext(ctx, lens, in.state.Rows)
	if err != nil {
		return nil, err
	}
	table, err := sheet.SelectContext(ctx, in.state.Rows)
	if err != nil {
		return nil, asUsage(err)
	}
	filter, err := flame.CompileContext(ctx, c, in.state.Frames)
	if err != nil {
		return nil, err
	}
	search := findings.Search{Table: table, Lens: lens.With(c.MeasureNamed(in.measure)), Filter: filter, State: in.state}
	search.OnlyTrends, search.SeriesBy = in.onlyTrends, in.seriesBy
	return search.Run(ctx)
}
