package importers

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// Inlining says whether inlined functions are frames of their own.
type Inlining = member.Inlining

const (
	// InlineByFormat gives them frames, except where perf.data is read without perf.
	InlineByFormat = member.InlineByFormat
	// InlineAlways gives them frames in perf.data too.
	InlineAlways = member.InlineAlways
	// InlineNever leaves them in their callers.
	InlineNever = member.InlineNever
)

// binaryFormat is read by the symbolizer, for the profiles that name it.
var binaryFormat = member.Format{
	Name: "binary", Sniff: func(m *member.Member) bool { return symbols.IsBinary(m.Head) },
	Read: companion("an executable or library"),
}

// sourceMapFormat is read for the profiles that name its script. The text of its sources can fill the head.
var sourceMapFormat = member.Format{
	Name: "source-map", Read: companion("a source map"),
	Sniff: func(m *member.Member) bool {
		return m.HasJSON("version", "mappings") || m.HasJSON("version", "sources", "sourcesContent") || m.HasJSON("version", "sections[].offset")
	},
}

// companion passes over a file in silence, unless it is all that was opened.
func companion(what string) func(*member.Member, *model.Builder) error {
	return func(m *member.Member, _ *model.Builder) error {
		if len(m.Opened) == 1 && model.BaseName(m.Opened[0]) == m.Path {
			return errors.New("not a profile but " + what + "; open it with the profile that it gives names to")
		}
		return member.ErrCompanion
	}
}

// IsSymbolFile reports whether a path is no profile but gives names to one, and so belongs in
// [Options.WithSymbols]: a binary, a debug file, a dSYM folder or a source map.
func IsSymbolFile(path string) bool {
	if strings.HasSuffix(strings.TrimRight(path, `/\`), ".dSYM") {
		return true
	}
	file, found := nearby.OnDisk(path)
	if !found {
		return false
	}
	content, err := file.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	head, _ := io.ReadAll(io.LimitReader(content, headSize)) // what cannot be read is for Open to explain
	m := member.FromBytes(context.Background(), path, head, DefaultOptions())
	return binaryFormat.Sniff(m) || sourceMapFormat.Sniff(m)
}

// givenTrees returns the user's places for symbols, and the files that are opened together.
func (l *Loader) givenTrees(ctx context.Context) []*nearby.Tree {
	given := l.options.Symbols()
	for _, name := range given {
		_, warned := l.seen.Load("symbols\x00" + name)
		if _, err := os.Stat(name); err != nil && !warned {
			l.seen.Store("symbols\x00"+name, true)
			l.collector.Warn(name, "not searched for symbols: "+reason(err))
		}
	}
	loose := slices.DeleteFunc(slices.Clone(l.opened), func(name string) bool {
		_, isFile := nearby.OnDisk(name)
		return !isFile && !IsSymbolFile(name)
	})
	most := l.options.Limits.Members
	return []*nearby.Tree{nearby.DiskTree(ctx, most, given...), nearby.DiskTree(ctx, most, loose...)}
}

func (l *Loader) places(it *item) nearby.Places {
	folder, _ := it.folder.(member.DiskFolder)
	return nearby.Places{Profile: it.key, Folder: string(folder), Given: l.given, Around: it.around}
}

// folderTree has the files of an opened folder, whose paths on disk are given by key.
func folderTree(paths map[string]string) *nearby.Tree {
	return nearby.NewTree(
		func() []string { return slices.Sorted(maps.Keys(paths)) },
		func(key string) (nearby.File, bool) { return nearby.OnDisk(paths[key]) })
}

// tree has the files of the archive that an item is, by their keys.
func (a *archive) tree(outer *item) *nearby.Tree {
	prefix, identity, positions := outer.within.key, outer.identity, map[string]int{}
	return nearby.NewTree(func() []string {
		if x, err := a.index(); err == nil { // the fault was listed when the archive was loaded
			for name, position := range x.byName {
				positions[path.Join(prefix, name)] = position
			}
		}
		return slices.Sorted(maps.Keys(positions))
	}, func(key string) (nearby.File, bool) {
		return nearby.File{Path: key, ID: identity + "/" + key, Open: func() (io.ReadCloser, error) { return a.openAt(positions[key]) }}, true
	})
}
