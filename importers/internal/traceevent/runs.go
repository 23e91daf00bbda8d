package traceevent

import (
	"cmp"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/v8profile"
	"flamebook/model"
)

// piece is an event that opens a run of the CPU profiler, or carries a chunk of one.
type piece struct {
	run    runKey
	opens  bool
	time   int64
	thread *traceThread
	chunk  *v8profile.CPU
}

// runKey has no tid, because chunks come from the sampler's thread.
type runKey struct{ pid, id string }

// runLabel numbers the runs of one thread, from 1.
const runLabel = "run"

func (e *event) isPiece() bool {
	return e.phase == 'P' && (string(e.name) == "Profile" || string(e.name) == "ProfileChunk") || string(e.name) == "CpuProfile"
}

func (t *trace) addPiece(e *event) {
	chunk := t.readChunk(e.args)
	switch name := string(e.name); {
	case name != "CpuProfile":
		t.pieces = append(t.pieces, piece{runKey{string(e.pid), string(e.id)}, name == "Profile", e.time.nanos, t.thread(e.pid, e.tid), chunk})
	case chunk.Len() > 0:
		th := t.thread(e.pid, e.tid)
		th.runs = append(th.runs, chunk)
	}
}

func (t *trace) readChunk(args []byte) *v8profile.CPU {
	r, chunk := t.args, v8profile.NewCPU(t.frames, 0)
	if len(args) == 0 {
		return chunk
	}
	r.Reset(args)
	for key := range r.Object() {
		if key != "data" || r.Peek() != jsonread.Object {
			continue
		}
		for key := range r.Object() {
			switch key {
			case "cpuProfile":
				chunk.Read(r)
			case "timeDeltas":
				chunk.ReadDeltas(r)
			}
		}
	}
	if r.Err() != nil {
		t.builder.Partialf("part of a CPU profile could not be read: %v", r.Err())
	}
	return chunk
}

// joinPieces gives each thread its runs, in order of time.
func (t *trace) joinPieces() {
	slices.SortStableFunc(t.pieces, func(a, b piece) int { return cmp.Compare(a.time, b.time) })
	runs := map[runKey]*v8profile.CPU{}
	begin := func(p piece) {
		runs[p.run] = v8profile.NewCPU(t.frames, p.time)
		p.thread.runs = append(p.thread.runs, runs[p.run])
	}
	// A chunk may be stamped no later than the event that opens its run.
	for i, p := range t.pieces {
		if p.opens && runs[p.run] == nil {
			begin(p)
			t.pieces[i].opens = false
		}
	}
	for _, p := range t.pieces {
		if !p.opens && runs[p.run] == nil {
			t.builder.Partialf("the start of a CPU profile is missing, so its thread and its times are a guess")
			p.opens = true
		}
		if p.opens {
			begin(p)
		}
		runs[p.run].Join(p.chunk)
	}
	t.pieces = nil
	for _, th := range t.threads {
		th.runs = slices.DeleteFunc(th.runs, (*v8profile.CPU).IsEmpty)
		slices.SortStableFunc(th.runs, func(a, b *v8profile.CPU) int { return cmp.Compare(a.Start(), b.Start()) })
	}
}

func (t *trace) hasSeveralRuns() bool {
	return slices.ContainsFunc(t.threads, func(th *traceThread) bool { return len(th.runs) > 1 })
}

func (th *traceThread) recordRuns(b *model.Builder, entry *model.Draft, labelled bool) {
	var covered int64
	for i, run := range th.runs {
		var labels model.LabelsID
		if labelled {
			labels = b.Labels(model.Label{Key: runLabel, Numeric: true, Number: int64(i + 1)})
		}
		from, until := run.Record(entry, labels)
		if i > 0 && from < covered {
			b.Warnf("several profilers sampled one thread at once, so its row counts that time more than once; split by %q to see each", runLabel)
		}
		covered = max(covered, until)
	}
}
