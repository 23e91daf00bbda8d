// Package perf reads Linux perf recordings: the text of perf script, and perf.data.
package perf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// Script is the text that perf script prints. Its lines can end in numbers, so it must be
// tried before folded stacks.
var Script = member.Format{Name: "perf-script", Sniff: sniffScript, Read: readScript}

func readScript(m *member.Member, b *model.Builder) error {
	s := newScript(b, layoutOf(m.HeadLines(layoutLines)))
	err := s.read(m.Lines())
	if err := m.Salvage(b, err, s.recording.Samples() > 0); err != nil {
		return err
	}
	s.finish("run perf script where the binaries and their debug symbols are installed, or give it --symfs")
	return nil
}

// script reads the text line by line. A sample is a header, then frames from the leaf up.
type script struct {
	builder   *model.Builder
	layout    layout
	recording *sampled.Recording
	places    *places

	open    bool // a header has begun a sample
	passing bool // the lines belong to something that is no sample
	chained bool // some sample had frames on lines of their own
	sample  pending
	chain   []*place

	eventName     []byte // of the last sample, which most samples repeat
	eventWeighted bool
	lost          uint64
	bad, firstBad int
}

type pending struct {
	thread       *sampled.Thread
	event        *sampled.Event
	time, period int64
	leaf         *place // the frame on the header's own line
}

func newScript(b *model.Builder, l layout) *script {
	return &script{builder: b, layout: l, recording: sampled.NewRecording(), places: newPlaces(b)}
}

// read leaves out a sample that the end of the text cut, since its stack has no root.
func (s *script) read(lines *text.Lines) error {
	for lines.Next() && s.builder.Err() == nil {
		line := lines.Bytes()
		if !lines.Ended() && s.isCut(line) {
			if s.isHeader(line) {
				s.close()
			}
			return fmt.Errorf("cut short in line %d; the last sample is left out", lines.Number())
		}
		if !s.line(line) {
			s.bad, s.firstBad = s.bad+1, cmp.Or(s.firstBad, lines.Number())
		}
	}
	if lines.Err() == nil && s.chained && s.open && len(s.chain) == 0 && s.sample.leaf == nil {
		return errors.New("cut short before the stack of the last sample, which is left out")
	}
	if lines.Err() == nil || !s.chained {
		s.close()
	}
	return errors.Join(lines.Err(), s.builder.Err())
}

// isCut judges a last line without an ending, which an editor can also leave.
func (s *script) isCut(line []byte) bool {
	var h header
	switch {
	case s.layout.parse(line, &h):
		if isSideband(h.event) {
			return false
		}
		line = h.frameText()
	case isComment(line), isBlank(line) && !s.open, s.sourceFollows(line) && parseSource(line).line > 0:
		return false
	}
	frame, ok := parseFrame(line)
	return s.places.byText[string(line)] == nil && (!ok || len(frame.module) == 0)
}

// isHeader also accepts a header that is cut, where frames would be indented or absent.
func (s *script) isHeader(line []byte) bool {
	var h header
	return !s.chained || s.layout.parse(line, &h)
}

// line reports whether it understood the line.
func (s *script) line(line []byte) bool {
	if s.open && len(line) > 0 && s.layout.anchor != byAddress {
		if known := s.places.after(s.chain, line); known != nil {
			s.chain = append(s.chain, known)
			return true
		}
	}
	if isBlank(line) {
		s.close()
		return true
	}
	var h header
	switch {
	case s.layout.parse(line, &h):
		s.close()
		s.begin(&h)
	case isComment(line):
		s.comment(line)
	case s.passing, bytes.HasPrefix(line, sidebandPrefix):
	case s.sourceFollows(line):
		s.source(line)
	default:
		return s.frame(line)
	}
	return true
}

func (s *script) frame(line []byte) bool {
	frame := s.places.find(line)
	if frame == nil {
		// Fields such as the instruction or the registers take the place of the blank line.
		ends := len(s.chain) > 0 && line[0] == ' ' && s.chain[0].text[0] == '\t'
		if ends {
			s.close()
		}
		return ends
	}
	if !s.open && s.layout.anchor == noHeader {
		s.begin(&header{pid: sampled.Unknown, tid: sampled.Unknown, time: sampled.Unknown, period: sampled.Unknown})
	}
	if s.open {
		s.chain = append(s.chain, frame)
	}
	return s.open
}

func (s *script) sourceFollows(line []byte) bool {
	return s.open && (len(s.chain) > 0 || s.sample.leaf != nil) && isSource(line)
}

func (s *script) source(line []byte) {
	last := &s.sample.leaf
	if len(s.chain) > 0 {
		last = &s.chain[len(s.chain)-1]
	}
	*last = s.places.withSource(*last, line)
}

func (s *script) begin(h *header) {
	if isSideband(h.event) {
		s.passing = true
		s.sideband(h)
		return
	}
	weighted := h.period != sampled.Unknown
	if s.sample.event == nil || weighted != s.eventWeighted || !bytes.Equal(h.event, s.eventName) {
		s.eventName, s.eventWeighted = append(s.eventName[:0], h.event...), weighted
		s.sample.event = s.recording.Event(cmp.Or(string(h.event), "events"), weighted)
	}
	s.open, s.sample.thread, s.sample.time, s.sample.period = true, s.thread(h), recordedTime(h.time), 1
	if weighted {
		s.sample.period = h.period
	}
	s.sample.leaf = s.places.find(h.frameText())
	if bytes.HasPrefix(h.event, []byte(sampled.SwitchEvent)) {
		s.tracedSwitch(h)
	}
}

func (s *script) thread(h *header) *sampled.Thread {
	key := sampled.ThreadKey{PID: h.pid, TID: h.tid}
	if h.tid == sampled.Unknown {
		key.Name = string(h.comm)
	}
	thread := s.recording.Thread(key)
	if thread.Name != string(h.comm) && !isPlaceholder(h.comm) {
		thread.Name = string(h.comm)
	}
	return thread
}

// isPlaceholder recognizes the :TID that perf prints for a thread without a name.
func isPlaceholder(comm []byte) bool {
	id, marked := bytes.CutPrefix(comm, []byte(":"))
	_, isID := parseID(id)
	return marked && isID
}

func (s *script) close() {
	if s.open {
		if len(s.chain) > 0 {
			s.chained = true
		} else if s.sample.leaf != nil {
			s.chain = append(s.chain, s.sample.leaf)
		}
		s.recording.Add(s.sample.thread, s.sample.event, s.sample.time, s.places.stack(s.chain), s.sample.period)
	}
	s.open, s.passing, s.chain = false, false, s.chain[:0]
}

func (s *script) finish(advice string) {
	switch {
	case s.bad == 1:
		s.builder.Partialf("line %d was skipped: it is neither a sample nor a frame", s.firstBad)
	case s.bad > 1:
		s.builder.Partialf("%d lines were skipped, the first at line %d: they are neither samples nor frames", s.bad, s.firstBad)
	}
	s.recording.Lost(s.builder, s.lost)
	s.places.unnamed.Warn(s.builder, advice)
	s.recording.Finish(s.builder)
}
