package ui

import (
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

// The menus here are about the grid's rows and columns, and are made from what is on the screen.

func groupActions(ws *workspace) []action {
	actions := []action{choice("Nothing", len(ws.state().GroupBy) == 0, edit(func(s *view.State) { s.GroupBy = nil }))}
	for _, fact := range ws.screen().Grid.Facts() {
		actions = append(actions, groupAction(ws, clipped(fact.Title(), longestItem), fact))
	}
	return actions
}

func groupAction(ws *workspace, title string, fact *grid.Column) action {
	column := fact.Name
	if slices.Contains(ws.state().GroupBy, fact.Title()) {
		column = fact.Title()
	}
	return choice(title, slices.Contains(ws.state().GroupBy, column), apply(func(s view.State) view.State { return s.ToggleGroup(column) }))
}

func splitActions(ws *workspace) (actions []action) {
	for _, label := range ws.screen().Labels {
		actions = append(actions, choice(clipped(label, longestItem), label == ws.state().Split, edit(func(s *view.State) {
			if s.Split == label {
				s.Split = ""
			} else {
				s.Split = label
			}
		})))
	}
	return actions
}

func columnActions(ws *workspace) (actions []action) {
	g := ws.screen().Grid
	for _, column := range g.Columns[1:] {
		visible := slices.Contains(g.Visible, column)
		actions = append(actions, choice(clipped(column.Title(), longestItem), visible, showColumn(column, !visible)))
	}
	return actions
}

func showColumn(column *grid.Column, visible bool) command {
	return apply(func(s view.State) view.State { return grid.WithColumn(s, column, visible) })
}

// narrow adds a term to the grid's filter.
func narrow(term string) command {
	return edit(func(s *view.State) { s.Where = grid.And(s.Where, term) })
}

func headingActions(column *grid.Column) actionList {
	return func(ws *workspace) []action {
		sort := func(title, order string) action {
			return choice(title, ws.state().Sort == order, edit(func(s *view.State) { s.Sort = order }))
		}
		actions := []action{sort("Sort Rising", column.Name), sort("Sort Falling", "-"+column.Name), sort("Natural Order", ""), separator}
		switch column.Role {
		case grid.Total:
			actions = append(actions, action{title: "Use This Measure", do: setMeasure(column.Measure)})
		case grid.Fact:
			actions = append(actions, groupAction(ws, "Group By This", column))
		}
		if column.Name != model.EntryColumn {
			actions = append(actions, action{title: "Rename…", do: promptRename(column)}, action{title: "Hide", do: showColumn(column, false)})
		}
		return append(actions, action{title: "Columns", submenu: columnActions})
	}
}

func cellActions(row *grid.Row, column *grid.Column) actionList {
	return func(ws *workspace) (actions []action) {
		value, terms := column.Value(row), ws.screen().Grid.Terms(row, column)
		if _, isQueried := rowQuery(row); isQueried {
			actions = append(openUpActions(row), separator)
		}
		for _, term := range terms {
			actions = append(actions, action{title: "Filter: " + clipped(ws.screen().Grid.Titled(term), longestItem), do: narrow(term)})
		}
		if len(terms) > 0 {
			actions = append(actions, separator)
		}
		if len(terms) > 0 && column.Role == grid.Fact {
			actions = append(actions, action{title: "Baseline: " + clipped(ws.screen().Grid.Titled(terms[0]), longestItem), do: compareWith(view.Baseline{Where: terms[0]})})
		}
		if value.Kind() == model.Time {
			actions = append(actions, action{title: "Baseline: Before This", do: compareWith(view.Baseline{Where: grid.Term(column.Name, "<", value)})})
		}
		return append(actions,
			action{title: "Baseline: This Row", do: compareWith(view.Baseline{Row: row.Key})},
			separator,
			action{title: "Copy Value", do: func(ws *workspace) { ws.copy(value.String()) }},
			action{title: "Copy Key", do: func(ws *workspace) { ws.copy(row.Key) }})
	}
}

func sortActions(ws *workspace) []action {
	g := ws.screen().Grid
	actions := []action{choice("Natural Order", ws.state().Sort == "", edit(func(s *view.State) { s.Sort = "" }))}
	for column, heading := range g.Headings {
		sort := apply(func(s view.State) view.State { return g.SortedBy(s, column) })
		actions = append(actions, choice(clipped(heading.Name, longestItem), heading.Order != 0, sort))
	}
	return actions
}

func renameActions(ws *workspace) (actions []action) {
	for _, column := range ws.screen().Grid.Visible[1:] {
		actions = append(actions, action{title: clipped(column.Title(), longestItem) + "…", do: promptRename(column)})
	}
	return actions
}
