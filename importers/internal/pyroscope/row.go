package pyroscope

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/model"
)

const (
	// Format is what the rows have in that column.
	Format = "pyroscope"
	// QueryColumn has the PATH of a row alone.
	QueryColumn = "query"
)

// A Row is the profiles of one family, for one value of each label and one stretch of time.
type Row struct {
	plan    *Plan
	family  *family
	labels  labels
	stretch span
	// parts are those of the stretch that have profiles, in order of time.
	parts []point

	// Fetching sets the rest. The moment is that of a row of snapshots.
	moment                      int64
	estimated, short, truncated bool
}

// addPart notes a point of one of the family's types. Only the lead's total is kept.
func (r *Row) addPart(found point, isLead bool) {
	found.span = found.within(r.stretch)
	if !isLead {
		found.total = 0
	}
	// Under a lookback each type has other spans, so only what is not covered yet is added.
	for _, part := range r.parts {
		if part.from <= found.from && found.from < part.until {
			found.from = part.until
		} else if found.from < part.from && part.from < found.until {
			r.parts, found.from = append(r.parts, point{span: span{found.from, part.from}}), part.until
		}
	}
	if found.length() > 0 {
		r.parts = append(r.parts, found)
	}
	slices.SortFunc(r.parts, func(a, b point) int { return cmp.Compare(a.from, b.from) })
}

func (r *Row) isThinned() bool {
	return slices.ContainsFunc(r.parts, func(p point) bool { return p.thinned })
}

func (r *Row) matchers() string { return r.labels.matchers(r.plan.query.By) }

func (r *Row) typeName() string { return r.family.lead().shortName(r.plan.available) }

func (r *Row) values() (values []string) {
	for _, name := range r.plan.query.By {
		values = append(values, cmp.Or(r.labels.get(name), "no "+name))
	}
	return values
}

// Path is where the row lies within its query, with a slash between its type, its labels' values and its time.
func (r *Row) Path() string {
	parts := append([]string{r.typeName()}, r.values()...)
	if r.plan.query.Step != "" {
		parts = append(parts, timeText(r.stretch.from))
	}
	for i, part := range parts {
		parts[i] = strings.NewReplacer("/", "%2F", "=", "%3D", "..", "%2E%2E").Replace(part)
	}
	return strings.Join(parts, "/")
}

// Query returns the one that gives this row alone, whenever it is asked.
func (r *Row) Query() Query {
	q := r.plan.query
	q.From, q.Until, q.Step, q.Limit, q.Types = timeText(r.stretch.from), timeText(r.stretch.until), "", 0, nil
	for _, name := range q.By {
		if matcher := equals(name, r.labels.get(name)); !strings.Contains(","+q.Selector+",", ","+matcher+",") {
			q.Selector = joinMatchers(q.Selector, matcher)
		}
	}
	for _, t := range r.family.types {
		q.Types = append(q.Types, t.shortName(r.plan.available))
		if t.mayBeCumulative() {
			q.Cumulative = strconv.FormatBool(r.family.snapshots)
		}
	}
	return q
}

var errEmpty = errors.New("the server's reply was empty, though it has a total for this row")

// fetch returns the row as a pprof file, or nil if it turns out to lie beyond the lookback.
func (r *Row) fetch(ctx context.Context) ([]byte, error) {
	merges, err := r.merges(ctx)
	if err != nil {
		return nil, err
	}
	var all []*profile.Profile
	for _, m := range merges {
		profiles, short, err := m.fetch(ctx, r.plan.client, r.family)
		if err != nil {
			return nil, err
		}
		all, r.short = append(all, profiles...), r.short || short
	}
	isEmpty := !slices.ContainsFunc(all, func(p *profile.Profile) bool { return len(p.Sample) > 0 })
	switch {
	case isEmpty && r.mayBeCut():
		return nil, nil
	case isEmpty && r.isThinned():
		return nil, errors.New("the server sampled its profiles, and kept no stack of this row")
	case isEmpty && (r.short || len(all) == 0):
		return nil, errEmpty
	}
	p, err := profile.Merge(all)
	if err != nil {
		return nil, err
	}
	// The reply's time is the end of the request, and its period a guess.
	p.DefaultSampleType, p.Period, r.truncated = r.family.lead().sampleType, r.family.period(p), isTruncated(p)
	p.TimeNanos, p.DurationNanos = moment(r.moment).UnixNano(), 0
	if !r.family.snapshots {
		p.TimeNanos, p.DurationNanos = moment(r.stretch.from).UnixNano(), r.stretch.length()*int64(time.Millisecond)
	}
	var file bytes.Buffer
	err = p.WriteUncompressed(&file)
	return file.Bytes(), err
}

func (r *Row) merges(ctx context.Context) (merges []merge, err error) {
	if r.family.snapshots {
		return r.latestSnapshots(ctx)
	}
	for _, part := range r.parts {
		merges = append(merges, merge{joinMatchers(r.plan.query.matchers(), r.matchers()), part, 1})
	}
	return merges, nil
}

// mayBeCut is true of a row that only a shifted point tells of.
func (r *Row) mayBeCut() bool {
	return !slices.ContainsFunc(r.parts, func(p point) bool { return p.shiftedTo == 0 })
}

// Describe gives the row's entry what a pprof file has no place for.
func (r *Row) Describe(b *model.Builder) {
	q, words := r.plan.query, r.values()
	if len(words) == 0 {
		words = []string{q.Title()}
	}
	words = append(words, r.typeName())
	if q.Step != "" {
		words = append(words, moment(r.stretch.from).Format(r.plan.timeLayout()))
	}
	if r.estimated {
		words = append(words, "estimated")
		b.Warnf("its processes send snapshots at different rates, so its stacks are estimated from several moments; ask by finer labels for exact ones")
	}
	if r.short {
		b.Warnf("it holds less than the server's own total for it")
	}
	if r.truncated {
		b.Warnf("the server folded small frames into one called other, so a comparison with other rows can mislead")
	}
	for _, entry := range b.Drafts() {
		entry.Label, entry.Bookkeeping = strings.Join(words, " · "), isBookkeeping
		entry.Target, entry.AskedDuration = q.Server+" "+r.family.lead().id+selector(q.matchers(), r.matchers()), !r.family.snapshots
		entry.Partial = r.short || r.isThinned() || !r.family.snapshots && r.stretch.from < r.plan.wholeFrom
		entry.Set(model.FormatColumn, model.TextValue(Format))
		entry.Set(QueryColumn, model.TextValue(r.Query().String()))
		for _, name := range q.By {
			entry.SetLabel(name, model.TextValue(r.labels.get(name)))
		}
		if q.Service != "" {
			entry.SetLabel("service", model.TextValue(q.Service))
		}
	}
}

// timeLayout is the shortest that tells the stretches apart.
func (p *Plan) timeLayout() string {
	layout := "15:04"
	if p.step%minute != 0 {
		layout = time.TimeOnly
	}
	if p.whole.length() > day {
		layout = "Jan 2 " + layout
	}
	return layout
}

// isBookkeeping is true of the query, and of the parts of the path, which only repeat other columns.
func isBookkeeping(_ *model.Entry, column string) bool {
	isFolder := strings.HasPrefix(column, model.DirColumnPrefix) && model.StandardRank(column) >= 0
	return column == QueryColumn || column == model.FileColumn || isFolder
}
