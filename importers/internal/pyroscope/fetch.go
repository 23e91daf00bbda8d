package pyroscope

import (
	"context"
	"maps"
	"slices"
	"time"
)

// A Result is a row's pprof file, or why there is none. With neither, the row was empty.
type Result struct {
	Row  *Row
	File []byte
	Err  error
}

const (
	// inFlight is how many requests are under way at once.
	inFlight = 4
	// mostOutages is how many rows in succession may find the server down before the rest are given up.
	mostOutages = 12
	// longestHoldUp is how long a slow row may keep those after it waiting. Short of that, rows come in the plan's order.
	longestHoldUp = 2 * time.Second
	// tick is how often arrived is called.
	tick = 100 * time.Millisecond
)

// Fetch asks for the rows, a few at once. It calls arrived on the caller's goroutine, several times a
// second, with the results that have come since. It returns how many rows it did not ask for
// because the server seemed to be down, and the last error that said so.
func (p *Plan) Fetch(ctx context.Context, arrived func([]Result)) (givenUp int, outage error) {
	type ended struct {
		index int
		Result
	}
	results, queue := make(chan ended, inFlight), inOrder{waiting: map[int]Result{}}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var started, running, outages int
	for {
		for running < inFlight && started < len(p.Rows) && outages < mostOutages && ctx.Err() == nil {
			go func(index int) {
				file, err := p.Rows[index].fetch(ctx)
				results <- ended{index, Result{p.Rows[index], file, err}}
			}(started)
			running++
			started++
		}
		if running == 0 {
			break
		}
		select {
		case e := <-results:
			running--
			queue.add(e.index, e.Result)
			if isOutage(e.Err) {
				outages, outage = outages+1, e.Err
			} else {
				outages = 0
			}
		case <-ticker.C:
			arrived(queue.release())
		}
	}
	arrived(queue.release())
	if ctx.Err() != nil || started == len(p.Rows) {
		return 0, nil
	}
	return len(p.Rows) - started, outage
}

// inOrder holds results back until those before them have come, but not for long.
type inOrder struct {
	waiting map[int]Result
	// next is the one that is waited for, since then.
	next  int
	since time.Time
}

func (q *inOrder) add(index int, result Result) {
	if len(q.waiting) == 0 {
		q.since = time.Now()
	}
	q.waiting[index] = result
}

func (q *inOrder) release() (results []Result) {
	overdue := time.Since(q.since) > longestHoldUp
	for _, index := range slices.Sorted(maps.Keys(q.waiting)) {
		if index > q.next && !overdue {
			break
		}
		results = append(results, q.waiting[index])
		q.next, q.since = max(q.next, index+1), time.Now()
		delete(q.waiting, index)
	}
	return results
}
