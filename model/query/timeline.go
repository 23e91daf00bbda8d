package query

import (
	"math"

	"flamebook/model"
	"flamebook/model/view"
)

const timelineBins = 400

// Timeline is the working set's total over the whole length of the collection, before frame filters.
// Tracks has each row's work, at any zoom.
type Timeline struct {
	model.Activity
	// Shown is the part of each bin that the current row has while stepping, and else all of it.
	Shown []float64
	// From and Until are the edges of the time window, from 0 to 1.
	From, Until float64
	// Window words the time window, or is empty without one.
	Window string
}

// activityInput has no time window and no rows, so that its result outlasts a move of the window.
type activityInput struct {
	collection *model.Collection
	measure    model.MeasureID
	entries    []*model.Entry
}

func (in activityInput) compute() model.Activity {
	return model.Lens{Collection: in.collection, Measure: in.measure}.Activity(in.entries, timelineBins)
}

func (st *screenStages) timeline(a *Answer) *Timeline {
	c, measure := a.Lens.Collection, a.Lens.Measure
	if _, timed := c.Length(); !timed {
		return nil
	}
	t := &Timeline{Activity: st.activity.get(activityInput{c, measure, a.working.entries})}
	t.Shown = t.Bins
	if a.State.Stepping() {
		t.Shown = st.currentActivity.get(activityInput{c, measure, a.shown.entries}).Bins
	}
	t.From, t.Until = t.Place(a.Lens.Window)
	if a.Lens.Window != (model.Window{}) {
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
