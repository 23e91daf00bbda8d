package ui

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// A target is something that can be found by name: an action, an entry or a function.
type target struct {
	name string
	// place is an action's menu, or says what else it is.
	place string
	do    command
}

// mostTargets bounds the entries and the functions that are gathered for one search.
const mostTargets = 200

func actionTargets(ws *workspace, menu string, actions []action) (targets []target) {
	for _, a := range actions {
		switch {
		case !a.enabled(ws):
		case a.submenu != nil:
			for _, t := range actionTargets(ws, menu, a.submenu(ws)) {
				targets = append(targets, target{a.label(ws) + " › " + t.name, t.place, t.do})
			}
		case a.do != nil:
			targets = append(targets, target{a.label(ws), strings.Join(append(a.plainKeys(), menu), "    "), a.perform})
		}
	}
	return targets
}

// findTargets returns those whose names have every word of a text: actions, entries, then functions, and of each the shortest first.
func findTargets(screen *query.Screen, actions []target, text string) []target {
	words := strings.Fields(strings.ToLower(text))
	if len(words) == 0 {
		return actions
	}
	matches := func(name string) bool {
		name = strings.ToLower(name)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) })
	}
	actions = slices.DeleteFunc(slices.Clone(actions), func(t target) bool { return !matches(t.name) })
	var entries, functions []target
	for i := 0; screen != nil && i < len(screen.Grid.Rows) && len(entries) < mostTargets; i++ {
		if row := screen.Grid.Rows[i]; matches(row.Label) {
			position, _ := screen.Grid.Position(row.Key)
			entries = append(entries, target{row.Label, "entry", apply(func(s view.State) view.State { return s.Show(row.Key, position) })})
		}
	}
	for id := model.FunctionID(1); screen != nil && int(id) < screen.Collection.Sizes().Functions && len(functions) < mostTargets; id++ {
		if c := screen.Collection; matches(c.Name(id)) {
			choose := apply(func(s view.State) view.State { return query.Choose(s, view.FunctionOf(c, id)) })
			functions = append(functions, target{c.Name(id), cmp.Or(paint.ShortPlace(c.Function(id)), screen.Terms.One), choose})
		}
	}
	for _, targets := range [][]target{actions, entries, functions} {
		slices.SortStableFunc(targets, func(a, b target) int { return cmp.Compare(len(a.name), len(b.name)) })
	}
	return slices.Concat(actions, entries, functions)
}

// A finder is the dialog that finds targets.
type finder struct {
	ws      *workspace
	box     dialog.Dialog
	list    *widgets.Table
	found   []target
	current int
}

func promptAnything(ws *workspace) {
	var actions []target
	for _, menu := range mainMenus(thisPlatform) {
		actions = append(actions, actionTargets(ws, menu.title, menu.actions)...)
	}
	placeholder := "An action, an entry or a function"
	if screen := ws.screen(); screen != nil {
		placeholder = screen.Terms.Reword(placeholder)
	}
	f, field := &finder{ws: ws, list: widgets.NewPanel(widgets.NewTip())}, widgets.NewField(placeholder)
	f.list.OnTap = func(row, _ int) { f.take(row) }
	field.OnKey = f.typedKey
	field.OnChanged = func(text string) {
		f.found = findTargets(ws.screen(), actions, text)
		f.show(0)
	}
	list := container.NewGridWrap(fyne.NewSize(dialogWidth-30, widgets.GridHeight(12)), f.list)
	f.box = dialog.NewCustom("Go to anything", "Close", container.NewVBox(field, list), ws.dialogs.parent)
	f.box.SetOnClosed(func() { // Fyne keeps the dialog, but must not keep the collection with it
		f.found, field.OnChanged = nil, nil
		f.show(0)
	})
	ws.dialogs.show(f.box, dialogWidth)
	field.OnChanged("")
	ws.canvas.Focus(field)
}

func (f *finder) show(current int) {
	f.current = max(0, min(current, len(f.found)-1))
	f.list.Set(widgets.Content{
		Headings: make([]query.Heading, 1), Rows: len(f.found), Current: f.current, Active: true,
		Cell:  func(row, _ int) query.Cell { return query.Cell{Text: f.found[row].name, Place: f.found[row].place} },
		Style: func(int) widgets.RowStyle { return widgets.RowStyle{Prose: true} },
	})
	f.list.Reveal(f.current)
}

func (f *finder) typedKey(key fyne.KeyName) {
	switch key {
	case fyne.KeyDown:
		f.show(f.current + 1)
	case fyne.KeyUp:
		f.show(f.current - 1)
	case fyne.KeyReturn:
		f.take(f.current)
	default:
		f.box.Hide()
	}
}

func (f *finder) take(row int) {
	if row < len(f.found) {
		chosen := f.found[row]
		f.box.Hide()
		chosen.do(f.ws)
	}
}
