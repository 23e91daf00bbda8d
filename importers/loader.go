// Package importers opens files, folders, archives and URLs as one collection of profiles.
//
// Start with [NewLoader] and [DefaultOptions], then call [Loader.Open] with paths, or
// [Loader.OpenBytes] with a file in memory. Each call adds to the same collection and returns
// an immutable snapshot of it, for package [flamebook/model/query] to answer questions about.
//
// A format is told by content, never by name, and compression and nested archives are
// unpacked within the [Limits]. Bad input is not an error: the collection lists what could
// not be read in Skipped, and what was read with doubts in Warnings.
package importers

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/model"
)

type (
	// Options are the user's choices that importers need.
	Options = member.Options
	// Limits bound what one input may cost.
	Limits = limit.Limits
)

// DefaultOptions returns the options that hold unless the user changes them.
func DefaultOptions() Options { return Options{Limits: limit.Default()} }

// Progress is the state of a load that is still running.
type Progress struct {
	Collection *model.Collection
	// Fraction is how much of the input was read, from 0 to 1.
	Fraction float64
	// Downloading says what is coming from a debuginfod server, such as "libc.so.6 from HOST, 2 MiB", or is empty.
	Downloading string
}

// Loader builds one collection from any number of calls to Open and its like. It is safe
// for concurrent use: the calls run one at a time.
type Loader struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// OnProgress is called a few times a second while loading, on the goroutine that opens.
	OnProgress func(Progress)

	options     Options
	formats     []*member.Format
	workers     chan struct{}
	uncommitted uncommittedJobs
	builders    sync.Pool
	indexes     recentIndexes
	shared      *member.Shared
	// seen holds the identity of all that was read to its end, so that it is not read again.
	seen sync.Map

	mutex         sync.Mutex // guards all below
	collector     *model.Collector
	sources       map[string]model.SourceID // by location
	names         map[string]bool           // of the sources
	queryTimes    map[string]time.Time      // what "now" is in each query
	unfinished    map[string]bool           // paths whose last opening was cancelled
	faultyReports map[member.Folder]model.Problem
	read, size    atomic.Int64 // bytes, for the progress
	lastProgress  time.Time
	rereadings    int            // how often loadRepeats had files to read
	opened        []string       // the paths of the call that is running
	given         []*nearby.Tree // where that call looks for symbols first
}

// NewLoader returns a loader of an empty collection that uses every core.
func NewLoader(options Options) *Loader {
	l := &Loader{
		options: options, formats: formats, shared: member.NewShared(options),
		workers:   make(chan struct{}, runtime.GOMAXPROCS(0)),
		collector: model.NewCollector(), sources: map[string]model.SourceID{}, names: map[string]bool{},
		unfinished: map[string]bool{}, faultyReports: map[member.Folder]model.Problem{}, queryTimes: map[string]time.Time{},
	}
	l.builders.New = func() any {
		b := member.NewBuilder(options.Limits)
		b.RecallFrom(l.collector)
		return b
	}
	return l
}

// Open adds files, folders, archives and URLs, and returns all that is open. What cannot be read
// is listed in the collection as skipped. Once ctx is done, it keeps the entries so far.
func (l *Loader) Open(ctx context.Context, paths ...string) *model.Collection {
	return l.open(ctx, paths, func() items { return l.pathItems(ctx, paths) })
}

// OpenBytes is Open for a file that is in memory.
func (l *Loader) OpenBytes(ctx context.Context, name string, data []byte) *model.Collection {
	return l.open(ctx, []string{name}, func() items { return l.bytesItem(name, data) })
}

func (l *Loader) open(ctx context.Context, names []string, list func() items) *model.Collection {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.read.Store(0)
	l.size.Store(0)
	l.lastProgress, l.opened = time.Now(), slices.DeleteFunc(slices.Clone(names), isRemote)
	l.given = l.givenTrees(ctx)
	l.load(ctx, list())
	for _, name := range names {
		delete(l.unfinished, name)
		if ctx.Err() != nil {
			l.unfinished[name] = true
		}
	}
	l.collector.SetCancelled(len(l.unfinished) > 0)
	return l.collector.Snapshot()
}

const progressInterval = 150 * time.Millisecond

func (l *Loader) reportProgress() {
	if l.OnProgress != nil && time.Since(l.lastProgress) >= progressInterval {
		fraction := min(1, float64(l.read.Load())/float64(cmp.Or(l.size.Load(), 1)))
		l.OnProgress(Progress{l.collector.Snapshot(), fraction, l.shared.Symbolizer.Downloading()})
		l.lastProgress = time.Now()
	}
}
