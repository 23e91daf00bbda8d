package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/observe"
	"flamebook/model/internal/pairing"
	"flamebook/model/internal/stats"
	"flamebook/model/internal/words"
	"flamebook/model/view"
)

const (
	mostChanges = 10
	// mostReleases bounds how many of the latest versions are each held against the one before.
	mostReleases = 8
	// smallestChange is by how much of itself a function must change.
	smallestChange = 0.1
)

// worthTelling wants more of a small function: one with 4 % of the total must change by a tenth,
// and one with 0.1 % by two thirds.
func worthTelling(before, after, total float64) bool {
	const smallestPart, smallestProduct = 0.0005, 0.0004
	change, part := math.Abs(after-before)/min(before, after), math.Abs(after-before)/total
	return change >= smallestChange && part >= smallestPart && change*part >= smallestProduct
}

// byVersion returns the versions of some rows, the earliest first, and the rows of each.
func (x *searcher) byVersion(rows []*observe.Row) (versions []string, sets [][]*observe.Row) {
	of := map[string][]*observe.Row{}
	for _, row := range rows {
		version := x.layout.Version.Of(x.runOf(row))
		of[version] = append(of[version], row)
	}
	versions = x.layout.Versions(observe.EntriesOf(rows))
	for _, version := range versions {
		sets = append(sets, of[version])
	}
	return versions, sets
}

// A release is two versions that follow each other.
type release struct {
	from, to      string
	before, after []*observe.Row
}

func (x *searcher) addChanges(v *survey) error {
	versions, sets := x.byVersion(v.rows)
	var releases []release
	last := -1
	for i, rows := range sets {
		if len(rows) < compare.FewestRows || !v.perRun {
			continue
		}
		if last >= 0 {
			releases = append(releases, release{versions[last], versions[i], sets[last], rows})
		}
		last = i
	}
	if len(releases) == 0 {
		x.checks.lacked(v, "changes", fmt.Sprint("two versions with ", compare.FewestRows, " runs each"))
	}
	releases = releases[max(0, len(releases)-mostReleases):]
	for _, r := range releases {
		if err := x.addChangesOf(v, r, x.rate/float64(len(releases))); err != nil {
			return err
		}
	}
	return nil
}

// paired leaves out the runs that have nothing like them on the other side.
func (x *searcher) paired(v *survey, r release) (release, pairing.Pairing, error) {
	var sides [2][]*grid.Row
	rowOf := map[*model.Entry]*observe.Row{}
	for side, rows := range [][]*observe.Row{r.before, r.after} {
		for _, row := range rows {
			sides[side], rowOf[row.Entries[0]] = append(sides[side], &grid.Row{Entries: row.Entries}), row
		}
	}
	p, err := pairing.Pair(x.Table, v.Lens, sides[0], sides[1], nil)
	r.before, r.after = nil, nil
	for _, stratum := range p.Strata {
		for _, o := range stratum.Base {
			r.before = append(r.before, rowOf[o.Entries[0]])
		}
		for _, o := range stratum.New {
			r.after = append(r.after, rowOf[o.Entries[0]])
		}
	}
	return r, p, err
}

