package sampled

import (
	"slices"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// The events whose weight is the time for which a thread did not run.
const (
	OffCPU     = "off-cpu"
	PerfOffCPU = "offcpu-time"
)

// Event is something that a profiler samples.
type Event struct {
	eventKey
	rank         int
	occurs       bool
	count, total model.Measure
	// ofCore is its own part of the total, if it counts on only one kind of a processor's cores.
	ofCore model.Measure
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
	spellings := map[string]map[string]bool{}
	for _, event := range events {
		spelling := onAnyCore(event.spelling)
		name := Counter(spelling).Name
		if spellings[name] == nil {
			spellings[name] = map[string]bool{}
		}
		spellings[name][spelling] = true
	}
	for _, event := range events {
		spelling := onAnyCore(event.spelling)
		event.count, event.total = standard.Samples, Counter(spelling)
		own := Counter(event.spelling).Name
		if len(spellings[event.total.Name]) > 1 {
			event.total.Name, own = spelling, event.spelling
		}
		if !event.weighted {
			event.total.Unit = standard.Samples.Name
		}
		if spelling != event.spelling {
			event.ofCore = model.Measure{Name: own, Unit: event.total.Unit}
		}
		if event.total != events[0].total {
			event.count.Name = event.total.Name + ":" + standard.Samples.Name
		}
	}
}

// coreEvent is a named event on one kind of core, such as cpu_atom/cycles/P or cpu_core/cycles:u/.
// Events given by number are left apart, since each kind of core has its own numbers.
var coreEvent = lazy.Regexp(`^(?:cpu_(?:core|atom|lowpower)|armv[789]_\w+|apple_\w+_pmu)/([\w.-]+)(?::(\w+))?(?:,[^/]*)?/:?(\w*)$`)

// onAnyCore spells an event as it would be on a processor with one kind of core. perf opens it
// once for each kind, and a thread runs on any of them.
func onAnyCore(spelling string) string {
	match := coreEvent().FindStringSubmatch(spelling)
	if match == nil || rawEvent().MatchString(match[1]) {
		return spelling
	}
	return strings.TrimSuffix(match[1]+":"+match[2]+match[3], ":")
}

var rawEvent = lazy.Regexp(`^r(0x)?[0-9a-f]+$`)

func (e *Event) measures() []model.Measure {
	if e.ofCore.Name == "" {
		return []model.Measure{e.count, e.total}
	}
	return []model.Measure{e.count, e.total, e.ofCore}
}

// traits takes waits for exact, since a profiler times all of them.
func (e *Event) traits() model.Traits {
	if e.total.Name == OffCPU || e.total.Name == PerfOffCPU {
		return standard.Exact
	}
	return standard.EachRecord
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
	case "cpu-clock", "task-clock", PerfOffCPU, OffCPU:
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
