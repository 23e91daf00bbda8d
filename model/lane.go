package model

import (
	"cmp"
	"slices"
	"sort"
)

// A Lane is samples of one measure that follow each other in time. Most entries have one, and a
// trace has more where its spans overlap. Times are nanoseconds since the start of the entry's run.
type Lane struct {
	track  *track
	values *series
	// lengths has the time that each sample stands for, or is nil if the source does not say.
	lengths *series
	// interval is the least that a sample stands for.
	interval int64
	origin   int64
}

// longestTime keeps sums of a lane's times from overflowing. It is 36 years.
const longestTime = 1 << 60

// Lanes returns the lanes of each entry, whatever the lens's window. One without timestamps has
// none. Values are as they were recorded, also in an entry that Delta or PerSecond made.
func (l Lens) Lanes(entries []*Entry) [][]Lane {
	all, intervals := make([][]Lane, len(entries)), map[*Run]int64{}
	for i, e := range entries {
		run := l.Collection.RunOf(e)
		if !run.timed || !e.Has(l.Measure) {
			continue
		}
		if _, known := intervals[run]; !known {
			intervals[run] = l.samplingInterval(run)
		}
		if e.whole == nil {
			e = cmp.Or(e.recorded, e)
		}
		all[i] = l.lanesOf(e, run, intervals[run])
	}
	return all
}

func (l Lens) lanesOf(e *Entry, run *Run, interval int64) []Lane {
	var sampled, lanes []Lane
	for t, s := range e.seriesOf(l.Measure) {
		if t.times.Len() == 0 {
			continue
		}
		lane := Lane{track: t, values: s, origin: run.extent.from}
		switch t.timing {
		case lasting:
			lane.lengths = s
			lanes = append(lanes, lane)
		case dumps:
			lane.interval = max(1, run.length()/100) // wide enough to see
			lanes = append(lanes, lane)
		default:
			sampled = append(sampled, lane)
		}
	}
	per, _ := l.Per([]*Entry{e}) // checked when the entry was built
	var joined []Lane
	for len(sampled) > 0 {
		count := 1
		for count < len(sampled) && takeTurns(sampled[:count+1]) {
			count++
		}
		lane := interleaved(sampled[:count], per)
		lane.lengths, lane.interval = lane.track.durations(lane.values), interval
		if lane.lengths != nil && lane.lengths.constant > 0 && lane.lengths.isConstant() {
			lane.interval = 0 // the period is known, so no guess is needed
		}
		joined, sampled = append(joined, lane), sampled[count:]
	}
	return append(joined, lanes...)
}

// takeTurns is false of tracks whose samples stand for more time than there was, as those of
// two profilers on one thread do.
func takeTurns(lanes []Lane) bool {
	var claimed, last float64
	from, until := int64(longestTime), int64(0)
	for _, lane := range lanes {
		from, until = min(from, lane.Start(0)), max(until, lane.Start(lane.Len()-1))
		if lengths := lane.track.durations(lane.values); lengths != nil {
			claimed, last = claimed+lengths.size(), max(last, float64(lengths.at(lane.Len()-1)/lengths.per))
		}
	}
	return claimed <= 1.1*(float64(until-from)+last)
}

func (r *Run) length() int64 { return sinceOrigin(r.extent.until, r.extent.from) }

func sinceOrigin(time, origin int64) int64 {
	if time < origin {
		return 0
	}
	return int64(min(uint64(time-origin), longestTime))
}

// durations returns a series of the track that is in nanoseconds, the given one for choice, or nil.
func (t *track) durations(preferred *series) *series {
	if preferred.named.Unit == Nanoseconds {
		return preferred
	}
	for i := range t.series {
		if t.series[i].named.Unit == Nanoseconds {
			return &t.series[i]
		}
	}
	return nil
}