// addChangesOf tests levels by their values. It tests flows by their shares, scaled so that the
// bulk of the functions agree: neither load nor another function's rise is then a change.
func (x *searcher) addChangesOf(v *survey, r release, rate float64) error {
	r, p, err := x.paired(v, r)
	if err != nil {
		return err
	}
	tree, err := v.Compared(x.ctx, r.before, r.after)
	if err != nil || tree.Kept == 0 || tree.BaseKept == 0 {
		return err
	}
	design, longer := compare.Design{Strata: p.Strata}, x.lengthening(v, r)
	period := meanOf(r.after, func(row *observe.Row) float64 { return row.Period })
	var load float64
	if v.nature == model.Level {
		load = cause.LevelLoad(x.collection, tree, period/float64(len(r.after)))
		design.Scale = 1 / load
	} else {
		load = cause.Load(cause.Votes(tree, period/float64(len(r.after))), longer)
		design.Shares, design.Scale = true, tree.Whole/tree.BaseWhole/load
	}
	diff, err := compare.Setting(v.Observer).Compare(x.ctx, tree, design)
	if err != nil {
		return err
	}
	verdicts, smallest := verdictsAt(diff, rate)
	x.noteChanges(v, r, p, smallest, load/longer)
	causes, err := cause.Search{
		Collection: x.collection, Load: load, Most: mostChanges, OwnFirst: true, Noise: noiseOf(diff),
		Suspect: func(function model.FunctionID, rose bool) bool { return verdicts[function] == verdictFor(rose) },
		Enough: func(before, after float64) bool {
			// Work that stays the same while the load moves has only changed beside the rest.
			recorded := after - before/load*longer
			shows := v.nature == model.RunningTotal || load == 1 || recorded/(after-before) > 0 && math.Abs(recorded) >= smallestChange*after
			return shows && worthTelling(before, after, load*tree.BaseKept)
		},
	}.In(x.ctx, tree)
	for _, c := range causes {
		if !isRipple(c, causes[0]) {
			x.add(v, x.changeFinding(v, r, c, tree, load))
		}
	}
	return err
}

// isRipple is true of a change within a library that is tiny beside the largest cause. More
// garbage empties a library's pools more often, for one.
func isRipple(c, largest cause.Cause) bool {
	const tiny = 0.02
	return isInCallee(c) && math.Abs(c.After-c.Before) < tiny*math.Abs(largest.After-largest.Before)
}

func isInCallee(c cause.Cause) bool {
	return slices.Index(c.Chain, c.Tested) > slices.Index(c.Chain, c.Function)
}

func verdictFor(rose bool) compare.Verdict {
	if rose {
		return compare.Up
	}
	return compare.Down
}

// lengthening returns how many times as long the later runs are, or 1 if that is unknown or has no say.
func (x *searcher) lengthening(v *survey, r release) float64 {
	duration := func(row *observe.Row) float64 { return float64(v.Lens.Duration(row.Entries[0])) }
	// A benchmark that got slower also ran longer. Lengths that are all the same were chosen.
	chosen := func(rows []*observe.Row) bool {
		usual := medianOf(rows, duration)
		return usual > 0 && !slices.ContainsFunc(rows, func(row *observe.Row) bool { return math.Abs(duration(row)/usual-1) > 0.05 })
	}
	if v.nature != model.Flow || v.delta || !chosen(r.before) || !chosen(r.after) {
		return 1
	}
	if ratio := meanOf(r.after, duration) / meanOf(r.before, duration); x.runOf(r.after[0]).AskedDuration || ratio > 1.9 || ratio < 1/1.9 {
		return ratio
	}
	return 1
}

// verdictsAt judges a comparison at a rate of false discoveries. It also returns the part of
// itself by which a large function would have had to change.
func verdictsAt(diff *compare.Diff, rate float64) (verdicts map[model.FunctionID]compare.Verdict, smallest float64) {
	const large = 0.03
	var ps, errors []float64
	for _, change := range diff.Changes {
		if change.Verdict == compare.Untested {
			continue
		}
		ps = append(ps, change.P)
		if change.Base >= large*diff.Total.Base && change.Base < diff.Total.Base/2 {
			errors = append(errors, change.Error)
		}
	}
	cutoff := stats.Cutoff(ps, rate)
	verdicts = map[model.FunctionID]compare.Verdict{}
	for _, change := range diff.Changes {
		if change.P <= cutoff {
			verdicts[change.ID] = change.Verdict
		}
	}
	if len(errors) == 0 {
		errors = []float64{diff.Total.Error}
	}
	const usualFreedom = 15
	return verdicts, max(smallestChange, stats.Median(errors)*stats.Critical(rate/float64(max(1, len(ps))), usualFreedom))
}

