package findings

import (
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/cluster"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/stats"
	"flamebook/model/view"
)

// A Search says where to look.
type Search struct {
	// Table has the entries as they were recorded: not split, and without delta or rate.
	Table *grid.Table
	// Lens gives the time window, and the one measure to look at, or NoMeasure for all.
	Lens   model.Lens
	Filter *flame.Filter
	// State has the choices that the table and the filter came from. Each finding's view starts from it.
	State view.State
	// SeriesBy names the columns whose values tell series apart. Without any they are guessed.
	SeriesBy []string
	// OnlyTrends leaves out the other types.
	OnlyTrends bool
}

type searcher struct {
	Search
	ctx        context.Context
	collection *model.Collection
	layout     *factor.Layout
	roles      *cluster.Roles
	// targets are the columns that name a series.
	targets []*grid.Column
	// rate is the chance of a false change, and that of a false trend, in each survey.
	rate     float64
	findings []Finding
	checks   checks
}

// A scope is entries that are alike: those of one kind, in one role.
type scope struct {
	kind    *cluster.Kind
	group   *cluster.Group // nil if the kind has no roles, or for entries without the measure that they go by
	largest bool
	entries []*model.Entry
}

// byNature keeps the entries that have a measure, and sets snapshots apart from differences of them.
func (in scope) byNature(lens model.Lens) (scopes []scope) {
	for _, nature := range []model.Nature{model.Level, model.RunningTotal, model.Flow} {
		alike := in
		alike.entries = slices.DeleteFunc(slices.Clone(in.entries), func(e *model.Entry) bool { return !e.Has(lens.Measure) || lens.Nature(e) != nature })
		if len(alike.entries) > 0 {
			scopes = append(scopes, alike)
		}
	}
	return scopes
}

// A survey is a scope under one measure.
type survey struct {
	scope
	observe.Observer
	measure string
	nature  model.Nature
	// delta is set if running totals were turned into their increase, which is a flow.
	delta bool
	// perRun is set if each row is a run, and not a thread or process.
	perRun bool
	rows   []*observe.Row
}

// Run looks at each kind, role and measure in turn.
func (s Search) Run(ctx context.Context) (*Report, error) {
	x := &searcher{Search: s, ctx: ctx, collection: s.Lens.Collection, layout: s.Table.Layout()}
	if err := x.chooseSeries(); err != nil {
		return nil, err
	}
	roles, err := cluster.Find(ctx, x.collection, s.Table.Layout())
	if err != nil {
		return nil, err
	}
	x.roles = roles
	var surveys []survey
	for _, kind := range roles.Kinds {
		scopes := x.scopesOf(kind)
		if !s.OnlyTrends {
			x.addGroups(kind, scopes)
		}
		for _, in := range scopes {
			for _, measure := range x.measuresOf(in) {
				observer := observe.Observer{Lens: s.Lens.With(measure), Filter: s.Filter}
				for _, alike := range in.byNature(observer.Lens) {
					surveys = append(surveys, survey{scope: alike, Observer: observer})
				}
			}
		}
	}
	x.rate = stats.FalseDiscoveries / 2 / float64(max(1, len(surveys)))
	for _, v := range surveys {
		if err := x.look(&v); err != nil {
			return nil, err
		}
	}
	return &Report{Findings: slices.Insert(arrange(x.findings), 0, x.deadlock()...), Checked: x.checks.sentences()}, nil
}

func (x *searcher) look(v *survey) error {
	if err := x.observe(v); err != nil || len(v.rows) == 0 {
		return err
	}
	if v.entries[0].Value("stacks") == model.TextValue("estimated") {
		x.checks.add("", v.measure, "The stacks of "+theMeasures+" are estimated, so a change can show under a caller that had no part in it.", "")
	}
	if err := x.addLeaks(v); err != nil {
		return err
	}
	if err := x.addTrends(v); err != nil || x.OnlyTrends {
		return err
	}
	if err := x.addChanges(v); err != nil {
		return err
	}
	return x.addOutliers(v)
}

