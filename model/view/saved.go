package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"flamebook/model/charset"
	"flamebook/model/internal/atomicfile"
)

// Extension ends the name of a saved view.
const Extension = ".flamebook"

// version is that of the files written here. A change that an older release would
// misread needs a new one, and a migration from each earlier one.
const version = 1

// versionKey marks a saved view, whatever its name.
const versionKey = "flamebook_view"

// Saved is a view state with the sources that it is a view of.
type Saved struct {
	// Sources are absolute here, and relative to the file on disk. A query is the same in both.
	Sources []string
	State   State
}

// savedFile is the form on disk.
type savedFile struct {
	Version int      `json:"flamebook_view"`
	Sources []string `json:"sources"`
	View    State    `json:"view"`
}

// isSaved reports whether a file is a saved view, by its name or how it begins.
func isSaved(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start := readStart(path)
	text, _ := charset.NewDecoder().Bytes(start) // it replaces what is invalid, and never fails
	isJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
	return filepath.Ext(path) == Extension || beginsBundle(start) || isJSON && bytes.Contains(text, []byte(`"`+versionKey+`"`))
}

// readStart returns as much of a file's first bytes as can be read.
func readStart(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, 512)
	n, _ := io.ReadFull(file, start)
	return start[:n]
}

const largestFile = 64 << 20

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(charset.NewDecoder().Reader(io.LimitReader(file, largestFile)))
}

// Load reads a saved view. It keeps what it can of a damaged or newer file, and says in
// its notes what it could not. It fails only if the file names no source. A bundle is its own source.
func Load(path string) (saved Saved, notes []string, err error) {
	if IsBundle(path) {
		saved, notes, err = loadBundled(path)
		if err != nil {
			return Saved{}, nil, err
		}
		path, err = filepath.Abs(path)
		return Saved{[]string{path}, saved.State}, notes, err
	}
	data, err := readText(path)
	if err != nil {
		return Saved{}, nil, err
	}
	saved, notes, err = parseSaved(filepath.Base(path), data)
	if err != nil {
		return Saved{}, nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	for i, source := range saved.Sources {
		if IsQuery(source) {
			continue
		}
		source = filepath.FromSlash(source)
		if !filepath.IsAbs(source) {
			source = filepath.Join(folder, source)
		}
		saved.Sources[i] = source
	}
	return saved, notes, err
}

// parseSaved leaves the sources as the file has them.
func parseSaved(name string, data []byte) (saved Saved, notes []string, err error) {
	fields, damage := readFields(data)
	if damage != nil {
		notes = append(notes, fmt.Sprintf("%s is damaged, and was read as far as possible: %v", name, damage))
	}
	if found := versionOf(fields, versionKey); found > version {
		notes = append(notes, fmt.Sprintf("%s is from a newer Flamebook (format %d), so some of its choices may be missing", name, found))
	}
	if json.Unmarshal(fields["sources"], &saved.Sources) != nil || len(saved.Sources) == 0 {
		return Saved{}, nil, fmt.Errorf("%s is damaged: it names no sources", name)
	}
	state, lost := readState(fields["view"])
	for _, key := range lost {
		notes = append(notes, fmt.Sprintf("%s: the choice %q was not understood and is left out", name, key))
	}
	saved.State = state
	return saved, notes, nil
}

// readFields returns the members of an object that come before any damage. The damaged
// one gets the rest of the text, so that it can be salvaged in its turn.
func readFields(data []byte) (map[string]json.RawMessage, error) {
	fields, decoder := map[string]json.RawMessage{}, json.NewDecoder(bytes.NewReader(data))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return fields, errors.New("it is no JSON object")
	}
	for decoder.More() {
		token, err := decoder.Token()
		key, isKey := token.(string)
		if !isKey {
			return fields, err
		}
		var value json.RawMessage
		start := decoder.InputOffset()
		if err := decoder.Decode(&value); err != nil {
			fields[key] = bytes.TrimLeft(data[start:], ": \t\r\n")
			return fields, err
		}
		fields[key] = value
	}
	if _, err := decoder.Token(); err != nil {
		return fields, io.ErrUnexpectedEOF
	}
	return fields, nil
}

func versionOf(fields map[string]json.RawMessage, key string) (found int) {
	_ = json.Unmarshal(fields[key], &found) // a file without one is read as the present version
	return found
}

// readState takes one choice at a time, so that a bad one costs only itself.
func readState(data []byte) (state State, lost []string) {
	fields, _ := readFields(data)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		one, err := json.Marshal(map[string]json.RawMessage{key: fields[key]})
		decoder := json.NewDecoder(bytes.NewReader(one))
		decoder.DisallowUnknownFields()
		if tried := state; err == nil && decoder.Decode(&tried) == nil && tried.known() {
			state = tried
		} else {
			lost = append(lost, key)
		}
	}
	return state, lost
}

func (s State) known() bool {
	unknown := func(f Filter) bool {
		return !slices.Contains([]FilterKind{ShowStack, HideStack, HideFrame, ShowFrom}, f.Kind)
	}
	return slices.Contains([]Mode{Merge, Step, Compare}, s.Mode) && slices.Contains([]View{TopDown, BottomUp, Sandwich, TimeOrder}, s.View) &&
		slices.Contains([]Panel{FunctionsPanel, DetailsPanel, FindingsPanel, TreePanel, SourcePanel, NoPanel}, s.Panel) && slices.Contains([]Rate{AutoRate, PerSecond, WholeRun}, s.Rate) &&
		slices.Contains([]Per{AutoPer, PerRun, PerRow}, s.Per) && slices.Contains([]Moment{"", FirstMoment, PreviousMoment}, s.Baseline.Moment) &&
		!slices.ContainsFunc(s.Filters, unknown)
}

// Save writes the view atomically. It refuses to replace one of its sources, or a file
// from a newer release.
func (s Saved) Save(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if len(s.Sources) == 0 {
		return errors.New("a saved view needs files on disk to refer to")
	}
	file := savedFile{Version: version, View: s.State}
	for _, source := range s.Sources {
		if IsQuery(source) {
			file.Sources = append(file.Sources, source)
			continue
		}
		if source == path {
			return fmt.Errorf("%s is one of the open files", path)
		}
		if relative, err := filepath.Rel(filepath.Dir(path), source); err == nil {
			source = relative
		}
		file.Sources = append(file.Sources, filepath.ToSlash(source))
	}
	return writeUnlessNewer(path, versionKey, func(e *json.Encoder) error { return e.Encode(file) })
}

func writeUnlessNewer(path, key string, encode func(*json.Encoder) error) error {
	old, _ := readText(path)
	if fields, _ := readFields(old); versionOf(fields, key) > version {
		return fmt.Errorf("%s is from a newer Flamebook and was left as it is", path)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encode(encoder)
	})
}
