package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// The menus here are made from what is on the screen.

const longestItem = 60

func (w *window) measureItems() (items []*fyne.MenuItem) {
	for _, name := range w.screen.Measures {
		items = append(items, w.tickedItem(clipped(name, longestItem), name == w.screen.State.Measure, w.edit(func(s *view.State) { s.Measure = name })))
	}
	return items
}

func (w *window) groupItems() []*fyne.MenuItem {
	items := []*fyne.MenuItem{w.tickedItem("Nothing", len(w.state.GroupBy) == 0, w.edit(func(s *view.State) { s.GroupBy = nil }))}
	for _, fact := range w.screen.Grid.Facts() {
		items = append(items, w.tickedItem(clipped(fact.Name, longestItem), slices.Contains(w.state.GroupBy, fact.Name), func() { w.act(w.state.ToggleGroup(fact.Name)) }))
	}
	return items
}

func (w *window) splitItems() (items []*fyne.MenuItem) {
	for _, label := range w.screen.Labels {
		items = append(items, w.tickedItem(clipped(label, longestItem), label == w.state.Split, w.edit(func(s *view.State) {
			if s.Split == label {
				s.Split = ""
			} else {
				s.Split = label
			}
		})))
	}
	return items
}

func (w *window) columnItems() (items []*fyne.MenuItem) {
	for _, column := range w.screen.Grid.Columns[1:] {
		visible := slices.Contains(w.screen.Grid.Visible, column)
		items = append(items, w.tickedItem(clipped(column.Name, longestItem), visible, func() { w.showColumn(column, !visible) }))
	}
	return items
}

func (w *window) showColumn(column *grid.Column, visible bool) {
	w.act(grid.WithColumn(w.state, column, visible))
}

func (w *window) baselineItems() (items []*fyne.MenuItem) {
	const mostOffered = 12
	offer := func(title string, baseline view.Baseline) {
		chosen := w.state.Baseline
		on := w.state.Mode == view.Compare && chosen.Where == baseline.Where && chosen.Row == baseline.Row
		items = append(items, w.tickedItem(clipped(title, longestItem), on, func() { w.act(w.state.CompareWith(baseline)) }))
	}
	expressions := w.screen.Baselines()
	for _, expression := range expressions[:min(len(expressions), mostOffered)] {
		offer(expression, view.Baseline{Where: expression})
	}
	offer("The Rest, While Stepping", view.Baseline{})
	return append(items,
		w.item("The Current Row", func() {
			if w.screen.Current >= 0 {
				w.act(w.state.CompareWith(view.Baseline{Row: w.screen.Grid.Rows[w.screen.Current].Key}))
			}
		}),
		w.item("An Expression…", w.promptBaseline))
}

// frameItems act on whichever frame is selected when they are chosen.
func (w *window) frameItems() []*fyne.MenuItem {
	if _, selected := w.state.Selected.Last(); !selected {
		return nil
	}
	name := func() string { function, _ := w.state.Selected.Last(); return function.Name }
	filter := func(title string, kind view.FilterKind) *fyne.MenuItem {
		return w.item(title, func() {
			state := w.state.AddFilter(view.Filter{Kind: kind, Pattern: model.ExactPattern(name())})
			if kind == view.HideFrame || kind == view.HideStack {
				state = state.Select(view.Path{})
			}
			w.act(state)
		})
	}
	pin := func(title string, share bool) *fyne.MenuItem {
		return w.item(title, func() { w.act(w.state.TogglePin(view.Pin{Pattern: model.ExactPattern(name()), Share: share})) })
	}
	return []*fyne.MenuItem{
		w.item("Zoom In", w.zoomIn), w.item("Sandwich", func() { w.act(w.screen.Sandwich(w.state)) }), filter("Show from This Frame", view.ShowFrom),
		fyne.NewMenuItemSeparator(),
		filter("Show Its Stacks", view.ShowStack), filter("Hide Its Stacks", view.HideStack), filter("Hide This Frame", view.HideFrame),
		fyne.NewMenuItemSeparator(),
		pin("Pin as Column", false), pin("Pin Its Share as Column", true),
		w.item("Keep the Entries That Have It", func() { w.narrow(grid.HasTerm(name())) }),
		fyne.NewMenuItemSeparator(),
		w.item("Copy Name", func() { w.copy(name()) }),
		w.item("Copy Stack", func() {
			var names []string
			for _, function := range w.state.Selected.Functions {
				names = append(names, function.Name)
			}
			w.copy(strings.Join(names, "\n"))
		}),
	}
}

func (w *window) narrow(term string) {
	w.edit(func(s *view.State) { s.Where = grid.And(s.Where, term) })()
}

func (w *window) headingItems(column *grid.Column) []*fyne.MenuItem {
	sort := func(title, order string) *fyne.MenuItem {
		return w.tickedItem(title, w.state.Sort == order, w.edit(func(s *view.State) { s.Sort = order }))
	}
	items := []*fyne.MenuItem{sort("Sort Rising", column.Name), sort("Sort Falling", "-"+column.Name), sort("Natural Order", ""), fyne.NewMenuItemSeparator()}
	switch column.Role {
	case grid.Total:
		items = append(items, w.item("Use This Measure", w.edit(func(s *view.State) { s.Measure = column.Measure })))
	case grid.Fact:
		items = append(items, w.tickedItem("Group By This", slices.Contains(w.state.GroupBy, column.Name), func() { w.act(w.state.ToggleGroup(column.Name)) }))
	}
	if column.Name != model.EntryColumn {
		items = append(items, w.item("Hide", func() { w.showColumn(column, false) }))
	}
	return append(items, submenu("Columns", w.columnItems()))
}

func (w *window) cellItems(row *grid.Row, column *grid.Column) (items []*fyne.MenuItem) {
	value, terms := column.Value(row), w.screen.Grid.Terms(row, column)
	for _, term := range terms {
		items = append(items, w.item("Filter: "+clipped(term, longestItem), func() { w.narrow(term) }))
	}
	if len(items) > 0 {
		items = append(items, fyne.NewMenuItemSeparator())
	}
	if column.Role == grid.Fact && len(terms) > 0 {
		items = append(items, w.item("Baseline: "+clipped(terms[0], longestItem), func() { w.act(w.state.CompareWith(view.Baseline{Where: terms[0]})) }))
	}
	return append(items,
		w.item("Baseline: This Row", func() { w.act(w.state.CompareWith(view.Baseline{Row: row.Key})) }),
		fyne.NewMenuItemSeparator(),
		w.item("Copy Value", func() { w.copy(value.String()) }), w.item("Copy Key", func() { w.copy(row.Key) }))
}
