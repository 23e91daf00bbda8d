package gecko

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"flamebook/importers/internal/shared/linked"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/namesakes"
	"flamebook/importers/internal/shared/sourcemaps"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

const millisecond = 1e6

// cpuUnits gives the measure of threadCPUDelta, and the factor to its base unit.
var cpuUnits = map[string]struct {
	measure model.Measure
	factor  float64
}{
	"ns": {standard.CPU, 1}, "µs": {standard.CPU, 1e3}, "μs": {standard.CPU, 1e3}, "us": {standard.CPU, 1e3},
	"variable CPU cycles": {standard.Cycles, 1},
}

// recording is what the threads of one file share while they become entries.
type recording struct {
	builder      *model.Builder
	namer        *symbols.Namer
	maps         *sourcemaps.Resolver
	inlined      map[model.FrameID][]model.FrameID
	root         meta
	paths        map[string]string // by build id, since a sandboxed process does not know its own
	lost         model.SymbolID
	unsymbolized bool
	busy         string // the measure of CPU use, if any thread had some
	outOfRange   bool
	// eventPeriod, if not 0, is the milliseconds of CPU time that each sample stands for.
	eventPeriod float64
	namesakes   namesakes.Index
}

func (f *file) record(m *member.Member, b *model.Builder, root *process) {
	rec := &recording{
		builder: b, root: root.meta, paths: map[string]string{},
		namer: m.Namer(b), maps: m.SourceMaps(b), inlined: map[model.FrameID][]model.FrameID{},
	}
	rec.maps.ColumnsVary = true
	for _, l := range root.libs {
		if l.buildID != "" {
			rec.paths[l.buildID] = cmp.Or(l.path, l.name)
		}
	}
	root.dropPerCPU(b)
	rec.eventPeriod = root.eventPeriod()
	if rec.eventPeriod > 0 {
		b.Warnf("the CPU use is more than the time that passed, as when samply imports cycles, so cpu is estimated as %.3g ms for each sample", rec.eventPeriod)
	}
	for _, p := range f.processes {
		for _, t := range p.threads {
			if t.functions.columns != nil {
				t.or(&p.shared).addFunctionsTo(&rec.namesakes)
			}
		}
		p.shared.addFunctionsTo(&rec.namesakes)
	}
	var entries []*model.Draft
	for _, p := range f.processes {
		shared := rec.stacksOf(&p.shared, p.libs)
		for i, t := range p.threads {
			if t.hasSamples() && b.Err() == nil {
				entries = append(entries, rec.recordThread(p, t, shared))
			}
			p.threads[i] = nil // its tables can go
		}
	}
	for _, entry := range entries {
		entry.Default = cmp.Or(rec.busy, entry.Default)
	}
	if rec.unsymbolized {
		b.Warnf("some native frames have no symbols; give --symbols the binaries that ran or a folder that holds them, or save the profile again from the Firefox Profiler")
	}
	if rec.outOfRange {
		b.Partialf("some times or values are too large to be real, and count as 0")
	}
}

func (rec *recording) recordThread(p *process, t *profiledThread, stacks *linked.Stacks) *model.Draft {
	if t.stacks.columns != nil {
		libs := p.libs
		if t.libs != nil {
			libs = t.libs
		}
		stacks = rec.stacksOf(t.or(&p.shared), libs)
	}
	t.id.Process = cmp.Or(t.id.Process, t.processType, rec.root.product)
	entry := thread.Entry(rec.builder, t.id)
	entry.Set("site", model.TextValue(t.site))
	if rec.root.startTime > 0 && rec.root.startTime*millisecond < math.MaxInt64 {
		entry.Set(model.TimeColumn, model.TimeValue(time.UnixMicro(int64(rec.root.startTime*1000))))
	}
	w := threadWriter{recording: rec, entry: entry, stacks: stacks, meta: p.meta}
	if p.meta.startTime != 0 && rec.root.startTime != 0 {
		w.offset = p.meta.startTime - rec.root.startTime
	}
	w.recordSamples(t.samples, t.registered)
	w.recordAllocations(t)
	return entry
}

// whole rounds to the base unit. Null is 0.
func (rec *recording) whole(value float64) int64 {
	if math.Abs(value) < math.MaxInt64 {
		return int64(math.Round(value))
	}
	rec.outOfRange = rec.outOfRange || !math.IsNaN(value)
	return 0
}

