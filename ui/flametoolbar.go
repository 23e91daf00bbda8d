package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// flameToolbar has the mode, its options, the measure, the view and the search.
type flameToolbar struct {
	link
	content, modes *fyne.Container
	chips          *chips

	merge, step, compare     *widgets.Button
	mean, latest             *widgets.Button
	sameScale, shares        *widgets.Button
	baseline, measure, shape *widgets.Button
	place, matches           *widgets.Label
	find                     *widgets.Field
}

func newFlameToolbar(l link) *flameToolbar {
	shapes := append(shapeActions(), separator, action{title: "Add Frame Filters…", do: promptFrameFilter})
	t := &flameToolbar{
		link:      l,
		chips:     newChips(l),
		merge:     l.button("Merge", nil, setMode(view.Merge)),
		step:      l.button("Step", nil, setMode(view.Step)),
		compare:   l.button("Compare", nil, applyOnScreen((*query.Screen).Compare)),
		mean:      l.button("", nil, flip(meanField)),
		latest:    l.button("", nil, flip(latestField)),
		sameScale: l.button("", nil, flip(sameScaleField)),
		shares:    l.button("", nil, flip(sharesField)),
		baseline:  l.dropdown("", baselineActions),
		measure:   l.dropdown("", measureActions),
		shape:     l.dropdown("", fixedList(shapes)),
		place:     widgets.NewLabel(64),
		matches:   widgets.NewLabel(76),
		find:      widgets.NewField("Find frames: text or /regex/"),
	}
	t.place.Centred, t.matches.Centred = true, true
	t.find.OnChanged = func(text string) { l.run(editInGesture("find", func(s *view.State) { s.Find = text })) }
	t.find.OnKey = t.findKey
	t.modes = container.NewHBox(
		t.merge, t.step, t.compare,
		l.iconButton("Previous entry (Left)", theme.NavigateBackIcon(), stepBy(-1)), t.place,
		l.iconButton("Next entry (Right)", theme.NavigateNextIcon(), stepBy(1)),
		t.latest, t.mean, t.sameScale, t.baseline, t.shares)
	t.content = container.NewBorder(nil, nil, t.modes, container.NewHBox(t.measure, t.shape, withWidth(200, t.find), t.matches), t.chips.content)
	return t
}

func (t *flameToolbar) findKey(key fyne.KeyName) {
	switch {
	case key == fyne.KeyEscape:
		t.unfocus()
	case key == fyne.KeyUp:
		t.run(seek(query.PreviousMatch))
	case key == fyne.KeyReturn && view.BeginsFilter(t.find.Text):
		t.run(searchToFrameFilters)
	default:
		t.run(seek(query.NextMatch))
	}
}

// searchToFrameFilters takes a search such as "HF: runtime" for frame filters.
func searchToFrameFilters(ws *workspace) {
	before := ws.state()
	text := before.Find
	before.Find = ""
	after, err := withFrameFilters(ws.doc.Collection(), before, text)
	if err != nil {
		ws.doc.Say(widgets.Sentence(err.Error()), query.More)
		return
	}
	ws.doc.SetWithoutHistory(before) // so that Back does not bring the text back as a search
	ws.commitAndUnfocus(after)
}

func (t *flameToolbar) render(screen *query.Screen, find string) {
	state := screen.State
	t.merge.Set("Merge", state.Mode == view.Merge)
	t.step.Set("Step", state.Mode == view.Step)
	t.compare.Set("Compare", state.Mode == view.Compare)
	t.mean.SetTicked("Mean", state.Mean)
	t.latest.SetTicked("Latest", state.Latest)
	t.sameScale.SetTicked("Same scale", state.SameScale)
	t.shares.SetTicked("Shares", state.Shares)
	texts := t.baseline.Text + t.measure.Text + t.shape.Text
	t.baseline.Set("against "+clipped(query.BaselineTitle(screen.Grid.Table, state.Baseline), 26), false)
	t.measure.Set(clipped(state.Measure, 24), false)
	t.shape.Set(viewTitles[state.View], false)
	t.find.SetSilently(find)
	t.chips.render(screen)
	t.matches.Set(screen.Matches, query.Plain)
	grown := t.place.Set(screen.Place, query.Plain)
	if grown || texts != t.baseline.Text+t.measure.Text+t.shape.Text {
		t.content.Refresh()
	}
	showIf(t.content, map[fyne.CanvasObject]bool{
		t.modes:     !isLoneProfile(screen),
		t.mean:      state.Mode == view.Merge,
		t.latest:    state.Mode == view.Merge && screen.SumsMoments,
		t.sameScale: state.Mode == view.Step,
		t.baseline:  state.Mode == view.Compare,
		t.shares:    state.Mode == view.Compare,
		t.matches:   screen.Matches != "",
	})
}
