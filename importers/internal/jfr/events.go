package jfr

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// recording is the threads of all chunks.
type recording struct {
	builder    *model.Builder
	threads    []*javaThread
	threadAt   map[threadKey]*javaThread
	has        [len(measures)]bool
	start, end int64
	heapCalls  []heapCall
	pauses     []model.Mark
	losses     losses
}

// threadKey is 0 throughout for events without a thread.
type threadKey struct {
	os, java int64
	virtual  bool
}

type javaThread struct {
	key    threadKey
	id     thread.ID
	entry  *model.Draft
	tracks [len(measures)]*model.Recorder
}

func newRecording(b *model.Builder) *recording {
	return &recording{builder: b, threadAt: map[threadKey]*javaThread{}, losses: losses{unread: map[string]int{}}}
}

// add takes in all that can be read of a chunk, and returns the first fault.
func (rec *recording) add(c *chunk) error {
	err := c.index()
	if rec.start == 0 || c.start < rec.start {
		rec.start = c.start
	}
	rec.end = max(rec.end, c.start+c.duration)
	r := &chunkReader{recording: rec, chunk: c, names: newResolver(rec.builder), states: newSampleStates(c), owners: map[value]*javaThread{}}
	r.survey()
	for typeID, fields := range c.events {
		event := value{c, c.classes[typeID], fields.At()}
		read := r.readers[event.class]
		if typeID <= constantsEvent || read == nil {
			continue
		}
		event.class.skip(&fields, 0)
		if fields.Err() != nil {
			err = cmp.Or(err, fmt.Errorf("the event at byte %d: %w", event.at, fields.Err()))
		} else {
			read(event)
		}
	}
	for _, t := range r.owners {
		if r.pid > 0 {
			t.id.PID = thread.Number(r.pid)
		}
	}
	return err
}

// chunkReader files the events of one chunk.
type chunkReader struct {
	*recording
	chunk   *chunk
	names   *resolver
	states  *sampleStates
	readers map[*class]func(event value)
	owners  map[value]*javaThread
	pid     int64
}

// survey finds which types of event the chunk has, so that a thread's measures come in their usual order.
func (r *chunkReader) survey() {
	r.readers = map[*class]func(value){}
	kinds := map[*class]*eventKind{}
	for _, class := range r.chunk.classes {
		kinds[class] = eventKinds[class.name]
		r.readers[class] = r.readerOf(class)
	}
	hasSamples := false
	for typeID, fields := range r.chunk.events {
		class := r.chunk.classes[typeID]
		switch kind := kinds[class]; {
		case kind == nil || typeID <= constantsEvent:
		case kind == executionSample:
			hasSamples = true
			r.states.see(value{r.chunk, class, fields.At()})
		default:
			r.has[kind.measure] = true
		}
	}
	r.has[samples] = r.has[samples] || hasSamples && !r.states.allAreWall()
	r.has[wallSamples] = r.has[wallSamples] || r.states.someAreWall()
}

// readerOf returns nil for a type of event that says nothing of stacks.
func (r *chunkReader) readerOf(class *class) func(event value) {
	if kind := eventKinds[class.name]; kind != nil {
		return func(event value) { r.addEvent(kind, event) }
	}
	switch class.name {
	case "jdk.JVMInformation":
		return func(event value) { r.pid = event.field("pid").number() }
	case "jdk.CPUTimeSamplesLost":
		return func(event value) { r.losses.samples += event.field("lostSamples").number() }
	case pauseEvent:
		return r.addPause
	case "jdk.ThreadStart", "jdk.Shutdown":
		return nil // every recording has them, and they cost nothing
	case "jdk.DataLoss":
		return func(event value) { r.losses.bytes += event.field("amount").number() }
	case "profiler.Free":
		return func(event value) {
			r.heapCalls = append(r.heapCalls, heapCall{time: r.timeOf(event), address: event.field("address").number()})
		}
	}
	if !slices.ContainsFunc(class.fields, func(f field) bool { return f.name == "stackTrace" }) {
		return nil
	}
	return func(event value) {
		if !event.field("stackTrace").isNull() {
			r.losses.unread[class.name]++
		}
	}
}

