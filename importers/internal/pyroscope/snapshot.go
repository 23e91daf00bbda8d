package pyroscope

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// The server adds up snapshots as it does any profiles, so an hour of heaps that were taken every
// 15 s is 240 times the heap. A row of snapshots is therefore the latest one of each series that
// was still alive. To find those, series are told apart by all their labels, with a point for each second.

// recent returns the end of each series, from as far back as it takes for most of them to have
// so many points. It looks at a short time first, since that is all that a large fleet can afford.
func (p *Plan) recent(ctx context.Context, q seriesQuery, points int) (all []*series, err error) {
	const shortSpan, longSpan, plenty = 2 * minute, 32 * minute, 10_000
	whole := q.span
	q.matchers = joinMatchers(q.matchers, withStacks)
	ask := func(length int64) ([]*series, error) {
		q.by, q.step, q.span = p.labelNames, second, whole.last(length)
		return p.client.series(ctx, q)
	}
	all, err = ask(shortSpan)
	if err == nil && len(all) == 0 && whole.length() > shortSpan {
		all, err = p.client.series(ctx, seriesQuery{profileType: q.profileType, matchers: q.matchers, span: whole, step: minute})
		if len(all) == 0 {
			return nil, err
		}
		whole.until = all[0].latest().until
		all, err = ask(shortSpan)
	}
	for _, length := range []int64{longSpan, day} {
		var total, enough int
		for _, s := range all {
			total += len(s.points)
			if len(s.points) >= points {
				enough++
			}
		}
		// The short span may miss the series that send less often than the rest.
		if err != nil || q.span == whole || 2*enough > len(all) && (length > longSpan || total > plenty) {
			break
		}
		all, err = ask(length)
	}
	return all, err
}

// isCumulative tells totals since the program's start from differences: they keep rising, but for a restart.
func (p *Plan) isCumulative(ctx context.Context, t profileType) (bool, error) {
	const points, fewestSteps, largest = 20, 8, 8
	if p.query.Cumulative != "" {
		return p.query.Cumulative == "true", nil
	}
	all, err := p.recent(ctx, seriesQuery{profileType: t, matchers: p.query.matchers(), span: p.whole, largest: largest}, points)
	var steps, rises, falls int
	for _, s := range all {
		for i, next := range s.points[1:] {
			steps++
			if next.total > s.points[i].total {
				rises++
			} else if next.total < s.points[i].total {
				falls++
			}
		}
	}
	cumulative := steps >= fewestSteps && 2*rises > steps && 20*falls <= steps
	if cumulative {
		p.warnf("%s keeps rising, so it is taken to count from each program's start; cumulative=false adds it up instead", t.sampleType)
	}
	return cumulative, err
}

// usualGap returns the median time between the points of some series, or 0 if none has two.
func usualGap(all ...*series) int64 {
	var gaps []int64
	for _, s := range all {
		for i, next := range s.points[1:] {
			gaps = append(gaps, next.until-s.points[i].until)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// alive returns the series that had not missed a snapshot by the time of the last one.
func alive(all []*series, end int64) []*series {
	usual, isOutlived := usualGap(all...), outlived(all)
	return slices.DeleteFunc(slices.Clone(all), func(s *series) bool {
		gap := cmp.Or(usualGap(s), usual)
		return gap > 0 && end-s.latest().until > gap*3/2 || isOutlived(s)
	})
}

// outlived returns a test for a series that is a part of a process, and that its process's latest
// snapshot no longer has. The server makes such a series of each sample label, which it adds to the process's own.
func outlived(all []*series) func(*series) bool {
	byLabels, shapes := map[string]*series{}, map[string][]string{}
	for _, s := range all {
		names := s.labels.names()
		byLabels[s.labels.matchers(names)], shapes[strings.Join(names, "\x00")] = s, names
	}
	return func(s *series) bool {
		for _, names := range shapes {
			process := byLabels[s.labels.matchers(names)]
			if process == nil || process.latest().until <= s.latest().until {
				continue
			}
			if slices.ContainsFunc(process.points, func(p point) bool { return p.span == s.latest().span }) {
				return true
			}
		}
		return false
	}
}

// latestSnapshots returns the merges that add up to a row of snapshots, and notes its moment.
func (r *Row) latestSnapshots(ctx context.Context) ([]merge, error) {
	const mostMerges = 8
	p, matchers := r.plan, joinMatchers(r.plan.query.matchers(), r.matchers())
	searched := span{r.stretch.from, r.parts[len(r.parts)-1].until}.last(day)
	all, err := p.recent(ctx, seriesQuery{profileType: r.family.lead(), matchers: matchers, span: searched}, 2)
	if len(all) == 0 {
		return nil, err
	}
	for _, s := range all {
		r.moment = max(r.moment, s.latest().until)
	}
	one := func(s *series, at point, scale float64) merge {
		return merge{joinMatchers(matchers, s.labels.matchers(p.labelNames)), at, scale}
	}
	// One merge covers the latest snapshots of all. It may hold some earlier ones too.
	living, together := alive(all, r.moment), merge{matchers, point{span: span{r.moment, r.moment}}, 1}
	isLiving, level := map[*series]bool{}, 0.0
	for _, s := range living {
		isLiving[s], together.from, level = true, min(together.from, s.latest().from), level+s.latest().total
	}
	var surplus []merge
	for _, s := range all {
		for _, at := range s.points {
			if at.until <= together.from {
				continue
			}
			together.total, together.shiftedTo = together.total+at.total, cmp.Or(together.shiftedTo, at.shiftedTo)
			if (!isLiving[s] || at != s.latest()) && len(surplus) < mostMerges {
				surplus = append(surplus, one(s, at, -1))
			}
		}
	}
	switch {
	case len(surplus) < min(len(living), mostMerges):
		return append([]merge{together}, surplus...), nil
	case len(living) <= mostMerges:
		merges := make([]merge, len(living))
		for i, s := range living {
			merges[i] = one(s, s.latest(), 1)
		}
		return merges, nil
	case together.total != 0:
		together.scale, r.estimated = level/together.total, true
	}
	return []merge{together}, nil
}
