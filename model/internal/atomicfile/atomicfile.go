// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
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
	return write(context.Background(), followed(path), fill)
}

// A Batch writes the files of one export, and clears their folders of what killed writers left.
type Batch struct {
	// Spare, if set, tells the files that must stay in any case.
	Spare   func(path string) bool
	cleared map[string]bool
}

// Write is like the function. The temporary file goes as soon as ctx is done, even while fill runs.
func (b *Batch) Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	path = followed(path)
	if b.cleared == nil {
		b.cleared = map[string]bool{}
	}
	if folder := filepath.Dir(path); !b.cleared[folder] {
		b.cleared[folder] = true
		removeLeftovers(folder, func(leftover string) bool { return b.Spare != nil && b.Spare(leftover) })
	}
	err := write(ctx, path, fill)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func followed(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func write(ctx context.Context, path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case err != nil:
		err = replace(ctx, path, nil, fill)
	case old.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case !old.Mode().IsRegular():
		err = overwrite(path, fill)
	default:
		err = replace(ctx, path, old, fill)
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

func replace(ctx context.Context, path string, old fs.FileInfo, fill func(io.Writer) error) error {
	file, release, err := createClaimed(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer release()
	discard := func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	defer discard()
	defer context.AfterFunc(ctx, discard)()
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
	if err := ctx.Err(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

const randomLetters = 10

// createClaimed returns a new temporary file that no other process will take for a leftover.
func createClaimed(folder string) (file *os.File, release func(), err error) {
	for {
		file, err = os.OpenFile(filepath.Join(folder, TemporaryPrefix+rand.Text()[:randomLetters]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, nil, err
		}
		release = claim(file)
		if _, err := os.Lstat(file.Name()); !errors.Is(err, fs.ErrNotExist) {
			return file, release, nil
		}
		release() // one did, in the moment before the claim
		_ = file.Close()
	}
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
