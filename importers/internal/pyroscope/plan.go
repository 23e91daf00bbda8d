package pyroscope

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"flamebook/model"
)

// MostRows is how many a query may make, unless it has a limit of its own.
const MostRows = 2000

// usualLookback is how far back a server looks unless it is told otherwise. It never says.
const usualLookback = 7 * day

// A Plan is the rows of a query, before any stack is fetched.
type Plan struct {
	Rows []*Row
	// Warnings are about the query as a whole.
	Warnings []string

	client *client
	query  Query
	whole  span
	step   int64
	// available has the types of all that the query matches.
	available []profileType
	// labelNames are all that the series have, and so tell one process from another.
	labelNames []string
	// wholeFrom is when the server's answers are known to be whole from, if that is after the range's start.
	wholeFrom int64
}

// Survey finds out what rows a query makes, in a few requests for each day of its range.
func Survey(ctx context.Context, q Query, options Options) (*Plan, error) {
	c, whole, step, err := begin(q, options)
	if err != nil {
		return nil, err
	}
	p := &Plan{client: c, query: q, whole: whole, step: step}
	all, err := p.findFamilies(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range all {
		if err := p.findRows(ctx, f); err != nil {
			return nil, err
		}
	}
	if len(p.Rows) == 0 {
		return nil, p.emptyError("no profile of that type is in that range")
	}
	p.noteGaps()
	// In order of time, so that the failures of one pod do not follow each other.
	slices.SortStableFunc(p.Rows, func(a, b *Row) int { return cmp.Compare(a.stretch.from, b.stretch.from) })
	return p, nil
}

func (p *Plan) isBeyondUsualLookback() bool {
	return p.whole.from < p.client.Now.UnixMilli()-usualLookback
}

func (p *Plan) emptyError(text string) error {
	if p.isBeyondUsualLookback() {
		text += "; by default a server looks back only 7 days"
	}
	return errors.New(text)
}

func (p *Plan) findFamilies(ctx context.Context) ([]*family, error) {
	q := p.query
	byService, err := p.client.types(ctx, q.matchers(), p.whole)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(slices.Collect(maps.Values(byService))...)
	slices.SortFunc(all, usualFirst)
	p.available = slices.Compact(all)
	if len(all) == 0 {
		return nil, p.explainEmpty(ctx)
	}
	types, err := chooseTypes(q.Types, p.available)
	if err != nil {
		return nil, err
	}
	p.labelNames, err = p.client.labelNames(ctx, q.matchers(), p.whole)
	if err != nil {
		return nil, err
	}
	for _, name := range q.By {
		if !slices.Contains(p.labelNames, name) {
			return nil, fmt.Errorf("there is no label %q; there are %s", name, listed(publicNames(p.labelNames, q)))
		}
	}
	cumulative := map[string]bool{} // by name, since one sender sent all of a profile's types
	for _, t := range types {
		if _, known := cumulative[t.name]; t.mayBeCumulative() && !known {
			cumulative[t.name], err = p.isCumulative(ctx, t)
			if err != nil {
				return nil, err
			}
		}
	}
	return families(types, func(t profileType) bool { return t.isLevel() || t.mayBeCumulative() && cumulative[t.name] }), nil
}

// explainEmpty says whether it is the range, the service or the selector that matches nothing.
func (p *Plan) explainEmpty(ctx context.Context) error {
	byService, err := p.client.types(ctx, "", p.whole)
	switch {
	case err != nil:
		return err
	case len(byService) == 0:
		return p.emptyError("the server has no profile in that range")
	case p.query.Service != "" && byService[p.query.Service] == nil:
		return fmt.Errorf("there is no service %q in that range; there are %s", p.query.Service, listed(slices.Sorted(maps.Keys(byService))))
	}
	return errors.New("no profile in that range matches the selector")
}

func (p *Plan) findRows(ctx context.Context, f *family) error {
	type place struct {
		matchers string
		stretch  int64
	}
	rows, types := map[place]*Row{}, f.types
	if f.snapshots {
		types = types[:1]
	}
	for _, t := range types {
		all, err := p.client.series(ctx, seriesQuery{profileType: t, matchers: p.query.matchers(), by: p.query.By, span: p.whole, step: p.step})
		if err != nil {
			return err
		}
		for _, s := range all {
			matchers := s.labels.matchers(p.query.By)
			for _, found := range s.points {
				for i := (found.from - p.whole.from) / p.step; p.whole.from+i*p.step < found.until; i++ {
					at := place{matchers, i}
					if rows[at] == nil {
						stretch := span{p.whole.from + i*p.step, p.whole.from + (i+1)*p.step}.within(p.whole)
						rows[at] = &Row{plan: p, family: f, labels: s.labels, stretch: stretch}
						p.Rows = append(p.Rows, rows[at])
					}
					rows[at].addPart(found, t == f.lead())
				}
			}
		}
	}
	return nil
}

// noteGaps warns of what the server leaves out without an error.
func (p *Plan) noteGaps() {
	earliest, thinned := p.whole.until, 0
	for _, row := range p.Rows {
		for _, part := range row.parts {
			earliest = min(earliest, part.from)
			if part.shiftedTo != 0 {
				p.wholeFrom = min(cmp.Or(p.wholeFrom, part.shiftedTo), part.shiftedTo)
			}
		}
		if row.isThinned() {
			thinned++
		}
	}
	// A server that answers for the range's first part has not moved its start.
	firstPart := seriesQuery{span: p.whole, step: p.step}.nextPart(p.whole, p.client.longest.Load())
	switch {
	case p.wholeFrom != 0:
		p.warnf("the range begins before the server's lookback, so its oldest part is missing")
	case p.isBeyondUsualLookback() && earliest >= firstPart.until:
		p.warnf("nothing came from before %s; the range may begin before the server's lookback, which is 7 days by default", timeText(earliest))
	}
	if thinned > 0 {
		p.warnf("the server sampled or throttled the profiles of %s of the rows, so their totals are too low", count(thinned))
	}
}

func (p *Plan) warnf(format string, values ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, values...))
}

func count(n int) string { return model.Whole(int64(n)).Human(model.Count) }

// KeepTo drops the smallest values of the labels until the rows fit a limit. With 0, it fails if there are too many.
func (p *Plan) KeepTo(limit int) error {
	switch {
	case len(p.Rows) <= cmp.Or(limit, MostRows):
		return nil
	case limit == 0:
		return fmt.Errorf("it makes %s rows, which is more than %s; ask by fewer labels, with a longer step or a selector, or keep the largest with limit=N",
			count(len(p.Rows)), count(MostRows))
	}
	sizes, rows, first := map[string]float64{}, map[string]int{}, p.Rows[0].family
	for _, row := range p.Rows {
		rows[row.matchers()]++
		for _, part := range row.parts {
			if row.family == first {
				sizes[row.matchers()] += part.total
			}
		}
	}
	kept, room := map[string]bool{}, limit
	for _, group := range slices.SortedFunc(maps.Keys(rows), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b)) }) {
		room -= rows[group]
		if room < 0 {
			break
		}
		kept[group] = true
	}
	if len(kept) == 0 {
		return fmt.Errorf("its step makes more than %s rows; take a longer one", count(limit))
	}
	p.Rows = slices.DeleteFunc(p.Rows, func(row *Row) bool { return !kept[row.matchers()] })
	p.warnf("only the largest %s of %s values of %s are fetched", count(len(kept)), count(len(rows)), listed(p.query.By))
	return nil
}
