package perf

import (
	"bytes"
	"cmp"
	"errors"
	"math"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/model"
)

// errNeedsPerf stops a replay before its first sample.
var errNeedsPerf = errors.New("only perf can unwind this recording")

// replay follows the threads and mappings of a recording through time, and files its samples.
type replay struct {
	member      *member.Member
	builder     *model.Builder
	file        *dataFile
	withoutPerf bool

	recording *sampled.Recording
	queue     queue
	machine   *machine
	begun     bool // a sample was seen
	timed     bool

	totals   map[counterKey]uint64
	deferred []*sample // waiting for the user half of their chains
	frames   [][]model.FrameID

	// perf reports a loss as it happens, and once more at the end.
	lostRecords, lostSamples uint64
	throttled, bad           int
	firstBad                 error
}

type counterKey struct {
	id  uint64
	tid int64
}

func newReplay(m *member.Member, b *model.Builder, file *dataFile) *replay {
	return &replay{
		member: m, builder: b, file: file, recording: sampled.NewRecording(),
		machine: newMachine(newLibrary(m, b, file)), totals: map[counterKey]uint64{},
	}
}

func (r *replay) run() error {
	err := r.file.eachRecord(r.member, r.visit)
	if err == nil && r.wantsPerf() || errors.Is(err, errNeedsPerf) {
		return errNeedsPerf
	}
	r.queue.release(math.MaxUint64, r.apply)
	r.completeDeferred(func(*sample) bool { return true }, nil)
	return err
}

func (r *replay) wantsPerf() bool {
	wants := r.file.has(hardwareTraceFeature)
	for _, a := range r.file.attributes {
		wants = wants || a.needsPerf()
	}
	return wants && !r.withoutPerf && !r.begun
}

// begin ranks the events as the user gave them. By the first sample, all are known.
func (r *replay) begin() {
	r.begun, r.timed = true, true
	for _, a := range r.file.attributes {
		a.event, r.timed = r.recording.Event(a.name, a.weighted()), r.timed && a.fields&timeField != 0
		a.rawWaits, a.rawSwitches = a.holdsWaits(), a.fields&rawField != 0 && sampled.Counter(a.name).Name == sampled.SwitchEvent
	}
}

func (r *replay) visit(rec record) error {
	switch rec.kind {
	case sampleRecord:
		if !r.begun {
			if r.wantsPerf() {
				return errNeedsPerf
			}
			r.begin()
		}
		if s, err := r.file.parseSample(rec); err != nil {
			r.skip(err)
		} else {
			r.enqueue(queued{time: uint64(max(s.time, 0)), sample: s})
		}
	case mmapRecord, mmap2Record, commRecord, forkRecord, kernelSymbolRecord, deferredChainRecord, switchRecord, wideSwitchRecord:
		rec.body = bytes.Clone(rec.body)
		r.enqueue(queued{time: r.file.timeOf(rec.body), record: rec})
	case roundRecord:
		r.queue.endRound(r.apply)
	default:
		r.note(rec)
	}
	return r.builder.Err()
}

func (r *replay) enqueue(item queued) {
	r.queue.add(item)
	if r.queue.bytes > r.member.Limits.Buffer {
		r.builder.Warnf("records lie too far out of order, so some frames may be misnamed; raise the limit with --max-buffer")
		r.queue.release(math.MaxUint64, r.apply)
	}
}

// note reads the records whose order does not matter.
func (r *replay) note(rec record) {
	const nameUpdate = 2
	const filteredOut = 0x8000 // by the user's own --filter
	c := cursorOver(rec.body)
	switch rec.kind {
	case lostRecord:
		c.Uint64()
		r.lostRecords += c.Uint64()
	case lostSamplesRecord:
		if rec.misc&filteredOut == 0 {
			r.lostSamples += c.Uint64()
		}
	case throttleRecord:
		r.throttled++
	case attributeRecord:
		// A second replay meets the attributes of the first.
		if size := cursorOver(rec.body).Uint64() >> 32; !r.begun && !r.withoutPerf {
			r.file.addAttribute(c.Take(size), c)
		}
	case featureRecord:
		r.file.feature(c.Uint64(), c)
	case tracingDataRecord:
		r.file.readTracingData(rec.body)
	case buildIDRecord:
		r.file.buildID(rec.misc, c)
	case eventUpdateRecord:
		if kind, a := c.Uint64(), r.file.byID[c.Uint64()]; kind == nameUpdate && a != nil {
			a.name = cmp.Or(terminated(c.Rest()), a.name)
		}
	}
}

func (r *replay) skip(reason error) { r.bad, r.firstBad = r.bad+1, cmp.Or(r.firstBad, reason) }

func (r *replay) apply(item queued) {
	if s := item.sample; s != nil {
		r.takeDifferences(s)
		if _, deferred := s.cookie(); deferred {
			r.deferred = append(r.deferred, s)
		} else {
			r.add(s)
		}
		return
	}
	c := cursorOver(item.body)
	switch item.kind {
	case mmapRecord, mmap2Record:
		r.machine.mapFile(item.record)
	case kernelSymbolRecord:
		r.machine.mapKernelSymbol(c)
	case switchRecord, wideSwitchRecord:
		r.recordedSwitch(item)
	case commRecord:
		r.thread(c.id(), c.id()).Name = terminated(c.Rest())
	case forkRecord:
		const madeUp = 0x2000 // by perf, for a process that ran already and lists its own mappings
		pid, parent, tid, parentTID := c.id(), c.id(), c.id(), c.id()
		child := r.thread(pid, tid)
		child.Name = cmp.Or(r.thread(parent, parentTID).Name, child.Name)
		if pid != parent && item.misc&madeUp == 0 {
			r.machine.fork(parent, pid)
		}
	case deferredChainRecord:
		cookie := c.Uint64()
		r.completeDeferred(func(s *sample) bool { own, _ := s.cookie(); return own == cookie }, c.words(c.Uint64(), 1))
	}
}

func (r *replay) thread(pid, tid int64) *sampled.Thread {
	thread := r.recording.Thread(sampled.ThreadKey{PID: pid, TID: tid})
	if tid == 0 && thread.Name == "" {
		thread.Name = "swapper" // the idle task, which no record names
	}
	return thread
}

func (r *replay) finish() {
	if r.bad > 0 {
		r.builder.Partialf("%d of the samples could not be read: %v", r.bad, r.firstBad)
	}
	r.file.describe(r.recording)
	r.recording.Lost(r.builder, max(r.lostRecords, r.lostSamples))
	if r.throttled > 0 {
		r.builder.Warnf("the kernel paused the sampling %d times, so samples are missing; record at a lower frequency", r.throttled)
	}
	r.machine.library.warn()
	r.recording.Finish(r.builder)
}
