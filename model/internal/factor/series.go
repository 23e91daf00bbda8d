package factor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flamebook/model"
	"flamebook/model/internal/lists"
)

// A Series is two or more runs of one kind from one target, in order of time.
type Series struct {
	Kind string
	Runs []*model.Run
	// Ordered is false if nothing but the alphabet says which run came first.
	Ordered bool

	countedByFile bool // its files' names differ in a number that might have been a host's
}

// A Moment is a run's place in a series. Series is nil for a run that is in none.
type Moment struct {
	Series *Series
	Index  int
}

type runOfKind struct {
	run  *model.Run
	kind string
}

// MomentOf returns the place of an entry's run among those of the entry's kind.
func (l *Layout) MomentOf(e *model.Entry) Moment {
	return l.moments[runOfKind{l.collection.RunOf(e), e.Kind()}]
}

// Series returns all of them, in the natural order of their runs.
func (l *Layout) Series() []*Series { return l.series }

// Previous returns the same thread or process in the run before, or nil.
func (l *Layout) Previous(e *model.Entry) *model.Entry {
	moment := l.MomentOf(e)
	if moment.Index == 0 {
		return nil
	}
	entries := moment.Series.Runs[moment.Index-1].Entries
	for _, other := range entries {
		if len(entries) == 1 || other.Kind() == e.Kind() && Namesake(other) == Namesake(e) {
			return other
		}
	}
	return nil
}

// targetColumns say what was profiled, beside the path and the columns that have a role.
var targetColumns = []string{model.FormatColumn, "service", "service_name", "job", "app", "env", "region", "namespace", "container"}

// candidate is a run that may be in a series, with one of its entries of the kind.
type candidate struct {
	run   *model.Run
	entry *model.Entry
	// numbered is what its file's name has of that sort.
	numbered string
}

func (l *Layout) findSeries() {
	columns := l.identifyingColumns()
	for _, candidates := range l.byTarget(func(run *model.Run, e *model.Entry) (string, string) { return l.targetOf(run, e, columns) }) {
		l.addSeriesOf(candidates)
	}
}

// byTarget has each run once for each kind in it.
func (l *Layout) byTarget(targetOf func(*model.Run, *model.Entry) (target, numbered string)) (groups [][]candidate) {
	places := map[string]int{}
	for _, run := range l.runs {
		var kinds []string
		for _, e := range run.Entries {
			if slices.Contains(kinds, e.Kind()) {
				continue
			}
			kinds = append(kinds, e.Kind())
			target, numbered := targetOf(run, e)
			if _, known := places[target]; !known {
				places[target], groups = len(groups), append(groups, nil)
			}
			groups[places[target]] = append(groups[places[target]], candidate{run, e, numbered})
		}
	}
	return groups
}

func (l *Layout) identifyingColumns() []string {
	return slices.DeleteFunc(slices.Concat(targetColumns, columnsOf[HostRole], columnsOf[VersionRole]), func(column string) bool {
		return !slices.Contains(l.collection.Columns, column) && !slices.ContainsFunc(l.facts, func(f Fact) bool { return f.Name == column })
	})
}

// targetOf is all that is known of a run but for its time, its counters, and the number after an
// unknown word in its file's name. Snapshots are taken by hand and named at will, so of their
// files' names only a host counts.
func (l *Layout) targetOf(run *model.Run, e *model.Entry, columns []string) (target, numbered string) {
	parts := []string{e.Kind(), run.Target}
	if (model.Lens{Collection: l.collection, Measure: e.Default}).Nature(e) == model.Flow {
		parts = append(parts, "flow") // the difference of two snapshots is not the next snapshot
	}
	if len(run.Entries) == 1 && !l.isSnapshot(e) {
		parts = append(parts, e.Value(model.ProcessColumn).String())
	}
	for _, column := range columns {
		parts = append(parts, l.value(e, column).String())
	}
	for _, at := range l.paths[run] {
		switch {
		case !at.isFile() && strings.Contains(at.text, "=") && at.time.IsZero():
			parts = append(parts, at.text)
		case !at.isFile():
			parts = append(parts, at.version, at.host, at.numbered, at.rest)
		case l.isSnapshot(e):
			parts = append(parts, at.host)
		default:
			parts = append(parts, at.version, at.host, at.numberedWord, at.rest)
			numbered = at.numbered
		}
	}
	return strings.Join(parts, "\x00"), numbered
}

// isSnapshot is true of what measures all of a process at one moment, as a heap snapshot or a thread dump does.
func (l *Layout) isSnapshot(e *model.Entry) bool {
	lens := model.Lens{Collection: l.collection, Measure: e.Default}
	isThread := e.Value(model.TIDColumn) != model.Value{}
	return lens.Nature(e) == model.Level && lens.SamplePeriod(e) == 0 && (lens.Unit() == model.Bytes || isThread)
}

// addSeriesOf decides whether the numbers in some files' names count moments or tell hosts apart.
func (l *Layout) addSeriesOf(candidates []candidate) {
	l.sortByTime(candidates)
	byNumber := lists.GroupBy(candidates, func(c candidate) string { return c.numbered })
	if len(byNumber) > 1 && len(byNumber) == len(candidates) && l.numbersCountMoments(candidates) {
		l.addSeries(candidates)
		return
	}
	for _, alike := range byNumber {
		l.addSeries(alike)
	}
}

