package ui

import (
	"slices"
	"strings"

	"flamebook/importers/live"
	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
)

// The commands here query a Pyroscope server, and go from wide rows to finer ones and back.

// promptQuery begins with the query that is open, or else with the last one.
func promptQuery(ws *workspace) {
	f := newQueryForm(ws, "Open from Pyroscope")
	if open := queriesAmong(ws.doc.Saved().Sources); len(open) > 0 {
		f.show(open[0])
		f.connect()
	} else if recent := queriesAmong(ws.settings.Recent); len(recent) > 0 {
		f.show(recent[0])
	} else {
		f.show(live.Query{Server: live.DefaultServer()})
	}
}

func queriesAmong(paths []string) (queries []live.Query) {
	for _, path := range paths {
		if q, err := live.ParseQuery(path); err == nil {
			queries = append(queries, q)
		}
	}
	return queries
}

func rowQuery(row *grid.Row) (q live.Query, found bool) {
	if row == nil || len(row.Entries) != 1 {
		return q, false
	}
	return live.QueryOf(row.Entries[0])
}

// openUpActions work on a row, or without one, on the current row.
func openUpActions(row *grid.Row) []action {
	openUp := func(byTime bool) command {
		return func(ws *workspace) {
			chosen, screen := row, ws.screen()
			if chosen == nil && screen.Current >= 0 {
				chosen = screen.Grid.Rows[screen.Current]
			}
			q, found := rowQuery(chosen)
			if !found {
				ws.doc.Say("Step to a row that came from Pyroscope, and is not a group", query.More)
				return
			}
			f := newQueryForm(ws, "Open up "+clipped(chosen.Label, 40))
			if byTime {
				q.Step, f.firstChoice = q.FinerStep(), f.step
			} else {
				f.wantsLabel, f.firstChoice = true, f.by
			}
			f.show(q)
			f.connect()
		}
	}
	return []action{{title: "Open Up by Label…", do: openUp(false)}, {title: "Open Up by Time…", do: openUp(true)}}
}

func finerRowActions(ws *workspace) (actions []action) {
	if len(queriesAmong(ws.doc.Saved().Sources)) > 0 {
		actions = openUpActions(nil)
	}
	if len(ws.earlierQueries) > 0 {
		actions = append(actions, action{title: "Back to the Rows Before", do: backToEarlierQuery, always: true})
	}
	return actions
}

// openQuery takes the place of a query that is open, since their rows could hold the same profiles.
func openQuery(ws *workspace, q live.Query) {
	if len(queriesAmong(ws.doc.Paths())) == 0 {
		ws.open(q.String())
		return
	}
	earlier := ws.doc.Saved()
	closeThen(ws, func() {
		if len(earlier.Sources) > 0 {
			ws.earlierQueries = append(ws.earlierQueries, earlier)
		}
		ws.noteRecent(q.String())
		ws.doc.OpenAdjusted(func(s view.State) view.State {
			s.Frames, s.Find, s.Flame = earlier.State.Frames, earlier.State.Find, earlier.State.Flame
			return s
		}, q.String())
	})
}

// openRecent is openQuery for a query, unless that is open already. It then gets its missing rows.
func openRecent(path string) command {
	return func(ws *workspace) {
		q, err := live.ParseQuery(path)
		if err != nil || slices.Contains(ws.doc.Paths(), path) {
			ws.open(path)
			return
		}
		openQuery(ws, q)
	}
}

func backToEarlierQuery(ws *workspace) {
	closeThen(ws, func() {
		last := len(ws.earlierQueries) - 1
		earlier := ws.earlierQueries[last]
		ws.earlierQueries = slices.Delete(ws.earlierQueries, last, last+1)
		ws.doc.OpenAdjusted(func(view.State) view.State { return earlier.State }, earlier.Sources...)
	})
}

// closeThen asks first if that would lose what cannot be opened again.
func closeThen(ws *workspace, open func()) {
	replace := func() {
		confirmIfWriting(ws, func() {
			ws.doc.Close()
			open()
		})
	}
	if c := ws.doc.Collection(); c != nil && len(c.Sources) > len(ws.doc.Saved().Sources) {
		ws.dialogs.confirm("Close what is open?", "Close It", "Some of it is not on disk, and will not come back.", replace)
		return
	}
	replace()
}

// confirmServers calls open, but asks first if a saved view among the paths names a server. Anyone may have written that file.
func confirmServers(ws *workspace, paths []string, open func()) {
	servers := view.Expand(paths).Servers
	if len(servers) == 0 {
		open()
		return
	}
	ws.dialogs.confirm("Connect to a server?", "Connect", "The saved view queries "+clipped(strings.Join(servers, " and "), 400)+".", open)
}
