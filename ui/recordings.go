package ui

import (
	"os"
	"path/filepath"
	"runtime"
)

// userRecordings returns the store for recordings that are given none, in the user's folder for data. It is "" if there is none.
func userRecordings() string {
	data := os.Getenv("XDG_DATA_HOME")
	home, _ := os.UserHomeDir() // without one, the path is not absolute
	switch {
	case filepath.IsAbs(data):
	case runtime.GOOS == "windows":
		data = os.Getenv("LocalAppData")
	case runtime.GOOS == "darwin":
		data = filepath.Join(home, "Library", "Application Support")
	default:
		data = filepath.Join(home, ".local", "share")
	}
	if !filepath.IsAbs(data) {
		return ""
	}
	return filepath.Join(data, "flamebook", "recordings")
}

// recentActions has the default store first, for as long as that holds anything.
func recentActions(ws *workspace) (actions []action) {
	if kept, _ := os.ReadDir(ws.recordings); len(kept) > 0 { // it is made by the first recording
		actions = append(actions, action{title: "Your Recordings", do: openRecent(ws.recordings), always: true})
	}
	for _, path := range ws.settings.Recent {
		if path != ws.recordings {
			actions = append(actions, action{title: shortPath(path), do: openRecent(path), always: true})
		}
	}
	return actions
}