type threadWriter struct {
	*recording
	entry  *model.Draft
	stacks *linked.Stacks
	meta   meta    // of the thread's process
	offset float64 // from that process's clock to the root's
}

// times returns when each row was taken, or nil unless all have a time.
func (w threadWriter) times(t table) column {
	times := t.columns["time"]
	if deltas := t.columns["timeDeltas"]; times == nil && deltas != nil {
		var nanos int64 // so that rounding does not build up
		for i, delta := range deltas {
			nanos += w.whole(delta * millisecond)
			deltas[i] = float64(nanos) / millisecond
		}
		times = deltas
	}
	if w.root.timeUnit == "bytes" || times == nil {
		return nil
	}
	if len(times) < t.rows || slices.ContainsFunc(times, math.IsNaN) {
		w.builder.Warnf("some samples have no time, so their thread counts in full in every time window")
		return nil
	}
	return times
}

func (w threadWriter) add(track *model.Recorder, times column, row int, stack model.StackID, values ...int64) {
	if times == nil {
		track.Add(stack, values...)
	} else {
		track.AddAt(w.whole((times[row]+w.offset)*millisecond), stack, values...)
	}
}

// weighing returns the measure that a sample's weight gives beside the count, and the
// factor to its base unit, which is 0 if there is none.
func (w threadWriter) weighing(weightType string) (measure model.Measure, factor float64, counts bool) {
	switch weightType {
	case "", "samples":
		return standard.Wall, max(0, cmp.Or(w.meta.interval, w.root.interval)) * millisecond, true
	case "tracing-ms":
		return standard.Wall, millisecond, false
	case "bytes":
		return standard.Bytes, 1, false
	}
	return model.Measure{Name: weightType}, 1, false
}

// weightTraits describes a weight that is no count of samples.
func weightTraits(weightType string) model.Traits {
	if weightType == "tracing-ms" {
		return standard.Exact
	}
	return standard.EachRecord
}

func (w threadWriter) recordSamples(t table, registered float64) {
	if t.rows == 0 {
		return
	}
	stacks, times, cpu := t.columns["stack"], w.times(t), t.columns["threadCPUDelta"]
	weights := t.columns["weight"]
	if weights == nil {
		weights = t.columns["duration"] // its name before version 29
	}
	weighed, factor, counts := w.weighing(t.weightType)
	measures := []model.Measure{standard.Samples}
	w.entry.Default = standard.Samples.Name
	if !counts {
		w.entry.Default = weighed.Name
		w.entry.Describe(weighed.Name, weightTraits(t.weightType))
	}
	if factor > 0 {
		measures = append(measures, weighed)
	}
	unit, hasCPU := cpuUnits[cmp.Or(w.meta.cpuUnit, w.root.cpuUnit)]
	hasCPU = hasCPU && cpu != nil
	if hasCPU {
		measures = append(measures, unit.measure)
		w.entry.Describe(unit.measure.Name, standard.EachRecord)
	} else if slices.ContainsFunc(cpu, func(delta float64) bool { return delta > 0 }) {
		w.builder.Warnf("CPU use is left out, because its unit is missing or unknown")
	}
	track := w.entry.Track(measures...)
	track.Reserve(t.rows)
	values := make([]int64, 0, len(measures))
	for row := range t.rows {
		weight, count := weights.at(row), model.Whole(1)
		if math.IsNaN(weight) {
			weight = 1
		} else if counts {
			count = w.amount(weight)
		}
		values = append(values[:0], track.Units(0, count))
		if factor > 0 {
			values = append(values, w.whole(weight*factor))
		}
		if hasCPU {
			used := w.whole(cpu.at(row) * unit.factor)
			switch {
			case w.eventPeriod > 0:
				used = w.whole(weight * w.eventPeriod * millisecond)
			case row == 0 && !w.meta.countsFirstDelta(float64(used)/millisecond, times.at(0)-registered):
				used = 0
			}
			values = append(values, used)
			if used != 0 {
				w.busy = unit.measure.Name
			}
		}
		w.add(track, times, row, w.stacks.At(stacks.index(row)), values...)
	}
}

func (rec *recording) amount(value float64) model.Amount {
	if value == math.Trunc(value) {
		return model.Whole(rec.whole(value))
	}
	amount, rounded, err := model.ParseAmount(strconv.FormatFloat(value, 'g', -1, 64))
	rec.outOfRange = rec.outOfRange || err != nil
	if rounded {
		rec.builder.Warnf("weights were rounded to %d decimal places", model.MaxDecimals)
	}
	return amount
}
