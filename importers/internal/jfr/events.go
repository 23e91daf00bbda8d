package jfr

import (
	"cmp"
	"fmt"
	"time"

	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// Positions in measures.
const (
	samples = iota
	nativeSamples
	wallSamples
	cpuTime
	allocated
	tlabSpace
	lockWait
	monitorWait
	parkWait
)

var measures = [...]model.Measure{
	samples:       standard.Samples,
	nativeSamples: {Name: "native_samples", Unit: model.Count},
	wallSamples:   {Name: "wall_samples", Unit: model.Count},
	cpuTime:       standard.CPU,
	allocated:     standard.AllocSpace,
	tlabSpace:     {Name: "tlab_space", Unit: model.Bytes},
	lockWait:      {Name: "lock_wait", Unit: model.Nanoseconds},
	monitorWait:   {Name: "monitor_wait", Unit: model.Nanoseconds},
	parkWait:      {Name: "park_wait", Unit: model.Nanoseconds},
}

func traitsOf(measure int) model.Traits {
	switch {
	case measure >= lockWait:
		return standard.Exact
	case measure >= cpuTime:
		return standard.EachRecord
	}
	return model.Traits{Sampling: model.Periodic, Period: 1}
}

// eventKind names the fields that matter in a type of event. Without a weight it counts 1.
type eventKind struct {
	measure               int
	thread, weight, class string
}

var eventKinds = map[string]*eventKind{
	"jdk.ExecutionSample":             {samples, "sampledThread", "", ""},
	"jdk.NativeMethodSample":          {nativeSamples, "sampledThread", "", ""},
	"profiler.WallClockSample":        {wallSamples, "sampledThread", "samples", ""},
	"jdk.CPUTimeSample":               {cpuTime, "eventThread", "samplingPeriod", ""},
	"jdk.ObjectAllocationSample":      {allocated, "eventThread", "weight", "objectClass"},
	"jdk.ObjectAllocationInNewTLAB":   {tlabSpace, "eventThread", "tlabSize", "objectClass"},
	"jdk.ObjectAllocationOutsideTLAB": {tlabSpace, "eventThread", "allocationSize", "objectClass"},
	"jdk.JavaMonitorEnter":            {lockWait, "eventThread", "duration", "monitorClass"},
	"jdk.JavaMonitorWait":             {monitorWait, "eventThread", "duration", "monitorClass"},
	"jdk.ThreadPark":                  {parkWait, "eventThread", "duration", "parkedClass"},
}

// recording is the threads of all chunks.
type recording struct {
	builder    *model.Builder
	threads    []*javaThread
	threadAt   map[threadKey]*javaThread
	has        [len(measures)]bool
	start, end int64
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
	return &recording{builder: b, threadAt: map[threadKey]*javaThread{}}
}

// add takes in all that can be read of a chunk, and returns the first fault.
func (rec *recording) add(c *chunk) error {
	err := c.index()
	if rec.start == 0 || c.start < rec.start {
		rec.start = c.start
	}
	rec.end = max(rec.end, c.start+c.duration)
	kinds := map[*class]*eventKind{}
	for _, class := range c.classes {
		kinds[class] = eventKinds[class.name]
	}
	for typeID := range c.events {
		if kind := kinds[c.classes[typeID]]; kind != nil && typeID > constantsEvent {
			rec.has[kind.measure] = true
		}
	}
	names, threads, pid := newResolver(rec.builder), map[value]*javaThread{}, int64(0)
	for typeID, fields := range c.events {
		event := value{c, c.classes[typeID], fields.At()}
		kind := kinds[event.class]
		if typeID <= constantsEvent || event.isNull() || kind == nil && event.class.name != "jdk.JVMInformation" {
			continue
		}
		event.class.skip(&fields, 0)
		if fields.Err() != nil {
			err = cmp.Or(err, fmt.Errorf("the event at byte %d: %w", event.at, fields.Err()))
		} else if kind == nil {
			pid = event.field("pid").number()
		} else {
			owner := event.field(kind.thread)
			if threads[owner] == nil {
				threads[owner] = rec.thread(owner)
			}
			rec.addEvent(rec.track(threads[owner], kind.measure), kind, event, names)
		}
	}
	for _, t := range threads {
		if pid > 0 {
			t.id.PID = thread.Number(pid)
		}
	}
	return err
}

func (rec *recording) addEvent(track *model.Recorder, kind *eventKind, event value, names *resolver) {
	c, weight := event.chunk, int64(1)
	if kind.weight != "" {
		given := event.field(kind.weight)
		weight = given.number()
		if given.isNull() {
			rec.builder.Partialf("%s events have no field %s, and count as 0", event.class.name, kind.weight)
		}
	}
	if measures[kind.measure].Unit == model.Nanoseconds {
		weight = c.nanoseconds(weight)
	}
	if kind.class != "" {
		track.Label(names.classLabel(event.field(kind.class)))
	}
	at := c.start + c.nanoseconds(event.field("startTime").number()-c.startTicks)
	track.AddAt(at, names.stack(event.field("stackTrace")), weight)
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
	for _, t := range rec.threads {
		rec.completeTracks(t)
		thread.Describe(t.entry, t.id)
		for measure, has := range rec.has {
			if has && t.entry.Default == "" {
				t.entry.Default = measures[measure].Name
			}
		}
		if t.key.java > 0 {
			t.entry.Set("java_tid", model.NumberValue(model.Whole(t.key.java), ""))
		}
		t.entry.Set(model.TimeColumn, model.TimeValue(time.Unix(0, rec.start)))
		t.entry.Set(model.DurationColumn, model.NumberValue(model.Whole(rec.end-rec.start), model.Nanoseconds))
	}
}
