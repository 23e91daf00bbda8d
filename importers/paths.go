package importers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/view"
)

// StdinPath stands for standard input.
const StdinPath = "-"

// IsLocal reports whether a path names something on disk, and not standard input, a URL or a query.
func IsLocal(path string) bool { return path != StdinPath && !isRemote(path) }

func isRemote(path string) bool { return view.IsQuery(path) || fetch.URLOf(path) != "" }

// givenPath is one path that the user gave.
type givenPath struct {
	given    string
	absolute string
	resolved string // with every link followed
	info     fs.FileInfo
	err      error
}

func (o givenPath) isFile() bool { return o.err == nil && o.info != nil && o.info.Mode().IsRegular() }

// resolvedFolders spares the many files of one folder from each following the links above it.
type resolvedFolders map[string]string

// stat is os.Stat that also says where a path leads.
func (r resolvedFolders) stat(path string) (resolved string, info fs.FileInfo, err error) {
	info, err = os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		info, err = os.Stat(path)
		return followLinks(path), info, err
	}
	folder := filepath.Dir(path)
	if r[folder] == "" {
		r[folder] = followLinks(folder)
	}
	return filepath.Join(r[folder], filepath.Base(path)), info, nil
}

// followLinks keeps a path that leads to nothing with a name, as one under /dev/fd may.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (l *Loader) pathItems(ctx context.Context, paths []string) items {
	all, folders := make([]givenPath, len(paths)), resolvedFolders{}
	for i, given := range paths {
		o := &all[i]
		o.given = given
		if !IsLocal(given) {
			continue
		}
		o.absolute, o.err = filepath.Abs(given)
		if o.err == nil {
			if l.isReportMeta(o.absolute) {
				o.absolute = filepath.Dir(o.absolute)
			}
			o.resolved, o.info, o.err = folders.stat(o.absolute)
		}
	}
	parent, names := l.looseParent(ctx, all), sourceNames(all)
	downloads := l.download(ctx, paths)
	var list []*item
	queries := l.queries(paths)
	for i, o := range all {
		switch {
		case queries[i] != nil:
			l.loadQuery(ctx, queries[i])
		case downloads[i] != nil:
			list = append(list, l.downloadItem(downloads[i]))
		case o.err != nil:
			list = append(list, &item{place: place{key: o.given}, fault: o.err})
		case o.isFile() && view.IsBundle(o.absolute):
			list = append(list, l.bundleItems(ctx, o)...)
		case o.isFile():
			list = append(list, l.sourceFile(o, l.addSource(names[i], o.absolute), parent))
		case o.info != nil && o.info.IsDir():
			root := place{source: l.addSource(names[i], o.absolute), key: filepath.Base(o.absolute)}
			list = append(list, l.folderItems(ctx, root, o.absolute)...)
		default:
			list = append(list, l.pipeItem(ctx, o))
		}
	}
	for _, it := range list {
		if _, seen := l.seen.Load(it.identity); !seen {
			l.size.Add(it.size)
		}
	}
	return slices.Values(list)
}

// sourceNames gives each path its last element, and as many more as tell it from the others.
func sourceNames(all []givenPath) []string {
	sharing := map[string][]string{}
	for _, o := range all {
		base := filepath.Base(o.absolute)
		sharing[base] = append(sharing[base], o.absolute)
	}
	parents := map[string]string{}
	for base, paths := range sharing {
		parents[base] = commonParent(slices.Min(paths), slices.Max(paths))
	}
	names := make([]string, len(all))
	for i, o := range all {
		names[i] = relative(parents[filepath.Base(o.absolute)], o.absolute)
	}
	return names
}

func (l *Loader) addSource(name, location string) *source {
	id, known := l.sources[location]
	if !known || location == "" {
		if l.names[name] && location != "" {
			name = filepath.ToSlash(filepath.Join(filepath.Base(filepath.Dir(location)), name))
		}
		id = l.collector.AddSource(model.Source{Name: name, Location: location})
		l.sources[location], l.names[name] = id, true
	}
	return &source{id: id}
}

