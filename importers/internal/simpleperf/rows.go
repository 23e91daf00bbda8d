package simpleperf

import (
	"fmt"
	"slices"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

func (r *report) finish(b *model.Builder, namer *symbols.Namer) {
	unnamed := sampled.Unnamed{}
	r.stacks.Resolve(b, func(at place) []model.FrameID { return r.frames(b, at, namer, unnamed) })

	recording := sampled.NewRecording()
	recording.Process = r.app
	recording.Fact("package", r.app)
	recording.Fact("sdk", r.sdk)
	for _, name := range r.events {
		recording.Event(name, true)
	}
	for _, times := range r.switchedOn {
		slices.Sort(times)
	}
	for _, s := range r.samples {
		thread, stack, event := r.row(recording, s.tid), r.stacks.Resolved(s.stack), r.eventName(s.event)
		recording.Add(thread, recording.Event(event, true), s.time, stack, s.weight)
		if on := r.switchedOn[s.tid]; r.offCPU && event == sampled.SwitchEvent {
			if next, _ := slices.BinarySearch(on, s.time); next < len(on) {
				recording.Add(thread, recording.Event(sampled.OffCPU, true), s.time, stack, on[next]-s.time)
			}
		}
	}

	recording.Lost(b, r.lost)
	if r.stated > uint64(len(r.samples)) {
		b.Warnf("the report counts %d samples, but holds %d", r.stated, len(r.samples))
	}
	if r.unfinished > 0 {
		b.Warnf("simpleperf could not unwind %d of the stacks to their root", r.unfinished)
	}
	unnamed.Warn(b, "give --symbols a folder with the unstripped binaries, or simpleperf report-sample that folder with --symdir; the kernel's names need a rooted device")
	recording.Finish(b)
}

// row also names the main thread, which names the process even without samples.
func (r *report) row(recording *sampled.Recording, tid int32) *sampled.Thread {
	info, known := r.threads[tid]
	if !known {
		return recording.Thread(sampled.ThreadKey{PID: sampled.Unknown, TID: int64(tid)})
	}
	recording.Thread(sampled.ThreadKey{PID: info.pid, TID: info.pid}).Name = r.threads[int32(info.pid)].name
	thread := recording.Thread(sampled.ThreadKey{PID: info.pid, TID: int64(tid)})
	thread.Name = info.name
	return thread
}

func (r *report) eventName(index uint32) string {
	if uint64(index) < uint64(len(r.events)) {
		return r.events[index]
	}
	return fmt.Sprintf("event-%d", index)
}

func (r *report) frames(b *model.Builder, at place, namer *symbols.Namer, unnamed sampled.Unnamed) []model.FrameID {
	f := r.files[at.file]
	if f == nil {
		f = &file{path: fmt.Sprintf("[file %d]", at.file)}
	}
	frame := model.Frame{Address: at.address, Module: b.Module(f.path, "")}
	if at.symbol < 0 || int(at.symbol) >= len(f.names) {
		if frames := namer.Frames(symbols.Module{Path: f.path, Addressing: symbols.Virtual}, at.address, frame); frames != nil {
			return frames
		}
		unnamed.Add(f.path, 1)
		return []model.FrameID{b.Frame(frame)}
	}
	var symbol model.Symbol
	if int(at.symbol) < len(f.mangled) && f.mangled[at.symbol] != f.names[at.symbol] {
		symbol.SystemName = b.Text(f.mangled[at.symbol])
	}
	return []model.FrameID{symbols.Function(b, f.names[at.symbol], symbol, frame)}
}
