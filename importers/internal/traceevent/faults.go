package traceevent

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/model"
)

// faults counts the events that were mended or left out.
type faults struct {
	flawed, stray, unreadable, decimalCommas int
	unbegun, unended, negative               int
	overlapping                              int
	overlap                                  int64
	weighted                                 int
	overflowed, lostPackets                  bool
	unshown                                  map[string]int // by sort of event
}

// sortOf names the events of a phase that is not shown.
func sortOf(phase byte) string {
	switch phase {
	case 'b', 'e', 'n', 'S', 'T', 'p', 'F':
		return "async"
	case 'i', 'I', 'R':
		return "instant"
	case 'C':
		return "counter"
	case 's', 't', 'f':
		return "flow"
	case 'N', 'O', 'D':
		return "object"
	case 'v', 'V':
		return "memory dump"
	case 'P':
		return "sample"
	}
	return "other"
}

// countSystemEvents reads the kernel's events, which are ftrace's text or a list from Windows.
func (f *faults) countSystemEvents(r *jsonread.Reader) {
	if r.Peek() == jsonread.String {
		for line := range bytes.Lines(r.Bytes()) {
			if line[0] != '#' && line[0] != '\n' {
				f.unshown["system"]++
			}
		}
		return
	}
	eachItemAt(r, []string{"content"}, func() { f.unshown["system"]++ })
}

// readBufferStats reads the metadata in which Chrome says what its buffers lost.
func (f *faults) readBufferStats(r *jsonread.Reader) {
	eachItemAt(r, []string{"trace_processor_stats", "traced_buf"}, func() {
		if r.Peek() != jsonread.Object {
			return
		}
		for key := range r.Object() {
			happened := r.Peek() == jsonread.Number && r.Float() > 0
			switch key {
			case "chunks_discarded", "chunks_overwritten":
				f.overflowed = f.overflowed || happened
			case "trace_writer_packet_loss":
				f.lostPackets = f.lostPackets || happened
			}
		}
	})
}

// eachItemAt visits the list under a path of keys. It passes over a value of another shape,
// since each writer has metadata of its own.
func eachItemAt(r *jsonread.Reader, path []string, visit func()) {
	switch kind := r.Peek(); {
	case len(path) == 0 && kind == jsonread.Array:
		for range r.Array() {
			visit()
		}
	case len(path) > 0 && kind == jsonread.Object:
		for key := range r.Object() {
			if key == path[0] {
				eachItemAt(r, path[1:], visit)
			}
		}
	default:
		r.Skip()
	}
}

// listUnshown returns a text such as "12 async, 3 counter".
func (f *faults) listUnshown() string {
	var counts []string
	for _, sort := range slices.Sorted(maps.Keys(f.unshown)) {
		counts = append(counts, fmt.Sprint(f.unshown[sort], " ", sort))
	}
	return strings.Join(counts, ", ")
}

func (f *faults) report(b *model.Builder) {
	if f.unreadable > 0 {
		b.Partialf("events whose phase or time could not be read were left out: %d", f.unreadable)
	}
	if f.overflowed {
		b.Warnf("the tracer's buffer was full, so some events were lost before the file was written")
	}
	if f.lostPackets {
		b.Warnf("the tracer lost some events on their way to its buffer")
	}
	for _, fault := range []struct {
		count int
		words string
	}{
		{f.flawed, "events that are not valid JSON were read as far as their fields are clear"},
		{f.stray, "stretches of text between the events were passed over"},
		{f.decimalCommas, "events with a comma in a time were read as having a decimal comma"},
		{f.unbegun, "duration events that end but never began were left out"},
		{f.unended, "duration events that never end last until their thread's last event"},
		{f.negative, "complete events whose duration is negative, missing or no number were left out"},
		{f.weighted, "samples whose weight is not 1 count as one each"},
	} {
		if fault.count > 0 {
			b.Warnf("%s: %d", fault.words, fault.count)
		}
	}
	if f.overlapping > 0 {
		b.Warnf("duration events that outlast the one they began in stand beside it, so %s counts twice: %d",
			model.Whole(f.overlap).Human(model.Nanoseconds), f.overlapping)
	}
	if len(f.unshown) > 0 {
		b.Warnf("events of other sorts are not shown: %s", f.listUnshown())
	}
}
