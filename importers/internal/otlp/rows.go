package otlp

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

const (
	processAttribute = "process.executable.name"
	pidAttribute     = "process.pid"
	// secretAttributes begins those that are left out.
	secretAttributes = "process.environment_variable."
)

// places are the attributes that say where a process ran, with the columns that Flamebook knows them by.
// Processes that agree in all of them are one run.
var places = []struct{ attribute, column string }{
	{"service.name", "service"}, {"service.version", "version"}, {"k8s.namespace.name", "namespace"}, {"k8s.pod.name", "pod"},
	{"k8s.container.name", "container"}, {"host.name", "host"}, {"k8s.node.name", "node"}, {"service.instance.id", "instance"},
	{"container.id", ""},
}

var labelNames = map[string]string{"thread.name": model.ThreadColumn, "thread.id": model.TIDColumn}

// rows joins the profiles of each process across messages.
type rows struct {
	builder *model.Builder
	namer   *symbols.Namer
	byKey   map[rowKey]*row
	// packed and inflated count the bytes of messages that were packed one by one.
	packed, inflated int64
}

type rowKey struct {
	attributes, process, pid string
	// snapshot is the time of what must not be added across messages.
	snapshot   int64
	isSnapshot bool
}

type row struct {
	entry       *model.Draft
	tracks      map[trackKey]*model.Recorder
	from, until int64
}

type trackKey struct {
	measure, weight model.Measure
	timed           bool
}

func newRows(b *model.Builder, namer *symbols.Namer) *rows {
	return &rows{builder: b, namer: namer, byKey: map[rowKey]*row{}}
}

// add takes in one message.
func (r *rows) add(data []byte) error {
	d := newDictionary(r.builder, r.namer)
	resources := d.readMessage(data)
	if d.err != nil {
		return d.err
	}
	l, err := d.layoutOf(resources)
	if err != nil {
		return err
	}
	for _, from := range resources {
		from.attributes = slices.DeleteFunc(from.attributes, func(a model.Label) bool { return textOf(a) == "" || strings.HasPrefix(a.Key, secretAttributes) })
		slices.SortStableFunc(from.attributes, func(a, b model.Label) int { return cmp.Compare(a.Key, b.Key) })
		for _, p := range from.profiles {
			r.addProfile(d, l, from, p)
		}
	}
	return cmp.Or(d.err, r.builder.Err())
}

func (r *rows) addProfile(d *dictionary, l layout, from resource, p *profile) {
	whole := rowKey{attributes: fmt.Sprint(from.attributes), process: from.attribute(processAttribute), pid: from.attribute(pidAttribute)}
	if from.isSnapshot(p) {
		whole.snapshot, whole.isSnapshot = p.time, true
	}
	p.measure.Name = cmp.Or(p.measure.Name, standard.Samples.Name)
	weight := from.weightOf(p)
	var s sample
	for _, data := range p.samples {
		s.read(data, l)
		key, labels := whole, d.link(s.link)
		for _, at := range s.attributes {
			label := d.attribute(at)
			switch {
			case label.Key == processAttribute:
				key.process = label.Text
			case label.Key == pidAttribute:
				key.pid = textOf(label)
			case textOf(label) != "" && !strings.HasPrefix(label.Key, secretAttributes):
				label.Key = cmp.Or(labelNames[label.Key], label.Key)
				labels = append(labels, label)
			}
		}
		stack := d.stack(s.stack)
		if d.err != nil {
			return
		}
		// One value for several times is their sum, which no single time can have.
		if len(s.values) == 1 && len(s.times) > 1 {
			s.times = s.times[:0]
		}
		track := r.row(key, from, p).track(p, trackKey{p.measure, weight, len(s.times) > 0})
		track.Label(r.builder.Labels(labels...))
		d.err = s.record(track, stack, p.period, weight != model.Measure{})
	}
}

func (s *sample) record(track *model.Recorder, stack model.StackID, period int64, isWeighed bool) error {
	for i := range max(len(s.values), len(s.times)) {
		values := []int64{1}
		if len(s.values) > 0 {
			values[0] = int64(s.values[i])
		}
		if isWeighed {
			if high, low := bits.Mul64(uint64(max(values[0], -values[0])), uint64(period)); high != 0 || int64(low) < 0 {
				return model.ErrOverflow
			}
			values = append(values, values[0]*period)
		}
		if len(s.times) > 0 {
			track.AddAt(int64(s.times[i]), stack, values...)
		} else {
			track.Add(stack, values...)
		}
	}
	return nil
}

func (r resource) attribute(key string) string {
	if at := slices.IndexFunc(r.attributes, func(a model.Label) bool { return a.Key == key }); at >= 0 {
		return textOf(r.attributes[at])
	}
	return ""
}

