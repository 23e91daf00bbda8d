package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// kindSwitch has a button for each kind of entry. With one kind it is empty.
type kindSwitch struct {
	link
	content *fyne.Container
	kinds   []query.KindCount
	chosen  string
}

// mostKindButtons leaves room for the filter. More kinds than this go in a menu.
const mostKindButtons = 6

func newKindSwitch(l link) *kindSwitch { return &kindSwitch{link: l, content: container.NewHBox()} }

// render reports whether the switch has changed.
func (k *kindSwitch) render(kinds []query.KindCount, chosen string) (changed bool) {
	if slices.Equal(kinds, k.kinds) && chosen == k.chosen {
		return false
	}
	k.kinds, k.chosen, k.content.Objects = kinds, chosen, nil
	for _, kind := range kinds {
		switch {
		case len(kinds) <= mostKindButtons:
			button := k.button("", nil, setKind(kind))
			button.Set(kindTitle(kind), kind.Kind == chosen)
			if kind.Entries == 0 {
				button.Disable()
			}
			k.content.Add(button)
		case kind.Kind == chosen:
			k.content.Add(k.dropdown(kindTitle(kind), kindActions))
		}
	}
	k.content.Refresh()
	return true
}

func kindTitle(kind query.KindCount) string {
	return kind.Title + " " + model.Whole(int64(kind.Entries)).Human(model.Count)
}

func kindActions(ws *workspace) (actions []action) {
	for _, kind := range ws.screen().Kinds {
		actions = append(actions, choice(kindTitle(kind), kind.Kind == ws.state().Kind, setKind(kind)))
	}
	return actions
}

func setKind(kind query.KindCount) command {
	return apply(func(s view.State) view.State { return s.SetKind(kind.Kind) })
}

func stepKind(by int) command {
	return applyOnScreen(func(screen *query.Screen, s view.State) view.State { return screen.StepKind(s, by) })
}
