package pyroscope

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"flamebook/model"
)

// A series is the totals over time of the profiles that share some labels.
type series struct {
	labels labels
	points []point
}

// A point is the total of the profiles in a span. A span without any has no point.
type point struct {
	span
	total float64
	// shiftedTo is the point's own time if the server moved the range's start up to its lookback,
	// and else 0. Such a point is on no grid of ours, and its total may include what lies outside its span.
	shiftedTo int64
	// thinned says that the server dropped profiles as they came in.
	thinned bool
}

// seriesQuery asks for a point for each step of a span. A step that is too long for the server gets several.
type seriesQuery struct {
	profileType
	matchers string
	by       []string
	span     span
	step     int64
	// largest, unless 0, keeps only so many series.
	largest int
}

type seriesReply struct {
	Series []struct {
		Labels labels
		Points []struct {
			Value       float64
			Timestamp   int64 `json:",string"`
			Annotations []annotation
		}
	}
}

type annotation struct{ Key string }

func (a annotation) marksDropping() bool {
	return slices.Contains([]string{"pyroscope.ingest.sampled", "pyroscope.ingest.sampled.stripped", "pyroscope.ingest.throttled"}, a.Key)
}

// nextPart returns whole steps, or else a part of one step. It leaves room for one step more.
func (q seriesQuery) nextPart(rest span, longest int64) span {
	room := min(longest/2, rest.length())
	if begun := (rest.from - q.span.from) % q.step; begun > 0 || room < q.step {
		return span{rest.from, rest.from + min(room, q.step-begun)}
	}
	return span{rest.from, rest.from + room - room%q.step}
}

// series returns them in the order of their labels, each with its points in order of time.
func (c *client) series(ctx context.Context, q seriesQuery) ([]*series, error) {
	byLabels := map[string]*series{}
	err := c.inParts(q.span, q.nextPart, func(part span) error {
		// Points fall at the start and at each step after it, and what follows the last is lost.
		// Asking for almost a step more keeps that end, should the server move the start.
		step := min(q.step, part.length())
		reply, err := callJSON[seriesReply](ctx, c, "SelectSeries", request{
			Type: q.id, Selector: selector(q.matchers), GroupBy: q.by, Limit: q.largest,
			Start: part.from, End: part.until + step - 1, Seconds: stepSeconds(step),
		})
		for _, found := range reply.Series {
			key := found.Labels.matchers(q.by)
			for _, p := range found.Points {
				covered := span{p.Timestamp - step, p.Timestamp}.within(part)
				if covered.length() <= 0 { // the first point lies before the range
					continue
				}
				if byLabels[key] == nil {
					byLabels[key] = &series{labels: found.Labels}
				}
				next := point{span: covered, total: p.Value, thinned: slices.ContainsFunc(p.Annotations, annotation.marksDropping)}
				if (p.Timestamp-part.from)%step != 0 {
					next.shiftedTo = p.Timestamp
				}
				byLabels[key].points = append(byLabels[key].points, next)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var all []*series
	for _, key := range slices.SortedFunc(maps.Keys(byLabels), model.CompareNatural) {
		byLabels[key].mergeEqualSpans()
		all = append(all, byLabels[key])
	}
	return all, nil
}

// stepSeconds is a hair too long if it has a fraction, since the server cuts it to milliseconds.
func stepSeconds(step int64) float64 {
	if step%second == 0 {
		return float64(step / second)
	}
	return (float64(step) + 0.25) / second
}

// mergeEqualSpans sorts the points, and leaves one for each span. A label that is empty and one that is missing make two series.
func (s *series) mergeEqualSpans() {
	slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.until, b.until) })
	single := s.points[:1]
	for _, p := range s.points[1:] {
		if last := &single[len(single)-1]; last.span == p.span {
			last.total, last.thinned = last.total+p.total, last.thinned || p.thinned
		} else {
			single = append(single, p)
		}
	}
	s.points = single
}

func (s *series) latest() point { return s.points[len(s.points)-1] }