func (r *chunkReader) timeOf(event value) int64 {
	return r.chunk.start + r.chunk.nanoseconds(event.field("startTime").number()-r.chunk.startTicks)
}

func (r *chunkReader) addEvent(kind *eventKind, event value) {
	if kind == executionSample && r.states.isWall(event) {
		kind = wallExecutionSample
	}
	owner := event.field(kind.thread)
	t := r.owners[owner]
	if t == nil {
		t = r.thread(owner)
		r.owners[owner] = t
	}
	weight := int64(1)
	if kind.weight != "" {
		given := event.field(kind.weight)
		weight = given.number()
		if given.isNull() {
			r.builder.Partialf("%s events have no field %s, and count as 0", event.class.name, kind.weight)
		}
	}
	if measures[kind.measure].Unit == model.Nanoseconds {
		weight = r.chunk.nanoseconds(weight)
	}
	track, at, stack := r.track(t, kind.measure), r.timeOf(event), r.names.stack(event.field("stackTrace"))
	if kind.class != "" {
		var owner value
		if kind.measure == lockWait {
			owner = event.field("previousOwner")
		}
		track.Label(r.names.labelsOf(event.field(kind.class), owner))
	}
	track.AddAt(at, stack, weight)
	if kind == malloc {
		r.heapCalls = append(r.heapCalls, heapCall{at, event.field("address").number(), weight, stack, t})
	}
}

// thread puts all virtual threads in one row, since there can be millions.
func (rec *recording) thread(v value) *javaThread {
	key := threadKey{os: v.field("osThreadId").number(), java: v.field("javaThreadId").number()}
	id := thread.ID{Thread: cmp.Or(v.field("javaName").text(), v.field("osName").text())}
	switch {
	case v.field("virtual").number() != 0:
		key, id = threadKey{virtual: true}, thread.ID{Thread: "virtual threads"}
	case key.os != 0:
		id.TID = thread.Number(key.os)
	case id.Thread == "":
		id.Thread = "unknown thread"
	}
	t := rec.threadAt[key]
	if t == nil {
		t = &javaThread{key: key, id: id, entry: thread.Entry(rec.builder, id)}
		rec.threadAt[key], rec.threads = t, append(rec.threads, t)
	}
	return t
}

func (rec *recording) track(t *javaThread, measure int) *model.Recorder {
	if t.tracks[measure] == nil {
		rec.completeTracks(t)
	}
	return t.tracks[measure]
}

// completeTracks gives a thread all measures of the recording: one that never waited waited for 0 s.
func (rec *recording) completeTracks(t *javaThread) {
	for measure, has := range rec.has {
		if !has || t.tracks[measure] != nil {
			continue
		}
		t.tracks[measure] = t.entry.Track(measures[measure])
		t.entry.Describe(measures[measure].Name, traitsOf(measure))
		// The waits of one thread follow each other, but those in a row of many threads overlap.
		if measure >= lockWait && (t.key.os != 0 || t.key.java != 0) {
			t.tracks[measure].Lasting()
		}
	}
}

func (rec *recording) finish() {
	rec.recordUnfreed()
	rec.losses.warn(rec.builder)
	for _, t := range rec.threads {
		rec.completeTracks(t)
		thread.Describe(t.entry, t.id)
		t.entry.Default, t.entry.Marks = rec.defaultMeasure(), rec.pauses
		if rec.losses.samples > 0 {
			t.entry.Set(sampled.LostColumn, model.NumberValue(model.Whole(rec.losses.samples), model.Count))
		}
		if t.key.java > 0 {
			t.entry.Set("java_tid", model.NumberValue(model.Whole(t.key.java), ""))
		}
		t.entry.Set(model.TimeColumn, model.TimeValue(time.Unix(0, rec.start)))
		standard.SetDuration(t.entry, rec.end-rec.start)
	}
}
