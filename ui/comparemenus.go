package ui

import (
	"slices"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// The menus here say what is compared with what, and how.

func baselineActions(ws *workspace) (actions []action) {
	const mostOffered = 12
	screen, state := ws.screen(), ws.state()
	offer := func(title string, baseline view.Baseline) {
		chosen := state.Baseline
		chosen.OneByOne = false
		actions = append(actions, choice(clipped(title, longestItem), state.Mode == view.Compare && chosen == baseline, compareWith(baseline)))
	}
	if screen.HasSeries {
		offer("The First of Its Series", view.Baseline{Moment: view.FirstMoment})
		offer("The Previous in Its Series", view.Baseline{Moment: view.PreviousMoment})
	}
	if state.Stretch != (view.Stretch{}) {
		asBaseline := apply(func(s view.State) view.State { return query.CompareWithStretch(s, s.Stretch) })
		actions = append(actions, action{title: "The Selected Stretch of Time", do: asBaseline})
	}
	expressions := screen.Baselines()
	for _, expression := range expressions[:min(len(expressions), mostOffered)] {
		baseline := view.Baseline{Where: expression}
		offer(query.BaselineTitle(screen.Grid.Table, baseline), baseline)
	}
	offer("The Rest, While Stepping", view.Baseline{})
	return append(actions,
		action{title: "The Current Row", do: compareWithCurrentRow},
		action{title: "An Expression…", do: promptBaseline},
		separator,
		action{title: "One Observation Is", submenu: observationActions},
		action{title: "Pair By", submenu: pairActions},
		toggle("Take Changes as Exact", "", func(s *view.State) *bool { return &s.AssumeExact }),
		toggle(onlyRegressionsTitle, "", onlyRegressionsField))
}

const onlyRegressionsTitle = "Only Regressions"

func onlyRegressionsField(s *view.State) *bool { return &s.OnlyRegressions }

func compareWith(baseline view.Baseline) command {
	return apply(func(s view.State) view.State {
		// Between the moments of a series, stepping goes on.
		baseline.OneByOne = baseline.Moment != "" && s.Stepping()
		return s.CompareWith(baseline)
	})
}

func compareWithCurrentRow(ws *workspace) {
	if screen := ws.screen(); screen.Current >= 0 {
		compareWith(view.Baseline{Row: screen.Grid.Rows[screen.Current].Key})(ws)
	}
}

func observationActions(ws *workspace) (actions []action) {
	offer := func(title string, per view.Per) {
		actions = append(actions, choice(title, ws.state().Per == per, edit(func(s *view.State) { s.Per = per })))
	}
	offer("Whichever Fits", view.AutoPer)
	offer("A Run, with Its Rows Summed", view.PerRun)
	offer("A Row", view.PerRow)
	return actions
}

func pairActions(ws *workspace) (actions []action) {
	pairBy := ws.state().PairBy
	offer := func(title string, columns ...string) {
		actions = append(actions, choice(title, slices.Equal(pairBy, columns), edit(func(s *view.State) { s.PairBy = columns })))
	}
	offer("Whatever Both Sides Share")
	offer("Nothing", view.Unpaired)
	actions = append(actions, separator)
	for _, fact := range ws.screen().Grid.Facts() {
		if fact.Kind == model.Text {
			toggled := apply(func(s view.State) view.State { return s.TogglePair(fact.Name) })
			actions = append(actions, choice(clipped(fact.Title(), longestItem), slices.Contains(pairBy, fact.Name), toggled))
		}
	}
	return actions
}
