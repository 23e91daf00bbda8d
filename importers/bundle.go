package importers

import (
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/model"
	"flamebook/model/view"
)

// A bundle is a zip of a saved view and its sources. They are named as they were on disk, so that
// the view's keys and filters fit.
type bundle struct {
	*archive
	whole *item
	files []zipFile
	// positions are those of the files, by name.
	positions map[string]int
	around    []*nearby.Tree
}

func (l *Loader) bundleItems(ctx context.Context, o givenPath) []*item {
	whole := l.diskItem(place{key: o.given}, o.absolute, o.info)
	sources, err := view.BundledSources(o.absolute)
	if err != nil {
		return []*item{{place: whole.place, fault: err}}
	}
	b, err := l.openBundle(whole)
	if err != nil {
		return []*item{{place: whole.place, fault: err}}
	}
	paths := make([]givenPath, len(sources))
	for i, name := range sources {
		sources[i] = cleanName(name)
		paths[i].absolute = asAbsolute(sources[i])
	}
	var list []*item
	parent := b.looseParent(ctx, sources)
	for i, name := range sourceNames(paths) {
		from := l.addBundledSource(name, o.absolute, sources[i])
		list = append(list, b.sourceItems(from, sources[i], parent)...)
	}
	return list
}

// asAbsolute lets the functions that name paths on disk name a bundle's members.
func asAbsolute(name string) string { return filepath.FromSlash("/" + name) }

func (l *Loader) openBundle(whole *item) (*bundle, error) {
	file, err := whole.open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := member.Seekable(file)
	if err != nil {
		return nil, err
	}
	b := &bundle{archive: &archive{loader: l, open: whole.open, isZip: true}, whole: whole, positions: map[string]int{}}
	b.around = []*nearby.Tree{b.tree(whole)}
	b.files, err = zipFiles(content, l.options.Limits)
	for position, file := range b.files {
		b.positions[file.name()] = position
	}
	return b, err
}

// addBundledSource gives the source the bundle's location, which is where it can be opened again.
func (l *Loader) addBundledSource(name, location, inside string) *source {
	key := location + "\x00" + inside
	if _, known := l.sources[key]; !known {
		l.sources[key], l.names[name] = l.collector.AddSource(model.Source{Name: name, Location: location}), true
	}
	return &source{id: l.sources[key]}
}

// looseParent is Loader.looseParent for a bundle's sources.
func (b *bundle) looseParent(ctx context.Context, sources []string) string {
	var files []string
	for _, name := range sources {
		position, isFile := b.positions[name]
		if isFile && !b.loader.holdsArchive(ctx, b.opener(position)) {
			files = append(files, asAbsolute(name))
		}
	}
	if len(files) == 0 {
		return ""
	}
	return commonParent(slices.Min(files), slices.Max(files))
}

func (b *bundle) sourceItems(from *source, name, looseParent string) (list []*item) {
	root := place{source: from, key: path.Base(name)}
	if position, isFile := b.positions[name]; isFile {
		loose := relative(looseParent, asAbsolute(name))
		it := b.item(place{from, loose, loose}, position)
		it.within = root
		return []*item{it}
	}
	for position, file := range b.files {
		rest, isWithin := strings.CutPrefix(file.name(), name+"/")
		if isWithin && !isOSMetadata(rest) {
			list = append(list, b.item(root.child(rest), position))
		}
	}
	if len(list) == 0 {
		return []*item{{place: root, fault: errors.New("the bundle holds no file of this source")}}
	}
	return list
}

func (b *bundle) opener(position int) member.Opener {
	return func() (io.ReadCloser, error) { return b.openAt(position) }
}

func (b *bundle) item(at place, position int) *item {
	file := b.files[position]
	const ceiling = 1 << 52 // keeps the budget from overflowing
	size := int64(min(file.UncompressedSize64, ceiling))
	return &item{
		place: at, within: at, size: size, counted: true, identity: b.whole.identity + "/" + strconv.Itoa(position),
		fileBudget: b.whole.fileBudget, open: b.opener(position), folder: archiveFolder{b.archive, path.Dir(file.name())}, around: b.around,
		fault: b.whole.fileBudget.spend(size), // a zip's reader gives no more than the stated size
	}
}
