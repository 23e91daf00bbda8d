package ui

import (
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

func themeActions(ws *workspace) []action {
	offer := func(title, name string) action {
		a := choice(title, ws.settings.Theme == name, setTheme(name))
		a.always = true
		return a
	}
	return []action{offer("As the Desktop", ""), offer("Light", "light"), offer("Dark", "dark")}
}

func setTheme(name string) command {
	return func(ws *workspace) {
		ws.changeSettings(func(s *view.Settings) { s.Theme = name })
		ws.app.Settings().SetTheme(widgets.Theme(name))
		ws.frontend.refreshMenus()
	}
}
