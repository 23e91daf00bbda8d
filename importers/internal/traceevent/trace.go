// Package traceevent reads the trace JSON that Chrome, Node, PyTorch, clang and many other tools write.
package traceevent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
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
	return m.HasJSON("traceEvents") || m.HasJSON("[].ph") || m.HasJSON("stackFrames", "samples[].sf") ||
		!m.IsJSON() && flawedStart().Match(m.JSONHead())
}

// flawedStart tells a trace that has a flaw before its first telling key.
var flawedStart = lazy.Regexp(`(?s)\A\s*(?:\{\s*".*"traceEvents"\s*:\s*\[|\[[\s,]*\{\s*".*` + phaseField().String() + `)`)

// trace gathers events, which may come in any order, until all are read.
type trace struct {
	builder   *model.Builder
	frames    *v8profile.Frames
	processes map[string]string // names by pid
	threads   []*traceThread
	threadAt  map[string]*traceThread
	pieces    []piece
	table     stackTable
	names     names
	faults    faults
	clang     clang

	event      event
	json, args *jsonread.Reader
	key        []byte
}

type traceThread struct {
	id      thread.ID
	spans   timeline
	edges   timeline
	samples []tableSample
	runs    []*v8profile.CPU
}

func read(m *member.Member, b *model.Builder) error {
	t := &trace{
		builder: b, frames: v8profile.NewFrames(b, m.SourceMaps(b)), json: jsonread.FromBytes(nil), args: jsonread.FromBytes(nil),
		names: names{builder: b, backslashed: map[model.TextID][]byte{}}, faults: faults{unshown: map[string]int{}},
		processes: map[string]string{}, threadAt: map[string]*traceThread{},
	}
	err := t.readDocument(m.JSON())
	if err := m.Salvage(b, err, len(t.threads) > 0); err != nil {
		return err
	}
	t.joinPieces()
	t.record()
	if b.Entries() == 0 {
		return cmp.Or(err, t.whyEmpty())
	}
	return nil
}

func (t *trace) whyEmpty() error {
	const empty = "the trace has no CPU profile, no samples and no duration events"
	switch {
	case t.faults.unreadable > 0:
		return fmt.Errorf("%s, but for %d whose times are not valid microseconds", empty, t.faults.unreadable)
	case len(t.faults.unshown) > 0:
		return fmt.Errorf("%s; its other events are not shown: %s", empty, t.faults.listUnshown())
	}
	return errors.New(empty)
}

func (t *trace) add(e *event) {
	switch {
	case e.isClangTotal():
		t.clang.wrote = true
	case e.phase == 'X', e.phase == 'B', e.phase == 'E', e.isClangSource():
		t.addDuration(e)
	case e.phase == 'M':
		t.addMetadata(e)
	case e.isPiece():
		t.addPiece(e)
	case e.phase != 0:
		t.faults.unshown[sortOf(e.phase)]++
	case e.time.known || len(e.name) > 0: // unlike the {} with which some writers end the list
		t.faults.unreadable++
	}
}

func (t *trace) addMetadata(e *event) {
	switch string(e.name) {
	case "process_name":
		t.processes[string(e.pid)] = t.nameIn(e.args)
	case "thread_name":
		t.thread(e.pid, e.tid).id.Thread = t.nameIn(e.args)
	case "trace_buffer_overflowed":
		t.faults.overflowed = true
	}
}

func (t *trace) nameIn(args []byte) (name string) {
	t.args.Reset(args)
	for key := range t.args.Object() {
		if key == "name" {
			name = string(t.args.ID())
		}
	}
	if !t.args.IsMalformed() {
		return name
	}
	for key, value := range flawedFields(args) {
		if key == "name" {
			name = unescape(bare(value))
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
	frameOf := t.clang.naming(t.names.frames())
	for _, th := range t.threads {
		th.pairEdges(&t.faults)
		if len(th.runs)+len(th.samples)+th.spans.count == 0 {
			continue
		}
		th.id.Process = t.processes[th.id.PID]
		th.id.PID, th.id.TID = unescape([]byte(th.id.PID)), unescape([]byte(th.id.TID))
		entry := thread.Entry(t.builder, th.id)
		entry.Default = standard.Wall.Name
		if t.clang.wrote {
			entry.Label = "" // the file says what was compiled
		}
		th.recordRuns(t.builder, entry, labelled)
		th.recordSamples(entry, stacks)
		t.recordSpans(entry, &th.spans, frameOf)
	}
	t.faults.report(t.builder)
}