func (l *Layout) sortByTime(candidates []candidate) {
	timed := l.allTimed(candidates)
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		if order := l.Time(a.run).Compare(l.Time(b.run)); timed && order != 0 {
			return order
		}
		if order := cmp.Compare(a.run.Sequence, b.run.Sequence); order != 0 {
			return order
		}
		if l.isSnapshot(a.entry) {
			return compareNames(model.BaseName(a.run.Key), model.BaseName(b.run.Key))
		}
		return 0
	})
}

func (l *Layout) allTimed(candidates []candidate) bool {
	return !slices.ContainsFunc(candidates, func(c candidate) bool { return l.Time(c.run).IsZero() })
}

// numbersCountMoments wants evidence. The numbers must rise with time. Then either the running
// totals never fall, or the runs lie further apart than a loop over hosts would put them.
func (l *Layout) numbersCountMoments(candidates []candidate) bool {
	inOrder := slices.IsSortedFunc(candidates, func(a, b candidate) int { return model.CompareNatural(a.numbered, b.numbered) })
	if !inOrder || !l.allTimed(candidates) || l.simultaneous(candidates) {
		return false
	}
	if restarts, looked := l.restarts(candidates); looked > 0 {
		return restarts == 0
	}
	const fewest, shortestGap = 5, 10 * time.Second
	return len(candidates) >= fewest && l.mostGaps(candidates, func(gap, duration time.Duration) bool { return gap >= max(shortestGap, 2*duration) })
}

// simultaneous is true of runs that overlap, which one target cannot have made.
func (l *Layout) simultaneous(candidates []candidate) bool {
	hasOwnTime := !slices.ContainsFunc(candidates, func(c candidate) bool { return c.run.Time.IsZero() })
	return hasOwnTime && candidates[0].run.Sequence == candidates[len(candidates)-1].run.Sequence &&
		l.mostGaps(candidates, func(gap, duration time.Duration) bool { return gap <= duration/2 })
}

func (l *Layout) mostGaps(candidates []candidate, holds func(gap, duration time.Duration) bool) bool {
	count := 0
	for i, next := range candidates[1:] {
		duration := time.Duration(model.Lens{Collection: l.collection}.Duration(candidates[i].entry))
		if holds(l.Time(next.run).Sub(l.Time(candidates[i].run)), duration) {
			count++
		}
	}
	return 2*count >= len(candidates)
}

// restarts looks at a few neighbours, evenly spread, if they have running totals.
func (l *Layout) restarts(candidates []candidate) (restarts, looked int) {
	const most = 6
	first := candidates[0].entry
	isRunningTotal := func(measure model.MeasureID) bool {
		return model.Lens{Collection: l.collection, Measure: measure}.Nature(first) == model.RunningTotal
	}
	if !slices.ContainsFunc(first.Measures(), isRunningTotal) {
		return 0, 0
	}
	for i := 1; i < len(candidates); i += (len(candidates)-2)/most + 1 {
		looked++
		if l.collection.Restarted(candidates[i].entry, candidates[i-1].entry) {
			restarts++
		}
	}
	return restarts, looked
}

func (l *Layout) addSeries(candidates []candidate) {
	if len(candidates) < 2 || l.simultaneous(candidates) {
		return
	}
	first, last := candidates[0], candidates[len(candidates)-1]
	series := &Series{Kind: first.entry.Kind()}
	series.countedByFile = slices.ContainsFunc(candidates, func(c candidate) bool { return l.numberedInFile(c.run) != l.numberedInFile(first.run) })
	isCounted := func(at level) bool { return at.hasCounter || at.numbered != "" }
	series.Ordered = l.allTimed(candidates) || first.run.Sequence != last.run.Sequence || slices.ContainsFunc(l.paths[first.run], isCounted)
	l.keepSeries(candidates, series)
}

func (l *Layout) numberedInFile(run *model.Run) string {
	if at := slices.IndexFunc(l.paths[run], level.isFile); at >= 0 {
		return l.paths[run][at].numbered
	}
	return ""
}

func (l *Layout) keepSeries(candidates []candidate, series *Series) {
	for i, c := range candidates {
		series.Runs = append(series.Runs, c.run)
		l.moments[runOfKind{c.run, series.Kind}] = Moment{series, i}
	}
	l.series = append(l.series, series)
}

// WithSeries returns a layout in which the runs of a kind that have the same target are a series.
func (l *Layout) WithSeries(target func(*model.Entry) string) *Layout {
	chosen := *l
	chosen.series, chosen.moments = nil, map[runOfKind]Moment{}
	for _, candidates := range l.byTarget(func(_ *model.Run, e *model.Entry) (string, string) { return e.Kind() + "\x00" + target(e), "" }) {
		l.sortByTime(candidates)
		chosen.keepSeries(candidates, &Series{Kind: candidates[0].entry.Kind(), Ordered: true})
	}
	return &chosen
}
