package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/google/pprof/profile"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// viewer does what the window does, without one.
type viewer struct {
	*query.Screen
	engine  query.Engine
	painter paint.Painter
}

var viewport = paint.Viewport{Width: 1600, Height: 600}

func newViewer(c *model.Collection) *viewer {
	v := &viewer{Screen: &query.Screen{Collection: c}}
	v.painter.Reset(int(viewport.Width), int(viewport.Height), 1)
	v.show(view.State{})
	return v
}

// show works out the whole screen: grid, strip, laid-out flamegraph and functions.
func (v *viewer) show(state view.State) {
	v.Screen = must(v.engine.Show(context.Background(), query.Request{Collection: v.Collection, State: state, Viewport: viewport}))
}

func (v *viewer) step(int) {
	v.show(v.Step(v.State, 1))
	v.painter.Draw(&v.painter.Surface, v.Scene, paint.Light)
}

// filter leaves out another host each time, so that nearly all is merged anew.
func (v *viewer) filter(round int) {
	state := v.State
	state.Where = fmt.Sprintf("dir2!=host-%02d", round%50)
	v.show(state)
}

// fromMerge times a change of the plain merge, which is shown again before each round.
func (v *viewer) fromMerge(change func(view.State) view.State) float64 {
	plain := view.State{Measure: v.State.Measure}
	return medians(21, func(int) { v.show(plain) }, func(int) { v.show(change(plain)) })[1]
}

func profileMerge(archive string) float64 {
	var profiles []*profile.Profile
	for _, member := range kit.Members(fatal{}, archive) {
		profiles = append(profiles, must(profile.ParseData(member.Data)))
	}
	return median(3, func(int) { must(profile.Merge(profiles)) })
}

func (b *bench) queries() {
	merge := profileMerge(b.fleet(1000))
	b.row("`profile.Merge` of 1,000 profiles, already parsed", duration(merge), "", true)
	var c *model.Collection
	opening := median(3, func(int) { c = load.Paths(fatal{}, b.fleet(1000)) })

	v := newViewer(c)
	redraw := func(change string, seconds, wanted float64) {
		b.faster(change+" among 1,000 profiles, against `profile.Merge`", seconds, merge, wanted)
	}
	redraw("a new row filter", median(101, v.filter), 100)
	redraw("a painted step", median(1000, newViewer(c).step), 300)
	malloc := view.Function{Name: "runtime.mallocgc"}
	redraw("turning bottom up", v.fromMerge(func(s view.State) view.State { return s.SetView(view.BottomUp) }), 30)
	redraw("a pivot", v.fromMerge(func(s view.State) view.State { return s.PivotOn(model.ExactPattern(malloc.Name)) }), 30)
	redraw("a regex frame filter", v.fromMerge(func(s view.State) view.State { return s.TypeFilters(`HF: /^runtime\.|ssa.*Value/`) }), 30)
	v.show(query.Choose(view.State{}, malloc))
	clicked := v.State.Selected
	redraw("selecting a frame", v.fromMerge(func(s view.State) view.State { return s.Select(clicked) }), 100)

	ask := func(state view.State) *query.Answer { return load.Ask(fatal{}, c, state) }
	outliers := median(5, func(int) { must(ask(view.State{}).Outliers()) })
	diff := median(5, func(int) { must(ask(view.State{}.CompareWith(view.Baseline{Where: "dir1=v1"})).Diff()) })
	b.within("outliers among 1,000 profiles, against opening them", duration(outliers), outliers/opening, 1)
	b.within("a diff of two versions in 1,000 profiles, against opening them", duration(diff), diff/opening, 1)

	b.growth("10,000 steps", c, 10_000, (*viewer).step)
	b.growth("1,000 filters", c, 1000, (*viewer).filter)

	steps := medians(2000, newViewer(load.Paths(fatal{}, b.fleet(100))).step, newViewer(load.Paths(fatal{}, b.fleet(10_000))).step)
	b.within("a step among 10,000 profiles, against among 100", duration(steps[1]), steps[1]/steps[0], 1.5)
}

// growth compares the live heap after the first round with the largest that it is later.
func (b *bench) growth(work string, c *model.Collection, rounds int, round func(*viewer, int)) {
	const checkpoints = 20
	v := newViewer(c)
	round(v, 0)
	before, largest := liveHeap(), 0.0
	for i := 1; i <= rounds; i++ {
		round(v, i)
		if i%(rounds/checkpoints) == 0 {
			largest = max(largest, liveHeap())
		}
	}
	runtime.KeepAlive(v)
	percent := 100 * (largest/before - 1)
	b.row("growth of the live heap over "+work, fmt.Sprintf("%.0f %% of %s", percent, size(before)), "under 10 %", percent < 10)
}
