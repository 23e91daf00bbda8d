// Package traceevent reads the trace JSON that Chrome, Node, PyTorch, clang and many other tools write.
package traceevent

import (
	"cmp"
	"errors"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/thread"
	"flamebook/importers/internal/shared/v8profile"
	"flamebook/model"
)

// Format gives one entry for each thread that has samples or duration events.
var Format = member.Format{Name: "trace", Sniff: sniff, Read: read}

// microseconds is the decimal places by which a trace's times move to become nanoseconds.
const microseconds = 3

func sniff(m *member.Member) bool {
	return m.HasJSON("traceEvents") || m.HasJSON("[].ph") || m.HasJSON("stackFrames", "samples[].sf")
}

// trace gathers events, which may come in any order, until all are read.
type trace struct {
	builder   *model.Builder
	frames    *v8profile.Frames
	processes map[string]string // names by pid
	threads   []*traceThread
	threadAt  map[string]*traceThread
	pieces    []piece
	table     stackTable

	event event
	args  *jsonread.Reader
	key   []byte
}

type traceThread struct {
	id      thread.ID
	spans   []span
	edges   []edge
	samples []tableSample
	runs    []*v8profile.CPU
}

// event holds the fields of one event. Its memory serves the next.
type event struct {
	phase                 byte
	name, pid, tid, id    []byte
	args                  []byte
	time, length, cpuTime int64
	hasLength             bool
}

func read(m *member.Member, b *model.Builder) error {
	t := &trace{
		builder: b, frames: v8profile.NewFrames(b), args: jsonread.FromBytes(nil),
		processes: map[string]string{}, threadAt: map[string]*traceThread{},
	}
	err := t.read(m.JSON())
	if err := m.Salvage(b, err, len(t.threads) > 0); err != nil {
		return err
	}
	t.joinPieces()
	t.record()
	if b.Entries() == 0 {
		return cmp.Or(err, errors.New("the trace has no CPU profile, no samples and no duration events"))
	}
	return nil
}

func (t *trace) read(r *jsonread.Reader) error {
	if r.Peek() == jsonread.Array {
		if betweenEvents := t.readEvents(r); betweenEvents && errors.Is(r.Err(), jsonread.ErrCutShort) {
			// The format allows this, for writers that cannot know which event is their last.
			t.builder.Warnf("the list of events is not closed, so its writer may have been stopped early")
			return nil
		}
	} else {
		for key := range r.Object() {
			switch key {
			case "traceEvents":
				t.readEvents(r)
			case "stackFrames":
				t.table.read(r, t.builder)
			case "samples":
				t.readSamples(r)
			}
		}
	}
	r.End()
	return r.Err()
}

// readEvents reports whether it stopped between two events.
func (t *trace) readEvents(r *jsonread.Reader) bool {
	for range r.Array() {
		t.event.read(r)
		if r.Err() != nil {
			return false
		}
		t.add(&t.event)
	}
	return true
}

func (e *event) read(r *jsonread.Reader) {
	*e = event{name: e.name[:0], pid: e.pid[:0], tid: e.tid[:0], id: e.id[:0], args: e.args[:0]}
	for key := range r.Object() {
		switch key {
		case "ph":
			if phase := r.Bytes(); len(phase) == 1 {
				e.phase = phase[0]
			}
		case "name":
			e.name = append(e.name[:0], r.ID()...)
		case "pid":
			e.pid = append(e.pid[:0], r.ID()...)
		case "tid":
			e.tid = append(e.tid[:0], r.ID()...)
		case "id":
			e.id = append(e.id[:0], r.Raw()...)
		case "ts":
			e.time = r.Scaled(microseconds)
		case "dur":
			e.hasLength, e.length = r.Peek() != jsonread.Null, r.Scaled(microseconds)
		case "tdur":
			e.cpuTime = r.Scaled(microseconds)
		case "args":
			// What they mean depends on keys that may still come.
			e.args = append(e.args[:0], r.Raw()...)
		}
	}
}

func (t *trace) add(e *event) {
	switch e.phase {
	case 'B', 'E', 'X':
		t.thread(e.pid, e.tid).addDuration(t.builder.Bytes(e.name), e)
	case 'M':
		switch string(e.name) {
		case "process_name":
			t.processes[string(e.pid)] = t.nameIn(e.args)
		case "thread_name":
			t.thread(e.pid, e.tid).id.Thread = t.nameIn(e.args)
		}
	default:
		t.addPiece(e)
	}
}

func (t *trace) nameIn(args []byte) (name string) {
	t.args.Reset(args)
	for key := range t.args.Object() {
		if key == "name" {
			name = string(t.args.ID())
		}
	}
	return name
}

func (t *trace) thread(pid, tid []byte) *traceThread {
	t.key = append(append(append(t.key[:0], pid...), 0), tid...)
	found := t.threadAt[string(t.key)]
	if found == nil {
		found = &traceThread{id: thread.ID{PID: string(pid), TID: string(tid)}}
		t.threadAt[string(t.key)], t.threads = found, append(t.threads, found)
	}
	return found
}

func (t *trace) record() {
	labelled := t.hasSeveralRuns()
	stacks := t.table.stacks(t.builder)
	slices.SortFunc(t.threads, func(a, b *traceThread) int {
		return cmp.Or(model.CompareNatural(a.id.PID, b.id.PID), model.CompareNatural(a.id.TID, b.id.TID))
	})
	var faults spanFaults
	for _, th := range t.threads {
		th.pairEdges(&faults)
		if len(th.runs)+len(th.samples)+len(th.spans) == 0 {
			continue
		}
		th.id.Process = t.processes[th.id.PID]
		entry := thread.Entry(t.builder, th.id)
		entry.Default = standard.Wall.Name
		th.recordRuns(t.builder, entry, labelled)
		th.recordSamples(entry, stacks)
		th.recordSpans(t.builder, entry, &faults)
	}
	faults.report(t.builder)
}
