package model

import (
	"cmp"
	"slices"

	"flamebook/model/heap"
)

// Entry is one row of the grid: a profile, a thread, a process or a snapshot.
// It never changes once it is in a collection.
type Entry struct {
	Key     string
	Label   string
	Partial bool
	// Default is the measure that the source opens on, or NoMeasure if it has none.
	Default MeasureID
	// Identity is the same for copies of one entry, and empty for most. It is the report's
	// uid, then "#" and the part if there is one.
	Identity string
	Origin   Origin
	// Heap leads to the objects of a heap snapshot, and is nil for any other entry.
	Heap *heap.Handle

	source      SourceID
	cells       cells
	tracks      []track
	marks       []Mark
	kind        string
	run         *runPlace
	bookkeeping func(*Entry, string) bool
	findSource  func(string) (SourceFile, bool)
	whole       *Entry // of a part that Split made
	recorded    *Entry // of what Delta or PerSecond made
}

// otherKind is that of an entry whose importer named none.
const otherKind = "other"

// Kind says what sort of profile the entry is: cpu, heap, goroutine, contention and so on.
func (e *Entry) Kind() string { return e.kind }

// IsBookkeeping reports whether the entry's cell in a column only records how the entry is
// kept, as an id does. Such a column is not shown unless the user asks for it.
func (e *Entry) IsBookkeeping(column string) bool {
	return e.bookkeeping != nil && e.bookkeeping(e, column)
}

// Value returns the entry's cell in a column of facts.
func (e *Entry) Value(column string) Value { return e.cells.get(column) }

// Whole returns the entry that this one was split from, or itself.
func (e *Entry) Whole() *Entry { return cmp.Or(e.whole, e) }

// Timed reports whether a time window applies to the entry.
func (e *Entry) Timed() bool {
	return !slices.ContainsFunc(cmp.Or(e.recorded, e).tracks, func(t track) bool { return t.times == nil && len(t.stacks) > 0 })
}

// Cells lists the entry's facts. The caller must not change them.
func (e *Entry) Cells() []Cell { return e.cells }

// Measures lists the entry's measures in its source's order.
func (e *Entry) Measures() []MeasureID {
	var ids []MeasureID
	for i := range e.tracks {
		for j := range e.tracks[i].series {
			if id := e.tracks[i].series[j].measure; id != removedMeasure && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Has reports whether the entry has a measure, be its total 0 or not.
func (e *Entry) Has(measure MeasureID) bool {
	for range e.seriesOf(measure) {
		return true
	}
	return false
}

func (e *Entry) seriesOf(measure MeasureID) func(yield func(*track, *series) bool) {
	return func(yield func(*track, *series) bool) {
		for i := range e.tracks {
			t := &e.tracks[i]
			for j := range t.series {
				if s := &t.series[j]; s.measure == measure && !yield(t, s) {
					return
				}
			}
		}
	}
}
