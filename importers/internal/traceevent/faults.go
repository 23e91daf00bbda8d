package traceevent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"flamebook/model"
)

// faults counts the events that were mended or left out.
type faults struct {
	flawed, stray, unreadable, decimalCommas int
	unbegun, unended, negative               int
	overlapping                              int
	overlap                                  int64
	overflowed                               bool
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