// interleaved makes one lane of several.
func interleaved(lanes []Lane, per int64) Lane {
	if len(lanes) == 1 {
		return lanes[0]
	}
	r := Recorder{columns: []recorded{{measure: lanes[0].values.named, factor: 1, per: per, balance: noBalance}}}
	next := make([]int, len(lanes))
	for {
		first := -1
		for i, lane := range lanes {
			if next[i] < lane.Len() && (first < 0 || lane.track.times.At(next[i]) < lanes[first].track.times.At(next[first])) {
				first = i
			}
		}
		if first < 0 {
			t := r.finish()
			return Lane{track: &t, values: &t.series[0], origin: lanes[0].origin}
		}
		lane, at := lanes[first], next[first]
		if stack, value := lane.Sample(at); value != 0 {
			r.addTimed(lane.track.times.At(at), stack, value*(per/lane.Per()))
		}
		next[first]++
	}
}

// samplingInterval guesses how often a run's threads were sampled. Pauses make gaps longer, so it
// takes the lower quartile of some thousand of them.
func (l Lens) samplingInterval(run *Run) int64 {
	const enough = 2000
	samples := 0
	for _, e := range run.Entries {
		for t := range e.seriesOf(l.Measure) {
			samples += t.times.Len()
		}
	}
	var gaps []int64
	for _, e := range run.Entries {
		for t := range e.seriesOf(l.Measure) {
			for i := 1; i < t.times.Len(); i += samples/enough + 1 {
				if gap := sinceOrigin(t.times.At(i), t.times.At(i-1)); gap > 0 {
					gaps = append(gaps, gap)
				}
			}
		}
	}
	if len(gaps) == 0 {
		return max(1, run.length()/1000)
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/4]
}

// Len counts the samples.
func (l *Lane) Len() int { return l.track.times.Len() }

// Per is the divisor of the lane's values.
func (l *Lane) Per() int64 { return l.values.per }

// Ordered is false for heap dumps, whose samples all have the time of their dump.
func (l *Lane) Ordered() bool { return l.track.timing != dumps }

// Lasting reports whether each value is a measured duration, as that of a span or a wait is.
func (l *Lane) Lasting() bool { return l.track.timing == lasting }

// Sample returns a sample's stack and value.
func (l *Lane) Sample(i int) (StackID, int64) { return l.track.stacks[i], l.values.at(i) }

// Start returns when a sample was taken.
func (l *Lane) Start(i int) int64 { return sinceOrigin(l.track.times.At(i), l.origin) }

// Span returns the stretch that a sample stands for, without its end. A span or a wait has its
// own length. A sample lasts until the next, unless that is two intervals away or more.
func (l *Lane) Span(i int) (from, until int64) {
	from, length := l.Start(i), l.interval
	if l.lengths != nil {
		own := l.lengths.at(i)
		if per := l.lengths.per; per != 1 {
			own = (own + per - 1) / per
		}
		length = min(max(length, own), longestTime)
	}
	if i+1 < l.Len() && l.Ordered() {
		if gap := l.Start(i+1) - from; gap < length || l.track.timing == instants && gap < 2*length {
			length = gap
		}
	}
	return from, from + length
}

// Between returns the half-open range of the samples whose spans may reach into a stretch.
func (l *Lane) Between(from, until int64) (first, end int) {
	if !l.Ordered() {
		from -= l.interval
	}
	first = sort.Search(l.Len(), func(i int) bool { return l.Start(i) >= from })
	end = sort.Search(l.Len(), func(i int) bool { return l.Start(i) >= until })
	return max(0, first-1), end
}

// Within returns the half-open range of the samples that a window selects.
func (l *Lane) Within(w Window) (first, end int) { return l.track.within(w.on(l.origin)) }

// ValueIn returns how much of a sample that a window selects counts in it.
func (l *Lane) ValueIn(i int, w Window) int64 {
	if l.track.timing != lasting {
		return l.values.at(i)
	}
	return l.track.cut(l.values, i, w.on(l.origin))
}

// Edges returns the lens's window as times since the start of an entry's run, which may be outside the run.
func (l Lens) Edges(e *Entry) (from, until int64) {
	in, origin := l.span(e), l.Collection.RunOf(e).extent.from
	return sinceOrigin(in.from, origin), sinceOrigin(in.until, origin)
}

// Covered returns the time from the first timestamp of an entry's run to its last, or to the run's end if that is known.
func (c *Collection) Covered(e *Entry) int64 { return c.RunOf(e).length() }
