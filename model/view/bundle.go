package view

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flamebook/model/internal/atomicfile"
)

// A bundle is a zip. Its first member is a saved view, whose sources are members under bundledData,
// laid out as they were on disk. So entries keep their keys, and the unzipped view opens too.
const (
	bundledView = "view" + Extension
	bundledData = "data/"
)

// IsBundle reports whether a file is a saved view with its sources inside.
func IsBundle(path string) bool { return beginsBundle(readStart(path)) }

func beginsBundle(start []byte) bool {
	const nameOffset = 30 // in the header of a zip's member
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) && bytes.HasPrefix(start[min(len(start), nameOffset):], []byte(bundledView))
}

// BundledSources returns the names of a bundle's sources, each a member or a folder of members.
func BundledSources(path string) ([]string, error) {
	saved, _, err := loadBundled(path)
	return saved.Sources, err
}

func loadBundled(path string) (Saved, []string, error) {
	data, err := readBundledView(path)
	if err != nil {
		return Saved{}, nil, fmt.Errorf("%s is a bundle that is damaged or cut short: %w", filepath.Base(path), err)
	}
	return parseSaved(filepath.Base(path), data)
}

func readBundledView(path string) ([]byte, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	member, err := archive.Open(bundledView)
	if err != nil {
		return nil, err
	}
	defer member.Close()
	return io.ReadAll(io.LimitReader(member, largestFile))
}

// WriteBundle writes the view with every file of its sources, and with further sources by name.
func (s Saved) WriteBundle(w io.Writer, inMemory map[string][]byte) error {
	b := bundler{Writer: zip.NewWriter(w), written: map[string]bool{}}
	file := savedFile{Version: version, View: s.State}
	var steps []func() error
	for _, name := range slices.Sorted(maps.Keys(inMemory)) {
		file.Sources = append(file.Sources, bundledData+name)
		steps = append(steps, func() error { return b.add(bundledData+name, bytes.NewReader(inMemory[name])) })
	}
	parent := commonParent(slices.DeleteFunc(slices.Clone(s.Sources), IsBundle))
	for _, source := range s.Sources {
		if !IsBundle(source) {
			name := bundledData + strings.TrimPrefix(withSlashes(source), parent)
			file.Sources = append(file.Sources, name)
			steps = append(steps, func() error { return b.addPath(name, source, map[string]bool{}) })
			continue
		}
		names, err := BundledSources(source)
		if err != nil {
			return err
		}
		file.Sources = append(file.Sources, names...)
		steps = append(steps, func() error { return b.addBundle(source) })
	}
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	if err := b.add(bundledView, bytes.NewReader(text)); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return b.Close()
}

// withSlashes writes an absolute path as a zip's member could be named.
func withSlashes(path string) string {
	volume := filepath.VolumeName(path)
	return strings.TrimLeft(filepath.ToSlash(strings.TrimSuffix(volume, ":")+path[len(volume):]), "/")
}

// commonParent returns the folder that holds all the paths, as withSlashes writes it and with a slash at its end.
func commonParent(paths []string) (parent string) {
	for i, path := range paths {
		folder := withSlashes(path)
		folder = folder[:strings.LastIndex(folder, "/")+1]
		if i == 0 {
			parent = folder
		}
		for !strings.HasPrefix(folder, parent) {
			parent = parent[:strings.LastIndex(parent[:len(parent)-1], "/")+1]
		}
	}
	return parent
}

type bundler struct {
	*zip.Writer
	// written is true of the members from disk, and false of those from elsewhere.
	written map[string]bool
}

func (b bundler) add(name string, content io.Reader) error {
	if _, taken := b.written[name]; taken {
		return fmt.Errorf("two sources hold a file named %s", strings.TrimPrefix(name, bundledData))
	}
	b.written[name] = false
	member, err := b.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(member, content)
	return err
}

// addPath follows links as loading does, and so enters no folder twice.
func (b bundler) addPath(name, path string, entered map[string]bool) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return b.addFolder(name, path, entered)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case b.written[name]: // it lies in a folder that is a source too
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = b.add(name, file)
	b.written[name] = true
	return err
}

func (b bundler) addFolder(name, path string, entered map[string]bool) error {
	folder, err := filepath.EvalSymlinks(path)
	if err != nil || entered[folder] {
		return err
	}
	entered[folder] = true
	children, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, child := range children {
		// The bundle itself may be in the making here.
		if strings.HasPrefix(child.Name(), atomicfile.TemporaryPrefix) {
			continue
		}
		if err := b.addPath(name+"/"+child.Name(), filepath.Join(folder, child.Name()), entered); err != nil {
			return err
		}
	}
	return nil
}

func (b bundler) addBundle(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, file := range archive.File {
		if file.Name == bundledView {
			continue
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(b.add(file.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