func (x *searcher) noteChanges(v *survey, r release, p pairing.Pairing, smallest, load float64) {
	design := fmt.Sprintf("%s against %s", words.Counted(len(r.after), "run", "runs"), words.Count(len(r.before)))
	if len(p.By) > 0 {
		design += " paired by " + words.Listed(p.By)
	}
	x.checks.looked(v, fmt.Sprintf("Changes in %s from %s to %s", theMeasures, r.from, r.to), "with "+design+", "+wouldShow(smallest))
	if v.nature != model.RunningTotal && max(load, 1/load) >= 1.15 {
		remark := fmt.Sprintf("In %s, most functions went together to %.1f times their %s in %s. That was taken for load.", r.to, load, theMeasures, r.from)
		x.checks.add(v.kind.Name, v.measure, remark, "")
	}
}

func (x *searcher) changeFinding(v *survey, r release, c cause.Cause, tree *flame.Tree, load float64) Finding {
	f, value := newFinding(Change, v.Lens, c, observe.EntriesOf(r.after)), v.valuesOf(c.Function)
	f.Before, f.After = meanOf(r.before, value), meanOf(r.after, value)
	subject := f.keepToCause(x.collection, load)
	f.effect = math.Abs(c.After-c.Before) / max(tree.Kept, load*tree.BaseKept)
	f.Text = fmt.Sprintf("%s %s in %s, %s.", subject, either(c.Rose(), "rose", "fell"), r.to, f.fromTo(v.each()))
	switch {
	case c.Rose() != (f.After > f.Before):
		f.Text = fmt.Sprintf("%s %s beside the rest in %s: it went %s, and the rest to %.1f times.", subject, either(c.Rose(), "rose", "fell"), r.to, f.fromTo(v.each()), load)
	case max(load, 1/load) > 1.2:
		f.Text = fmt.Sprintf("%s, while the rest went to %.1f times.", strings.TrimSuffix(f.Text, "."), load)
	}
	f.Chart = twoSided(r.before, r.after, value)
	f.Chart.Unit, f.Chart.Left, f.Chart.Right = f.Unit, r.from, r.to
	f.View = x.view(v, f)
	f.View.Shares = v.nature == model.RunningTotal
	version := x.Table.Version()
	term := func(rows []*observe.Row) string {
		return grid.Term(version.Title(), "=", x.Table.CellOf(version, rows[0].Entries[0]))
	}
	if versions, _ := x.byVersion(v.rows); len(versions) > 2 {
		f.View.Where = grid.And(f.View.Where, "("+term(r.before)+" or "+term(r.after)+")")
	}
	f.View = f.View.CompareWith(view.Baseline{Where: term(r.before)})
	return f
}

// keepToCause takes the cause's own figures where its function's would hide them. It returns
// the words for what the figures are of.
func (f *Finding) keepToCause(collection *model.Collection, load float64) string {
	c := f.cause
	part, before := (f.After-load*f.Before)/(c.After-c.Before), load*f.Before
	isLost := math.Abs(f.After-before) < 2*smallestChange*before && before > 2*c.Before
	if part > 0.5 && part < 2 && !isLost {
		return f.Function
	}
	f.Before, f.After = c.Before/load, c.After
	if isInCallee(c) {
		return collection.Name(c.Tested) + ", called by " + f.Function + ","
	}
	return f.Function + ", apart from other changes,"
}

// noiseOf returns the standard errors of a comparison, for a cause.Search.
func noiseOf(diff *compare.Diff) func(model.FunctionID, float64) float64 {
	errors := map[model.FunctionID]float64{}
	for _, change := range diff.Changes {
		if change.Verdict.Real() {
			errors[change.ID] = change.Error
		}
	}
	return func(function model.FunctionID, size float64) float64 { return errors[function] * size }
}