// isSnapshot is true of a level, and of the running totals that come with a heap's levels.
func (r resource) isSnapshot(p *profile) bool {
	isInUse := func(other *profile) bool {
		return strings.HasPrefix(other.measure.Name, "inuse_") && other.time == p.time
	}
	if strings.HasPrefix(p.measure.Name, "alloc_") {
		return p.duration == 0 && slices.ContainsFunc(r.profiles, isInUse)
	}
	return standard.IsLevel(p.measure.Name)
}

// weightOf returns the measure that a count of samples times the period gives, unless a profile states that itself.
func (r resource) weightOf(p *profile) model.Measure {
	isStated := slices.ContainsFunc(r.profiles, func(other *profile) bool { return other.measure.Name == p.periodType.Name })
	if p.measure.Name != standard.Samples.Name || p.period <= 0 || p.periodType.Name == "" || isStated {
		return model.Measure{}
	}
	return p.periodType
}

func (r *rows) row(key rowKey, from resource, p *profile) *row {
	found := r.byKey[key]
	if found == nil {
		found = &row{entry: r.newEntry(key, from), tracks: map[trackKey]*model.Recorder{}, from: p.time, until: p.time}
		found.entry.Origin = model.Origin{PeriodType: p.periodType, Period: p.period}
		r.byKey[key] = found
	}
	if !key.isSnapshot && p.time != 0 {
		found.from, found.until = min(cmp.Or(found.from, p.time), p.time), max(found.until, p.time+p.duration)
	}
	return found
}

func (r *rows) newEntry(key rowKey, from resource) *model.Draft {
	var names []string
	for _, place := range places {
		if name := from.attribute(place.attribute); name != "" {
			names = append(names, name)
		}
	}
	target, id := strings.Join(names, "/"), thread.ID{Process: key.process, PID: key.pid}
	run := target
	where := joined(from.attribute("service.name"), cmp.Or(from.attribute("k8s.pod.name"), from.attribute("host.name")))
	moment := ""
	if key.isSnapshot {
		moment = time.Unix(0, key.snapshot).UTC().Format(time.RFC3339Nano)
		run = joined(run, moment)
	}
	entry := r.builder.Entry(joined(where, id.Part(), moment))
	thread.Describe(entry, id)
	entry.Label = strings.Join(slices.DeleteFunc([]string{where, entry.Label, moment}, isEmpty), " · ")
	entry.Run, entry.Target, entry.AskedDuration, entry.Bookkeeping = run, target, !key.isSnapshot, isRepeated
	for _, place := range places {
		if name := from.attribute(place.attribute); name != "" && place.column != "" {
			entry.SetLabel(place.column, model.TextValue(name))
		}
	}
	for _, a := range from.attributes {
		value := model.TextValue(a.Text)
		if a.Numeric {
			value = model.NumberValue(model.Whole(a.Number), "")
		}
		entry.SetLabel(a.Key, value)
	}
	return entry
}

func isEmpty(text string) bool { return text == "" }

func joined(parts ...string) string { return strings.Join(slices.DeleteFunc(parts, isEmpty), "/") }

// isRepeated is true of an attribute that also has a column under a shorter name.
func isRepeated(_ *model.Entry, column string) bool {
	for _, place := range places {
		if place.attribute == column {
			return place.column != ""
		}
	}
	return column == processAttribute || column == pidAttribute
}

func (r *row) track(p *profile, key trackKey) *model.Recorder {
	track := r.tracks[key]
	if track != nil {
		return track
	}
	measures := []model.Measure{key.measure}
	periodic := model.Traits{Sampling: model.Periodic, Period: float64(p.period)}
	switch {
	case key.weight != model.Measure{}:
		measures = append(measures, key.weight)
		r.entry.Describe(key.weight.Name, standard.EachRecord)
	case key.measure == p.periodType && p.period > 0 && key.measure.Unit == model.Nanoseconds:
		r.entry.Describe(key.measure.Name, periodic)
	case key.measure.Unit == model.Nanoseconds && key.timed:
		r.entry.Describe(key.measure.Name, standard.EachRecord)
	}
	track = r.entry.Track(measures...)
	r.tracks[key] = track
	return track
}

// finish says when each row began and how long it lasted, and what it opens on.
func (r *rows) finish() {
	for _, row := range r.byKey {
		if row.from != 0 {
			row.entry.Set(model.TimeColumn, model.TimeValue(time.Unix(0, row.from)))
		}
		standard.SetDuration(row.entry, row.until-row.from)
		for _, measure := range []model.Measure{standard.AllocSpace, standard.InUseSpace, standard.Samples, standard.Wall, standard.CPU} {
			if slices.Contains(row.entry.Measures(), measure) {
				row.entry.Default = measure.Name
			}
		}
	}
}
