package member

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is the files beside a member, on disk or in its archive.
type Folder interface {
	// Names lists them in order.
	Names() ([]string, error)
	// Open returns one as it is stored, or an error that wraps fs.ErrNotExist.
	Open(name string) (io.ReadCloser, error)
}

// Alone is the Folder of a member without siblings.
type Alone struct{}

// Names lists nothing.
func (Alone) Names() ([]string, error) { return nil, nil }

// Open finds nothing.
func (Alone) Open(string) (io.ReadCloser, error) { return nil, fs.ErrNotExist }

// DiskFolder is the siblings of a file on disk.
type DiskFolder string

// Names lists the files in it.
func (f DiskFolder) Names() ([]string, error) {
	children, err := os.ReadDir(string(f))
	var names []string
	for _, child := range children {
		if !child.IsDir() {
			names = append(names, child.Name())
		}
	}
	return names, err
}

// Open refuses a name that leaves the folder, since names can come from a file's content.
func (f DiskFolder) Open(name string) (io.ReadCloser, error) {
	path := filepath.Join(string(f), name)
	if info, err := os.Stat(path); !filepath.IsLocal(name) || err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.Open(path)
}
