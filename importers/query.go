package importers

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"flamebook/importers/internal/pyroscope"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/view"
)

// serverQuery is a PATH that names a Pyroscope server, under a name that tells it from the others.
type serverQuery struct {
	pyroscope.Query
	name string
	now  time.Time
	err  error
}

// queries reads those among the paths, and gives them all one present. The result is by position.
func (l *Loader) queries(paths []string) map[int]*serverQuery {
	queries, now, titles := map[int]*serverQuery{}, time.Now(), map[string]int{}
	for i, given := range paths {
		if view.IsQuery(given) {
			q, err := pyroscope.Parse(given)
			queries[i] = &serverQuery{q, q.Title(), now, err}
			titles[q.Title()]++
		}
	}
	for i, q := range queries {
		switch {
		case q.err != nil:
			q.name = fmt.Sprintf("the query in place %d", i+1)
		case titles[q.name] > 1 || l.names[q.name]:
			q.name += fmt.Sprintf(" from %s until %s", cmp.Or(q.From, "now-1h"), cmp.Or(q.Until, "now"))
		}
	}
	return queries
}

// querySource returns a query's place. Opened again, it has the range that it had, so that no profile counts twice.
func (l *Loader) querySource(q *serverQuery) (place, time.Time) {
	location := q.String()
	if _, known := l.sources[location]; !known {
		name := strings.ReplaceAll(q.name, "/", " ")
		for n := 2; l.names[name]; n++ {
			name = fmt.Sprintf("%s (%d)", strings.ReplaceAll(q.name, "/", " "), n)
		}
		l.addSource(name, location)
		l.queryTimes[location] = q.now
	}
	id := l.sources[location]
	return place{source: &source{id: id}, key: l.collector.Snapshot().Sources[id].Name}, l.queryTimes[location]
}

// loadQuery commits the rows as they arrive. Opening the query again fetches those that are missing.
func (l *Loader) loadQuery(ctx context.Context, q *serverQuery) {
	const rowWeight = 64 << 10 // in the progress, where a file weighs its size
	if q.err != nil {
		l.collector.Skip(q.name, q.err.Error())
		return
	}
	root, now := l.querySource(q)
	l.forgetFailures(root)
	plan, err := pyroscope.Survey(ctx, q.Query, pyroscope.DefaultOptions(now, l.options.Limits))
	if err == nil {
		err = plan.KeepTo(q.Limit)
	}
	if err != nil {
		if ctx.Err() == nil {
			l.collector.Skip(root.key, err.Error())
		}
		return
	}
	for _, warning := range plan.Warnings {
		l.collector.Warn(root.key, warning)
	}
	plan.Rows = slices.DeleteFunc(plan.Rows, func(row *pyroscope.Row) bool {
		_, seen := l.seen.Load(rowIdentity(root, row))
		return seen
	})
	l.size.Add(rowWeight * int64(len(plan.Rows)))
	givenUp, err := plan.Fetch(ctx, func(results []pyroscope.Result) {
		var list []*item
		for _, result := range results {
			if result.File != nil || result.Err != nil && ctx.Err() == nil {
				list = append(list, l.rowItem(root, result))
			}
		}
		l.load(context.WithoutCancel(ctx), slices.Values(list)) // what has arrived is kept
		l.read.Add(rowWeight * int64(len(results)))
		l.reportProgress()
	})
	if err != nil {
		l.collector.Skip(root.key, fmt.Sprintf("%d more rows were not asked for, since one after another failed: %v", givenUp, err))
	}
}

// forgetFailures takes back what an earlier opening said of a query, but for the warnings of the rows that it got.
func (l *Loader) forgetFailures(root place) {
	warnings := l.collector.Snapshot().Warnings
	l.collector.Withdraw(model.Member{Key: root.key}) // no entry has an empty path
	for _, warning := range warnings {
		if strings.HasPrefix(warning.Path, root.key+"/") {
			l.collector.Warn(warning.Path, warning.Reason)
		}
	}
}

func rowIdentity(root place, row *pyroscope.Row) string {
	return root.key + "\x00" + row.Query().String()
}

func (l *Loader) rowItem(root place, result pyroscope.Result) *item {
	at := place{root.source, path.Join(root.key, result.Row.Path()), result.Row.Path()}
	if result.Err != nil {
		return &item{place: at, fault: result.Err}
	}
	return &item{
		place: at, within: at, identity: rowIdentity(root, result.Row), size: int64(len(result.File)),
		folder: member.Alone{}, download: &download{row: result.Row},
		fileBudget: newBudget(l.options.Limits.Expanded, int64(len(result.File))),
		open:       func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(result.File)), nil },
	}
}
