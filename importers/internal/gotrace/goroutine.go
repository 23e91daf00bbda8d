package gotrace

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// The waits that go tool trace makes profiles of, and sleep.
const (
	syncWait    = "sync_wait"
	networkWait = "io_wait"
	syscallWait = "syscall_wait"
	schedWait   = "sched_wait"
	sleepWait   = "sleep_wait"
)

const (
	// samplePeriod is that of runtime/pprof. A trace does not state it.
	samplePeriod = 10 * time.Millisecond
	// mostRows is how many goroutines get a row of their own.
	mostRows = 10_000
)

type goroutine struct {
	id  trace.GoID
	row *row
	// own is the last stack that was known to be its own.
	own stack

	state trace.GoState
	// The state was announced at since. It began earlier if the trace found the goroutine in it.
	since, began trace.Time
	// doing names the state, or what the goroutine waits for.
	doing string
	// wait is the measure of the present state, if it has one, and cause the stack that led to it.
	wait   string
	cause  model.StackID
	hasRun bool
}

type row struct {
	entry   *model.Draft
	waits   map[string]*model.Recorder
	samples *model.Recorder
	// pooled says that it holds several goroutines, whose waits may overlap.
	pooled bool
}

func (r *replay) goroutine(id trace.GoID) *goroutine {
	if r.alive[id] == nil {
		r.alive[id] = &goroutine{id: id}
	}
	return r.alive[id]
}

func (r *replay) transition(event trace.Event, change trace.StateTransition) {
	g := r.goroutine(change.Resource.Goroutine())
	before, state := change.Goroutine()
	own := r.intern(change.Stack)
	if state == g.state { // each generation says again how things stand
		g.own = cmp.Or(g.own, own)
		return
	}
	if g.wait != "" && g.hasRun { // as in go tool trace
		r.addWait(g, g.wait, g.since, g.cause)
	}
	if g.own.id == 0 || g.state == trace.GoRunning {
		g.own.start, g.own.root = cmp.Or(own.start, g.own.start), cmp.Or(own.root, g.own.root)
	}
	r.addWall(g)
	if own.id != 0 {
		g.own = own
	} else if g.state == trace.GoRunning {
		g.own.id = g.own.root
	}
	g.state, g.since, g.doing = state, event.Time(), strings.ToLower(state.String())
	g.began, g.hasRun = g.since, g.hasRun || state == trace.GoRunning
	if before == trace.GoUndetermined {
		g.began = r.first
	}
	g.wait, g.cause = waitOf(state, change.Reason), r.intern(event.Stack()).id
	if state == trace.GoWaiting && change.Reason != "" {
		g.doing = change.Reason
	}
	if state == trace.GoNotExist {
		r.name(g)
		delete(r.alive, g.id)
	}
}

func waitOf(state trace.GoState, reason string) string {
	switch {
	case state == trace.GoRunnable:
		return schedWait
	case state == trace.GoSyscall:
		return syscallWait
	case state != trace.GoWaiting:
		return ""
	case reason == "network":
		return networkWait
	case reason == "sleep":
		return sleepWait
	case strings.Contains(reason, "chan"), strings.Contains(reason, "sync"), strings.Contains(reason, "select"):
		return syncWait
	}
	return ""
}

// addWall records the state that has just ended. A trace has no stack for running code.
func (r *replay) addWall(g *goroutine) {
	if g.doing == "" {
		return
	}
	b, under := r.builder, g.own.id
	if g.state == trace.GoRunning {
		under = g.own.root
	}
	r.addWait(g, standard.Wall.Name, g.began, b.Push(under, b.Named(b.Text("["+g.doing+"]"))))
}

func (r *replay) addWait(g *goroutine, measure string, since trace.Time, stack model.StackID) {
	if r.last <= since {
		return
	}
	row := r.rowOf(g)
	if row.waits[measure] == nil {
		row.waits[measure] = row.entry.Track(model.Measure{Name: measure, Unit: model.Nanoseconds})
		row.entry.Describe(measure, standard.Exact)
		if !row.pooled {
			row.waits[measure].Lasting()
		}
	}
	row.waits[measure].AddAt(int64(since), stack, int64(r.last-since))
}

func (r *replay) sample(event trace.Event) {
	s, g := r.intern(event.Stack()), r.goroutine(event.Goroutine())
	row := r.rowOf(g)
	if row.samples == nil {
		row.samples, r.sampled = row.entry.Track(standard.Samples, standard.CPU), true
	}
	row.samples.AddAt(int64(event.Time()), s.id, 1, int64(samplePeriod))
}

func (r *replay) rowOf(g *goroutine) *row {
	switch {
	case g.row != nil:
	case g.id == trace.NoGoroutine:
		g.row = r.pool("no goroutine")
	case r.builder.Entries() < mostRows:
		g.row = &row{entry: thread.Entry(r.builder, thread.ID{TID: thread.Number(int64(g.id))}), waits: map[string]*model.Recorder{}}
	default:
		r.builder.Warnf("after the first %d goroutines, those with one start function share a row", mostRows)
		g.row = r.pool(cmp.Or(g.own.start, "other goroutines"))
	}
	return g.row
}

func (r *replay) pool(name string) *row {
	if r.pools[name] == nil {
		r.pools[name] = &row{entry: thread.Entry(r.builder, thread.ID{Thread: name}), waits: map[string]*model.Recorder{}, pooled: true}
	}
	return r.pools[name]
}

// name calls a goroutine's row after its start function, which may be learned late.
func (r *replay) name(g *goroutine) {
	if g.row != nil && !g.row.pooled {
		thread.Describe(g.row.entry, thread.ID{Thread: g.own.start, TID: thread.Number(int64(g.id))})
	}
}

// finish counts the waits that outlast the trace only as wall time, so that the others agree with go tool trace.
func (r *replay) finish() {
	for _, id := range slices.Sorted(maps.Keys(r.alive)) {
		r.addWall(r.alive[id])
		r.name(r.alive[id])
	}
	kind, measure := "contention", syncWait
	if r.sampled {
		kind, measure = "cpu", standard.CPU.Name
	}
	for _, entry := range r.builder.Drafts() {
		entry.Kind, entry.Default = kind, measure
		if !slices.ContainsFunc(entry.Measures(), func(m model.Measure) bool { return m.Name == measure }) {
			entry.Track(model.Measure{Name: measure, Unit: model.Nanoseconds})
		}
		entry.Set(model.TimeColumn, model.TimeValue(r.began))
		standard.SetDuration(entry, int64(r.last-r.first))
	}
}
