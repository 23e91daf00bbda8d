package sampled

import (
	"slices"
	"strings"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// OffCPU is the event whose weight is the time for which a thread did not run.
const OffCPU = "off-cpu"

// Event is something that a profiler samples.
type Event struct {
	eventKey
	rank         int
	occurs       bool
	count, total model.Measure
}

type eventKey struct {
	spelling string
	weighted bool
}

// Event returns the event that the profiler spells so. Events rank in the order in which
// they are first asked for. Unless weighted, its samples do not say how many events each
// stands for, and its total is in a unit of its own.
func (r *Recording) Event(spelling string, weighted bool) *Event {
	key := eventKey{spelling, weighted}
	event := r.eventOf[key]
	if event == nil {
		event = &Event{eventKey: key, rank: len(r.events)}
		r.eventOf[key], r.events = event, append(r.events, event)
	}
	return event
}

// nameMeasures keeps the modifiers of events that differ in nothing else, since their
// counts can overlap and must not be added.
func (r *Recording) nameMeasures() {
	events := slices.DeleteFunc(slices.Clone(r.events), func(e *Event) bool { return !e.occurs })
	spellings := map[string]int{}
	for _, event := range events {
		spellings[Counter(event.spelling).Name]++
	}
	for i, event := range events {
		event.count, event.total = standard.Samples, Counter(event.spelling)
		if spellings[event.total.Name] > 1 {
			event.total.Name = event.spelling
		}
		if !event.weighted {
			event.total.Unit = standard.Samples.Name
		}
		if i > 0 {
			event.count.Name = event.total.Name + ":" + standard.Samples.Name
		}
	}
}

// Counter returns the measure of an event: its name without modifiers, and its unit.
func Counter(spelling string) model.Measure {
	name := withoutModifiers(spelling)
	if first, last := strings.Index(name, "/"), strings.LastIndex(name, "/"); 0 < first && first < last {
		var terms []string
		for term := range strings.SplitSeq(name[first+1:last], ",") {
			if key, _, _ := strings.Cut(term, "="); key != "" && !slices.Contains(samplingTerms, key) {
				terms = append(terms, withoutModifiers(term))
			}
		}
		name = name[:first]
		if len(terms) > 0 {
			name += "/" + strings.Join(terms, ",") + "/"
		}
	}
	switch name {
	case "cpu-clock", "task-clock", "offcpu-time", OffCPU:
		return model.Measure{Name: name, Unit: model.Nanoseconds}
	}
	return model.Measure{Name: name, Unit: model.Count}
}

// samplingTerms say how an event is sampled, not what it counts.
var samplingTerms = []string{
	"period", "freq", "time", "call-graph", "stack-size", "max-stack", "branch_type",
	"inherit", "no-inherit", "overwrite", "no-overwrite",
}

// withoutModifiers leaves a tracepoint such as sched:sched_switch whole.
func withoutModifiers(name string) string {
	at := strings.LastIndexByte(name, ':')
	if at > 0 && strings.Trim(name[at+1:], "ukhIGHpPSDWebR") == "" {
		return name[:at]
	}
	return name
}
