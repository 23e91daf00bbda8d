package live

import (
	"context"
	"strings"
	"time"

	"flamebook/importers"
	"flamebook/importers/internal/pyroscope"
	"flamebook/importers/internal/shared/fetch"
	"flamebook/model"
)

type (
	// A Query asks a Pyroscope server for rows. Its String is a path for [importers.Loader.Open].
	Query = pyroscope.Query
	// A Service is one that has profiles on a server, with the types of those.
	Service = pyroscope.Service
)

// ParseQuery reads a path such as pyroscope+http://localhost:4040?service=shop&by=pod.
func ParseQuery(path string) (Query, error) { return pyroscope.Parse(path) }

// DefaultServer returns the one that PROFILECLI_URL names, or else http://localhost:4040.
func DefaultServer() string { return pyroscope.DefaultServer() }

// ServerURL completes a server as people type it, such as :4040 or host:4040/.
func ServerURL(text string) string { return strings.TrimRight(fetch.WithScheme(text), "/") }

// QueryOf returns the query that gives just this entry, if it came from Pyroscope. With more
// labels or a step, that gives finer rows.
func QueryOf(e *model.Entry) (q Query, found bool) {
	q, err := pyroscope.Parse(e.Value(pyroscope.QueryColumn).String())
	return q, err == nil && e.Value(model.FormatColumn).String() == pyroscope.Format
}

func asOfNow() pyroscope.Options {
	return pyroscope.DefaultOptions(time.Now(), importers.DefaultOptions().Limits)
}

// Services lists those that have profiles in a query's range.
func Services(ctx context.Context, q Query) ([]Service, error) {
	return pyroscope.Services(ctx, q, asOfNow())
}

// Labels lists those that can tell a query's rows apart.
func Labels(ctx context.Context, q Query) ([]string, error) {
	return pyroscope.Labels(ctx, q, asOfNow())
}

// A RowCount is what a query would give.
type RowCount struct {
	// Rows is how many there are, whatever the limit.
	Rows int
	// Query is the one to open. It has gained a limit if there are too many rows to fetch.
	Query    Query
	Warnings []string
}

// CountRows fetches none of them.
func CountRows(ctx context.Context, q Query) (RowCount, error) {
	const usualLimit = 500
	plan, err := pyroscope.Survey(ctx, q, asOfNow())
	if err != nil {
		return RowCount{}, err
	}
	rows := len(plan.Rows)
	if rows > pyroscope.MostRows && q.Limit == 0 {
		q.Limit = usualLimit
	}
	err = plan.KeepTo(q.Limit)
	return RowCount{rows, q, plan.Warnings}, err
}