func (x *searcher) chooseSeries() error {
	for _, name := range x.SeriesBy {
		column, err := x.Table.Fact(name)
		if err != nil {
			return err
		}
		x.targets = append(x.targets, column)
	}
	switch {
	case len(x.targets) > 0:
		x.layout = x.layout.WithSeries(x.targetOf)
	case x.Table.Host() != nil:
		x.targets = []*grid.Column{x.Table.Host()}
	}
	return nil
}

// scopesOf returns a kind's roles, with those of their entries that are in the working set.
func (x *searcher) scopesOf(kind *cluster.Kind) (scopes []scope) {
	for _, e := range grid.Entries(x.Table.Working) {
		group := x.roles.Of(e)
		// A row that could have had a role and has none is too small to say anything.
		if e.Kind() != kind.Name || group == nil && len(kind.Groups) > 0 && e.Has(kind.Measure) {
			continue
		}
		at := slices.IndexFunc(scopes, func(s scope) bool { return s.group == group })
		if at < 0 {
			at, scopes = len(scopes), append(scopes, scope{kind: kind, group: group})
		}
		scopes[at].entries = append(scopes[at].entries, e)
	}
	slices.SortStableFunc(scopes, func(a, b scope) int { return len(b.entries) - len(a.entries) })
	if len(scopes) > 0 {
		scopes[0].largest = true
	}
	return scopes
}

