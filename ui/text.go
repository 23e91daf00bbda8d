package ui

import (
	"path/filepath"
	"strings"

	"flamebook/importers/live"
)

// longestItem is the most letters of a name in a menu.
const longestItem = 60

// clipped keeps a name from making a menu or a button wider than the window.
func clipped(text string, letters int) string {
	if runes := []rune(text); len(runes) > letters {
		return string(runes[:letters/3]) + "…" + string(runes[len(runes)-letters*2/3:])
	}
	return text
}

func shortPath(path string) string {
	if q, err := live.ParseQuery(path); err == nil {
		_, server, _ := strings.Cut(q.Server, "://")
		parts := append([]string{q.Title()}, q.By...)
		if q.Step != "" {
			parts = append(parts, q.Step)
		}
		return clipped(strings.Join(parts, " · "), 50) + "   on " + clipped(server, 30)
	}
	return clipped(filepath.Base(path), 50) + "   in " + clipped(filepath.Base(filepath.Dir(path)), 30)
}
