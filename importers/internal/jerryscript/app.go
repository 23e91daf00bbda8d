package jerryscript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/charset"
)

// App is the package that a snapshot's importer reads. It is a zip, but holds no profiles.
var App = member.Format{Name: "fba", Archive: true, Sniff: isApp, Read: passOver}

const appSuffix = ".fba"

var deviceBundle = regexp.MustCompile(`^device-[a-z0-9]+\.zip$`)

// isApp goes by the name only where the zip's list of files lies past the head. The head's
// bytes alone cannot tell an app from a zip that holds one.
func isApp(m *member.Member) bool {
	if isZip := bytes.HasPrefix(m.Head, []byte("PK")); !isZip || !m.Whole {
		return isZip && hasAppSuffix(m.Path)
	}
	archive, err := zip.NewReader(bytes.NewReader(m.Head), int64(len(m.Head)))
	if err != nil {
		return false
	}
	hasManifest := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "manifest.json" })
	hasBundle := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return deviceBundle.MatchString(f.Name) })
	return hasManifest && (hasBundle || hasAppSuffix(m.Path))
}

func hasAppSuffix(name string) bool { return strings.EqualFold(path.Ext(name), appSuffix) }

// passOver is silent about a package that some snapshot uses.
func passOver(m *member.Member, _ *model.Builder) error {
	names, _ := m.Folder.Names() // without them, the advice below holds too
	beside := slices.ContainsFunc(names, func(name string) bool { return holdsSnapshot(m.Folder, name) })
	withOthers := len(m.Opened) > 1 && len(appsAmong(m.Opened)) == 1
	if m.FBA != "" || hasAppSuffix(m.Path) && (beside || withOthers) {
		return member.ErrCompanion
	}
	return errors.New("a Fitbit app, which only names the functions of a heap snapshot: open NAME.fba together with one, or give it with --fba")
}

// holdsSnapshot trusts the usual name too, since a sibling may be compressed.
func holdsSnapshot(folder member.Folder, name string) bool {
	const enough = 4 << 10
	content, err := folder.Open(name)
	if err != nil {
		return false
	}
	defer content.Close()
	head, _ := io.ReadAll(io.LimitReader(content, enough)) // its own reading reports a fault
	return isSnapshot(head) || strings.Contains(name, ".bin.")
}

// app is the source maps of one build. The zero value maps nothing.
type app struct {
	file, id, device string
	// devices are all that the package has a build for.
	devices []string
	scripts map[string]*sourceMap
}

func (a *app) original(script string, line, column int) (source string, originalLine int, mapped bool) {
	if sourceMap := a.scripts[path.Clean(script)]; sourceMap != nil {
		return sourceMap.original(line, column)
	}
	return "", 0, false
}

// findApp reads the package that the user named, else the one beside the snapshot, else
// the one that was opened with it. Only a fault in the first costs the snapshot.
func findApp(m *member.Member, b *model.Builder) (*app, error) {
	names, _ := m.Folder.Names() // a folder that cannot be listed has no package to offer
	beside, opened := appsAmong(names), appsAmong(m.Opened)
	name, open := m.FBA, func(name string) (io.ReadCloser, error) { return os.Open(name) }
	switch own := appFor(m.Path, beside); {
	case name != "":
	case own != "":
		name, open = own, m.Folder.Open
	case len(opened) == 1:
		name = opened[0]
	case len(beside)+len(opened) > 0:
		b.Warnf("functions keep their bundled names: choose among %s with --fba", strings.Join(append(beside, opened...), ", "))
		fallthrough
	default:
		return &app{}, nil
	}
	found, err := readApp(open, name, m.Options)
	var unusable noMapsError
	switch {
	case err == nil:
		return found, nil
	case m.FBA == "" || errors.As(err, &unusable):
		b.Warnf("functions keep their bundled names: %s: %v", model.BaseName(name), err)
		return cmp.Or(found, &app{}), nil
	}
	return nil, fmt.Errorf("--fba %s: %w", name, err)
}

func appsAmong(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !hasAppSuffix(name) || strings.HasPrefix(name, "._") })
}

// appFor returns the only package, or the one that is named like the snapshot.
func appFor(snapshot string, apps []string) string {
	for _, name := range apps {
		if len(apps) == 1 || strings.HasPrefix(model.BaseName(snapshot), strings.TrimSuffix(name, path.Ext(name))+".") {
			return name
		}
	}
	return ""
}

// noMapsError is a sound package of which no source maps can be used.
type noMapsError string

func (e noMapsError) Error() string { return string(e) }

type manifest struct {
	AppID      string `json:"appId"`
	SourceMaps struct {
		Device map[string]map[string]string `json:"device"`
	} `json:"sourceMaps"`
}

// readApp fails with an app that has only its devices if it cannot pick one of those.
func readApp(open func(string) (io.ReadCloser, error), name string, options member.Options) (*app, error) {
	data, err := readWhole(open, name, options.Limits)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var contents manifest
	if err := readJSON(archive, "manifest.json", options.Limits, &contents); err != nil {
		return nil, err
	}
	devices := slices.Sorted(maps.Keys(contents.SourceMaps.Device))
	device, err := pickDevice(devices, options.Device)
	if err != nil {
		return &app{devices: devices}, err
	}
	found := &app{model.BaseName(name), contents.AppID, device, devices, map[string]*sourceMap{}}
	scripts, parsed := contents.SourceMaps.Device[device], map[string]*sourceMap{}
	for _, script := range slices.Sorted(maps.Keys(scripts)) {
		file := path.Clean(scripts[script])
		if parsed[file] == nil {
			parsed[file] = &sourceMap{}
			if err := readJSON(archive, file, options.Limits, parsed[file]); err != nil {
				return nil, err
			}
		}
		found.scripts[path.Clean(script)] = parsed[file]
	}
	return found, nil
}

// pickDevice never guesses among several devices: the wrong one would give wrong lines.
func pickDevice(devices []string, wanted string) (device string, err error) {
	switch list := strings.Join(devices, ", "); {
	case len(devices) == 0:
		return "", noMapsError("it has no source maps")
	case slices.Contains(devices, wanted):
		return wanted, nil
	case wanted != "":
		return "", fmt.Errorf("it has no build for %q, only for %s", wanted, list)
	case len(devices) > 1:
		return "", noMapsError("choose among its builds for " + list + " with --device, or in File > Symbols")
	}
	return devices[0], nil
}

func readJSON[T manifest | sourceMap](archive *zip.Reader, name string, limits limit.Limits, into *T) error {
	data, err := readWhole(func(name string) (io.ReadCloser, error) { return archive.Open(name) }, name, limits)
	if err == nil {
		data, err = charset.NewDecoder().Bytes(data)
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func readWhole(open func(string) (io.ReadCloser, error), name string, limits limit.Limits) ([]byte, error) {
	content, err := open(name)
	if system := (*fs.PathError)(nil); errors.As(err, &system) {
		return nil, system.Err // the caller names the file
	} else if err != nil {
		return nil, err
	}
	defer content.Close()
	return member.ReadAll(content, limits)
}
