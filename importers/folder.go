package importers

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// walk appends the files under a folder, following links. Above lists the folders that
// the walk is inside, with their links resolved.
func (l *Loader) walk(ctx context.Context, list []*item, at place, folder string, above []string) []*item {
	folder, err := filepath.EvalSymlinks(folder)
	if err == nil && slices.Contains(above, folder) {
		err = errors.New("a link loop: it leads back to a folder above it")
	}
	var children []fs.DirEntry
	if err == nil {
		children, err = os.ReadDir(folder)
	}
	if err != nil {
		list = append(list, &item{place: at, fault: err})
	}
	for _, child := range children {
		if ctx.Err() != nil || int64(len(list)) > l.options.Limits.Members {
			break
		}
		if isLitter(child.Name()) {
			continue
		}
		path := filepath.Join(folder, child.Name())
		info, err := os.Stat(path)
		if err == nil && child.Type()&fs.ModeSymlink != 0 {
			path, err = filepath.EvalSymlinks(path)
		}
		switch inner := at.child(child.Name()); {
		case err != nil:
			list = append(list, &item{place: inner, identity: path, fault: err})
		case info.IsDir():
			list = l.walk(ctx, list, inner, path, append(above, folder))
		case info.Mode().IsRegular():
			list = append(list, l.diskItem(inner, path, info))
		default:
			list = append(list, &item{place: inner, identity: path, fault: errors.New("not a regular file")})
		}
	}
	return list
}
