package ui

import (
	"os"
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"flamebook/testdata/kit"
)

func TestMenusFollowThePlatform(t *testing.T) {
	for goos, want := range map[string][]string{
		"linux":   {"Quit", "Alt+Left", "Alt+Right", "About Flamebook"},
		"windows": {"Quit", "Alt+Left", "Alt+Right", "About Flamebook"},
		"darwin":  {"About"},
	} {
		var got []string
		for _, menu := range mainMenus(platformOf(goos)) {
			for _, a := range menu.actions {
				if slices.Contains([]string{"Quit", "About", "About Flamebook"}, a.title) {
					got = append(got, a.title)
				}
				if a.shortcut != nil && a.shortcut.Modifier == fyne.KeyModifierAlt {
					got = append(got, "Alt+"+string(a.shortcut.KeyName))
				}
			}
		}
		kit.Equal(t, goos, got, want)
	}
}

func TestABatchFileIsGivenNoNameThatItWouldRun(t *testing.T) {
	editor := kit.WriteFile(t, t.TempDir(), "code.cmd", nil)
	kit.Must(t, os.Chmod(editor, 0o755))
	for file, wantRefusal := range map[string]bool{"my code (old).go": false, "r&d.go": true, "%TEMP%.go": true} {
		_, err := editorCommand(`"`+editor+`" {file}`, file, 1)
		kit.Equal(t, "the refusal of "+file, err != nil, wantRefusal)
	}
}
