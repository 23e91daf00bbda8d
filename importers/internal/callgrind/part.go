package callgrind

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/callgraph"
	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

const (
	none       = -1
	mostEvents = 64
)

type function struct{ name, file, object string }

type header struct {
	creator, command, pid, thread, name string
	positions                           int
	events                              []string
}

func (h header) isValgrind() bool { return strings.HasPrefix(h.creator, "callgrind") }
func (h header) isXdebug() bool   { return strings.HasPrefix(h.creator, "xdebug") }

// A part adds up its costs as they come, since Xdebug writes every single call.
type part struct {
	header
	functions []function
	numbers   map[function]int
	calls     []callgraph.Call
	callAt    map[callgraph.Call]int
	// own has a cost for each function and event. spent has one for each call and event.
	own, spent []int64
	counts     []int64
	ended      bool
	totals     []string
}

func newPart(h header) *part {
	return &part{header: h, numbers: map[function]int{}, callAt: map[callgraph.Call]int{}}
}

func (p *part) number(f function) int {
	key := f
	if p.isValgrind() || p.isXdebug() {
		key.file = "" // they name a function's file in several ways
	}
	number, known := p.numbers[key]
	if !known {
		number = len(p.functions)
		p.numbers[key], p.functions = number, append(p.functions, f)
		p.own = append(p.own, make([]int64, len(p.events))...)
	}
	return number
}

func (p *part) addOwn(f int, costs []int64) error { return add(p.own[f*len(p.events):], costs...) }

func (p *part) addCall(caller, callee int, count int64, costs []int64) error {
	call := callgraph.Call{Caller: caller, Callee: callee}
	at, known := p.callAt[call]
	if !known {
		at = len(p.calls)
		p.callAt[call], p.calls, p.counts = at, append(p.calls, call), append(p.counts, 0)
		p.spent = append(p.spent, make([]int64, len(p.events))...)
	}
	return cmp.Or(add(p.counts[at:], count), add(p.spent[at*len(p.events):], costs...))
}

func add(sums []int64, costs ...int64) error {
	for i, cost := range costs {
		sum := sums[i] + cost
		if (sum > sums[i]) != (cost > 0) {
			return model.ErrOverflow
		}
		sums[i] = sum
	}
	return nil
}

// A scaledMeasure is a measure, and how many of its units an event's cost stands for.
type scaledMeasure struct {
	model.Measure
	factor int64
}

var (
	memory = model.Measure{Name: "memory", Unit: model.Bytes}

	knownEvents = map[string]scaledMeasure{
		"Time_(10ns)": {standard.Wall, 10}, "Time_(µs)": {standard.Wall, 1000}, "Memory_(bytes)": {memory, 1}, // Xdebug 3
		"wall_time": {standard.Wall, 1000}, "process_time": {standard.CPU, 1000}, // ruby-prof
		"Nanoseconds": {standard.Wall, 1}, "ns": {standard.Wall, 1}, "Samples": {standard.Samples, 1},
	}
	oldXdebugEvents = map[string]scaledMeasure{"Time": {standard.Wall, 1000}, "Memory": {memory, 1}}
)

func (p *part) measureOf(event string) scaledMeasure {
	if known, is := oldXdebugEvents[event]; is && p.isXdebug() {
		return known
	}
	return cmp.Or(knownEvents[event], scaledMeasure{model.Measure{Name: event, Unit: model.Count}, 1})
}

func (p *part) record(b *model.Builder, number int, isOneOfSeveral bool) {
	entry := p.entry(b, number, isOneOfSeveral)
	var all []callgraph.Costs
	for i, event := range p.events {
		measure := p.measureOf(event)
		self, fits := p.column(p.own, i, measure.factor)
		calls, _ := p.column(p.spent, i, measure.factor)
		if !fits {
			b.Partialf("left out %s: %v", event, model.ErrOverflow)
			continue
		}
		if i < len(p.totals) && p.totals[i] != strconv.FormatInt(sum(self)/measure.factor, 10) {
			b.Partialf("the costs of %s do not add up to the file's total, %s", event, p.totals[i])
		}
		if measure.Measure != standard.Samples {
			entry.Describe(measure.Name, standard.Exact)
		}
		entry.Default = cmp.Or(entry.Default, measure.Name)
		all = append(all, callgraph.Costs{Measure: measure.Measure, Self: self, Calls: calls, Inclusive: measure.Measure != memory})
	}
	if len(p.calls) > 0 && entry.Default != standard.Samples.Name { // a sampler cannot count calls
		entry.Describe(standard.Calls.Name, standard.Exact)
		all = append(all, p.callCounts())
	}
	if !p.ended && (p.isValgrind() || p.isXdebug() && !strings.HasPrefix(p.creator, "xdebug 2")) {
		b.Partialf("the file is cut short: it lacks its last line")
	}
	callgraph.Graph{Frames: calltree.Frames(b, p.places()), Calls: p.calls}.Record(b, entry, all...)
}

func (p *part) entry(b *model.Builder, number int, isOneOfSeveral bool) *model.Draft {
	name := ""
	if isOneOfSeveral {
		name = strconv.Itoa(number)
	}
	entry := b.Entry(name)
	program, _, _ := strings.Cut(p.command, " ")
	thread.Describe(entry, thread.ID{Process: model.BaseName(program), PID: p.pid, TID: p.thread})
	entry.Label, entry.Kind = "", "cpu"
	entry.Set("cmd", model.TextValue(p.command))
	if isOneOfSeveral {
		entry.Run, entry.Sequence = name, int64(number)
		if p.thread != "" { // the threads of one dump have its number
			entry.Run = "part " + p.name
		}
	}
	return entry
}

// column returns one event's costs from a table of them all.
func (p *part) column(table []int64, event int, factor int64) (costs []int64, fits bool) {
	fits = true
	for at := event; at < len(table); at += len(p.events) {
		fits = fits && math.Abs(float64(table[at])*float64(factor)) < math.MaxInt64
		costs = append(costs, table[at]*factor)
	}
	return costs, fits
}

func sum(costs []int64) (total int64) {
	for _, cost := range costs {
		total += cost
	}
	return total
}

func (p *part) callCounts() callgraph.Costs {
	costs := callgraph.Costs{Measure: standard.Calls, Self: make([]int64, len(p.functions)), Calls: p.counts}
	for i, call := range p.calls {
		costs.Self[call.Callee] += p.counts[i]
	}
	return costs
}

// callContext matches the level of recursion, or the callers, that Valgrind puts after a name.
var callContext = lazy.Regexp(`([^<& ,(])'.*$`)

func (p *part) places() (places []calltree.Place) {
	known := func(name string) string { return strings.TrimPrefix(name, "???") }
	for _, f := range p.functions {
		place := calltree.Place{Name: cmp.Or(f.name, "unknown"), File: known(f.file), Module: known(f.object)}
		if p.isValgrind() {
			place.Name, _, _ = strings.Cut(callContext().ReplaceAllString(place.Name, "$1"), "@")
			place.Name = symbols.Name(place.Name)
		}
		if address, isAddress := symbols.ParseAddress(place.Name); isAddress {
			place.Name, place.Address = "", address
		}
		places = append(places, place)
	}
	return places
}
