package importers

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/model/store"
)

// walk lists the files under one opened folder, following links.
type walk struct {
	loader *Loader
	ctx    context.Context
	list   []*item
	// inside has the resolved path of every folder that was entered, and is true until
	// it is left. Entering none twice keeps links from multiplying the work.
	inside map[string]bool
	paths  map[string]string // by key
	// entered has the same folders. They are compared once a junction of Windows' was met, since EvalSymlinks does not follow one.
	entered     []enteredFolder
	metJunction bool
}

type enteredFolder struct {
	path string
	info fs.FileInfo
}

func (l *Loader) folderItems(ctx context.Context, at place, folder string) []*item {
	w := walk{loader: l, ctx: ctx, inside: map[string]bool{}, paths: map[string]string{}}
	w.enter(at, folder)
	around := []*nearby.Tree{folderTree(w.paths)}
	for _, it := range w.list {
		it.around = around
	}
	return w.list
}

var errLinkLoop = errors.New("a link loop: it leads back to a folder above it")

func (w *walk) fault(at place, path string, err error) {
	w.list = append(w.list, &item{place: at, identity: path, fault: err})
}

// resolve gives a folder the same path however it is reached.
func (w *walk) resolve(path string) (string, error) {
	folder, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(folder)
	if err != nil {
		return "", err
	}
	if w.metJunction {
		if i := slices.IndexFunc(w.entered, func(f enteredFolder) bool { return os.SameFile(f.info, info) }); i >= 0 {
			return w.entered[i].path, nil
		}
	}
	w.entered = append(w.entered, enteredFolder{folder, info})
	return folder, nil
}

func (w *walk) enter(at place, path string) {
	folder, err := w.resolve(path)
	switch above, entered := w.inside[folder]; {
	case err != nil:
		w.fault(at, path, err)
		return
	case above:
		w.fault(at, path, errLinkLoop)
		return
	case entered:
		return
	}
	w.inside[folder] = true
	children, err := os.ReadDir(folder)
	if err != nil {
		w.fault(at, path, err)
	} else if isIncomplete(folder, children) {
		w.list = append(w.list, &item{place: at, identity: folder, folder: member.DiskFolder(folder), fault: errIncomplete})
		children = nil
	}
	for _, child := range children {
		if w.ctx.Err() != nil || int64(len(w.list)) > w.loader.options.Limits.Members {
			break
		}
		if !isOSMetadata(child.Name()) && !store.IsUnfinished(child.Name()) {
			w.add(at.child(child.Name()), filepath.Join(folder, child.Name()), child)
		}
	}
	w.inside[folder] = false
}

func isIncomplete(folder string, children []fs.DirEntry) bool {
	return store.IsStorageID(filepath.Base(folder)) && !slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == store.MetaName })
}

func (w *walk) add(at place, path string, child fs.DirEntry) {
	info, err := os.Stat(path)
	resolved := path
	if err == nil && child.Type()&fs.ModeSymlink != 0 {
		resolved, err = filepath.EvalSymlinks(path)
	}
	switch {
	case err != nil:
		w.fault(at, path, err)
	case info.IsDir():
		w.metJunction = w.metJunction || child.Type()&fs.ModeIrregular != 0
		w.enter(at, path)
	case info.Mode().IsRegular():
		w.list, w.paths[at.key] = append(w.list, w.loader.diskItem(at, resolved, info)), resolved
	default:
		w.fault(at, path, errors.New("not a regular file"))
	}
}
