// Package live makes a collection grow: it records profiles from running programs, and
// watches folders for new ones.
//
// To record from a program that serves /debug/pprof, start with [DefaultPlan], set its
// Targets, check it with [Prepare] and call [Recording.Run]. Each [Result] has a report,
// which [flamebook/importers.Loader.OpenReport] adds to a collection.
//
// To follow a folder, call [Watch], and pass the files that it finds to
// [flamebook/importers.Loader.Update].
//
// To choose what to open from a Pyroscope server, fill in a [Query] from [Services] and
// [Labels], and check it with [CountRows].
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/importers/internal/shared/stored"
	"flamebook/model"
	"flamebook/model/store"
)

// Plan says what to record.
type Plan struct {
	// Targets are URLs, each with NAME= in front if the user names it.
	Targets []string
	// Profiles are among those that Profiles lists. Without any, a target gives the one in its URL, or cpu.
	Profiles []string
	// Seconds is what a profile covers, unless it is a snapshot or its URL has seconds of its own.
	Seconds int
	// GC makes a program collect garbage before each heap and allocs profile. Go brings those
	// up to date only at a collection.
	GC bool
	// Every is the time from one round's start to the next, or 0 for Seconds. Count is how
	// many rounds there are; 0 is one, or with Every, no end.
	Every  time.Duration
	Count  int
	Stores []string
	// Timeout is how long a target may be silent beyond Seconds.
	Timeout time.Duration
	// MaxReply bounds a profile in bytes, packed and unpacked.
	MaxReply int64
}

// DefaultPlan returns what holds unless the user changes it.
func DefaultPlan() Plan { return Plan{Seconds: 30, Timeout: fetch.DefaultTimeout, MaxReply: 256 << 20} }

// Recording is a plan that Prepare has checked.
type Recording struct {
	plan   Plan
	series []series
}

// Result is the end of one attempt. It has both a report and an error if a store failed.
type Result struct {
	Report *store.Report
	// Stores are the absolute paths of those that hold the report.
	Stores []string
	Err    error
	// Stale is set for the first heap or allocs profile of a series that shows no allocation since
	// the one before. It says so, and that the program may not have collected garbage.
	Stale string
}

const mostSeconds = 24 * 60 * 60

// Prepare checks a plan, and touches neither the network nor the disk.
func Prepare(plan Plan) (*Recording, error) {
	for _, name := range plan.Profiles {
		if !slices.Contains(Profiles(), name) {
			return nil, fmt.Errorf("there is no profile %q; there are %s", name, strings.Join(Profiles(), ", "))
		}
	}
	switch {
	case len(plan.Targets) == 0:
		return nil, errors.New("give the URL of a program that serves /debug/pprof, such as localhost:6060")
	case plan.Seconds < 1 || plan.Seconds > mostSeconds:
		return nil, fmt.Errorf("seconds must be from 1 to %d", mostSeconds)
	case plan.Every < 0 || plan.Count < 0:
		return nil, errors.New("every and count cannot be negative")
	case plan.Timeout <= 0 || plan.Timeout > mostSeconds*time.Second:
		return nil, errors.New("the timeout must be above 0 and at most a day")
	}
	r := &Recording{plan: plan}
	for i, target := range plan.Targets {
		all, err := parseTarget(target, plan)
		if err != nil {
			return nil, fmt.Errorf("URL %d: %w", i+1, err)
		}
		for _, s := range all {
			if !s.snapshot && plan.Every > 0 && plan.Every < s.round {
				return nil, fmt.Errorf("%s profiles of %v would overlap if taken every %v; lower the seconds", s.kind.name, s.round, plan.Every)
			}
			if !slices.ContainsFunc(r.series, s.same) {
				r.series = append(r.series, s)
			}
		}
	}
	r.plan.Stores = nil
	for _, folder := range plan.Stores {
		absolute, err := filepath.Abs(folder)
		if err != nil || folder == "" {
			return nil, cmp.Or(err, errors.New("a store's name is empty"))
		}
		if !slices.Contains(r.plan.Stores, absolute) {
			r.plan.Stores = append(r.plan.Stores, absolute)
		}
	}
	if plan.Count == 0 && plan.Every == 0 {
		r.plan.Count = 1
	}
	return r, nil
}

// Progress says how far the recording is once so many results have come.
func (r *Recording) Progress(ended int) string {
	if r.plan.Count == 0 {
		return fmt.Sprintf("Recording: %d so far", ended)
	}
	return fmt.Sprintf("Recording: %d of %d", ended, len(r.series)*r.plan.Count)
}

// Run records until the plan or ctx is done, and calls ended for one result at a time. It
// fails only if a store cannot be made, and then before it asks any program.
func (r *Recording) Run(ctx context.Context, ended func(Result)) error {
	for _, folder := range r.plan.Stores {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return fmt.Errorf("cannot make the store: %w", err)
		}
	}
	var all sync.WaitGroup
	var mutex sync.Mutex
	start := time.Now()
	for _, s := range r.series {
		all.Go(func() {
			r.repeat(ctx, s, start, func(result Result) {
				if result.Err != nil {
					result.Err = fmt.Errorf("%s %s: %w", s.target, s.kind.name, result.Err)
				}
				mutex.Lock()
				defer mutex.Unlock()
				ended(result)
			})
		})
	}
	all.Wait()
	return nil
}

// repeat records one series on a schedule of its own, so that a slow target holds up no other. Requests never overlap.
func (r *Recording) repeat(ctx context.Context, s series, due time.Time, ended func(Result)) {
	every := cmp.Or(r.plan.Every, s.round)
	var heap staleness
	for round := 0; r.plan.Count == 0 || round < r.plan.Count; round, due = round+1, due.Add(every) {
		if !sleep(ctx, time.Until(due)) {
			return
		}
		result := r.recordOnce(ctx, s, &heap)
		if result.Report == nil && ctx.Err() != nil {
			return
		}
		ended(result)
		// Rounds are not made up in a rush after a timeout.
		for late := time.Since(due) - 2*every; late > 0; late, due = late-every, due.Add(every) {
			if result.Report == nil && round+1 < r.plan.Count {
				round++
				ended(Result{Err: errors.New("a round was missed while the one before it waited")})
			}
		}
	}
}

// sleep waits, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

func (r *Recording) recordOnce(ctx context.Context, s series, heap *staleness) Result {
	began, take := time.Now().UTC(), r.ask
	if s.collects && !s.snapshot {
		take = r.askDifference
	}
	p, data, err := take(ctx, s)
	if err != nil {
		return Result{Err: err}
	}
	report := store.NewReport(s.kind.name, data)
	report.Label = strings.Join([]string{s.target, s.kind.name, began.Format(time.TimeOnly)}, " · ")
	report.Cells = []model.Cell{{Column: stored.TargetColumn, Value: model.TextValue(s.target)}, {Column: model.TimeColumn, Value: model.TimeValue(began)}}
	if s.named {
		report.Machine = strings.ToLower(s.target)
	}
	result := Result{Report: report, Stale: heap.check(s, p)}
	for _, folder := range r.plan.Stores {
		if err := report.Save(folder); err != nil {
			result.Err = errors.Join(result.Err, fmt.Errorf("not stored in %s: %w", folder, err))
		} else {
			result.Stores = append(result.Stores, folder)
		}
	}
	return result
}
