package importers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// job is one item on its way from a worker to the collection.
type job struct {
	*item
	done chan struct{}

	// At most one of these three is set when the job is done.
	err     error
	builder *model.Builder
	archive *stream

	format string
	// inReport is set for the files of a stored report that is whole.
	inReport bool
	// outOfMemory is set if it was stopped, or its builder dropped, for the memory that all work took together.
	outOfMemory bool
}

// load decodes items on all cores and commits them in their own order, so that the
// result does not depend on the number of workers. The queue bounds what is in flight.
func (l *Loader) load(ctx context.Context, list items) {
	queue := make(chan *job, 2*cap(l.workers))
	go func() {
		defer close(queue)
		for it := range list {
			if ctx.Err() != nil {
				it.release()
				return
			}
			l.start(ctx, it, queue)
		}
	}()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for j := range queue {
		for waiting := true; waiting; {
			select {
			case <-j.done:
				waiting = false
			case <-ticker.C:
			}
			l.reportProgress()
		}
		l.commit(ctx, j)
	}
}

func (l *Loader) start(ctx context.Context, it *item, queue chan<- *job) {
	if _, seen := l.seen.Load(it.identity); seen {
		it.release()
		return
	}
	j := &job{item: it, done: make(chan struct{}), err: it.fault}
	if it.source != nil {
		members := it.source.members.Add(1)
		if members > l.options.Limits.Members {
			alreadyRefused := it.source.refused.Swap(true)
			if alreadyRefused {
				it.release()
				return
			}
			j.err = l.options.Limits.TooManyMembers()
		}
	}
	queue <- j
	if j.err != nil {
		it.release()
		close(j.done)
		return
	}
	l.workers <- struct{}{}
	l.uncommitted.add(j)
	go func() {
		j.err = l.decode(ctx, j)
		<-l.workers
		close(j.done)
	}()
}

func (it *item) release() {
	if it.openReader != nil {
		_ = it.openReader.Close()
	}
}

func (l *Loader) decode(ctx context.Context, j *job) (err error) {
	var s *stream
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Flamebook stopped the reading; please report it: %v", fault)
			if s == nil {
				j.release()
			}
		}
		if j.archive == nil && s != nil {
			err = s.explain(err)
			s.close()
		}
	}()
	s, err = l.unpack(ctx, j.item)
	if err != nil {
		return err
	}
	m := l.member(ctx, j.item, s)
	var format *member.Format
	switch {
	case bytes.HasPrefix(s.head, []byte(appleDoubleMagic)):
		return member.ErrCompanion
	case isArchive(s.head):
		format = sniff(l.formats, m, true)
		if format == nil {
			j.archive = s
			return nil
		}
	default:
		format, err = l.formatOf(j, m)
		if err != nil {
			return err
		}
	}
	l.addExpansionCheck(j.item, s)
	builder := l.builders.Get().(*model.Builder)
	if err := j.decodeWithinMemory(format, m, builder); err != nil {
		return err
	}
	if err := m.Salvage(builder, s.drain(), true); err != nil {
		return err
	}
	j.download.describeRuns(builder)
	if s.trailer != nil {
		builder.Warnf("%v", s.trailer)
	}
	j.builder, j.format = builder, format.Name
	return nil
}

func (l *Loader) member(ctx context.Context, it *item, s *stream) *member.Member {
	return &member.Member{
		Options: l.options, Reader: s, Context: ctx, Path: it.path, Head: s.head, Whole: s.whole(),
		Reopen: l.reopener(it, s), Folder: it.folder, Opened: l.opened, Places: l.places(it), Shared: l.shared,
	}
}

func (l *Loader) commit(ctx context.Context, j *job) {
	l.settleMemory(ctx, j)
	_, seen := l.seen.Load(j.identity)
	if j.archive != nil {
		defer j.archive.close()
	}
	if seen || ctx.Err() != nil {
		return
	}
	isReportFault := l.noteReport(j)
	switch {
	case isReportFault: // listed once for the whole report
	case j.archive != nil:
		l.addDryRun(ctx, j.item)
		l.loadArchive(ctx, j.item, j.archive)
		if ctx.Err() != nil {
			return
		}
	case j.builder != nil:
		l.collector.Commit(model.Member{Source: j.source.id, Key: j.key, Path: j.path, Format: j.format}, j.builder)
		l.recycle(j)
		j.fileBudget.dryRunIfDue()
	case !errors.Is(j.err, member.ErrCompanion):
		l.collector.Skip(j.key, reason(j.err))
	}
	if j.identity != "" {
		l.seen.Store(j.identity, true)
	}
}

// recycle keeps only builders that stayed small: clearing a large one costs more than a new one.
func (l *Loader) recycle(j *job) {
	const small = 1 << 20
	if j.size < small {
		j.builder.Reset()
		l.builders.Put(j.builder)
	}
}

// reason drops the path from a system error, since the problem names it already.
func reason(err error) string {
	var system *fs.PathError
	if errors.As(err, &system) && err.Error() == system.Error() {
		return system.Err.Error()
	}
	return err.Error()
}
