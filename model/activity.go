package model

import (
	"cmp"
	"math"
	"slices"
)

// Activity is how some entries' values spread over time, counted from the first
// timestamp of each one's run.
type Activity struct {
	Length int64     // in nanoseconds; 0 if no entry has timestamps
	Bins   []float64 // the absolute total in each of equal stretches
	Dumps  []int64
	start  int64 // the first timed run's first timestamp
}

// Length returns the longest time that any run covers, and whether any has timestamps.
func (c *Collection) Length() (nanos int64, timed bool) {
	index := c.indexedRuns()
	return index.longest, index.firstTimed != nil
}

// Activity spreads the entries over the whole length of the collection, whatever the lens's window.
func (l Lens) Activity(entries []*Entry, bins int) Activity {
	length, timed := l.Collection.Length()
	if !timed {
		return Activity{}
	}
	a := Activity{Length: max(length, 1), Bins: make([]float64, bins), start: l.Collection.runs.firstTimed.extent.from}
	for _, e := range entries {
		e = cmp.Or(e.recorded, e) // a derived entry has no timestamps of its own
		start := l.Collection.RunOf(e).extent.from
		for t, s := range e.seriesOf(l.Measure) {
			a.add(t, s, start)
		}
		for _, time := range e.dumpTimes(allTime) {
			a.Dumps = append(a.Dumps, time-start)
		}
	}
	slices.Sort(a.Dumps)
	a.Dumps = slices.Compact(a.Dumps)
	return a
}

func (a *Activity) add(t *track, s *series, start int64) {
	if t.times.Len() == 0 {
		return
	}
	// Bins are disjoint, so nothing may extend to the next dump or wait for a release.
	spread, values := *t, *s
	values.balance = noBalance
	if t.timing == dumps {
		spread.timing = instants
	}
	width := float64(a.Length) / float64(len(a.Bins))
	for bin := range a.Bins {
		in := span{start + int64(float64(bin)*width), start + int64(float64(bin+1)*width)}
		if bin == len(a.Bins)-1 {
			in.until = start + a.Length
		} else if spread.timing == instants {
			in.until--
		}
		a.Bins[bin] += math.Abs(float64(spread.total(&values, in)) / float64(s.per))
	}
}

// Place returns where a window lies in the activity, as fractions of its length.
func (a Activity) Place(w Window) (from, until float64) {
	in := w.on(a.start)
	place := func(time int64) float64 {
		return min(1, max(0, (float64(time)-float64(a.start))/float64(a.Length)))
	}
	return place(in.from), place(in.until)
}

// Dumps counts an entry's heap dumps in the window, and says whether it reports by dumps at all.
func (l Lens) Dumps(e *Entry) (count int, has bool) {
	e = cmp.Or(e.recorded, e)
	has = slices.ContainsFunc(e.tracks, func(t track) bool { return t.timing == dumps })
	return len(e.dumpTimes(l.span(e))), has
}

func (e *Entry) dumpTimes(in span) []int64 {
	var times []int64
	for i := range e.tracks {
		if t := &e.tracks[i]; t.timing == dumps && t.times != nil {
			first, end := t.within(in)
			times = append(times, slices.Compact(t.times.Slice(first, end))...)
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}
