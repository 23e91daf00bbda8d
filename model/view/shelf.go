package view

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Shelf is the folder that keeps a user's settings, and the last view of each input.
// The empty shelf keeps nothing.
type Shelf string

// UserShelf returns the shelf in the user's configuration folder.
func UserShelf() Shelf {
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return Shelf(filepath.Join(folder, "flamebook"))
}

// Settings are the choices that belong to the user and not to one view.
type Settings struct {
	// Theme is "light", "dark", or empty to follow the desktop.
	Theme string `json:"theme,omitempty"`
	// Recent lists what was opened, the latest first.
	Recent []string `json:"recent,omitempty"`
	// SourcePaths say where source files are on this machine.
	SourcePaths []PathMapping `json:"source_paths,omitempty"`
	// SourceFolders are searched for source files, at any depth.
	SourceFolders []string `json:"source_folders,omitempty"`
	// Editor is the command that opens a source file, with {file} and {line} in it.
	Editor string `json:"editor,omitempty"`
}

// PathMapping replaces the beginning of a source file's path.
type PathMapping struct {
	From string `json:"from"`
	To   string `json:"to"`
}

const (
	mostRecent     = 8
	mostRemembered = 200
	settingsKey    = "flamebook_settings"
)

// Opened puts paths at the head of the recent ones.
func (s Settings) Opened(paths []string) Settings {
	older := without(s.Recent, func(path string) bool { return slices.Contains(paths, path) })
	s.Recent = slices.Concat(paths, older)
	s.Recent = s.Recent[:min(len(s.Recent), mostRecent)]
	return s
}

func (s Shelf) settingsPath() string { return filepath.Join(string(s), "settings.json") }

// Settings reads the settings. With an error, it returns those that it could read.
func (s Shelf) Settings() (settings Settings, err error) {
	if s == "" {
		return settings, nil
	}
	data, err := readText(s.settingsPath())
	if err == nil {
		err = json.Unmarshal(data, &settings)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	}
	return settings, fmt.Errorf("%s: %w", s.settingsPath(), err)
}

// SaveSettings writes the settings. A file that cannot be read is set aside first, since
// it may hold what the user typed.
func (s Shelf) SaveSettings(settings Settings) error {
	if s == "" {
		return nil
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	if data, _ := readText(s.settingsPath()); len(data) > 0 && !json.Valid(data) {
		if err := os.Rename(s.settingsPath(), s.settingsPath()+".damaged"); err != nil {
			return err
		}
	}
	return writeUnlessNewer(s.settingsPath(), settingsKey, func(e *json.Encoder) error {
		return e.Encode(struct {
			Version int `json:"flamebook_settings"`
			Settings
		}{version, settings})
	})
}

func (s Shelf) viewPath(sources []string) string {
	digest := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(sources)), "\x00")))
	return filepath.Join(string(s), "views", fmt.Sprintf("%x%s", digest[:12], Extension))
}

// Recall returns the last view of just these sources, and whether there is one.
func (s Shelf) Recall(sources []string) (state State, notes []string, found bool) {
	if s == "" {
		return State{}, nil, false
	}
	saved, notes, err := Load(s.viewPath(sources))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		notes = append(notes, "the last view could not be restored: "+err.Error())
	}
	return saved.State, notes, err == nil
}

// Remember keeps a view for Recall, and forgets the oldest beyond a few hundred.
func (s Shelf) Remember(saved Saved) error {
	if s == "" || len(saved.Sources) == 0 {
		return nil
	}
	path := s.viewPath(saved.Sources)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := saved.Save(path); err != nil {
		return err
	}
	files, _ := os.ReadDir(filepath.Dir(path))
	if len(files) <= mostRemembered {
		return nil
	}
	oldest := slices.MinFunc(files, func(a, b fs.DirEntry) int { return modified(a).Compare(modified(b)) })
	return os.Remove(filepath.Join(filepath.Dir(path), oldest.Name()))
}

func modified(file fs.DirEntry) time.Time {
	info, err := file.Info()
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}