// measuresOf puts first the measure in which a finding is best told, and leaves out those that
// only say an earlier one again, as samples does of cpu.
func (x *searcher) measuresOf(in scope) (measures []model.MeasureID) {
	const most, sampled = 8, 50
	if x.Lens.Measure != model.NoMeasure {
		return []model.MeasureID{x.Lens.Measure}
	}
	ranks := map[model.MeasureID]int{}
	var all []model.MeasureID
	for _, e := range in.entries {
		for _, id := range e.Measures() {
			if _, known := ranks[id]; !known {
				ranks[id], all = rankOf(x.Lens.With(id), e, in.kind), append(all, id)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b model.MeasureID) int { return ranks[a] - ranks[b] })
	some := lists.Spread(in.entries, sampled)
	for _, id := range all {
		repeats := func(earlier model.MeasureID) bool { return x.areProportional(some, earlier, id) }
		switch {
		case slices.ContainsFunc(measures, repeats):
		case len(measures) == most:
			x.checks.passedOver(x.collection.Measures[id].Name, "a kind has more than eight measures")
		default:
			measures = append(measures, id)
		}
	}
	return measures
}

// rankOf prefers what is held to what was allocated, then the default, and bytes or time to counts.
func rankOf(lens model.Lens, e *model.Entry, kind *cluster.Kind) (rank int) {
	for _, worse := range []bool{lens.Nature(e) != model.Level, lens.Measure != kind.Measure, lens.Unit() == model.Count} {
		rank *= 2
		if worse {
			rank++
		}
	}
	return rank
}

// areProportional is true if each entry has as many samples of the second measure as of the first, or none.
func (x *searcher) areProportional(entries []*model.Entry, a, b model.MeasureID) bool {
	first, second := x.Lens.With(a), x.Lens.With(b)
	for _, e := range entries {
		p, q := first.Part(e, nil).Weight, second.Part(e, nil).Weight
		periodOfP, periodOfQ := first.SamplePeriod(e), second.SamplePeriod(e)
		if q != 0 && (periodOfP == 0 || periodOfQ == 0 || math.Abs(p/periodOfP-q/periodOfQ) > 1e-6*p/periodOfP) {
			return false
		}
	}
	return true
}

// observe makes a survey's rows: runs where there are enough of them, and otherwise their parts.
func (x *searcher) observe(v *survey) error {
	v.measure = x.collection.Measures[v.Lens.Measure].Name
	entries := v.entries
	if slices.ContainsFunc(entries, func(e *model.Entry) bool { return v.Lens.Part(e, nil).Weight > 1.01*v.Lens.Part(e, nil).Amount.Float() }) {
		x.checks.passedOver(v.measure, "it has negative values")
		return nil
	}
	v.nature = v.Lens.Nature(entries[0])
	if v.nature == model.RunningTotal {
		entries = x.increases(v, entries)
	}
	sets := make([][]*model.Entry, len(entries))
	for i := range entries {
		sets[i] = entries[i : i+1]
	}
	if runs := lists.GroupBy(entries, x.collection.RunOf); len(runs) >= 3 || len(runs) == len(entries) {
		sets, v.perRun = runs, true
	}
	unfiltered := len(x.State.Filters) == 0 && !x.State.Collapse && !x.State.HideIdle && v.Lens.Window == model.Window{}
	if unfiltered && len(sets) == len(entries) && v.Lens.Measure == v.kind.Measure && len(sets) > 0 && x.roles.Observed(entries[0]) != nil {
		for _, e := range entries {
			v.rows = append(v.rows, x.roles.Observed(e))
		}
		return nil
	}
	rows, err := v.Rows(x.ctx, sets)
	v.rows = rows
	return err
}

// increases turns running totals into flows, if most are in series. Others are judged by their shares alone.
func (x *searcher) increases(v *survey, entries []*model.Entry) []*model.Entry {
	later := slices.DeleteFunc(slices.Clone(entries), func(e *model.Entry) bool { return x.layout.Previous(e) == nil })
	if 2*len(later) < len(entries) {
		return entries
	}
	for i := 0; i < len(later) && x.ctx.Err() == nil; i++ {
		later[i] = x.collection.Delta(later[i], x.layout.Previous(later[i]))
	}
	v.delta, v.nature = true, model.Flow
	return slices.DeleteFunc(later, func(e *model.Entry) bool { return !e.Has(v.Lens.Measure) })
}

func (x *searcher) runOf(row *observe.Row) *model.Run { return x.collection.RunOf(row.Entries[0]) }

// valuesOf returns a way to get a function's exact total in any row.
func (v *survey) valuesOf(function model.FunctionID) func(*observe.Row) float64 {
	stacks := v.Filter.Holding(function)
	return func(row *observe.Row) (value float64) {
		for _, e := range row.Entries {
			value += v.Lens.Part(e, stacks).Amount.Float()
		}
		return value
	}
}

func meanOf(rows []*observe.Row, value func(*observe.Row) float64) (mean float64) {
	for _, row := range rows {
		mean += value(row)
	}
	return mean / float64(len(rows))
}

func medianOf(rows []*observe.Row, value func(*observe.Row) float64) float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return stats.Median(values)
}

func totalOf(row *observe.Row) float64 { return row.Total }

// view returns the state that shows a survey's rows, with a finding's function selected.
func (x *searcher) view(v *survey, f Finding) view.State {
	state := view.State{Rows: x.State.Rows, Frames: x.State.Frames, From: x.State.From, Until: x.State.Until, LastFrame: x.State.LastFrame}
	state.Measure, state.Delta, state.Selected = v.measure, v.delta, f.selected()
	if len(x.roles.Kinds) > 1 {
		state.Kind = v.kind.Name
	}
	if v.group != nil && len(v.kind.Groups) > 1 {
		state.Cluster = true
		state.Where = grid.And(state.Where, grid.Term(x.Table.ClusterName(), "=", model.TextValue(v.group.Name)))
	}
	return state
}

// add keeps a finding, with the role that it is in unless that is the usual one.
func (x *searcher) add(v *survey, f Finding) {
	if !v.largest && v.group != nil && f.Type != Outlier {
		f.Text = "In the group " + v.group.Name + ", " + f.Text
	}
	x.findings = append(x.findings, f)
}
