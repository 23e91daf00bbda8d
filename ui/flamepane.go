package ui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// flamePane is the lower part of the window: the flamegraph and all around it.
type flamePane struct {
	w                      *window
	content, toolbar, left *fyne.Container

	merge, step, compare  *widgets.Button
	mean, scale, shares   *widgets.Button
	baseline, measure, as *widgets.Button
	place, matches        *widgets.Label
	find                  *widgets.Field

	chips    *chips
	strip    *widgets.Strip
	timeline *widgets.Timeline
	graph    *widgets.Flamegraph
	panel    *panel
	split    *container.Split
}

func newFlamePane(w *window) *flamePane {
	p := &flamePane{
		w: w, chips: newChips(w), panel: newPanel(w),
		strip: widgets.NewStrip(w.tip), timeline: widgets.NewTimeline(w.tip), graph: widgets.NewFlamegraph(w.tip),
	}
	p.strip.OnStep = func(position int) { w.step(w.screen.JumpTo(w.state, position)) }
	p.timeline.OnSelect = func(from, until float64) { w.change(w.screen.Timeline.Select(w.state, from, until), "time") }
	p.graph.OnSelect = func(path view.Path) {
		w.Canvas().Unfocus()
		w.change(w.state.Select(path), "select")
	}
	p.graph.OnZoom = func(path view.Path) { w.act(w.state.ZoomTo(path)) }
	p.graph.OnMenu = func(at fyne.Position) { widgets.PopUp(w.Canvas(), at, w.frameItems()) }
	p.graph.OnScroll = func(scroll int) {
		state := w.state
		state.Scroll = scroll
		w.adjust(state)
	}
	p.graph.OnResized = w.askAgain

	p.makeToolbar()
	p.left = stack([]fyne.CanvasObject{p.strip, p.timeline, p.chips.content}, p.graph)
	p.split = container.NewHSplit(p.left, p.panel.content)
	p.split.Offset = 0.7
	p.content = stack([]fyne.CanvasObject{container.NewPadded(p.toolbar), widget.NewSeparator()}, p.split)
	return p
}

func (p *flamePane) makeToolbar() {
	w := p.w
	mode := func(title string, mode view.Mode) *widgets.Button {
		return widgets.NewButton(w, title, nil, w.edit(func(s *view.State) { s.Mode = mode }))
	}
	option := func(field func(*view.State) *bool) *widgets.Button {
		return widgets.NewButton(w, "", nil, w.toggle("", "", field).do)
	}
	p.merge, p.step = mode("Merge", view.Merge), mode("Step", view.Step)
	p.compare = widgets.NewButton(w, "Compare", nil, func() { w.act(w.screen.Compare(w.state)) })
	p.mean = option(func(s *view.State) *bool { return &s.Mean })
	p.scale = option(func(s *view.State) *bool { return &s.SameScale })
	p.shares = option(func(s *view.State) *bool { return &s.Shares })
	p.baseline, p.measure = widgets.NewDropdown(w, "", w.baselineItems), widgets.NewDropdown(w, "", w.measureItems)
	p.as = widgets.NewDropdown(w, "", func() []*fyne.MenuItem {
		return append(w.menuItems(w.shapeActions()), fyne.NewMenuItemSeparator(), w.item("Add Frame Filters…", w.promptFrameFilter))
	})
	p.place, p.matches = widgets.NewLabel(64), widgets.NewLabel(76)
	p.place.Centred, p.matches.Centred = true, true

	p.find = widgets.NewField("Find frames: text or /regex/")
	p.find.OnChanged = func(text string) {
		state := w.state
		state.Find = text
		w.change(state, "find")
	}
	p.find.OnKey = p.findKey
	p.toolbar = container.NewHBox(
		p.merge, p.step, p.compare,
		widgets.NewButton(w, "", theme.NavigateBackIcon(), func() { w.stepBy(-1) }), p.place,
		widgets.NewButton(w, "", theme.NavigateNextIcon(), func() { w.stepBy(1) }),
		p.mean, p.scale, p.baseline, p.shares, layout.NewSpacer(), p.measure, p.as, wide(200, p.find), p.matches)
}

func (p *flamePane) findKey(key fyne.KeyName) {
	switch w := p.w; {
	case key == fyne.KeyEscape:
		w.Canvas().Unfocus()
	case key == fyne.KeyUp:
		w.seek(query.PreviousMatch)
	case key == fyne.KeyReturn && view.BeginsFilter(p.find.Text):
		text := p.find.Text
		w.state.Find = ""
		if err := w.typeFrameFilters(text); err != nil {
			w.state.Find = text
			w.status.say(widgets.Sentence(err.Error()), query.More)
		}
	default:
		w.seek(query.NextMatch)
	}
}

func (p *flamePane) render(screen *query.Screen) {
	state := screen.State
	p.merge.Set("Merge", state.Mode == view.Merge)
	p.step.Set("Step", state.Mode == view.Step)
	p.compare.Set("Compare", state.Mode == view.Compare)
	p.mean.SetTicked("Mean", state.Mean)
	p.scale.SetTicked("Same scale", state.SameScale)
	p.shares.SetTicked("Shares", state.Shares)
	p.baseline.Set("against "+clipped(cmp.Or(state.Baseline.Where, state.Baseline.Row, "the rest"), 26), false)
	p.measure.Set(clipped(state.Measure, 24), false)
	p.as.Set(viewTitles[state.View], false)
	p.find.Reflect(p.w.state.Find)
	p.matches.Set(screen.Matches, query.Plain)
	if p.place.Set(screen.Place, query.Plain) {
		p.toolbar.Refresh()
	}
	showIf(p.toolbar, map[fyne.CanvasObject]bool{
		p.mean: state.Mode == view.Merge, p.scale: state.Mode == view.Step, p.matches: screen.Matches != "",
		p.baseline: state.Mode == view.Compare, p.shares: state.Mode == view.Compare,
	})

	position, working := screen.Grid.Position(state.Current)
	if !working || !state.Stepping() {
		position = -1
	}
	p.strip.Set(screen.Strip, position)
	p.timeline.Set(screen.Timeline)
	p.graph.Set(screen)
	p.panel.render(screen)
	showIf(p.left, map[fyne.CanvasObject]bool{
		p.chips.content: p.chips.render(screen), p.strip: screen.Grid.All > 1, p.timeline: screen.Timeline != nil,
	})
	showIf(p.content, map[fyne.CanvasObject]bool{p.panel.content: state.Panel != view.NoPanel})
}

func (p *flamePane) clear() {
	p.strip.Set(nil, -1)
	p.timeline.Set(nil)
	p.graph.Set(&query.Screen{})
	p.panel.render(&query.Screen{})
}
