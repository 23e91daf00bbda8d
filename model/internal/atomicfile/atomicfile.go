// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write fills a temporary file beside path and renames it into place. On any error the
// old file stays as it was. A link is followed, and a device or pipe is written to directly.
func Write(path string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	switch {
	case err != nil:
		err = replace(path, nil, fill)
	case old.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case !old.Mode().IsRegular():
		err = overwrite(path, fill)
	default:
		err = replace(path, old, fill)
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) && filepath.Dir(pathErr.Path) == filepath.Dir(path) {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err) // without the temporary name
	}
	return err
}

func overwrite(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, fill), file.Close())
}

func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), TemporaryPrefix+rand.Text()[:10])
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	defer file.Close()
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := buffered(file, fill); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// TemporaryPrefix begins the name of a file that is still being written.
const TemporaryPrefix = ".flamebook-part-"

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 64<<10)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}
