// Package nearby finds the files that a profile names by the paths of another machine:
// binaries, source maps and sources.
package nearby

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// File is a file on disk or in an archive.
type File struct {
	// Path names it to the user.
	Path string
	// ID is the same whenever this version of this file is met.
	ID   string
	Open func() (io.ReadCloser, error)
}

// OnDisk finds only a regular file with content, since a profile can name any path. The
// kernel's files claim to be empty, and reading some of them blocks.
func OnDisk(name string) (File, bool) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return File{}, false
	}
	return File{
		Path: name, ID: fmt.Sprintf("%s\x00%d\x00%d", name, info.Size(), info.ModTime().UnixNano()),
		Open: func() (io.ReadCloser, error) { return os.Open(name) },
	}, true
}

// Recorded is OnDisk for the path that a profile gives, which must be absolute. On Windows,
// one that begins with two slashes would reach out to a host.
func Recorded(name string) (File, bool) {
	if !filepath.IsAbs(name) || strings.HasPrefix(filepath.ToSlash(name), "//") {
		return File{}, false
	}
	return OnDisk(name)
}

// parts splits a path of any system, and drops what would lead out of a folder.
func parts(name string) []string {
	return strings.Split(path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:], "/")
}

// Under returns the files at each end of a recorded path below a folder, the longest end first.
func Under(folder, recorded string) (files []File) {
	if folder == "" {
		return nil
	}
	const mostParts = 64
	all := parts(recorded)
	for rest := all[max(0, len(all)-mostParts):]; len(rest) > 0; rest = rest[1:] {
		if file, found := OnDisk(filepath.Join(folder, filepath.Join(rest...))); found {
			files = append(files, file)
		}
	}
	return files
}

// Places are where to look on behalf of one profile.
type Places struct {
	// Profile is the profile's own path, as the trees around it spell theirs.
	Profile string
	// Folder holds the profile, if that is on disk.
	Folder string
	// Given has what the user named for this purpose, and Around the archives and the opened
	// folder that hold the profile, the innermost first.
	Given, Around []*Tree
}

// A Match is the files that fit a recorded path equally well. It is never empty.
type Match []File

// InGiven returns what the user's own files and folders have under a recorded path's name, the best first.
func (p Places) InGiven(recorded string) []Match { return p.inTrees(p.Given, recorded) }

// Near is InGiven for the profile's folder and the trees around it.
func (p Places) Near(recorded string) (matches []Match) {
	for _, file := range Under(p.Folder, recorded) {
		matches = append(matches, Match{file})
	}
	return append(matches, p.inTrees(p.Around, recorded)...)
}

func (p Places) inTrees(trees []*Tree, recorded string) (matches []Match) {
	wanted, profile := parts(recorded), parts(p.Profile)
	for _, tree := range trees {
		names := slices.Clone(tree.named(wanted[len(wanted)-1]))
		fits := map[string]fit{}
		for _, name := range names {
			fits[name] = fitOf(parts(name), wanted, profile[:len(profile)-1])
		}
		slices.SortStableFunc(names, func(a, b string) int { return fits[b].compare(fits[a]) })
		last := fit{near: -1}
		for _, name := range names {
			file, found := tree.file(name)
			if !found {
				continue
			}
			if fits[name] != last {
				matches, last = append(matches, nil), fits[name]
			}
			matches[len(matches)-1] = append(matches[len(matches)-1], file)
		}
	}
	return matches
}

// fit counts the parts of a file's path that speak for it. Nearness counts most, since an
// archive of two versions has each path twice.
type fit struct {
	near   int // at its start, shared with the profile's
	end    int // at its end, shared with the recorded one
	shared int // anywhere, shared with the profile's, as v2 is in bin/v2 and profiles/v2
	depth  int
}

func fitOf(file, recorded, folder []string) (f fit) {
	for f.near < min(len(file), len(folder)) && file[f.near] == folder[f.near] {
		f.near++
	}
	for f.end < min(len(file), len(recorded)) && file[len(file)-1-f.end] == recorded[len(recorded)-1-f.end] {
		f.end++
	}
	for _, part := range file[f.near:] {
		if slices.Contains(folder[f.near:], part) {
			f.shared++
		}
	}
	f.depth = len(file)
	return f
}

func (f fit) compare(g fit) int {
	return cmp.Or(f.near-g.near, f.end-g.end, f.shared-g.shared, g.depth-f.depth)
}