// looseParent returns the common folder of the given files that are not archives. Only the
// first and last in sorted order decide it, so only those are opened.
func (l *Loader) looseParent(ctx context.Context, all []givenPath) string {
	var files []string
	for _, o := range all {
		if o.isFile() {
			files = append(files, o.absolute)
		}
	}
	slices.Sort(files)
	for len(files) > 1 && l.holdsArchive(ctx, fileOpener(files[0])) {
		files = files[1:]
	}
	for len(files) > 1 && l.holdsArchive(ctx, fileOpener(files[len(files)-1])) {
		files = files[:len(files)-1]
	}
	if len(files) == 0 {
		return ""
	}
	return commonParent(files[0], files[len(files)-1])
}

func (l *Loader) holdsArchive(ctx context.Context, open member.Opener) bool {
	s, err := l.unpack(ctx, &item{open: open})
	if err != nil {
		return false
	}
	defer s.close()
	return isArchive(s.head)
}

func commonParent(a, b string) string {
	parent := filepath.Dir(a)
	for !isInside(parent, b) && filepath.Dir(parent) != parent {
		parent = filepath.Dir(parent)
	}
	return parent
}

func isInside(folder, path string) bool {
	separator := string(filepath.Separator)
	return strings.HasPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}

func relative(parent, path string) string {
	if inside, err := filepath.Rel(parent, path); err == nil && isInside(parent, path) && inside != "." {
		return filepath.ToSlash(inside)
	}
	return filepath.Base(path)
}

func (l *Loader) sourceFile(o givenPath, from *source, looseParent string) *item {
	path := relative(looseParent, o.absolute)
	it := l.diskItem(place{from, path, path}, o.resolved, o.info)
	it.within = place{source: from, key: filepath.Base(o.absolute)}
	it.folder = member.DiskFolder(filepath.Dir(o.absolute))
	return it
}

func (l *Loader) diskItem(at place, resolved string, info fs.FileInfo) *item {
	return &item{
		place: at, within: at, size: info.Size(), counted: true,
		identity:   fmt.Sprintf("%s\x00%d\x00%d", resolved, info.Size(), info.ModTime().UnixNano()) + metaVersion(resolved),
		fileBudget: newBudget(archiveAllowance*l.options.Limits.Expanded, info.Size()),
		open:       fileOpener(resolved), folder: member.DiskFolder(filepath.Dir(resolved)),
	}
}

func fileOpener(path string) member.Opener {
	return func() (io.ReadCloser, error) { return os.Open(path) }
}

// pipeItem copies what can be read only once, since a member may have to be read again.
func (l *Loader) pipeItem(ctx context.Context, o givenPath) *item {
	name, input := "stdin", l.Stdin
	if o.given != StdinPath {
		file, err := os.Open(o.absolute)
		if err != nil {
			return &item{place: place{key: o.given}, fault: err}
		}
		defer file.Close()
		name, input = filepath.Base(o.absolute), file
	}
	if input == nil {
		return &item{place: place{key: name}, fault: errors.New("standard input cannot be read here")}
	}
	allowed := newBudget(archiveAllowance*l.options.Limits.Expanded, 0)
	content, err := member.Spool(&meter{Reader: input, ctx: ctx, budgets: []*budget{allowed}})
	it := l.memoryItem(name, fmt.Sprintf("pipe\x00%d", len(l.collector.Snapshot().Sources)), content)
	it.fault = err
	return it
}

var contentSeed = maphash.MakeSeed()

func (l *Loader) bytesItem(name string, data []byte) items {
	identity := fmt.Sprintf("%s\x00%x", name, maphash.Bytes(contentSeed, data))
	if _, seen := l.seen.Load(identity); seen {
		return slices.Values([]*item(nil))
	}
	l.size.Add(int64(len(data)))
	content := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	return slices.Values([]*item{l.memoryItem(name, identity, content)})
}

func (l *Loader) memoryItem(name, identity string, content *io.SectionReader) *item {
	from := l.addSource(name, "")
	return &item{
		place: place{from, name, name}, within: place{source: from, key: name},
		identity: identity, size: content.Size(), counted: true, folder: member.Alone{},
		fileBudget: newBudget(archiveAllowance*l.options.Limits.Expanded, content.Size()),
		open: func() (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(content, 0, content.Size())), nil
		},
	}
}
