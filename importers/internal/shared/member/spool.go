package member

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
)

// spoolInMemory is the size up to which Spool needs no file.
const spoolInMemory = 4 << 20

// Spool gives random access to a stream. A large one goes to a private temporary file
// that disappears once the result is unreachable. With a read error, it returns that and
// what came before it.
func Spool(r io.Reader) (*io.SectionReader, error) {
	start, err := io.ReadAll(io.LimitReader(r, spoolInMemory))
	if err != nil || len(start) < spoolInMemory {
		return io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start))), err
	}
	file, err := createVanishing()
	if err != nil {
		return io.NewSectionReader(bytes.NewReader(nil), 0, 0), err
	}
	spooled := &spooledFile{file}
	runtime.AddCleanup(spooled, func(file *os.File) { _ = file.Close() }, file)
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(start), r))
	return io.NewSectionReader(spooled, 0, size), err
}

type spooledFile struct{ file *os.File }

func (s *spooledFile) ReadAt(p []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(s)
	return s.file.ReadAt(p, offset)
}

// Seekable is Spool for an opened file, which needs no copy if it is plainly on disk.
// The file must stay open while the result is in use.
func Seekable(r io.Reader) (*io.SectionReader, error) {
	file, onDisk := r.(*os.File)
	if !onDisk {
		return Spool(r)
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		section, spoolErr := Spool(r)
		return section, errors.Join(err, spoolErr)
	}
	return io.NewSectionReader(file, 0, info.Size()), nil
}
