package jfr

import (
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// Positions in measures. Those from lockWait on are the waits.
const (
	samples = iota
	nativeSamples
	wallSamples
	cpuTime
	allocated
	tlabSpace
	liveSpace
	mallocSpace
	unfreedSpace
	lockWait
	monitorWait
	parkWait
	sleepWait
	ioWait
)

var measures = [...]model.Measure{
	samples:       standard.Samples,
	nativeSamples: {Name: "native_samples", Unit: model.Count},
	wallSamples:   {Name: "wall_samples", Unit: model.Count},
	cpuTime:       standard.CPU,
	allocated:     standard.AllocSpace,
	tlabSpace:     {Name: "tlab_space", Unit: model.Bytes},
	liveSpace:     {Name: "live_space", Unit: model.Bytes},
	mallocSpace:   {Name: "malloc_space", Unit: model.Bytes},
	unfreedSpace:  {Name: "unfreed_space", Unit: model.Bytes},
	lockWait:      {Name: "lock_wait", Unit: model.Nanoseconds},
	monitorWait:   {Name: "monitor_wait", Unit: model.Nanoseconds},
	parkWait:      {Name: "park_wait", Unit: model.Nanoseconds},
	sleepWait:     {Name: "sleep_wait", Unit: model.Nanoseconds},
	ioWait:        {Name: "io_wait", Unit: model.Nanoseconds},
}

func traitsOf(measure int) model.Traits {
	switch {
	case measure >= lockWait:
		return standard.Exact
	case measure == liveSpace, measure == unfreedSpace:
		return model.Traits{Nature: model.Level, Sampling: model.EachRecord}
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

// The kinds that need more than their row of the table.
var (
	executionSample = &eventKind{samples, "sampledThread", "", ""}
	// wallExecutionSample is an execution sample that async-profiler took by the wall clock.
	wallExecutionSample = &eventKind{wallSamples, "sampledThread", "", ""}
	malloc              = &eventKind{mallocSpace, "eventThread", "size", ""}
)

var eventKinds = map[string]*eventKind{
	"jdk.ExecutionSample":             executionSample,
	"jdk.NativeMethodSample":          {nativeSamples, "sampledThread", "", ""},
	"profiler.WallClockSample":        {wallSamples, "sampledThread", "samples", ""},
	"jdk.CPUTimeSample":               {cpuTime, "eventThread", "samplingPeriod", ""},
	"jdk.ObjectAllocationSample":      {allocated, "eventThread", "weight", "objectClass"},
	"jdk.ObjectAllocationInNewTLAB":   {tlabSpace, "eventThread", "tlabSize", "objectClass"},
	"jdk.ObjectAllocationOutsideTLAB": {tlabSpace, "eventThread", "allocationSize", "objectClass"},
	"profiler.LiveObject":             {liveSpace, "eventThread", "allocationSize", "objectClass"},
	"profiler.Malloc":                 malloc,
	"jdk.JavaMonitorEnter":            {lockWait, "eventThread", "duration", "monitorClass"},
	"jdk.JavaMonitorWait":             {monitorWait, "eventThread", "duration", "monitorClass"},
	"jdk.ThreadPark":                  {parkWait, "eventThread", "duration", "parkedClass"},
	"jdk.ThreadSleep":                 {sleepWait, "eventThread", "duration", ""},
	"jdk.FileRead":                    {ioWait, "eventThread", "duration", ""},
	"jdk.FileWrite":                   {ioWait, "eventThread", "duration", ""},
	"jdk.FileForce":                   {ioWait, "eventThread", "duration", ""},
	"jdk.SocketRead":                  {ioWait, "eventThread", "duration", ""},
	"jdk.SocketWrite":                 {ioWait, "eventThread", "duration", ""},
}

// defaultMeasure prefers CPU time, which unlike the count of samples takes in native code.
func (rec *recording) defaultMeasure() string {
	if rec.has[cpuTime] {
		return measures[cpuTime].Name
	}
	for measure, has := range rec.has {
		if has {
			return measures[measure].Name
		}
	}
	return ""
}
