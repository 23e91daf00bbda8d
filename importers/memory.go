package importers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// uncommittedJobs are those that hold memory: a worker has them, or they wait for their turn.
type uncommittedJobs struct {
	mutex sync.Mutex
	// jobs says for each whether there ever was another beside it.
	jobs map[*job]bool
}

func (u *uncommittedJobs) add(j *job) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.jobs == nil {
		u.jobs = map[*job]bool{}
	}
	for other := range u.jobs {
		u.jobs[other] = true
	}
	u.jobs[j] = len(u.jobs) > 0
}

func (u *uncommittedJobs) remove(j *job) (overlapped bool) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	overlapped = u.jobs[j]
	delete(u.jobs, j)
	return overlapped
}

func (u *uncommittedJobs) list() []*job {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return slices.Collect(maps.Keys(u.jobs))
}

func (j *job) decodeWithinMemory(format *member.Format, m *member.Member, b *model.Builder) error {
	var ownErr error
	err := model.WithinMemory(m.Context, "reading it", func(ctx context.Context) error {
		watched := *m
		watched.Context, watched.Reader = ctx, member.Cancellable(ctx, m.Reader)
		ownErr = format.Decode(&watched, b)
		return nil
	})
	j.outOfMemory = err != nil
	return cmp.Or(err, ownErr)
}

// settleMemory decides whether a decoded job fits. One that was stopped beside others is read again
// alone, so that only the member to blame is refused, however many workers there are.
func (l *Loader) settleMemory(ctx context.Context, j *job) {
	overlapped := l.uncommitted.remove(j)
	if j.outOfMemory && overlapped && ctx.Err() == nil {
		l.decodeAlone(ctx, j)
	}
	if j.builder != nil {
		j.err = l.collector.CheckRoom(j.builder)
	}
	if j.err != nil {
		j.builder = nil
	}
}

func (l *Loader) decodeAlone(ctx context.Context, j *job) {
	for range cap(l.workers) {
		l.workers <- struct{}{}
	}
	for _, waiting := range l.uncommitted.list() {
		if waiting.builder != nil {
			waiting.builder, waiting.outOfMemory = nil, true
		}
	}
	first, again := j.item, *j.item
	again.openReader, again.counted, again.fileBudget = nil, false, nil // the first reading took and counted these
	j.item = &again
	j.err = l.decode(ctx, j)
	j.item = first
	for range cap(l.workers) {
		<-l.workers
	}
}
