package nearby

import (
	"context"
	"io/fs"
	"iter"
	"path/filepath"
	"sync"

	"flamebook/model"
)

// Tree is files that can be found by name. It is listed when it is first searched.
type Tree struct {
	list func() []string
	file func(name string) (File, bool)

	once   sync.Once
	names  []string
	byBase map[string][]string
}

// NewTree returns the tree of the paths that list gives and that file opens.
func NewTree(list func() []string, file func(name string) (File, bool)) *Tree {
	return &Tree{list: list, file: file}
}

// DiskTree returns the tree of some files, and of all below some folders, up to a number of files.
func DiskTree(ctx context.Context, most int64, paths ...string) *Tree {
	return NewTree(func() (names []string) {
		for _, root := range paths {
			absolute, _ := filepath.Abs(root) // what cannot be listed has no files
			if _, isFile := OnDisk(absolute); !isFile {
				absolute += string(filepath.Separator) // which follows a link
			}
			_ = filepath.WalkDir(absolute, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case ctx.Err() != nil || int64(len(names)) >= most:
					return fs.SkipAll
				case err != nil:
				case !entry.IsDir():
					names = append(names, name)
				case entry.Name() == ".git":
					return fs.SkipDir
				}
				return nil
			})
		}
		return names
	}, OnDisk)
}

func (t *Tree) index() {
	t.once.Do(func() {
		t.names, t.byBase = t.list(), map[string][]string{}
		for _, name := range t.names {
			t.byBase[model.BaseName(name)] = append(t.byBase[model.BaseName(name)], name)
		}
	})
}

func (t *Tree) named(base string) []string {
	t.index()
	return t.byBase[base]
}

// Files returns them all.
func (t *Tree) Files() iter.Seq[File] {
	t.index()
	return func(yield func(File) bool) {
		for _, name := range t.names {
			if file, found := t.file(name); found && !yield(file) {
				return
			}
		}
	}
}
