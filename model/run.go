package model

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// A Run is one recording or one snapshot. Its entries are its threads or processes: they add
// up, share a clock, and are one observation together.
type Run struct {
	// Key is that of its one entry, or of the member that it is in.
	Key, Label string
	Entries    []*Entry
	// Target, Sequence and AskedDuration are as its importer gave them in the Draft.
	Target        string
	Sequence      int64
	AskedDuration bool
	// Time is when it began, or zero if that is unknown.
	Time time.Time

	duration int64 // the longest that an entry states
	timed    bool
	extent   span
}

// runPlace is what the entries that a member puts in one run have in common.
type runPlace struct {
	id                 int
	key, label, target string
	clock              string // with its folder, or empty
	sequence           int64
	askedDuration      bool
}

// runIndex is built when it is first needed, so that a snapshot stays cheap.
type runIndex struct {
	once    sync.Once
	places  int
	runs    []*Run
	byPlace []*Run
	// longest is the greatest length of any run that has timestamps.
	longest    int64
	firstTimed *Run
}

// Runs returns the collection's runs in order of arrival. The caller must not change them.
func (c *Collection) Runs() []*Run { return c.indexedRuns().runs }

// RunOf returns the run that an entry is part of. The entry may be derived from one of the collection's.
func (c *Collection) RunOf(e *Entry) *Run { return c.indexedRuns().byPlace[e.run.id] }

func (c *Collection) indexedRuns() *runIndex {
	if c.runs == nil {
		return &runIndex{}
	}
	c.runs.once.Do(func() { c.runs.build(c.Entries) })
	return c.runs
}

func (index *runIndex) build(entries []*Entry) {
	index.byPlace = make([]*Run, index.places)
	onClock := map[string][]*Run{}
	for _, e := range entries {
		place := e.run
		if index.byPlace[place.id] == nil {
			run := &Run{Key: place.key, Label: place.label, Target: place.target, Sequence: place.sequence, AskedDuration: place.askedDuration}
			index.byPlace[place.id] = run
			index.runs = append(index.runs, run)
			if place.clock != "" {
				onClock[place.clock] = append(onClock[place.clock], run)
			}
		}
		index.byPlace[place.id].add(e)
	}
	for _, clock := range slices.Sorted(maps.Keys(onClock)) {
		index.joinOverlapping(onClock[clock])
	}
	index.runs = slices.DeleteFunc(index.runs, func(r *Run) bool { return r.Entries == nil })
	for _, run := range index.runs {
		if len(run.Entries) == 1 {
			run.Key, run.Label = run.Entries[0].Key, run.Entries[0].Label
		}
		if run.timed {
			run.extendToItsEnd()
			index.firstTimed = cmp.Or(index.firstTimed, run)
			index.longest = max(index.longest, run.extent.until-run.extent.from)
		}
	}
}

func (r *Run) add(e *Entry) {
	r.Entries = append(r.Entries, e)
	if began := e.Value(TimeColumn); began.kind == Time && (r.Time.IsZero() || began.Time().Before(r.Time)) {
		r.Time = began.Time()
	}
	if duration := e.Value(DurationColumn); duration.Unit() == Nanoseconds {
		r.duration = max(r.duration, int64(duration.amount.Float()))
	}
	for i := range e.tracks {
		if e.tracks[i].times.Len() == 0 {
			continue
		}
		covered := e.tracks[i].extent()
		if r.timed {
			covered = span{min(covered.from, r.extent.from), max(covered.until, r.extent.until)}
		}
		r.timed, r.extent = true, covered
	}
}

// extendToItsEnd takes in the silence after the last sample, which is all that a hang leaves.
// That is known only if the samples have Unix times, as the run's beginning does.
func (r *Run) extendToItsEnd() {
	began := r.Time.UnixNano()
	if end, fits := add(began, r.duration); fits && !r.Time.IsZero() && began <= r.extent.until {
		r.extent.until = max(r.extent.until, end)
	}
}

// joinOverlapping makes one run of the files that one process wrote at the same time. A later
// process that got the same id does not overlap, and stays apart.
func (index *runIndex) joinOverlapping(runs []*Run) {
	runs = slices.DeleteFunc(runs, func(r *Run) bool { return !r.timed })
	slices.SortFunc(runs, func(a, b *Run) int {
		return cmp.Or(cmp.Compare(a.extent.from, b.extent.from), CompareNatural(a.Key, b.Key))
	})
	var open *Run
	for _, run := range runs {
		if open == nil || run.extent.from > open.extent.until {
			open = run
			continue
		}
		for _, e := range run.Entries {
			open.add(e)
			index.byPlace[e.run.id] = open
		}
		run.Entries = nil
	}
}

// placeInRun returns where a draft goes. Places holds those of the same member so far.
func (c *Collector) placeInRun(member Member, draft *Draft, places map[string]*runPlace) *runPlace {
	if place := places[draft.Run]; place != nil {
		return place
	}
	place := &runPlace{
		id: c.runPlaces, key: member.Key, label: member.Path,
		target: draft.Target, sequence: draft.Sequence, askedDuration: draft.AskedDuration,
	}
	if name := validText(draft.Run); name != "" {
		place.key, place.label = place.key+"#"+name, place.label+" · "+name
	}
	if draft.Clock != "" {
		place.clock = c.folderOf(member) + "\x00" + draft.Clock
	}
	c.runPlaces++
	places[draft.Run] = place
	return place
}

// folderOf is the same for a file whether it was opened by itself or with its folder.
func (c *Collector) folderOf(member Member) string {
	source := c.growing.Sources[member.Source]
	location := filepath.ToSlash(cmp.Or(source.Location, source.Name))
	if path.Base(location) == member.Path {
		return path.Dir(location)
	}
	return path.Dir(path.Join(location, member.Path))
}

// Duration returns the nanoseconds that an entry's run lasted within the lens's window, or 0 if that is unknown.
func (l Lens) Duration(e *Entry) int64 {
	run := l.Collection.RunOf(e)
	if !run.timed {
		return run.duration
	}
	whole := max(run.duration, run.extent.until-run.extent.from)
	if l.Window == (Window{}) || !e.Timed() {
		return whole
	}
	in := l.span(e)
	from, until := max(in.from, run.extent.from), min(in.until, run.extent.from+whole)
	if until < from {
		return 0
	}
	return until - from
}
