package query

import (
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

const timelineBins = 400

// Timeline is the working set's activity over the whole length of the collection.
type Timeline struct {
	model.Activity
	// Shown is the part of each bin that the current row has while stepping, and else all of it.
	Shown []float64
	// From and Until are the edges of the time window, from 0 to 1.
	From, Until float64
	// Window words the time window, or is empty without one.
	Window string
}

// keptActivity outlasts a move of the time window, which makes new rows of the same entries.
type keptActivity struct {
	side    *side
	entries []*model.Entry
	memo[model.Lens, model.Activity]
}

func (k *keptActivity) of(a *Answer, rows *side) model.Activity {
	if rows != k.side {
		entries := grid.Entries(rows.rows)
		k.side, k.entries, k.known = rows, entries, k.known && slices.Equal(entries, k.entries)
	}
	lens := model.Lens{Collection: a.Lens.Collection, Measure: a.Lens.Measure}
	return k.get(lens, func() model.Activity { return lens.Activity(k.entries, timelineBins) })
}

func (a *Answer) timeline() *Timeline {
	if _, timed := a.Lens.Collection.Length(); !timed {
		return nil
	}
	t := &Timeline{Activity: a.engine.screen.activity.of(a, a.working)}
	if t.Shown = t.Bins; a.State.Stepping() {
		t.Shown = a.engine.screen.ownActivity.of(a, a.shown).Bins
	}
	if t.From, t.Until = t.Place(a.Lens.Window); a.Lens.Window != (model.Window{}) {
		t.Window = t.Describe(t.From, t.Until)
	}
	return t
}

// At words a moment, given from 0 to 1.
func (t *Timeline) At(place float64) string {
	return model.HumanFloat(float64(t.nanos(place)), model.Nanoseconds)
}

// Describe words a stretch.
func (t *Timeline) Describe(from, until float64) string { return t.At(from) + " to " + t.At(until) }

// nanos rounds to about a ten-thousandth of the length, which keeps saved views readable.
func (t *Timeline) nanos(place float64) int64 {
	step := math.Pow10(max(0, int(math.Log10(float64(t.Length)))-4))
	return int64(math.Round(place*float64(t.Length)/step) * step)
}

// Select returns the state with a stretch as its time window. An edge at either end stays open.
func (t *Timeline) Select(state view.State, from, until float64) view.State {
	state.From = model.Edge{Set: from > 0, Nanos: t.nanos(from)}.String()
	state.Until = model.Edge{Set: until < 1, Nanos: t.nanos(until)}.String()
	return state
}
