package perf

import (
	"bytes"
	"encoding/binary"
	"regexp"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/text"
)

// switchText matches the fields of sched_switch as the kernel words them, and as perf's plugin
// shortens them to "app:438 [120] S ==> swapper/1:0 [120]". A thread's name may hold anything.
var switchText = []*regexp.Regexp{
	regexp.MustCompile(`prev_pid=(\d+) prev_prio=-?\d+ prev_state=(\S+) ==> next_comm=.* next_pid=(\d+) next_prio=`),
	regexp.MustCompile(`:(\d+) \[-?\d+\] (\S+) ==> .*:(\d+) \[-?\d+\]`),
}

func (s *script) tracedSwitch(h *header) {
	for _, pattern := range switchText {
		if match := pattern.FindSubmatch(h.trailer); match != nil {
			previous, next := text.Int(string(match[1])), text.Int(string(match[3]))
			s.recording.AddTracedSwitch(s.sample.thread, sampled.TracedSwitch{Time: s.sample.time, Previous: previous, Next: next, Preempted: match[2][0] == 'R'})
			return
		}
	}
}

// recordedSwitch reads a line such as "PERF_RECORD_SWITCH OUT preempt".
func (s *script) recordedSwitch(h *header) {
	direction, rest := cutFirst(h.trailer)
	reason, _ := cutFirst(rest)
	if out := string(direction) == "OUT"; h.tid > 0 && (out || string(direction) == "IN") {
		s.recording.AddSwitch(s.thread(h), sampled.Switch{Time: recordedTime(h.time), Out: out, Preempted: string(reason) == "preempt"})
	}
}

// recordedSwitch reads a switch record, whose trailer names the thread.
func (r *replay) recordedSwitch(item queued) {
	const out, preempted = 1 << 13, 1 << 14
	c := cursorOver(item.body)
	if item.kind == wideSwitchRecord {
		c.Uint64() // the other thread
	}
	pid, tid := c.id(), c.id()
	if c.Err() == nil && item.time > 0 && item.time < summedTime && r.file.attributes[0].fields&tidField != 0 {
		r.recording.AddSwitch(r.thread(pid, tid), sampled.Switch{Time: int64(item.time), Out: item.misc&out != 0, Preempted: item.misc&preempted != 0})
	}
}

// switchLayout has the offsets of the fields of sched_switch, which differ between kernels.
type switchLayout struct{ previous, state, next int }

// mostTracingData is how much of a pipe's tracing data is kept. The formats of events come near its start.
const mostTracingData = 1 << 20

var switchFormat = lazy.Regexp(
	`name: sched_switch\n(?:.*\n)*?.* prev_pid;\s+offset:(\d{1,4});.*\n(?:.*\n)*?.* prev_state;\s+offset:(\d{1,4});.*\n(?:.*\n)*?.* next_pid;\s+offset:(\d{1,4});`)

// readTracingData finds the format of sched_switch, which the kernel gives as text.
func (f *dataFile) readTracingData(data []byte) {
	const longestFormat = 4096
	start := bytes.Index(data, []byte("name: sched_switch\n"))
	if start < 0 {
		return
	}
	if match := switchFormat().FindSubmatch(data[start:min(len(data), start+longestFormat)]); match != nil {
		offset := func(field int) int { return int(text.Int(string(match[field]))) }
		f.switchLayout = &switchLayout{offset(1), offset(2), offset(3)}
	}
}

func (r *replay) tracedSwitch(thread *sampled.Thread, time int64, raw []byte) {
	at := r.file.switchLayout
	if at == nil || len(raw) < 4+max(at.previous, at.state, at.next) {
		return
	}
	id := func(offset int) int64 { return int64(int32(binary.LittleEndian.Uint32(raw[offset:]))) }
	// The lowest byte of the state is 0 for a thread that could have run on.
	r.recording.AddTracedSwitch(thread, sampled.TracedSwitch{Time: time, Previous: id(at.previous), Next: id(at.next), Preempted: raw[at.state] == 0})
}
